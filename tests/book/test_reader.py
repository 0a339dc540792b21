"""What a reader can do with a live figure, and what is left when Python is not there."""

import re

import pytest
from playwright.sync_api import expect

from benchmarks.browsing import ALL_LIVE, ROOT, SITE, first_figure

pytestmark = pytest.mark.slow

PHONE = {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True}
CELL = """from olkcore.viz import Slider, explore
def draw(ax, a=1):
    ax.plot([0, 1], [0, a])
    ax.set(xlabel="my own axis", ylim=(0, 2))
    while a == 2:
        pass
    return f"<b>{1 / a:.3f}"
explore(draw, a=Slider(0, 2))"""
SLOW_FRAMES = """import time
from olkcore.viz import explore
drawn = set()
def draw(ax, a=0):
    ready = time.monotonic() + 1.5 * (a == 1)
    while time.monotonic() < ready:
        pass
    drawn.add(a)
    return f"Drawn: {sorted(drawn)}"
explore(draw, a=range(4), play="a")"""


def press(figure, name):
    figure.get_by_role("button", name=name, exact=True).click()


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def run(figure, source):
    editor = figure.get_by_role("textbox", name="The figure's code")
    if not editor.count():
        press(figure, "Edit the code")
    editor.press("Control+a")
    figure.page.keyboard.insert_text(source)
    editor.press("Shift+Enter")


def test_the_mouse_places_flips_drags_and_removes_a_point(read):
    page = read("welcome")
    figure, readout = first_figure(page)
    plot = figure.locator(".olk-plot").last
    discs = plot.locator("circle")
    before = discs.count()
    plot.click(position={"x": 30, "y": 215})
    expect(discs).to_have_count(before + 1)
    x, y = centre(discs.last)
    page.mouse.down()
    page.mouse.move(x + 60, y - 20, steps=3)
    page.mouse.up()
    expect(figure).to_have_attribute("aria-busy", "false")
    assert centre(discs.last) == pytest.approx((x + 60, y - 20), abs=1)
    page.mouse.click(x + 60, y - 20)
    expect(discs).to_have_count(before)
    expect(readout).to_contain_text("of 25 not")
    press(figure, "Remove the ringed one")
    expect(readout).to_contain_text("of 24 not")


def test_the_keyboard_does_the_same(read):
    page = read("welcome")
    figure, readout = first_figure(page)
    figure.get_by_role("button", name="Add a point").press("Enter")
    focused = page.locator(":focus")
    expect(focused).to_have_accessible_name("points: point 29 of 29, at 0, 0, label 1")
    expect(figure.get_by_text("Arrows move the point").first).to_be_visible()
    for key in "ArrowRight", "Shift+ArrowUp", "Enter":
        page.keyboard.press(key)
    expect(focused).to_have_accessible_name("points: point 29 of 29, at 0.12, 0.4, label -1")
    expect(readout).to_contain_text("of 25 not")
    page.keyboard.press("Delete")
    expect(readout).to_contain_text("of 24 not")
    page.keyboard.press("n")
    expect(focused).to_have_accessible_name(re.compile("point 1 of 28"))


def test_a_finger_drags_a_point_without_scrolling_and_a_tap_flips_it(read):
    page = read("welcome", **PHONE)
    figure, _ = first_figure(page)
    disc = figure.locator(".olk-plot").first.locator("circle").first
    disc.scroll_into_view_if_needed()
    x, y = centre(disc)
    touch = page.context.new_cdp_session(page)
    for kind, shift in ("Start", 0), ("Move", 20), ("Move", 40), ("Move", 60):
        points = [{"x": x + shift / 6, "y": y + 1.5 * shift}]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": points})
    touch.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})
    expect(figure).to_have_attribute("aria-busy", "false")
    assert centre(disc) == pytest.approx((x + 10, y + 90), abs=2)
    page.touchscreen.tap(x + 10, y + 90)
    expect(figure.locator(".olk-point").first).to_have_accessible_name(re.compile("label -1"))


