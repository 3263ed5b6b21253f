"""Our placeholders as ordinary words, for models that have never seen a placeholder."""

import re
from collections.abc import Sequence

from ..masking import CODE_MASKS, MASKS


class Disguised:
    """A masked text in which each placeholder has a stand-in, or is left out for lack of one."""

    def __init__(self, masked: str, codes: Sequence[str] = (), names: Sequence[str] = ()) -> None:
        taken = masked.lower()
        free_codes, free_names = (
            (word for word in series if word.lower() not in taken) for series in (codes, names)
        )
        self.placeholders: dict[str, str] = {}  # by stand-in
        words = []
        for word in masked.split():
            if len(word) > 1 or word not in MASKS:
                words.append(word)
            elif stand_in := next(free_codes if word in CODE_MASKS else free_names, ""):
                self.placeholders[stand_in.lower()] = word
                words.append(stand_in)
        self.text = " ".join(words)

    def restore(self, output: str) -> str | None:
        """Lower-case `output` with placeholders again; None unless each stand-in is there once."""
        for stand_in, placeholder in self.placeholders.items():
            output, found = re.subn(rf"(?<!\w){re.escape(stand_in)}(?!\w)", placeholder, output)
            if found != 1:
                return None
        return output
