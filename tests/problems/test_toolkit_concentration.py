"""What a computer can confirm of the problems on the toolkit's page about concentration."""

import itertools

import numpy as np
from pytest import approx
from scipy import stats
from scipy.spatial.distance import pdist


def test_prob_problem_forgetting():
    c = 2 ** (-np.arange(5000) / 100)
    c /= c.sum()
    assert 1 / (c @ c) == approx(2 * 100 / np.log(2), rel=1e-4)
    assert np.sqrt(c @ c * np.log(20) / 2) == approx(0.072, abs=5e-4)

    c = 2 ** (-np.arange(14) / 10)
    c /= c.sum()
    excess = np.array(list(itertools.product([0, 1], repeat=14))) @ c - 0.5
    allowance = np.sqrt(c @ c * np.log(20) / 2)
    assert np.mean(excess > allowance) <= 0.05 < np.mean(excess > allowance / 2)


def test_prob_problem_reuse():
    n, N = 1001, 201
    tosses = np.random.default_rng(0).choice([-1, 1], (n, N + 1))
    y = tosses[:, 0]
    X = tosses[:, 1:]
    gap = 0.5 - np.mean(np.sign(X @ np.sign(y @ X)) != y)
    as_if_fixed = np.sqrt(np.log((N + 1) / 0.05) / (2 * n))
    for_every_vote = np.sqrt((N * np.log(2) - np.log(0.05)) / (2 * n))
    assert 2 * as_if_fixed < gap < for_every_vote

    agrees = 0.5 + stats.binom.pmf(n // 2, n - 1, 0.5) / 2
    mean_gap = 0.5 - stats.binom.cdf(N // 2, N, agrees)
    assert mean_gap == approx(0.140, abs=1e-3)
    assert gap == approx(0.137, abs=1e-3)


def test_prob_problem_projection():
    for m in 1, 10, 1000:
        u = np.linspace(0, 0.99, 50) * np.sqrt(m)
        assert (stats.chi2.logcdf((np.sqrt(m) - u) ** 2, m) <= -(u**2) / 2).all()

    def enough(N):
        return int(np.ceil(2 * np.log(N * (N - 1) / 0.05) / 0.2**2))

    assert enough(1000) == 841
    assert enough(10**6) == 1532
    m = enough(100)
    projected = np.random.default_rng(0).normal(size=(100, m)) / np.sqrt(m)  # 100 unit axes
    assert 0.08 < np.abs(pdist(projected) / np.sqrt(2) - 1).max() < 0.2


def mean_peak(n):
    """Return the mean of the highest point of a walk of n signs, by reflection."""
    levels = np.arange(1, n + 1)
    ends = 2 * np.arange(n + 1)[:, None] - n
    chances = stats.binom.pmf(np.arange(n + 1), n, 0.5)
    return chances @ ((ends >= levels).sum(axis=1) + (ends > levels).sum(axis=1))


def test_prob_problem_thresholds():
    z = np.random.default_rng(0).random(10)
    values = z[:, None] <= np.r_[-1, z]
    signs = np.array(list(itertools.product([-1, 1], repeat=10)))
    assert (signs @ values).max(axis=1).mean() == approx(mean_peak(10))
    assert mean_peak(100) / 100 == approx(0.075, abs=5e-4)
    for n in 1, 10, 100, 1000:
        assert 0.49 < mean_peak(n) / np.sqrt(n) <= 1

    samples = np.sort(np.random.default_rng(0).random((2000, 100)), axis=1)
    gaps = (samples - np.arange(100) / 100).max(axis=1)
    bound = (2 + np.sqrt(np.log(20) / 2)) / 10
    assert gaps.mean() <= 2 * mean_peak(100) / 100
    assert bound / 3 < np.quantile(gaps, 0.95) <= bound
