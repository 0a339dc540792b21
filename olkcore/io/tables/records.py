"""Splitting lines into cells.

The standard library's strict reader does it. ``pandas.read_csv`` pads a short row and keeps no
line numbers, and neither can be put right afterwards.
"""

import csv
import functools
import itertools
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from olkcore.io.tables.account import TableError

UNCLOSED = "A quote opens in this row and is never closed."
_QUOTATION = re.compile(r'(?<![^\t])"[^"\t]+"[^"\t\r\n][^\t\r\n]*')


@dataclass(slots=True)
class Record:
    line: int  # where it starts
    cells: list[str]
    text: str  # as the file has it
    row: int = 0  # its place among the rows of data, from 1

    def verbatim(self, j: int) -> str:
        """Return a cell without the spaces around it, unless quotes protect them."""
        cell = self.cells[j]
        quoted = '"' + cell.replace('"', '""') + '"'
        return cell if quoted in self.text else cell.strip()


def split(
    lines: Iterable[str], separator: str, line: int = 1, skip_faults: bool = False
) -> Iterator[Record]:
    """Yield the records, of which the first starts on ``line``."""
    if separator == " ":
        lines = map(_spaces_only, lines)
    reader = functools.partial(csv.reader, delimiter=separator, skipinitialspace=True, strict=True)
    ahead, unread = itertools.tee(lines)  # the reader takes from one; the other keeps the text
    records = reader(ahead)
    while True:
        before = records.line_num
        try:
            cells = next(records)
            n_lines = records.line_num - before
            text = next(unread) if n_lines == 1 else "".join(itertools.islice(unread, n_lines))
        except StopIteration:
            return
        except csv.Error as error:
            cells, n_lines = _repair(unread, separator, reader)
            if not cells and not skip_faults:
                raise TableError(line, _explain(str(error))) from None
            text = "".join(itertools.islice(unread, n_lines))
            ahead, unread = itertools.tee(unread)
            records = reader(ahead)
        yield Record(line, cells, text)
        line += n_lines


def _spaces_only(line: str) -> str:
    if "\t" in line:
        line = re.sub(r'("[^"]*")|\t', lambda match: match[1] or " ", line)
    return line.strip() + "\n"


def _repair(lines: Iterator[str], separator: str, reader: Any) -> tuple[list[str], int]:
    """Return a malformed record's cells, or none, and its number of lines. ``lines`` stays put."""
    mark = re.escape(separator)
    padding = re.compile(f'((?<![^{mark} ])""|(?<!")(?:"")*") +(?=[{mark}\r\n]|$)')

    def unpad(line: str) -> str:
        line = padding.sub(r"\1", line)
        if separator == "\t":  # many programs never quote TSV, so a cell may begin with a quotation
            line = _QUOTATION.sub(lambda match: '"' + match[0].replace('"', '""') + '"', line)
        return line

    def unescape(line: str) -> str:  # as R writes a quote inside a cell
        return line.replace('\\"', '""')

    for repair in unpad, unescape:
        attempt = reader(map(repair, itertools.tee(lines)[1]))
        try:
            return next(attempt), attempt.line_num
        except csv.Error:
            continue
    return [], 1


def _explain(reason: str) -> str:
    if "field limit" in reason:
        return (
            f"A cell is longer than the limit of {csv.field_size_limit():,} characters, "
            "or a quote is never closed."
        )
    if "end of data" in reason:
        return UNCLOSED
    return 'A quoted cell in this row does not end at its quote. Write " inside it as "".'
