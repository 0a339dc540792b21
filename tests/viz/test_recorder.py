"""The recorder against matplotlib: the same drawing must put the same ink in the same places."""

import re
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.path import Path
from scipy.spatial.distance import cdist

from olkcore.viz import colours, plot_boundary, plot_classes, plot_spread
from olkcore.viz._drawing.marks import GRID
from olkcore.viz._drawing.panel import to_panel
from olkcore.viz._drawing.picture import new_axes
from olkcore.viz._drawing.recorder import Recorder
from olkcore.viz.style import style

x = np.linspace(1, 4, 7)
y = np.array([3, 1, 4, 1.5, 5, 9, 2.6])
grid = np.linspace(-2, 2, 23), np.linspace(-1, 3, 17)
hills = np.sin(2 * grid[0]) * np.cos(1.3 * grid[1][:, None]) + 0.2 * grid[0]

DRAWINGS = {
    "line": lambda ax: ax.plot(x, y),
    "heights alone": lambda ax: ax.plot(y, "g--"),
    "series": lambda ax: ax.plot(pd.Series(y, index=10 * x)),
    "columns": lambda ax: ax.plot(x, np.c_[y, 2 * y]),
    "markers": lambda ax: (ax.plot(x, y, "^"), ax.plot(x, y + 1, "o", c=colours.OURS)),
    "gap": lambda ax: ax.plot(x, np.where(x == 2.5, np.nan, y)),
    "one point": lambda ax: ax.plot(2, 3, "s"),
    "steps": lambda ax: [ax.step(x, y, where=where) for where in ("pre", "post", "mid")],
    "logarithms": lambda ax: ax.loglog(x, 10**y),
    "scatter": lambda ax: ax.scatter(x, y, s=10 * y, marker="D"),
    "error bars": lambda ax: ax.errorbar(x, y, y / 4, fmt="o"),
    "rules": lambda ax: (ax.hlines([1, 2], 0, [3, 4]), ax.vlines(x, 0, y, colors=colours.OTHER)),
    "across": lambda ax: (ax.plot(x, y), ax.axhline(12), ax.axvline(2, color="k")),
    "spans": lambda ax: (ax.plot(x, y), ax.axhspan(2, 3), ax.axvspan(2, 3, color=colours.WASH)),
    "polygon": lambda ax: ax.fill(x, y),
    "band": lambda ax: ax.fill_between(x, y, y + 2),
    "spread": lambda ax: plot_spread(ax, x, [y, y**1.2], color=colours.OURS),
    "classes": lambda ax: plot_classes(ax, np.c_[x, y], y - 2.8, edgecolors="none"),
    "bars": lambda ax: ax.bar(list("abc"), [1, -2, 3], 0.5, color=["k", "r", "k"]),
    "stacked bars": lambda ax: (ax.bar(x, y, 0.3), ax.bar(x, x, 0.3, bottom=y)),
    "level bars": lambda ax: (ax.barh(list("ab"), [1, 2]), ax.invert_yaxis()),
    "stairs": lambda ax: ax.stairs(y[1:], x),
    "one limit": lambda ax: (ax.plot(x, y), ax.set_ylim(bottom=-4), ax.set(xlim=(5, 0))),
    "contours": lambda ax: ax.contour(*grid, hills, [-0.45, 0.1, 0.65], colors="k"),
}


def both(draw):
    """Return the recorder's panel, and matplotlib's axes."""
    recorder = Recorder()
    draw(recorder)
    with style():
        ax = new_axes()
        draw(ax)
        ax.figure.draw_without_rendering()
    return to_panel(recorder), ax


def colour_of(element):
    return re.search(r"light-dark\((#\w+)", element.get("style"))[1].lower()


def outlines(path):
    """Return the pieces of an SVG path, in shares of the panel."""
    pieces = path.get("d").replace("z", "").split("M")[1:]
    return [[0, 1] + [1, -1] * np.array(p.split(), float).reshape(-1, 2) / GRID for p in pieces]


def our_ink(panel):
    """Return the corners of the shapes and the centres of the markers, by colour."""
    svg = ElementTree.fromstring(f"<div>{panel['drawing']}</div>").find("svg")
    ink = {}
    for path in svg.find("svg"):
        ink.setdefault(colour_of(path), []).extend(np.vstack(outlines(path)))
    for group in svg.findall("g"):
        for symbol in group:
            left, top = map(float, re.findall(r"([\d.]+)%", str(symbol.attrib)))
            ink.setdefault(colour_of(group), []).append([left / 100, 1 - top / 100])
    return ink


