"""The recorder's text and arrows."""

from typing import Any

import numpy as np

from olkcore._base.checks import Array, check_choice
from olkcore.viz import colours
from olkcore.viz._drawing.marks import Arrow, Mark, Paint, Text
from olkcore.viz._drawing.options import draws, short
from olkcore.viz._drawing.stage import Stage


class Words(Stage):
    """The methods have matplotlib's names and meanings."""

    @draws
    def text(self, x: Any, y: Any, s: Any, *, transform: Any = None, **options: Any) -> list[Mark]:
        check_choice("transform", transform, (None, self.transAxes))
        return [self._words((x, y), s, shares="xy" if transform else "", **options)]

    @draws
    def annotate(
        self,
        text: str,
        xy: Any,
        xytext: Any = None,
        *,
        textcoords: str = "data",
        arrowprops: dict[str, Any] | None = None,
        **options: Any,
    ) -> list[Mark]:
        if textcoords == "offset points" and arrowprops is None:
            return [self._words(xy, text, offset=tuple(xytext), **options)]
        check_choice("textcoords", textcoords, ("data",))
        start = xy if xytext is None else xytext
        marks = [self._words(start, text, **options)] if text else []
        if arrowprops is not None:
            marks.append(_arrow(*np.array([start, xy]).T, **short(arrowprops)))
        return marks

    def _words(
        self,
        at: Any,
        text: Any,
        *,
        color: Any = colours.INK,
        fontsize: float = 9,
        ha: str = "left",
        va: str = "baseline",
        offset: tuple[float, float] = (0, 0),
        shares: str = "",
    ) -> Mark:
        return Text(
            x=self.x.numbers(at[0]),
            y=self.y.numbers(at[1]),
            paint=Paint(fill=color),
            text=str(text),
            ha=ha,
            va=va,
            size=fontsize,
            offset=offset,
            shares=shares,
        )


def _arrow(
    x: Array,
    y: Array,
    *,
    arrowstyle: str,
    color: Any = colours.BOUND,
    lw: float = 1.0,
    ls: str = "-",
    alpha: float | None = None,
    shrinkA: float = 0,  # a gap of a point or two at an end, which is not drawn here
    shrinkB: float = 0,
) -> Mark:
    check_choice("arrowstyle", arrowstyle, ("->", "-|>", "<->", "<|-|>"))
    paint = Paint("none", color, lw, ls, alpha)
    return Arrow(x=x, y=y, paint=paint, both_ends=arrowstyle.startswith("<"), zorder=3)
