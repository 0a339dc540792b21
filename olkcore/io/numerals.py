"""Numbers as people and spreadsheets write them."""

import re
import unicodedata
from collections.abc import Sequence

import numpy as np

_NUMBER = re.compile(
    r"[+-]?((\d+|[1-9]\d{0,2}(?P<group>[, '’])\d{3}((?P=group)\d{3})*)(\.\d*)?|\.\d+)(e[+-]?\d+)?"
    r"|[+-]?inf(inity)?",
    re.ASCII | re.IGNORECASE,
)
_AMOUNT = re.compile(
    r"(?P<debit>\()?(?P<sign>[-+]?)(?P<before>[$€£¥₹]?) ?(?P<figure>[-+]?[\d.,][\d.,'’ ]*?)"
    r" ?(?P<after>[$€£¥₹%]?)(?(debit)\))"
)
_PLAIN = re.compile(r"[0-9eE.+\- ]*")
_WHOLE = re.compile(r"([+-]?[0-9]{1,40})(\.0*)?")
_DECIMAL = re.compile(r"[+-]?([0-9]{1,40}(\.[0-9]*)?|\.[0-9]+)([eE][+-]?[0-9]{1,2})?")
_SWAP_MARKS = str.maketrans(".,", ",.")
_DROP_GROUPS = str.maketrans("", "", ", '’")


def number(text: str, decimal: str = ".") -> float | None:
    """Read a number with the given decimal mark, or return None.

    >>> number("1,234.5"), number("1.234,5", ","), number("12,5")
    (1234.5, 1234.5, None)
    """
    text = _in_ascii(text)
    if decimal == ",":
        text = text.translate(_SWAP_MARKS)
    match = _NUMBER.fullmatch(text)
    if match is None:
        return None
    return float(text.translate(_DROP_GROUPS) if match["group"] else text)


def plain_numbers(cells: Sequence[str]) -> np.ndarray | None:
    """Convert a column at speed if every cell is empty (NaN) or a number as programs write it."""
    if not _PLAIN.fullmatch("".join(cells)):
        return None
    try:
        return np.array([cell or "nan" for cell in cells] if "" in cells else cells, np.float64)
    except ValueError:
        return None


def split_unit(text: str) -> tuple[str, str]:
    """Split an amount into a figure and its currency or per cent sign, if it has one.

    >>> split_unit("($1,200.50)"), split_unit("12,5 %"), split_unit("Ayr")
    (('-1,200.50', '$'), ('12,5e-2', '%'), ('Ayr', ''))
    """
    match = _AMOUNT.fullmatch(_in_ascii(text))
    if match is None or (match["before"] and match["after"]):
        return text, ""
    unit = match["before"] or match["after"]
    figure = match["sign"] + match["figure"]
    if match["debit"]:
        figure = "-" + figure
    if unit == "%":
        figure += "e-2"
    return figure, unit


def is_number(text: str) -> bool:
    """Tell whether this is a number or an amount, with either decimal mark."""
    figure, _ = split_unit(text)
    return number(figure) is not None or number(figure, ",") is not None


def whole_number(text: str) -> int | None:
    """Return the integer that 1, +1 or 1.0 spells. A leading zero, as in 01, marks a code."""
    value = number(re.sub(r",0{1,2}$", "", text))
    if value is None or not value.is_integer() or abs(value) > 1e15:
        return None
    return None if re.match(r"[+-]?0\d|.*[, ]\d{3}", text) else int(value)


def shortest(text: str) -> str | None:
    """Spell a plain number in one way, however it was written. Return None for other text.

    >>> shortest("01"), shortest("1.0"), shortest("2.50"), shortest("1e3"), shortest("Ayr")
    ('1', '1', '2.5', '1000', None)
    """
    if whole := _WHOLE.fullmatch(text):
        return str(int(whole[1]))
    if _DECIMAL.fullmatch(text):
        return repr(float(text)).removesuffix(".0")
    return None


def _in_ascii(text: str) -> str:
    """Respell no-break spaces, full-width digits and the typographic minus. 10² is not 102."""
    if text.isascii() or any(c.isdigit() and not c.isdecimal() for c in text):
        return text
    return unicodedata.normalize("NFKC", text).replace("−", "-")
