"""Sphinx glue: chapters run in parallel, rebuild when the library changes, and come to life."""

import gc
import json
import shutil
from pathlib import Path
from typing import Any

import nbformat
from nbformat import NotebookNode
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.osutil import relative_uri

import runtime
from chapters import live_cells, run_all
from steps import set_steps

FIGURE = '<div class="olk-explore"'


def executed_path(app: Sphinx, docname: str) -> Path:
    """Return where a chapter is kept with its outputs, from one build to the next."""
    return Path(app.doctreedir, "executed", f"{docname}.ipynb")


def executed_notebook(app: Sphinx, docname: str) -> NotebookNode:
    """Return a chapter with its outputs, and a lab with its solutions folded away."""
    notebook = nbformat.read(executed_path(app, docname), 4)
    set_steps(notebook)
    return notebook


def run_chapters(app: Sphinx, env: BuildEnvironment, docnames: list[str]) -> None:
    """Execute the notebooks that are out of date, with ``explore`` writing frames into the site."""
    names = {Path(env.doc2path(name)): name for name in docnames}
    jobs = {}
    for path, name in names.items():
        if path.suffix == ".ipynb":
            folder = Path(app.outdir, "_frames", path.stem)
            shutil.rmtree(folder, ignore_errors=True)
            url = relative_uri(app.builder.get_target_uri(name), f"_frames/{path.stem}")
            jobs[path] = {
                "OLK_EXPLORE": "book",
                "OLK_FRAMES_DIR": str(folder),
                "OLK_FRAMES_URL": url,
            }
    for path, notebook in run_all(jobs) if jobs else ():
        kept = executed_path(app, names[path])
        kept.parent.mkdir(parents=True, exist_ok=True)
        nbformat.write(notebook, kept)


def data_script(name: str, value: Any) -> str:
    text = json.dumps(value).replace("<", r"\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def bring_to_life(notebook: NotebookNode, name: str) -> None:
    """Tell each live figure which cell draws it, and give the page the source of those cells."""
    cells = live_cells(notebook)
    sources = [cell.source for cell in cells]
    steps = []
    for index, cell in enumerate(cells):
        if step := cell.metadata.get("step"):
            sources[index] = step.solution
            steps.append({**step, "cell": index})
    script = data_script("olk-cells", sources)
    if steps:
        script += data_script("olk-lab", {"name": name, "steps": steps})
    for index, cell in enumerate(cells):
        for output in cell.outputs:
            html = output.get("data", {}).get("text/html", "")
            if html.startswith(FIGURE):
                html = html.replace(FIGURE, f'{FIGURE} data-cell="{index}"', 1)
                output.data["text/html"] = html + script
                script = ""
                cell.metadata.tags = ["remove-input"]  # "Edit the code" shows it


def read_executed(app: Sphinx, docname: str, source: list[str]) -> None:
    """Hand Sphinx the executed notebook, which goes stale with the library or a result table."""
    if Path(app.env.doc2path(docname)).suffix == ".ipynb":
        notebook = executed_notebook(app, docname)
        bring_to_life(notebook, Path(docname).name)
        source[0] = nbformat.writes(notebook)
        quoted = ["book/*.ipynb"] if docname.endswith("replication") else []
        for pattern in "olkcore/**/*.py", "benchmarks/results/*.csv", *quoted:
            for path in Path(app.srcdir).glob(pattern):
                app.env.note_dependency(str(path))


def install_runtime(app: Sphinx) -> None:
    if app.builder.format == "html":
        runtime.install(Path(app.outdir, "_static"))


def add_figure_files(
    app: Sphinx, page: str, template: str, context: dict[str, Any], tree: Any
) -> None:
    if FIGURE in context.get("body", ""):
        app.add_css_file("live/page.css")
        is_live = 'id="olk-cells"' in context["body"]
        attributes: dict[str, Any] = {"data-live": json.dumps(is_live)}
        app.add_js_file("live/page.js", priority=100, **attributes)


def setup(app: Sphinx) -> dict[str, bool]:
    # Sphinx unpickles a whole chapter for each {numref}. Collecting less often makes that cheap.
    gc.set_threshold(200_000)
    app.connect("builder-inited", install_runtime)
    app.connect("html-page-context", add_figure_files)
    app.connect("env-before-read-docs", run_chapters)
    app.connect("source-read", read_executed)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
