"""The PDF that `make pdf` prints from the built site."""

import re
import subprocess
import sys

import pytest
from bs4 import BeautifulSoup
from pypdf import PdfReader

from benchmarks.browsing import PAGES, ROOT, SITE

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    path = tmp_path_factory.mktemp("pdf") / "book.pdf"
    subprocess.run([sys.executable, ROOT / "book" / "_ext" / "pdf.py", SITE, path], check=True)
    return PdfReader(path)


@pytest.fixture(scope="module")
def places(pdf):
    """The index of the page on which each named place lies."""
    return {
        name[1:]: pdf.get_destination_page_number(place)
        for name, place in pdf.named_destinations.items()
    }


def squeezed(text):
    return "".join(text.split()).replace("ﬁ", "fi").replace("ﬂ", "fl")


def text_of(pdf, first, last):
    return squeezed("".join(page.extract_text() for page in pdf.pages[first:last]))


def article(name):
    html = (SITE / "book" / f"{name}.html").read_text("utf-8")
    return BeautifulSoup(html, "html.parser").article


def test_every_page_of_the_site_is_there_in_order_and_the_contents_give_its_number(pdf, places):
    starts = [places[name] for name in PAGES]
    assert starts == sorted(set(starts))
    contents = text_of(pdf, 1, starts[0])
    for name, start in zip(PAGES[1:], starts[1:], strict=True):
        heading = article(name).h1
        title = squeezed("".join(heading.find_all(string=True, recursive=False)))
        assert f"{title}{start + 1}" in contents
        assert title in text_of(pdf, start, start + 1)


def test_every_link_of_the_site_leads_to_a_place_in_the_pdf(pdf, places):
    links = [link.get_object() for page in pdf.pages for link in page.get("/Annots", [])]
    assert all(link["/A"]["/URI"].startswith("http") for link in links if "/A" in link)
    reached = {link["/Dest"][1:] for link in links if "/Dest" in link}
    assert reached <= places.keys()
    for name in PAGES:
        for link in article(name).select("a.reference.internal"):
            file, _, place = link["href"].partition("#")
            target = ".".join(filter(None, [file.removesuffix(".html") or name, place]))
            assert target in reached, name


def test_a_link_lands_on_its_theorem_whose_proof_and_figure_are_printed(pdf, places):
    page = places["02_pam.linear-pam-step"]
    assert re.search(r"Theorem2\.1\(PAm.sclosedform\)", text_of(pdf, page, page + 1))
    chapter = text_of(pdf, places["02_pam"], places["paper_pam"])
    assert "Step7:thereisnootherminimiser" in chapter
    assert "theclipmattersasearlyasthis" in chapter  # from a folded solution
    assert "Thetesterrorrunsfrom10.3%to53.2%" in chapter
    assert "Editthecode" not in chapter


def test_the_bookmarks_nest_sections_in_chapters_in_parts(pdf, places):
    place = [getattr(item, "title", "") for item in pdf.outline].index("I. One pass")
    first, sections, second, *_ = pdf.outline[place + 1]
    assert first.title == "1 Learning from a stream"
    assert "Problems" in [section.title for section in sections]
    assert pdf.get_destination_page_number(second) == places["02_pam"]
