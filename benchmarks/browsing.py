"""Chromium and the built site, on the loopback address. The tests use them too."""

import contextlib
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Locator, Page, sync_playwright

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build" / "html"
COPIES = SITE / "notebooks"
PAGES = re.findall(r"(?:root|file): book/(\w+)", (ROOT / "_toc.yml").read_text())
NOTEBOOKS = [path for name in PAGES if (path := ROOT / "book" / f"{name}.ipynb").exists()]
LIVE_PAGES = [path.stem for path in NOTEBOOKS if '"live"' in path.read_text(encoding="utf-8")]
PATIENCE = 120  # seconds

#: True once every figure that can be live is, and has drawn its newest frame.
ALL_LIVE = """() => [...document.querySelectorAll(".olk-explore[data-cell]")].every(
  (figure) => figure.dataset.state === "live" && figure.ariaBusy !== "true")"""

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    """Yield a real Chromium that can reach nothing but this machine."""
    names = os.environ.get("CHROMIUM", "google-chrome"), "chromium", "chromium-browser"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise FileNotFoundError("This needs Chromium or Chrome: install one, or set CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=FLAGS)


@contextlib.contextmanager
def book_server(folder: Path) -> Iterator[str]:
    """Run the server of ``make book`` on a folder, with no browser, and yield its address."""
    command = [sys.executable, str(ROOT / "book" / "_ext" / "serve.py"), str(folder)]
    environment = os.environ | {"BROWSER": "true"}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            assert server.stdout is not None
            yield re.findall(r"http://\S+", server.stdout.readline())[0]
        finally:
            server.terminate()


def first_figure(page: Page) -> tuple[Locator, Locator]:
    """Return the first figure of a page or a notebook, and its readout."""
    figure = page.locator(".olk-explore").first
    return figure, figure.locator(".olk-readout")
