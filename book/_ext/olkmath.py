"""Typeset formulas while the book is built, so that a page loads no MathJax and never reflows."""

import json
import re
import shutil
import subprocess
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

from docutils import nodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.math import get_node_equation_number
from sphinx.writers.html5 import HTML5Translator

from runtime import NODE

PACKAGE = distribution("sphinx-mathjax-offline")
MATHJAX = Path(str(PACKAGE.locate_file("sphinx-mathjax-offline/static/mathjax")))
CHARACTER = re.compile(r"\bmjx-c[0-9A-F]+\b")
logger = logging.getLogger(__name__)


class Typesetter:
    """MathJax under Node, which runs until the build ends and closes its input."""

    def __init__(self) -> None:
        command = [*NODE, str(Path(__file__).with_name("typeset.mjs")), str(MATHJAX)]
        pipe = subprocess.PIPE
        self.process = subprocess.Popen(command, stdin=pipe, stdout=pipe, encoding="utf-8")
        self.style_sheet: str = json.loads(self.read_line())
        self.answers: dict[str, dict[str, str]] = {}

    def read_line(self) -> str:
        assert self.process.stdout is not None
        line: str = self.process.stdout.readline()
        if not line:
            raise RuntimeError("typeset.mjs has stopped. Node's message is above.")
        return line

    def ask(self, tex: str, display: bool) -> dict[str, str]:
        """Return the formula's ``html``, or the ``error`` in it."""
        question = json.dumps({"tex": tex, "display": display})
        if question not in self.answers:
            print(question, file=self.process.stdin, flush=True)
            self.answers[question] = json.loads(self.read_line())
        return self.answers[question]


@cache
def get_typesetter() -> Typesetter:
    return Typesetter()


def typeset(node: nodes.math | nodes.math_block) -> str:
    """Return a formula as HTML, with MathML for screen readers. Bad TeX is a warning."""
    tex = node.astext()
    display = isinstance(node, nodes.math_block)
    if display and not node.get("nowrap"):
        tex = tex.strip().replace("\n\n", r"\\")  # as in Sphinx, a blank line parts two formulas
        if r"\\" in tex:
            tex = r"\begin{split}" + tex + r"\end{split}"
    answer = get_typesetter().ask(tex, display)
    if "error" in answer:
        logger.warning("%s, in the formula %s", answer["error"], tex, location=node)
    return answer.get("html", "")


def write_inline(writer: HTML5Translator, node: nodes.math) -> None:
    writer.body.append(writer.starttag(node, "span", "", CLASS="math"))
    writer.body.append(typeset(node) + "</span>")
    raise nodes.SkipNode


def write_display(writer: HTML5Translator, node: nodes.math_block) -> None:
    """The number stands outside the part that scrolls, so the two cannot overlap."""
    writer.body.append(writer.starttag(node, "div", CLASS="math"))
    writer.body.append(f'<div class="olk-scroll">{typeset(node)}</div>')
    if node.get("number"):
        number = get_node_equation_number(writer, node)
        writer.body.append(f'<a class="eqno" href="#{node["ids"][0]}">({number})</a>')
    writer.body.append("</div>\n")
    raise nodes.SkipNode


def take_text(node: nodes.Node | None, pattern: str) -> str:
    """If the node is text, remove the pattern's match from it and return that."""
    if not isinstance(node, nodes.Text):
        return ""
    match = re.search(pattern, node)
    if match is None:
        return ""
    node.parent.replace(node, nodes.Text(node[: match.start()] + node[match.end() :]))
    return match.group()


def next_in_line(node: nodes.Element) -> nodes.Node | None:
    """Return what follows in the same paragraph, also past the end of bold text or a link."""
    following: nodes.Node | None = node.next_node(descend=False, siblings=True)
    if following is None and isinstance(node.parent, nodes.Inline):
        return next_in_line(node.parent)
    return following


def bind_punctuation(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Keep a formula on one line with what touches it: a browser would break on either side."""
    for formula in list(doctree.findall(nodes.math)):
        after = take_text(next_in_line(formula), r"^\S+")
        before = take_text(formula.previous_sibling(), r"\S+\Z")
        if before or after:
            group = nodes.inline(classes=["olk-unbroken"])
            formula.parent.replace(formula, group)
            group.extend([nodes.Text(before), formula, nodes.Text(after)])


def write_style_sheet(app: Sphinx, error: Exception | None) -> None:
    """MathJax has a rule for each of thousands of characters. Keep those that the book uses."""
    if error or app.builder.format != "html":
        return
    folder = Path(app.outdir, "_static", "mathjax")
    shutil.copytree(MATHJAX / "output/chtml/fonts/woff-v2", folder / "fonts", dirs_exist_ok=True)
    used = set()
    for page in Path(app.outdir).rglob("*.html"):
        used.update(CHARACTER.findall(page.read_text(encoding="utf-8")))
    rules = get_typesetter().style_sheet.split("\n\n")
    kept = [rule for rule in rules if used.issuperset(CHARACTER.findall(rule)[:1])]
    (folder / "mathjax.css").write_text("\n".join(kept), encoding="utf-8")


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_html_math_renderer("typeset", (write_inline, None), (write_display, None))
    app.add_css_file("mathjax/mathjax.css")
    app.connect("doctree-resolved", bind_punctuation)
    app.connect("build-finished", write_style_sheet)
    return {"parallel_read_safe": True, "parallel_write_safe": False}
