"""The things that can be drawn. Each writes itself, given its place as shares of the panel."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore.viz._text import to_html
from olkcore.viz.colours import themed

GRID = 4000  # shapes are drawn on a square of this side, stretched to fill the panel
PIXELS = 4 / 3  # in one of matplotlib's points
MARKER_PIXELS = 1.6  # a little more, since a panel is larger than matplotlib's

#: Lengths of dash and gap, in line widths.
DASHES = {"-": (), "--": (3.7, 2.2), ":": (1, 1.9), "-.": (6.4, 1.6, 1, 1.6)}
LINE_NAMES = {"solid": "-", "dashed": "--", "dotted": ":", "dashdot": "-.", "None": "none"}

#: Outlines of the markers, one unit across.
DISC = "M-.5 0a.5 .5 0 1 0 1 0a.5 .5 0 1 0-1 0z"
MARKERS = {
    "o": DISC,
    ".": DISC,
    "^": "M0-.6L.55 .42H-.55z",
    "v": "M0 .6L.55-.42H-.55z",
    "s": "M-.5-.5H.5V.5H-.5z",
    "D": "M0-.7L.7 0L0 .7L-.7 0z",
    "*": "M0-.5L.13-.17L.48-.15L.2 .07L.3 .4L0 .21L-.3 .4L-.2 .07L-.48-.15L-.13-.17z",
    "x": "M-.5-.5L.5 .5M-.5 .5L.5-.5",
    "+": "M-.5 0H.5M0-.5V.5",
    "|": "M0-.5V.5",
}
ACROSS = {"left": 0, "center": -50, "right": -100}
DOWN = {"top": 0, "center": -50, "baseline": -80, "bottom": -100}


@dataclass(frozen=True)
class Paint:
    """How a mark is filled and outlined."""

    fill: Any = "none"
    stroke: Any = "none"
    width: float = 1.0
    dash: str = "-"
    alpha: float | None = None

    def css(self) -> str:
        width = PIXELS * self.width
        css = f"fill:{themed(self.fill)};stroke:{themed(self.stroke)};stroke-width:{width:.2f}px"
        dash = LINE_NAMES.get(self.dash, self.dash)
        if dash not in DASHES:
            raise ValueError(f"The line style must be one of {list(DASHES)}, not {dash!r}.")
        if DASHES[dash]:
            css += ";stroke-dasharray:" + " ".join(f"{width * n:.1f}" for n in DASHES[dash])
        if self.alpha is not None:
            css += f";fill-opacity:{self.alpha:.3f};stroke-opacity:{self.alpha:.3f}"
        return css


@dataclass(kw_only=True)
class Mark:
    """Anything with positions. ``shares`` names those that are shares of the panel, not data."""

    x: Array
    y: Array
    paint: Paint
    zorder: float = 2
    shares: str = ""

    def markup(self, across: Array, down: Array) -> str:
        raise NotImplementedError

    def swatch(self) -> str:
        """Return the mark in miniature, for a legend."""
        return f'<path d="M0 6H22" style="{self.paint.css()}"/>'

    def get_color(self) -> Any:
        """Return the colour of a line, as matplotlib's lines do."""
        return self.paint.stroke


@dataclass(kw_only=True)
class Shape(Mark):
    """Lines or polygons, with NaN between one and the next."""

    closed: bool = False

    def markup(self, across: Array, down: Array) -> str:
        points = np.column_stack([across, down])
        gaps = np.flatnonzero(~np.isfinite(across + down)).tolist()
        points[gaps] = 0
        flat = (GRID * points.clip(-100, 100)).round().astype(int).ravel().tolist()
        path = ""
        for before, after in zip([-1, *gaps], [*gaps, len(points)], strict=True):
            if after - before > 2:
                path += "M" + " ".join(map(str, flat[2 * before + 2 : 2 * after]))
                path += "z" * self.closed
        return f'<path d="{path}" style="{self.paint.css()}"/>' if path else ""

    def swatch(self) -> str:
        if self.closed:
            return f'<path d="M3 1H19V11H3z" style="{self.paint.css()}"/>'
        return super().swatch()


