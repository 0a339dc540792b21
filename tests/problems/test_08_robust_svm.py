"""What a computer can confirm of Chapter 8's problems."""

import itertools

import numpy as np
import pytest

from olkcore.datasets import flip_labels, make_gaussians
from olkcore.kernel.theory import gaussian_kernel
from olkcore.robust import scratch


def forty_examples():
    """Return the chapter's Gram matrix, its labels, and which of them were flipped."""
    X, clean = make_gaussians(40, distance=3, random_state=3)
    y, _ = flip_labels(clean, 0.15, random_state=3)
    return gaussian_kernel(X, X, nu=0.7) + 1, y, y != clean


def test_svm_problem_small_cost():
    X = np.array([[2, 0], [1, 1], [-1, 0], [0, -1]])
    y = np.array([1, 1, -1, -1])
    K = X @ X.T + 1.0
    for C in 0.01, 1 / 8:
        alpha = scratch.svm(K, y, C)
        assert y * alpha == pytest.approx(np.full(4, C))
        assert alpha @ X == pytest.approx(2 * C * (X[:2].mean(axis=0) - X[2:].mean(axis=0)))
        assert alpha.sum() == pytest.approx(0)
    assert (y * scratch.svm(K, y, 0.126)).min() < 0.125


def test_svm_problem_leave_one_out():
    K, y, _ = forty_examples()
    counts = []
    ratios = []
    for C in 0.1, 1, 10:
        alpha = scratch.svm(K, y, C)
        a = y * alpha
        left_out = np.array([scratch.svm(K, y, costs, alpha) for costs in C * (1 - np.eye(40))])
        moves = left_out - alpha
        squared = np.sum(moves @ K * moves, axis=1)
        assert squared[a == 0] == pytest.approx(0, abs=1e-9)
        ratios.extend(squared[a > 0] / (a**2 * K.diagonal())[a > 0])

        mistaken = y * np.sum(left_out * K, axis=1) <= 0
        suspect = y * (K @ alpha) <= a * K.diagonal()
        assert suspect[mistaken].all()
        counts.append((mistaken.sum(), suspect.sum(), np.sum(a > 0)))
    assert max(ratios) == pytest.approx(1)
    assert counts == [(10, 10, 40), (10, 24, 25), (9, 24, 24)]


def test_svm_problem_logarithm():
    K, y, flipped = forty_examples()

    def hinges(alpha):
        return np.maximum(0, 1 - y * (K @ alpha))

    def objective(alpha, C):
        return alpha @ K @ alpha / 2 + C * np.log1p(hinges(alpha)).sum()

    def one_round(alpha, C):
        """Return the new coefficients, the fall in the objective and the squared move."""
        new = scratch.svm(K, y, C / (1 + hinges(alpha)), alpha)
        return new, objective(alpha, C) - objective(new, C), (new - alpha) @ K @ (new - alpha)

    _, fall, squared = one_round(np.zeros(40), C=0.001)
    assert 0.5 <= fall / squared < 0.51

    alpha = scratch.svm(K, y, 1)
    values = [objective(alpha, 1)]
    for _ in range(30):
        alpha, fall, squared = one_round(alpha, C=1)
        assert fall >= squared / 2 - 1e-9
        values.append(objective(alpha, 1))
    costs = 1 / (1 + hinges(alpha))
    assert squared < 1e-8
    assert (values[0], values[-1]) == pytest.approx((13.305, 13.076), abs=0.005)
    assert costs[flipped].mean() == pytest.approx(0.48, abs=0.005)
    assert costs[~flipped].mean() == pytest.approx(0.88, abs=0.005)


@pytest.mark.parametrize("C", [0.1, 1, 10])
def test_svm_problem_many_minima(C):
    n = 5
    K = (1 + 1 / n) * np.eye(n) - 1 / n
    y = np.ones(n)
    assert np.linalg.eigvalsh(K).min() > 0.1

    steps = 1e-4 * np.random.default_rng(0).normal(size=(20, n))
    minimisers = set()
    for inliers in itertools.product([0, 1], repeat=n):
        alpha = scratch.svm(K, y, C * np.array(inliers))
        nearby = min(scratch.objective(K, y, alpha + step, C, 0, 0) for step in steps)
        if nearby > scratch.objective(K, y, alpha, C, 0, 0):
            assert np.sign(K @ alpha).tolist() == [2 * i - 1 for i in inliers]
            minimisers.add(tuple(alpha.round(6)))
    assert len(minimisers) == 2**n - 1
