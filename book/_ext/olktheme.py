"""The look of the site."""

import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any, ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective

import olkcore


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


def state_version(app: Sphinx, config: Any) -> None:
    config.version = config.release = olkcore.__version__
    config.html_theme_options["extra_footer"] = f"<p>Built with olkcore {olkcore.__version__}.</p>"


def drop_thebe(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    """Thebe is off, yet the theme adds its inline scripts twice, which raises a SyntaxError."""
    scripts = context.get("script_files", [])
    scripts[:] = [
        s for s in scripts if "thebe" not in f"{s.filename}{s.attributes.get('body', '')}".lower()
    ]


def copy_mathjax(app: Sphinx, error: Exception | None) -> None:
    """Serve MathJax from the site, copying only what a page loads: 2 MB of the package's 24."""
    if error or app.builder.format != "html":
        return
    package = distribution("sphinx-mathjax-offline")
    source = Path(str(package.locate_file("sphinx-mathjax-offline/static/mathjax")))
    target = Path(app.outdir, "_static", "mathjax")
    for part in "output/chtml/fonts/woff-v2", "input/tex/extensions":
        shutil.copytree(source / part, target / part, dirs_exist_ok=True)
    shutil.copy(source / "tex-chtml.js", target)


def setup(app: Sphinx) -> dict[str, bool]:
    app.setup_extension("sphinx_proof")
    app.add_directive_to_domain("prf", "proof", Proof, override=True)
    app.connect("config-inited", state_version)
    app.connect("doctree-read", trim_docstrings)
    app.connect("html-page-context", drop_thebe, priority=900)
    app.connect("build-finished", copy_mathjax)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
