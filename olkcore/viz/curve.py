"""A learning curve as a still picture. It needs matplotlib."""

from matplotlib.figure import Figure

from olkcore._base.checks import Array
from olkcore.viz import colours


def draw_curve(rows: Array, error: Array, baseline: Array, name: str, is_quantity: bool) -> Figure:
    """Draw a model's progressive error beside that of the best constant."""
    unit = 100
    constant = "majority class"
    measure = "mistakes so far (%)"
    if is_quantity:
        unit = 1
        constant = "the mean"
        measure = "root mean squared error so far"
    figure = Figure(figsize=(6, 3.4), dpi=150, layout="constrained")
    ax = figure.subplots()
    ax.plot(rows, unit * error, color=colours.OURS, label=name)
    ax.plot(rows, unit * baseline, color=colours.BASELINE, label=constant)
    ax.set(xlabel="rows seen", ylabel=measure, xlim=(0, rows[-1]), ylim=(0, None))
    ax.legend()
    return figure
