"""The Gibbs estimators against Ridge and the evidence, and what they promise on forgetting."""

import pickle
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse, stats
from sklearn.linear_model import Ridge

from olkcore import GibbsClassifier, GibbsRegressor
from olkcore.datasets import load_dataset
from olkcore.gibbs import ScaleWarning, UnknownRowError, theory

rng = np.random.default_rng(0)
X = rng.standard_normal((60, 3))
Y = X @ [1.0, -2.0, 0.5] + 3 + 0.5 * rng.standard_normal(60)
LABELS = np.array(["a", "b", "c"])[np.digitize(Y, [2, 4])]
FIXED = {"scale": 1, "beta": 0.5, "prior_variance": 1}


@pytest.mark.filterwarnings("ignore::olkcore.gibbs.ScaleWarning")
@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_forgetting_equals_retraining_on_real_unscaled_data(name):
    X, y = load_dataset(name)
    model = GibbsClassifier(256, random_state=0).fit(X, y).forget(X[:50], y[:50])
    again = GibbsClassifier(256, scale=model.scale_, random_state=0).fit(X[50:], y[50:])
    assert model.digest() == again.digest()
    assert (model.decision_function(X) == again.decision_function(X)).all()
    assert model.score(X[50:], y[50:]) > 0.95


@pytest.mark.parametrize("intercept", [True, False])
def test_the_mean_is_ridge_regression(intercept):
    weights = np.arange(60) % 4 / 2
    settings = {"scale": 1, "beta": 0.25, "prior_variance": 0.4, "fit_intercept": intercept}
    model = GibbsRegressor(None, **settings).fit(X, Y, weights)
    ridge = Ridge(1 / (2 * 0.25 * 0.4), fit_intercept=intercept).fit(X, Y, weights)
    assert_allclose(model.coef_, ridge.coef_, atol=1e-9)
    assert_allclose(model.intercept_, ridge.intercept_, atol=1e-9)


def test_the_fourier_features_give_the_gaussian_kernel():
    model = GibbsRegressor(1500, gamma=0.5, fit_intercept=False, random_state=0, **FIXED)
    model.fit([[0.0, 0.0]], [2.0])  # with unit noise and prior, the mean at x is k(x, 0)
    assert_allclose(model.predict([[1.0, 1.0]]), np.exp(-1), atol=0.05)


def test_auto_maximises_the_evidence():
    model = GibbsRegressor(None, scale=1, fit_intercept=False).fit(X, Y)

    def evidence(beta, prior_variance):
        covariance = np.eye(60) / (2 * beta) + prior_variance * X @ X.T
        return stats.multivariate_normal(cov=covariance).logpdf(Y)

    best = np.array([model.beta_, model.prior_variance_])
    for nudge in (1.02, 1), (0.98, 1), (1, 1.02), (1, 0.98):
        assert evidence(*best) > evidence(*best * nudge)


def test_shifting_the_targets_only_shifts_the_predictions():
    near, far = (GibbsRegressor(32, random_state=0).fit(X, Y + c) for c in (0, 1e9))
    assert_allclose(far.predict(X) - 1e9, near.predict(X), atol=1e-5)


def test_draws_follow_the_measure_and_share_no_noise_across_a_deletion():
    model = GibbsRegressor(None, fit_intercept=False, **FIXED).fit(X[:8], Y[:8])
    mean, precision = theory.gaussian_measure(X[:8], Y[:8], 0.5, 1)
    draws = model.sample(40_000, random_state=0)
    assert_allclose(draws.mean(axis=0), mean, atol=0.01)
    assert_allclose(np.cov(draws.T), np.linalg.inv(precision), atol=0.01)
    variance = 1 + np.einsum("ij,jk,ik->i", X, np.linalg.inv(precision), X)
    assert_allclose(model.predict(X, return_std=True)[1] ** 2, variance)
    later = model.forget(X[:1], Y[:1]).sample(40_000, random_state=0)
    assert abs(np.corrcoef(draws[:, 0], later[:, 0])[0, 1]) < 0.02


