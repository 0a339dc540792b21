"""Serve a built book to this machine alone, and open it. Python in the page needs HTTP."""

import contextlib
import functools
import sys
import threading
import webbrowser
from collections.abc import Iterator
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

USUAL_PORT = 8417  # the same each time if it is free, so that links to figures keep working


class Handler(SimpleHTTPRequestHandler):
    """Quiet, and never lets a browser keep a page that has since been rebuilt."""

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-cache")
        super().end_headers()

    def handle(self) -> None:
        with contextlib.suppress(ConnectionError):  # the reader left while a file was on its way
            super().handle()

    def log_message(self, format: str, *args: Any) -> None:
        pass


@contextlib.contextmanager
def serving(folder: Path, port: int = 0) -> Iterator[str]:
    """Serve a folder, on any free port if ``port`` is taken, and yield its address."""
    handler = functools.partial(Handler, directory=str(folder))
    try:
        server = ThreadingHTTPServer(("127.0.0.1", port), handler)
    except OSError:
        server = ThreadingHTTPServer(("127.0.0.1", 0), handler)
    with server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


if __name__ == "__main__":
    with serving(Path(sys.argv[1]), USUAL_PORT) as address, contextlib.suppress(KeyboardInterrupt):
        print(f"The book is at {address} until you press Ctrl-C.", flush=True)
        webbrowser.open(address)
        threading.Event().wait()
