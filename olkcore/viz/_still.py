"""A figure's starting frame as a PNG, for notebooks that are read with no kernel."""

import base64
import contextlib
import io

import matplotlib.figure
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.layout_engine import ConstrainedLayoutEngine

from olkcore.viz._figure import Figure
from olkcore.viz.style import style

INCHES = 7  # across, for any number of panels
METADATA: dict[str, int | str] = {"width": 740}  # pixels on the screen
HEIGHTS = {1: 3.3, 2: 3.2, 3: 2.9}  # of a row, in inches, by its number of panels
LETTERS = 110  # of a legend, that fit across the picture


def still_png(figure: Figure) -> str:
    """Return the picture in base 64, as notebooks store it."""
    columns = figure.n_panels if figure.n_panels in HEIGHTS else 2
    rows = -(-figure.n_panels // columns)
    file = io.BytesIO()
    said = io.StringIO()  # once already, when the figure itself was drawn
    with style(), contextlib.redirect_stdout(said), contextlib.redirect_stderr(said):
        size = INCHES, rows * HEIGHTS[columns]
        layout = ConstrainedLayoutEngine(h_pad=0.09, w_pad=0.06)
        picture = matplotlib.figure.Figure(size, dpi=150, layout=layout)
        FigureCanvasAgg(picture)
        axes = [picture.add_subplot(rows, columns, k + 1) for k in range(figure.n_panels)]
        figure.draw(axes, figure.start)
        for ax in axes:
            _raise_legend(ax, LETTERS // columns)
        picture.savefig(file, format="png")
    return base64.b64encode(file.getvalue()).decode()


def still_words(figure: Figure, readout: str) -> str:
    """Return the readout, after the values at which the picture was drawn."""
    pairs = zip(figure.controls, figure.texts(figure.start), strict=True)
    values = ", ".join(f"{control.label} = {text}" for control, text in pairs if text)
    return f"At {values}. {readout}" if values else readout


def _raise_legend(ax: Axes, letters: int) -> None:
    """Stand the legend between the title and the plot, as in the moving figure."""
    handles, labels = ax.get_legend_handles_labels()
    if ax.get_legend() is None or not labels:
        return
    entries = dict(zip(labels, handles, strict=True))  # each label once
    widest = max(len(label) for label in entries) + 6  # with its swatch
    ax.legend(
        entries.values(),
        entries.keys(),
        title=ax.get_title(),
        loc="lower center",
        bbox_to_anchor=(0.5, 1),
        ncols=max(1, letters // widest),
    )
    ax.set_title("")
