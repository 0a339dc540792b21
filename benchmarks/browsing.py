"""The built site, on the loopback address. The tests use it too."""

import contextlib
import os
import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Locator, Page

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build" / "html"
COPIES = SITE / "notebooks"
PAGES = re.findall(r"(?:root|file): book/(\w+)", (ROOT / "_toc.yml").read_text())
NOTEBOOKS = [path for name in PAGES if (path := ROOT / "book" / f"{name}.ipynb").exists()]
LIVE_PAGES = [path.stem for path in NOTEBOOKS if '"live"' in path.read_text(encoding="utf-8")]
LABS = [name for name in PAGES if name.startswith("lab_")]
PATIENCE = 120  # seconds

#: True once every figure that can be live is, and has drawn its newest frame.
ALL_LIVE = """() => [...document.querySelectorAll(".olk-explore[data-cell]")].every(
  (figure) => figure.dataset.state === "live" && figure.ariaBusy !== "true")"""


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
