"""How quickly the book builds, comes to life and follows the hand. All times are by the clock.

The book is built from nothing, with the runtime already fetched, and served over loopback to
headless Chromium. Each page is opened five times, in an idle tab with an empty cache, and the
median is kept. `make test` is timed with everything installed.

A move is timed from its input event until the screen's next frame after the answer has been
painted. Each slider goes to 40 random places, each row of buttons through its choices, and each
set of points is moved by 40 key presses. Moves come at random moments, so each waits on average
half of a frame, 8 ms, for the screen. A figure's time is the median of its slowest control.
"""

import gzip
import subprocess
import time
from statistics import median
from typing import Any

from playwright.sync_api import Browser, Locator

from benchmarks import browsing
from benchmarks.browsing import ALL_LIVE, LIVE_PAGES, ROOT, SITE
from benchmarks.common import target, write_table
from book._ext.browser import chromium

#: The figures that evaluate formulas, with no loop of learning and no simulation.
CLOSED_FORMS = [
    "fig-course-map",
    "fig-pa-projection",
    "fig-pa-hinge",
    "fig-pa-step",
    "fig-pam-means",
    "fig-pam-moves",
    "fig-pam-rival",
    "fig-fourier-lift",
    "fig-fourier-bumps",
    "fig-width-move",
    "fig-regret-tangent",
    "fig-regret-route",
    "fig-loss-cut",
    "fig-loss-risk",
    "fig-loss-heights",
    "fig-loss-drawn",
    "fig-loss-jensen",
    "fig-loss-comparison",
    "fig-svm-pieces",
    "fig-svm-round",
    "fig-svm-ties",
    "fig-svm-readings",
    "fig-rates-decomposition",
    "fig-rates-approximation",
    "fig-gibbs-forget",
    "fig-gibbs-square",
    "fig-gibbs-objective",
    "fig-gibbs-balls",
    "fig-gibbs-underflow",
    "fig-unlearning-ellipse",
    "fig-unlearning-digits",
    "fig-convex-chord",
    "fig-convex-jensen",
    "fig-convex-strong",
    "fig-convex-envelope",
    "fig-convex-dual",
    "fig-convex-kkt",
    "fig-rkhs-shadow",
    "fig-rkhs-sections",
    "fig-rkhs-spectrum",
    "fig-prob-lemma",
    "fig-entropy-mean",
    "fig-entropy-density",
    "fig-entropy-gaussian",
    "fig-entropy-tangent",
]

WATCH_THE_START = """new MutationObserver(() => {
  if (document.querySelector("[data-state=live]")) window.liveAt ??= performance.now();
}).observe(document, { subtree: true, attributeFilter: ["data-state"] })"""
FIRST_PAINT = "performance.getEntriesByName('first-contentful-paint')[0].startTime"

TIME_MOVES = """async (figure) => {
  const pause = (milliseconds) => new Promise((done) => setTimeout(done, milliseconds));
  const answered = () => new Promise((done) => {
    const watcher = new MutationObserver(() => {
      if (figure.ariaBusy === "false") done(watcher.disconnect());
    });
    watcher.observe(figure, { attributeFilter: ["aria-busy"] });
  });
  const painted = () => new Promise((done) => requestAnimationFrame(() => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = done;
    port2.postMessage(null);
  }));
  const input = (element) => element.dispatchEvent(new Event("input", { bubbles: true }));

  const controls = [];
  for (const slider of figure.querySelectorAll("[type=range]")) {
    controls.push(() => {
      slider.value = +slider.min + Math.random() * (slider.max - slider.min);
      input(slider);
    });
  }
  for (const row of figure.querySelectorAll(".olk-control:not(.olk-hint) .olk-choices")) {
    const radios = row.querySelectorAll("input");
    controls.push((k) => radios[(k + 1) % radios.length].dispatchEvent(
      new Event("input", { bubbles: true })));
  }
  for (const layer of figure.querySelectorAll(".olk-handles")) {
    const keys = { xy: "Right Up Left Down", x: "Right Left", y: "Up Down" }[layer.dataset.move];
    const arrows = keys?.split(" ").flatMap((key) => Array(10).fill(`Arrow${key}`)) ?? ["Enter"];
    controls.push((k) => layer.dispatchEvent(
      new KeyboardEvent("keydown", { key: arrows[k % arrows.length] })));
  }

  const times = [];
  for (const move of controls) {
    times.push([]);
    for (let k = 0; k < 40; k++) {
      await pause(17 + 17 * Math.random());
      const began = performance.now();
      const answer = answered();
      move(k);
      await answer;
      await painted();
      times.at(-1).push(performance.now() - began);
    }
    [...figure.querySelectorAll("button")].find((b) => b.textContent === "Reset").click();
    await answered();
  }
  return times;
}"""


