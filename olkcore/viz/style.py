"""The book's style, for whatever matplotlib itself draws."""

import contextlib
import threading
from collections.abc import Iterator
from typing import Any

import matplotlib
from cycler import cycler

from olkcore.viz.colours import INK, SERIES

SETTINGS: Any = {
    "font.size": 9,
    "text.color": INK,
    "figure.facecolor": "white",
    "axes.facecolor": "white",
    "axes.prop_cycle": cycler(color=SERIES),
    "axes.edgecolor": "#777777",
    "axes.labelcolor": INK,
    "axes.formatter.min_exponent": 4,  # logarithmic axes say 0.01 and 100
    "axes.labelpad": 3,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 9.5,
    "axes.titley": 1.0,  # fixed, which spares a costly search on every frame
    "xtick.color": "#777777",
    "ytick.color": "#777777",
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 8.5,
    "ytick.labelsize": 8.5,
    "grid.color": "#E4E4E4",
    "lines.linewidth": 1.7,
    "lines.markersize": 4.5,
    "legend.fontsize": 8,
    "legend.framealpha": 0.85,
    "legend.edgecolor": "none",
    "legend.handlelength": 1.7,
    "legend.labelspacing": 0.3,
    "legend.borderaxespad": 0.3,
    "legend.columnspacing": 1.0,
    "image.cmap": "cividis",
}


#: matplotlib's settings are global, and a figure may be redrawn in a thread while cells run.
_LOCK = threading.RLock()


@contextlib.contextmanager
def style() -> Iterator[None]:
    """Return a context in which matplotlib draws in the book's style."""
    with _LOCK, matplotlib.rc_context(SETTINGS):
        yield