@dataclass(kw_only=True)
class EndlessLine(Shape):
    """The straight line through two points."""

    def markup(self, across: Array, down: Array) -> str:
        first, second = np.column_stack([across, down])
        direction = (second - first) / np.hypot(*(second - first))
        middle = first + direction * (direction @ (0.5 - first))
        return super().markup(*np.array([middle - direction, middle + direction]).T)


@dataclass(kw_only=True)
class Markers(Mark):
    """A symbol at each position. Those outside the panel are left out."""

    marker: str
    sizes: Any  # in points: one number, or one for each position
    alphas: Any = None

    def __post_init__(self) -> None:
        if self.marker not in MARKERS:
            raise ValueError(f"The marker must be one of {list(MARKERS)}, not {self.marker!r}.")
        self.sizes = np.asarray(self.sizes) * MARKER_PIXELS
        if self.marker == ".":
            self.sizes = self.sizes / 2

    def markup(self, across: Array, down: Array) -> str:
        inside = np.maximum(abs(across - 0.5), abs(down - 0.5)) <= 0.501
        alphas = 1 if self.alphas is None else self.alphas
        columns = np.broadcast_arrays(100 * across, 100 * down, self.sizes, alphas)
        symbols = [self._symbol(*row) for row in np.column_stack(columns)[inside].tolist()]
        return f'<g style="{self.paint.css()}">{"".join(symbols)}</g>'

    def _symbol(self, left: float, top: float, size: float, alpha: float) -> str:
        faded = f' opacity="{alpha:.2f}"' if alpha < 1 else ""
        if MARKERS[self.marker] == DISC:
            return f'<circle cx="{left:.1f}%" cy="{top:.1f}%" r="{size / 2:.1f}"{faded}/>'
        place = f"translate:{left:.1f}% {top:.1f}%;scale:{size:.1f}"
        return f'<path d="{MARKERS[self.marker]}" style="{place}"{faded}/>'

    def swatch(self) -> str:
        size = float(np.clip(self.sizes.max(initial=0), 5, 11))
        return f'<g style="{self.paint.css()}">{self._symbol(50, 50, size, 1)}</g>'


@dataclass(kw_only=True)
class Arrow(Mark):
    """A line from the first position to the second, with a head at one end or both."""

    both_ends: bool = False

    def markup(self, across: Array, down: Array) -> str:
        if not np.hypot(across[1] - across[0], down[1] - down[0]) > 0.005:
            return ""
        (x1, x2), (y1, y2) = 100 * across, 100 * down
        line = f'x1="{x1:.2f}%" y1="{y1:.2f}%" x2="{x2:.2f}%" y2="{y2:.2f}%"'
        line += f' style="{self.paint.css()}"'
        name = f"olk-head-{zlib.crc32(line.encode())}"
        head = Paint(fill=self.paint.stroke, alpha=self.paint.alpha)
        if self.both_ends:
            line += f' marker-start="url(#{name})"'
        return (
            f'<svg><marker id="{name}" orient="auto-start-reverse" markerUnits="userSpaceOnUse" '
            f'overflow="visible"><path d="M2 0L-9 4.5V-4.5z" style="{head.css()}"/></marker>'
            f'<line {line} marker-end="url(#{name})"/></svg>'
        )


@dataclass(kw_only=True)
class Text(Mark):
    """Words at one position, shifted by ``offset`` points. They are HTML, above the drawing."""

    text: str
    ha: str = "left"
    va: str = "baseline"
    size: float = 9
    offset: tuple[float, float] = (0, 0)

    def markup(self, across: Array, down: Array) -> str:
        if not max(abs(across[0] - 0.5), abs(down[0] - 0.5)) < 0.65:
            return ""
        right, up = (PIXELS * points for points in self.offset)
        css = (
            f"left:{100 * across[0]:.1f}%;top:{100 * down[0]:.1f}%;"
            f"translate:calc({ACROSS[self.ha]}% + {right:.0f}px) "
            f"calc({DOWN[self.va]}% - {up:.0f}px);text-align:{self.ha};"
            f"font-size:{max(self.size / 9, 0.92):.2f}em;--colour:{themed(self.paint.fill)}"
        )
        return f'<span class="olk-text" style="{css}">{to_html(self.text, strict=True)}</span>'
