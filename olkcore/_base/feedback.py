"""What a reader is told about their own code: its errors, and what it printed."""

import inspect
import io
import linecache
import traceback
from collections.abc import Callable
from typing import Any, TypedDict

MOST_PRINTED = 5000  # characters


class Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


class Mistake(TypedDict):
    """An error in a reader's code."""

    error: str
    line: int | None


def explain(error: BaseException, file: str) -> Mistake:
    """Return an error's message, and the last line of ``file`` that it passed through."""
    line = None
    for frame, number in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename == file:
            line = number
    message = str(error)
    if isinstance(error, SyntaxError) and error.filename == file:
        line = error.lineno
        message = error.msg
    place = f"Line {line}: " if line else ""
    text = f"{place}{type(error).__name__}: {message}".rstrip(": ")
    if code := linecache.getline(file, line or 0).strip():  # a notebook shows no line numbers
        text += f"\n    {code}"
    return Mistake(error=text, line=line)


def file_of(function: Callable[..., Any]) -> str:
    """Return the file or the cell in which a function was written."""
    code = getattr(inspect.unwrap(function), "__code__", None)
    return getattr(code, "co_filename", "")
