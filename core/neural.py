"""Running an exported model: text in, its best outputs out."""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import ctranslate2
import regex
import sentencepiece

from .errors import InputError
from .models import TOKENIZER_FILE, Tokenization
from .text import normalise

if TYPE_CHECKING:
    from .unknowns import Verbatim
    from .vocabulary import Vocabulary

_SPARE_TOKENS = 6  # a one-token word may still need several in the output
# In tokens, so that a character model's batches take no more memory than a BPE model's.
_BATCH_SIZES = {"cpu": 192, "cuda": 16_384}
_COMPUTE_TYPES = {"cpu": "int8", "cuda": "float16"}
_SENTENCE_MARKS = regex.compile(r"^[-–—] |[.,;:!?…。]+(?= |$)")


class Hypothesis(NamedTuple):
    text: str
    log_probability: float


def as_query(sentence: str) -> str:
    """A model that learned from prose and subtitles makes a sentence of a query."""
    return " ".join(_SENTENCE_MARKS.sub("", normalise(sentence)).split())


class NeuralModel:
    _end_token = "</s>"

    def __init__(
        self, folder: Path, tokenization: Tokenization, device: str = "cpu", workers: int = 1
    ) -> None:
        self.tokenization, self._device = tokenization, device
        try:
            self._load_tokenizer(folder)
            self._load_network(folder, workers)
        except (RuntimeError, OSError, ValueError) as error:
            raise InputError(f"cannot load the model in {folder}: {error}") from error

    def encode(self, text: str) -> list[str]:
        pieces: list[str] = self._pieces.encode(text, out_type=str)
        return pieces

    def translate(self, texts: Sequence[str], beam: int, count: int = 1) -> list[list[Hypothesis]]:
        """Up to `count` outputs a text, best first; none for a text past the length limit."""
        outputs: list[list[Hypothesis]] = [[] for _ in texts]
        for at, tokens, log_probability in self._ended(list(map(self.encode, texts)), beam, count):
            text = "".join(tokens).replace("▁", " ").strip()
            outputs[at].append(
                Hypothesis(as_query(text) if self.tokenization.verbatim else text, log_probability)
            )
        return outputs

    def translate_verbatim(self, texts: Sequence[str], beam: int) -> list["Verbatim"]:
        """Each text's best output, with any unknown tokens; cut short if it overruns.

        A text past the length limit is translated in parts.
        """
        from .unknowns import joined, with_replacements

        vocabulary, size = self._vocabulary, self.tokenization.max_tokens - 1
        owners, sources = [], []
        for owner, tokens in enumerate(map(vocabulary.split, texts)):
            for start in range(0, len(tokens), size):
                owners.append(owner)
                sources.append(tokens[start : start + size])
        results = {}
        for at, limit, result in self._searched(sources, beam, 1, unknowns=True):
            output = [token for token in result.hypotheses[0][:limit] if token != self._end_token]
            unseen = vocabulary.unseen(sources[at])
            results[at] = with_replacements(
                output, result.attention[0], sources[at], unseen, vocabulary.whole_words
            )
        parts: list[list[Verbatim]] = [[] for _ in texts]
        for at, owner in enumerate(owners):
            parts[owner].append(results[at])
        return list(map(joined, parts))

    @cached_property
    def _vocabulary(self) -> "Vocabulary":
        from .vocabulary import Vocabulary

        return Vocabulary(self._pieces)

    def _load_tokenizer(self, folder: Path) -> None:
        self._pieces = sentencepiece.SentencePieceProcessor(str(folder / TOKENIZER_FILE))

    def _load_network(self, folder: Path, workers: int) -> None:
        self._translator = ctranslate2.Translator(
            str(folder),
            device=self._device,
            compute_type=_COMPUTE_TYPES[self._device],
            inter_threads=workers,
            intra_threads=1,
        )

    def _ended(
        self, sources: Sequence[list[str]], beam: int, count: int
    ) -> Iterator[tuple[int, list[str], float]]:
        """Each output that ends in time: its source's place, its tokens and its log-probability."""
        for at, limit, result in self._searched(sources, beam, count):
            for tokens, score in zip(result.hypotheses, result.scores, strict=True):
                if tokens[-1:] == [self._end_token] and len(tokens) <= limit:
                    # A search ranks by, and returns, the mean over tokens.
                    yield at, tokens[:-1], score * len(tokens)

    def _searched(
        self, sources: Sequence[list[str]], beam: int, count: int, unknowns: bool = False
    ) -> Iterator[tuple[int, int, Any]]:
        """For each source that fits: its place, the limit of its output, and the search's result.

        Only sources of one length share a batch on a CPU. Padding changes the last bits of a sum,
        which int8 rounding magnifies until a query's translation depends on its batch mates.
        """
        batches = defaultdict(list)
        for at, tokens in enumerate(sources):
            if self._fits(tokens):
                batches[len(tokens) if self._device == "cpu" else 0].append(at)
        started = []  # all before any is waited for, so that every worker has work
        for places in batches.values():
            limits = [self._output_limit(len(sources[at])) for at in places]
            batch = [sources[at] for at in places]
            started.append(
                (places, limits, self._search(batch, beam, count, max(limits), unknowns))
            )
        for places, limits, results in started:
            yield from zip(places, limits, results, strict=True)

    def _search(
        self, sources: list[list[str]], beam: int, count: int, limit: int, unknowns: bool
    ) -> Iterable[Any]:
        pending = self._translator.translate_batch(
            sources,
            self._output_prefixes(len(sources)),
            max_batch_size=_BATCH_SIZES[self._device],
            batch_type="tokens",
            beam_size=beam,
            num_hypotheses=min(count, beam),
            max_decoding_length=limit,
            disable_unk=not unknowns,
            return_scores=True,
            return_attention=unknowns,
            return_end_token=True,
            asynchronous=True,
        )
        return (search.result() for search in pending)

    def _fits(self, source: Sequence[str]) -> bool:
        return len(source) < self.tokenization.max_tokens

    def _output_prefixes(self, count: int) -> list[list[str]] | None:
        return None

    def _output_limit(self, source_tokens: int) -> int:
        spare = _SPARE_TOKENS * (1 if self.tokenization.merges else 3)
        likely = math.ceil(source_tokens * self.tokenization.output_ratio) + spare
        return min(likely, self.tokenization.max_tokens)
