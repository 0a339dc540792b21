"""Writing results, so that no input is overwritten, no change is lost and no text is run."""

import contextlib
import csv
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any, BinaryIO

from olkcore._base.files import atomic_write, locked
from olkcore.cli.console import ignore_interrupts, say, show
from olkcore.io import models
from olkcore.io.numerals import is_number


def check_output(path: str | None, *inputs: str) -> None:
    """Refuse, before any long work, an output that cannot or should not be written."""
    if path is None:
        return
    folder = os.path.dirname(path) or "."
    if os.path.isdir(path) or not os.path.basename(path):
        raise ValueError(f"{path or folder} is a folder. Name a file to write.")
    if not os.path.isdir(folder):
        raise ValueError(f"{path} cannot be written: there is no folder {folder}.")
    for other in filter(os.path.exists, inputs):
        if os.path.isfile(path) and os.path.samefile(other, path):
            raise ValueError(f"{path} is also an input, and would be lost. Write to another file.")


@contextlib.contextmanager
def model_output(path: str, data: str) -> Iterator[Callable[[Any], None]]:
    """Keep other writers from ``path``, and yield the function that saves a model there."""
    if path == "-":
        raise ValueError("A model cannot go to standard output. Name a file with -o.")
    check_output(path, data)

    def stamp() -> tuple[int, int] | None:
        return (os.stat(path).st_ino, os.stat(path).st_mtime_ns) if os.path.isfile(path) else None

    def save(model: Any) -> None:
        if stamp() != before:  # by a program that takes no lock, perhaps so as to forget
            raise ValueError(f"Another program changed {path} meanwhile. Run this command again.")
        ignore_interrupts()
        models.save(model, path)

    with locked(path, waiting=lambda: say(f"Waiting for another command to finish with {path}.")):
        before = stamp()
        yield save


@contextlib.contextmanager
def file_output(path: str) -> Iterator[BinaryIO]:
    with atomic_write(path) as file:
        yield file
        ignore_interrupts()


def apart(names: list[str], ours: list[str]) -> list[str]:
    """Rename the user's columns where they would be mistaken for ours."""
    return [f"input_{name}" if name in ours else name for name in names]


def write_csv(path: str | None, header: Sequence[str], parts: Iterable[Iterable[Any]]) -> None:
    """Write UTF-8 rows of text, a part at a time. Nothing is written if the first part fails."""
    with contextlib.ExitStack() as stack:
        file = None if path in (None, "-") else stack.enter_context(file_output(str(path)))
        pending = _to_csv([header])
        for part in parts:
            _send(pending + _to_csv(part), file)
            pending = b""
        _send(pending, file)


def _send(text: bytes, file: BinaryIO | None) -> None:
    """Write at once, since the file may be a pipe whose reader is waiting."""
    if file is None:
        show(text)
    else:
        file.write(text)
        file.flush()


def _to_csv(rows: Iterable[Sequence[str]]) -> bytes:
    lines: list[str] = []  # ended by \r\n at first, so that a cell with either is quoted
    csv.writer(SimpleNamespace(write=lines.append)).writerows(map(_as_text, row) for row in rows)
    return "".join(line[:-2] + "\n" for line in lines).encode()


def _as_text(cell: str) -> str:
    """Put an apostrophe before text that a spreadsheet would run as a formula.

    >>> _as_text("=1+1"), _as_text("-1"), _as_text("-")
    ("'=1+1", '-1', '-')
    """
    bare = cell.strip()
    is_formula = len(bare) > 1 and bare[0] in "=+-@" and not is_number(bare)
    return "'" + cell if is_formula else cell
