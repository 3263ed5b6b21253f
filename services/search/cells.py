"""A catalog's cells, without what exports and spreadsheets wrap them in."""

import html
import re

_TAG = re.compile(r"</[a-z][a-z\d]*>|<(br|p|img|hr|li|div|meta|!--)\b", re.IGNORECASE)
_ENTITY = re.compile(r"&(#\d{1,7}|#x[\da-f]{1,6}|[a-z]+\d*);", re.IGNORECASE)
_KEPT_AS_TEXT = re.compile(r"""(?<!\S)(?:="([^"]*)"|'(?=\w))""")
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


def is_rounded(cell: str) -> bool:
    """Whether a spreadsheet has made a long code 4.00638E+12, and lost its last digits."""
    return "E+" in cell and bool(_ROUNDED.search(cell))
