"""A figure in a running JupyterLab, redrawn by a real kernel."""

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import ROOT, notebook_in_lab

pytestmark = pytest.mark.slow


def test_a_slider_the_mouse_and_the_keys_redraw_a_figure(browser, tmp_path):
    with notebook_in_lab(browser, ROOT / "book" / "welcome.ipynb", tmp_path) as page:
        figure = page.locator(".olk-explore").first
        readout = figure.locator(".olk-readout")
        figure.get_by_role("slider", name="forgotten k").fill("6")
        figure.get_by_role("slider", name="forgotten k").press("ArrowUp")
        expect(readout).to_contain_text("of 21 not crossed out")

        point = figure.locator(".olk-point").first
        disc = figure.locator(".olk-drawing circle").first
        point.hover()
        box = point.bounding_box()
        page.mouse.down()
        page.mouse.move(box["x"] + 100, box["y"] + 150, steps=5)
        page.mouse.up()
        point.press("ArrowRight")
        expect(figure).to_have_attribute("aria-busy", "false")
        assert disc.bounding_box()["x"] == pytest.approx(box["x"] + 104, abs=3)
        expect(point).to_be_focused()

        figure.get_by_role("button", name="Reset").click()
        expect(readout).to_contain_text("of 24 not crossed out")
        expect(figure.locator(".olk-error")).to_be_empty()
