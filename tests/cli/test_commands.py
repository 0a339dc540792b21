"""The olk command, from a file to a result."""

import gzip
import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from olkcore import OnlineKernelClassifier, PAClassifier, load, read_table, save
from olkcore.cli.recipes import RECIPES

HEADER = "size,town,age,y\n"
SMALL = {"auto": "--set n_components=32", "gibbs": "--set n_components=32", "robust": "--set Cs=1"}


def lines(n, seed=0):
    rng = np.random.default_rng(seed)
    sizes, towns = rng.normal(0, 4, n).round(2), rng.choice(["Ayr", "Ely"], n)
    ages = np.where(rng.random(n) < 0.1, "", rng.integers(20, 70, n).astype(str))
    labels = np.where(sizes + 4 * (towns == "Ayr") > 2, "yes", "no")
    return [f"{a},{b},{c},{d}\n" for a, b, c, d in zip(sizes, towns, ages, labels, strict=True)]


def write(name, rows, header=HEADER):
    Path(name).write_text(header + "".join(rows))


@pytest.fixture(autouse=True)
def files(olk):
    write("old.csv", lines(300))
    write("new.csv", lines(100, seed=1))


@pytest.mark.parametrize("kind", RECIPES)
def test_every_model_evaluates_fits_and_predicts(kind, olk, table):
    choice = f"--target y --model {kind} {SMALL.get(kind, '')}"
    report = json.loads(olk(f"evaluate old.csv {choice} --json").stdout)
    assert report["rows"] == 300
    assert report["error"] < report["baseline_error"] / 2
    assert olk(f"fit old.csv {choice} -o m.olk").stdout == ""
    predicted = [row["prediction"] for row in table("predict m.olk new.csv --scores")]
    assert np.mean(predicted == read_table("new.csv").y) > 0.85
    facts = json.loads(olk("info m.olk --json").stdout)
    assert (facts["model"], facts["classes"], facts["text"]) == (kind, ["no", "yes"], ["town"])


def test_evaluate_agrees_with_the_library_on_a_compressed_pipe(olk):
    X, y = read_table("old.csv")
    mistakes = (OnlineKernelClassifier(random_state=0).predict_then_fit(X, y) != y).sum()
    packed = gzip.compress(Path("old.csv").read_bytes())
    result = olk("evaluate - --json --plot curve.png", input=packed)
    report = json.loads(result.stdout)
    assert report["mistakes"] == mistakes
    assert report["baseline_error"] == min(np.mean(y == "yes"), np.mean(y == "no"))
    assert "300 rows" in result.stderr
    assert Path("curve.png").read_bytes().startswith(b"\x89PNG")


def test_a_bundled_quantity_is_predicted_by_a_gibbs_model(olk):
    report = json.loads(olk("evaluate diabetes --model gibbs --set n_components=16 --json").stdout)
    assert report["metric"] == "root mean squared error"
    assert report["error"] < report["baseline_error"]


@pytest.mark.parametrize("kind", ["pam --no-scale", "gibbs --set scale=4 --set n_components=8"])
def test_resuming_equals_one_run(kind, olk, table):
    write("all.csv", lines(300) + lines(100, seed=1))
    olk(f"fit all.csv --model {kind} -o whole.olk")
    olk(f"fit old.csv --model {kind} -o parts.olk")
    olk("fit new.csv --resume -o parts.olk")
    assert table("predict parts.olk new.csv --scores") == table(
        "predict whole.olk new.csv --scores"
    )


def test_after_forgetting_the_file_is_that_of_the_remaining_rows(olk):
    leavers = ["1.25,Secretville,33,maybe\n", *lines(300)[:5]]
    write("all.csv", leavers + lines(300)[5:])
    write("leavers.csv", leavers)
    write("rest.csv", lines(300)[5:])
    for name in "all", "rest":
        olk(f"fit {name}.csv --model gibbs {SMALL['gibbs']} -o {name}.olk")
    assert "Forgot 6 rows" in olk("forget all.olk leavers.csv").stderr
    assert Path("all.olk").read_bytes() == Path("rest.olk").read_bytes()
    write("again.csv", [lines(300)[9], leavers[1]])
    assert "again.csv, line 3: The model does not hold" in olk("forget all.olk again.csv", 1).stderr
    assert Path("all.olk").read_bytes() == Path("rest.olk").read_bytes()


