"""The cells that a data frame's column would have in a file."""

import datetime
import re
from collections import defaultdict
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from olkcore._base.wording import listed, quote
from olkcore.io.numerals import shortest
from olkcore.io.tables.account import Account, FrameRow, TableError
from olkcore.io.tables.cells import LOST_BY_PANDAS, may_be_gap
from olkcore.io.tables.encoding import Column

_READ_AS_TEXT = "If the frame is from a file, read that column with dtype=str."
_ISO = re.compile(
    r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d+)?)?( ?(Z|UTC|[+-]\d\d(:?\d\d)?))?)?",
    re.ASCII,
)


def _moment(text: str) -> Any:
    """Return the Timestamp of a date in ISO 8601, the only spelling beyond doubt, or else None.

    >>> _moment("2024-01-31") == _moment("2024-01-31T00:00"), _moment("01/02/2024")
    (True, None)
    """
    if not _ISO.fullmatch(text):
        return None
    try:
        return pd.Timestamp(text)
    except ValueError:
        return None


def _has_zone(text: str) -> bool | None:
    """Tell whether a date has a time zone. Other text gives None."""
    moment = _moment(text)
    return None if moment is None else moment.tzinfo is not None


def _meaning(text: str) -> Any:
    """Return what is left of a number or a date without its spelling. Other text gives None."""
    return shortest(text) or _moment(text)


class FrameColumn:
    """Spells a pandas Series as ``to_csv`` would, or as an earlier file did."""

    def __init__(self, name: str, values: Any) -> None:
        self._column = f"Column {quote(name)}"
        if values.dtype.name == "category":
            values = values.astype(object).infer_objects()
        self._gaps = values.isna().to_numpy(dtype=bool)
        present = values[~self._gaps]
        kind = values.dtype.kind
        types = set(map(type, present)) - {bool} if kind == "O" else set()
        self.has_numbers = kind in "iuf" or any(issubclass(t, Real) for t in types)
        self.has_floats = kind == "f" or any(issubclass(t, float | np.floating) for t in types)
        self.has_dates = kind == "M" or any(issubclass(t, datetime.date) for t in types)
        self._were_integers = False  # before a gap made floats of them
        self.has_lost_digits = False
        if kind == "f" and self._gaps.any():
            numbers = present.to_numpy(dtype=float)
            self._were_integers = bool((numbers == numbers.round()).all())
            self.has_lost_digits = self._were_integers and bool((abs(numbers) > 2**53).any())
        if kind in "mM":  # the whole column decides whether the time of day is written
            values = values.astype(str)
        self._values = values
        self._respellings: dict[str, str] = {}

    def cells(self, rows: slice) -> list[str]:
        values = self._values.iloc[rows]
        if values.dtype.name in ("float16", "float32", "Float32"):  # or 0.1 would gain digits
            values = values.astype(str)
        cells = list(map(str, values.tolist()))
        for row in np.flatnonzero(self._gaps[rows]):
            cells[row] = ""
        if self._were_integers:
            cells = [cell.removesuffix(".0") for cell in cells]
        if self._respellings:
            cells = [self._respellings.get(cell, cell) for cell in cells]
        return cells

    def match(self, taught: Column, account: Account) -> None:
        """Make up for what pandas has lost of a column of categories, or else tell of it."""
        lost = list(filter(may_be_gap, taught.categories or ()))
        knows_gaps = "" in (taught.categories or ())
        if knows_gaps:  # so only those that pandas made are in doubt
            lost = [text for text in lost if text in LOST_BY_PANDAS]
        if lost:
            self.tell_of_gaps(account, lost)
        if not self.has_dates and (taught.by_value or not self.has_numbers):
            return
        if taught.categories is None:
            self.tell_of_lost_spelling(account)
            return
        self._respell(taught.categories)
        if self.has_dates:
            self._check_dates(taught.categories, account)

    @property
    def has_gaps(self) -> bool:
        return bool(self._gaps.any())

    def tell_of_gaps(self, account: Account, lost: list[str]) -> None:
        """Warn that the gaps in a column of text may have been the ``lost`` categories."""
        if not self.has_gaps:
            return
        problem = (
            f"{self._column} has gaps, the first in row {self._gaps.argmax()}, which are read as "
            f"empty cells. In a file, {listed(lost or ['NA'])} is another category."
        )
        remedy = "Keep such text with read_csv(keep_default_na=False), or confirm with fillna('')."
        account.warn(problem, remedy)

    def tell_of_lost_digits(self, account: Account) -> None:
        problem = f"{self._column} has codes too long for the floats that a gap has made of them."
        account.warn(problem, _READ_AS_TEXT)

    def tell_of_lost_spelling(self, account: Account) -> None:
        problem = f"{self._column} is hashed as it is spelt, but the frame has only its values."
        account.warn(problem, _READ_AS_TEXT)

    def _check_dates(self, categories: list[str], account: Account) -> None:
        """Tell of categories that may be the frame's dates, spelt in a way that hides it.

        A gap is in doubt too, since pandas can make one of a date that it fails to parse.
        """
        cells = set(self.cells(slice(None)))
        zones = set(map(_has_zone, cells - {""})) - {None}
        filled = [text for text in categories if text and not may_be_gap(text)]
        comparable = zones or {False, True}
        others = [text for text in filled if _has_zone(text) not in comparable]
        if not others or (cells.issubset(categories) and not self.has_gaps):
            return
        problem = f"{self._column} holds dates, but the model has {listed(others, 2)}."
        if zones and others == filled:
            raise TableError(None, problem, _READ_AS_TEXT)
        account.warn(f"{problem} No date is matched to those.", _READ_AS_TEXT)

    def _respell(self, categories: list[str]) -> None:
        """Find the category that has each number's or date's value."""
        known = defaultdict(list)
        for text in categories:
            known[_meaning(text)].append(text)
        known.pop(None, None)
        cells = self.cells(slice(None))
        for cell in dict.fromkeys(cells):
            alike = known.get(_meaning(cell), [])
            if len(alike) > 1:
                row = FrameRow(cells.index(cell))
                problem = f"{self._column} has {cell}, which could be any of {listed(alike)}."
                raise TableError(row, problem, _READ_AS_TEXT)
            if alike:
                self._respellings[cell] = alike[0]
