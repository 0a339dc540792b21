"""Every live figure of the built book, driven in Chromium and checked against CPython."""

import functools
import json
import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

from benchmarks.browsing import LIVE_PAGES
from olkcore.viz._cells import Cells
from olkcore.viz._drawing.marks import GRID

pytestmark = pytest.mark.slow

AS_PARSED = """([figure, frame]) => {
  const parsed = (html) => Object.assign(document.createElement("div"), { innerHTML: html });
  const parts = (selector) => [...figure.querySelectorAll(selector)].map((part) => part.innerHTML);
  return {
    error: figure.querySelector(".olk-error").textContent,
    readouts: [...parts(".olk-readout"), parsed(frame.readout).innerHTML],
    shown: parts(".olk-drawing"),
    wanted: frame.panels.map((panel) => parsed(panel.drawing).innerHTML),
  };
}"""


def numbers(drawing):
    drawing = re.sub(r"olk-head-\d+", "", drawing)
    return np.array(re.findall(r"-?\d+\.?\d*", drawing), dtype=float)


def check(figure, twin):
    """Require the page to show what CPython draws at the settings in the figure's link."""
    expect(figure).to_have_attribute("aria-busy", "false")
    query = parse_qs(urlsplit(figure.get_by_role("link").get_attribute("href")).query)
    settings = [json.loads(query[c.name][0]) if c.name in query else c.start for c in twin.controls]
    frame = twin.frame(settings)
    page = figure.page.evaluate(AS_PARSED, [figure.element_handle(), frame])
    where = f"{query['figure']} at {twin.describe(settings)}"
    assert page["error"] == "", where
    assert page["readouts"][0] == page["readouts"][1], where
    if "may vary by computer" in frame["readout"]:  # a chaotic run, as the reader is told
        return tuple(page["shown"])
    for shown, wanted in zip(page["shown"], page["wanted"], strict=True):
        np.testing.assert_allclose(numbers(shown), numbers(wanted), atol=GRID / 2000, err_msg=where)
    return tuple(page["shown"])


def moves_of(row):
    """Yield after each way of changing a slider or a row of buttons."""
    for slider in row.get_by_role("slider").all():
        for key in "Home", "PageUp", "End":
            yield slider.press(key)
    for radio in row.get_by_role("radio").all():
        yield radio.check()


def drag_a_point(figure, control):
    """Drag the first point towards the middle of its panel, or click it if it cannot move."""
    point = figure.get_by_role("button", name=f"{control['label']}: point 1 of").first
    point.hover(force=True)
    box, plot = point.bounding_box(), point.locator("..").bounding_box()
    figure.page.mouse.down()
    if control["move"]:
        target = [
            box[axis] + 13 + np.copysign(37, plot[axis] + plot[size] / 2 - box[axis] - 13)
            for axis, size in (("x", "width"), ("y", "height"))
        ]
        figure.page.mouse.move(*target, steps=2)
    figure.page.mouse.up()
    yield


@pytest.mark.parametrize("name", LIVE_PAGES)
def test_every_control_changes_the_picture_to_what_cpython_draws(read, name):
    page = read(name)
    cells = Cells(json.loads(page.locator("#olk-cells").text_content()))
    figures = page.locator(".olk-explore[data-cell][data-recording]").all()
    assert figures
    for figure in figures:
        checked = functools.partial(
            check, figure, cells.figure(int(figure.get_attribute("data-cell")))
        )
        start = checked()
        spec = json.loads(figure.locator(".olk-figure").get_attribute("data-spec"))
        for control, row in zip(
            spec["controls"], figure.locator(".olk-control").all(), strict=True
        ):
            moves = drag_a_point(figure, control) if control["kind"] == "points" else moves_of(row)
            assert {checked() for _ in moves} != {start}, f"{control['name']} changes nothing"
            figure.get_by_role("button", name="Reset").click()
            assert checked() == start


@pytest.mark.parametrize(
    ("name", "symbols"),
    [("03_fourier", "D"), ("07_loss", "θs"), ("08_robust_svm", "θsλ"), ("10_gibbs", "λ")],
)
def test_the_books_symbols_have_continuous_sliders(read, name, symbols):
    page = read(name, live=False)
    for symbol in symbols:
        named = re.compile(rf"(^|\s){symbol}0?$")
        slider = page.locator(".olk-explore[data-cell]").get_by_role("slider", name=named).first
        assert slider.evaluate("s => (s.max - s.min) / (s.step || 1)") >= 99
