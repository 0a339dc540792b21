"""Every live figure in CPython, from the live cells alone, at settings all over its controls."""

import functools
import re

import nbformat
import numpy as np
import pytest

from benchmarks.browsing import LIVE_PAGES, ROOT
from book._ext.chapters import live_cells
from olkcore.viz._cells import Cells
from olkcore.viz._controls import PointsControl, RangeControl
from olkcore.viz._drawing.panel import to_panel
from olkcore.viz._drawing.picture import new_axes
from olkcore.viz._drawing.recorder import Recorder
from olkcore.viz.style import style

BADLY_SPELT = re.compile(
    r"\bnan\b|\binf\b|\de\+\d|(?<![\d.,])1 (outliers|rows|points|mistakes|examples)"
)


@functools.cache
def figures_of(page):
    cells = live_cells(nbformat.read(ROOT / "book" / f"{page}.ipynb", 4))
    runner = Cells([cell.source for cell in cells])
    return [runner.figure(k) for k, cell in enumerate(cells) if "mystnb" in cell.metadata]


def anywhere(control, panels, rng):
    """Return a setting that a reader could make. Half of them are at an end."""
    if isinstance(control, RangeControl):
        return rng.choice([*control.extremes(), *rng.choice(control.stops(40), 2)]).item()
    if not isinstance(control, PointsControl):
        return int(rng.integers(len(control.values)))
    rows = np.array(control.start)
    if control.points.add:
        rows = np.resize(rows, (rng.choice([2, 5, 120]), 4))
    moved = rng.random(len(rows)) < rng.choice([0.1, 1])
    for column, axis in enumerate("xy"):
        scale = panels[control.points.panels[0]][axis]
        values = scale["start"] + rng.uniform(-0.3, 1.3, len(rows)).clip(0, 1) * (
            scale["end"] - scale["start"]
        )
        if axis in control.points.move:
            rows[moved, column] = (10**values if scale["log"] else values)[moved]
    changed = rng.random(len(rows)) < rng.choice([0.1, 0.5, 1])
    if control.points.marked is not None:
        rows[changed, 3] = 1
    else:
        rows[changed, 2] = 1
    return rows.tolist()


def bars_are_whole(ax, panel):
    walls = {"x": ax.x.walls, "y": ax.y.walls}
    for mark in ax.marks:
        is_bars = len(mark.x) % 5 == 0 and mark.x.size and np.isnan(mark.x[4::5]).all()
        for axis in "xy" if is_bars and getattr(mark, "closed", False) else "":
            top = np.nanmax(getattr(ax, axis).scaled(getattr(mark, axis)))
            if walls[axis] and top > max(panel[axis]["start"], panel[axis]["end"]) + 1e-9:
                return False
    return True


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("page", LIVE_PAGES)
def test_a_figure_can_be_drawn_wherever_the_reader_takes_it(page):
    rng = np.random.default_rng(0)
    for figure in figures_of(page):
        first = figure.frame(figure.start)["panels"]
        for _ in range(20):
            settings = [anywhere(control, first, rng) for control in figure.controls]
            axes = [Recorder() for _ in first]
            readout = figure.draw(axes, settings)
            where = figure.alt, settings
            assert readout and not BADLY_SPELT.search(readout), (readout, where)
            assert all(bars_are_whole(ax, to_panel(ax)) for ax in axes), where


@pytest.mark.parametrize("page", LIVE_PAGES)
def test_matplotlib_takes_the_same_cell_and_sets_the_same_stage(page):
    for figure in figures_of(page):
        panels, readout = figure.render(figure.start)
        assert not figure.needs_matplotlib, figure.alt
        with style():
            axes = [new_axes() for _ in panels]
            assert figure.draw(axes, figure.start) == readout
        for ax, panel in zip(axes, panels, strict=True):
            for axis, limits in ("x", ax.get_xlim()), ("y", ax.get_ylim()):
                ends = np.log10(limits) if panel[axis]["log"] else limits
                ours = panel[axis]["start"], panel[axis]["end"]
                assert ours == pytest.approx(ends, abs=0.01 * np.ptp(ends)), figure.alt
