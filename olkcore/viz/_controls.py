"""What a reader can move: sliders, listed choices and points."""

import dataclasses
import itertools
import math
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from functools import cached_property
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from olkcore._base.checks import check_choice, check_number
from olkcore.viz._text import spell, spell_apart

MOST_POINTS = 120  # that a reader may place


@dataclass(frozen=True)
class Slider:
    """A control that takes any value in a range.

    Parameters
    ----------
    low, high : float
        The ends.
    step : float, optional
        Values are this far apart, and are integers if it is one. By default there are at
        least a hundred of them.
    log : bool
        Give equal ratios equal room.
    stops : list of float, optional
        The values that the book draws in advance, for readers whose browser is not running
        Python. By default they are the ends, the start and a few between. Any that lie
        outside the range are left out.
    """

    low: float
    high: float
    _: KW_ONLY
    step: float | None = None
    log: bool = False
    stops: Sequence[float] | None = None

    def __post_init__(self) -> None:
        check_number("low", self.low, 0 if self.log else -math.inf, above=True)
        check_number("high", self.high, self.low, above=True)
        if self.step is not None:
            check_number("step", self.step, 0, self.high - self.low, above=True)
        for stop in [] if self.stops is None else self.stops:
            check_number("Each stop", stop)


@dataclass(frozen=True, eq=False)
class Points:
    """A control whose value is a set of points, moved by mouse, touch or keyboard.

    The drawing function is given a copy with the reader's ``X``, ``y`` and ``marked``, and
    draws the points itself.

    Parameters
    ----------
    X : array of shape (n, 2)
        The positions, in the panel's coordinates.
    y : array of ±1, optional
        Labels. A click on a point flips its label, unless ``marked`` is given.
    marked : array of bool, optional
        A click on a point marks or unmarks it.
    move : {"xy", "x", "y", "none"}
        The directions in which a point can move. With ``"y"``, a stroke across the panel
        sets each point that it passes, so that the reader can draw a curve.
    add : bool
        Let the reader add points, up to 120, and remove all but two.
    panels : list of int
        The panels in which the points can be moved, counting from 0.
    """

    X: Any
    y: Any = None
    _: KW_ONLY
    marked: Any = None
    move: str = "xy"
    add: bool = False
    panels: Sequence[int] = (0,)

    def __post_init__(self) -> None:
        check_choice("move", self.move, ("xy", "x", "y", "none"))
        X = np.array(self.X, dtype=float, ndmin=2)
        if X.ndim != 2 or X.shape[1] != 2 or not len(X) or not np.isfinite(X).all():
            raise ValueError(f"X must hold two finite numbers a point. Its shape is {X.shape}.")
        object.__setattr__(self, "X", X)
        self._store("y", (-1, 1), int)
        self._store("marked", (False, True), bool)

    def _store(self, name: str, allowed: tuple[Any, Any], dtype: type) -> None:
        if getattr(self, name) is None:
            return
        values = np.array(getattr(self, name), ndmin=1)
        if values.shape != (len(self.X),) or not set(values.tolist()) <= set(allowed):
            raise ValueError(
                f"{name} must hold {allowed[0]} or {allowed[1]} for each of {len(self.X)} points."
            )
        object.__setattr__(self, name, values.astype(dtype))


# A control has a *setting*, which is plain JSON and is what the page holds, and turns it into
# the *value* that the drawing function is given.


@dataclass(frozen=True)
class RangeControl:
    """A :class:`Slider` in a figure. Its setting is a number."""

    name: str
    label: str
    slider: Slider
    start: float

    @property
    def step(self) -> float:
        span = self.slider.high - self.slider.low
        return self.slider.step or 10.0 ** math.floor(math.log10(span / 100) + 1e-9)

    def value(self, setting: float) -> float:
        low, high = self.slider.low, self.slider.high
        number = min(max(setting, low), high)
        if number not in (low, high, self.start, *self.listed_stops):
            if self.slider.log and self.slider.step is None:
                number = float(f"{number:.3g}")
            else:
                number = float(f"{low + round((number - low) / self.step) * self.step:.12g}")
        number = min(max(number, low), high)
        return round(number) if isinstance(self.slider.step, Integral) else float(number)

    def text(self, setting: float) -> str:
        return spell(self.value(setting), digits=6)

    @property
    def listed_stops(self) -> list[float]:
        stops = [] if self.slider.stops is None else self.slider.stops
        return [float(stop) for stop in stops if self.slider.low <= stop <= self.slider.high]

    def stops(self, count: int) -> list[float]:
        """Return about ``count`` settings to record, with the start among them."""
        if self.listed_stops:
            return sorted({*self.listed_stops, self.start})
        spread = np.geomspace if self.slider.log else np.linspace
        stops = spread(self.slider.low, self.slider.high, count).tolist()
        if self.start not in (stops[0], stops[-1]):
            stops.remove(min(stops[1:-1], key=lambda stop: abs(stop - self.start)))
        return sorted({self.value(stop) for stop in [*stops, self.start]})

    def extremes(self) -> list[float]:
        return [self.slider.low, self.slider.high]


