"""The recorder's stage: limits, scales, ticks, titles and the legend."""

import itertools
from typing import Any

from olkcore._base.checks import check_choice, check_number
from olkcore.viz import colours
from olkcore.viz._drawing.axis import Axis
from olkcore.viz._drawing.marks import Mark

#: A legend always stands above its panel, where it can hide nothing, so these have no effect.
LEGEND_LAYOUT = {"loc", "ncols", "ncol", "frameon", "fontsize", "bbox_to_anchor"}


class Stage:
    """The methods have matplotlib's names and meanings."""

    transAxes = "shares of the panel"

    def __init__(self) -> None:
        self.x = Axis()
        self.y = Axis()
        self.marks: list[Mark] = []
        self._line_colours = itertools.cycle(colours.SERIES)
        self._area_colours = itertools.cycle(colours.SERIES)
        self.heading = ""
        self.equal = False
        self.bare = False
        self.labelled: list[tuple[str, list[Mark]]] = []
        self.key: list[tuple[str, list[Mark]]] = []
        self.key_heading = ""

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(
            f"ax.{name} needs matplotlib, which does not run in the page. "
            "The reference lists the methods that do."
        )

    def set(self, **settings: Any) -> None:
        for name, value in settings.items():
            getattr(self, f"set_{name}")(value)

    def set_title(self, label: str) -> None:
        self.heading = str(label)

    def set_xlabel(self, xlabel: str) -> None:
        self.x.label = str(xlabel)

    def set_ylabel(self, ylabel: str) -> None:
        self.y.label = str(ylabel)

    def set_xlim(self, left: Any = None, right: float | None = None) -> None:
        _set_limits(self.x, left, right)

    def set_ylim(self, bottom: Any = None, top: float | None = None) -> None:
        _set_limits(self.y, bottom, top)

    def set_xscale(self, value: str) -> None:
        _set_scale(self.x, value)

    def set_yscale(self, value: str) -> None:
        _set_scale(self.y, value)

    def set_xticks(self, ticks: Any, labels: Any = None) -> None:
        _set_ticks(self.x, ticks, labels)

    def set_yticks(self, ticks: Any, labels: Any = None) -> None:
        _set_ticks(self.y, ticks, labels)

    def set_aspect(self, aspect: str) -> None:
        check_choice("aspect", aspect, ("equal", "auto"))
        self.equal = aspect == "equal"

    def invert_yaxis(self) -> None:
        self.y.inverted = not self.y.inverted

    def minorticks_off(self) -> None:
        """There are none to turn off."""

    def axis(self, option: str) -> None:
        check_choice("The option of ax.axis", option, ("off",))
        self.bare = True

    def legend(self, *, title: str = "", **layout: Any) -> None:
        for name in layout:
            check_choice("An option of ax.legend", name, sorted(LEGEND_LAYOUT))
        self.key = list(self.labelled)
        self.key_heading = title


def _set_limits(axis: Axis, start: Any, end: float | None) -> None:
    if hasattr(start, "__len__"):
        start, end = start
    for limit in start, end:
        if limit is not None:
            check_number("A limit", limit)
    old_start, old_end = axis.limits
    axis.limits = (old_start if start is None else start, old_end if end is None else end)
    if start is not None and end is not None:
        axis.inverted = False


def _set_scale(axis: Axis, scale: str) -> None:
    check_choice("The scale", scale, ("linear", "log"))
    axis.log = scale == "log"


def _set_ticks(axis: Axis, ticks: Any, labels: Any) -> None:
    axis.ticks = axis.numbers(ticks)
    axis.tick_labels = None if labels is None else [str(label) for label in labels]