def move_time(figure: Locator) -> float:
    """Return the median milliseconds from input to paint, for the figure's slowest control."""
    figure.scroll_into_view_if_needed()
    return max(map(median, figure.evaluate(TIME_MOVES)))


def measure_page(browser: Browser, url: str) -> tuple[float, float, dict[str, float]]:
    """Return the seconds to the first paint and to a live figure, and each figure's move time."""
    paints, starts, moves = [], [], {}
    for visit in range(5):
        with browser.new_context(viewport={"width": 1280, "height": 900}) as context:
            page = context.new_page()
            page.add_init_script(WATCH_THE_START)
            time.sleep(1.5)  # while the last tab closes and this one opens
            page.goto(url)
            page.wait_for_function(ALL_LIVE, polling=500)
            paints.append(page.evaluate(FIRST_PAINT) / 1000)
            starts.append(page.evaluate("liveAt") / 1000)
            if visit == 0:
                for figure in page.locator(".olk-explore[data-cell][data-recording]").all():
                    moves[figure.evaluate("f => f.closest('figure').id")] = move_time(figure)
    return median(paints), median(starts), moves


def minutes_to_make(*targets: str) -> float:
    began = time.perf_counter()
    subprocess.run(["make", *targets], cwd=ROOT, check=True)
    return (time.perf_counter() - began) / 60


def megabytes() -> tuple[float, float]:
    """Return the size of what Python downloads, compressed by gzip, and of the whole site."""
    live = SITE / "_static" / "live"
    runtime = [live / "worker.js", live / "olkcore.zip", *live.glob("runtime/*")]
    compressed = sum(len(gzip.compress(path.read_bytes(), 6)) for path in runtime)
    return compressed / 1e6, sum(path.stat().st_size for path in SITE.rglob("*")) / 1e6


def summary(work: str, times: dict[str, float], limit: float, unit: str) -> dict[str, str]:
    """Return a row for the worst of many times, in seconds or milliseconds."""
    digits = 1 if unit == "s" else 0
    within = sum(value <= limit for value in times.values())
    measured = (
        f"{max(times.values()):.{digits}f} {unit} at worst, {median(times.values()):.{digits}f} "
        f"typically; {within} of {len(times)} within"
    )
    return target(work, f"≤ {limit:g} {unit}", measured, within == len(times))


def main() -> None:
    testing = minutes_to_make("test")
    minutes = minutes_to_make("clean", "html")
    runtime, site = megabytes()
    rows: list[dict[str, Any]] = []
    paints: dict[str, float] = {}
    starts: dict[str, float] = {}
    moves: dict[str, float] = {}
    with chromium() as browser, browsing.book_server(SITE) as address:
        for name in LIVE_PAGES:
            paints[name], starts[name], times = measure_page(browser, f"{address}book/{name}.html")
            moves |= times
            for figure, milliseconds in times.items():
                kind = "closed form" if figure in CLOSED_FORMS else "computed"
                rows.append(
                    {"page": name, "figure": figure, "kind": kind, "ms": round(milliseconds)}
                )

    write_table("book_speed", rows)
    write_table(
        "book_speed_targets",
        [
            summary("Input to paint, every live figure", moves, 50, "ms"),
            summary("Input to paint, closed forms", {k: moves[k] for k in CLOSED_FORMS}, 16, "ms"),
            summary("Opening a page to its first live figure", starts, 3, "s"),
            target(
                "Opening a page to its text and first picture",
                "before Python",
                f"{max(paints.values()):.1f} s at worst",
                all(paints[name] < starts[name] for name in LIVE_PAGES),
            ),
            target("The runtime, compressed", "≤ 12 MB", f"{runtime:.1f} MB", runtime <= 12),
            target("The whole site", "≤ 60 MB", f"{site:.0f} MB", site <= 60),
            target("A clean build", "≤ 3 min", f"{minutes:.1f} min", minutes <= 3),
            target("`make test`", "≤ 5 min", f"{testing:.1f} min", testing <= 5),
        ],
    )


if __name__ == "__main__":
    main()
