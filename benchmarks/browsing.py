"""Chromium, the built site and JupyterLab, on the loopback address. The tests use them too."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

ROOT = Path(__file__).parents[1]
SITE = ROOT / "_build" / "html"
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


@contextlib.contextmanager
def notebook_in_lab(browser: Browser, notebook: Path, folder: Path) -> Iterator[Page]:
    """Open a copy of a notebook in JupyterLab, run every cell, and yield the page."""
    shutil.copy(notebook, folder)
    home = {f"JUPYTER_{kind}_DIR": str(folder / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--port=0"]
    command += ["--ip=127.0.0.1", "--expose-app-in-browser", "--log-level=ERROR"]
    command += ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command += ["--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate"]
    environment = os.environ | home | {"OLK_EXPLORE": "live"}
    with (
        subprocess.Popen(command, cwd=folder, env=environment) as server,
        browser.new_context(viewport={"width": 1280, "height": 1200}) as context,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(folder.glob("RUNTIME/jpserver-*-open.html")):  # written last
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError("JupyterLab did not start.")
                time.sleep(0.2)
            lab = json.loads((folder / "RUNTIME" / f"jpserver-{server.pid}.json").read_text())
            page = context.new_page()
            page.set_default_timeout(1000 * PATIENCE)
            page.goto(f"{lab['url']}lab/tree/{notebook.name}?token={lab['token']}")
            kernel = "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel"
            page.wait_for_function(f"{kernel}?.status == 'idle'")
            if not page.evaluate("jupyterapp.commands.execute('notebook:run-all-cells')"):
                raise RuntimeError(f"A cell of {notebook.name} failed.")
            page.evaluate("jupyterapp.shell.currentWidget.content.scrollToItem(1, 'end')")
            yield page
        finally:
            server.terminate()