def their_ink(ax):
    ink = {}

    def note(colour, transform, points):
        shares = (transform - ax.transAxes).transform(points)
        ink.setdefault(to_hex(colour), []).extend(shares[np.isfinite(shares).all(axis=1)])

    def corners(path):
        return path.vertices if path.codes is None else path.vertices[path.codes != Path.CLOSEPOLY]

    for line in ax.lines:
        note(line.get_color(), line.get_transform(), corners(line.get_path()))
    for patch in ax.patches:
        colour = patch.get_facecolor() if patch.get_fill() else patch.get_edgecolor()
        note(colour, patch.get_transform(), corners(patch.get_path()))
    for shapes in ax.collections:
        colour = [*shapes.get_facecolor(), *shapes.get_edgecolor()][0]
        if isinstance(shapes, PathCollection):
            note(colour, ax.transData, np.asarray(shapes.get_offsets()))
        else:
            note(colour, ax.transData, np.vstack([corners(path) for path in shapes.get_paths()]))
    return ink


@pytest.mark.parametrize("name", DRAWINGS)
def test_the_ink_is_where_matplotlib_puts_it(name):
    panel, ax = both(DRAWINGS[name])
    ours = our_ink(panel)
    with style():  # which gives a default colour its meaning
        theirs = their_ink(ax)
    assert ours.keys() == theirs.keys()
    for colour, points in ours.items():
        distances = cdist(points, theirs[colour])
        assert distances.min(axis=0).max() < 1e-3
        assert distances.min(axis=1).max() < 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_filled_contours_cover_what_matplotlibs_do(seed):
    rng = np.random.default_rng(seed)
    z = np.sin(rng.normal() + rng.uniform(1, 2) * grid[0]) * np.cos(rng.normal() + grid[1][:, None])
    fills = [colours.NEGATIVE, colours.POSITIVE, colours.OURS]
    panel, ax = both(lambda ax: ax.contourf(*grid, z, [-2, -0.3, 0.4, 0.8], colors=fills))
    probes = rng.random((3000, 2))

    def covered(rings):
        return sum(Path(ring).contains_points(probes).astype(int) for ring in rings) % 2

    paths = ElementTree.fromstring(panel["drawing"]).find("svg")
    assert [colour_of(path) for path in paths] == [fill.lower() for fill in fills]
    for ours, theirs in zip(paths, ax.collections[0].get_paths(), strict=True):
        rings = theirs.to_polygons(ax.transData - ax.transAxes)
        assert covered(rings).mean() > 0.05
        assert np.mean(covered(outlines(ours)) != covered(rings)) < 0.005


def test_each_side_of_a_boundary_has_its_class_colour():
    panel, _ = both(lambda ax: plot_boundary(ax, lambda X: X[:, 0] - 0.5, (-1, 1, -1, 1)))
    ink = our_ink(panel)
    assert np.array(ink[colours.POSITIVE.lower()])[:, 0].min() == pytest.approx(0.75)
    assert np.array(ink[colours.METHOD.lower()])[:, 0] == pytest.approx(0.75)


def test_an_endless_line_crosses_the_whole_panel():
    panel, _ = both(lambda ax: (ax.axline((50, 101), slope=2), ax.set(xlim=(0, 1), ylim=(0, 4))))
    ends = np.array(our_ink(panel)[colours.METHOD.lower()])
    assert 4 * ends[:, 1] == pytest.approx(1 + 2 * ends[:, 0], abs=2e-3)
    assert ends[:, 0].min() < 0 and ends[:, 0].max() > 1


@pytest.mark.parametrize(
    ("settings", "ticks"),
    [
        ({"xlim": (0, 1)}, "0 0.2 0.4 0.6 0.8 1"),
        ({"xlim": (-0.3, 0.3)}, "−0.3 −0.2 −0.1 0 0.1 0.2 0.3"),
        ({"xlim": (2001, 2004)}, "2001 2001.5 2002 2002.5 2003 2003.5 2004"),
        ({"xlim": (0, 20_000)}, "0 5,000 10,000 15,000 20,000"),
        ({"xlim": (0.5, 20), "xscale": "log"}, "0.5 1 2 5 10 20"),
        ({"xlim": (0.01, 100), "xscale": "log"}, "0.01 0.1 1 10 100"),
        ({"xlim": (1e-5, 1e-2), "xscale": "log"}, "10−5 10−4 10−3 10−2"),
    ],
)
def test_ticks_are_round_and_stand_at_their_values(settings, ticks):
    panel, ax = both(lambda ax: ax.set(**settings))
    spans = ElementTree.fromstring(f"<div>{panel['stage']}</div>").find("*[@class='olk-x-ticks']")
    assert " ".join("".join(span.itertext()) for span in spans) == ticks
    for span, tick in zip(spans, ticks.split(), strict=True):
        value = float(tick.replace("10−", "1e-").replace("−", "-").replace(",", ""))
        share, _ = (ax.transData - ax.transAxes).transform([value, 0])
        assert span.get("style") == f"--at:{share:z.2%}"


def test_text_is_escaped_and_the_legend_is_outside_the_plot():
    panel, _ = both(lambda ax: (ax.plot(x, y, label="a <b>"), ax.text(2, 3, "<i>"), ax.legend()))
    assert "a &lt;b&gt;" in panel["stage"]
    assert "&lt;i&gt;" in panel["drawing"]
    assert "&lt;b&gt;" not in panel["drawing"]
