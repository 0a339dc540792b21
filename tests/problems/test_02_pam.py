"""What a computer can confirm of the problems in Chapter 2."""

import numpy as np
import pytest
from scipy.linalg import sqrtm
from scipy.optimize import LinearConstraint, minimize
from scipy.stats import norm

from olkcore import PAmClassifier
from olkcore.datasets import make_gaussians
from olkcore.linear.scratch import margins, pa, pam, proximal_models
from olkcore.linear.theory import hinge, pa_mistake_bound, pa_step, pam_mistake_bound, with_ones


def test_linear_pam_rounded_hinge():
    x = np.array([1.0, -2.0])
    y = -1
    C = 0.3

    def least(z):
        b = 1 - y * z @ x
        if b <= 0:
            return 0.0
        if b <= C * x @ x:
            return b**2 / (2 * x @ x)
        return C * b - C**2 * (x @ x) / 2

    differences = []
    for z in np.random.default_rng(0).normal(size=(50, 2)):
        new = pa_step(z, x, y, C)
        assert least(z) == pytest.approx(np.sum((new - z) ** 2) / 2 + C * hinge(new, x, y))
        gradient = [(least(z + h) - least(z - h)) / 2e-6 for h in 1e-6 * np.eye(2)]
        assert z - gradient == pytest.approx(new, abs=1e-6)
        differences.append(C * hinge(z, x, y) - least(z))
    assert min(differences) == 0
    assert max(differences) == pytest.approx(C**2 * (x @ x) / 2)


def solve_round(w, yx, pull, C, covariance):
    """Minimise the round's objective over two weights and a slack."""

    def objective(v):
        move = v[:2] - w
        return move @ covariance @ move / 2 - v[:2] @ pull + C * v[2]

    constraints = LinearConstraint([[*yx, 1], [0, 0, 1]], lb=[1, 0])
    return minimize(objective, np.zeros(3), constraints=constraints, tol=1e-12).x[:2]


def test_linear_pam_shape():
    covariance = np.array([[1, 0.8], [0.8, 1]])
    inverse = np.linalg.inv(covariance)
    root = sqrtm(inverse)
    C = 0.2
    for w, x, pull in np.random.default_rng(0).normal(size=(12, 3, 2)):
        z = w + inverse @ pull
        alpha = min(C, hinge(z, x, 1) / (x @ inverse @ x))
        new = z + alpha * inverse @ x
        assert solve_round(w, x, pull, C, covariance) == pytest.approx(new, abs=1e-4)
        anchor = np.linalg.solve(root, w) + root @ pull
        assert root @ pa_step(anchor, root @ x, 1, C) == pytest.approx(new)

    X, y = make_gaussians(10_000, distance=2, correlation=0.8, random_state=0)
    for inputs, predicted in (X, norm.cdf(-1)), (X @ root, norm.cdf(-5 / 3)):
        model = PAmClassifier(0.1, pull=10, average=False, fit_intercept=False)
        model.fit(inputs[:5000], y[:5000])
        assert 1 - model.score(inputs[5000:], y[5000:]) == pytest.approx(predicted, abs=0.005)


def test_linear_pam_runaway():
    X, y = make_gaussians(20_000, distance=2, random_state=0)
    pulls = np.array([0, 0.01, 0.05, 0.1])
    X = np.stack([with_ones(X)] * len(pulls), axis=1)
    y = np.stack([y] * len(pulls), axis=1)
    W = pam(X, y, pulls, C=0.1)
    r = margins(W, X, y)
    assert np.mean(r < 1, axis=0) == pytest.approx([0.39, 0.28, 0.17, 0.16], abs=0.01)
    assert np.mean(r <= 0, axis=0) == pytest.approx([0.17, 0.16, 0.16, 0.16], abs=0.01)

    slopes = 2 * pulls * norm.cdf(-1) - 0.1 * (norm.pdf(1) - norm.cdf(-1))
    assert (slopes > 0).tolist() == [False, False, True, True]
    assert W[:, :2, 0].max() < 5
    assert W[-1, 2:, 0] / len(X) == pytest.approx(slopes[2:], rel=0.15)


def test_linear_pam_never_learns():
    u = np.array([2.0, 1.0])
    y = np.tile([-1, 1, 1], 500)
    for C, rho in (1, 0.003), (0.1, 1), (5, 0.1):
        far = 2 * np.sqrt(1 + 2 * C / rho)
        X = with_ones(np.tile([-1, far, 0], 500))
        assert not hinge(u, X, y).any()

        W = pam(X, y, rho, C)
        r = margins(W, X, y)
        assert np.all(r[2::3] < 0)
        assert np.all(margins(pa(X, y, C), X, y)[30:] > 0)

        on = r < 1
        P = proximal_models(X, y)
        bound = pam_mistake_bound(u, X[on], y[on], P[on], W[1:][on], rho, C)
        assert bound > 10 * pa_mistake_bound(u, X[on], y[on], C)
        assert bound >= np.sum(r <= 0)
