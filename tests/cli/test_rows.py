"""One prediction for each row given, in order, and every command agrees on what a row is."""

import csv
import io
from pathlib import Path

import numpy as np
import pytest

from olkcore import load

HEADER = "town,size,age,y\n"


@pytest.fixture(autouse=True)
def model(olk):
    sizes = np.random.default_rng(0).normal(size=60).round(2)
    rows = [f"{'AB'[i % 2]},{x},{20 + i % 7},{int(x > 0)}\n" for i, x in enumerate(sizes)]
    Path("old.csv").write_text(HEADER + "".join(rows))
    olk("fit old.csv --model pa -o m.olk")


@pytest.mark.parametrize(
    ("text", "towns"),
    [
        ("A,,\nB,1.5,2\nA,-1.5,2\n", ["A", "B", "A"]),  # not a title
        ("C,,\nB,1.5,2\n", ["C", "B"]),
        ("C,,,\nB,1.5,2,\n", ["C", "B"]),
        (",,\nB,1.5,2\n", ["", "B"]),
        ("town,size,age\nB,1.5,2\n,,\nA,1,1\n,,\n", ["B", "", "A", ""]),
        ("town,size,age\n#1,1.5,2\n# 2,1,1\n", ["#1", "# 2"]),  # not comments
        ("town,size,age\nA,1,2\nB,2,3\nTotal,3,5\n", ["A", "B", "Total"]),
        ("town,size,age\nA,1,2\n\n\nB,2,3\n\n", ["A", "B"]),
        ("town,size,age\n", []),
    ],
)
def test_predict_answers_each_row(text, towns, table):
    Path("new.csv").write_text(text)
    rows = table("predict m.olk new.csv --keep 1")
    assert [next(iter(row.values())) for row in rows] == towns


@pytest.mark.parametrize("cell", ['say "a" , b', " padded ", 'a" ,"b', "two\nlines", "a\r\nb", "é"])
def test_a_kept_cell_is_copied_as_it_is(cell, table):
    text = io.StringIO(newline="")
    rows = [["note", "town", "size", "age"], [cell, "A", 1, 2], ["plain", "B", 3, 4]]
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(rows)
    Path("new.csv").write_bytes(text.getvalue().encode())
    assert [row["note"] for row in table("predict m.olk new.csv --keep note")] == [cell, "plain"]


def test_every_command_counts_the_same_rows(olk, table):
    lines = Path("old.csv").read_text().splitlines(keepends=True)
    untidy = ["Customers\n", *lines[:20], "\n", ",,,\n", HEADER, *lines[20:], ",,,\n"]
    Path("untidy.csv").write_text("".join(untidy))
    olk("fit untidy.csv --model gibbs --set n_components=8 -o g.olk")
    assert load("g.olk").n_samples_ == 60
    assert '"rows": 60' in olk("evaluate untidy.csv --model pa --json").stdout
    assert table("predict m.olk untidy.csv --scores") == table("predict m.olk old.csv --scores")
    for suspect in table("suspects untidy.csv --top 60"):
        assert lines[int(suspect["row"])] == untidy[int(suspect["line"]) - 1]
    olk("forget g.olk untidy.csv")
    assert load("g.olk").n_samples_ == 0


def test_a_row_that_looks_like_totals_is_learnt_with_a_warning(olk):
    Path("more.csv").write_text(HEADER + "A,1,2,0\nB,2,3,1\nTotal,3,5,1\n")
    said = olk("fit more.csv --resume m.olk").stderr
    assert "Line 4 looks like a row of totals" in said
    assert "learnt 3 more rows" in said


def test_forget_reads_numbers_as_fit_did(olk):
    Path("all.csv").write_text("a;y\n1,5;u\n2,25;v\n1.234;u\n7;v\n")
    Path("gone.csv").write_text("a;y\n1.234;u\n")
    olk("fit all.csv --model gibbs --set n_components=8 -o g.olk")
    digest = load("g.olk").digest()
    olk("forget g.olk gone.csv")
    assert load("g.olk").n_samples_ == 3
    olk("fit gone.csv --resume g.olk")
    assert load("g.olk").digest() == digest
