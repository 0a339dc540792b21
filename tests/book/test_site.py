"""The built book's figures, opened from disk, as a reader with no server and no network would."""

import re

import pytest
from playwright.sync_api import expect

import olkcore
from benchmarks.book_speed import megabytes
from benchmarks.browsing import NOTEBOOKS, PAGES, SITE
from olkcore.viz.colours import DARK

pytestmark = pytest.mark.slow

UNTYPESET = r"""() => {
  const bad = [...document.querySelectorAll(".math")].filter((m) =>
    !m.querySelector("mjx-container") || m.querySelector("mjx-merror, [mathcolor=red]"));
  const prose = document.querySelector("article").cloneNode(true);
  prose.querySelectorAll("pre, code, script, .math").forEach((element) => element.remove());
  return [...bad.map((m) => m.textContent), ...prose.textContent.match(/\$\$|\\[a-z]{2,}/g) ?? []];
}"""

# Takes each control to its ends, or through its choices. Lists those that drew only one picture,
# any error, and any words that leave the column or lie on others.
FAULTS = """async () => {
  const faults = new Set();
  const overlap = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
    && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 3;
  const inspect = (figure, name) => {
    const error = figure.querySelector(".olk-error").textContent;
    if (error) faults.add(`${name}: ${error}`);
    const column = figure.getBoundingClientRect();
    const words = [...figure.querySelectorAll(".olk-text, .olk-x-ticks > *, .olk-y-ticks > *")];
    const boxes = words.map((word) => {
      const range = new Range();
      range.selectNodeContents(word);
      return range.getBoundingClientRect();
    });
    boxes.forEach((box, k) => {
      const text = words[k].textContent;
      const isOutside = box.left < column.left - 8 || box.right > column.right + 8;
      const isCovered = boxes.slice(0, k).some((other) => overlap(box, other));
      if (isOutside) faults.add(`${name}: ${text} sticks out`);
      if (isCovered) faults.add(`${name}: ${text} is covered`);
    });
  };
  for (const figure of document.querySelectorAll(".olk-explore")) {
    const name = figure.closest("figure").id;
    inspect(figure, name);
    for (const control of figure.querySelectorAll(".olk-control:not(.olk-hint)")) {
      const slider = control.querySelector("[type=range]");
      const radios = [...control.querySelectorAll("[type=radio]")];
      const start = control.querySelector("[type=range], :checked").value;
      const pictures = new Set();
      for (const value of [...(slider ? [slider.min, slider.max] : radios.keys()), start]) {
        if (slider) slider.value = value; else radios[value].checked = true;
        (slider ?? radios[value]).dispatchEvent(new Event("input", { bubbles: true }));
        while (figure.ariaBusy === "true") await new Promise((next) => setTimeout(next));
        pictures.add([...figure.querySelectorAll(".olk-drawing")].map((d) => d.innerHTML).join());
        inspect(figure, name);
      }
      if (pictures.size < 2) faults.add(`${name}: ${control.firstChild.textContent} is dead`);
    }
  }
  return [...faults];
}"""


@pytest.fixture
def visit(browser):
    """Open a page from disk. Any outside request, missing file or error fails the test."""
    faults = []

    def open_page(name, width=390):
        page = context.new_page()
        page.on("request", lambda r: r.url.startswith(("file:", "data:")) or faults.append(r.url))
        page.on("console", lambda message: message.type != "error" or faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.set_viewport_size({"width": width, "height": 844})
        page.goto((SITE / "book" / f"{name}.html").as_uri())
        page.evaluate("document.fonts.ready")
        return page

    with browser.new_context() as context:
        yield open_page
    assert not faults


@pytest.mark.parametrize("name", PAGES)
def test_a_page_is_typeset_and_names_its_version(visit, name):
    page = visit(name)
    assert page.evaluate(UNTYPESET) == []
    expect(page.get_by_text(f"Built with olkcore {olkcore.__version__}")).to_be_attached()


@pytest.mark.parametrize("width", [390, 1280])
@pytest.mark.parametrize("name", [path.stem for path in NOTEBOOKS])
def test_the_recorded_stops_work_say_what_they_are_and_are_legible(visit, name, width):
    page = visit(name, width)
    assert page.evaluate(FAULTS) == []
    assert page.locator(".olk-panel[data-kind=picture]").count() == 0
    for figure in page.locator(".olk-explore[data-recording]").all():
        expect(figure.locator(".olk-status")).to_contain_text("Recorded stops")


def test_a_key_moves_from_stop_to_stop(visit):
    slider = visit("welcome").get_by_role("slider", name="θ")
    for key, stop in (
        ("ArrowRight", "0.5"),
        ("ArrowRight", "1"),
        ("ArrowRight", "1"),
        ("ArrowLeft", "0.5"),
    ):
        slider.press(key)
        expect(slider).to_have_attribute("aria-valuetext", stop)


def test_play_runs_a_slider_to_its_end(visit):
    figure = visit("00_tour").locator("#fig-tour-width")
    play = figure.get_by_role("button", name="Play")
    play.click()
    expect(figure.locator(".olk-readout")).to_contain_text("the first 100 guesses")
    expect(play).to_have_attribute("aria-pressed", "false")
    expect(figure.locator(".olk-readout")).to_contain_text("the first 600 guesses")


def test_the_page_and_the_figures_share_one_palette():
    palette = {(light.lower(), dark.lower()) for light, dark in DARK.items()}
    hues = {light for light, _ in palette}
    for sheet in "layout.css", "live/page.css":
        text = (SITE / "_static" / sheet).read_text().lower()
        text = re.sub(r"#(\w)(\w)(\w)\b", r"#\1\1\2\2\3\3", text)
        pairs = set(re.findall(r"light-dark\((#\w+), ?(#\w+)\)", text))
        assert len(pairs & palette) >= 5
        assert {pair for pair in pairs if pair[0] in hues} <= palette


def test_the_site_is_under_60_megabytes_and_the_runtime_under_12_compressed():
    runtime, site = megabytes()
    assert runtime < 12
    assert site < 60
