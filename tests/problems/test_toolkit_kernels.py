"""What a computer can confirm of the problems of the toolkit's page on kernels."""

import numpy as np
from numpy.testing import assert_allclose

from olkcore.kernel import theory


def gaussian(x, z):
    return theory.gaussian_kernel(x[:, None], z[:, None], 1.0)


def test_rkhs_problem_three():
    alpha = np.array([1, -2, 1])
    for p in 1, 1.9, 2, 2.1, 3, 6:
        h = 1e-7 ** (1 / p)
        x = np.array([-h, 0, h])
        K = np.exp(-(np.abs(np.subtract.outer(x, x)) ** p) / p)
        assert_allclose(alpha @ K @ alpha / h**p, (8 - 2 ** (p + 1)) / p, atol=1e-4)
        assert np.linalg.eigvalsh(K[:2, :2])[0] > 0
        assert (np.linalg.eigvalsh(K)[0] < -1e-12) == (p > 2)


def test_rkhs_problem_slope():
    rng = np.random.default_rng(0)
    centres = np.sort(rng.uniform(0, 5, 8))
    alpha = rng.normal(size=8)
    corners = np.concatenate([[0], centres, [6]])
    values = np.minimum.outer(corners, centres) @ alpha
    squared_norm = alpha @ np.minimum.outer(centres, centres) @ alpha
    assert_allclose(np.sum(np.diff(values) ** 2 / np.diff(corners)), squared_norm)
    rises = np.subtract.outer(values, values)
    assert (rises**2 <= squared_norm * np.abs(np.subtract.outer(corners, corners))).all()

    K = np.minimum.outer([1, 2, 4], [1, 2, 4])
    alpha = np.linalg.solve(K, [1, -1, 1])
    assert_allclose(alpha, [3, -3, 1])
    assert_allclose(alpha @ K @ alpha, 7)

    difference = np.array([0, -1, 1])
    _, at_2, at_4 = K @ difference
    assert_allclose(at_4 - at_2, np.sqrt(difference @ K @ difference) * np.sqrt(4 - 2))


def test_rkhs_problem_between():
    centres = np.array([-0.7, 0.4])
    signs = np.array([1, -1])
    squared_norm = signs @ gaussian(centres, centres) @ signs
    grid = np.linspace(-2, 2, 401)
    for n, largest in (3, [0.447, 0.486]), (5, [0.0153, 0.0186]), (9, [1.34e-6, 1.38e-6]):
        x = np.linspace(-2, 2, n)
        K = gaussian(x, x)
        values = gaussian(x, centres) @ signs
        alpha = np.linalg.solve(K, values)
        sections = gaussian(x, grid)
        errors = np.abs(gaussian(grid, centres) @ signs - alpha @ sections)
        squared_misses = 1 - np.sum(sections * np.linalg.solve(K, sections), axis=0)
        bounds = np.sqrt(np.maximum(0, squared_misses) * (squared_norm - values @ alpha))
        assert (errors <= bounds + 1e-10).all()
        assert_allclose([errors.max(), bounds.max()], largest, rtol=0.01)


def test_rkhs_problem_bumps():
    def least_squared_norm(values, x):
        return values @ np.linalg.solve(gaussian(x, x), values)

    x = np.arange(-20, 20.1, 0.5)
    for tau in 0.8, 1, 2:
        bump = np.exp(-(x**2) / (2 * tau**2))
        assert_allclose(least_squared_norm(bump, x), tau**2 / np.sqrt(2 * tau**2 - 1), rtol=0.002)

    narrow = []
    for spacing in 0.8, 0.6, 0.45:
        x = spacing * np.arange(-30, 31)
        narrow.append(least_squared_norm(np.exp(-(x**2) / (2 * 0.6**2)), x))
    assert narrow[2] > 4 * narrow[1] > 8 * narrow[0]

    for n in 10, 100:
        assert_allclose(least_squared_norm(np.ones(n), 10.0 * np.arange(n)), n)
