"""``olk predict`` answers the rows of a real pipe as they arrive, and as it would a file's."""

import contextlib
import gzip
import io
import os
import queue
import shutil
import subprocess
import sys
import threading
import time
import zipfile
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from olkcore import PAClassifier, save
from olkcore.cli import main
from olkcore.io.tables import options

TIMEOUT = 300  # seconds, which only a command that hangs will use up
RELEASED = Path(__file__).parent / "released"
HEADER = "town,size,age\n"
ROWS = ["Ayr,1.5,30\n", "Köln,-2.25,\n", '"St\nIves, Cambs",0.5,41\n', "Ely,-0.75,52\n"]
TEXT = HEADER + "".join(ROWS)
PAIRS = ["1:0.5 2:-1\n", "1 2:2\n", "-1\n", "-1 1:-3 # a comment\n"]
FITS = {
    "auto": "--model auto",
    "pa": "--model pa",
    "pam": "--model pam",
    "oks": "--model oks",
    "robust": "--model robust --set C=1",
    "gibbs": "--model gibbs --set n_components=8",
}
pytestmark = pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")


@pytest.fixture(autouse=True)
def model(olk, monkeypatch):
    monkeypatch.setattr(options, "PATIENCE", 0.0)
    sizes = np.random.default_rng(0).normal(size=60).round(2)
    towns = ["Ayr", "Köln", "Ely"] * 20
    rows = [f"{towns[i]},{x},{20 + i % 7},{int(x > 0)}\n" for i, x in enumerate(sizes)]
    Path("old.csv").write_text("town,size,age,y\n" + "".join(rows), encoding="utf-8")
    Path("old.svm").write_text("".join(f"{np.sign(x):.0f} 1:{x} 2:{x * x}\n" for x in sizes))
    olk("fit old.csv --model pa -o m.olk")


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def from_file(olk, content, flags=""):
    Path("whole").write_bytes(as_bytes(content))
    return olk(f"predict m.olk whole {flags}")


class Process:
    """The command in a process of its own, whose lines of output can be waited for."""

    def __init__(self, arguments):
        command = [sys.executable, "-m", "olkcore.cli", "predict", "m.olk", *arguments.split()]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.child = subprocess.Popen(command, bufsize=0, **pipes)
        self.lines = queue.Queue()
        threading.Thread(target=lambda: [*map(self.lines.put, self.child.stdout)]).start()

    def ask(self, text, n_lines=1):
        self.child.stdin.write(text.encode())
        return b"".join(self.lines.get(timeout=TIMEOUT) for _ in range(n_lines))


@pytest.fixture
def process():
    started = []

    def start(arguments):
        started.append(Process(arguments))
        return started[-1]

    yield start
    for each in started:
        each.child.kill()
        each.child.wait()


def converse(messages, flags="", n_unanswered=None, pause=0.0, hang_up=True):
    """Run the command in this process, between two named pipes, and return its output and result.

    After the first ``n_unanswered`` messages, each must be answered before the next is written.
    """
    for name in "in", "out":
        Path(name).unlink(missing_ok=True)
        os.mkfifo(name)
    out = os.open("out", os.O_RDWR)
    lines = queue.Queue()
    results = queue.Queue()

    def run():
        results.put(CliRunner().invoke(main, f"predict m.olk in -o out {flags}"))
        os.write(out, b"END\n")

    def listen():
        with open(out, "rb") as output:
            while (line := output.readline()) != b"END\n":
                lines.put(line)
        for _ in range(len(messages) + 2):  # so that nobody waits any longer
            lines.put(b"")

    for work in run, listen:
        threading.Thread(target=work, daemon=True).start()
    answers = []
    with open("in", "wb", buffering=0) as pipe, contextlib.suppress(BrokenPipeError):
        for count, message in enumerate(messages, 1):
            pipe.write(as_bytes(message))
            time.sleep(pause)
            while n_unanswered is not None and n_unanswered < count >= len(answers) + n_unanswered:
                answers.append(lines.get(timeout=TIMEOUT))
        if not hang_up:
            results.put(results.get(timeout=TIMEOUT))
    answers += iter(lambda: lines.get(timeout=TIMEOUT), b"")
    return b"".join(answers), results.get(timeout=TIMEOUT)


