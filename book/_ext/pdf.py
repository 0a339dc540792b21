"""Print the built book as one PDF. The arguments are the site's folder and the file to write."""

import io
import sys
import tempfile
from pathlib import Path
from typing import Any

from playwright.sync_api import Browser
from pypdf import PdfReader, PdfWriter

from browser import chromium
from volume import Entry, Volume


def print_out(browser: Browser, html: str) -> PdfReader:
    with tempfile.TemporaryDirectory() as folder, browser.new_page() as page:
        path = Path(folder, "book.html")
        path.write_text(html, encoding="utf-8")
        page.emulate_media(media="print")
        page.goto(path.as_uri(), timeout=0)
        page.evaluate("async () => void await document.fonts.ready")
        return PdfReader(io.BytesIO(page.pdf(prefer_css_page_size=True, print_background=True)))


def page_numbers(pdf: PdfReader) -> dict[str, int]:
    """Return the page, counted from 1, of each place that a link leads to."""
    return {
        name.removeprefix("/"): 1 + (pdf.get_destination_page_number(place) or 0)
        for name, place in pdf.named_destinations.items()
    }


def with_bookmarks(pdf: PdfReader, entries: list[Entry]) -> PdfWriter:
    numbers = page_numbers(pdf)
    writer = PdfWriter(clone_from=pdf)
    latest: dict[int, Any] = {}  # the newest bookmark at each level
    for level, title, anchor in entries:
        latest[level] = writer.add_outline_item(
            title=title,
            page_number=numbers[anchor] - 1,
            parent=latest.get(level - 1),
            is_open=level == 0,
        )
    return writer


def main(site: str, target: str) -> None:
    with chromium("--font-render-hinting=none") as browser:  # hinting spaces letters for a screen
        print("Printing the book, which takes a few minutes", flush=True)
        volume = Volume(Path(site))
        draft = print_out(browser, volume.html({}))  # to learn where each section falls
        final = print_out(browser, volume.html(page_numbers(draft)))
    with_bookmarks(final, volume.entries).write(target)
    print(f"The book is in {target}, on {len(final.pages)} pages.")


if __name__ == "__main__":
    main(*sys.argv[1:])
