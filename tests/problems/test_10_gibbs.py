"""What a computer can confirm of Chapter 10's problems."""

import itertools

import numpy as np
from pytest import approx
from scipy import optimize, special, stats

from olkcore.gibbs import baselines, scratch, theory


def test_gibbs_problem_fixed():
    Q = np.array([2, 1, 1]) / 4
    lam = 1 / (12 * np.log(2))
    losses = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 1], [1, 1, 0]])
    learnt = scratch.learn(Q, losses, lam)
    assert learnt == approx(np.array([2, 8, 1]) / 11)

    density = scratch.forget(learnt, losses[3:], lam, 4) / Q
    unlearnt = Q * density ** (4 / 3)
    unlearnt /= unlearnt.sum()
    assert unlearnt == approx(np.array([32, 256, 1]) / 289)
    assert unlearnt == approx(scratch.learn(Q, losses[:3], lam))


def test_gibbs_problem_radius():
    Q = np.array([0.1, 0.2, 0.3, 0.4])
    L = np.array([0.2, 0.2, 0.5, 0.9])

    def risk_and_radius(lam):
        P = theory.gibbs_measure(Q, L, lam)
        return np.array([P @ L, theory.relative_entropy(P, Q)])

    for lam in 0.05, 0.3, 2:
        P = theory.gibbs_measure(Q, L, lam)
        variance = P @ (L - P @ L) ** 2
        slopes = (risk_and_radius(lam + 1e-6) - risk_and_radius(lam - 1e-6)) / 2e-6
        assert slopes == approx([variance / lam**2, -variance / lam**3], rel=1e-5)

    assert risk_and_radius(1e-3) == approx([0.2, -np.log(Q[:2].sum())])
    assert risk_and_radius(1e4)[1] == approx(0, abs=1e-8)

    radius = 0.5
    lam = optimize.brentq(lambda lam: risk_and_radius(lam)[1] - radius, 1e-3, 1e4)
    ball = {
        "type": "ineq",
        "fun": lambda free: radius - theory.relative_entropy(special.softmax(free), Q),
    }
    found = optimize.minimize(
        lambda free: special.softmax(free) @ L, np.log(Q), constraints=ball, tol=1e-12
    )
    assert special.softmax(found.x) == approx(theory.gibbs_measure(Q, L, lam), abs=1e-4)


def test_gibbs_problem_sgd():
    problem = np.ones((2, 1)), np.array([-1.0, 1.0]), 0.25, 1
    _, precision = theory.gaussian_measure(*problem)
    start = np.zeros((5000, 1))
    picks = np.random.default_rng(0).integers(2, size=(300, 5000))
    ends = {}
    for eta in 1 / 3, 1 / 4, 1 / 100:
        temperature = precision @ baselines.sgd_covariance(*problem, eta)
        assert temperature.item() == approx(eta / (2 * (1 - eta)))
        ends[eta] = baselines.sgd(*problem, start, eta, picks).ravel()
        assert ends[eta].var() == approx(eta / (4 * (1 - eta)), rel=0.06)
        assert np.abs(ends[eta]).max() <= 0.5

    assert np.abs(ends[1 / 3]).min() == approx(1 / 6, abs=1e-3)
    assert stats.kstest(ends[1 / 4], stats.uniform(-0.5, 1).cdf).statistic < 0.02
    assert stats.kstest(ends[1 / 100], stats.norm(0, 396**-0.5).cdf).statistic < 0.02


def mean_gap(Q, losses, source, n, beta):
    """Average the generalisation gap over every sample of n rows of the table of losses."""
    gap = 0
    for rows in itertools.product(range(len(losses)), repeat=n):
        sample = list(rows)
        L = losses[sample].mean(axis=0)
        P = theory.gibbs_measure(Q, L, 1 / (n * beta))
        gap += source[sample].prod() * P @ (source @ losses - L)
    return gap


def test_gibbs_problem_gap():
    rng = np.random.default_rng(0)
    every_pattern = np.array(list(itertools.product([0, 1], repeat=4))).T
    for n, beta in itertools.product([1, 2, 3], [0.1, 1, 5]):
        Q = rng.dirichlet(np.full(16, 5))
        source = rng.dirichlet(np.full(4, 20))
        assert 0 < mean_gap(Q, every_pattern, source, n, beta) <= beta / 4

    even = np.array([0.5, 0.5])
    coin = np.eye(2)
    assert mean_gap(even, coin, even, 1, 2) == approx(np.tanh(1) / 2)
    for n in 1, 2, 5:
        assert 0.999 < mean_gap(even, coin, even, n, 0.01) / (0.01 / 4) <= 1