def test_forgetting_an_outlier_warns_about_the_scale(olk):
    write("all.csv", [*lines(300), "1000000,Ayr,33,no\n"])
    write("leavers.csv", ["1000000,Ayr,33,no\n"])
    olk(f"fit all.csv --model gibbs {SMALL['gibbs']} -o m.olk")
    assert "another scale for 'size'" in olk("forget m.olk leavers.csv").stderr


def test_suspects_finds_a_planted_label(table):
    write("old.csv", [*lines(200), "9.5,Ayr,40,no\n"])
    worst, _ = table("suspects old.csv --target y --top 2")
    assert (worst["line"], worst["label"], worst["size"]) == ("202", "no", "9.5")
    assert list(worst.items())[-1] == ("suggested", "yes")


def test_predict_keeps_every_row_and_no_formula(olk, table):
    write("old.csv", [row.replace("yes", "=1+1") for row in lines(300)])
    write("ask.csv", ["@me,30,Rye,9\n", ",,,\n", "-7,40,Ely,-9\n"], "id,age,town,size\n")
    olk("fit old.csv --model pam -o m.olk")
    first, _, last = table("predict m.olk ask.csv --keep id")
    assert first == {"id": "'@me", "prediction": "'=1+1"}
    assert last == {"id": "-7", "prediction": "no"}


def test_a_model_from_python_predicts_a_libsvm_file(olk):
    save(PAClassifier(fit_intercept=False).fit([[1, 0], [0, 2], [1, 1]], [1, -1, 1]), "m.olk")
    write("rows.svm", ["1 1:1\n", "1 2:1\n"], "")
    assert olk("predict m.olk rows.svm --scores").stdout == "prediction,score_1\n1,1.25\n-1,-0.25\n"
    assert load("m.olk").n_features_in_ == 2


def test_sorted_labels_and_identifiers_are_warned_of(olk):
    rows = sorted(lines(300), key=lambda row: row[-3])
    write("old.csv", [f"{i},{row}" for i, row in enumerate(rows)], "id," + HEADER)
    warned = olk("evaluate old.csv --model pa").stderr
    assert "--shuffle" in warned
    assert "'id' looks like an identifier" in warned
    assert "Warning" not in olk("evaluate old.csv --model pa --shuffle --drop id").stderr


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("evaluate absent.csv", "absent.csv: There is no such file"),
        ("evaluate bad.csv", "bad.csv, line 302"),
        ("evaluate old.csv --target why", "no column 'why'"),
        ("evaluate old.csv --set depth=3", "no parameter 'depth'"),
        ("evaluate old.csv --model pa --set C=-1", "C must be"),
        ("evaluate old.csv --plot curve.txt", ".png"),
        ("fit old.csv -o old.csv", "would be lost"),
        ("fit bad.csv --resume m.olk", "bad.csv, line 302"),
        ("fit new.csv --resume m.olk --model gibbs", "cannot become gibbs"),
        ("predict old.csv new.csv", "old.csv"),
        ("predict m.olk bad.csv", "bad.csv, line 302"),
        ("forget m.olk new.csv", "only --model gibbs can forget"),
    ],
)
def test_bad_input_gets_one_message_and_loses_nothing(command, message, olk):
    write("bad.csv", [*lines(300), "1,Ayr\n"])
    olk("fit old.csv --model pa -o m.olk")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    result = olk(command, status=1)
    assert message in result.stderr.splitlines()[-1]
    assert result.stdout == ""
    assert {path: path.read_bytes() for path in Path().iterdir()} == before


def test_a_file_ten_times_as_large_takes_the_same_memory(monkeypatch, olk):
    monkeypatch.setattr(
        "olkcore.io.tables.options.BATCH_ROWS", 1000
    )  # so that both files fill several
    peaks = []
    for repeats in 1, 5, 50:  # the first run imports and compiles
        write("big.csv", lines(1000) * repeats)
        tracemalloc.start()
        olk("fit big.csv --model pa -o m.olk")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
