"""Training a corrector with fairseq-train, and converting it to a model folder."""

import shutil
import zipfile
from collections.abc import Iterator, Mapping
from pathlib import Path

import sentencepiece
from pydantic import Field

from ...core.errors import ShopglotError
from ...core.models import TOKENIZER_FILE, Manifest, Tokenization, writing_model
from ...core.settings import Settings
from ...core.tables import read_table
from ..examples import Pair
from ..importing.fairseq import run_converter
from ..recipe import Tokenizer
from ..vocabulary import learn_vocabulary
from .agreement import agreement, generated
from .environment import Environment, ProgramError

Flag = bool | int | float | str
_MUON_PLUGIN = Path(__file__).with_name("muon_plugin")
_SIDES = ("typed", "right")
_SPLITS = ("train", "validation")
_TOKENIZATION_FILE = "tokenization.json"
_LEAST_AGREEMENT = 0.99  # sums in another order may break a near tie the other way


class CorrectorTraining(Settings):
    merges: int = Field(ge=0)  # 0 for characters
    max_words: int = Field(ge=1)  # the limit in tokens is scaled from this
    fairseq: dict[str, Flag]  # fairseq-train's options, with _ for -


class CorrectorRun:
    """One training, whose every step leaves its result in `work`, to resume from."""

    def __init__(self, environment: Environment, training: CorrectorTraining, work: Path) -> None:
        self._environment, self._training, self.work = environment, training, work
        self.data, self.log = work / "data-bin", work / "fairseq.log"
        work.mkdir(parents=True, exist_ok=True)

    @property
    def checkpoint(self) -> Path:
        """The best on the validation set, if training stops by it."""
        kept = "best" if "patience" in self._training.fairseq else "last"
        return self.work / "checkpoints" / f"checkpoint_{kept}.pt"

    def finish(self, corpus: Path, manifest: Manifest, out: Path, device: str = "cpu") -> None:
        """Do the steps that are left, and write the model folder `out`."""
        try:
            tokenization = self.prepare(corpus)
            self.train(device)
            self.export(manifest.model_copy(update={"tokenization": tokenization}, deep=True), out)
        except ProgramError as error:
            raise ShopglotError(f"fairseq failed: {error} (see {self.log})") from error

    def prepare(self, corpus: Path) -> Tokenization:
        """Split `corpus`'s train.tsv and validation.tsv into pieces, in fairseq's format."""
        done = self.work / _TOKENIZATION_FILE
        if not done.exists():
            pairs = {split: _read_pairs(corpus / f"{split}.tsv") for split in _SPLITS}
            training = self._training
            settings = Tokenizer(
                merges=training.merges,
                max_words=training.max_words,
                fold_accents=False,
                masking=False,
            )
            model, tokenization = learn_vocabulary(pairs["train"], settings, keep_accents=None)
            (self.work / TOKENIZER_FILE).write_bytes(model)
            for split in _SPLITS:
                self._write_pieces(split, pairs[split], tokenization)
            self._binarise()
            draft = done.with_suffix(".part")
            draft.write_text(tokenization.model_dump_json(), encoding="utf-8")
            draft.replace(done)
        return Tokenization.model_validate_json(done.read_bytes())

    def train(self, device: str) -> None:
        """fairseq takes up its last checkpoint by itself."""
        done = self.work / "trained"
        if done.exists():
            return
        flags: dict[str, Flag] = {
            "save_dir": str(self.checkpoint.parent),
            "no_epoch_checkpoints": True,
            "keep_interval_updates": 1,
            "num_workers": 0,  # such processes would outlive a kill
            "log_format": "simple",
            "cpu": device == "cpu",
        }
        if self._training.fairseq.get("optimizer") == "muon":
            flags["user_dir"] = str(_MUON_PLUGIN)
        self._mend_last_checkpoint()
        arguments = [self.data, *_options(flags | self._training.fairseq)]
        self._environment.run("fairseq-train", arguments, self.log)
        done.touch()

    def export(self, manifest: Manifest, out: Path) -> None:
        """Unquantised, to be held to fairseq's own outputs. Serving loads it as int8."""
        sources = (self.work / f"validation.{_SIDES[0]}").read_text(encoding="utf-8").splitlines()
        assert manifest.tokenization
        limit = manifest.tokenization.max_tokens
        expected = generated(
            self._environment, self.checkpoint, self.data, sources, limit, self.log
        )
        with writing_model(out, manifest) as draft:
            run_converter(self._environment, self.checkpoint, self.data, draft, "float32")
            shutil.copyfile(self.work / TOKENIZER_FILE, draft / TOKENIZER_FILE)
            exact = agreement(draft, expected, limit, "float32")
            if exact < _LEAST_AGREEMENT:
                raise ShopglotError(
                    f"the converted model gives fairseq's output for only {exact:.1%} of queries"
                )
            manifest.scores.update(
                checked_queries=len(expected),
                same_as_fairseq=exact,
                same_as_fairseq_in_int8=agreement(draft, expected, limit, "int8"),
            )

    def _mend_last_checkpoint(self) -> None:
        """fairseq copies each checkpoint to this name, and a kill can leave half of the copy."""
        last = self.checkpoint.with_name("checkpoint_last.pt")
        if last.exists() and not zipfile.is_zipfile(last):
            last.unlink()
            if whole := [path for path in last.parent.glob("*.pt") if zipfile.is_zipfile(path)]:
                shutil.copyfile(max(whole, key=lambda path: path.stat().st_mtime), last)

    def _write_pieces(self, split: str, pairs: list[Pair], tokenization: Tokenization) -> None:
        pieces = sentencepiece.SentencePieceProcessor(str(self.work / TOKENIZER_FILE))
        known = {*tokenization.alphabet, " "}
        encoded = [
            [pieces.encode(text, out_type=str) for text in pair]
            for pair in pairs
            if known.issuperset("".join(pair))
        ]
        kept = [pair for pair in encoded if max(map(len, pair)) < tokenization.max_tokens]
        for at, side in enumerate(_SIDES):
            lines = "".join(" ".join(pair[at]) + "\n" for pair in kept)
            (self.work / f"{split}.{side}").write_text(lines, encoding="utf-8")

    def _binarise(self) -> None:
        if self.data.exists():  # fairseq refuses to overwrite what a killed run left
            shutil.rmtree(self.data)
        flags: dict[str, Flag] = {
            "source_lang": _SIDES[0],
            "target_lang": _SIDES[1],
            "trainpref": str(self.work / "train"),
            "validpref": str(self.work / "validation"),
            "destdir": str(self.data),
            "joined_dictionary": True,
        }
        self._environment.run("fairseq-preprocess", list(_options(flags)), self.log)


def _read_pairs(path: Path) -> list[Pair]:
    columns = ("source", "target")
    return [(typed, right) for typed, right in read_table(path, columns).rows(*columns)]


def _options(flags: Mapping[str, Flag]) -> Iterator[str]:
    for name, value in flags.items():
        option = f"--{name.replace('_', '-')}"
        if value is not False:
            yield option if value is True else f"{option}={value}"
