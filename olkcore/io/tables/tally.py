"""The first pass over a column: does it hold numbers or text?"""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np

from olkcore._base.checks import LARGEST, Array
from olkcore._base.wording import counted, listed, quote
from olkcore.io.numerals import number, plain_numbers, shortest, split_unit
from olkcore.io.tables.account import Account, TableError
from olkcore.io.tables.cells import (
    MISSING,
    Cell,
    category,
    clean,
    is_declared,
    may_be_gap,
    tabulate,
)
from olkcore.io.tables.encoding import Column
from olkcore.io.tables.notation import Notation
from olkcore.io.tables.options import KEPT_CATEGORIES, MAX_CATEGORIES, Options

SAMPLE = 200  # cells kept from the top of each column
FEW = 20  # different values, up to which numbers may well be codes

_QUANTITIES = {
    "dates": r"(\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/. ](\d\d?|\w{3})[-/. ]\d{2,4})([T ].*)?",
    "numbers with units": r"[-+]?\d[\d., ]*(-| [^\W\d]{1,3})|[A-Z]{3} [-+]?\d[\d., ]*",
}
_ID_NAME = re.compile(r"(?i:(^|[\W_])(id|uuid|key|index|unnamed)($|[\W_]))|[a-z]I[dD]$")


def _style(text: str) -> str | None:
    """Say how a number is spelt, if that may be all that tells two categories apart.

    >>> _style("1"), _style("1.0"), _style("01"), _style("1.10"), _style("1.5"), _style("1e+06")
    ('integer', 'float', 'code', 'code', None, None)
    """
    short = shortest(text)
    if short is None or "e+" in text or "e-" in text:
        return None
    if text == f"{short}.0":
        return "float"
    if text != short:
        return "code"
    return None if "." in text else "integer"


