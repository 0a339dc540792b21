"""Short messages for the mistakes in a reader's code."""

import contextlib
import functools
import linecache
import sys
import traceback
from collections.abc import Callable, Iterator
from typing import Any, TypedDict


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


def file_of(draw: Callable[..., Any]) -> str:
    """Return the file or the cell in which a function was written."""
    return getattr(getattr(draw, "__code__", None), "co_filename", "")


@contextlib.contextmanager
def brief_tracebacks(draw: Callable[..., Any]) -> Iterator[None]:
    """Make IPython show the reader's own line, and not the calls that led to it. %debug works."""
    try:
        yield
    except Exception as error:
        lines = [explain(error, file_of(draw))["error"], *getattr(error, "__notes__", [])]
        vars(error)["_render_traceback_"] = functools.partial(list, lines)
        raise


@contextlib.contextmanager
def watching_pyplot() -> Iterator[None]:
    """Say so if the code within draws through pyplot, which knows nothing of a figure's panels."""
    before = _pyplot_figures()
    yield
    if strays := _pyplot_figures() - before:
        for number in strays:
            sys.modules["matplotlib.pyplot"].close(number)
        print(
            "What pyplot draws does not reach this figure. Call the panel's own methods: "
            "ax.plot for plt.plot, and ax.set_title for plt.title."
        )


def _pyplot_figures() -> set[int]:
    pyplot = sys.modules.get("matplotlib.pyplot")
    return set(pyplot.get_fignums()) if pyplot else set()
