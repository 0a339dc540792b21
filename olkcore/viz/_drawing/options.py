"""What the recorder's drawing methods share: the spellings of options, labels and order."""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from olkcore.viz._drawing.marks import Mark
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


def short(options: dict[str, Any]) -> dict[str, Any]:
    return {SHORT.get(name, name): value for name, value in options.items()}


def draws(method: Callable[..., Sequence[Mark]]) -> Callable[..., Any]:
    """Give a method that makes marks the options that every one of them takes."""

    @functools.wraps(method)
    def draw(
        self: Stage, *args: Any, label: Any = None, zorder: Any = None, **options: Any
    ) -> list[Mark]:
        marks = list(method(self, *args, **short(options)))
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
