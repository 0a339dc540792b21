"""Sphinx glue: chapters run in parallel, rebuild when the library changes, and need no network."""

import shutil
from pathlib import Path

import nbformat
from sphinx.application import Sphinx
from sphinx.environment import BuildEnvironment
from sphinx.util.osutil import relative_uri

from chapters import run_all

executed: dict[str, str] = {}  # document name -> the notebook with its outputs, as JSON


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
        executed[names[path]] = nbformat.writes(notebook)


def read_executed(app: Sphinx, docname: str, source: list[str]) -> None:
    """Hand Sphinx the executed notebook, which goes stale with the library or a result table."""
    if docname in executed:
        source[0] = executed.pop(docname)
        quoted = ["book/*.ipynb"] if docname.endswith("replication") else []
        for pattern in "olkcore/**/*.py", "benchmarks/results/*.csv", *quoted:
            for path in Path(app.srcdir).glob(pattern):
                app.env.note_dependency(str(path))


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("env-before-read-docs", run_chapters)
    app.connect("source-read", read_executed)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
