"""One cell serves the notebook, the built page, the page's own Python and the tests."""

import contextlib
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from olkcore._base.checks import check_choice
from olkcore._base.extras import import_extra
from olkcore.viz._controls import Points, Slider
from olkcore.viz._figure import Figure
from olkcore.viz._mistakes import brief_tracebacks, watching_pyplot

_collections: list[list[Figure]] = []


def explore(
    draw: Callable[..., str | None],
    *,
    labels: Mapping[str, str] | None = None,
    play: str | None = None,
    **controls: Slider | Points | Iterable[Any],
) -> None:
    r"""Show a figure with one control for each keyword, and draw it again on every move.

    Parameters
    ----------
    draw : callable
        Takes an ``Axes`` for each panel, then the controls by name. Its defaults are the
        starting values, its docstring is the alt text, and the string that it returns is the
        readout. It keeps the globals that it had when ``explore`` was called. In a notebook,
        its errors and whatever it prints appear under the figure.
    labels : dict, optional
        Text to show beside a control, with mathematics between dollar signs.
    play : str, optional
        The slider that gets a play button.
    **controls : Slider, Points or iterable
        A list of numbers makes a slider with those stops and the default. A list of anything
        else makes a row of buttons.

    Notes
    -----
    The environment variable ``OLK_EXPLORE`` chooses the behaviour: ``live`` (the default) shows
    a widget, ``book`` records frames for a page, and ``check`` prints the readouts at the start
    and at both ends of every slider, for nbval to compare.

    Examples
    --------
    >>> def draw(ax, a=1):
    ...     '''A line through the origin.'''
    ...     ax.plot([0, 1], [0, a])
    ...     return f"The slope is {a:g}."
    >>> explore(draw, a=Slider(0, 2), labels={"a": "slope $a$"})  # as the tests see it
    a=1: The slope is 1.
    a=0: The slope is 0.
    a=2: The slope is 2.
    """
    mode = os.environ.get("OLK_EXPLORE", "live")
    check_choice("OLK_EXPLORE", mode, ("live", "book", "check"))
    with brief_tracebacks(draw):
        figure = Figure(draw, controls, labels or {}, play)
        if _collections:
            _collections[-1].append(figure)
        elif mode == "check":
            _check(figure)
        elif mode == "live":
            _show_widget(figure)
        else:
            _show_in_book(figure)


@contextlib.contextmanager
def collecting() -> Iterator[list[Figure]]:
    """Gather the figures that ``explore`` is given, instead of showing them."""
    _collections.append([])
    try:
        yield _collections[-1]
    finally:
        _collections.pop()


def _display(thing: Any, **options: Any) -> None:
    import_extra("IPython.display", "notebook").display(thing, **options)


def _show_widget(figure: Figure) -> None:
    import_extra("matplotlib", "notebook")
    from olkcore.viz._widgets import FigureWidget

    with watching_pyplot():
        widget = FigureWidget(figure)
    _display(widget)
    if widget.png:
        _display({"text/html": widget.stand_in()}, raw=True)


def _show_in_book(figure: Figure) -> None:
    """The page takes the HTML. The readers' notebooks take the picture and the words."""
    from olkcore.viz._page import page_markup
    from olkcore.viz._still import METADATA, still_png, still_words

    folder = Path(os.environ["OLK_FRAMES_DIR"])
    forms = {
        "text/html": page_markup(figure, folder, os.environ["OLK_FRAMES_URL"]),
        "image/png": still_png(figure),
        "text/plain": still_words(figure, figure.render(figure.start)[1]),
    }
    _display(forms, metadata={"image/png": METADATA | {"alt": figure.alt}}, raw=True)


def _check(figure: Figure) -> None:
    tried = [figure.start]
    for k, control in enumerate(figure.controls):
        for setting in control.extremes():
            if setting != control.start:
                tried.append([*figure.start[:k], setting, *figure.start[k + 1 :]])
    for settings in tried:
        _, readout = figure.render(settings)
        print(": ".join(filter(None, [figure.describe(settings), readout])))
