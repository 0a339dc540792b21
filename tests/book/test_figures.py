"""Every live figure in CPython, from the live cells alone, at settings all over its controls."""

import copy
import dataclasses
import functools
import re

import nbformat
import numpy as np
import pytest

from benchmarks.browsing import LIVE_PAGES, ROOT
from book._ext.chapters import live_cells
from olkcore.viz import Slider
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


@pytest.mark.parametrize("page", LIVE_PAGES)
def test_a_count_whose_range_is_widened_is_not_silently_cut_short(page):
    """Beyond its old end a slider must draw something new, say why not, or raise an error."""
    for original in figures_of(page):
        for k, control in enumerate(original.controls):
            if not isinstance(control, RangeControl) or not isinstance(control.slider.step, int):
                continue
            if control.name == "copies":  # by its old end, more copies of a row change nothing
                continue
            low, high = control.extremes()
            figure = copy.copy(original)
            figure.controls = list(original.controls)
            figure.controls[k] = dataclasses.replace(control, slider=Slider(low, 2 * high, step=1))
            pictures = []
            for value in high, high + 2 * max(1, high // 20):
                settings = [*figure.start[:k], value, *figure.start[k + 1 :]]
                try:
                    pictures.append(figure.frame(settings)["panels"])
                except IndexError:
                    pictures.append(None)
            assert pictures[0] != pictures[1], (figure.alt, control.name)


def edited(page, old, new):
    """Return a live figure before and after an edit to its cell."""
    cells = live_cells(nbformat.read(ROOT / "book" / f"{page}.ipynb", 4))
    sources = [cell.source for cell in cells]
    (k,) = (k for k, source in enumerate(sources) if old in source)
    runner = Cells(sources)
    return runner.figure(k), runner.figure(k, sources[k].replace(old, new))


@pytest.mark.parametrize(
    ("page", "old", "new", "readout"),
    [
        ("05_regret", "ROUNDS = 600", "ROUNDS = 10_000", r"B is \d{4} "),
        ("07_loss", "5.5, 6)", "5.5, 3)", "robust cut, at .*, gets 3 wrong"),
        ("07_loss", "lambda r: (1 - r) ** 2", "lambda r: max(0, 1 - r) ** 2", r"up to 0\.10"),
        ("08_robust_svm", "make_gaussians(36,", "make_gaussians(60,", r"Outliers: \d+ of 67"),
        ("08_robust_svm", "random_state=10", "random_state=3", r"Outliers: \d+ of 43"),
    ],
)
def test_an_edit_gives_the_new_figure(page, old, new, readout):
    before, after = (figure.frame(figure.start) for figure in edited(page, old, new))
    assert re.search(readout, re.sub("<.*?>", "", after["readout"]))
    assert after["panels"] != before["panels"]
