"""Many short strings in one buffer: a tenth of the memory of a list and a dictionary."""

from collections.abc import Iterator, Sequence

import numpy as np

_CHUNK = 2048


class Lines:
    def __init__(self, text: bytes) -> None:
        """`text` is UTF-8, with a line feed between each two lines."""
        self.text = text
        ends = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
        self._starts = np.r_[0, ends + 1, [len(text) + 1] * bool(text)].astype(np.int32).data

    def __len__(self) -> int:
        return len(self._starts) - 1

    def __getitem__(self, number: int) -> str:
        return self.text[self._starts[number] : self._starts[number + 1] - 1].decode()

    def __iter__(self) -> Iterator[str]:
        # A few at a time: the memory of all at once would never go back to the system.
        for first in range(0, len(self), _CHUNK):
            end = self._starts[min(first + _CHUNK, len(self))]
            yield from self.text[self._starts[first] : end - 1].decode().split("\n")

    def not_ascii(self) -> Sequence[int]:
        """The numbers of the lines with any other character."""
        places = np.flatnonzero(np.frombuffer(self.text, np.uint8) > 127)
        return np.unique(np.searchsorted(self._starts, places, "right") - 1).astype(np.int32).data

    def take(self, numbers: Sequence[int]) -> list[str]:
        text, starts = self.text, self._starts
        return [text[starts[n] : starts[n + 1] - 1].decode() for n in numbers]

    def first_with(self, prefix: str, first: int, end: int) -> str | None:
        """Of the lines from `first` up to `end`, the first that begins with `prefix`."""
        lines = b"\n" + self.text[self._starts[first] : self._starts[min(end, len(self))] - 1]
        _, found, rest = lines.partition(b"\n" + prefix.encode())
        return prefix + rest.partition(b"\n")[0].decode() if found else None


class HashedLines(Lines):
    """Lines that can also be found by their text.

    A line's entry has its number in the low bits and more of its hash in the rest, so that a search
    seldom reads another line's text.
    """

    def __init__(self, text: bytes) -> None:
        super().__init__(text)
        self._number_mask = (1 << len(self).bit_length()) - 1
        self._bucket_mask = self._number_mask >> 2
        self._check_mask = 0xFFFF_FFFF ^ self._number_mask
        hashes = np.fromiter(map(hash, self), np.int64, len(self))
        buckets = hashes & self._bucket_mask
        order = np.argsort(buckets, kind="stable")
        self._entries = (hashes[order] & self._check_mask | order).astype(np.uint32).data
        sizes = np.bincount(buckets, minlength=self._bucket_mask + 1)
        self._bucket_starts = np.r_[0, np.cumsum(sizes)].astype(np.int32).data

    def find(self, line: str) -> int:
        """The number of the first such line, or -1."""
        hashed, starts, most = hash(line), self._bucket_starts, self._number_mask
        bucket, check = hashed & self._bucket_mask, hashed & self._check_mask
        for entry in self._entries[starts[bucket] : starts[bucket + 1]]:
            if (number := entry ^ check) <= most and self[number] == line:
                return number
        return -1
