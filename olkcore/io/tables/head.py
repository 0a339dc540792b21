"""Guessing, from the first records of a table, which is its header and which its first row."""

from collections import Counter
from collections.abc import Iterable

from olkcore.io.numerals import is_number
from olkcore.io.tables.account import TableError
from olkcore.io.tables.cells import clean, is_word
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.options import Options
from olkcore.io.tables.records import Record, split


def length(cells: list[str]) -> int:
    """Count the cells up to the last one that is filled."""
    return next((len(cells) - i for i, cell in enumerate(reversed(cells)) if cell), 0)


def is_comment(record: Record) -> bool:
    return record.text[:2].strip() == "#"


def only_numbers(rows: Iterable[list[str]]) -> bool:
    return not any(is_word(cell) for cells in rows for cell in cells[:50])


class Head:
    """The first records that are not blank, as one separator splits them."""

    def __init__(
        self, lines: list[str], separator: str, options: Options, like: Encoding | None
    ) -> None:
        self.separator = separator
        self._options = options
        self._like = like
        self.records = []
        self._last_empty_row = 0  # its line
        for record in split(lines, separator, skip_faults=True):  # a later pass reports faults
            record.cells = [clean(cell) for cell in record.cells]
            if any(record.cells):
                self.records.append(record)
            elif len(record.cells) > 1 or '"' in record.text:
                self._last_empty_row = record.line
        self.rows = [record.cells for record in self.records]
        plain = [cells for cells in self.rows if not cells[0].startswith("#")]
        widths = Counter(map(len, plain or self.rows[:1]))
        self.width = max(widths, key=lambda width: (widths[width], width), default=1)

        inputs = like.inputs if like else []
        self._categories = {value for column in inputs for value in column.categories or ()}
        target = (options.target or "").strip()
        self.names = {target.casefold()} if target and not target.lstrip("-").isdigit() else set()
        if like and like.header:
            self.names = {column.name.casefold() for column in inputs}
        self._uncomment_header()
        self.named = self._find_names()

    def merit(self) -> tuple[bool, bool, bool, int, float, bool]:
        """Rank the separator: by known names, the model's own, even rows, numbers and width."""
        even = [cells for cells in self.rows if length(cells) <= self.width <= len(cells)]
        sample = [cell for cells in even[-10:] for cell in cells[:50]]
        share = sum(map(is_number, sample)) / max(1, len(sample))
        fits = self._taught_numbers(self.width) is not None
        is_known = fits and self._like is not None and self._like.separator == self.separator
        if self.width == 1 and not (self.named is not None and len(self.rows[self.named]) == 1):
            are_categories = bool(sample) and self._categories.issuperset(sample)
            return False, are_categories or (is_known and share == 1), False, 0, share, fits
        return self.named is not None, is_known, self.separator != " ", len(even), share, fits

    def has_row(self) -> bool:
        """Tell whether a row of data has come, where more lines may yet follow."""
        header = self._options.header
        if self.named is None or header is False:
            return any(map(self._is_surely_row, self.records[1 if header else 0 :]))
        names = self.records[self.named]
        target = self._like.target if self._like else None
        has_labels = target is not None and target.name in names.cells
        if self._last_empty_row > names.line and not has_labels:
            return True
        below = self.records[self.named + 1 :]
        return any(len(r.cells) == len(names.cells) or not is_comment(r) for r in below)

    def top(self) -> tuple[int, bool]:
        """Return the index of the table's first record, and whether that is a header."""
        header = self._options.header
        if self.named is not None and header is not False:
            return self.named, True
        body = [cells for cells in self.rows[len(self.rows) // 2 :] if len(cells) == self.width]
        columns = enumerate(zip(*body[-30:], strict=True))
        numeric = [j for j, column in columns if _mostly_numbers(column)]
        numeric = numeric or self._taught_numbers(self.width) or []
        candidates = [] if header is False else self._possible_headers(numeric)
        if numeric and candidates:
            return max(candidates, key=lambda i: _fullness(self.rows[i])), True
        first = next((i for i in range(len(self.rows)) if not self._is_title(i, numeric)), 0)
        first = next((i for i in candidates if 2 * _fullness(self.rows[i])[0] > self.width), first)
        return first, self._is_header(first, numeric) if header is None else header

    def _taught_numbers(self, width: int) -> list[int] | None:
        """Return where the model has numbers in a row of this width, if it takes such a row."""
        for shape in self._like.shapes if self._like else []:
            if len(shape) == width:
                return [j for j, column in enumerate(shape) if column.kind == "number"]
        return None

    def _is_surely_row(self, record: Record) -> bool:
        """Tell whether a record is mostly values that the model knows, or else has its shape."""
        cells = record.cells
        if is_comment(record):
            return False
        n_strange = sum(is_word(cell) and cell not in self._categories for cell in cells)
        if 2 * n_strange < sum(map(bool, cells)):
            return True
        known = self._options.separator, self._like and self._like.separator
        if self._is_lone(cells) or (self.separator == " " and " " not in known):
            return False
        numeric = self._taught_numbers(len(cells))
        if numeric is None:
            return self._options.header is False and len(cells) > 1
        picked = _pick(cells, numeric)
        return any(map(is_number, picked)) or not any(map(is_word, picked))

    def _uncomment_header(self) -> None:
        """Take NumPy's "# " off the last comment above a table of numbers, if it has the names."""
        n_comments = next((i for i, r in enumerate(self.records) if not is_comment(r)), 0)
        if not n_comments or not only_numbers(self.rows[n_comments:][:1]):
            return
        text = self.records[n_comments - 1].text[2:]
        for separator in self.separator.strip(" ") or None, ",":
            names = [clean(name) for name in text.split(separator)]
            are_names = not any(map(is_number, names)) and not text.startswith("of ")  # "# of cars"
            if are_names and len(names) == self.width:
                self.rows[n_comments - 1][:] = names

    def _find_names(self) -> int | None:
        """Find the record that holds most of the known names, and at least half of them."""
        if not self.names or not self.rows:
            return None

        def merit(at: int) -> tuple[int, bool]:
            cells = self.rows[at]
            spans = length(cells) <= self.width < 2 * sum(map(bool, cells))
            return len(self.names.intersection(map(str.casefold, cells))), spans

        def is_row(cells: list[str]) -> bool:
            has_numbers = self.width > 2 and all(cells) and any(map(is_number, cells))
            is_familiar = any(cell in self._categories for cell in cells) and all(cells)
            return len(cells) == self.width and (has_numbers or is_familiar)

        at = max(range(len(self.rows)), key=merit)
        if 2 * merit(at)[0] < len(self.names) or any(map(is_row, self.rows[:at])):
            return None
        return at

    def _possible_headers(self, numeric: list[int]) -> list[int]:
        """Return the records that stand above the rows, span them, and have words over numbers."""
        rows = (
            i
            for i, cells in enumerate(self.rows)
            if len(cells) >= self.width and _mostly_numbers(_pick(cells, numeric))
        )
        return [
            i
            for i, cells in enumerate(self.rows[: next(rows, 10)])
            if length(cells) <= self.width <= len(cells) + 1
            and not self._is_lone(cells)
            and not (cells[0].startswith("#") and len(cells) != self.width)
            and (not numeric or any(map(is_word, _pick(cells, numeric))))
        ]

    def _is_lone(self, cells: list[str]) -> bool:
        return self.width > 1 and length(cells) == 1 and not is_number(cells[0])

    def _is_title(self, at: int, numeric: list[int]) -> bool:
        """Tell whether a record is a comment, or a lone first cell that cannot start a row."""
        cells = self.rows[at]
        if len(cells) != self.width:
            return cells[0].startswith("#") or self._is_lone(cells)
        if 0 in numeric:
            is_lone_word = self._is_lone(cells) and is_word(cells[0])
            return is_lone_word or is_comment(self.records[at])
        lacks_labels = self._like and max(map(length, self.rows)) < len(self._like.columns)
        return self._is_lone(cells) and not lacks_labels and not self._recurs(at, 0)

    def _recurs(self, at: int, j: int) -> bool:
        """Tell whether a cell is a value of its column."""
        cell = self.rows[at][j]
        below = (cells[j : j + 1] == [cell] for cells in self.rows[at + 1 :])
        return bool(cell) and (cell in self._categories or any(below))

    def _is_header(self, at: int, numeric: list[int]) -> bool:
        cells = self.rows[at]
        recurs = [self._recurs(at, j) for j in range(len(cells))]
        had_header = self._like is None or self._like.header
        if not numeric:
            if self._like and len(self.rows) == 1 and self._taught_numbers(len(cells)) is not None:
                return False  # it lacks the model's names, and may be a pipe's first row
            return bool(had_header) and not any(recurs) and not self._is_lone(cells)
        digits = [cell for cell in cells if is_number(cell)]
        if len(digits) > 2 and digits == list(map(str, range(len(digits)))) and not all(recurs):
            ends_in_name = is_word(cells[-1]) and not recurs[-1] and len(self.rows) > at + 11
            if len(digits) > 4 or ends_in_name:
                return True  # as pandas names the columns of an array
            if had_header and any("." in "".join(row) for row in self.rows[at + 1 :]):
                problem = "0, 1, 2, ... may be column names or data."
                remedy = "Pass {header=True} or {header=False}."
                raise TableError(self.records[at].line, problem, remedy)
        picked = _pick(cells, numeric)
        return any(map(is_word, picked)) and not _mostly_numbers(picked)


def _mostly_numbers(cells: list[str] | tuple[str, ...]) -> bool:
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _pick(cells: list[str], places: list[int]) -> list[str]:
    return [cells[j] for j in places if j < len(cells)]


def _fullness(cells: list[str]) -> tuple[int, bool]:
    return sum(map(bool, cells)), not cells[0].startswith("#")
