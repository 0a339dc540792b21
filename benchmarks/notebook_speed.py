"""How soon a reader's notebook answers. All times are by the clock.

Each copy that opens with a live figure is opened three times, in a new JupyterLab as ``make lab``
starts it, and the median is kept. Numba and matplotlib have empty caches each time, so every loop
is compiled and the fonts are listed. The time runs from "Run All" until the first slider has been
moved and its new frame is on the screen, while the later cells still run. Once they have all run,
the first figure's moves are timed as in ``book_speed``.
"""

import tempfile
import time
from pathlib import Path
from statistics import median

import nbformat
from playwright.sync_api import Browser

from benchmarks import lab
from benchmarks.book_speed import move_time, summary
from benchmarks.browsing import LABS, NOTEBOOKS
from benchmarks.common import write_table
from book._ext.browser import chromium

#: Moves the first slider as soon as there is one, and notes when a new picture has been painted.
WATCH_THE_FIRST_SLIDER = """async () => {
  const deadline = performance.now() + 120_000;
  const nextFrame = () => {
    if (performance.now() > deadline) throw new Error("The first slider never answered.");
    return new Promise(requestAnimationFrame);
  };
  const find = () => document.querySelector(".olk-explore [type=range]:enabled");
  while (!find()) await nextFrame();
  const slider = find();
  const value = slider.nextElementSibling; // which Python spells, as part of the frame
  const before = value.textContent;
  slider.value = slider.value === slider.min ? slider.max : slider.min;
  slider.dispatchEvent(new Event("input", { bubbles: true }));
  while (before === value.textContent) await nextFrame();
  await nextFrame();
}"""


def opens_with_a_live_figure(path: Path) -> bool:
    """A lab's figure waits for the reader's code, and the guide's has no slider."""
    figures = [cell for cell in nbformat.read(path, 4).cells if "mystnb" in cell.metadata]
    return "live" in figures[0].metadata.tags and path.stem not in [*LABS, "course"]


def measure(browser: Browser, name: str, home: Path) -> tuple[float, float, float]:
    """Return the seconds to the first slider and to the last cell, and a move's milliseconds."""
    empty = {"NUMBA_CACHE_DIR": str(home / "numba"), "MPLCONFIGDIR": str(home / "matplotlib")}
    with lab.jupyterlab(browser, home, **empty) as page:
        lab.open_notebook(page, name)
        time.sleep(3)  # while the formulas are typeset
        began = time.perf_counter()
        lab.start_all_cells(page)
        lab.show_cell(page, "Slider(")
        page.evaluate(WATCH_THE_FIRST_SLIDER)
        first = time.perf_counter() - began
        lab.wait_for_all_cells(page)
        last = time.perf_counter() - began
        return first, last, move_time(page.locator(".olk-explore").first)


def main() -> None:
    firsts, moves, rows = {}, {}, []
    with chromium() as browser:
        for name in (path.stem for path in NOTEBOOKS if opens_with_a_live_figure(path)):
            runs = []
            for _ in range(3):
                with tempfile.TemporaryDirectory() as home:
                    runs.append(measure(browser, name, Path(home)))
            firsts[name], last, moves[name] = map(median, zip(*runs, strict=True))
            rows.append(
                {
                    "notebook": name,
                    "first slider (s)": round(firsts[name], 1),
                    "every cell (s)": round(last),
                    "move (ms)": round(moves[name]),
                }
            )
    write_table("notebook_speed", rows)
    write_table(
        "notebook_speed_targets",
        [
            summary("Run All to the first working slider", firsts, 5, "s"),
            summary("Input to paint, each notebook's first figure", moves, 100, "ms"),
        ],
    )


if __name__ == "__main__":
    main()
