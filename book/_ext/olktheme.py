"""The site's look: what book/_templates and the style sheets need from the build."""

import re
import shutil
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from myst_nb.sphinx_ import HideCodeCellNode
from sphinx.application import Sphinx
from sphinx.config import Config
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator
from sphinx_exercise.nodes import solution_node

import olkcore

FONT_PACKAGES = Path(__file__).parents[2] / "node_modules" / "@fontsource-variable"
FONTS = {"source-serif-4": "opsz", "source-sans-3": "wght", "source-code-pro": "wght"}
SUBSET = re.compile(r"files/([\w-]+-(?:latin|latin-ext|greek)-(?:opsz|wght)-\w+\.woff2)")

# What Sphinx and its extensions add to every page, and our own files replace.
REPLACED = re.compile(r"_static/(basic|pygments|mystnb|proof|exercise|doctools|sphinx_highlight)\.")


class Fold(nodes.General, nodes.Element):
    """A box that opens when its first child, a FoldTitle, is clicked."""


class FoldTitle(nodes.General, nodes.TextElement):
    pass


def open_fold(writer: HTML5Translator, node: Fold) -> None:
    writer.body.append(writer.starttag(node, "details", CLASS="admonition"))


def close_fold(writer: HTML5Translator, node: nodes.Element) -> None:
    writer.body.append("</details>\n")


def open_fold_title(writer: HTML5Translator, node: FoldTitle) -> None:
    writer.body.append('<summary class="admonition-title">')


def close_fold_title(writer: HTML5Translator, node: FoldTitle) -> None:
    writer.body.append("</summary>\n")


def open_hidden_cell(writer: HTML5Translator, node: HideCodeCellNode) -> None:
    """As MyST-NB's own, less the label that hides these words from a screen reader."""
    writer.body.append(writer.starttag(node, "details", CLASS="admonition hide"))
    writer.body.append(f'<summary><span class="collapsed">{node["prompt_show"]}</span>')
    writer.body.append(f'<span class="expanded">{node["prompt_hide"]}</span></summary>')


class Proof(SphinxDirective):
    """sphinx-proof's own has no title bar, so it cannot fold, and every proof shares one id."""

    has_content = True
    optional_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar = {"class": directives.class_option}

    def run(self) -> list[nodes.Node]:
        box = nodes.admonition(classes=["olk-proof", *self.options.get("class", [])])
        box += nodes.title(text=" ".join(["Proof", *self.arguments]))
        self.state.nested_parse(self.content, 0, box)
        return [box]


def trim_docstrings(app: Sphinx, doctree: nodes.document) -> None:
    """Cut included source down to each docstring's first line: the page explains the rest."""
    for block in doctree.findall(nodes.literal_block):
        if block.get("source", "").endswith(".py"):
            text = re.sub(r'(?s)r?"""([^\n"]*)\n.*?"""', r'"""\1"""', block.rawsource)
            block.rawsource, block["language"] = text, "python"
            block["classes"].append("olk-source")
            block.children = []
            block += nodes.Text(text)


def fold_boxes(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Fold the boxes of class ``dropdown``."""
    for box in list(doctree.findall(nodes.Element)):
        if isinstance(box, nodes.admonition | solution_node) and "dropdown" in box["classes"]:
            title = FoldTitle("", "", *box.children[0].children)
            if isinstance(box, solution_node):  # its own title is a link, which steals the click
                title = FoldTitle(text="Solution")
            box.replace_self(Fold("", title, *box.children[1:]))


def wrap_tables(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Let a wide table scroll inside the column."""
    for table in list(doctree.findall(nodes.table)):
        wrapper = nodes.container(classes=["olk-scroll"])
        table.parent.replace(table, wrapper)
        wrapper += table


def mark_long_code(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    """Let a name break if a phone's line may be too short for it."""
    for code in doctree.findall(nodes.literal):
        if any(len(word) > 24 for word in code.astext().split()):
            code["classes"].append("olk-long")


def state_version(app: Sphinx, config: Config) -> None:
    config.version = olkcore.__version__
    config.release = olkcore.__version__


def drop_theme_options(app: Sphinx, config: Config) -> None:
    """Jupyter Book always passes options for its own theme, at which any other theme warns."""
    config.html_theme_options = {}


def prepare_page(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Drop the files that ours replace, mend two roles, and list the chapters."""
    for key in "css_files", "script_files":
        context[key] = [file for file in context[key] if not REPLACED.match(str(file.filename))]
    if "body" in context:  # docutils fills the bibliography's list with a role that ARIA withdrew
        context["body"] = context["body"].replace('role="doc-biblioentry"', 'role="listitem"')
    chapters = context["toctree"](maxdepth=1, includehidden=True, titles_only=True)
    chapters = chapters.replace(' role="heading"', "")  # invalid without a level
    number = r'">(\d+|[A-D]) (?=[A-Z])'  # a title such as "A tour" has none
    context["chapters"] = re.sub(number, r'"><span class="olk-number">\1</span> ', chapters)


def copy_fonts(app: Sphinx, error: Exception | None) -> None:
    """Copy the Latin and Greek fonts, upright and italic, with their rules and licences."""
    if error or app.builder.format != "html":
        return
    static = Path(app.outdir, "_static")
    (static / "fonts" / "files").mkdir(parents=True, exist_ok=True)
    (static / "licences").mkdir(exist_ok=True)
    rules = []
    for family, axis in FONTS.items():
        package = FONT_PACKAGES / family
        shutil.copy(package / "LICENSE", static / "licences" / f"{family}.txt")
        for sheet in f"{axis}.css", f"{axis}-italic.css":
            for rule in re.findall(r"@font-face {[^}]*}", (package / sheet).read_text()):
                if font := SUBSET.search(rule):
                    shutil.copy(package / "files" / font[1], static / "fonts" / "files")
                    rules.append(rule)
    (static / "fonts" / "fonts.css").write_text("\n".join(rules))


def setup(app: Sphinx) -> dict[str, bool]:
    for extension in "myst_nb", "sphinx_proof", "olkmath", "olkproblems", "olksearch":
        app.setup_extension(extension)
    app.add_directive_to_domain("prf", "proof", Proof, override=True)
    app.add_node(Fold, html=(open_fold, close_fold))
    app.add_node(FoldTitle, html=(open_fold_title, close_fold_title))
    app.add_node(HideCodeCellNode, html=(open_hidden_cell, close_fold), override=True)
    app.add_css_file("fonts/fonts.css")
    app.connect("config-inited", state_version)
    app.connect("config-inited", drop_theme_options)
    app.connect("doctree-read", trim_docstrings)
    app.connect("doctree-resolved", fold_boxes)
    app.connect("doctree-resolved", wrap_tables)
    app.connect("doctree-resolved", mark_long_code)
    app.connect("html-page-context", prepare_page, priority=900)
    app.connect("build-finished", copy_fonts)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
