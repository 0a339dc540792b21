"""The recorder's lines and points."""

import re
from typing import Any

import numpy as np

from olkcore._base.checks import Array, check_choice
from olkcore.viz import colours
from olkcore.viz._drawing.marks import EndlessLine, Mark, Markers, Paint, Shape
from olkcore.viz._drawing.options import draws
from olkcore.viz._drawing.stage import Stage

FORMAT = re.compile(r"(?P<ls>--|-\.|-|:)|(?P<color>C\d|[bgrcmykw])|(?P<marker>.)")
LINE_WIDTH = 1.7


class Lines(Stage):
    """The methods have matplotlib's names and meanings."""

    @draws
    def plot(self, *args: Any, **options: Any) -> list[Mark]:
        if len(args) > 1 and isinstance(args[-1], str):
            options = _read_format(args[-1]) | options
            args = args[:-1]
        if len(args) == 1:  # a pandas object is drawn against its index
            index = args[0].index if hasattr(args[0], "iloc") else np.arange(np.shape(args[0])[0])
            args = (index, *args)
        x, y = args
        x, y = self.x.numbers(x), self.y.numbers(y)
        if len(x) != len(y):
            raise ValueError(f"x has {len(x)} values, but y has {len(y)}.")
        if x.ndim == y.ndim == 1:
            return self._line(x, y, **options)
        xs, ys = np.broadcast_arrays(np.atleast_2d(x.T), np.atleast_2d(y.T))
        return [mark for pair in zip(xs, ys, strict=True) for mark in self._line(*pair, **options)]

    def _line(
        self,
        x: Array,
        y: Array,
        *,
        color: Any = None,
        lw: float = LINE_WIDTH,
        ls: str = "-",
        alpha: float | None = None,
        drawstyle: str = "default",
        marker: str | None = None,
        ms: float = 4.5,
        mfc: Any = None,
        mec: Any = None,
        mew: float = 1.0,
    ) -> list[Mark]:
        color = color or next(self._line_colours)
        marks: list[Mark] = []
        if ls not in ("", "none", "None"):
            across, up = _steps(x, y, drawstyle)
            marks.append(Shape(x=across, y=up, paint=Paint("none", color, lw, ls, alpha)))
        if marker:
            paint = Paint(mfc or color, mec or color, mew, alpha=alpha)
            marks.append(Markers(x=x, y=y, paint=paint, marker=marker, sizes=ms))
        return marks

    def step(self, *args: Any, where: str = "pre", **options: Any) -> list[Mark]:
        return self.plot(*args, drawstyle=f"steps-{where}", **options)

    def semilogx(self, *args: Any, **options: Any) -> list[Mark]:
        self.set_xscale("log")
        return self.plot(*args, **options)

    def semilogy(self, *args: Any, **options: Any) -> list[Mark]:
        self.set_yscale("log")
        return self.plot(*args, **options)

    def loglog(self, *args: Any, **options: Any) -> list[Mark]:
        self.set_xscale("log")
        return self.semilogy(*args, **options)

    @draws
    def scatter(
        self,
        x: Any,
        y: Any,
        s: Any = 4.5**2,
        *,
        color: str | None = None,
        marker: str = "o",
        fc: str | None = None,
        ec: str | None = None,
        lw: float = 1.0,
        alpha: Any = None,
    ) -> list[Mark]:
        if not isinstance(color, str | None):
            raise TypeError("scatter takes one colour here. Call it once for each colour.")
        fill = fc or color or next(self._area_colours)
        paint = Paint(fill, ec or color or fill, lw)
        x, y = self.x.numbers(x).ravel(), self.y.numbers(y).ravel()
        sizes = np.sqrt(s)
        return [Markers(x=x, y=y, paint=paint, marker=marker, sizes=sizes, alphas=alpha, zorder=1)]

    @draws
    def errorbar(self, x: Any, y: Any, yerr: Any, *, fmt: str = "-", **options: Any) -> list[Mark]:
        x, y = self.x.numbers(x), self.y.numbers(y)
        options = _read_format(fmt) | options
        options["color"] = options.get("color") or next(self._line_colours)
        below, above = np.broadcast_to(yerr, (2, len(y)))
        bars = self._line(pieces(x, x), pieces(y - below, y + above), color=options["color"])
        return [*bars, *self._line(x, y, **options)]

    @draws
    def hlines(self, y: Any, xmin: Any, xmax: Any, **options: Any) -> list[Mark]:
        y, xmin, xmax = np.broadcast_arrays(self.y.numbers(y), xmin, xmax)
        return [rule(Shape, pieces(xmin, xmax), pieces(y, y), "", **options)]

    @draws
    def vlines(self, x: Any, ymin: Any, ymax: Any, **options: Any) -> list[Mark]:
        x, ymin, ymax = np.broadcast_arrays(self.x.numbers(x), ymin, ymax)
        return [rule(Shape, pieces(x, x), pieces(ymin, ymax), "", **options)]

    @draws
    def axhline(self, y: float = 0, **options: Any) -> list[Mark]:
        return [rule(Shape, [0, 1], self.y.numbers([y, y]), "x", **options)]

    @draws
    def axvline(self, x: float = 0, **options: Any) -> list[Mark]:
        return [rule(Shape, self.x.numbers([x, x]), [0, 1], "y", **options)]

    @draws
    def axline(self, xy1: Any, xy2: Any = None, *, slope: Any = None, **options: Any) -> list[Mark]:
        if xy2 is None:
            xy2 = np.add(xy1, [0, 1] if np.isinf(slope) else [1, slope])
        if np.array_equal(xy1, xy2):
            raise ValueError(f"A line needs two different points, but both are {xy1}.")
        x, y = np.array([xy1, xy2]).T
        return [rule(EndlessLine, x, y, "", **options)]


def _read_format(text: str) -> dict[str, Any]:
    """Return the options that a string such as "o--" stands for."""
    options = {str(found.lastgroup): found[0] for found in FORMAT.finditer(text)}
    if "marker" in options:
        options.setdefault("ls", "none")
    return options


def _steps(x: Array, y: Array, drawstyle: str) -> tuple[Array, Array]:
    check_choice("drawstyle", drawstyle, ("default", "steps-pre", "steps-post", "steps-mid"))
    if drawstyle == "steps-pre":
        return np.repeat(x, 2)[:-1], np.repeat(y, 2)[1:]
    if drawstyle == "steps-post":
        return np.repeat(x, 2)[1:], np.repeat(y, 2)[:-1]
    if drawstyle == "steps-mid":
        middles = np.repeat((x[:-1] + x[1:]) / 2, 2)
        return np.concatenate([x[:1], middles, x[-1:]]), np.repeat(y, 2)
    return x, y


def pieces(*corners: Array) -> Array:
    """Return one coordinate of many small shapes, given that of each corner."""
    return np.column_stack([*corners, np.full(len(corners[0]), np.nan)]).ravel()


def rule(
    kind: type[Shape],
    x: Any,
    y: Any,
    shares: str,
    *,
    color: Any = colours.METHOD,
    lw: float = LINE_WIDTH,
    ls: str = "-",
    alpha: float | None = None,
) -> Mark:
    paint = Paint("none", color, lw, ls, alpha)
    return kind(x=np.asarray(x, float), y=np.asarray(y, float), paint=paint, shares=shares)