@dataclass(frozen=True)
class ListControl:
    """Listed values: numbers get a slider, and words a row of buttons. Its setting is an index."""

    name: str
    label: str
    values: list[Any]
    start: int

    @property
    def is_slider(self) -> bool:
        return all(map(_is_number, self.values))

    def value(self, setting: int) -> Any:
        return self.values[setting]

    def text(self, setting: float) -> str:
        return self._texts[int(setting)]

    @cached_property
    def _texts(self) -> list[str]:
        return spell_apart(_as_meant(self.values) if self.is_slider else self.values)

    def stops(self, count: int) -> list[int]:
        return list(range(len(self.values)))

    def extremes(self) -> list[int]:
        return [0, len(self.values) - 1] if self.is_slider else list(range(len(self.values)))


@dataclass(frozen=True)
class PointsControl:
    """:class:`Points` in a figure. Its setting has a row [x₁, x₂, label, marked] for each point."""

    name: str
    label: str
    points: Points

    @property
    def start(self) -> list[list[float]]:
        X, y, marked = self.points.X, self.points.y, self.points.marked
        labels = np.ones(len(X)) if y is None else y
        marks = np.zeros(len(X)) if marked is None else marked
        return np.column_stack([X, labels, marks]).tolist()

    def value(self, setting: list[list[float]]) -> Points:
        rows = np.array(setting, dtype=float)
        y = None if self.points.y is None else rows[:, 2]
        marked = None if self.points.marked is None else rows[:, 3]
        return dataclasses.replace(self.points, X=rows[:, :2], y=y, marked=marked)

    def text(self, setting: list[list[float]]) -> str:
        return ""

    def stops(self, count: int) -> list[list[list[float]]]:
        return [self.start]

    def extremes(self) -> list[list[list[float]]]:
        return []


Control: TypeAlias = RangeControl | ListControl | PointsControl


def make_control(name: str, label: str, given: Any, defaults: dict[str, Any]) -> Control:
    """Return the control for a keyword of ``explore``, starting at its default if it has one."""
    if isinstance(given, Points):
        return PointsControl(name, label, given)
    if isinstance(given, Slider):
        return _range_control(name, label, given, defaults)
    return _list_control(name, label, given, defaults)


def _range_control(name: str, label: str, slider: Slider, defaults: dict[str, Any]) -> RangeControl:
    control = RangeControl(name, label, slider, slider.low)
    stops = control.stops(3)
    default = defaults.get(name, stops[len(stops) // 2])
    check_number(f"The default of {name}", default)
    start = min(max(default, slider.low), slider.high)
    if start != default:
        print(f"The default {name}={default:g} is beyond its slider, which starts at {start:g}.")
    return dataclasses.replace(control, start=float(start))


def _list_control(name: str, label: str, given: Any, defaults: dict[str, Any]) -> ListControl:
    listed = [] if isinstance(given, str) or not np.iterable(given) else given
    values = [v.item() if isinstance(v, np.generic) else v for v in listed]
    if len(values) < 2:
        raise ValueError(
            f"{name} needs a Slider, Points or a list of at least two values, not {given!r}."
        )
    if name not in defaults:
        return ListControl(name, label, values, len(values) // 2)
    default = defaults[name]
    if all(map(_is_number, [default, *values])):
        for k, value in enumerate(_as_meant(values)):
            if math.isclose(value, default):
                return ListControl(name, label, values, k)
        values = sorted([*values, default], reverse=values[0] > values[-1])
    for k, value in enumerate(values):
        if value is default or np.array_equal(value, default):
            return ListControl(name, label, values, k)
    print(f"The default {name}={default!r} is not among its choices, so the first is shown.")
    return ListControl(name, label, values, 0)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)


def _as_meant(numbers: list[Any]) -> list[Any]:
    """Put 0 in place of the rounding error that ``np.arange(-1, 1, 0.1)`` has for it."""
    step = numbers[1] - numbers[0]
    is_even = all(math.isclose(b - a, step) for a, b in itertools.pairwise(numbers))
    if len(numbers) == 2 or not is_even:
        return numbers
    return [0 if abs(number) < 1e-12 * abs(step) else number for number in numbers]
