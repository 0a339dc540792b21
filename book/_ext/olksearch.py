"""Write each page's prose, section by section, for search.js.

Sphinx's own search fetches whole pages for its excerpts, code and figures included, and cannot
fetch them at all from a folder on disk.
"""

import json
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx

from olkmath import typeset

SIGNS = {"msub": "_", "msup": "^", "msubsup": "_^", "mfrac": "/", "munder": "_", "munderover": "_^"}
INVISIBLE = re.compile("[\u2061-\u2064]")  # MathML's marks for "applied to" and "times"
MARKS = set("∗′″")  # raised, but read without a caret
SPACED = set("=<>≤≥≠≈∈→")


def spell(element: ElementTree.Element) -> str:
    """Return MathML as a line of plain text, such as ``w_(t+1)``."""
    tag = element.tag.partition("}")[2]
    parts = [spell(child) for child in element]
    if tag in SIGNS:
        text = parts[0]
        if tag == "mfrac":
            text = bracket(text)
        for sign, part in zip(SIGNS[tag], parts[1:], strict=True):
            text += part if part in MARKS else sign + bracket(part)
        return text
    if tag == "msqrt":
        return "√" + bracket("".join(parts))
    if element.text in SPACED:
        return f" {element.text} "
    return INVISIBLE.sub(" ", element.text or "") + "".join(parts)


def bracket(text: str) -> str:
    if len(text) == 1 or text.isalnum():
        return text
    return f"({text})"


def plain_text(node: nodes.Node) -> str:
    if isinstance(node, nodes.Text):
        return node.astext().replace("\n", " ")
    if isinstance(node, nodes.math):
        mathml = re.search(r"(?s)<math.*</math>", typeset(node))
        return spell(ElementTree.fromstring(mathml.group())) if mathml else ""
    if isinstance(node, nodes.raw):
        return ""
    if isinstance(node, nodes.row):
        return " · ".join(filter(None, map(plain_text, node.children)))
    return "".join(map(plain_text, node.children))


def name_of(node: nodes.Node, numbers: dict[str, str]) -> tuple[str, str] | None:
    """Return the anchor and title of a section, a numbered box, a term or a documented name."""
    if not isinstance(node, nodes.Element) or not node.children:
        return None
    heading = node.children[0]
    if isinstance(heading, addnodes.desc_signature) and heading["ids"]:
        return heading["ids"][0], heading["fullname"]
    if isinstance(heading, nodes.term) and heading["ids"]:
        return heading["ids"][0], plain_text(heading)
    if not isinstance(heading, nodes.title) or not node["ids"]:
        return None
    anchor = node["ids"][0]
    title = plain_text(heading).strip()
    if anchor in numbers:
        kind = node.get("realtype", node.get("type", "exercise")).capitalize()
        title = f"{kind} {numbers[anchor]} {title}"
    return anchor, title


def collect(doctree: nodes.document, numbers: dict[str, str]) -> list[dict[str, Any]]:
    """Return a record for each thing that has a name, with the passages that belong to it."""
    sections = []

    def visit(node: nodes.Node, passages: list[str]) -> None:
        if isinstance(node, nodes.paragraph | nodes.caption | nodes.term | nodes.row):
            passages.append(plain_text(node))
            return
        children = node.children
        if name := name_of(node, numbers):
            anchor, title = name
            passages = []
            sections.append({"anchor": anchor, "title": title, "passages": passages})
            children = children[1:]  # the first is the name
        for child in children:
            visit(child, passages)

    visit(doctree, [])
    return sections


def write_passages(
    app: Sphinx, page: str, template: str, context: dict[str, Any], doctree: nodes.document | None
) -> None:
    """Each page has its own script, so that building one page again renews just its text."""
    context["searched_pages"] = sorted(app.env.found_docs)
    if doctree is None:
        return
    numbers = {}
    for numbered in app.env.toc_fignumbers.get(page, {}).values():
        for anchor, number in numbered.items():
            numbers[anchor] = ".".join(map(str, number))
    sections = collect(doctree, numbers)
    url = app.builder.get_target_uri(page)
    record = json.dumps({"url": url, "sections": sections}, ensure_ascii=False)
    path = Path(app.outdir, "_search", f"{page}.js")
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(f"(window.olkPages ??= []).push({record});\n", encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("html-page-context", write_passages)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
