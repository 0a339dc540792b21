"""Panels drawn by matplotlib itself, for a drawing function that is beyond the recorder."""

import io
import re
import uuid
from typing import Any

import matplotlib
import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg

from olkcore.viz._drawing.panel import Panel, Scale
from olkcore.viz.colours import DARK, themed

INCHES = (3.7, 3.0)
AXES = (0.175, 0.155, 0.785, 0.745)  # left, bottom, width, height: fixed, so nothing jitters


def new_axes() -> Axes:
    """Return the axes of an empty panel."""
    figure = matplotlib.figure.Figure(INCHES, dpi=180)
    FigureCanvasAgg(figure)
    return figure.add_axes(AXES)


def to_picture(ax: Axes) -> Panel:
    """Return the figure that holds ``ax`` as SVG, with the palette's colours themed."""
    figure: Any = ax.figure
    file = io.StringIO()
    with matplotlib.rc_context({"svg.hashsalt": "olk", "svg.fonttype": "path"}):
        figure.savefig(file, format="svg", metadata={"Date": None})
    svg = file.getvalue()
    svg = svg[svg.index("<svg") :]
    svg = re.sub(r"(?s)<metadata>.*?</metadata>|<style.*?</style>|<!--.*?-->", "", svg)
    svg = re.sub(r'(?<= id=")|(?<=href="#)|(?<=url\(#)', f"olk-{uuid.uuid4().hex[:8]}-", svg)
    svg = re.sub(r"(?<=fill: |roke: )#[0-9a-f]{6}", _themed, svg)

    corners = ax.transScale.transform(ax.transData.inverted().transform(figure.bbox.get_points()))
    (left, bottom), (right, top) = corners.tolist()
    width, height = figure.get_size_inches()
    return Panel(
        kind="picture",
        style=f"--shape:{width / height:.4f}",
        stage="",
        drawing=svg,
        x=Scale(start=left, end=right, log=ax.get_xscale() == "log"),
        y=Scale(start=bottom, end=top, log=ax.get_yscale() == "log"),
    )


def _themed(found: re.Match[str]) -> str:
    """Other colours stay as they are, since a colour map must match its bar."""
    return themed(found[0]) if found[0].upper() in DARK else found[0]
