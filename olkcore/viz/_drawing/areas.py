"""The recorder's areas, bars and contours."""

import itertools
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore.viz import colours
from olkcore.viz._drawing.contours import outline
from olkcore.viz._drawing.lines import Lines, pieces, rule
from olkcore.viz._drawing.marks import Mark, Paint, Shape
from olkcore.viz._drawing.options import draws


class Areas(Lines):
    """The methods have matplotlib's names and meanings."""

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

    @draws
    def fill(self, x: Any, y: Any, **options: Any) -> list[Mark]:
        return [self._area(x, y, **options)]

    @draws
    def fill_between(self, x: Any, y1: Any, y2: Any = 0, **options: Any) -> list[Mark]:
        x, y1, y2 = np.broadcast_arrays(self.x.numbers(x), self.y.numbers(y1), self.y.numbers(y2))
        if np.isnan(x + y1 + y2).any():
            raise ValueError("fill_between cannot leave gaps here, but was given NaN.")
        return [self._area(np.append(x, x[::-1]), np.append(y1, y2[::-1]), **options)]

    @draws
    def axhspan(self, ymin: float, ymax: float, **options: Any) -> list[Mark]:
        return [self._area([0, 1, 1, 0], [ymin, ymin, ymax, ymax], "x", **options)]

    @draws
    def axvspan(self, xmin: float, xmax: float, **options: Any) -> list[Mark]:
        return [self._area([xmin, xmax, xmax, xmin], [0, 0, 1, 1], "y", **options)]

    @draws
    def stairs(self, values: Any, edges: Any, *, fill: bool = False, **options: Any) -> list[Mark]:
        x = np.repeat(self.x.numbers(edges), 2)
        y = np.concatenate([[0], np.repeat(values, 2), [0]])
        self.y.walls.append(0)
        if fill:
            return [self._area(x, y, **{"lw": 0, **options})]
        return self._line(x, y, **{"lw": 1, **options})

    @draws
    def bar(
        self, x: Any, height: Any, width: Any = 0.8, bottom: Any = 0, **options: Any
    ) -> list[Mark]:
        self.y.walls += np.ravel(bottom).tolist()
        sides, ends = _boxes(self.x.numbers(x), width, bottom, self.y.numbers(height))
        return self._bars(sides, ends, **options)

    @draws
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
            self._area(pieces(*x[fills == fill].T), pieces(*y[fills == fill].T), fc=fill, **options)
            for fill in dict.fromkeys(fills.tolist())
        ]

    @draws
    def contour(
        self, x: Any, y: Any, z: Any, levels: Any, *, color: Any, **options: Any
    ) -> list[Mark]:
        x, y, z = self._grid(x, y, z)
        marks = []
        for level, colour in zip(levels, itertools.cycle(np.ravel(color).tolist())):
            dash = "--" if level < 0 and np.size(color) == 1 else "-"
            curves = outline(x, y, z, level, closed=False)
            marks.append(rule(Shape, *curves, "", **{"color": colour, "ls": dash, **options}))
        return marks

    @draws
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


def _boxes(middle: Array, thickness: Any, base: Any, length: Array) -> tuple[Array, Array]:
    """Return the four corners of each bar: their places across the bar, and along it."""
    middle, thickness, base, length = np.broadcast_arrays(middle, thickness, base, length)
    sides = middle[:, None] + thickness[:, None] * [-0.5, 0.5, 0.5, -0.5]
    ends = base[:, None] + length[:, None] * [0, 0, 1, 1]
    return sides, ends
