"""A stand-in for matplotlib's ``Axes`` that needs only NumPy, and notes what is drawn on it.

An argument that it does not know is an error, never ignored, so that matplotlib can take over.
"""

import functools
import itertools
import re
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from olkcore._base.checks import Array, check_choice
from olkcore.viz import colours
from olkcore.viz._drawing.contours import outline
from olkcore.viz._drawing.marks import Arrow, EndlessLine, Mark, Markers, Paint, Shape, Text
from olkcore.viz._drawing.stage import Stage

#: matplotlib's other spellings of each option.
SPELLINGS = {
    "color": ["c", "colors"],
    "lw": ["linewidth", "linewidths"],
    "ls": ["linestyle", "linestyles"],
    "ms": ["markersize"],
    "mfc": ["markerfacecolor"],
    "mec": ["markeredgecolor"],
    "mew": ["markeredgewidth"],
    "fc": ["facecolor", "facecolors"],
    "ec": ["edgecolor", "edgecolors"],
    "ha": ["horizontalalignment"],
    "va": ["verticalalignment"],
}
SHORT = {spelling: name for name, spellings in SPELLINGS.items() for spelling in spellings}
FORMAT = re.compile(r"(?P<ls>--|-\.|-|:)|(?P<color>C\d|[bgrcmykw])|(?P<marker>.)")
LINE_WIDTH = 1.7


def _short(options: dict[str, Any]) -> dict[str, Any]:
    return {SHORT.get(name, name): value for name, value in options.items()}


def _draws(method: Callable[..., Sequence[Mark]]) -> Callable[..., Any]:
    """Give a method that makes marks the options that every one of them takes."""

    @functools.wraps(method)
    def draw(
        self: "Recorder", *args: Any, label: Any = None, zorder: Any = None, **options: Any
    ) -> list[Mark]:
        marks = list(method(self, *args, **_short(options)))
        for mark in marks:
            if mark.x.shape != mark.y.shape or mark.x.ndim != 1:
                raise ValueError(
                    f"x and y must have one length, but have the shapes {mark.x.shape} and "
                    f"{mark.y.shape}."
                )
            if zorder is not None:
                mark.zorder = zorder
        self.marks += marks
        if isinstance(label, list | tuple | np.ndarray):
            raise TypeError("label must be one string.")
        if label not in (None, "") and not str(label).startswith("_"):
            first_of_its_kind = {type(mark): mark for mark in reversed(marks)}
            self.labelled.append((str(label), list(first_of_its_kind.values())[::-1]))
        return marks

    return draw