@pytest.mark.parametrize("data", ["-", "/dev/stdin"])
def test_another_program_gets_each_answer_while_the_pipe_is_open(data, olk, process):
    flags = "--keep size --scores"
    running = process(f"{data} {flags}")
    answers = running.ask(HEADER + ROWS[0], n_lines=2)
    answers += b"".join(running.ask(row) for row in ROWS[1:])
    running.child.stdin.close()
    assert running.child.wait(TIMEOUT) == 0
    assert answers == from_file(olk, TEXT, flags).stdout_bytes
    assert b"4 rows" in running.child.stderr.read()


def test_a_bad_row_ends_the_process_while_the_pipe_is_open(process):
    running = process("-")
    running.ask(ROWS[0], n_lines=2)
    running.ask("Ely,big,3\n", n_lines=0)
    assert running.child.wait(TIMEOUT) == 1
    last_words = running.child.stderr.read().splitlines()[-1]
    assert last_words.startswith(b"Error: standard input, line 2: Column 'column 2' holds numbers")


def test_an_output_file_is_never_half_written(process):
    Path("out.csv").write_text("as it was")
    running = process("- -o out.csv")
    running.ask(HEADER + ROWS[0] * 10_000 + "Ely,3\n", n_lines=0)
    assert running.child.wait(TIMEOUT) == 1
    assert b"line 10002" in running.child.stderr.read()
    assert Path("out.csv").read_text() == "as it was"
    assert not list(Path().glob(".out.csv*"))


@pytest.mark.parametrize("kind", FITS)
@pytest.mark.parametrize(
    ("first", "above", "rows", "flags"),
    [
        ("old.csv", [HEADER], ROWS, "--keep size"),
        ("old.csv", [], ROWS, "--keep 2"),
        ("old.svm", [], PAIRS, ""),
    ],
    ids=["header", "no header", "LIBSVM"],
)
def test_every_model_answers_from_the_first_row(kind, first, above, rows, flags, olk):
    olk(f"fit {first} {FITS[kind]} -o m.olk")
    flags += " --scores"
    answers, _ = converse(above + rows, flags, n_unanswered=len(above))
    assert answers == from_file(olk, "".join(above + rows), flags).stdout_bytes


@pytest.mark.parametrize("kind", ["pa", "gibbs"])
@pytest.mark.parametrize(
    ("above", "row"),
    [
        ([], "Rye,?,NA\n"),
        ([], "St Ives; Cambs,1,2,\n"),
        ([], "Rye;1,5;2\r\n"),
        ([], "Rye\t1\t2\t1\n"),
        ([], "Köln,1,2\n".encode("cp1252")),
        ([HEADER], ",,\n"),
        ([HEADER, '"two\n', "more, lines, 1\n"], 'here",1,2\n'),
        (["Report 2024\n", "\n", "Customers,,\n", ",,\n", "Year,2024\n", HEADER], ROWS[0]),
        (["Place,Measures,\n", HEADER], ROWS[0]),
        (["# a comment\n"], ROWS[0]),
        (["sep=;\n", "age;town;size\n"], "3;Ayr;1,5\n"),
        ([HEADER.encode("utf-16")], ROWS[1].encode("utf-16-le")),
    ],
)
def test_the_first_row_is_told_from_what_stands_above_it(kind, above, row, olk):
    olk(f"fit old.csv {FITS[kind]} -o m.olk")
    messages = [*above, row, row]
    answers, _ = converse(messages, "--scores", n_unanswered=len(above), pause=0.03)
    whole = b"".join(map(as_bytes, messages))
    assert answers == from_file(olk, whole, "--scores").stdout_bytes
    assert answers.count(b"\n") == 3


def test_a_row_of_words_alone_is_no_header(olk):
    olk(f"fit old.csv {FITS['gibbs']} --drop size --text age -o m.olk")
    answers, _ = converse(["Rye,old\n", "Ayr,young\n"], n_unanswered=0)
    assert answers.count(b"\n") == 3


def zipped(data):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("new.csv", data)
    return buffer.getvalue()


SAVED_AS = {
    "gzip": gzip.compress(TEXT.encode(), mtime=0),
    "zip": zipped(TEXT),
    "UTF-16": TEXT.encode("utf-16"),
    "byte-order mark": TEXT.encode("utf-8-sig"),
    "Windows": TEXT.replace("\n", "\r\n").encode("cp1252"),
    "old Mac": TEXT.replace("\n", "\r"),
    "semicolons": TEXT.replace(",", ";").replace(".", ","),
    "title": "Customers in 2024\n\n" + TEXT,
    "no final newline": TEXT.strip(),
    "no rows": HEADER,
    "labels": "town,size,age,y\nAyr,1,2,1\n,,,\nRye,2,3,0\n",
    "a label missing": "town,size,age,y\nAyr,1,2,1\nEly,2,3,\n",
}


