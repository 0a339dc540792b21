"""The plain width learner against the estimator, the compiled trace and the one-round update."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from olkcore import OKSClassifier
from olkcore.kernel import anatomy, baselines, scratch, theory


@pytest.fixture(params=range(3))
def problem(request):
    rng = np.random.default_rng(request.param)
    X = rng.standard_normal((500, 3))
    y = np.where(X[:, 0] * X[:, 1] + 0.3 * rng.standard_normal(500) > 0, 1, -1)
    return X, y, rng.standard_normal((30, 3))


@pytest.mark.parametrize("eta_nu", [0.001, 0.02])
def test_the_learner_is_the_estimator(problem, eta_nu):
    X, y, _ = problem
    model = OKSClassifier(60, gamma=0.125, eta=0.5, eta_width=eta_nu, random_state=0)
    predicted = model.predict_then_fit(X, y)
    Omega = model.frequencies_.T
    w, nu, trace = scratch.learn_width(X, y, Omega, 0.5, 0.5, eta_nu)
    assert abs(nu - 0.5) > 0.02
    assert nu == pytest.approx(model.inverse_width_, rel=1e-9)
    assert_allclose(w, model.coef_[0], atol=1e-9)
    assert_array_equal(np.where(trace.scores > 0, 1, -1), predicted)
    assert_allclose(
        theory.fourier_features(X, Omega, nu) @ w, model.decision_function(X), atol=1e-8
    )


def test_the_trace_is_the_compiled_one(problem):
    X, y, Omega = problem
    _, _, trace = scratch.learn_width(X, y, Omega, 0.3, 0.5, 0.01)
    assert 50 < np.sum(y * trace.scores >= 1) < 450  # both kinds of round occur
    assert_allclose(trace, anatomy.trace_oks(X, y, Omega, 0.3, 0.5, 0.01), atol=1e-9)


def test_each_round_is_the_plain_update(problem):
    X, y, Omega = problem
    w = np.zeros(60)
    nu = 0.3
    for x, label in zip(X, y, strict=True):
        w, nu = theory.oks_step(w, nu, x, label, Omega, 0.5, 0.01)
    learnt_w, learnt_nu, _ = scratch.learn_width(X, y, Omega, 0.3, 0.5, 0.01)
    assert_allclose(learnt_w, w, atol=1e-9)
    assert learnt_nu == pytest.approx(nu, rel=1e-9)


def test_a_frozen_width_is_fogd(problem):
    X, y, Omega = problem
    _, nu, trace = scratch.learn_width(X, y, Omega, 0.8, 0.3, 0.0)
    assert nu == 0.8
    assert_allclose(trace.scores, baselines.fogd(X, y, Omega, 0.8, 0.3), atol=1e-12)


@pytest.mark.parametrize("with_g", [False, True])
def test_the_terms_are_the_compiled_ones_and_add_up_to_the_regret(problem, with_g):
    X, y, Omega = problem
    u, _, trace = scratch.learn_width(X, y, Omega, 0.3, 0.5, 0.01)
    comparator = theory.fourier_features(X, Omega, 0.7) @ u
    g = None
    if with_g:
        g = comparator = X[:, 0] * X[:, 1]
    terms = scratch.regret_terms(X, y, Omega, trace, u, 0.7, g)
    assert_allclose(terms, anatomy.regret_terms(X, y, Omega, trace, u, 0.7, g), atol=1e-11)
    regret = np.maximum(0, 1 - y * trace.scores) - np.maximum(0, 1 - y * comparator)
    assert_allclose(np.sum(terms, axis=0), regret, atol=1e-11)
    assert terms[2].any() == with_g


def test_the_scores_on_a_grid_are_the_features_times_the_weights():
    rng = np.random.default_rng(0)
    Omega = rng.standard_normal((15, 2))
    w = rng.standard_normal(30)
    x1, x2 = np.meshgrid(np.linspace(-1, 3, 7), np.linspace(2, -2, 4))
    points = np.column_stack([x1.ravel(), x2.ravel()])
    expected = theory.fourier_features(points, Omega, 0.7) @ w
    assert_allclose(scratch.grid_scores(points, w, Omega, 0.7), expected, atol=1e-12)


def test_labels_must_be_signs():
    with pytest.raises(ValueError, match=r"-1 or \+1"):
        scratch.learn_width([[0.0], [1.0]], [0, 1], [[1.0]], 1.0, 0.3, 0.01)
