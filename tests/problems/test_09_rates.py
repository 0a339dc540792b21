"""What a computer can confirm of Chapter 9's problems."""

import numpy as np
import pytest
from scipy.stats import binom

from olkcore.robust import scratch, theory


def running_problem(size):
    """Return the rounded inputs with each label, those labels, and the pairs' chances."""
    x = np.tile((2 * np.arange(size) + 1) / size - 1, 2)
    y = np.repeat([1, -1], size)
    return x, y, (1 + y * x) / len(x)


def kernel(points, x):
    points = points[:, None]
    return 1 + (abs(points) + abs(x) - abs(points - x)) / 2


def hinge_excess(f, x):
    q = (1 + x) / 2
    return theory.conditional_risk(f, q, 1, 0) - theory.optimal_risk(q, 1, 0)


def test_rates_problem_look_up():
    m = 20
    for theta, s in (0, 0), (0.25, -0.5), (1, -1):
        for lam in 0.001, 0.025, 0.04, 1:
            f = theory.best_score(1 / m, 0, lam, theta, s)
            by_hand = m * lam if 2 * m * lam <= 1 else 1 - 1 / (4 * m * lam)
            assert theory.loss(f, theta, s) + m * lam * f**2 == pytest.approx(by_hand)

    lams = np.geomspace(1e-7, 1, 5000)
    for m in 1, 20, 1000:
        least = theory.minimiser_bound(m * lams, lams, n=373_000 * m).min()
        assert least == pytest.approx(0.1, abs=1e-4)

    shares = np.random.default_rng(0).multinomial(23_000, np.full(10_000, 1e-4)) / 23_000
    assert np.mean(theory.best_score(0, shares, 0.01, 0, -1) >= 0) == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("lam", [0.003, 0.02, 1 / 12])
def test_rates_problem_cubic(lam):
    x, y, chance = running_problem(60)
    K = kernel(x, x)
    alpha = scratch.svm(K, y, chance / (2 * lam))
    h = (12 * lam) ** (1 / 3)
    t = np.clip(x / h, -1, 1)
    assert K @ alpha == pytest.approx((3 * t - t**3) / 2, abs=0.005)
    assert hinge_excess(K @ alpha, x).mean() == pytest.approx(h**2 / 10, rel=0.02)
    assert lam * alpha @ K @ alpha == pytest.approx(h**2 / 5, rel=0.02)


def test_rates_problem_replace_one():
    # One input, with k = 1: every sample can be listed.
    n = 400
    seen = np.arange(n + 1) / n
    ratios = []
    for lam in 0.01, 0.1, 1:
        f = theory.best_score(seen, 1 - seen, lam, 1, 0)
        assert np.diff(f).max() == pytest.approx(1 / (lam * n))
        for q in 0.5, 0.52, 0.7, 0.95:
            scores = np.append(f, theory.best_score(q, 1 - q, lam, 1, 0))
            objective = theory.conditional_risk(scores, q, 1, 0) + lam * scores**2
            mean = binom.pmf(np.arange(n + 1), n, q) @ objective[:-1]
            ratios.append((mean - objective[-1]) * lam * n)
    assert max(ratios) == pytest.approx(0.25, abs=0.01)

    x, y, chance = running_problem(40)
    K = kernel(x, x)
    grid = np.linspace(-1, 1, 401)
    basis = kernel(grid, x)
    sizes = [10**3, 10**4, 10**5, 10**6]
    means = []
    for n in sizes:
        lam = n ** (-3 / 5)
        population = scratch.svm(K, y, chance / (2 * lam))
        found = []
        for seed in range(10):
            shares = np.random.default_rng([n, seed]).multinomial(n, chance) / n
            costs = shares / (2 * lam)
            alpha = scratch.svm(K, y, costs, start=population * shares / chance)
            start = scratch.Solution(alpha, np.zeros(len(y), bool), 1, -np.inf)
            alpha = scratch.descend(K, y, costs, 0, -1, start).alpha
            excess = hinge_excess(basis @ alpha, grid)
            found.append((excess[1:] + excess[:-1]).mean() / 2)
        means.append(np.mean(found))
        assert 0.1 < means[-1] / (0.3 * (12 * lam) ** (2 / 3) + 2 / (lam * n)) < 0.2
    assert np.polyfit(np.log(sizes), np.log(means), 1)[0] == pytest.approx(-0.4, abs=0.02)


def test_rates_problem_shells():
    # One input, with k = 1 and a loss that is not convex. What the bound must add to twice the
    # approximation error, at the worst q, is a steady multiple of 1 / (lam n).
    needed = []
    for n in 10**3 + 1, 10**5 + 1, 10**7 + 1:
        lam = 0.4 / np.sqrt(n)
        q = 0.5 + np.linspace(0, 2, 201) / np.sqrt(n)
        best = theory.best_score(q, 1 - q, lam, 0, 0)
        least = theory.optimal_risk(q, 0, 0)
        approximation = theory.conditional_risk(best, q, 0, 0) - least + lam * best**2
        unlucky = binom.ppf(0.05, n, q) / n
        wrong = theory.best_score(unlucky, 1 - unlucky, lam, 0, 0) < 0
        needed.append(np.max(wrong * (2 * q - 1) - 2 * approximation) * lam * n)
    assert needed == pytest.approx([0.34] * 3, abs=0.02)

    # The solution's constant, shell by shell, in units of kappa^2 / (lam n).
    j = np.arange(40)
    for delta in 0.99, 0.05, 1e-9:
        deviation = 2 ** (j / 2) * (2 + np.sqrt(2 * np.log(2.0 ** (j + 2) / delta)))
        assert np.max(deviation - 2.0**j / 4) <= 47 + 8 * np.log(2 / delta)