def test_a_stroke_draws_a_curve(read):
    layer = read("07_loss").locator(".olk-handles[data-move=y]").first
    layer.scroll_into_view_if_needed()
    box = layer.bounding_box()
    mouse = layer.page.mouse
    mouse.move(box["x"] + 1, box["y"] + 50)
    mouse.down()
    mouse.move(box["x"] + box["width"] + 20, box["y"] + 50, steps=2)
    mouse.up()
    heights = [centre(knot)[1] for knot in layer.locator(".olk-point").all()]
    assert heights == pytest.approx([box["y"] + 50] * len(heights), abs=1)


@pytest.mark.parametrize(
    ("typed", "shown"), [("0.37", "0.37"), ("7", "1"), ("-1", "0"), ("", "0.5")]
)
def test_a_value_can_be_typed(read, typed, shown):
    figure, _ = first_figure(read("welcome"))
    slider = figure.get_by_role("slider", name="pull ρ")
    slider.press("=")
    box = figure.get_by_role("spinbutton", name="pull ρ")
    expect(box).to_have_value("0.5")
    box.fill(typed)
    box.press("Enter")
    expect(slider).to_be_focused()
    expect(figure).to_have_attribute("aria-busy", "false")
    expect(slider).to_have_attribute("aria-valuetext", shown)
    figure.locator("output").first.click()
    expect(box).to_have_value(shown)


def test_play_waits_for_slow_frames_and_skips_none(read):
    figure, readout = first_figure(read("welcome"))
    run(figure, SLOW_FRAMES)
    expect(readout).to_have_text("Drawn: [0]")
    press(figure, "Play")
    expect(readout).to_have_text("Drawn: [0, 1, 2, 3]")


def test_a_link_restores_the_sliders_and_the_points(read):
    figure, _ = first_figure(read("welcome"))
    figure.get_by_role("slider", name="θ").fill("0.37")
    figure.get_by_role("slider", name="D").press("PageDown")
    press(figure, "Add a point")
    expect(figure).to_have_attribute("aria-busy", "false")
    figure.get_by_role("link", name="Copy link").click()
    again, _ = first_figure(read(figure.page.url))
    for part in ".olk-drawing", "output", ".olk-readout":
        shown = "parts => parts.map((part) => part.innerHTML)"
        assert again.locator(part).evaluate_all(shown) == figure.locator(part).evaluate_all(shown)
    expect(again.get_by_role("slider", name="θ")).to_have_value("0.37")


@pytest.mark.parametrize("points", ["[[1,2", "[1,2,3]", '["abcd","efgh"]', "[]", "[null,{}]"])
def test_a_damaged_link_keeps_what_it_can(read, address, points):
    link = f"{address}book/welcome.html?figure=fig-welcome&theta=99&D=x&k=%22a%22&points={points}"
    figure, readout = first_figure(read(link))
    expect(figure.locator("output")).to_have_text(["0.5", "60", "1", "4"])
    expect(readout).to_contain_text("of 24 not")


def test_the_code_can_be_edited_broken_stopped_and_restored(read):
    page = read("welcome")
    figure, readout = first_figure(page)
    original = readout.text_content()
    report = figure.locator(".olk-workbench .olk-error")

    run(figure, CELL.replace("ax.plot", "ax.plto"))
    expect(report).to_contain_text("Line 3: AttributeError: ax.plto")
    expect(figure.locator(".cm-lintRange-error").first).to_be_visible()
    expect(readout).to_have_text(original)

    run(figure, "print('hello')\n" + CELL)
    expect(readout).to_have_text("<b>1.000")
    expect(figure.locator(".olk-x-label")).to_have_text("my own axis")
    expect(figure.locator(".olk-printed")).to_have_text("hello")
    figure.get_by_role("slider").fill("0")
    expect(figure.locator("> .olk-error")).to_contain_text("Line 8: ZeroDivisionError")
    figure.get_by_role("slider").fill("0.37")
    expect(readout).to_have_text("<b>2.703")
    expect(figure.locator("> .olk-error")).to_be_empty()

    page.add_script_tag(path=ROOT / "node_modules" / "axe-core" / "axe.min.js")
    for theme in "light", "dark":
        page.emulate_media(color_scheme=theme)
        found = page.evaluate("axe.run('.olk-explore').then((result) => result.violations)")
        assert [fault for fault in found if fault["impact"] in ("serious", "critical")] == []

    for endless in (
        lambda: figure.get_by_role("slider").fill("2"),
        lambda: run(figure, "while 1: 0"),
    ):
        endless()
        press(figure, "Stop")
        expect(report).to_contain_text("stopped")
        page.wait_for_function(ALL_LIVE)
        expect(readout).to_have_text(original)

    run(figure, CELL)
    expect(readout).to_have_text("<b>1.000")
    press(figure, "Restore the original")
    expect(readout).to_have_text(original)
    expect(figure.locator(".cm-content")).to_contain_text("import numpy as np")