class Recorder(Stage):
    """The methods have matplotlib's names and meanings."""

    def __init__(self) -> None:
        super().__init__()
        self.marks: list[Mark] = []
        self._line_colours = itertools.cycle(colours.SERIES)
        self._area_colours = itertools.cycle(colours.SERIES)

    # Lines and points

    @_draws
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

    @_draws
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

    @_draws
    def errorbar(self, x: Any, y: Any, yerr: Any, *, fmt: str = "-", **options: Any) -> list[Mark]:
        x, y = self.x.numbers(x), self.y.numbers(y)
        options = _read_format(fmt) | options
        options["color"] = options.get("color") or next(self._line_colours)
        below, above = np.broadcast_to(yerr, (2, len(y)))
        bars = self._line(_pieces(x, x), _pieces(y - below, y + above), color=options["color"])
        return [*bars, *self._line(x, y, **options)]

    # Straight lines

    @_draws
    def hlines(self, y: Any, xmin: Any, xmax: Any, **options: Any) -> list[Mark]:
        y, xmin, xmax = np.broadcast_arrays(self.y.numbers(y), xmin, xmax)
        return [_rule(Shape, _pieces(xmin, xmax), _pieces(y, y), "", **options)]

    @_draws
    def vlines(self, x: Any, ymin: Any, ymax: Any, **options: Any) -> list[Mark]:
        x, ymin, ymax = np.broadcast_arrays(self.x.numbers(x), ymin, ymax)
        return [_rule(Shape, _pieces(x, x), _pieces(ymin, ymax), "", **options)]

    @_draws
    def axhline(self, y: float = 0, **options: Any) -> list[Mark]:
        return [_rule(Shape, [0, 1], self.y.numbers([y, y]), "x", **options)]

    @_draws
    def axvline(self, x: float = 0, **options: Any) -> list[Mark]:
        return [_rule(Shape, self.x.numbers([x, x]), [0, 1], "y", **options)]

    @_draws
    def axline(self, xy1: Any, xy2: Any = None, *, slope: Any = None, **options: Any) -> list[Mark]:
        if xy2 is None:
            xy2 = np.add(xy1, [0, 1] if np.isinf(slope) else [1, slope])
        if np.array_equal(xy1, xy2):
            raise ValueError(f"A line needs two different points, but both are {xy1}.")
        x, y = np.array([xy1, xy2]).T
        return [_rule(EndlessLine, x, y, "", **options)]

    # Areas

    def _area(
        self,
        x: Any,
        y: Any,
        shares: str = "",
        *,
        color: Any = None,
        fc: Any = None,
        ec: Any = None,
        fill: bool = True,
        lw: float = 1.0,
        ls: str = "-",
        alpha: float | None = None,
    ) -> Mark:
        if fill:
            paint = Paint(
                fc or color or next(self._area_colours), ec or color or "none", lw, ls, alpha
            )
        else:
            paint = Paint("none", ec or color or colours.BOUND, lw, ls, alpha)
        x, y = self.x.numbers(x), self.y.numbers(y)
        return Shape(x=x, y=y, paint=paint, closed=True, shares=shares, zorder=1)

    @_draws
    def fill(self, x: Any, y: Any, **options: Any) -> list[Mark]:
        return [self._area(x, y, **options)]

    @_draws
    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> list[Mark]:
        x, y1, y2 = np.broadcast_arrays(self.x.numbers(x), self.y.numbers(y1), self.y.numbers(y2))
        if np.isnan(x + y1 + y2).any():
            raise ValueError("fill_between cannot leave gaps here, but was given NaN.")
        return [self._area(np.append(x, x[::-1]), np.append(y1, y2[::-1]), **options)]

    @_draws
    def axhspan(self, ymin: float, ymax: float, **options: Any) -> list[Mark]:
        return [self._area([0, 1, 1, 0], [ymin, ymin, ymax, ymax], "x", **options)]

    @_draws
    def axvspan(self, xmin: float, xmax: float, **options: Any) -> list[Mark]:
        return [self._area([xmin, xmax, xmax, xmin], [0, 0, 1, 1], "y", **options)]

    @_draws
    def stairs(self, values: Any, edges: Any, *, fill: bool = False, **options: Any) -> list[Mark]:
        x = np.repeat(self.x.numbers(edges), 2)
        y = np.concatenate([[0], np.repeat(values, 2), [0]])
        self.y.walls.append(0)
        if fill:
            return [self._area(x, y, **{"lw": 0, **options})]
        return self._line(x, y, **{"lw": 1, **options})

    @_draws
    def bar(
        self, x: Any, height: Any, width: Any = 0.8, bottom: Any = 0, **options: Any
    ) -> list[Mark]:
        self.y.walls += np.ravel(bottom).tolist()
        sides, ends = _boxes(self.x.numbers(x), width, bottom, self.y.numbers(height))
        return self._bars(sides, ends, **options)

    @_draws
    def barh(
        self, y: Any, width: Any, height: Any = 0.8, left: Any = 0, **options: Any
    ) -> list[Mark]:
        self.x.walls += np.ravel(left).tolist()
        sides, ends = _boxes(self.y.numbers(y), height, left, self.x.numbers(width))
        return self._bars(ends, sides, **options)

    def _bars(self, x: Array, y: Array, *, color: Any = None, **options: Any) -> list[Mark]:
        """Return a mark for the bars of each colour, given a row of corners for each bar."""
        fills = options.pop("fc", color)
        if fills is None:
            fills = next(self._area_colours)
        fills = np.resize(fills, len(x))
        if fills.dtype.kind != "U":
            raise TypeError(f"The colours of bars must be strings, not {color!r}.")
        return [
            self._area(
                _pieces(*x[fills == fill].T), _pieces(*y[fills == fill].T), fc=fill, **options
            )
            for fill in dict.fromkeys(fills.tolist())
        ]

    # Fields

    @_draws
    def contour(
        self, x: Any, y: Any, z: Any, levels: Any, *, color: Any, **options: Any
    ) -> list[Mark]:
        x, y, z = self._grid(x, y, z)
        marks = []
        for level, colour in zip(levels, itertools.cycle(np.ravel(color).tolist())):
            dash = "--" if level < 0 and np.size(color) == 1 else "-"
            curves = outline(x, y, z, level, closed=False)
            marks.append(_rule(Shape, *curves, "", **{"color": colour, "ls": dash, **options}))
        return marks

    @_draws
    def contourf(
        self, x: Any, y: Any, z: Any, levels: Any, *, color: Any, alpha: float | None = None
    ) -> list[Mark]:
        x, y, z = self._grid(x, y, z)
        lowest = np.nextafter(levels[0], -np.inf)  # the first band includes its lower end
        outlines = [outline(x, y, z, level, closed=True) for level in [lowest, *levels[1:]]]
        bands = [np.hstack(pair) for pair in itertools.pairwise(outlines)]
        fills = itertools.cycle(np.ravel(color).tolist())
        return [self._area(*band, fc=next(fills), alpha=alpha) for band in bands]

    def _grid(self, x: Any, y: Any, z: Any) -> tuple[Array, Array, Array]:
        x, y, z = self.x.numbers(x), self.y.numbers(y), self.y.numbers(z)
        if x.ndim == 2:
            if (x != x[0]).any() or (y != y[:, :1]).any():
                raise ValueError("x and y must be a grid, as np.meshgrid makes.")
            x, y = x[0], y[:, 0]
        if z.shape != (len(y), len(x)) or not np.isfinite(z).all():
            raise ValueError(f"z must be finite, and have the shape {(len(y), len(x))}.")
        for axis, values in (self.x, x), (self.y, y):
            axis.drawn.append(values)
            axis.walls += [values[0], values[-1]]
        return x, y, z

    # Words

    @_draws
    def text(self, x: Any, y: Any, s: Any, *, transform: Any = None, **options: Any) -> list[Mark]:
        check_choice("transform", transform, (None, self.transAxes))
        return [self._words((x, y), s, shares="xy" if transform else "", **options)]

    @_draws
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
            marks.append(_arrow(*np.array([start, xy]).T, **_short(arrowprops)))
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


def _pieces(*corners: Array) -> Array:
    """Return one coordinate of many small shapes, given that of each corner."""
    return np.column_stack([*corners, np.full(len(corners[0]), np.nan)]).ravel()


def _boxes(middle: Array, thickness: Any, base: Any, length: Array) -> tuple[Array, Array]:
    """Return the four corners of each bar: their places across the bar, and along it."""
    middle, thickness, base, length = np.broadcast_arrays(middle, thickness, base, length)
    sides = middle[:, None] + thickness[:, None] * [-0.5, 0.5, 0.5, -0.5]
    ends = base[:, None] + length[:, None] * [0, 0, 1, 1]
    return sides, ends


def _rule(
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
