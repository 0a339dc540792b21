"""The notebooks as stored. `make refresh` mends their outputs."""

import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted(Path(__file__).parents[2].glob("book/*.ipynb"))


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
def test_a_figure_has_a_caption_and_no_check_that_an_edit_could_trip(path):
    for cell in nbformat.read(path, 4).cells:
        if cell.cell_type == "code" and re.search(r"^explore\(", cell.source, re.M):
            assert cell.metadata.mystnb.figure.name.startswith("fig-")
            assert cell.metadata.mystnb.figure.caption
            assert not re.search(r"^\s*assert ", cell.source, re.M), cell.source
