"""One axis of a panel: its limits, its scale and its ticks."""

import math
import re
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from olkcore._base.checks import Array
from olkcore.viz._text import spell_apart, to_html

MOST_TICKS = 7


@dataclass
class Axis:
    """What a drawing function has said about one axis."""

    label: str = ""
    log: bool = False
    inverted: bool = False
    limits: tuple[float | None, float | None] = (None, None)
    ticks: Array | None = None
    tick_labels: list[str] | None = None
    categories: dict[str, int] = field(default_factory=dict)
    drawn: list[Array] = field(default_factory=list)
    walls: list[float] = field(default_factory=list)  # no margin is added beyond one of these

    def numbers(self, values: Any) -> Array:
        """Return values as floats. Words are numbered in the order in which they first come."""
        array = np.array(values, ndmin=1)
        if array.dtype.kind in "biuf" and not hasattr(values, "filled"):  # not a masked array
            return array.astype(float)
        words = array.tolist()
        if not all(isinstance(word, str) for word in words):
            raise TypeError(f"Only numbers or words can be drawn here, not {values!r}.")
        places = [self.categories.setdefault(word, len(self.categories)) for word in words]
        return np.array(places, dtype=float)

    def scaled(self, values: Any) -> Array:
        """Return the values, or on a logarithmic axis their logarithms."""
        return np.log10(np.maximum(values, 1e-300)) if self.log else np.asarray(values, float)

    def ends(self) -> tuple[float, float]:
        """Return the scaled values at the start and the end of the axis."""
        given = [None if limit is None else float(self.scaled(limit)) for limit in self.limits]
        start, end = given
        if start is None or end is None or start == end:
            low, high = self._ends_that_fit()
            if start == end:
                start, end = low, high
            start = low if start is None else start
            end = high if end is None else end
        return (end, start) if self.inverted else (start, end)

    def _ends_that_fit(self) -> tuple[float, float]:
        values = np.concatenate([[], *self.drawn])
        values = values[np.isfinite(values) & ((values > 0) | (not self.log))]
        low, high = (0.0, 1.0)
        if values.size:
            low, high = self.scaled([values.min(), values.max()]).tolist()
        margin = 0.05 * (high - low)
        walls = self.scaled(self.walls).tolist() if margin else []
        margin = margin or 0.055 * (abs(high) or 1)
        if low not in walls:
            low -= margin
        if high not in walls:
            high += margin
        if self.ticks is not None and self.ticks.size:
            low = min(low, float(self.scaled(self.ticks.min())))
            high = max(high, float(self.scaled(self.ticks.max())))
        return low, high

    def labelled_ticks(self, start: float, end: float) -> list[tuple[float, str]]:
        """Return the share of the axis at which each tick stands, and its label as HTML."""
        labels = self.tick_labels
        if self.ticks is not None:
            values = self.ticks.tolist()
        elif self.categories:
            values = list(self.categories.values())
            labels = list(self.categories)
        elif self.log:
            values = _round_ratios(min(start, end), max(start, end))
        else:
            values = _round_steps(min(start, end), max(start, end))
        if labels is None:
            labels = self._spelt(values)
        shares = ((self.scaled(values) - start) / (end - start)).tolist()
        return [
            (share, to_html(label, strict=True))
            for share, label in zip(shares, labels, strict=True)
            if -1e-6 <= share <= 1 + 1e-6
        ]

    def _spelt(self, values: list[float]) -> list[str]:
        if self.log and values and not 1e-3 <= min(values) <= max(values) <= 1e4:
            powers = np.log10(values).round(9)
            if (powers == powers.round()).all():
                return [f"$10^{{{power:z.0f}}}$" for power in powers]
        texts = spell_apart(values)
        if any("," in text for text in texts):  # then 5000 is written like 10,000
            texts = [re.sub(r"^(−?\d)(\d{3})$", r"\1,\2", text) for text in texts]
        return texts


def _round_steps(low: float, high: float) -> list[float]:
    """Return the multiples, from low to high, of 1, 2 or 5 times a power of ten."""
    least = (high - low) / (MOST_TICKS - 0.5)
    power = 10.0 ** math.floor(math.log10(least))
    step = next(size * power for size in (1, 2, 5, 10) if size * power >= least)
    first, last = math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9)
    return [k * step for k in range(first, last + 1)]


def _round_ratios(low: float, high: float) -> list[float]:
    """Return round values whose logarithms lie from low to high."""
    if high - low < 0.7:
        return _round_steps(10**low, 10**high)
    powers = range(math.floor(low), math.floor(high + 1e-9) + 1)
    if high - low < 2:
        return [size * 10.0**power for power in powers for size in (1, 2, 5)]
    stride = math.ceil((high - low) / (MOST_TICKS - 1))
    return [10.0**power for power in powers if power % stride == 0]
