"""Short messages for the mistakes in a reader's drawing function."""

import contextlib
import functools
import sys
from collections.abc import Callable, Iterator
from typing import Any

from olkcore._base.feedback import explain, file_of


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
