"""Sphinx glue: the readers' notebooks, their contents page and their archive go into the site."""

import json
import shutil
from pathlib import Path
from typing import Any

import nbformat
from docutils import nodes
from nbformat import NotebookNode
from nbformat.v4 import new_markdown_cell
from sphinx import addnodes
from sphinx.application import Sphinx

from copies import Copy, aim_links_at_cells, as_notebook
from olkbook import executed_notebook, executed_path
from plain import Markdown, paragraphs, plain_text

FOLDER = "notebooks"

#: A notebook has `help` for the first of these pages, and lists its own share of the second.
WITHOUT_A_COPY = {"book/api", "book/bibliography"}

INTRODUCTION = """\
Open a chapter below. You can read it as it is, or choose **Run All** to move its figures.

These notebooks are yours to change. `make lab` renews only those that you have neither changed \
nor run. For a fresh copy of one, rename or delete it and run `make lab` again, or download it \
from the foot of its page in the book."""


def has_copy(app: Sphinx, docname: str) -> bool:
    return docname in app.env.found_docs and docname not in WITHOUT_A_COPY


def file_name(docname: str) -> str:
    return f"{Path(docname).name}.ipynb"


def title_of(app: Sphinx, docname: str) -> str:
    title = plain_text(app.env.titles[docname].astext())
    number = app.env.toc_secnumbers.get(docname, {}).get("")
    if not number:
        return title
    kind = "Toolkit" if str(number[0]).isalpha() else "Chapter"
    return f"{kind} {number[0]}. {title}"


def link_to(app: Sphinx, docname: str) -> str:
    return f"[{title_of(app, docname)}]({file_name(docname)})"


def draft_path(app: Sphinx, docname: str) -> Path:
    """Where a copy waits until all are written, and the links between them can be aimed."""
    return Path(app.doctreedir, FOLDER, file_name(docname))


def write_draft(app: Sphinx, doctree: nodes.document, docname: str) -> None:
    if app.builder.format != "html" or not has_copy(app, docname):
        return
    numbers = {
        name: ".".join(map(str, number))
        for kind in app.env.toc_fignumbers.get(docname, {}).values()
        for name, number in kind.items()
    }
    siblings = {Path(name).name for name in app.env.found_docs if has_copy(app, name)}
    cells = executed_notebook(app, docname).cells if executed_path(app, docname).exists() else []
    copy = Copy(Markdown(numbers, siblings), cells)
    copy.add_page(doctree.next_node(nodes.section), title_of(app, docname))
    _, _, following = app.env.collect_relations()[docname]
    if cells and following and has_copy(app, following):
        copy.start_text(f"Next: {link_to(app, following)}")
    draft_path(app, docname).parent.mkdir(exist_ok=True)
    nbformat.write(as_notebook(copy.cells), draft_path(app, docname))


def contents(app: Sphinx) -> NotebookNode:
    root = app.config.root_doc
    texts = [f"# {title_of(app, root)}", INTRODUCTION, f"- [Welcome]({file_name(root)})"]
    for part in app.env.tocs[root].findall(addnodes.toctree):
        links = [f"- {link_to(app, name)}" for _, name in part["entries"] if has_copy(app, name)]
        if part["caption"]:
            texts += [f"## {part['caption']}", "\n".join(links)]
        else:
            texts[-1] = "\n".join([texts[-1], *links])
    return as_notebook([new_markdown_cell(paragraphs(*texts))])


def publish(app: Sphinx, error: Exception | None) -> None:
    if error or app.builder.format != "html":
        return
    drafts = [draft_path(app, name) for name in app.env.found_docs if has_copy(app, name)]
    notebooks = {path.name: nbformat.read(path, 4) for path in drafts}
    notebooks["contents.ipynb"] = contents(app)
    aim_links_at_cells(notebooks)
    Path(app.outdir, FOLDER).mkdir(exist_ok=True)
    for name, notebook in notebooks.items():
        nbformat.write(notebook, Path(app.outdir, FOLDER, name))
        if any("step" in cell.metadata.get("tags", []) for cell in notebook.cells):
            # The lab's page fills this in. Opened from disk, it can read nothing but a script.
            script = Path(app.outdir, "_static", "live", name).with_suffix(".js")
            script.write_text(f"document.currentScript.result = {json.dumps(notebook)};")
    shutil.make_archive(str(Path(app.outdir, FOLDER)), "zip", app.outdir, FOLDER)


def offer_copy(app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any) -> None:
    if has_copy(app, page):
        context["notebook"] = f"{FOLDER}/{file_name(page)}"
        context["all_notebooks"] = f"{FOLDER}.zip"


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("doctree-resolved", write_draft, priority=400)  # before the page's own changes
    app.connect("html-page-context", offer_copy)
    app.connect("build-finished", publish)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
