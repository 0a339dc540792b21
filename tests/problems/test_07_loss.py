"""What a computer can confirm of Chapter 7's problems."""

import numpy as np
import pytest
from scipy.optimize import linprog

from olkcore.datasets import make_gaussians
from olkcore.robust import theory


def ramp(r):
    return theory.loss(r, theta=0, s=-1)


def test_loss_problem_symmetric():
    tau = np.linspace(0, 1, 11)
    for V, slope in (lambda r: 1 / (1 + np.exp(r)), 0.5), (lambda r: 1 - np.sin(r), 0), (ramp, 1):
        psi, envelope = theory.numerical_transform(V, tau)
        assert psi == pytest.approx(slope * tau, abs=1e-4)
        assert envelope == pytest.approx(slope * tau, abs=1e-4)

    rng = np.random.default_rng(0)
    for _ in range(20):
        left = rng.uniform(0, 2, 3)
        heights = np.concatenate([left, [1], 2 - left[::-1]])
        tau, psi, _ = theory.broken_line_transform(np.arange(-3, 4), heights)
        assert psi == pytest.approx(tau * (heights[:4].min() - heights.min()))


def test_loss_problem_low_noise():
    def excesses(tau, f):
        wrong = (f >= 0) != (tau >= 0)
        q = (1 + tau) / 2
        surrogate = q * (1 - f) ** 2 + (1 - q) * (1 + f) ** 2 - (1 - tau**2)
        return np.mean(wrong * abs(tau)), surrogate.mean()

    rng = np.random.default_rng(0)
    ratios = []
    for _ in range(500):
        tau = -rng.random(2)
        risk, surrogate = excesses(tau, rng.choice([0, 0, 0.1, -0.5], 2))
        for t in 0.999 * abs(tau).min(), rng.random(), abs(tau).max():
            ratios.append(risk / (t * np.mean(abs(tau) <= t) + surrogate / t))
    assert 0.99 < max(ratios) <= 1

    x = (np.arange(20_000) + 0.5) / 10_000 - 1
    for a in 0.01, 0.1, 1:
        risk, surrogate = excesses(x, np.where((-a < x) & (x < 0), 0, x))
        assert (risk, surrogate) == pytest.approx((a**2 / 4, a**3 / 6), rel=1e-3)
        assert risk <= 2 * surrogate ** (2 / 3)


def test_loss_problem_uneven_flips():
    rng = np.random.default_rng(0)
    for _ in range(20):
        plus, minus = rng.uniform(0, 0.5, 2)
        q = rng.random()
        seen = q * (1 - plus) + (1 - q) * minus
        f = np.linspace(-2, 2, 9)
        weighted = seen * (1 + plus - minus) * ramp(f) + (1 - seen) * (1 - plus + minus) * ramp(-f)
        clean = theory.conditional_risk(f, q, theta=0, s=-1)
        assert np.ptp(weighted - (1 - plus - minus) * clean) < 1e-12

    X, y = make_gaussians(5000, distance=2, random_state=0)
    noisy = np.where(np.random.default_rng(1).random(len(y)) < 0.4, -1, y)
    cuts = np.linspace(-2, 2, 81)
    scores = X[:, 0] - cuts[:, None]
    losses = ramp(noisy * scores)
    assert cuts[ramp(y * scores).sum(axis=1).argmin()] == pytest.approx(0)
    assert cuts[losses.sum(axis=1).argmin()] == pytest.approx(1.1)
    assert cuts[(losses @ np.where(noisy > 0, 1.4, 0.6)).argmin()] == pytest.approx(0)


@pytest.mark.parametrize(("flip", "epsilon"), [(0.01, 0.5), (0.1, 0.1), (0.4, 0.01)])
def test_loss_problem_hinge_flips(flip, epsilon):
    a = 4 / (flip * epsilon)
    X = np.array([[1, 0], [0, 1], [a, 2]])
    mass = np.array([1 - epsilon, epsilon / 2, epsilon / 2])
    signed = np.vstack([X, -X])
    chances = np.append((1 - flip) * mass, flip * mass)

    # The variables are the two weights, and a slack for each input with each label.
    best = linprog(
        np.append([0, 0], chances),
        A_ub=-np.hstack([signed, np.eye(6)]),
        b_ub=-np.ones(6),
        bounds=[(None, None)] * 2 + [(0, None)] * 6,
    )
    w = best.x[:2]
    assert w == pytest.approx([-1 / a, 1])
    assert mass @ (X @ w < 0) == pytest.approx(1 - epsilon)
    assert chances @ ramp(signed @ [1, 1]) == pytest.approx(2 * flip)
    assert chances @ ramp(signed @ w) > 2 * flip

    # Moving either score off its corner raises the hinge's risk, so w is the only minimiser.
    moves = np.linalg.solve(X[1:], 0.1 * np.hstack([np.eye(2), -np.eye(2)]))
    moved = chances @ np.maximum(0, 1 - signed @ (w[:, None] + moves))
    assert (moved > best.fun + 1e-6).all()