@pytest.mark.parametrize("how", SAVED_AS)
@pytest.mark.parametrize("step", [1, 1000])
def test_a_pipe_gives_what_the_same_bytes_in_a_file_give(how, step, olk):
    data = as_bytes(SAVED_AS[how])
    pieces = [data[at : at + step] for at in range(0, len(data), step)]
    answers, result = converse(pieces, "--scores --keep town", pause=0.002)
    expected = from_file(olk, data, "--scores --keep town")
    assert answers == expected.stdout_bytes
    said = result.stderr.replace("in: ", "whole: ")
    assert sorted(said.splitlines()) == sorted(expected.stderr.splitlines())


@pytest.mark.parametrize("name", ["auto", "gibbs", "robust", "pam-libsvm"])
def test_a_released_model_answers_row_by_row(name, olk):
    shutil.copy(RELEASED / f"{name}.olk", "m.olk")
    is_sparse = "libsvm" in name
    data = (RELEASED / ("later.svm" if is_sparse else "later.csv")).read_bytes()
    answers, _ = converse(data.splitlines(True), "--scores", n_unanswered=0 if is_sparse else 1)
    assert answers == from_file(olk, data, "--scores").stdout_bytes


def test_a_quantity_has_the_same_digits_when_the_rows_come_at_once(olk, monkeypatch):
    monkeypatch.setattr(options, "PATIENCE", TIMEOUT)
    monkeypatch.setattr(options, "BATCH_ROWS", 7)
    shutil.copy(RELEASED / "gibbs-quantity.olk", "m.olk")
    data = (RELEASED / "first.csv").read_bytes()
    answers, _ = converse([data])
    assert answers == from_file(olk, data).stdout_bytes


def test_a_long_pipe_is_read_in_batches(olk, monkeypatch):
    sizes = []
    predict = PAClassifier.predict
    monkeypatch.setattr(PAClassifier, "predict", lambda m, X: sizes.append(len(X)) or predict(m, X))
    data = (HEADER + ROWS[0] * 30_000 + ROWS[1]).encode("cp1252")
    answers, _ = converse([data], "--scores")
    assert len(sizes) < 1000
    assert max(sizes) <= options.BATCH_ROWS
    assert answers == from_file(olk, data, "--scores").stdout_bytes


def test_rows_in_doubt_wait_for_a_later_row_that_is_already_there(olk, monkeypatch):
    monkeypatch.setattr(options, "PATIENCE", TIMEOUT)
    data = "town;size;age\n" + "Ayr;1.234;2\n" * 10_000 + "Ayr;1,5;2\n"
    answers, _ = converse([data], "--scores")
    assert answers == from_file(olk, data, "--scores").stdout_bytes


def test_an_answer_that_later_rows_prove_wrong_is_an_error():
    _, result = converse(["Ayr;1.234;2\n", "Ayr;1,5;2\n"], n_unanswered=0)
    assert result.exit_code == 1
    assert "line 1: Column 'column 2' has '1.234', which was read with" in result.stderr


@pytest.mark.parametrize(
    "bad",
    [
        b"Ayr,1\n",
        b"Ayr,1,old\nAyr,big,2\n",
        b"Ayr,inf,2\n",
        b'"Ayr"x,1,2\n',
        b"A\x81,1,2\n",
    ],
)
@pytest.mark.parametrize("n_good", [0, 2])
def test_the_rows_above_a_bad_one_are_answered(bad, n_good):
    answers, result = converse([(HEADER + ROWS[0] * n_good).encode() + bad], hang_up=False)
    assert result.exit_code == 1
    assert f"in, line {n_good + 2}: " in result.stderr
    assert len(answers.splitlines()[1:]) == n_good


@pytest.mark.parametrize("bad", ["Ayr,1\n", "Rye,big,2\n", "1,2,3,4,5,6\n", "1 1:2\n"])
def test_a_bad_first_row_is_not_waited_on(bad):
    _, result = converse([bad], hang_up=False)
    assert result.exit_code == 1


def test_a_model_from_python_refuses_a_gap_when_it_comes():
    save(PAClassifier().fit([[1, 0], [0, 1]], ["u", "v"]), "m.olk")
    answers, result = converse(["1,0\n0,1\n", "1,\n"], hang_up=False)
    assert answers == b"prediction\nu\nv\n"
    assert "line 3: Column 'column 2' has no value" in result.stderr
