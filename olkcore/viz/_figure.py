"""A drawing function with its controls, and the frames that it draws."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from importlib.util import find_spec
from typing import Any, TypedDict

from olkcore._base.feedback import file_of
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
        self.panel_names = _panel_names(self.name, parameters, controls)
        self.n_panels = len(self.panel_names)
        for name in [*labels, *([play] if play else [])]:
            if name not in controls:
                raise ValueError(f"{name!r} is not one of the controls {list(controls)}.")
        self.controls = [
            make_control(name, labels.get(name, _label(name)), given, defaults)
            for name, given in controls.items()
        ]
        self.play = play
        for control in self.controls:
            self._check(control)
        self.start = [control.start for control in self.controls]
        self.alt = " ".join((inspect.getdoc(draw) or self.name).split())
        self.file = file_of(draw)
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
            if self.n_panels > 1 and "'Axes'" in str(error):
                error.add_note(
                    f"{' and '.join(self.panel_names)} are each given a panel to draw on. "
                    "If one is meant to be a value, give it a control or a default."
                )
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


def _panel_names(
    function: str, parameters: Mapping[str, inspect.Parameter], controls: Mapping[str, Any]
) -> list[str]:
    """Return the leading parameters that have neither a control nor a default."""
    named = [p for p in parameters.values() if p.kind is not p.VAR_KEYWORD]
    for name in controls:
        if name not in parameters and len(named) == len(parameters):
            raise TypeError(f"{function} has no parameter {name!r}.")
    panels: list[str] = []
    for place, parameter in enumerate(named):
        if parameter.name in controls or parameter.default is not parameter.empty:
            continue
        if place > len(panels) or parameter.kind is parameter.KEYWORD_ONLY:
            raise TypeError(
                f"{function} needs a value for {parameter.name}. Give it a default, or give "
                f"explore a control such as {parameter.name}=Slider(0, 1)."
            )
        panels.append(parameter.name)
    if not panels:
        raise TypeError(f"{function} needs a parameter for the Axes of each panel.")
    return panels


def _label(name: str) -> str:
    if name in SYMBOLS or len(name) == 1:
        return f"${SYMBOLS.get(name, name)}$"
    return name.replace("_", " ")
