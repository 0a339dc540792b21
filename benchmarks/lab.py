"""The JupyterLab of ``make lab``, on the loopback address and in Chromium. The tests use it too."""

import contextlib
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page

from benchmarks.browsing import COPIES, PATIENCE, ROOT

OPTIONS = [
    "--no-browser",
    "--allow-root",
    "--ip=127.0.0.1",
    "--port=0",
    "--expose-app-in-browser",
    "--LabApp.extension_manager=readonly",
    "--LabApp.news_url=None",
    "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
]
NOTEBOOK = "window.jupyterapp?.shell.currentWidget"
KERNEL = f"{NOTEBOOK}?.sessionContext?.session?.kernel"


@contextlib.contextmanager
def jupyterlab(browser: Browser, home: Path, **variables: str) -> Iterator[Page]:
    """Yield the page that a new reader is shown. The notebooks go into ``home / "notebooks"``."""
    places = {f"JUPYTER_{kind}_DIR": str(home / kind) for kind in ("CONFIG", "DATA", "RUNTIME")}
    environment = os.environ | places | {"OLK_EXPLORE": "live"} | variables
    script = ROOT / "book" / "_ext" / "lab.py"
    command = [sys.executable, str(script), str(COPIES), "notebooks", *OPTIONS]
    with (
        open(home / "log.txt", "w") as log,
        subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log) as server,
        browser.new_context(viewport={"width": 1280, "height": 1200}) as context,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("RUNTIME/jpserver-*-open.html")):  # written last
                if server.poll() is not None or time.monotonic() > deadline:
                    raise RuntimeError(f"JupyterLab did not start. See {log.name}.")
                time.sleep(0.2)
            lab = json.loads((home / "RUNTIME" / f"jpserver-{server.pid}.json").read_text())
            page = context.new_page()
            page.set_default_timeout(1000 * PATIENCE)
            page.goto(f"{lab['url']}?token={lab['token']}")
            wait_for_notebook(page, "contents")
            yield page
        finally:
            server.terminate()


def wait_for_notebook(page: Page, name: str) -> None:
    """Wait until the notebook is in front, and its kernel is ready."""
    page.wait_for_function(f"{NOTEBOOK}?.context?.path == '{name}.ipynb'")
    page.wait_for_function(f"{KERNEL}?.status == 'idle'")


def open_notebook(page: Page, name: str) -> None:
    page.evaluate(f"void jupyterapp.commands.execute('docmanager:open', {{path: '{name}.ipynb'}})")
    wait_for_notebook(page, name)


def start_all_cells(page: Page) -> None:
    """Choose Run All. It jumps to the notebook's end, so go back to the first figure."""
    page.evaluate("void (window.ran = jupyterapp.commands.execute('notebook:run-all-cells'))")
    page.wait_for_function(f"{NOTEBOOK}.content.activeCellIndex > 0")
    show_cell(page, "explore(")


def wait_for_all_cells(page: Page) -> None:
    if not page.evaluate("ran"):
        raise RuntimeError("A cell of the notebook failed.")


def show_cell(page: Page, words: str) -> None:
    """Select the first cell that holds these words, and scroll to its end."""
    script = f"""(words) => {{
      const {{ content }} = {NOTEBOOK};
      const sources = content.widgets.map((cell) => cell.model.sharedModel.source);
      content.deselectAll();
      content.activeCellIndex = sources.findIndex((source) => source.includes(words));
      return content.scrollToItem(content.activeCellIndex, "center");
    }}"""
    page.evaluate(script, words)
