"""What a computer can confirm of the problems in Chapter 6."""

import numpy as np
from numpy.testing import assert_allclose
from pytest import approx

from olkcore.kernel import untuned_scratch
from olkcore.kernel.untuned_scratch import left_out, logistic_terms, on_landmarks


def test_untuned_problem_overshoot():
    y = np.resize([1, -1], 20)

    def sums(f):
        r, h = logistic_terms(np.full(20, f), y)
        return r.sum(), h.sum()

    def loss(f):
        return np.logaddexp(0, -y * f).mean()

    for f in -1, 0.5, 3:
        R, H = sums(f)
        assert approx(-np.sinh(f)) == R / H

    R, H = sums(3)
    whole = 3 + R / H
    damped = 3 + untuned_scratch.RATE * R / (H + untuned_scratch.LEAF_RIDGE)
    assert_allclose([whole, damped], [-7.02, 1.10], atol=0.005)
    assert_allclose([loss(3), loss(whole), loss(damped)], [1.55, 3.51, 0.84], atol=0.005)
    assert loss(2.17 - np.sinh(2.17)) < loss(2.17)
    assert loss(2.18 - np.sinh(2.18)) > loss(2.18)


def test_untuned_problem_twice():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(2100, 2))
    y = np.sign(X[:, 0] + rng.normal(size=2100))
    twice = np.tile(np.arange(100), 2)
    labels = y[twice]
    errors = []
    for nu in 0.25, 1, 4:
        features, penalty = on_landmarks(X, X[:100], nu)
        sample = features[twice]
        A = sample.T @ sample + penalty
        w = np.linalg.solve(A, sample.T @ labels)
        leverage = np.sum(sample * np.linalg.solve(A, sample.T).T, axis=1)
        both_out = labels - (labels - sample @ w) / (1 - 2 * leverage)
        one_out = left_out(sample, penalty, labels)

        rest = twice != 0
        refit = np.linalg.solve(
            sample[rest].T @ sample[rest] + penalty, sample[rest].T @ labels[rest]
        )
        assert both_out[0] == approx(sample[0] @ refit, abs=1e-5)
        margins = labels * one_out, labels * both_out, y[100:] * (features[100:] @ w)
        errors.append([np.mean(margin <= 0) for margin in margins])

    by_one, by_both, on_test = np.transpose(errors)
    assert_allclose(by_one, [0.26, 0.24, 0.12], atol=0.015)
    assert_allclose(by_both, [0.26, 0.35, 0.42], atol=0.015)
    assert_allclose(on_test, [0.29, 0.31, 0.39], atol=0.015)


def priority_weights(a, M, draws):
    priorities = a / np.random.default_rng(0).random((draws, len(a)))
    tau = np.sort(priorities, axis=1)[:, [-M - 1]]
    return np.where(priorities > tau, np.maximum(1, tau / a), 0)


def test_untuned_problem_variance():
    uneven = priority_weights(np.linspace(1, 4, 10), 6, 100_000)
    assert_allclose(np.corrcoef(uneven.T), np.eye(10), atol=0.02)

    even = priority_weights(np.ones(10), 6, 100_000)
    assert even.var() == approx((10 - 6) / (6 - 1), rel=0.02)
    assert even.sum(axis=1).var() == approx(10 * (10 - 6) / (6 - 1), rel=0.05)


def test_untuned_problem_regret():
    T, D, ridge = 600, 3, 1.0
    features = np.random.default_rng(0).normal(size=(T, D))
    features /= np.linalg.norm(features, axis=1, keepdims=True)
    A = ridge * np.eye(D)
    b = np.zeros(D)
    y, scores, leverages = np.empty((3, T))
    for t, phi in enumerate(features):
        scores[t] = phi @ np.linalg.solve(A, b)
        y[t] = -1 if scores[t] > 0 else 1  # always the other way
        A += np.outer(phi, phi)
        b += y[t] * phi
        leverages[t] = phi @ np.linalg.solve(A, phi)

    w = np.linalg.solve(A, b)
    least = np.sum((y - features @ w) ** 2) + ridge * w @ w
    assert least == approx((1 - leverages) @ (y - scores) ** 2)
    most = D * np.log(1 + T / (ridge * D))
    assert 0.9 * most < leverages.sum() <= most
    regret = np.sum((y - scores.clip(-1, 1)) ** 2) - least
    assert most < regret <= 4 * leverages.sum()
