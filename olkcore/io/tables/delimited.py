"""CSV and its relatives: survey the columns, settle an encoding, then yield features."""

import dataclasses
import re
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.wording import counted, listed, quote
from olkcore.io.tables import matching
from olkcore.io.tables import options as limits
from olkcore.io.tables.account import TableError, place
from olkcore.io.tables.encoding import Column
from olkcore.io.tables.features import Moments, to_features
from olkcore.io.tables.layout import Layout, find_layout
from olkcore.io.tables.notation import Notation, is_in_doubt, settle
from olkcore.io.tables.reader import Reader
from olkcore.io.tables.records import Record
from olkcore.io.tables.tally import Tally

_TOTAL = re.compile(r"(?i)\s*((grand |sub)?totals?|sum):?\s*")


def _columns(chunk: list[Record]) -> tuple[list[int], list[tuple[str, ...]]]:
    """Return the lines of some rows, and their cells by column."""
    return [record.line for record in chunk], list(zip(*(r.cells for r in chunk), strict=True))


class DelimitedReader(Reader):
    """Dense rows from a table of numbers and text."""

    _places: list[int]  # of the input columns, in the encoding's order
    _numeric: dict[int, Tally]  # those of them that hold numbers
    _tallies: dict[int, Tally]  # by place
    _last: Record | None = None

    def find(self, names: Sequence[str]) -> list[int]:
        return matching.find_all(self._layout, names)

    def _records(self) -> Iterator[Record]:
        """A line of bare separators is a row, unless the file's rows have labels."""
        label = self.label
        has_labels = label is not None and any(cells[label] for cells in self._layout.sample)
        keep_empty = not has_labels and not self._options.learning
        return self._layout.rows(self._all_records(), keep_empty, self._count)

    def _find_layout(self) -> Layout:
        return find_layout(self._source.head, self._options, self._like)

    def _all_records(self) -> Iterator[Record]:
        return self._layout.records(self._source.lines())

    def _features(self, chunk: list[Record]) -> Array:
        columns: list[Any] = _columns(chunk)[1]
        for j, tally in self._numeric.items():
            columns[j] = tally.notation.convert(columns[j])
        return to_features(self.encoding, [columns[j] for j in self._places])

    def _begin(self) -> None:
        options = self._options
        self._layout = layout = self._find_layout()
        self.names = layout.names
        self._most_rows = min(self._most_rows, limits.BATCH_CELLS // layout.width)
        if like := self._like:
            self._places, self.label = matching.match_columns(layout, options, like, self.account)
            self._most_rows = min(self._most_rows, limits.BATCH_VALUES // like.width)
            self._tally_as_taught(dict(zip(self._places, like.inputs, strict=True)))
        else:
            self._places, self.label = matching.choose_columns(layout, options)
            self._tallies = {j: Tally(self.names[j], options, None) for j in self._places}

    def _tally_as_taught(self, taught: dict[int, Column]) -> None:
        self._tallies = {
            j: Tally(self.names[j], self._options, column)
            for j, column in taught.items()
            if column.kind == "number" or column.categories
        }
        self._numeric = {j: t for j, t in self._tallies.items() if taught[j].kind == "number"}

    def _tally(self, chunk: list[Record]) -> None:
        lines, columns = _columns(chunk)
        for j, tally in self._tallies.items():
            tally.add(columns[j], lines)
        self._last = chunk[-1]

    def _is_in_doubt(self) -> bool:
        notations = list(self._notations().values())
        return not self._options.decimal and is_in_doubt(notations, self._layout.separator)

    def _withdraw(self, line: int) -> None:
        old = self._tallies
        self._tally_as_taught({j: tally.notation.taught for j, tally in old.items()})
        for j, tally in self._tallies.items():
            tally.notation.resume(old[j].notation, line)

    def _settle(self) -> None:
        if self._like:
            self._settle_later_file()
        else:
            self._settle_first_file()
        self._most_rows = min(self._most_rows, limits.BATCH_VALUES // self.encoding.width)
        self._n_bytes = 8 * self.n_rows * (self.encoding.width + 2)

    def _settle_later_file(self) -> None:
        for tally in self._tallies.values():
            tally.check_as_taught()
        self._settle_notation()
        self.encoding = self._encoding("csv")
        gaps = [(t.first_gap.line, t.name) for t in self._numeric.values() if t.first_gap]
        if gaps and not self._options.allow_gaps:
            line, name = min(gaps)
            problem = (
                f"Column {quote(name)} has no value, and this model was fitted with no way to fill "
                "one in."
            )
            raise TableError(line, problem, "Complete the row, or make the model with `olk fit`.")

    def _settle_first_file(self) -> None:
        tallies = self._tallies
        forced = self.find(self._options.text)
        kinds = {j: "text" if j in forced else t.kind(self.account) for j, t in tallies.items()}
        self._places = [j for j in self._places if kinds[j] != "ignored"]
        self._numeric = {j: tallies[j] for j in self._places if kinds[j] == "number"}
        for j in self._places:
            if j not in forced and tallies[j].looks_like_identifier(self.n_rows):
                problem = f"Column {quote(self.names[j])} looks like an identifier."
                self.account.warn(problem, "It says nothing of new rows: leave it out with {drop}.")
        self._settle_notation()
        texts = {j: tallies[j] for j in self._places if kinds[j] == "text"}
        scales = self._second_pass(texts)

        layout = self._layout
        last = max([layout.used - 1, self.label or 0, *self._places])
        columns = [Column(self.names[j], kinds.get(j, "ignored")) for j in range(last + 1)]
        for j, tally in texts.items():
            is_hashed = self._options.prepare == "hashed"
            categories = None if is_hashed else tally.commonest(self.account)
            columns[j] = Column(tally.name, "text", categories, by_value=tally.is_by_value or None)
        for j, tally in self._numeric.items():
            flag = tally.n_gaps > 0 if self._options.prepare in ("filled", "scaled") else None
            column = self._with_notation(tally, "number")
            columns[j] = dataclasses.replace(column, flag=flag, **scales.get(j, {}))
        if self.target and self.label is not None:
            columns[self.label] = self._with_notation(self.target.tally, "target")
        separator = self._options.separator or layout.separator.strip(",") or None
        header = layout.header is not None
        self.encoding = self._encoding("csv", header=header, columns=columns, separator=separator)
        self._check_width()

    def _notations(self) -> dict[int, Notation]:
        """Return how each column of numbers is written, the target included, by its place."""
        notations = {j: t.notation for j, t in self._numeric.items()}
        if self.target and self.target.kind == "number":
            notations[self.label or 0] = self.target.tally.notation
        return notations

    def _settle_notation(self) -> None:
        separator = self._layout.separator
        earlier = (self._like.separator or ",") if self._like else separator
        is_new = separator != earlier and self._layout.width > 1
        notations = list(self._notations().values())
        settle(notations, self._options.decimal, separator, is_new, self.account)

    def _with_notation(self, tally: Tally, kind: str) -> Column:
        """Describe a column with what it taught. A plain CSV file's decimal points are no news."""
        notation = tally.notation
        if kind == "target" and not (self.target and self.target.kind == "number"):
            return Column(tally.name, kind)
        is_plain = self._layout.separator == "," and not self._options.decimal
        is_plain = is_plain and notation.decimal == "." and not notation.has_comma
        decimal = None if is_plain else notation.decimal
        return Column(tally.name, kind, decimal=decimal, unit=notation.unit)

    def _second_pass(self, texts: dict[int, Tally]) -> dict[int, dict[str, Any]]:
        """If need be, count the categories that look like numbers, and measure the scales."""
        scaled = self._numeric if self._options.prepare == "scaled" else {}
        recounted = {j: tally for j, tally in texts.items() if tally.n_numbers}
        if not scaled and not recounted:
            return {}
        for tally in recounted.values():
            tally.texts.clear()
        moments = Moments(len(scaled))
        for lines, columns in map(_columns, self._chunks()):
            if scaled:
                values = [tally.notation.convert(columns[j]) for j, tally in scaled.items()]
                moments.add(np.column_stack(values))
            for j, tally in recounted.items():
                tally.recount(columns[j], lines)
        measures = zip(scaled, *moments.result(), strict=True)
        return {j: {"centre": float(mean), "scale": float(spread)} for j, mean, spread in measures}

    def _check_width(self) -> None:
        width = self.encoding.width
        if width > limits.MAX_FEATURES:
            problem = f"There are {width:,} features, and the limit is {limits.MAX_FEATURES:,}."
            raise TableError(None, problem, "Leave some columns out with {drop}.")
        if not width:
            problem = f"Beside the target, there is nothing to learn from in {listed(self.names)}."
            remedy = "Each is dropped, empty, or text that never recurs."
            if self._layout.used == 1:
                remedy = "If those are several columns, pass {separator}."
            raise TableError(self._layout.start, problem, remedy)

    def _write_account(self) -> None:
        layout = self._layout
        notes = self.account.notes
        numeric = self._numeric.values()
        is_category = any(_TOTAL.fullmatch(cells[0]) for cells in layout.sample[:-1])
        if self._last and _TOTAL.fullmatch(self._last.cells[0]) and not is_category:
            where = place(self._last.line).capitalize()
            self.account.warn(f"{where} looks like a row of totals. Remove it if so.")
        if self._like:
            for tally in self._tallies.values():
                tally.tell_of_new_categories(self.account, self.n_rows)
        if title := layout.title:
            notes.append(f"Left out above the table: {title}.")
        if n_gaps := sum(tally.n_gaps for tally in numeric):
            spellings = sorted({text for tally in numeric for text in tally.gap_spellings})
            how = " or ".join(quote(text) if text else "an empty cell" for text in spellings[:6])
            notes.append(f"Missing numbers: {n_gaps:,}, written as {how}.")
        if amounts := [tally.name for tally in numeric if tally.notation.unit]:
            notes.append(f"Money and percentages are read as numbers in {listed(amounts)}.")
        unused = sorted(set(range(layout.used)) - {self.label, *self._places})
        if unused:
            why = "Not used by the model" if self._like else "Dropped, empty or naming the rows"
            notes.append(f"{why}: {listed(self.names[j] for j in unused)}.")

        standardised = ", standardised," if self.encoding.prepare == "scaled" else ""
        columns = (
            f"{counted(len(numeric), 'column')} of numbers{standardised} and "
            f"{len(self._places) - len(numeric)} of text give "
            f"{counted(self.encoding.width, 'feature')}."
        )
        by_default = "" if self._like or self._options.target else " (the last column)"
        target = f"Target {quote(self.names[self.label or 0])}{by_default}"
        self._describe(self._form(), columns, target)

    def _form(self) -> list[str]:
        """Say how the table is written."""
        layout = self._layout
        form = [f"separated by {layout.separators}"]
        form.append(f"header on line {layout.start}" if layout.header else "no header")
        if any(tally.notation.decimal == "," for tally in self._numeric.values()):
            form.append("decimal commas")
        return form + self._source.form(self.account)
