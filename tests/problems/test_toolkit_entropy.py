"""What a computer can confirm of the problems on relative entropy."""

import itertools

import numpy as np
from pytest import approx
from scipy import optimize, special, stats

from olkcore.gibbs import theory


def coin_entropy(a, b):
    return special.rel_entr(a, b) + special.rel_entr(1 - a, 1 - b)


def test_entropy_problem_round():
    r = 0.8
    line = np.linspace(-8, 8, 81)
    mesh = np.array(list(itertools.product(line, line)))

    def normal(covariance):
        density = stats.multivariate_normal(cov=covariance).pdf(mesh)
        return density / density.sum()

    def least(function):
        found = optimize.minimize_scalar(function, bounds=(0.1, 2))
        return found.x, found.fun

    Q = normal([[1, r], [r, 1]])
    forward = least(lambda v: theory.relative_entropy(normal(v * np.eye(2)), Q))
    backward = least(lambda v: theory.relative_entropy(Q, normal(v * np.eye(2))))
    value = -np.log(1 - r**2) / 2
    assert forward == approx((1 - r**2, value), abs=1e-4)
    assert backward == approx((1, value), abs=1e-4)


def test_entropy_problem_pinsker():
    rng = np.random.default_rng(0)
    for P, Q in rng.dirichlet([5, 5, 5], (300, 2)):
        largest_difference = (P - Q).clip(0).sum()
        assert 2 * largest_difference**2 <= theory.relative_entropy(P, Q)

    one_toss = theory.relative_entropy([0.5, 0.5], [0.51, 0.49])
    assert 1 <= one_toss / (2 * 0.01**2) < 1.001
    assert np.ceil(2 * 0.5**2 / one_toss) == 2500

    def best_test(n):
        heads = np.arange(n + 1)
        false_alarm = stats.binom.sf(heads, n, 0.5)
        miss = stats.binom.cdf(heads, n, 0.51)
        return np.maximum(false_alarm, miss).min()

    assert best_test(2499) > 0.25 > best_test(5000)


def test_entropy_problem_peeking():
    n = 100
    lam = 0.02
    risks = np.random.default_rng(0).binomial(n, 0.5, (500, 1000)) / n
    uniform = np.full(1000, 1 / 1000)
    constant = lam * np.log(1 / 0.05) + 1 / (8 * n * lam)

    honest = np.array([theory.free_energy(uniform, L, lam) for L in risks]) + constant
    peeking = risks.min(axis=1) + constant
    assert (honest >= 0.5).all()
    assert np.mean(peeking < 0.5) > 0.99

    most_mistakes = np.floor(n * (0.5 - constant))
    assert most_mistakes == 37
    assert 1 - stats.binom.sf(most_mistakes, n, 0.5) ** 1000 == approx(0.9976, abs=1e-4)

    held_out = np.arange(51)
    repaired = held_out / 50 + lam * np.log(1 / 0.05) + 1 / (8 * 50 * lam)
    assert stats.binom.pmf(held_out, 50, 0.5) @ (repaired < 0.5) == approx(0.0033, abs=1e-4)


def test_entropy_problem_coins():
    for n, risk in itertools.product([1, 2, 10, 100], [0.02, 0.5, 0.9]):
        mistakes = np.arange(n + 1)
        terms = stats.binom.pmf(mistakes, n, risk) * np.exp(n * coin_entropy(mistakes / n, risk))
        assert terms.max() == approx(1)
        assert 2 - 1e-9 <= terms.sum() <= n + 1 + 1e-9

    # Two models with independent losses: the exact chance that some P breaks the bound.
    n = 30
    delta = 0.05
    population = np.array([0.2, 0.5])
    counts = np.array(list(itertools.product(range(n + 1), repeat=2)))
    chances = stats.binom.pmf(counts, n, population).prod(axis=1)
    P = np.linspace([0, 1], [1, 0], 33)
    left = coin_entropy(counts @ P.T / n, P @ population)
    right = (theory.entropy_terms(P, [0.5, 0.5]).sum(axis=1) + np.log((n + 1) / delta)) / n
    assert chances @ (left > right).any(axis=1) <= delta
    assert chances @ (left > right / 3).any(axis=1) > delta

    risks = np.linspace(0.001, 0.999, 50)
    assert (coin_entropy(0, risks) >= risks).all()
