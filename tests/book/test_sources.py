"""The notebooks as stored. `make refresh` mends their outputs."""

import re
import subprocess
import symtable
import sys
from collections import Counter
from pathlib import Path

import nbformat
import pytest

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted(ROOT.glob("book/*.ipynb"))
CHAPTERS = [path for path in NOTEBOOKS if re.match(r"(?!00)\d\d_|toolkit_", path.stem)]


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_every_cell_has_been_run_and_stores_only_text(path):
    notebook = nbformat.read(path, 4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    # nbval compares nothing in a cell that has no count, or that asks to be let off.
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "nbval" not in str([(cell.source, cell.metadata) for cell in cells]).lower()
    assert "widgets" not in notebook.metadata
    for output in (output for cell in cells for output in cell.outputs):
        assert output.output_type != "error"
        assert output.get("name") != "stderr"
        assert all(kind.startswith("text/") for kind in output.get("data", {}))


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_figure_has_a_name_and_a_caption(path):
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code" and re.search(r"^explore\(", cell.source, re.M):
            assert cell.metadata.mystnb.figure.name.startswith("fig-")
            assert cell.metadata.mystnb.figure.caption


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_checks_stand_only_in_cells_that_readers_do_not_get(path):
    for source in readers_code(path):
        assert not re.search(r"^\s*(assert |np\.testing\.)", source, re.M), source


def prose(path):
    cells = nbformat.read(path, 4).cells
    return "\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_opens_with_its_goals_and_closes_with_a_summary_and_further_reading(path):
    opening, *sections = prose(path).split("\n## ")
    assert "**You will be able to**" in opening
    assert "**You need**" in opening
    headings = [section.partition("\n")[0] for section in sections]
    assert "Summary" in headings
    assert headings[-1] == "Further reading"


@pytest.mark.parametrize("path", CHAPTERS, ids=lambda path: path.stem)
def test_a_chapter_sets_problems_of_every_grade_and_each_has_a_test_but_no_solution(path):
    problems = re.findall(r"\{problem\} .*\n:label: (.*)\n:grade: (.*)", prose(path))
    labels, grades = zip(*problems, strict=True)
    assert list(dict.fromkeys(grades)) == ["warm-up", "standard", "challenge"]
    assert "{solution" not in prose(path).partition("\n## Problems")[2]
    tests = (ROOT / "tests" / "problems" / f"test_{path.stem}.py").read_text("utf-8")
    assert [name for name in labels if f"def test_{name.replace('-', '_')}(" not in tests] == []


def test_every_work_in_the_bibliography_is_cited():
    pages = [*map(prose, NOTEBOOKS), *(page.read_text("utf-8") for page in ROOT.glob("book/*.md"))]
    citations = re.findall(r"\{cite:\w+\}`(.*?)`", "\n".join(pages))
    entries = (ROOT / "book" / "references.bib").read_text("utf-8")
    assert set(re.findall(r"^@\w+\{(\w+),", entries, re.M)) == set(",".join(citations).split(","))


def readers_code(path):
    cells = [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]
    return [cell.source for cell in cells if "remove-cell" not in cell.metadata.get("tags", [])]


def globals_read(scope):
    own = {s.get_name() for s in scope.get_symbols() if s.is_global() and s.is_referenced()}
    return own.union(*map(globals_read, scope.get_children()))


def names_bound(cell):
    return {s.get_name() for s in cell.get_symbols() if s.is_assigned() or s.is_imported()}


def ambiguous_names(sources):
    """Return the names that a figure takes from another cell, and that have two meanings."""
    cells = [symtable.symtable(source, "cell", "exec") for source in sources]
    symbols = [symbol for cell in cells for symbol in cell.get_symbols()]
    meanings = Counter(s.get_name() for s in symbols if s.is_assigned())
    meanings.update({s.get_name() for s in symbols if s.is_imported()})
    functions = {scope.get_name(): scope for cell in cells for scope in cell.get_children()}

    borrowed = set()
    for source, cell in zip(sources, cells, strict=True):
        if "explore(" in source:
            borrowed |= globals_read(cell) - names_bound(cell)
    followed = set()
    while unread := (borrowed & functions.keys()) - followed:
        borrowed = borrowed.union(*(globals_read(functions[name]) for name in unread))
        followed |= unread
    return {name for name in borrowed if meanings[name] > 1}


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_a_figure_can_be_run_again_after_any_other_cell(path):
    assert not ambiguous_names(readers_code(path))


def test_a_name_that_a_later_cell_rebinds_is_found():
    cells = ["n = k = 1\ndef f(): return n", "def draw(): f()\nexplore(draw)", "n = k = 2"]
    assert ambiguous_names(cells) == {"n"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("formula", "broken", "complaint"),
    [
        ("", "", "passed"),
        ("1 - theta * r - s", "1 - theta * r + s", "mismatch 'stdout'"),  # it is only printed
        ("theory.loss(margins, theta, s)", "theory.loss(margins, 1, s)", "AssertionError"),
    ],
)
def test_nbval_fails_when_a_formula_is_broken(formula, broken, complaint, tmp_path):
    path = tmp_path / "chapter.ipynb"
    notebook = nbformat.read(ROOT / "book" / "07_loss.ipynb", 4)
    for cell in notebook.cells:
        cell.source = cell.source.replace(formula, broken)
    nbformat.write(notebook, path)
    command = [sys.executable, "-m", "pytest", "-c", ROOT / "pyproject.toml", path]
    result = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert result.returncode == (1 if formula else 0), result.stdout
    assert complaint in result.stdout
