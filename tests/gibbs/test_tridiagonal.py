"""The search on the rotated problem, against NumPy and against a factorisation for every ridge."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from olkcore import GibbsClassifier, GibbsRegressor
from olkcore.gibbs import _posterior
from olkcore.gibbs._tridiagonal import Tridiagonal

rng = np.random.default_rng(0)
X = rng.standard_normal((500, 8))
Y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + 0.5 * rng.standard_normal(500)
SETTINGS = {"n_components": 300, "scale": 1, "random_state": 0}


def outputs(model):
    scores = getattr(model, "decision_function", model.predict)(X)
    _, spreads = model.predict(X, return_std=True)
    return np.hstack([scores.ravel(), spreads, model.sample(1, 0).ravel(), model.beta_])


@pytest.mark.parametrize("n_targets", [1, 3, 100])
def test_the_rotated_problem_agrees_with_numpy(n_targets):
    rows = np.random.default_rng(1).standard_normal((30, 40))
    gram = rows.T @ rows
    cross = np.random.default_rng(2).standard_normal((40, n_targets))
    rotated = Tridiagonal(np.tril(gram), cross)
    system = gram + 0.3 * np.eye(40)
    weights = np.linalg.solve(system, cross)
    log_pivots, explained = rotated.fit(0.3)
    assert_allclose(rotated.weights(0.3), weights, atol=1e-10)
    assert log_pivots.sum() == pytest.approx(np.linalg.slogdet(system).logabsdet, rel=1e-12)
    assert explained == pytest.approx((weights * cross).sum(), rel=1e-12)
    assert 1 <= rotated.norm / np.linalg.norm(gram, 2) <= 3
    assert not rotated.is_definite(-0.01)


@pytest.mark.parametrize(
    ("kind", "options", "y"),
    [
        (GibbsRegressor, {}, Y),
        (GibbsRegressor, {"beta": 2}, Y),
        (GibbsRegressor, {"prior_variance": 3}, Y),
        (GibbsRegressor, {"fit_intercept": False}, Y),
        (GibbsClassifier, {}, np.digitize(Y, [-1, 1])),
    ],
)
def test_rotating_saves_every_factorisation_and_changes_only_rounding(
    kind, options, y, monkeypatch
):
    with monkeypatch.context() as patch:
        patch.setattr(_posterior, "MANY_FEATURES", np.inf)
        expected = outputs(kind(**SETTINGS, **options).fit(X, y))
    model = kind(**SETTINGS, **options).fit(X, y)
    with monkeypatch.context() as patch:
        patch.delattr(_posterior.lapack, "dpotrf")
        model.predict(X)
    assert_allclose(outputs(model), expected, rtol=0, atol=1e-8)


@pytest.mark.parametrize("trouble", ["a huge cell", "no noise"])
def test_where_rotating_would_lose_digits_nothing_changes(trouble, monkeypatch):
    rows = X.copy()
    y = X[:, 0]
    if trouble == "a huge cell":
        rows[3, 1] = 1e9
        y = Y
    found = outputs(GibbsRegressor(**SETTINGS).fit(rows, y))
    monkeypatch.setattr(_posterior, "MANY_FEATURES", np.inf)
    assert_array_equal(found, outputs(GibbsRegressor(**SETTINGS).fit(rows, y)))


def test_earlier_solutions_leave_no_trace():
    model = GibbsRegressor(**SETTINGS).fit(X, Y)
    for row in range(3):
        outputs(model)
        model.forget(X[[row]], Y[[row]])
    assert_array_equal(outputs(model), outputs(GibbsRegressor(**SETTINGS).fit(X[3:], Y[3:])))
