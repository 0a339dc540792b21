"""The labels of a file: which classes there are, how each is spelt, and in what order they come."""

import operator
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.order import looks_sorted
from olkcore._base.wording import listed, quote
from olkcore.io.numerals import is_number, number, whole_number
from olkcore.io.tables.account import Account, TableError
from olkcore.io.tables.cells import MISSING, Cell, clean, distinct, is_declared, tabulate
from olkcore.io.tables.encoding import Column, Encoding
from olkcore.io.tables.options import MAX_CLASSES, Options
from olkcore.io.tables.tally import FEW, Tally

_TOO_MANY = f"more than the limit of {MAX_CLASSES} classes"
_IF_NO_LABEL = "If it means no label, pass it to {missing} and add {skip_unlabelled=True}."


def _loosely(label: str) -> str | float:
    """Return what is left of a label without letter case, a final stop or a number's style."""
    value = number(label)
    return label.casefold().removesuffix(".") if value is None else value


class Target:
    """Surveys the labels, and then converts them."""

    labels: list[str]  # the spelling of each class, the model's included

    def __init__(self, name: str, options: Options, like: Encoding | None) -> None:
        self.tally = Tally(name, options, (like and like.target) or Column(name, "target"))
        self.counts: Counter[Any] = Counter()  # by class
        self.kind = like.label_kind if like else "text"  # or "integer" or "number", once settled
        self._missing = options.missing
        self._like = like
        self._regression = like.label_kind == "number" if like else options.regression
        self._seen: Counter[str] = Counter()  # by spelling
        self._first: dict[str, Cell] = {}  # where each spelling first appears
        self._previous: list[str] = []
        self._n_changes = 0

    def is_absent(self, cell: str) -> bool:
        """Tell whether a cell gives no label. NA is a label like any other, among classes."""
        label = clean(cell)
        is_unknown = bool(self._regression) and label.lower() in MISSING
        return not label or is_declared(label, self._missing) or is_unknown

    def add(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        self.tally.add(cells, lines)
        for cell, count in tabulate(cells, lines):
            if self.is_absent(cell.text):
                problem = f"The row has no label in column {quote(self.tally.name)}."
                raise TableError(cell.line, problem, "Fill it in, or pass {skip_unlabelled=True}.")
            if len(self._seen) <= MAX_CLASSES:
                self._seen[cell.text] += count
                self._first.setdefault(cell.text, cell)
        if len(self._seen) > MAX_CLASSES and (self._regression is False or self._has_words()):
            raise self._not_classes(_TOO_MANY)
        labels = self._previous + [cell.strip() for cell in cells]
        self._n_changes += sum(map(operator.ne, labels, labels[1:]))
        self._previous = labels[-1:]

    def _has_words(self) -> bool:
        return not self._regression and self.tally.n_words >= self.tally.n_numbers

    def _not_classes(self, what: str) -> TableError:
        remedy = "Choose the column of classes with {target}."
        if not self._has_words():
            remedy += " For a quantity, use {regression=True}."
        problem = f"The target {quote(self.tally.name)} has {what}: {listed(self._seen, 3)}."
        return TableError(max(self._first.values()).line, problem, remedy)

    def settle(self, account: Account) -> None:
        """Decide what the labels are."""
        if not self._like:
            self.kind = self._choose_kind()
        self.labels = []
        self.counts.clear()
        if self.kind == "number":
            if odd := self.tally.first_word or self.tally.first_gap:
                problem = f"The target is a quantity, but here it is {quote(odd.text)}."
                raise TableError(odd.line, problem, _IF_NO_LABEL)
            return
        known = self._like.spellings if self._like else {}
        self._classes = {label: self._match(label, known, account) for label in self._seen}
        for label in sorted(self._seen, key=lambda label: (len(label), label)):
            known.setdefault(self._classes[label], label)
            self.counts[self._classes[label]] += self._seen[label]
        if len(known) > MAX_CLASSES:
            raise self._not_classes(_TOO_MANY)
        self.labels = [known[value] for value in sorted(known)]

    def _choose_kind(self) -> str:
        if self._regression or len(self._seen) > MAX_CLASSES:
            return "number"
        if all(whole_number(label) is not None for label in self._seen):
            return "integer"
        figures = [label for label in self._seen if is_number(label)]
        has_fractions = any(re.search(r"[.,]\d*[1-9]|[eE]-", label) for label in figures)
        are_many = len(figures) > min(FEW, max(2, self._seen.total() / 2))
        if not (has_fractions and are_many) or self._has_words():
            return "text"
        if self._regression is False:
            raise self._not_classes("continuous values instead of classes")
        return "number"

    def _match(self, label: str, known: dict[Any, str], account: Account) -> Any:
        """Return a label's class, which may be one that the model spells a little differently."""
        value = whole_number(label) if self.kind == "integer" else label
        if value in known:
            return value
        near = [value for value, spelt in known.items() if _loosely(spelt) == _loosely(label)]
        cell = self._first[label]
        if len(near) == 1:
            account.warn(f"The label {cell} is read as the model's class {quote(known[near[0]])}.")
            return near[0]
        if value is None:
            problem = f"The label {quote(label)} is no whole number, as the model's classes are."
            raise TableError(cell.line, problem)
        return value

    def warn_of_odd_classes(self, account: Account) -> None:
        alike: dict[Any, str] = {}
        for label, cell in self._first.items():
            other = alike.setdefault(_loosely(label), label)
            if self._classes[other] != self._classes[label]:
                account.warn(f"The labels {quote(other)} and {cell} are read as different classes.")
            if label.lower() in MISSING - {"-", "none"}:  # those two are often classes
                account.warn(f"The label {cell} is read as a class.", _IF_NO_LABEL)
        if self._like:
            return
        n_rows = self.counts.total()
        lone = [label for label, value in self._classes.items() if self.counts[value] == 1]
        if lone and n_rows >= FEW:
            problem = f"Only one row has the label {self._first[lone[0]]}."
            account.warn(problem, "Check for a slip, a header or a total, and check {target}.")
        if self.kind == "integer" and len(self.counts) > max(FEW, n_rows / 50):
            problem = f"The target's {len(self.counts)} whole numbers are read as classes."
            account.warn(problem, "If it is a quantity, use {regression=True}.")
        if len(self.counts) == 1:
            account.warn(f"There is one class only: every row has the label {listed(self._seen)}.")

    def is_sorted(self) -> bool:
        """Tell whether the label changes far less often than it would in shuffled rows."""
        return looks_sorted(list(self.counts.values()), self._n_changes)

    def convert(self, cells: Sequence[str]) -> Array:
        """Return the labels as a model takes them."""
        if self.kind == "number":
            return self.tally.notation.convert(cells)
        codes, texts = distinct(cells)
        dtype = np.int64 if self.kind == "integer" else str
        return np.array([self._classes[clean(text)] for text in texts], dtype=dtype)[codes]
