"""What ``olk evaluate`` reports, against the library and against scikit-learn."""

import json
import tracemalloc
from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

import olkcore
from olkcore import GibbsRegressor, PAClassifier, progressive_score, read_table
from olkcore.cli import recipes

RNG = np.random.default_rng(0)
X = (RNG.normal(size=(240, 2)).cumsum(axis=0) % 6 - 3).round(3)
SIGNAL = (X[:, 0] + 0.5 * RNG.normal(size=240)).round(3)
LABELS = {
    "two": np.where(SIGNAL > 0.5, "yes", "no"),
    "three": np.where(
        (np.arange(240) > 90) & (X[:, 1] > 1), "late", np.where(SIGNAL > 0, "z", "a")
    ),
    "quantity": SIGNAL,
}
SMALL = "--set n_components=16"


def write(name, X, y):
    rows = [f"{a},{b},{label}\n" for (a, b), label in zip(X, y, strict=True)]
    Path(f"{name}.csv").write_text("a,b,y\n" + "".join(rows))


@pytest.fixture
def report(olk):
    for name, y in LABELS.items():
        write(name, X, y)
    return lambda arguments: json.loads(olk(f"evaluate {arguments} --json").stdout)


@pytest.mark.parametrize("delay", [0, 1, 30])
@pytest.mark.parametrize("name", ["two", "three"])
@pytest.mark.parametrize("kind", ["auto", "pa"])
def test_every_measure_is_scikit_learns(kind, name, delay, report):
    y = LABELS[name]
    if kind == "pa":
        found = report(f"{name}.csv --model pa --no-scale --delay {delay}")
        model = PAClassifier()
    else:
        found = report(f"{name}.csv {SMALL} --delay {delay}")
        model = olkcore.OnlineKernelClassifier(16, random_state=0)

    def score(metric):
        return progressive_score(model, X, y, metric=metric, delay=delay)

    last = np.concatenate([np.full(delay + 1, min(y)), y[: -delay - 1]])
    shares = np.tile(np.unique(y, return_counts=True)[1] / 240, (240, 1))
    assert found["delay"] == delay
    assert found["error"] == pytest.approx(1 - score("accuracy"))
    assert found["balanced_error"] == pytest.approx(1 - score("balanced_accuracy"))
    assert found["auc"] == pytest.approx(score(metrics.roc_auc_score), abs=1e-3)
    assert found["last_label_error"] == pytest.approx(np.mean(last != y))
    assert found["baseline_log_loss"] == pytest.approx(metrics.log_loss(y, shares))
    assert found["log_loss"] == (None if kind == "pa" else pytest.approx(score(metrics.log_loss)))


@pytest.mark.parametrize("delay", [0, 5, 60])
def test_a_solved_model_waits_for_its_labels(delay, report):
    found = report(f"quantity.csv --model gibbs {SMALL} --set scale=2 --delay {delay}")
    rows, y = read_table("quantity.csv", prepare="hashed")
    sizes = [1, 2, 3, 4, 6, 9, 13, 19, 28, 42, 63, 94, 141, 211]
    predicted = np.zeros(240)
    for n in sizes:
        model = GibbsRegressor(16, scale=2, random_state=0).fit(rows[:n], y[:n])
        predicted[n + delay :] = model.predict(rows)[n + delay :]
    last = np.concatenate([np.zeros(delay + 1), y[: -delay - 1]])
    assert found["error"] == pytest.approx(metrics.root_mean_squared_error(y, predicted))
    assert found["last_label_error"] == pytest.approx(metrics.root_mean_squared_error(y, last))


@pytest.mark.parametrize(
    "model", [f"auto {SMALL} --set half_life=40", "pam", f"gibbs {SMALL}", "robust --set C=1"]
)
def test_the_size_of_a_batch_does_not_matter(model, report, monkeypatch):
    whole = report(f"three.csv --model {model} --delay 10")
    assert whole["auc"] > 0.7
    monkeypatch.setattr("olkcore.io.tables.options.BATCH_ROWS", 7)
    cut = report(f"three.csv --model {model} --delay 10")
    for key in "error", "last_label_error", "balanced_error", "auc":
        assert cut[key] == pytest.approx(whole[key], rel=1e-3)


def test_the_delay_is_the_default_for_label_delay(report, monkeypatch):
    given = []

    class Patient(PAClassifier):
        def __init__(self, label_delay=0):
            super().__init__()
            self.label_delay = label_delay

        def _check_parameters(self):
            given.append(self.label_delay)

    monkeypatch.setitem(vars(olkcore), "Patient", Patient)
    monkeypatch.setitem(recipes.RECIPES, "auto", recipes.Recipe("raw", "Patient"))
    for options in "", "--delay 4", "--delay 4 --set label-delay=None":
        report(f"two.csv {options}")
    assert given == [0, 4, None]


def test_the_text_has_what_the_json_has(report, olk):
    found = report(f"two.csv {SMALL} --delay 2")
    lines = olk(f"evaluate two.csv {SMALL} --delay 2").stdout.splitlines()
    shown = {line[:25].strip(): line[25:].split()[0] for line in lines}
    assert shown == {
        "Progressive error": f"{found['error']:.2%}",
        "Majority-class baseline": f"{found['baseline_error']:.2%}",
        "Last-label baseline": f"{found['last_label_error']:.2%}",
        "Balanced error": f"{found['balanced_error']:.2%}",
        "AUC": f"{found['auc']:.4f}",
        "Log loss": f"{found['log_loss']:.4f}",
    }
    assert "model pa gives no probabilities" in olk("evaluate two.csv --model pa").stdout


@pytest.mark.parametrize("model", [f"auto {SMALL}", "pa", f"gibbs {SMALL}", "robust"])
def test_one_class_has_no_auc(model, report):
    write("one", X, ["a"] * 240)
    found = report(f"one.csv --model {model} --delay 3")
    assert (found["error"], found["auc"]) == (0, None)


def test_a_delay_that_is_negative_or_too_long(report, olk):
    assert "--delay" in olk("evaluate two.csv --delay -1", status=2).stderr
    assert "no label arrives" in olk("evaluate two.csv --model pa --delay 1000").stderr


@pytest.mark.parametrize("command", ["evaluate s.csv", "fit s.csv -o m.olk"])
def test_sorted_rows_get_one_warning(command, olk):
    write("s", X, np.sort(LABELS["two"]))
    assert olk(f"{command} --model pa").stderr.count("sorted or grouped") == 1
    assert "sorted" not in olk(f"{command} --model pa --shuffle").stderr


def test_a_file_ten_times_as_large_takes_the_same_memory(olk, monkeypatch):
    monkeypatch.setattr("olkcore.io.tables.options.BATCH_ROWS", 1000)
    monkeypatch.setattr("olkcore.stream.measures.MOST_SCORES", 4096)
    peaks = []
    for repeats in 1, 25, 250:  # the first run imports and compiles
        write("big", np.tile(X, (repeats, 1)), np.tile(LABELS["two"], repeats))
        tracemalloc.start()
        olk("evaluate big.csv --model pa --delay 50")
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
