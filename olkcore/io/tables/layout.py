"""Finding the table in a delimited file, and reading its rows."""

import itertools
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from olkcore._base.wording import counted, quote
from olkcore.io.numerals import is_number
from olkcore.io.tables.account import TableError
from olkcore.io.tables.cells import Cell, clean, is_word
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.head import Head, is_comment, length, only_numbers
from olkcore.io.tables.options import MAX_COLUMNS, Options
from olkcore.io.tables.records import UNCLOSED, Record, split

SEPARATORS = {"\t": "tabs", ";": "semicolons", "|": "bars", ",": "commas", " ": "spaces"}
DOS_END = "\x1a"
_DECLARATION = re.compile(r'"?sep=([^"])"?[,; \t]*\n', re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    separator: str
    header: Record | None
    start: int  # the line of the header, or the first that may hold a row
    names: list[str]  # a column with no name is called by its position, from 1
    used: int  # columns before any that only a trailing separator made
    title: Cell | None  # the first line of what stands above the table
    sample: list[list[str]]  # the first rows
    has_row_names: bool  # in the first column, as R and pandas write them

    @property
    def width(self) -> int:
        return len(self.names)

    @property
    def separators(self) -> str:
        return SEPARATORS.get(self.separator, repr(self.separator))

    def records(self, lines: Iterable[str]) -> Iterator[Record]:
        """Split the lines that follow the title and the header."""
        records = split(itertools.islice(lines, self.start - 1, None), self.separator, self.start)
        return itertools.islice(records, 1 if self.header else 0, None)

    def rows(
        self, records: Iterable[Record], keep_empty: bool, count: Callable[[str, int], None]
    ) -> Iterator[Record]:
        """Yield each row, with exactly the right number of cells, and ``count`` what is unusual."""
        width = self.width
        repeat = self._unmistakable_header()
        has_comments = only_numbers(self.sample[:10])
        for record in records:
            cells = record.cells
            text = "".join(cells).strip()
            if text in ("", DOS_END):
                is_row = len(cells) == width and (width > 1 or '"' in record.text)
                if not (keep_empty and is_row):
                    count("Blank rows left out", record.line)
                    continue
                count("Empty rows read as rows of missing values", record.line)
            elif has_comments and text[0] == "#" and is_comment(record):
                count("Comments left out", record.line)
                continue
            elif repeat and cells[0].strip() == repeat[0] and list(map(clean, cells)) == repeat:
                count("Repeats of the header left out", record.line)
                continue
            elif len(cells) != width:
                raise self._ragged(record)
            elif "\n" in text or "\r" in text:
                count("Rows with a line break inside quotes", record.line)
            yield record

    def _unmistakable_header(self) -> list[str] | None:
        """Return the header's cells, unless a row of data could be just the same."""
        if not self.header or (self.width == 1 and not only_numbers(self.sample)):
            return None
        for name, column in zip(self.header.cells, zip(*self.sample, strict=True), strict=False):
            if name not in column and not (name + "".join(column)).isdigit():
                return self.header.cells
        return None

    def _ragged(self, record: Record) -> TableError:
        start = quote(self.separator.join(record.cells[:9]))
        fields = counted(len(record.cells), "field")
        problem = f"The row starting {start} has {fields}, but the table has {self.width} columns."
        if len(record.cells) < self.width:
            return TableError(record.line, problem, "Complete the row or remove it.")
        remedy = f"Put quotes around a cell that has {self.separators}, and name every column."
        return TableError(record.line, f"{problem} {remedy}")


def tidy_head(lines: list[str]) -> list[str]:
    """End each of the first lines in the same way."""
    return [line.rstrip("\r\n") + "\n" for line in lines]


def _split_head(lines: list[str], options: Options, like: Encoding | None) -> Head:
    """Split the first lines with the separator that suits them best."""
    text = "".join(lines)
    usual = [separator for separator in SEPARATORS if separator in text or separator in ",;"]
    separators = [like.separator, *usual] if like and like.separator else usual
    if declared := _DECLARATION.fullmatch(lines[0]):
        separators = [declared[1]]
        lines = ["\n", *lines[1:]]
    if options.separator:
        separators = [options.separator]
    return max((Head(lines, separator, options, like) for separator in separators), key=Head.merit)


def has_row(lines: list[str], options: Options, like: Encoding) -> bool:
    """Tell whether the first lines hold a whole row, good or bad, that is no title or header."""
    head = _split_head(lines, options, like)
    try:
        list(split(lines, head.separator))
    except TableError as error:
        if error.problem == UNCLOSED and error.line:  # the rest of that row is yet to come
            return error.line > 1 and has_row(lines[: error.line - 1], options, like)
        if head.named is not None and (error.line or 0) > head.records[head.named].line:
            return True
    return head.has_row()


def find_layout(lines: list[str], options: Options, like: Encoding | None) -> Layout:
    """Work out the layout from the first lines."""
    lines = tidy_head(lines)
    head = _split_head(lines, options, like)
    first_line = 2 if _DECLARATION.fullmatch(lines[0]) else 1
    if not head.records:
        return Layout(head.separator, None, first_line, ["column 1"], 1, None, [], False)
    _check_columns(head)

    at, has_header = head.top()
    top = head.records[at]
    body = [record for record in head.records[at + has_header :] if record.cells != top.cells]
    names = top.cells if has_header else [""] * len(top.cells)
    if has_header and _lacks_first_name(names, body, head.separator):
        names = ["", *names]
    elif has_header and body and _differ_by_trailing_blanks(names, body[0].cells):
        names = (names + [""] * len(body[0].cells))[: len(body[0].cells)]
    rows = [r.cells for r in body if len(r.cells) == len(names) and not is_comment(r)]
    return Layout(
        head.separator,
        header=top if has_header else None,
        start=top.line if has_header or at else first_line,
        names=[name or f"column {place}" for place, name in enumerate(names, 1)],
        used=min(len(names), max(map(length, [names, top.cells, *rows]))),
        title=Cell(head.records[0].line, " ".join(head.rows[0]).strip()) if at else None,
        sample=rows if has_header else [top.cells, *rows],
        has_row_names=not names[0] and any(names) and name_rows([cells[0] for cells in rows]),
    )


def _differ_by_trailing_blanks(names: list[str], cells: list[str]) -> bool:
    return length(names) <= len(cells) and length(cells) <= len(names)


def name_rows(cells: list[str]) -> bool:
    """Tell whether cells are all different, and are words or counting numbers."""
    return len(set(cells)) == len(cells) and all(c.isdigit() or is_word(c) for c in cells)


def _lacks_first_name(names: list[str], body: list[Record], separator: str) -> bool:
    """Recognise R's row names, under a header that is one short.

    A name forgotten, or a separator inside a cell, must not be taken for this. So the row names
    must be in quotes, or count from 1, or be words before a tab.
    """
    firsts = [record.cells[0] for record in body]
    if any(len(record.cells) != len(names) + 1 for record in body) or not name_rows(firsts):
        return False
    are_quoted = all(record.text.startswith('"') for record in body)
    are_counted = firsts == [str(row + 1) for row in range(len(body))] and separator != ","
    are_words = all(map(is_word, firsts)) and separator == "\t"
    return any(record.cells[-1] for record in body) and (are_quoted or are_counted or are_words)


def _check_columns(head: Head) -> None:
    widest = max(head.records, key=lambda record: len(record.cells))
    if len(widest.cells) > MAX_COLUMNS:
        problem = f"There are {len(widest.cells):,} columns, and the limit is {MAX_COLUMNS:,}."
        raise TableError(widest.line, problem, "Wide, sparse data can be given in LIBSVM format.")
    if head.width > 1 or head.names == {head.rows[0][0].casefold()}:
        return
    for separator in "\t;,":
        packed = [r for r in head.records if separator in r.cells[0] and not is_number(r.cells[0])]
        if 2 * len(packed) > len(head.records):
            problem = f"The whole row is one field, {quote(packed[0].cells[0])}."
            remedy = "If a spreadsheet quoted each row, split it there. Or correct {separator}."
            raise TableError(packed[0].line, problem, remedy)
