"""A store's own translations, which no stage may change."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from .errors import InputError
from .folders import fingerprint
from .query import Kind, Token, render, tokenize
from .tables import read_table
from .text import fold, normalise

Key = tuple[str, ...]


def _key(tokens: Sequence[Token]) -> Key:
    return tuple(token.text for token in tokens)


class Glossary:
    """Matches whatever the letter case, and without accents unless that would be ambiguous."""

    def __init__(self, entries: Mapping[Key, str] | None = None) -> None:
        entries = entries or {}
        bare: dict[Key, set[str]] = {}
        for key, target in entries.items():
            bare.setdefault(tuple(fold(word, "ñ") for word in key), set()).add(target)
        unambiguous = {key: min(targets) for key, targets in bare.items() if len(targets) == 1}
        self._targets = unambiguous | dict(entries)
        self._longest = max(map(len, entries), default=0)
        self.fingerprint = fingerprint(sorted(entries.items()))

    @classmethod
    def read(cls, path: Path) -> "Glossary":
        table = read_table(path, ("source", "target"))
        entries: dict[Key, str] = {}
        for line, (source, target) in zip(table.lines, table.rows("source", "target"), strict=True):
            key, target = _key(tokenize(source)), normalise(target)
            if not key:
                raise InputError(f"{path}, line {line}: {target} has no source")
            if not target:  # a sheet that is still being filled in
                continue
            if entries.setdefault(key, target) != target:
                raise InputError(f"{path}, line {line}: {source} already stands for {entries[key]}")
        return cls(entries)

    def mark(self, tokens: tuple[Token, ...]) -> tuple[Token, ...]:
        """`tokens`, with each longest match made one token that carries its translation."""
        if not self._targets:
            return tokens
        marked = []
        at = 0
        while at < len(tokens):
            token, end = tokens[at], at + 1
            for stop in range(min(at + self._longest, len(tokens)), at, -1):
                key = _key(tokens[at:stop])
                if target := self._targets.get(key) or self._targets.get(
                    tuple(fold(w, "ñ") for w in key)
                ):
                    text = render((token._replace(gap=""), *tokens[at + 1 : stop]))
                    token, end = Token(text, Kind.GLOSSARY, token.gap, target), stop
                    break
            marked.append(token)
            at = end
        return tuple(marked)
