"""Neural translation of tokens, with what must be copied hidden from the model."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from ...core.masking import CODE_MASKS, NAME_MASKS, Masker
from ...core.neural import Hypothesis, NeuralModel
from ...core.query import Kind, Token, english_code
from ...core.text import fold

IsName = Callable[[str], bool]
_CONJUNCTIONS = "&+"
_WORDS_A_PART = 12


class Part(NamedTuple):
    """As much of a query as the model can take at once."""

    text: str
    masker: Masker
    needs_model: bool


class Outputs(NamedTuple):
    hypotheses: list[Hypothesis]  # best first; none if the model only looped or overran
    model_tokens: int


def copy_of(token: Token) -> str:
    """A token as it stands in a translation when it is not translated."""
    if token.kind is Kind.CODE:
        return english_code(token.text)
    # Search ignores accents, so a name translates alike with and without its own.
    return token.target or (bare if (bare := fold(token.text)).isascii() else token.text)


def is_punctuation(token: Token) -> bool:
    return (
        token.kind is Kind.SYMBOL
        and token.text not in _CONJUNCTIONS
        and fold(token.text) < "\u2190"
    )


class MaskedModel:
    def __init__(self, model: NeuralModel) -> None:
        self._model = model
        self._shape = model.tokenization
        self._alphabet = frozenset(self._shape.alphabet)

    def translate(
        self, queries: Sequence[tuple[Sequence[Token], IsName]], beam: int, count: int
    ) -> list[Outputs]:
        split = [list(self._parts(*query)) for query in queries]
        texts = list({part.text: None for parts in split for part in parts if part.needs_model})
        outputs = dict(zip(texts, self._model.translate(texts, beam, beam), strict=True))
        return [self._joined(parts, outputs, count) for parts in split]

    def _parts(self, tokens: Sequence[Token], is_name: IsName) -> Iterator[Part]:
        words: list[str] = []
        masker, needs_model = Masker(), False
        for token in tokens:
            if is_punctuation(token):
                continue
            word = self._model_form(token)
            copied = self._must_copy(token, word) or (
                self._shape.masking and token.kind is Kind.WORD and is_name(token.text)
            )
            is_code = token.kind is Kind.CODE
            if (
                copied
                and not is_code
                and token.kind is not Kind.GLOSSARY
                and words
                and words[-1] in NAME_MASKS
            ):
                masker.spans[words[-1]] += (token.gap or " ") + copy_of(token)
                continue
            if words and not self._fits([*words, word[:1] if copied else word], masker):
                yield Part(" ".join(words), masker, needs_model)
                words, masker, needs_model = [], Masker(), False
            if copied and not self._shape.masking:
                # A model that knows no masks gets the text on either side of the copy.
                yield Part(" ".join(words), masker, needs_model)
                yield Part(copy_of(token), masker, False)
                words, needs_model = [], False
            else:
                series = CODE_MASKS if is_code else NAME_MASKS
                words.append(masker.mask(copy_of(token), series) if copied else word)
                needs_model |= not copied
        yield Part(" ".join(words), masker, needs_model)

    def _model_form(self, token: Token) -> str:
        keep = self._shape.keep_accents
        return token.text if keep is None else fold(token.text, keep)

    def _must_copy(self, token: Token, word: str) -> bool:
        translatable = token.kind is Kind.WORD or (
            token.kind is Kind.CODE and not self._shape.masking
        )
        return not (
            translatable and self._alphabet.issuperset(word) and self._fits([word], Masker())
        )

    def _fits(self, words: Sequence[str], masker: Masker) -> bool:
        text, limit = " ".join(words), self._shape.max_tokens * 0.8  # the output may be longer
        short = len(text) < limit or len(self._model.encode(text)) < limit
        return short and masker.has_room() and len(words) <= _WORDS_A_PART

    def _joined(
        self, parts: Sequence[Part], outputs: dict[str, list[Hypothesis]], count: int
    ) -> Outputs:
        tokens = 0
        translated = []
        for text, masker, needs_model in parts:
            found = outputs[text] if needs_model else [Hypothesis(text, 0)]
            if needs_model:
                tokens += sum(
                    len(self._model.encode(t)) for t in (text, found[0].text if found else "")
                )
            sound = (h for h in found if not needs_model or (h.text and not _loops(h.text, text)))
            translated.append(
                [
                    Hypothesis(_unmasked(h.text, masker), h.log_probability)
                    for h in islice(sound, count)
                ]
            )
        if len(parts) == 1 or not all(translated):
            return Outputs(translated[0] if len(parts) == 1 else [], tokens)
        text = " ".join(best.text for best, *_ in translated if best.text)
        return Outputs(
            [Hypothesis(text, sum(best.log_probability for best, *_ in translated))], tokens
        )


def _unmasked(text: str, masker: Masker) -> str:
    has_masks = masker.spans or not text.isascii()
    return " ".join(masker.unmask(text.split()) if has_masks else text.split())


def _loops(output: str, source: str) -> bool:
    """Whether the output repeats a word more often than the source repeats any."""
    words = [word.removesuffix("s") for word in output.split() if len(word) > 2]
    if len(set(words)) == len(words):
        return False
    sources = source.split()
    return max(Counter(words).values()) > max(Counter(sources).values()) + (len(sources) > 3)
