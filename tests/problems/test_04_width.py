"""What a computer can confirm of the problems of Chapter 4."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn.preprocessing import scale

from olkcore.datasets import load_dataset, make_gaussians, make_spirals
from olkcore.kernel import scratch, theory


def test_kernel_problem_sign():
    X, y = make_spirals(200, random_state=0)
    Omega = np.random.default_rng(0).standard_normal((20, 2))
    w, nu, trace = scratch.learn_width(X, y, Omega, 0.5, 0.5, 0.03)
    mirrored, negative, other = scratch.learn_width(X, y, Omega, -0.5, 0.5, 0.03)
    assert_allclose(other.scores, trace.scores)
    assert_allclose(other.nus, -trace.nus)
    assert_allclose(mirrored, w * np.repeat([1, -1], 20))

    careless = theory.fourier_features(X, Omega, abs(negative)) @ mirrored
    assert_allclose(careless, theory.fourier_features(-X, Omega, negative) @ mirrored)
    assert np.mean(y * careless < 0) > 0.8
    assert np.mean(y * (theory.fourier_features(X, Omega, nu) @ w) < 0) < 0.2


def test_kernel_problem_plateau():
    nodes, masses = np.polynomial.hermite_e.hermegauss(150)
    masses /= masses.sum()
    x = np.array([1.5])
    nu = 2.0
    for a, needed in (2, 11.7), (4, 5.55e5), (6, 1.2e14):
        slopes = []
        for Omega in nodes.reshape(-1, 1, 1):  # D = 2
            w = theory.fourier_features(x + a / nu, Omega, nu)
            slopes.append(theory.width_derivative(w, x, Omega, nu))
        mean = masses @ slopes
        variance = masses @ (slopes - mean) ** 2
        shape = 1 - (1 - 4 * a**2) * np.exp(-2 * a**2) - 2 * a**2 * np.exp(-(a**2))
        assert_allclose(mean, x * a * np.exp(-(a**2) / 2), rtol=1e-5)
        assert_allclose(variance, x**2 * shape / 2)
        assert_allclose(2 * variance / mean**2, needed, rtol=0.01)


def test_kernel_problem_coordinates():
    X, y = make_spirals(3000, random_state=0)
    rng = np.random.default_rng(0)
    X = np.hstack([X, rng.standard_normal((3000, 4))])
    Omega = rng.standard_normal((100, 6))

    def gradient(w, x, nu):
        cos, sin = theory.fourier_features(nu * x, Omega, 1.0).reshape(2, -1)
        w_cos, w_sin = w.reshape(2, -1)
        return x * ((w_sin * cos - w_cos * sin) @ Omega)

    w = np.zeros(200)
    nu = np.full(6, 0.5)
    margins = []
    for x, label in zip(X, y, strict=True):
        phi = theory.fourier_features(nu * x, Omega, 1.0)
        margins.append(label * (w @ phi))
        if margins[-1] < 1:
            nu += 0.01 * label * gradient(w, x, nu)
            w += 0.5 * label * phi

    above = theory.fourier_features((nu + 1e-6 * np.eye(6)) * X[0], Omega, 1.0) @ w
    below = theory.fourier_features((nu - 1e-6 * np.eye(6)) * X[0], Omega, 1.0) @ w
    assert_allclose(gradient(w, X[0], nu), (above - below) / 2e-6, atol=1e-6)
    assert_allclose(nu, [1.07, 1.35, 0.08, -0.04, 0.03, 0.08], atol=0.02)
    assert_allclose(np.mean(np.array(margins[-1000:]) <= 0), 0.022, atol=0.005)

    _, shared, trace = scratch.learn_width(X, y, Omega, 0.5, 0.5, 0.01)
    assert_allclose(shared, 0.66, atol=0.05)
    assert_allclose(np.mean((y * trace.scores)[-1000:] <= 0), 0.10, atol=0.02)


def test_kernel_problem_escape():
    X, y = make_gaussians(1000, random_state=0)
    Omega = np.random.default_rng(0).standard_normal((200, 2))
    for eta, eta_nu in (0.01, 0.01), (0.04, 0.01):
        for start in 1e-3, 1e-4, 1e-5:
            _, _, trace = scratch.learn_width(X, y, Omega, start, eta, eta_nu)
            predicted = np.arccosh(0.01 / start) / (1.5 * np.sqrt(eta * eta_nu))
            assert_allclose(np.argmax(trace.nus >= 0.01), predicted, rtol=0.1)

    for name, length in ("bananas", 0.09), ("digits", 1.09):
        X, target = load_dataset(name)
        y = np.where(target > target.max() / 2, 1, -1)
        assert_allclose(np.linalg.norm(y @ scale(X)) / len(y), length, atol=0.005)
