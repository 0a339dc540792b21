"""What a computer can confirm of the problems in Chapter 1."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from olkcore.datasets import make_gaussians
from olkcore.linear.scratch import best_in_hindsight, margins, ogd, pa
from olkcore.linear.theory import hinge, perceptron_bound, with_ones


def test_linear_far_from_origin():
    y = np.tile([-1, 1], 10_000)
    for m, bound, mistakes in (0, 2, 2), (5, 962, 224), (10, 12_322, 3492):
        X = with_ones(m + y)
        fits = LinearConstraint(y[:2, None] * X[:2], lb=1)
        shortest = minimize(lambda u: u @ u, np.zeros(2), constraints=fits).x
        assert shortest == pytest.approx([1, -m], abs=1e-4)
        assert perceptron_bound(np.array([1, -m]), X, y) == bound
        assert np.sum(margins(pa(X, y, variant="hard"), X, y) <= 0) == mistakes


def second_variant_bound(u, X, y, C):
    R2 = np.max(np.sum(X**2, axis=1))
    return (R2 + 1 / (2 * C)) * (u @ u + 2 * C * np.sum(hinge(u, X, y) ** 2))


def test_linear_private_features():
    X, y = make_gaussians(60, distance=1, random_state=0)
    u = best_in_hindsight(X, y)
    for C in 0.05, 1, 20:
        a = 1 / np.sqrt(2 * C)
        wide = np.hstack([X, a * np.eye(60)])
        r = margins(pa(X, y, C, "II"), X, y)
        assert margins(pa(wide, y, variant="hard"), wide, y) == pytest.approx(r)

        separator = np.append(u, y * hinge(u, X, y) / a)
        assert perceptron_bound(separator, wide, y) == pytest.approx(
            second_variant_bound(u, X, y, C)
        )

        axes = np.eye(60)
        mistakes = np.sum(margins(pa(axes, y, C, "II"), axes, y) <= 0)
        tight = 2 * C / (1 + 2 * C) * y
        assert mistakes == pytest.approx(second_variant_bound(tight, axes, y, C))


def test_linear_labels_turn():
    X, y = make_gaussians(26_000, distance=4, random_state=0)

    def turned(n, T):
        t = np.arange(1, T + 1)
        labels = np.where(t <= n, y[:T], -y[:T])
        paths = [ogd(X[:T], labels, steps, radius=1) for steps in (t**-0.5, np.full(T, 0.05))]
        return labels, paths

    for n in 400, 1600, 6400, 25_600:
        _, paths = turned(n, n + 100)
        shrinking, fixed = (np.argmax(W[n:, 0] < 0) for W in paths)
        assert shrinking == pytest.approx(np.sqrt(n) / 2, rel=0.15)
        assert fixed == pytest.approx(10, abs=2)

    labels, paths = turned(1600, 3200)
    seen = X[:3200]
    u = best_in_hindsight(seen, labels)
    assert np.linalg.norm(u) < 1
    for W, regret in zip(paths, (-2861, -2877), strict=True):
        own = np.maximum(0, 1 - margins(W, seen, labels)).sum()
        assert own - hinge(u, seen, labels).sum() == pytest.approx(regret, abs=2)


def late_regret(y, k, eta, u):
    """Return the regret of delayed descent on the hinge loss, when every input is 1."""
    w = 0.0
    waiting = [0.0] * k
    regret = 0.0
    for label in y:
        regret += max(0, 1 - label * w) - max(0, 1 - label * u)
        waiting.append(-label if label * w < 1 else 0.0)
        w -= eta * waiting.pop(0)
    return regret


def test_linear_late_labels():
    T = 400
    eta = 1 / T
    for k in 0, 3, 10:
        bound = 1 / (2 * eta) + (k + 0.5) * eta * T
        spare = bound - late_regret(np.ones(T), k, eta, u=1)
        assert spare == pytest.approx(eta * k * (k + 1) / 2, abs=1e-9)

        # Every sequence of six tosses, with each toss repeated k + 1 times.
        rounds = 6 * (k + 1)
        best_step = 1 / np.sqrt((2 * k + 1) * rounds)
        regrets = []
        for tosses in product([-1, 1], repeat=6):
            leader = 1 if sum(tosses) >= 0 else -1
            regrets.append(late_regret(np.repeat(tosses, k + 1), k, best_step, leader))
        assert np.mean(regrets) >= np.sqrt((k + 1) * rounds / 3)
        assert max(regrets) <= np.sqrt((2 * k + 1) * rounds)
