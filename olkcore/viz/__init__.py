"""Figures that a reader can move, and the book's colours.

Drawing needs only NumPy, so that it runs in the page. Showing a figure in a notebook needs the
``notebook`` extra.
"""

from olkcore._base.lazy import lazy_names
from olkcore.viz import colours
from olkcore.viz._controls import Points, Slider
from olkcore.viz._explore import explore
from olkcore.viz._plots import plot_boundary, plot_classes, plot_spread, table

__all__ = [
    "Points",
    "Slider",
    "colours",
    "explore",
    "plot_boundary",
    "plot_classes",
    "plot_spread",
    "table",
]
__getattr__, __dir__ = lazy_names(__name__, {})  # style needs matplotlib
