"""Chromium, for printing the book and for testing it."""

import contextlib
import os
import shutil
from collections.abc import Iterator

from playwright.sync_api import Browser, sync_playwright

FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@contextlib.contextmanager
def chromium(*flags: str) -> Iterator[Browser]:
    """Yield a real Chromium that can reach nothing but this machine."""
    names = os.environ.get("CHROMIUM", "google-chrome"), "chromium", "chromium-browser"
    program = next(filter(None, map(shutil.which, names)), None)
    if program is None:
        raise FileNotFoundError("This needs Chromium or Chrome: install one, or set CHROMIUM.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=[*FLAGS, *flags])
