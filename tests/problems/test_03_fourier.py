"""What a computer can confirm of the problems of Chapter 3."""

import numpy as np
from numpy.testing import assert_allclose
from scipy.spatial.distance import pdist
from sklearn.kernel_approximation import Nystroem, RBFSampler
from sklearn.preprocessing import scale

from olkcore.datasets import load_dataset
from olkcore.kernel import baselines, theory


def nystrom_features(X, landmarks, nu):
    return Nystroem(gamma=nu**2 / 2, n_components=len(landmarks)).fit(landmarks).transform(X)


def squared_misses(X, landmarks, nu):
    K = theory.gaussian_kernel(landmarks, landmarks, nu)
    sections = theory.gaussian_kernel(landmarks, X, nu)
    return 1 - np.sum(sections * np.linalg.solve(K, sections), axis=0)


def test_kernel_problem_phases():
    D = 200_000
    Omega = np.random.default_rng(0).standard_normal((D // 2, 1))
    for k, matching in (1e-12, 100), (0.9, 1435):
        pair = np.array([[0.0], [np.sqrt(-2 * np.log(k))]])
        phased = RBFSampler(gamma=0.5, n_components=D, random_state=0).fit_transform(pair)
        terms = D * phased.prod(axis=0)
        assert_allclose(terms.mean(), k, atol=0.01)
        assert_allclose(terms.var(), (1 + (1 - k**2) ** 2) / 2, rtol=0.02)

        cosines, sines = theory.fourier_features(pair, Omega, 1.0).prod(axis=0).reshape(2, -1)
        variance_of_100 = np.var(D / 2 * (cosines + sines)) / 50
        assert_allclose(terms.var() / variance_of_100, matching, rtol=0.04)


def test_kernel_problem_memory():
    y = np.tile([1, -1], 400)
    for distance in 0.3, 1.0, 10.0:
        X = np.tile([[0.0], [distance]], (400, 1))
        K = theory.gaussian_kernel(X[:2], X[:2], 1.0)
        squared_norm = y[:2] @ np.linalg.solve(K, y[:2])
        assert_allclose(squared_norm, 2 / (1 - K[0, 1]))
        for eta in 0.11, 0.9, 50.0:
            active = y * baselines.kernel_ogd(X, y, 1.0, eta) < 1
            assert not active[-2:].any()
            assert squared_norm / eta <= active.sum() <= (1 + 2 / eta) * squared_norm
            if eta == 0.11:
                assert active.sum() < 1.11 * squared_norm / eta
            if eta == 50 and distance == 10:
                assert active.sum() > 0.95 * (1 + 2 / eta) * squared_norm


def test_kernel_problem_landmarks():
    X = scale(load_dataset("bananas")[0])
    nu = 2.0
    epsilon = 0.3
    chosen = [0]
    waiting = np.arange(1, len(X))
    while len(waiting := waiting[squared_misses(X[waiting], X[chosen], nu) > epsilon**2]):
        chosen.append(waiting[0])

    assert np.searchsorted(chosen, [1000, 2000, 3000, 4000, 5000]).tolist() == [73, 82, 84, 87, 92]
    assert pdist(X[chosen]).min() > epsilon / nu
    assert_allclose(squared_misses(X, X[chosen], nu).max(), 0.082, atol=0.001)
    assert squared_misses(X, X[: len(chosen)], nu).max() > 0.99

    phi = nystrom_features(X[:500], X[chosen], nu)
    errors = phi @ phi.T - theory.gaussian_kernel(X[:500], X[:500], nu)
    assert 0.5 * epsilon**2 < np.abs(errors).max() <= epsilon**2


def test_kernel_problem_floor():
    n = 300
    D = 10
    X = 10 * np.eye(n)
    K = theory.gaussian_kernel(X, X, 1.0)
    pairs = np.triu_indices(n, 1)
    floor = np.sqrt((n - D) / (D * (n - 1)))

    def typical_error(phi):
        return np.sqrt(np.mean((phi @ phi.T - K)[pairs] ** 2))

    assert_allclose(typical_error(np.tile(np.eye(D), (n // D, 1))), floor)
    Omega = np.random.default_rng(0).standard_normal((D // 2, n))
    assert floor < typical_error(theory.fourier_features(X, Omega, 1.0)) < 1.03 * floor

    epsilon = 1 / (2 * D)
    X = np.sqrt(-np.log(epsilon)) * np.eye(n)
    phi = nystrom_features(X, X[:D], 1.0)
    errors = phi @ phi.T - theory.gaussian_kernel(X, X, 1.0)
    assert epsilon / 2 < np.abs(errors[pairs]).max() <= 2 * epsilon
    assert (np.diag(errors)[D:] < epsilon - 1).all()
