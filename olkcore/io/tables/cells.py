"""What the cells of a column say: numbers, missing values or text."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from olkcore._base.checks import Array
from olkcore._base.wording import quote
from olkcore.io.numerals import is_number, shortest
from olkcore.io.tables.account import place

#: What stands for a missing value among numbers, in any letter case. Among text it is text.
MISSING = frozenset(
    {"", "?", "na", "n/a", "n.a.", "<na>", "nan", "null", "none", "\\n", "missing", "unknown"}
    | {".", "-", "--", "–", "—", "#n/a", "#div/0!", "#value!", "#num!", "#ref!", "#null!"}
)

#: The texts that ``pandas.read_csv`` turns into gaps, even in a column of text.
LOST_BY_PANDAS = frozenset(
    {"NA", "N/A", "n/a", "<NA>", "NaN", "nan", "-NaN", "-nan", "NULL", "null", "None"}
    | {"#N/A", "#N/A N/A", "#NA", "1.#IND", "-1.#IND", "1.#QNAN", "-1.#QNAN"}
)


class Cell(NamedTuple):
    line: int
    text: str

    def __str__(self) -> str:
        return f"{quote(self.text)} on {place(self.line)}"


def clean(cell: str) -> str:
    """Remove stray spaces, and spell accents and line breaks in one way whatever the system."""
    cell = cell.strip()
    if "\r" in cell:
        cell = re.sub("\r\n?", "\n", cell)
    return cell if cell.isascii() else unicodedata.normalize("NFC", cell)


def category(cell: str, by_value: bool | None = None) -> str:
    """Return the category that a cell names. Spreadsheets rewrite true and false in capitals.

    ``by_value`` makes 1, 1.0 and 01 one category.
    """
    cell = clean(cell)
    if by_value:
        cell = shortest(cell) or cell
    return cell.lower() if cell.lower() in ("true", "false") else cell


def is_word(cell: str) -> bool:
    """Tell whether a clean cell is neither a number nor a sign of a missing one."""
    return cell.lower() not in MISSING and not is_number(cell)


def may_be_gap(cell: str) -> bool:
    """Tell whether a clean cell has text that another program may take for a missing value."""
    return bool(cell) and (cell in LOST_BY_PANDAS or cell.lower() in MISSING)


def is_declared(cell: str, missing: Sequence[str]) -> bool:
    """Tell whether the user has declared a clean cell missing. -999 covers -999.0 too."""
    return bool(missing) and (cell in missing or re.sub(r"[.,]0{1,2}$", "", cell) in missing)


def distinct(cells: Sequence[str]) -> tuple[Array, list[str]]:
    """Return a code for each cell, and the different cells in order of appearance."""
    codes, values = pd.factorize(np.asarray(cells, dtype=object))
    return codes, values.tolist()


def tabulate(cells: Sequence[str], lines: Sequence[int]) -> Iterator[tuple[Cell, int]]:
    """Yield each different cell, cleaned and with its first line, and how often it occurs."""
    codes, texts = distinct(cells)
    _, places, counts = np.unique(codes, return_index=True, return_counts=True)
    for text, at, count in zip(texts, places.tolist(), counts.tolist(), strict=True):
        yield Cell(lines[at], clean(text)), count
