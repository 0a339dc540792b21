"""A reader at work in the JupyterLab of `make lab`, with a real kernel."""

import re

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook
from playwright.sync_api import expect

from benchmarks import lab
from benchmarks.browsing import COPIES, first_figure
from book._ext.chapters import KERNEL
from book._ext.lab import hand_out

pytestmark = pytest.mark.slow

FIGURE = """from olkcore.viz import Slider, explore
def draw(ax, a=1):
    print("drawing", a)
    ax.plot([0, 1], [0, 1 / a])
    return f"The slope is {1 / a:g}."
explore(draw, a=Slider(0, 4))"""

WAIT = """import os, time
while not os.path.exists("go"):
    time.sleep(0.05)"""


@pytest.fixture
def page(browser, tmp_path):
    with lab.jupyterlab(browser, tmp_path) as opened:
        yield opened


@pytest.fixture
def write(page, tmp_path):
    """Open a notebook of the reader's own, with these cells."""

    def open_new(*sources):
        cells = [new_code_cell(source) for source in sources]
        notebook = new_notebook(cells=cells, metadata={"kernelspec": KERNEL})
        nbformat.write(notebook, tmp_path / "notebooks" / "mine.ipynb")
        lab.open_notebook(page, "mine")

    return open_new


def run_all(page):
    lab.start_all_cells(page)
    lab.wait_for_all_cells(page)


def command(page, name):
    page.evaluate("async (name) => void await jupyterapp.commands.execute(name)", name)


def edit_first_figure(page, old, new):
    """Unfold its cell, retype it with one change, and run it."""
    lab.show_cell(page, "explore(")
    cell = page.locator(".jp-Cell.jp-mod-active:visible")
    if (fold := cell.locator(".jp-InputPlaceholder .jp-Placeholder-content")).is_visible():
        fold.click()
    source = page.evaluate(f"{lab.NOTEBOOK}.content.activeCell.model.sharedModel.source")
    editor = cell.locator(".cm-content")
    editor.press("Control+a")
    page.keyboard.insert_text(source.replace(old, new))
    editor.press("Control+Enter")
    lab.show_cell(page, "explore(")
    return cell


def test_a_slider_the_mouse_and_the_keys_redraw_a_figure(page):
    page.get_by_role("link", name="Welcome").click()
    lab.wait_for_notebook(page, "welcome")
    run_all(page)
    figure, readout = first_figure(page)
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


def test_an_edit_gives_a_new_figure_and_a_slip_a_short_message(page, tmp_path):
    lab.open_notebook(page, "07_loss")
    run_all(page)
    _, readout = first_figure(page)
    expect(readout).to_contain_text("The hinge cut, at 0.95, gets 9 wrong")

    edit_first_figure(page, "5.5, 6)", "5.5, 3)")
    expect(readout).to_contain_text(re.compile("robust cut, at .*, gets 3 wrong"))
    run_all(page)  # no check of the prose stands in the way

    cell = edit_first_figure(page, "left.legend()", "lfet.legend()")
    message = r"^Line \d+: NameError: name 'lfet' is not defined\s+lfet.legend\(\)\s+while drawing"
    expect(cell.locator(".jp-OutputArea-output")).to_have_text(re.compile(message))

    command(page, "docmanager:save")
    mine = tmp_path / "notebooks" / "07_loss.ipynb"
    assert hand_out(COPIES, mine.parent) == [mine.name]
    assert "lfet" in mine.read_text(encoding="utf-8")


def test_a_chapter_reads_well_before_it_is_run_and_reading_is_no_change(page, tmp_path):
    lab.open_notebook(page, "07_loss")
    lab.show_cell(page, "explore(")
    expect(page.locator(".jp-mod-active .jp-RenderedImage img")).to_be_in_viewport()

    lab.show_cell(page, "Definition 7.1")
    theorem = page.locator("blockquote", has_text="Definition 7.1")
    expect(theorem.locator("mjx-container[display]")).to_be_visible()
    expect(theorem).not_to_contain_text("$")

    lab.show_cell(page, "The slope there is")
    solution = page.locator("details", has_text="The slope there is")
    expect(solution.locator("p").first).to_be_hidden()
    solution.locator("summary").click()
    expect(solution.locator("p").first).to_be_visible()

    command(page, "docmanager:save")
    assert hand_out(COPIES, tmp_path / "notebooks") == []


def test_a_link_lands_on_its_work_or_on_its_theorem_in_another_notebook(page):
    lab.open_notebook(page, "09_rates")
    work = page.locator("li", has_text="Shuhua Wang and Baohuai Sheng")
    expect(work).to_be_attached()
    page.get_by_role("link", name="2022").first.click()
    expect(work).to_be_in_viewport()

    link = page.get_by_role("link", name=re.compile(r"Theorem 7\.")).first
    theorem = page.locator("blockquote strong", has_text=link.inner_text())
    link.click()
    lab.wait_for_notebook(page, "07_loss")
    expect(theorem).to_be_in_viewport()


def test_a_figure_answers_prints_and_fails_in_place_during_run_all_and_after(page, write, tmp_path):
    def slide():
        figure.get_by_role("slider").fill("0")
        expect(figure.locator(".olk-error")).to_contain_text("Line 4: ZeroDivisionError")
        figure.get_by_role("slider").fill("4")
        expect(readout).to_have_text("The slope is 0.25.")
        expect(figure.locator(".olk-said")).to_have_text("drawing 4.0")
        expect(figure.locator(".olk-error")).to_be_empty()

    write(FIGURE, WAIT)
    figure, readout = first_figure(page)
    lab.start_all_cells(page)
    slide()
    (tmp_path / "notebooks" / "go").touch()
    lab.wait_for_all_cells(page)
    slide()


def test_a_saved_figure_outlives_its_kernel_as_a_picture(page, write):
    write(FIGURE, "pass")
    run_all(page)
    figure, readout = first_figure(page)
    picture = page.locator(".olk-stand-in img")
    expect(readout).to_have_text("The slope is 1.")
    expect(picture).to_be_hidden()
    command(page, "docmanager:save")

    page.evaluate(f"{lab.KERNEL}.restart()")
    lab.wait_for_notebook(page, "mine")
    figure.get_by_role("slider").fill("2")
    expect(figure.locator(".olk-error")).to_contain_text("Run the notebook again")

    page.on("dialog", lambda dialog: dialog.accept())
    page.reload()
    page.wait_for_function("window.jupyterapp?.restored.then(() => true)")
    lab.open_notebook(page, "mine")
    expect(picture).to_be_visible()
    expect(page.get_by_text("model not found")).to_be_hidden()
    run_all(page)
    expect(readout).to_have_text("The slope is 1.")
    expect(picture).to_be_hidden()
