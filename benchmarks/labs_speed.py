"""How quickly a lab's checks answer in the page. All times are by the clock.

Each lab is opened in headless Chromium with an empty cache, and worked through once Python has
started. Every step is checked three times: with its starter, with a wrong answer that no slip
explains, so that all of them are tried, and with its solution. A check is timed from the press of
its button to the screen's next frame after the verdict. The next is pressed at once, so it may wait
for the figure, which is drawn again after a check once it runs any of the reader's code.
"""

import json

from playwright.sync_api import Page

from benchmarks.book_speed import summary
from benchmarks.browsing import ALL_LIVE, LABS, SITE, book_server
from benchmarks.common import write_table
from book._ext.browser import chromium

#: Follows a solution, and moves every number of its answer a little.
SPOILER = """
def {name}(*arguments, right={name}):
    answer = right(*arguments)
    return tuple(part + 0.3 for part in answer) if isinstance(answer, tuple) else answer + 0.3"""

TIME_A_CHECK = """async (step) => {
  const began = performance.now();
  [...step.querySelectorAll("button")].find((button) => button.textContent === "Check").click();
  do await new Promise(requestAnimationFrame); while (step.dataset.state === "running");
  return [step.dataset.state, performance.now() - began];
}"""


def check_times(page: Page) -> dict[str, float]:
    """Return the milliseconds that each check of the open lab takes."""
    times = {}
    specs = json.loads(page.locator("#olk-lab").text_content() or "")["steps"]
    for spec, step in zip(specs, page.locator(".olk-step").all(), strict=True):
        for kind, text, wanted in (
            ("starter", spec["starter"], "failed"),
            ("wrong", spec["solution"] + SPOILER.format(name=spec["name"]), "failed"),
            ("solution", spec["solution"], "passed"),
        ):
            step.get_by_role("textbox").press("Control+a")
            page.keyboard.insert_text(text)
            state, milliseconds = step.evaluate(TIME_A_CHECK)
            if state != wanted:
                raise RuntimeError(f"The {kind} of {spec['name']} ended as {state}.")
            times[f"{spec['name']}, {kind}"] = milliseconds
    return times


def main() -> None:
    times: dict[str, float] = {}
    with chromium() as browser, book_server(SITE) as address:
        for name in LABS:
            with browser.new_page(viewport={"width": 1280, "height": 900}) as page:
                page.goto(f"{address}book/{name}.html")
                page.wait_for_function(ALL_LIVE)
                times |= {f"{name}, {check}": ms for check, ms in check_times(page).items()}
    write_table("labs_speed_targets", [summary("A lab's check answers", times, 1000, "ms")])


if __name__ == "__main__":
    main()
