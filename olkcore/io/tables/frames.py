"""A pandas data frame, read by the rules of the CSV file that would hold it."""

import re
from collections.abc import Iterator
from typing import Any

from olkcore._base.wording import listed
from olkcore.io.tables import options as limits
from olkcore.io.tables.account import FrameRow, TableError
from olkcore.io.tables.cells import clean
from olkcore.io.tables.delimited import DelimitedReader
from olkcore.io.tables.frame_cells import FrameColumn
from olkcore.io.tables.head import length
from olkcore.io.tables.layout import Layout, name_rows
from olkcore.io.tables.notation import settle
from olkcore.io.tables.records import Record

_UNNAMED = re.compile(r"Unnamed: \d+")  # as read_csv calls a column with no name


def is_frame(source: Any) -> bool:
    return hasattr(source, "columns") and hasattr(source, "iloc")


def _named_columns(frame: Any) -> list[tuple[Any, Any]]:
    """Return each name and Series. An index with a name is a column, as it is in a file."""
    if frame.columns.nlevels > 1:
        raise TableError(None, "The columns have several levels of names.", "Give each one name.")
    levels = [
        (name, frame.index.get_level_values(level).to_series())
        for level, name in enumerate(frame.index.names)
        if name is not None and name not in frame.columns
    ]
    columns = [*levels, *frame.items()]
    if not columns:
        raise TableError(None, "There are no columns.")
    if len(columns) > limits.MAX_COLUMNS:
        problem = f"There are {len(columns):,} columns, and the limit is {limits.MAX_COLUMNS:,}."
        raise TableError(None, problem)
    return columns


class FrameReader(DelimitedReader):
    """Nothing of a frame's layout is guessed, and its own numbers have no decimal mark to doubt."""

    def _find_layout(self) -> Layout:
        named = _named_columns(self._source)
        written = [self._as_written(name) for name, _ in named]
        if self._options.header is False:
            written = [""] * len(written)
        names = [name or f"column {place}" for place, name in enumerate(written, 1)]
        self._columns = [
            FrameColumn(name, values) for name, (_, values) in zip(names, named, strict=True)
        ]
        sample = [list(map(clean, r.cells)) for r in self._slice(0, limits.HEAD_LINES - 1)]
        sample = [cells for cells in sample if any(cells)]
        has_header = self._options.header is not False and not self._are_positions(written)
        first_cells = [cells[0] for cells in sample]
        return Layout(
            separator=",",
            header=Record(0, written, "") if has_header else None,
            start=0,
            names=names,
            used=max(map(length, [written, *sample])) or len(names),
            title=None,
            sample=sample,
            has_row_names=not written[0] and any(written) and name_rows(first_cells),
        )

    def _as_written(self, name: Any) -> str:
        text = clean(str(name))
        taught = [column.name for column in self._like.columns] if self._like else []
        return "" if _UNNAMED.fullmatch(text) and text not in taught else text

    def _are_positions(self, names: list[str]) -> bool:
        """Tell whether the names are only pandas' numbers, and not those of an earlier table."""
        like = self._like
        if like is None or not all(name.isdigit() for name in names):
            return False
        if not like.header:
            return True
        is_known = any(column.name in names for column in like.inputs)
        return not is_known and names == list(map(str, range(len(names))))

    def _all_records(self) -> Iterator[Record]:
        step = limits.BATCH_CELLS // len(self._columns)
        for start in range(0, len(self._source), step):
            yield from self._slice(start, start + step)

    def _slice(self, start: int, stop: int) -> Iterator[Record]:
        columns = [column.cells(slice(start, stop)) for column in self._columns]
        for row, cells in enumerate(zip(*columns, strict=True), start):
            yield Record(FrameRow(row), list(cells), ",".join(cells) or '""')

    def _begin(self) -> None:
        super()._begin()
        if self._like:
            for j, taught in zip(self._places, self._like.inputs, strict=True):
                if taught.kind == "text":
                    self._columns[j].match(taught, self.account)

    def _settle_notation(self) -> None:
        notations = self._notations()
        floats = [notations.pop(j) for j in list(notations) if self._columns[j].has_floats]
        settle(floats, ".", ",", False, self.account)
        settle(list(notations.values()), self._options.decimal, ",", False, self.account)

    def _write_account(self) -> None:
        texts = [j for j in self._places if j not in self._numeric]
        for j in texts:
            if self._columns[j].has_lost_digits:
                self._columns[j].tell_of_lost_digits(self.account)
        gappy = [j for j in texts if self._columns[j].has_gaps]
        if gappy:
            names = listed(self.names[j] for j in gappy)
            self.account.notes.append(f"Gaps in text are read as empty cells, not 'NA': {names}.")
        if self.encoding.prepare == "hashed":  # no later file's spelling can be noticed as unseen
            for j in gappy:
                self._columns[j].tell_of_gaps(self.account, [])
            for j in texts:
                if self._columns[j].has_dates and not self._like:
                    self._columns[j].tell_of_lost_spelling(self.account)
        super()._write_account()

    def _form(self) -> list[str]:
        return []
