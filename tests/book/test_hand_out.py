"""`make lab` renews the reader's notebooks, and never one that holds their work."""

import subprocess

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook, new_output

from benchmarks.browsing import ROOT
from book._ext.chapters import KERNEL
from book._ext.lab import RECORD, hand_out


@pytest.fixture
def publish(tmp_path):
    """Build an edition of a book with one chapter, and hand it out."""
    built = tmp_path / "built"
    built.mkdir()

    def edition(code):
        cells = [new_code_cell(code, id="first")]
        nbformat.write(
            new_notebook(cells=cells, metadata={"kernelspec": KERNEL}), built / "a.ipynb"
        )
        return hand_out(built, tmp_path / "mine")

    return edition


@pytest.fixture
def mine(publish, tmp_path):
    publish("old")
    return tmp_path / "mine" / "a.ipynb"


def save(path, change):
    notebook = nbformat.read(path, 4)
    change(notebook)
    nbformat.write(notebook, path)


def test_a_notebook_that_was_only_opened_follows_the_book(publish, mine):
    save(mine, lambda notebook: notebook.metadata.update(language_info={"name": "python"}))
    assert publish("new") == []
    assert nbformat.read(mine, 4).cells[0].source == "new"


WORK = {
    "edited": lambda path: save(path, lambda book: book.cells[0].update(source="mine")),
    "run": lambda path: save(path, lambda book: book.cells[0].outputs.append(new_output("stream"))),
    "damaged": lambda path: path.write_bytes(path.read_bytes()[:50]),
    "emptied": lambda path: path.write_text(""),
}


@pytest.mark.parametrize("lose_the_record", [False, True])
@pytest.mark.parametrize("work", WORK)
def test_a_changed_notebook_is_kept_and_named(publish, mine, work, lose_the_record):
    WORK[work](mine)
    before = mine.read_bytes()
    if lose_the_record:
        mine.with_name(RECORD).unlink()
    for code in "old", "new", "new":
        assert publish(code) == ["a.ipynb"]
        assert mine.read_bytes() == before


def test_renaming_a_notebook_gets_a_fresh_copy(publish, mine):
    WORK["edited"](mine)
    kept = mine.rename(mine.with_name("my notes.ipynb"))
    assert publish("new") == []
    assert [nbformat.read(path, 4).cells[0].source for path in (mine, kept)] == ["new", "mine"]


def test_git_ignores_the_folder_of_make_lab():
    assert "lab.py _build/html/notebooks notebooks" in (ROOT / "Makefile").read_text()
    assert subprocess.run(["git", "check-ignore", "notebooks/a.ipynb"], cwd=ROOT).returncode == 0
