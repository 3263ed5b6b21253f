"""Converting a Hugging Face model. Nothing in its repository is run."""

import logging
import warnings
from pathlib import Path
from typing import Any

import huggingface_hub
import torch  # noqa: F401 (without it the converter fails late, with a NameError)
import transformers
from ctranslate2.converters import TransformersConverter
from huggingface_hub import errors

from ...core.errors import InputError, UnavailableError
from .ct2_folder import find_tokenizer
from .request import Converted, Request

log = logging.getLogger(__name__)

_MODEL_TYPES = ("marian", "m2m_100", "t5", "mt5")  # NLLB is an m2m_100
_SMALL_FILES = ("*.json", "*.model", "*.spm", "README.md")
_SAFE_WEIGHTS = "model*.safetensors"
_PICKLED_WEIGHTS = "pytorch_model*.bin"


class _Converter(TransformersConverter):  # type: ignore[misc]
    def __init__(self, source: Path, safetensors: bool) -> None:
        super().__init__(str(source), trust_remote_code=False)
        self._safetensors = safetensors

    def load_model(self, model_class: Any, path: str, **options: Any) -> Any:
        model, report = model_class.from_pretrained(
            path,
            use_safetensors=self._safetensors,
            attn_implementation="eager",  # a configuration could name a kernel to download
            output_loading_info=True,
            **options,
        )
        # transformers would fill them with random numbers. Position tables are computed.
        if missing := [name for name in report["missing_keys"] if "embed_positions" not in name]:
            raise ValueError(f"its weights lack {min(missing)}")
        return model

    def load_tokenizer(self, tokenizer_class: Any, path: str, **options: Any) -> Any:
        self.tokenizer = tokenizer_class.from_pretrained(path, trust_remote_code=False)
        if getattr(self.tokenizer, "separate_vocabs", False):
            raise ValueError("CTranslate2 cannot convert Marian models with separate vocabularies")
        # transformers 5 leaves M2M-100's language tags out of the vocabulary that it reports.
        vocabulary = self.tokenizer.get_vocab() | getattr(self.tokenizer, "lang_token_to_id", {})
        self.tokenizer.get_vocab = lambda: vocabulary
        return self.tokenizer


def convert(request: Request, folder: Path) -> Converted:
    transformers.logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    source, origin = _fetch(request)
    log.info("converting %s", origin)
    converter = _Converter(source, safetensors=any(source.glob(_SAFE_WEIGHTS)))
    try:
        with warnings.catch_warnings(action="ignore"):
            converter.convert(str(folder), quantization="int8", force=True)
    except Exception as error:  # each of three libraries has its own kinds
        raise InputError(f"cannot convert {request.source}: {error}") from error
    tokenizer = find_tokenizer(source)
    if converter.tokenizer.is_fast:  # as transformers runs it, which the saved file may not be
        tokenizer = folder / "tokenizer.json"
        converter.tokenizer.backend_tokenizer.save(str(tokenizer))
    return Converted(origin, tokenizer, _licence(source))


def _fetch(request: Request) -> tuple[Path, str]:
    """A folder with weights that may be loaded, and where it came from."""
    local = Path(request.source).is_dir()
    source = Path(request.source) if local else _download(request, *_SMALL_FILES)
    _check_type(source, request.source)
    for pattern in (_SAFE_WEIGHTS, _PICKLED_WEIGHTS)[: 1 + request.allow_pickle]:
        if not local:
            _download(request, pattern, commit=source.name)
        if any(source.glob(pattern)):
            return source, source.resolve().name if local else f"{request.source}@{source.name}"
    if request.allow_pickle:
        raise InputError(f"{request.source} has no PyTorch weights")
    raise InputError(
        f"{request.source} has no safetensors weights. Pickled ones can run code when loaded: if"
        " you trust their source, pass --allow-pickle"
    )


def _download(request: Request, *patterns: str, commit: str | None = None) -> Path:
    try:
        return Path(
            huggingface_hub.snapshot_download(
                request.source,
                revision=commit or request.revision,
                allow_patterns=list(patterns),
                ignore_patterns=["*/*"],
            )
        )
    except (errors.RepositoryNotFoundError, errors.HFValidationError) as error:
        raise InputError(
            f"{request.source} is neither a folder nor a Hugging Face model open to you"
        ) from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{request.source} has no revision {request.revision}") from error
    except Exception as error:  # the HTTP client's errors pass through the library unwrapped
        reason = str(error).partition("\n")[0]
        raise UnavailableError(f"cannot download {request.source}: {reason}") from error


def _check_type(source: Path, name: str) -> None:
    try:
        found = transformers.PretrainedConfig.get_config_dict(source)[0].get("model_type")
    except (OSError, ValueError, TypeError) as error:
        raise InputError(f"cannot read the configuration of {name}: {error}") from error
    if found not in _MODEL_TYPES:
        raise InputError(
            f"{name} has the model type {found!r}, not Marian, M2M-100, NLLB or T5: convert it to"
            " CTranslate2 yourself, and import that folder"
        )


def _licence(source: Path) -> str:
    try:
        card = huggingface_hub.metadata_load(source / "README.md") or {}
    except Exception:  # the card is optional, and free text
        return ""
    return str(card.get("license") or "")
