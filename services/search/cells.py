"""A catalog's cells, without what exports and spreadsheets wrap them in."""

import html
import re

_TAG = re.compile(r"</[a-z][a-z\d]*>|<(br|p|img|hr|li|div|meta|!--)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]+\d*);", re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""(?<!\S)(?:="([^"]*)"|'(?=\w))""")
_GROUPED = re.compile(r"(?<!\S)\d{1,7}(?:[\s,.-]\d{1,7}(?!\d))+(?!\S)")
_BARCODE_LENGTHS = (8, 12, 13, 14)
_ROUNDED = re.compile(r"(?<!\S)\d[.,]\d+E\+\d\d(?!\S)")


def without_html(cell: str) -> str:
    if "<" in cell and _TAG.search(cell):
        from bs4 import BeautifulSoup, ParserRejectedMarkup

        try:
            return " ".join(BeautifulSoup(cell, "html.parser").get_text(" ").split())
        except ParserRejectedMarkup:
            return cell
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), cell) if "&" in cell else cell


def bare_codes(cell: str) -> str:
    """Exports write '007 or ="007", so that a spreadsheet keeps the zeros."""
    return _KEPT_AS_TEXT.sub(r"\1", cell) if "'" in cell or "=" in cell else cell


def barcodes(cell: str) -> str:
    """Space-separated and each in one piece, though labels print 4 006381 333931."""
    if cell.isdigit():
        return cell
    return re.sub(r"(?<=\d{8})\s*[,;|]\s*", " ", _GROUPED.sub(_ungroup, bare_codes(cell)))


def _ungroup(groups: re.Match[str]) -> str:
    digits = re.sub(r"\D", "", groups[0])
    return digits if len(digits) in _BARCODE_LENGTHS else groups[0]


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet has made a long code 4.00638E+12, and lost its last digits."""
    return "E+" in cell and bool(_ROUNDED.search(cell))
