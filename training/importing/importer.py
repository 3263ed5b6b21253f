"""From somebody's model to a variant folder."""

import json
import re
import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...assets import MODELS
from ...core.errors import InputError
from ...core.folders import replacing
from ...core.imported import ImportedModel
from ...core.imported.subwords import FORMATS, load_subwords
from ...core.models import Manifest, ModelStore, TokenizerKind, writing_model
from ...core.text import fold
from . import fairseq
from .addressing import conventions_of
from .ct2_folder import WEIGHTS, copy_folder, read_contents, tokenizer_kind
from .probing import choose_stand_ins, tokenization_of
from .request import Converted, Request

FORMAT_VERSION = 1
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*")
_SHOWN = 3


class Imported(NamedTuple):
    manifest: Manifest
    variant: dict[str, object]
    examples: dict[str, str]  # sample queries, and what the model alone makes of them


def import_model(request: Request, out: Path, queries: Sequence[str]) -> Imported:
    """`queries` are a sample of words in the model's language, on which it is tried."""
    if request.tokenizer not in (None, "words") and not Path(request.tokenizer or "").is_file():
        raise InputError(f"--tokenizer: {request.tokenizer} is neither a file nor `words`")
    name = f"{request.source_language}-imported"
    with replacing(out, "import", FORMAT_VERSION, {}) as draft:
        files = draft / "converted"
        files.mkdir()
        manifest, examples = _examine(request, files, _convert(request, files), queries)
        with writing_model(draft / name, manifest) as model:
            for path in list(files.iterdir()):
                path.rename(model / path.name)
        files.rmdir()
        variant = (_corrector_variant if request.corrector else _variant)(request, name)
        lines = (f"{key} = {json.dumps(value)}\n" for key, value in variant.items())
        (draft / "variant.toml").write_text("".join(lines), encoding="utf-8")
    return Imported(manifest, variant, examples)


def _convert(request: Request, folder: Path) -> Converted:
    source = Path(request.source)
    if (source / WEIGHTS).is_file():
        return copy_folder(source, folder)
    if source.is_file() and source.suffix == ".pt":
        return fairseq.convert(request, folder)
    on_hub = _HUB_NAME.fullmatch(request.source) and not source.exists()
    if on_hub or (source / "config.json").is_file():
        from . import hugging_face

        return hugging_face.convert(request, folder)
    raise InputError(
        f"{request.source} is not a CTranslate2 or Hugging Face folder, a fairseq .pt file or a"
        " name such as google/flan-t5-small"
    )


def _examine(
    request: Request, folder: Path, converted: Converted, queries: Sequence[str]
) -> tuple[Manifest, dict[str, str]]:
    contents = read_contents(folder)
    kind = _place_tokenizer(request, converted, folder)
    conventions = conventions_of(contents, request, converted.origin, kind)
    subwords = load_subwords(kind, folder / FORMATS[kind].file)
    tokenization = tokenization_of(folder, subwords, contents.source_tokens, conventions, queries)
    model = ImportedModel(folder, tokenization, conventions)
    queries = [fold(query, tokenization.keep_accents or "") for query in queries]
    scores = {}
    if not request.corrector:  # which is never shown a code or a placeholder
        codes, names = (choose_stand_ins(model, span, queries) for span in ("code", "name"))
        conventions = conventions.model_copy(
            update={"code_stand_ins": codes.series, "name_stand_ins": names.series}
        )
        scores = {"codes_copied": round(codes.copied, 3), "names_copied": round(names.copied, 3)}
    manifest = Manifest(
        kind="corrector" if request.corrector else "neural",
        source_language=request.source_language,
        target_language=request.output_language,
        licence=converted.licence,
        tokenization=tokenization,
        imported=conventions,
        scores=scores,
    )
    outputs = zip(queries, model.translate(queries[:_SHOWN], beam=4), strict=False)
    return manifest, {query: found[0].text if found else "" for query, found in outputs}


def _place_tokenizer(request: Request, converted: Converted, folder: Path) -> TokenizerKind:
    if request.tokenizer == "words":
        return "words"
    path = Path(request.tokenizer) if request.tokenizer else converted.tokenizer
    if path is None:
        raise InputError(
            f"{request.source} comes with no tokenizer, or with several: give the source"
            " language's as --tokenizer"
        )
    kind = tokenizer_kind(path)
    load_subwords(kind, path)  # so that an error names the user's file
    if path != folder / FORMATS[kind].file:
        shutil.copyfile(path, folder / FORMATS[kind].file)
    return kind


def _variant(request: Request, translator: str) -> dict[str, object]:
    """Like the default variant, as far as we ship its parts for these languages."""
    code, shipped = request.source_language, ModelStore(MODELS)
    speller, phrases = f"{code}-speller", f"{code}-phrases"
    variant: dict[str, object] = {"language": code, "translator": translator}
    if request.alone:
        return variant
    if speller in shipped:
        variant |= {"corrector": speller, "detect_catalog_language": True}
    if _is_shipped(phrases, request):
        variant["phrases"] = phrases
    return variant


def _corrector_variant(request: Request, corrector: str) -> dict[str, object]:
    """The corrector before our translator: as in `default`, or alone as in `corrected-bpe`."""
    code = request.source_language
    variant: dict[str, object] = {"language": code, "corrector": corrector}
    if _is_shipped(f"{code}-bpe", request):
        variant["translator"] = f"{code}-bpe"
    if _is_shipped(f"{code}-phrases", request) and not request.alone:
        variant |= {"phrases": f"{code}-phrases", "detect_catalog_language": True}
    return variant


def _is_shipped(name: str, request: Request) -> bool:
    shipped = ModelStore(MODELS)
    return name in shipped and shipped.get(name).manifest.target_language == request.target_language
