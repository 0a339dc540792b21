"""A drawing function with its controls, and the frames that it draws."""

import inspect
import traceback
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, TypedDict

from olkcore.viz._controls import Control, ListControl, PointsControl, make_control
from olkcore.viz._drawing.panel import Panel, to_panel
from olkcore.viz._drawing.recorder import Recorder
from olkcore.viz._globals import keep_globals
from olkcore.viz._text import to_html

SYMBOLS = {"lam": r"\lambda"} | {
    name: "\\" + name for name in ("alpha", "beta", "gamma", "eta", "theta", "nu", "rho", "sigma")
}


class Frame(TypedDict):
    """The figure at one setting of its controls."""

    panels: list[Panel]
    readout: str  # as HTML
    texts: list[str]  # the value of each control, in words


class Figure:
    """What :func:`explore` was given, checked and ready to draw."""

    def __init__(
        self,
        draw: Callable[..., str | None],
        controls: Mapping[str, Any],
        labels: Mapping[str, str],
        play: str | None,
    ) -> None:
        parameters = inspect.signature(draw).parameters
        defaults = {p.name: p.default for p in parameters.values() if p.default is not p.empty}
        self.name = getattr(draw, "__name__", "draw")
        for name in controls:
            if name not in parameters:
                raise TypeError(f"{self.name} has no parameter {name!r}.")
        for name in [*labels, *([play] if play else [])]:
            if name not in controls:
                raise ValueError(f"{name!r} is not one of the controls {list(controls)}.")
        self.n_panels = len(parameters.keys() - defaults - controls.keys())
        if not self.n_panels:
            raise TypeError(f"{self.name} needs a parameter for the Axes of each panel.")
        self.controls = [
            make_control(name, labels.get(name, _label(name)), given, defaults)
            for name, given in controls.items()
        ]
        self.play = play
        for control in self.controls:
            self._check(control)
        self.start = [control.start for control in self.controls]
        self.alt = " ".join((inspect.getdoc(draw) or self.name).split())
        self.file = getattr(getattr(draw, "__code__", None), "co_filename", "")
        self.needs_matplotlib = False
        self._draw = keep_globals(draw)

    def _check(self, control: Control) -> None:
        is_points = isinstance(control, PointsControl)
        is_words = isinstance(control, ListControl) and not control.is_slider
        if control.name == self.play and (is_points or is_words):
            raise ValueError(f"Only a slider can be played, and {control.name} is not one.")
        if isinstance(control, PointsControl):
            for panel in control.points.panels:
                if panel not in range(self.n_panels):
                    raise ValueError(
                        f"{control.name} is in panel {panel}, but the panels of {self.name} are "
                        f"numbered from 0 to {self.n_panels - 1}."
                    )

    def texts(self, settings: Sequence[Any]) -> list[str]:
        """Spell the value of each control."""
        return [c.text(setting) for c, setting in zip(self.controls, settings, strict=True)]

    def describe(self, settings: Sequence[Any]) -> str:
        """Name the controls' values, apart from points."""
        pairs = zip(self.controls, self.texts(settings), strict=True)
        return ", ".join(f"{control.name}={text}" for control, text in pairs if text)

    def frame(self, settings: Sequence[Any]) -> Frame:
        """Return what the page shows, given a setting for each control."""
        panels, readout = self.render(settings)
        return Frame(panels=panels, readout=to_html(readout), texts=self.texts(settings))

    def render(self, settings: Sequence[Any]) -> tuple[list[Panel], str]:
        """Return the panels and the readout: from the recorder if it can, else from matplotlib."""
        try:
            if not self.needs_matplotlib:
                try:
                    recorders = [Recorder() for _ in range(self.n_panels)]
                    readout = self.draw(recorders, settings)
                    return [to_panel(ax) for ax in recorders], readout
                except Exception:
                    if find_spec("matplotlib") is None:  # as in the page
                        raise
            return self._render_with_matplotlib(settings)
        except Exception as error:
            error.add_note(f"while drawing {self.name}({self.describe(settings)})")
            raise

    def _render_with_matplotlib(self, settings: Sequence[Any]) -> tuple[list[Panel], str]:
        from olkcore.viz._drawing.picture import new_axes, to_picture
        from olkcore.viz.style import style

        with style():
            axes = [new_axes() for _ in range(self.n_panels)]
            readout = self.draw(axes, settings)
            panels = [to_picture(ax) for ax in axes]
        self.needs_matplotlib = True
        return panels, readout

    def draw(self, axes: Sequence[Any], settings: Sequence[Any]) -> str:
        """Call the drawing function on these axes, and return its readout."""
        pairs = zip(self.controls, settings, strict=True)
        readout = self._draw(*axes, **{c.name: c.value(setting) for c, setting in pairs})
        return readout if isinstance(readout, str) else ""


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
    return Mistake(error=f"{place}{type(error).__name__}: {message}".rstrip(": "), line=line)


def _label(name: str) -> str:
    if name in SYMBOLS or len(name) == 1:
        return f"${SYMBOLS.get(name, name)}$"
    return name.replace("_", " ")
