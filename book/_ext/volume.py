"""Bind the built site's pages into one HTML document, with a title page and contents."""

import json
from collections.abc import Iterator, Mapping
from html import escape
from pathlib import Path
from typing import NamedTuple

from bs4 import BeautifulSoup, Tag

STYLE = Path(__file__).resolve().with_name("volume.css")


class Entry(NamedTuple):
    """A line of the contents."""

    level: int  # 0 for a part, 1 for a page, 2 for a section
    title: str
    anchor: str


class Volume:
    """The pages in the order of the sidebar. Each id gets its page's name in front."""

    def __init__(self, site: Path) -> None:
        self.folder = site.resolve() / "book"
        self.first = self.read("welcome")
        self.title = words(self.first.select(".olk-brand")[0])
        self.entries: list[Entry] = []
        self.articles: list[str] = []
        pages = [("", "welcome", "Welcome"), *self.sidebar()]
        self.names = {name for _, name, _ in pages}
        for part, name, title in pages:
            if part:
                self.entries.append(Entry(0, part, name))
            self.add(name, title)

    def read(self, name: str) -> BeautifulSoup:
        return BeautifulSoup((self.folder / f"{name}.html").read_text("utf-8"), "html.parser")

    def sidebar(self) -> Iterator[tuple[str, str, str]]:
        """Yield each page's name and title, after the title of the part that it opens, if any."""
        part = ""
        for element in self.first.select("#olk-chapters :is(.caption, li > a)"):
            if element.name == "a":
                yield part, str(element["href"]).removesuffix(".html"), words(element)
            part = "" if element.name == "a" else words(element)

    def add(self, name: str, title: str) -> None:
        (article,) = self.read(name).select("article")
        for unprinted in article.select("script, .headerlink, mjx-assistive-mml"):
            unprinted.decompose()
        for element in article.select("[id]:not(svg *)"):
            element["id"] = f"{name}.{element['id']}"
        for link in article.select("a[href]"):
            link["href"] = self.address(name, str(link["href"]))
        article["id"] = name
        article["style"] = f"page: page-{name}"
        self.articles.append(str(article))
        self.entries.append(Entry(1, title, name))
        for section in article.select("section:has(> h2)"):
            self.entries.append(Entry(2, words(section.select("h2")[0]), str(section["id"])))

    def address(self, name: str, href: str) -> str:
        """Return a link's address within the volume."""
        if href.startswith(("http:", "https:")):
            return href
        file, _, place = href.partition("#")
        page = file.removesuffix(".html") or name
        if page not in self.names:
            raise ValueError(f"{name} links to {href}, which is not a page of the book.")
        return f"#{page}.{place}" if place else f"#{page}"

    def contents(self, numbers: Mapping[str, int]) -> str:
        lines = []
        for level, title, anchor in self.entries:
            number = f"<span>{numbers.get(anchor, 0)}</span>" if level else ""
            lines.append(f'<a class="level-{level}" href="#{anchor}">{escape(title)}{number}</a>')
        return f'<article class="olk-contents"><h1>Contents</h1>{"".join(lines)}</article>'

    def running_heads(self) -> str:
        rules = []
        for level, title, anchor in self.entries:
            if level == 1:
                head = json.dumps(title, ensure_ascii=False)
                rules.append(f"@page page-{anchor} {{ @top-left {{ content: {head} }} }}")
        return "".join(rules)

    def style_sheets(self) -> str:
        sheets = [str(link["href"]) for link in self.first.select("link[rel=stylesheet]")]
        addresses = [f"{self.folder.as_uri()}/{sheet}" for sheet in sheets] + [STYLE.as_uri()]
        return "".join(f'<link rel="stylesheet" href="{address}">' for address in addresses)

    def html(self, numbers: Mapping[str, int]) -> str:
        """Return the document, whose contents give these page numbers."""
        imprint = words(self.first.select("footer > p")[0]).partition(" Index")[0]
        return f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{escape(self.title)}</title>
{self.style_sheets()}<style>{self.running_heads()}</style></head>
<body><main>
<article class="olk-cover">
  <img src="{(self.folder.parent / "_static" / "mark.svg").as_uri()}" alt="">
  <h1>{escape(self.title)}</h1>
  <p>This is the printed edition. Each figure stands at the values shown above it, and every proof,
  solution and hint is open. To move the figures and to check a lab, open the book in a browser.</p>
  <p>{escape(imprint)}</p>
</article>
{self.contents(numbers)}
{"".join(self.articles)}
</main></body></html>"""


def words(element: Tag) -> str:
    return " ".join(element.text.split())
