"""Other toolkits' ways of cutting text into tokens, and of joining it again."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple, Protocol

import sentencepiece

from ..errors import InputError
from ..models import TOKENIZER_FILE, TokenizerKind

_WORD_END = "</w>"
_CONTINUES = "@@"
_CONTROL_TOKEN = re.compile(r"</?[a-z]\w*>|__\w+__|[a-z]{3}_[A-Z][a-z]{3}")


class Subwords(Protocol):
    def encode(self, text: str) -> list[str]: ...

    def decode(self, tokens: Sequence[str]) -> str: ...


class _SentencePiece:
    def __init__(self, path: Path) -> None:
        self._processor = sentencepiece.SentencePieceProcessor(str(path))

    def encode(self, text: str) -> list[str]:
        return list(self._processor.encode(text, out_type=str))

    def decode(self, tokens: Sequence[str]) -> str:
        # A piece that only the target side has comes back as it is, with its space sign.
        return str(self._processor.decode_pieces(list(tokens))).replace("▁", " ")


class _Tokenizers:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()

    def encode(self, text: str) -> list[str]:
        return list(self._tokenizer.encode(text, add_special_tokens=False).tokens)

    def decode(self, tokens: Sequence[str]) -> str:
        ids = map(self._tokenizer.token_to_id, tokens)
        return str(self._tokenizer.decode([id_ for id_ in ids if id_ is not None]))


class _BpeCodes:
    """The merges of subword-nmt 0.2 or fastBPE."""

    def __init__(self, path: Path) -> None:
        from tokenizers.models import BPE

        lines = path.read_text(encoding="utf-8").removeprefix("#version: 0.2\n").splitlines()
        merges = [(first, second) for first, second, *_ in map(str.split, lines)]
        if not any(second.endswith(_WORD_END) and second != _WORD_END for _, second in merges):
            raise ValueError("it is not in the format of subword-nmt 0.2 or fastBPE")
        symbols = sorted({symbol for pair in merges for symbol in (*pair, "".join(pair))})
        vocabulary = {symbol: at for at, symbol in enumerate(["<unk>", *symbols])}
        self._model = BPE(vocabulary, merges, unk_token="<unk>", end_of_word_suffix=_WORD_END)

    def encode(self, text: str) -> list[str]:
        tokens = []
        for word in text.split():
            # By offsets, because a letter that is in no merge is still a token.
            spans = (token.offsets for token in self._model.tokenize(word))
            *first, last = (word.encode()[start:end].decode() for start, end in spans)
            tokens += [*(piece + _CONTINUES for piece in first), last]
        return tokens

    def decode(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens).replace(f"{_CONTINUES} ", "").removesuffix(_CONTINUES)


class _Words:
    def encode(self, text: str) -> list[str]:
        return text.split()

    def decode(self, tokens: Sequence[str]) -> str:
        return " ".join(tokens)


class Format(NamedTuple):
    file: str  # its name in a model folder
    load: Callable[[Path], Subwords]


FORMATS: dict[TokenizerKind, Format] = {
    "sentencepiece": Format(TOKENIZER_FILE, _SentencePiece),
    "tokenizers": Format("tokenizer.json", _Tokenizers),
    "bpe-codes": Format("bpe.codes", _BpeCodes),
    "words": Format("", lambda _: _Words()),
}


def load_subwords(kind: TokenizerKind, path: Path) -> Subwords:
    try:
        return FORMATS[kind].load(path)
    except Exception as error:  # `tokenizers` raises nothing narrower
        raise InputError(f"cannot read {path} as a {kind} tokenizer: {error}") from error


def without_control_tokens(tokens: Sequence[str]) -> list[str]:
    return [token for token in tokens if not _CONTROL_TOKEN.fullmatch(token)]
