"""Progressive scores and regret, against row-by-row loops and other solvers."""

import itertools
import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.optimize import minimize
from sklearn.base import clone
from sklearn.linear_model import SGDClassifier, SGDRegressor
from sklearn.metrics import balanced_accuracy_score
from sklearn.naive_bayes import BernoulliNB
from sklearn.svm import SVC

from olkcore import OKSClassifier, PAClassifier, PAmClassifier, progressive_score, regret
from olkcore.datasets import make_gaussians
from olkcore.linear import hindsight, theory
from olkcore.stream import replay

X, y = make_gaussians(60, distance=1.5, random_state=0)
WEIGHTS = np.random.default_rng(0).integers(0, 4, 60).astype(float)
THREE = np.array(["a", "b", "c"])[np.digitize(X[:, 1] + y, [-0.7, 0.7])]
OUR_PA = PAClassifier(C=0.1, fit_intercept=False)
THEIR_PA = SGDClassifier(
    penalty=None, learning_rate="pa1", eta0=0.1, fit_intercept=False, shuffle=False
)


def least_loss(rows, labels, weights):
    """Try every vertex: some minimiser puts as many rows on the margin as it has weights."""
    corners = np.array(list(itertools.combinations(range(len(rows)), rows.shape[1])))
    U = np.linalg.solve(rows[corners], labels[corners, None].astype(float))[:, :, 0]
    return (np.maximum(0, 1 - labels * (U @ rows.T)) @ weights).min()


def scores_before(model, labels, weights):
    model = clone(model).partial_fit(X[:1], labels[:1], np.unique(labels), [0])
    scores = []
    for t in range(len(X)):
        scores.append(model.decision_function(X[t : t + 1])[0])
        model.partial_fit(X[t : t + 1], labels[t : t + 1], sample_weight=weights[t : t + 1])
    return np.array(scores)


@pytest.mark.parametrize("labels", [y, y > 0, THREE])
@pytest.mark.parametrize(
    "model", [PAmClassifier(), PAClassifier(), OKSClassifier(20, random_state=0)], ids=repr
)
def test_score_is_the_accuracy_of_predict_then_fit(model, labels):
    expected = np.mean(clone(model).predict_then_fit(X, labels) == labels)
    for rows in X, X.tolist(), sparse.coo_matrix(X), pd.DataFrame(X, columns=["p", "q"]):
        assert progressive_score(model, rows, labels) == expected


def test_metric_and_both_kinds_of_weight():
    model = PAmClassifier(C=0.05, class_weight={1: 5})
    predicted = clone(model).predict_then_fit(X, y, sample_weight=WEIGHTS)
    score = progressive_score(model, X, y, metric=balanced_accuracy_score, sample_weight=WEIGHTS)
    assert score == balanced_accuracy_score(y, predicted, sample_weight=WEIGHTS)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("model", [OUR_PA, THEIR_PA], ids=["ours", "theirs"])
@pytest.mark.parametrize("function", [progressive_score, regret])
def test_a_fitted_model_is_continued_and_not_changed(function, model):
    frame = pd.DataFrame(X, columns=["p", "q"], index=np.arange(60)[::-1])
    fitted = clone(model).partial_fit(frame[:40], y[:40], classes=[-1, 1])
    before = pickle.dumps(fitted)
    result = function(fitted, frame[40:], y[40:])
    assert pickle.dumps(fitted) == before
    margins = (y * scores_before(OUR_PA, y, np.ones(60)))[40:]
    excess = np.maximum(0, 1 - margins).sum() - least_loss(X[40:], y[40:], np.ones(20))
    assert result == pytest.approx(excess if function is regret else np.mean(margins > 0))


@pytest.mark.parametrize("labels", [y, THREE])
@pytest.mark.parametrize("function", [progressive_score, regret])
def test_scikit_learn_gets_the_same_treatment(function, labels):
    assert function(THEIR_PA, X, labels) == pytest.approx(function(OUR_PA, X, labels))
    assert not hasattr(THEIR_PA, "classes_") and not hasattr(OUR_PA, "classes_")