def test_reweighting_returns_a_new_model_and_stops_where_no_measure_exists():
    rows, y = np.array([[1.0, 0], [1, 1], [1, 2]]), np.array([1.0, 2, 6])
    model = GibbsRegressor(None, fit_intercept=False, **FIXED).fit(rows, y)
    assert_allclose(model.reweight(rows[2:], y[2:], 0).coef_, [4 / 5, 3 / 5])
    heavy = GibbsRegressor(None, fit_intercept=False, **FIXED).fit(rows, y, [1, 1, 2.5])
    assert model.reweight(rows[2:], y[2:], 2.5).digest() == heavy.digest()
    assert model.reweight(rows[2:], y[2:], -0.49).predict(rows[2:])[0] < -100
    with pytest.raises(ValueError, match="No Gibbs measure exists"):
        model.reweight(rows[2:], y[2:], -0.5)
    assert_allclose(model.coef_, [4 / 5, 29 / 15])


@pytest.mark.parametrize(
    ("rows", "labels", "weights"),
    [
        (X[[5, 0]], LABELS[[5, 0]], None),  # already forgotten
        (X[[5, 5]], LABELS[[5, 5]], None),  # twice in one call
        (X[[5, 6]] + [[0], [1e-12]], LABELS[[5, 6]], None),
        (X[[5, 6]], [LABELS[5], "z"], None),
        (X[[5, 6]], LABELS[[5, 6]], [1, 2]),
    ],
)
def test_the_ledger_names_an_unknown_row_and_changes_nothing(rows, labels, weights):
    model = GibbsClassifier(8, scale=1, random_state=0).fit(X, LABELS).forget(X[:1], LABELS[:1])
    before = pickle.dumps(model)
    with pytest.raises(UnknownRowError, match="does not hold row 1"):
        model.forget(rows, labels, weights)
    assert pickle.dumps(model) == before


def test_a_ledger_that_has_split_and_shrunk_is_as_new():
    rows = np.random.default_rng(1).standard_normal((9000, 1))
    model = GibbsRegressor(None, scale=1).fit(rows, rows[:, 0]).forget(rows[50:], rows[50:, 0])
    new = GibbsRegressor(None, scale=1).fit(rows[:50], rows[:50, 0])
    assert model._state.ledger == new._state.ledger


def test_a_class_goes_with_its_last_row():
    model, gone = GibbsClassifier(8, scale=1, random_state=0).fit(X, LABELS), LABELS == "b"
    assert model.forget(X[gone], LABELS[gone]).classes_.tolist() == ["a", "c"]
    assert model.decision_function(X).shape == (60,)


def test_the_scale_is_a_power_of_two_and_warns_when_it_would_differ():
    rows = np.vstack([X / X.std(axis=0) * [3, 100, 0], [[0, 1e6, 0]]])
    assert GibbsRegressor(None).fit(rows[:60], Y).scale_.tolist() == [4, 128, 1]
    model = GibbsRegressor(None).fit(rows, [*Y, 0])
    with pytest.warns(ScaleWarning, match="128 instead of 131072 for column 1.*declare scale"):
        model.forget(rows[60:], [0])
    with pytest.warns(ScaleWarning, match="only 60 row"):
        GibbsRegressor(None).partial_fit(X, Y)


@pytest.mark.parametrize("change", [{"scale": 2}, {"random_state": 1}, {"gamma": 3}])
def test_merging_refuses_other_features(change):
    settings = {"scale": 1, "random_state": 0}
    model, other = (GibbsRegressor(8, **s).fit(X, Y) for s in (settings, settings | change))
    with pytest.raises(ValueError, match=f"differ in {next(iter(change))}"):
        model.merge(other)


def test_storage_and_absent_rows_make_no_difference():
    def digest(*data):
        return GibbsClassifier(8, random_state=0).fit(*data).digest()

    rows = np.where(X > 0, X, 0)
    assert digest(rows, LABELS) == digest(sparse.csc_array(rows), LABELS)
    assert digest(rows, LABELS) == digest(np.asfortranarray(rows), LABELS.astype(object))
    assert digest(rows[9:], LABELS[9:]) == digest(rows, LABELS, np.arange(60) >= 9)


def test_working_memory_does_not_grow_with_the_rows():
    peaks = []
    for n in 5000, 5000, 50_000:  # the first run compiles
        rows = np.random.default_rng(0).standard_normal((n, 30))
        y = rows[:, 0].copy()
        tracemalloc.start()
        GibbsRegressor(128, ledger=False, random_state=0).fit(rows, y)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]