class Tally:
    """What has been seen of one column, in memory that does not grow with the file.

    ``taught`` is the column as an earlier file had it. A word is then a cell that it has no place
    for.
    """

    def __init__(self, name: str, options: Options, taught: Column | None) -> None:
        self.name = name
        self.notation = Notation(name, options.missing, taught)
        self.n_numbers = self.n_words = self.n_gaps = 0
        self.first_number: Cell | None = None
        self.first_word: Cell | None = None
        self.first_gap: Cell | None = None
        self.texts: Counter[str] = Counter()  # of the cells that are not numbers
        self.gap_spellings: set[str] = set()
        self._missing = options.missing
        self._count = taught is None and options.prepare != "hashed"  # all the categories
        self._categories = set(taught.categories or ()) if taught else set()
        self._column = f"Column {quote(name)}"
        self._sample: list[str] = []
        self._values: set[float] = set()  # until there are more than FEW
        self._is_endless = False  # past the limit on categories, with hardly a value repeated
        self._styles: set[str] = set()  # of the categories that are numbers

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        """Take in a batch of cells."""
        self._sample += [clean(cell) for cell in cells[: SAMPLE - len(self._sample)]]
        taught = self.notation.taught
        values = None if self._missing or self._categories else plain_numbers(cells)
        if values is not None and not (np.abs(values) > LARGEST).any():
            self._add_plain(values, cells, lines)
            return
        for cell, count in tabulate(cells, lines):
            if not self._categories:
                self._add_cell(cell, count)
            elif category(cell.text, taught.by_value) not in self._categories:
                self._add_word(cell, count)
                if "" in self._categories and may_be_gap(cell.text):
                    self.first_gap = self.first_gap or cell

    def _add_plain(self, values: Array, cells: Sequence[str], lines: Sequence[int]) -> None:
        """Do what ``_add_cell`` would, visiting only the cells that can still tell something."""
        gaps = np.isnan(values)
        for at in np.flatnonzero(gaps)[:1]:
            self._add_cell(Cell(lines[at], ""), int(gaps.sum()))
        self.n_numbers += int((~gaps).sum())
        if len(self._values) <= FEW:
            self._values.update(np.unique(values[~gaps])[: FEW + 1].tolist())
        for telling in ~gaps, np.abs(values) > 0:
            for at in np.flatnonzero(telling)[:1]:
                self._add_cell(Cell(lines[at], clean(cells[at])), 0)
        if "." not in self.notation.needs and "." in "".join(cells):
            for cell, _ in tabulate(cells, lines):
                if cell.text and "." not in self.notation.needs:
                    self._add_cell(cell, 0)

    def _add_cell(self, cell: Cell, count: int) -> None:
        is_declared_gap = is_declared(cell.text, self._missing)
        figure, unit = ("", "") if is_declared_gap else split_unit(cell.text)
        point = number(figure)
        comma = number(figure, ",") if "," in figure or "." in figure else point
        value = comma if point is None else point
        if value is not None:
            self.n_numbers += count
            self.first_number = self.first_number or cell
            self.notation.add(cell, unit, point, comma)
            if len(self._values) <= FEW:
                self._values.add(value)
            return
        if is_declared_gap or cell.text.lower() in MISSING:
            self._add_gap(cell, count)
        else:
            self._add_word(cell, count)
        if len(self.texts) == MAX_CATEGORIES and self.n_words < 1.1 * MAX_CATEGORIES:
            self._is_endless = True
        if not self._is_endless and (self._count or len(self.texts) <= FEW):
            self._count_category(cell, count)

    def _add_gap(self, cell: Cell, count: int) -> None:
        self.n_gaps += count
        self.first_gap = self.first_gap or cell
        self.gap_spellings.add(cell.text)

    def _add_word(self, cell: Cell, count: int) -> None:
        self.n_words += count
        self.first_word = self.first_word or cell

    def recount(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        """Take in a batch again, now that its numbers are known to be categories."""
        for cell, count in tabulate(cells, lines):
            if style := _style(cell.text):
                self._styles.add(style)
            if self._count:
                self._count_category(cell, count)

    @property
    def is_by_value(self) -> bool:
        """Whether some categories are numbers, and their spelling adds nothing to their value."""
        is_uniform = len(self._styles) <= 1 and "code" not in self._styles
        return self.n_numbers > 0 and is_uniform

    def _count_category(self, cell: Cell, count: int) -> None:
        self.texts[category(cell.text)] += count
        if len(self.texts) > MAX_CATEGORIES:
            problem = f"{self._column} has more than the limit of {MAX_CATEGORIES:,} categories."
            raise TableError(cell.line, problem, "Leave it out with {drop}.")

    def kind(self, account: Account) -> str:
        """Return "number", "text" or "ignored". Refuse a doubtful mixture."""
        word = self.first_word
        if word is None:
            return "number" if self.n_numbers else "ignored"
        if self._is_endless:
            problem = f"{self._column} is left out: hardly any of its many values recurs."
            account.warn(problem, "Confirm with {drop} that it is an identifier or free text.")
            return "ignored"
        if figure := self.first_number:
            words = [text for text in self.texts if text.lower() not in MISSING]
            are_slips = self.n_words < 5 and self.n_words <= self.n_numbers
            are_markers = len(words) <= 3 or self.n_words < self.n_numbers / 20
            if are_slips or (are_markers and len(self._values) > FEW):
                raise self._not_a_number(word, "read the column as categories with {text}.")
            problem = f"{self._column} mixes numbers, such as {figure}, and text, such as {word}."
            account.warn(problem, "It is read as categories. Confirm with {text} or use {missing}.")
        elif quantity := self._quantity_in_words():
            problem = f"{self._column} is read as categories, but seems to hold {quantity}: {word}."
            account.warn(problem, "Convert it to numbers, use {drop}, or confirm with {text}.")
        return "text"

    def check_as_taught(self) -> None:
        """Refuse a word among numbers."""
        if self.first_word and not self._categories:
            raise self._not_a_number(self.first_word, "empty it.")

    def tell_of_new_categories(self, account: Account, n_rows: int) -> None:
        if not self.first_word:
            return
        if self.first_gap:
            problem = f"{self._column} has {self.first_gap}, but the model knows only empty gaps."
            account.warn(problem, "If pandas turned that text into gaps before, empty it here too.")
        is_most = 2 * self.n_words > n_rows
        (account.warnings if is_most else account.notes).append(
            f"{self._column} has a category that the model does not know in "
            f"{counted(self.n_words, 'row')}, such as {self.first_word}."
        )

    def commonest(self, account: Account) -> list[str]:
        """Return the categories that get a feature each."""
        counts: Counter[str] = Counter()
        for text, count in self.texts.items():
            counts[category(text, self.is_by_value)] += count
        if len(counts) > KEPT_CATEGORIES:
            ranked = sorted(counts, key=lambda value: (-counts[value], value))[:KEPT_CATEGORIES]
            kept = sorted(value for value in ranked if counts[value] > 1)
            account.notes.append(
                f"{self._column} has {len(counts):,} categories. The commonest {len(kept)} that "
                "recur get a feature each, and the others count as unseen."
            )
            return kept
        cases = Counter(map(str.lower, counts))
        if alike := sorted((value for value in counts if cases[value.lower()] > 1), key=str.lower):
            account.warn(f"{self._column} has {listed(alike, 4)}, which are different categories.")
        return sorted(counts)

    def _quantity_in_words(self) -> str | None:
        filled = [cell for cell in self._sample if cell]
        for quantity, pattern in _QUANTITIES.items():
            if 2 * sum(bool(re.fullmatch(pattern, cell)) for cell in filled) > len(filled):
                return quantity
        return None

    def _not_a_number(self, word: Cell, last_resort: str) -> TableError:
        others = f" (one of {self.n_words:,} such cells)" if self.n_words > 1 else ""
        problem = f"{self._column} holds numbers, but here it has {quote(word.text)}{others}."
        remedy = "Correct the cell, declare that text with {missing}, or " + last_resort
        return TableError(word.line, problem, remedy)

    def looks_like_identifier(self, n_rows: int) -> bool:
        """Tell whether the column names the rows instead of describing them."""
        cells = self._sample
        if len(cells) < 10 or len(set(cells)) < 0.9 * len(cells) or self._quantity_in_words():
            return False
        if self.n_words:
            return not self._count or len(self.texts) > self.n_words / 2
        if not all(cell.isascii() and cell.isdigit() for cell in cells):
            return False
        values = np.array(cells, dtype=np.float64)
        are_ordered = (np.diff(values) > 0).all() or (np.diff(values) < 0).all()
        are_packed = len(set(cells)) == len(cells) > 50 and np.ptp(values) < n_rows
        are_codes = len(set(map(len, cells))) == 1 and len(cells[0]) >= 7
        return bool(are_ordered or are_packed or are_codes or _ID_NAME.search(self.name))