@pytest.mark.parametrize("model", [PAmClassifier(), THEIR_PA], ids=["ours", "theirs"])
@pytest.mark.parametrize("function", [progressive_score, regret])
def test_rows_of_weight_zero_are_absent(function, model):
    kept = WEIGHTS > 0
    assert function(model, X, np.where(kept, y, 7), sample_weight=WEIGHTS) == pytest.approx(
        function(model, X[kept], y[kept], sample_weight=WEIGHTS[kept])
    )


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("labels", [y, THREE])
def test_regret_against_every_vertex(labels, fit_intercept, store):
    model = PAmClassifier(fit_intercept=fit_intercept)
    scores = scores_before(model, labels, WEIGHTS).reshape(60, -1)
    rows, expected = theory.with_ones(X) if fit_intercept else X, 0
    for label, column in zip(np.unique(labels)[::-1], scores.T[::-1], strict=False):
        side = np.where(labels == label, 1, -1)
        expected += WEIGHTS @ np.maximum(0, 1 - side * column) - least_loss(rows, side, WEIGHTS)
    assert regret(model, store(X), labels, sample_weight=WEIGHTS) == pytest.approx(expected)


def test_best_fixed_against_the_primal_problem():
    rows, labels = make_gaussians(50, n_features=6, distance=1, random_state=1)
    margins = np.hstack([labels[:, None] * rows, np.eye(50)])
    primal = minimize(
        lambda v: v[6:].sum(),
        np.append(np.zeros(6), np.ones(50)),
        method="SLSQP",
        bounds=[(None, None)] * 6 + [(0, None)] * 50,
        constraints={"type": "ineq", "fun": lambda v: margins @ v - 1, "jac": lambda v: margins},
        tol=1e-10,
    )
    np.testing.assert_allclose(hindsight.best_fixed(rows, labels), primal.x[:6], atol=1e-5)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "rows", [X * [1e-30, 1e30], X + 1e9, np.hstack([X, X, 0 * X, 0 * X + 3])], ids=range(3)
)
def test_the_comparator_ignores_units_offsets_and_redundant_columns(rows):
    idle = PAClassifier(C=1e-300)  # loses 1 in every round
    best = least_loss(theory.with_ones(X), y, np.ones(60))
    assert regret(idle, rows, y) == pytest.approx(60 - best, rel=1e-5)


def test_one_row_one_class_and_no_features():
    assert progressive_score(PAClassifier(), [[1.0]], ["a"]) == 1
    assert regret(PAClassifier(), [[1.0]], ["a"]) == pytest.approx(1)
    assert regret(OUR_PA, np.zeros((60, 2)), y) == 0


def test_the_solver_has_a_cap(monkeypatch):
    monkeypatch.setattr(hindsight, "_SECONDS", 0)
    with pytest.raises(RuntimeError, match="fewer rows"):
        regret(OUR_PA, X, y)


@pytest.mark.parametrize("model", [OUR_PA, THEIR_PA], ids=["ours", "theirs"])
def test_only_a_long_run_shows_a_bar(model, capsys, monkeypatch):
    monkeypatch.setattr(replay, "_QUIET_SECONDS", 1e6)
    progressive_score(model, X, y)
    monkeypatch.setattr(replay, "_QUIET_SECONDS", 0)
    progressive_score(model, X, y, progress=False)
    assert capsys.readouterr() == ("", "")
    progressive_score(model, X, y)
    assert "60/60" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: progressive_score(SVC(), X, y), "partial_fit, which SVC lacks"),
        (lambda: progressive_score(SGDRegressor(), X, y), "must be a classifier"),
        (lambda: regret(BernoulliNB(), X, y), "decision_function"),
        (lambda: progressive_score(OUR_PA, X, y, metric="f2"), "metric must be"),
        (lambda: progressive_score(THEIR_PA, [[0], [np.nan]], [0, 1]), "NaN in row 1"),
        (lambda: regret(OUR_PA, X, y[1:]), "60 rows"),
        (lambda: regret(PAClassifier(C=-1), X, y), "C must be"),
        (lambda: hindsight.best_fixed(X, y + 1), "only -1 and 1"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
