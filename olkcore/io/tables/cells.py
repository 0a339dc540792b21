"""What the cells of a column say: numbers, missing values or text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from olkcore._base.checks import Array
from olkcore.io.numerals import is_number

#: What stands for a missing value among numbers, in any letter case. Among text it is text.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "\\n", "missing", "unknown"}
    | {".", "-", "--", "–", "—", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
)
_PLAIN = re.compile(r"[0-9eE.+\- ]*")


class Cell(NamedTuple):
    line: int
    text: str


def clean(cell: str) -> str:
    """Remove stray spaces, and spell accents and line breaks in one way whatever the system."""
    cell = cell.strip()
    if "\r" in cell:
        cell = re.sub("\r\n?", "\n", cell)
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


def category(cell: str) -> str:
    """Return the category that a cell names. Spreadsheets rewrite true and false in capitals."""
    cell = clean(cell)
    return cell.lower() if cell.lower() in ("true", "false") else cell


def is_word(cell: str) -> bool:
    """Tell whether a clean cell is neither a number nor a sign of a missing one."""
    return cell.lower() not in MISSING and not is_number(cell)


def is_declared(cell: str, missing: Sequence[str]) -> bool:
    """Tell whether the user has declared a clean cell missing. -999 covers -999.0 too."""
    return any(cell == text or re.sub(r"[.,]0{1,2}$", "", cell) == text for text in missing)


def plain_numbers(cells: Sequence[str]) -> Array | None:
    """Convert a column at speed if every cell is empty (NaN) or a number as programs write it."""
    if not _PLAIN.fullmatch("".join(cells)):
        return None
    try:
        return np.array([cell or "nan" for cell in cells] if "" in cells else cells, np.float64)
    except ValueError:
        return None


def distinct(cells: Sequence[str]) -> tuple[Array, list[str]]:
    """Return a code for each cell, and the different cells in order of appearance."""
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    return codes, values.tolist()


def tabulate(cells: Sequence[str], lines: Sequence[int]) -> Iterator[tuple[Cell, int]]:
    """Yield each different cell, cleaned and with its first line, and how often it occurs."""
    codes, texts = distinct(cells)
    _, places, counts = np.unique(codes, return_index=True, return_counts=True)
    for text, place, count in zip(texts, places.tolist(), counts.tolist(), strict=True):
        yield Cell(lines[place], clean(text)), count
