"""How a column writes its numbers: with which decimal mark, and in which unit."""

from collections.abc import Sequence

import numpy as np

from olkcore._base.checks import LARGEST, Array
from olkcore._base.wording import quote
from olkcore.io.numerals import number, plain_numbers, split_unit
from olkcore.io.tables.account import Account, TableError
from olkcore.io.tables.cells import Cell, clean, distinct, is_declared
from olkcore.io.tables.encoding import Column

#: The decimal mark that usually goes with a separator.
_IMPLIED_MARKS = {",": ".", ";": ","}


class Notation:
    """Gathers the evidence of one column, and once :func:`settle` has run converts its cells."""

    def __init__(self, name: str, missing: Sequence[str], taught: Column | None) -> None:
        self._column = f"Column {quote(name)}"
        self._missing = missing
        self.taught = taught or Column(name, "number")
        self.needs: dict[str, Cell] = {}  # by mark, the first cell that no other would fit
        self.doubts: dict[str, Cell] = {}  # by mark, the first cell like 1.234 or 1,234
        self.units: dict[str, Cell] = {}  # the first amount in each currency, % or neither
        self.has_comma = False
        self.decimal: str | None = None  # stays None if nothing shows it
        self._has_whole = False
        self._first_huge: Cell | None = None
        self._has_read_doubts = False  # so that the mark can no longer change

    @property
    def unit(self) -> str | None:
        return max(self.units, default="") or None

    def add(self, cell: Cell, unit: str, point: float | None, comma: float | None) -> None:
        """Take in a number, given its value with a decimal point and with a decimal comma."""
        value = point or comma
        if value:
            self.units.setdefault(unit, cell)
            if abs(value) > LARGEST:
                self._first_huge = self._first_huge or cell
        self.has_comma |= "," in cell.text
        if point is None or comma is None:
            self.needs.setdefault("," if point is None else ".", cell)
        elif point != comma:
            self.doubts.setdefault("." if "." in cell.text else ",", cell)
        elif value:
            self._has_whole = True

    def resume(self, old: "Notation", line: int) -> None:
        """Carry over what another has learnt of the decimal mark from the rows above a line."""
        self.needs = {mark: cell for mark, cell in old.needs.items() if cell.line < line}

    def convert(self, cells: Sequence[str]) -> Array:
        """Return the numbers, with NaN for a missing one."""
        if self.decimal != "," and not self._missing:
            values = plain_numbers(cells)
            if values is not None:
                return values
        codes, texts = distinct(cells)
        figures = ["" if is_declared(t, self._missing) else t for t in map(clean, texts)]
        read = [number(split_unit(figure)[0], self.decimal or ".") for figure in figures]
        return np.array(read, dtype=np.float64)[codes]

    def _choose_mark(self, mark: str | None) -> None:
        """Refuse to change the meaning of rows that a pipe has already had answered."""
        if self._has_read_doubts and mark != self.decimal:
            doubt = min(self.doubts.values())
            problem = (
                f"{self._column} has {quote(doubt.text)}, which was read with the decimal mark "
                f"{self.decimal!r} before later rows showed {mark!r}."
            )
            raise TableError(doubt.line, problem, "Start again, and give {decimal}.")
        self.decimal = mark
        self._has_read_doubts = bool(self.doubts)

    def _check_amounts(self, account: Account) -> None:
        if huge := self._first_huge:
            problem = (
                f"{self._column} has {quote(huge.text)}, not a finite number within ±{LARGEST:g}."
            )
            raise TableError(huge.line, problem, "Correct the cell, or declare it with {missing}.")
        # A bare number may stand among dollars, but among percentages 5 could be 5% or 500%.
        amounts = sorted(cell for unit, cell in self.units.items() if unit or "%" in self.units)
        if len(amounts) > 1:
            raise self._clash(amounts[0], amounts[1], "are in different units")
        taught = self.taught.unit
        if taught and self.unit not in (None, taught):
            problem = f"{self._column} has {quote(amounts[0].text)}, but was fitted in {taught}."
            raise TableError(amounts[0].line, problem, "Convert it.")
        if taught == "%" and (bare := self.units.get("")):
            account.warn(f"{self._column} was fitted in %, but has {bare}. So 0.5 is read as 50%.")

    def _clash(self, early: Cell, late: Cell, fault: str) -> TableError:
        problem = f"{self._column} has {quote(late.text)} here and {early}, which {fault}."
        return TableError(late.line, problem, "Use one of them throughout.")

    def _own_mark(self, given: str | None) -> str | None:
        for mark, cell in self.needs.items():
            if given not in (None, mark):
                problem = f"{self._column} has {quote(cell.text)}, whose decimal mark is {mark!r}."
                raise TableError(cell.line, problem, "Correct the cell or {decimal}.")
        if len(self.needs) == 2:
            early, late = sorted(self.needs.values())
            raise self._clash(early, late, "need different decimal marks")
        return given or next(iter(self.needs), None)

    def _likely_mark(self, shown: set[str], separator: str, account: Account) -> str | None:
        """Decide for a column whose cells fit either mark, given those that others have shown."""
        mark = min(shown) if len(shown) == 1 else None
        if not self.doubts:
            return mark
        written = min(self.doubts)
        doubt = self.doubts[written]
        figure, _ = split_unit(doubt.text)
        question = (
            f"{self._column} has {quote(doubt.text)}, which is {number(figure):g} with a decimal "
            f"point and {number(figure, ','):g} with a decimal comma."
        )
        is_ordinary = not shown and written == "." and separator != ";"
        if is_ordinary or (not shown and separator == ","):
            mark = "."
        elif not mark and (shown or self._has_whole or len(self.doubts) == 2):
            raise TableError(doubt.line, question, "Say which with {decimal}.")
        mark = mark or written
        is_clear = is_ordinary or (bool(shown) and mark == written)
        if not is_clear or self.taught.decimal not in (None, mark):
            reading = f"It is read as {number(figure, mark):g}."
            account.warn(f"{question} {reading}", "{decimal} settles the matter.")
        return mark


def is_in_doubt(notations: Sequence[Notation], separator: str) -> bool:
    """Tell whether some number fits either decimal mark, and nothing yet shows which is meant."""
    if separator == "," or any(notation.needs for notation in notations):
        return False
    return any(n.doubts and not n._has_read_doubts for n in notations)


def settle(
    notations: Sequence[Notation], given: str | None, separator: str, is_new: bool, account: Account
) -> None:
    """Choose each column's decimal mark: by its cells, the first file, or its neighbours.

    What the first file taught holds unless this one was evidently saved in another style: a column
    contradicts it, or the separator ``is_new`` and goes with the other mark.
    """
    shown = {mark for notation in notations for mark in notation.needs}
    taught = [notation for notation in notations if notation.taught.decimal]
    is_contradicted = any(n.needs.keys() - {n.taught.decimal} for n in taught)
    implied = _IMPLIED_MARKS.get(separator) if is_new else None
    for notation in notations:
        notation._check_amounts(account)
        mark = notation._own_mark(given)
        if not is_contradicted and implied in (None, notation.taught.decimal):
            mark = mark or notation.taught.decimal
        notation._choose_mark(mark or notation._likely_mark(shown, separator, account))
