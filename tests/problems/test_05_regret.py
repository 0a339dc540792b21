"""What a computer can confirm of the problems in Chapter 5."""

import numpy as np
from numpy.testing import assert_allclose
from pytest import approx

from olkcore.kernel import theory
from olkcore.kernel.baselines import adahedge_widths, fogd


def hinge(margins):
    return np.maximum(0, 1 - margins)


def play(game):
    """Return AdaHedge's shares in each round, its cumulative gap and its regret."""
    totals = np.zeros(game.shape[1])
    gap = 0.0
    shares = []
    for losses in game:
        shares.append(theory.adahedge_mix(totals, gap)[0])
        totals, gap = theory.adahedge_step(totals, gap, losses)
    return np.array(shares), gap, np.sum(shares * game) - totals.min()


def test_regret_problem_units():
    shares, gap, regret = play(np.array([[0.0, 2.0], [2.0, 0.0]]))
    assert_allclose(shares, [[1 / 2, 1 / 2], [4 / 5, 1 / 5]])
    assert gap == approx(3 / 5 + np.log2(8 / 5))
    assert regret == approx(3 / 5)

    rng = np.random.default_rng(0)
    game = rng.uniform(0, 2, (50, 4))
    shares, gap, regret = play(game)
    new_shares, new_gap, new_regret = play(30 * game + rng.normal(0, 100, (50, 1)))
    assert_allclose(new_shares, shares)
    assert new_gap == approx(30 * gap)
    assert new_regret == approx(30 * regret)


def test_regret_problem_easy():
    # With one loser among many and a low rate, the gap is nearly the rate times our loss.
    losses = 2 * np.eye(100)[0]
    for rate, share in (0.01, 0.98), (0.5, 0.7), (5, 0.1):
        before = np.log(100) / rate
        _, after = theory.adahedge_step(np.zeros(100), before, losses)
        assert share < (after - before) / (rate * losses.mean()) <= 1

    in_turn = np.tile(2 * np.eye(10), (300, 1))
    one_perfect = np.random.default_rng(0).choice([0.0, 2.0], (500, 10))
    one_perfect[:, 0] = 0
    for game, share in (in_turn, 0.7), (one_perfect, 0.1):
        _, gap, regret = play(game)
        least = game.sum(axis=0).min()
        bound = 2 * np.sqrt(2 * least * np.log(10)) + 8 * np.log(10) + 4
        assert regret <= 2 * gap
        assert share * bound < 2 * gap <= bound


def test_regret_problem_steps():
    T = 1024
    steps = 2.0 ** np.arange(7) / np.sqrt(T)
    norms = np.geomspace(0.1, 2 * np.sqrt(T), 2000)
    best = theory.weights_bound(norms[:, None], steps, T).min(axis=1)
    assert 1.06 < np.max(best / (np.maximum(1, norms) * np.sqrt(T))) < 1.07

    X = np.resize([0.0, 0.1], (T, 1))
    y = np.resize([1, -1], T)
    Omega = np.random.default_rng(0).standard_normal((100, 1))
    scores = np.column_stack([fogd(X, y, Omega, nu, eta) for nu in (1, 2) for eta in steps])
    one_step = hinge(y * adahedge_widths(X, y, Omega, [1, 2], steps[0])).sum()
    all_steps = hinge(y * theory.adahedge(scores, y)).sum()
    assert one_step == approx(888, abs=3)
    assert all_steps == approx(71, abs=3)


def test_regret_problem_loud():
    T = 256
    eta = 1 / np.sqrt(T)
    axes = np.sqrt(np.log(T) / 2) * np.eye(T)
    X = np.vstack([axes, np.zeros(T)])

    exact = eta * np.tril(theory.gaussian_kernel(X, X, 1), -1).sum(axis=1)
    assert exact[:-1].max() < 1
    assert exact[-1] == approx(T**0.25)

    Omega = np.random.default_rng(0).standard_normal((2000, T))
    scores = fogd(X, np.ones(T + 1), Omega, 1, eta)
    assert 0.9 * T**0.25 < scores[-1] < np.sqrt(2 * np.sqrt(T) + 1)