def test_the_page_survives_a_crash_and_a_loop_behind_a_slow_run(read):
    page = read("welcome")
    figure, readout = first_figure(page)
    report = figure.locator(".olk-workbench .olk-error")
    run(figure, "import os\nos.abort()")
    expect(report).to_contain_text("stopped")
    page.wait_for_function(ALL_LIVE)

    run(figure, "import time\ntime.sleep(3)")
    run(figure, "while 1: 0")
    expect(report).to_contain_text("did not call explore")
    expect(figure.get_by_role("button", name="Stop")).to_be_visible()
    press(figure, "Restore the original")
    expect(report).to_be_empty()
    page.wait_for_function(ALL_LIVE)
    figure.get_by_role("slider", name="k").fill("17")
    expect(readout).to_contain_text("of 11 not")


@pytest.mark.parametrize("missing", ["worker.js", "*.wasm", "python_stdlib.zip", "numpy.zip"])
def test_without_python_the_stops_work_and_it_can_be_tried_again(read, missing):
    page = read("welcome", live=False, refuse=f"**/{missing}")
    figure, readout = first_figure(page)
    expect(figure.locator(".olk-status")).to_have_text("Recorded stops: Python could not start.")
    figure.get_by_role("slider", name="k").fill("17")
    expect(readout).to_contain_text("of 8 not")
    page.context.unroute_all()
    press(figure, "Try again")
    expect(readout).to_contain_text("of 11 not")
    expect(figure.locator(".olk-status")).to_contain_text("Live")


def test_a_recorded_figure_recovers_when_the_network_does(read):
    page = read("00_tour", live=False, refuse="**/_frames/**")
    figure, readout = first_figure(page)
    before = readout.text_content()
    figure.get_by_role("slider").press("End")
    expect(figure.locator("> .olk-error")).to_contain_text("could not be loaded")
    page.context.unroute_all()
    figure.get_by_role("slider").press("ArrowLeft")
    expect(readout).not_to_have_text(before)
    expect(figure.locator("> .olk-error")).to_be_empty()


def test_python_starts_only_on_pages_with_a_live_figure(read):
    assert len(read("welcome").workers) == 1
    for name in "api", "13_replication":
        page = read(name)
        page.wait_for_load_state("networkidle")
        assert page.workers == []


def test_a_figure_follows_the_theme_and_prints_its_values_in_ink(read):
    page = read("welcome", color_scheme="dark")
    figure, _ = first_figure(page)
    disc = figure.locator("circle").first
    expect(disc).to_have_css("fill", "rgb(79, 168, 224)")
    page.emulate_media(media="print")
    expect(disc).to_have_css("fill", "rgb(0, 114, 178)")
    expect(figure.locator("output").first).to_have_css("color", "rgb(34, 34, 34)")
    expect(figure.locator("output:visible")).to_have_text(["0.5", "60", "0", "4"])
    expect(figure.get_by_role("button")).to_have_count(0)


def test_the_first_picture_needs_no_javascript(browser):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto((SITE / "book" / "welcome.html").as_uri())
        figure, _ = first_figure(page)
        expect(figure.locator("circle").first).to_be_visible()
        expect(figure.get_by_role("slider").first).to_be_disabled()
        expect(figure.get_by_text("A recorded picture")).to_be_visible()
