"""What a computer can confirm of the problems on convexity and duality."""

from itertools import product

import numpy as np
import pytest
from scipy.optimize import LinearConstraint, minimize

from olkcore.datasets import make_gaussians
from olkcore.robust.theory import convex_envelope


def test_convex_problem_two_examples():
    for b in 0.4, 1, 1.25, 1.8, 2, 3:
        if b <= 1:
            w = [1 / b, 0]
            alpha = [1 / b**2, 0]
        elif b <= 2:
            w = [1 / b, 1 - 1 / b]
            alpha = [(2 - b) / b**2, 1 - 1 / b]
        else:
            w = [0.5, 0.5]
            alpha = [0, 0.5]
        X = np.array([[b, 0], [1, 1]])
        fits = LinearConstraint(X, lb=1)
        solved = minimize(lambda w: w @ w / 2, np.zeros(2), constraints=fits, tol=1e-12)
        assert solved.x == pytest.approx(w, abs=1e-5)
        assert alpha @ X == pytest.approx(solved.x, abs=1e-5)
        assert np.allclose(X @ w, 1) == (1 <= b <= 2)


def nearest_mixture(signed):
    """Return the shortest weighted mean of the rows."""
    n = len(signed)
    solved = minimize(
        lambda alpha: np.sum((alpha @ signed) ** 2),
        np.eye(n)[0],
        bounds=[(0, 1)] * n,
        constraints=LinearConstraint(np.ones(n), 1, 1),
        tol=1e-14,
    )
    return solved.x @ signed


def widest_margin(signed):
    """Return the greatest least margin of any weights in the unit ball."""
    solved = minimize(
        lambda v: -v[-1],
        np.append(np.full(signed.shape[1], 0.1), -5),
        constraints=[
            {"type": "ineq", "fun": lambda v: signed @ v[:-1] - v[-1]},
            {"type": "ineq", "fun": lambda v: 1 - v[:-1] @ v[:-1]},
        ],
        tol=1e-12,
    )
    return solved.x[-1]


def test_convex_problem_no_line():
    widths = []
    for signed in np.random.default_rng(0).normal(size=(10, 6, 3)):
        widths.append(widest_margin(signed))
        assert np.linalg.norm(nearest_mixture(signed)) == pytest.approx(widths[-1], abs=1e-5)
    assert min(widths) < 1e-6 < max(widths)

    X = np.array([[1, 1, 1], [1, -1, 1], [-1, 1, 1], [-1, -1, 1]])
    for y, p in ([1, -1, -1, 1], [0, 0, 0]), ([1, -1, -1, -1], [1 / 3, 1 / 3, -1 / 3]):
        assert nearest_mixture(np.array(y)[:, None] * X) == pytest.approx(p, abs=1e-5)


def test_convex_problem_how_far():
    X, y = make_gaussians(200, random_state=0)
    lam = 0.01
    for inputs, limit in (X, 26.4), (X[:, [0, 1, 1]], 1):
        identity = np.eye(inputs.shape[1])
        hessian = inputs.T @ inputs / 400 + 2 * lam * identity
        best = np.linalg.solve(hessian, y @ inputs / 400)
        w = identity[1]
        ratios = []
        for _ in range(31):
            gradient = (inputs @ w - y) @ inputs / 400 + 2 * lam * w
            ratios.append(np.linalg.norm(gradient) / (2 * lam) / np.linalg.norm(w - best))
            w = w - gradient / 2
        assert min(ratios) >= 1 - 1e-9
        assert ratios[-1] == pytest.approx(np.linalg.eigvalsh(hessian)[0] / (2 * lam), rel=1e-3)
        assert ratios[-1] == pytest.approx(limit, rel=0.005)


def least_means(g, n):
    """Return the least mean of n values of g, for each sum of their places on the grid."""
    places = np.array(list(product(range(len(g)), repeat=n)))
    least = np.full(n * (len(g) - 1) + 1, np.inf)
    np.minimum.at(least, places.sum(axis=1), g[places].mean(axis=1))
    return least


def test_convex_problem_averaged_gap():
    x = np.linspace(0, 1, 9)
    for n in 1, 2, 3, 4:
        b = np.linspace(0, 1, 8 * n + 1)
        for g in np.random.default_rng(n).random((5, len(x))):
            envelope = convex_envelope(x, g)
            gaps = least_means(g, n) - np.interp(b, x, envelope)
            assert gaps.min() >= -1e-12
            assert gaps.max() <= np.max(g - envelope) / n + 1e-12

        gaps = least_means(np.sqrt(x), n) - b
        fraction = np.arange(len(b)) % 8 / 8
        assert gaps == pytest.approx((np.sqrt(fraction) - fraction) / n)
        assert gaps.max() == pytest.approx(0.25 / n)
