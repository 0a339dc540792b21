"""The kernel baselines against their definitions on a whole Gram matrix."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.metrics.pairwise import rbf_kernel

from olkcore.kernel import baselines, theory

NU = 0.8


@pytest.fixture
def stream():
    X = np.random.default_rng(0).standard_normal((300, 3))
    return X, np.where(X[:, 0] * X[:, 1] > 0, 1, -1)


def ogd_on_gram(K, y, eta, lam=0.0, alpha=()):
    alpha, scores = list(alpha), []
    for t in range(len(alpha), len(y)):
        scores.append(K[t, :t] @ alpha)
        alpha = [(1 - eta * lam) * a for a in alpha] + [eta * y[t] * (y[t] * scores[-1] < 1)]
    return np.array(scores)


def test_perceptron_sums_the_kernels_of_its_mistakes(stream):
    X, y = stream
    scores = baselines.kernel_perceptron(X, y, NU)
    wrong = np.where(scores >= 0, 1, -1) != y
    assert 10 < wrong.sum() < 100
    assert_allclose(scores, np.tril(rbf_kernel(X, gamma=NU**2 / 2), -1) @ (wrong * y), atol=1e-12)


@pytest.mark.parametrize("lam", [0, 0.05])
@pytest.mark.parametrize("shift", [0, 1e6])
def test_kernel_ogd_and_norma(stream, lam, shift):
    X, y = stream
    expected = ogd_on_gram(rbf_kernel(X, gamma=NU**2 / 2), y, 0.5, lam)
    assert_allclose(baselines.kernel_ogd(X + shift, y, NU, 0.5, lam), expected, atol=1e-8)


def test_fogd_is_ogd_on_the_approximate_kernel(stream):
    X, y = stream
    Omega = np.random.default_rng(1).standard_normal((30, 3))
    phi = theory.fourier_features(X, Omega, NU)
    expected = ogd_on_gram(phi @ phi.T, y, 0.5)
    assert_allclose(baselines.fogd(X, y, Omega, NU, 0.5), expected, atol=1e-12)


@pytest.mark.parametrize("shift", [0, 1e5])
def test_nogd_is_ogd_and_then_ogd_on_the_low_rank_kernel(stream, shift):
    X, y = stream
    K = rbf_kernel(X, gamma=NU**2 / 2)
    exact = ogd_on_gram(K, y, 0.5)
    active = y * exact < 1
    *support, switch = np.flatnonzero(active)[:41]
    U, values, _ = np.linalg.svd(K[np.ix_(support, support)])
    low_rank = K[:, support] @ (U[:, :8] / values[:8]) @ U[:, :8].T @ K[support]
    late = ogd_on_gram(low_rank, y, 0.5, alpha=(0.5 * y * active)[: switch + 1])
    scores = baselines.nogd(X + shift, y, NU, 0.5, budget=40, rank=8)
    assert_allclose(scores, np.concatenate([exact[: switch + 1], late]), atol=1e-9)


@pytest.mark.parametrize("n", [5, 10, 11, 12, 300])
def test_nogd_loses_nothing_when_its_support_spans_the_stream(n):
    X, y = np.arange(n)[:, None] % 3, np.random.default_rng(0).choice([-1, 1], n)
    scores = baselines.nogd(X, y, NU, 0.07, budget=10, rank=10)
    assert_allclose(scores, baselines.kernel_ogd(X, y, NU, 0.07), atol=1e-10)


def test_adahedge_finds_the_one_good_width(stream):
    X, y = stream
    Omega = np.random.default_rng(1).standard_normal((50, 3))
    mixed = baselines.adahedge_widths(X, y, Omega, [0.01, 1.0, 100.0], 1.0)
    best = np.clip(baselines.fogd(X, y, Omega, 1.0, 1.0), -1, 1)
    assert_allclose(mixed[-50:], best[-50:], atol=0.01)


@pytest.mark.parametrize("y", [[0, 1], [1], [[1], [-1]]])
def test_labels_must_be_one_sign_a_row(y):
    with pytest.raises(ValueError, match=r"-1 or \+1"):
        baselines.kernel_ogd([[0.0], [1.0]], y, NU, 0.5)


@pytest.mark.parametrize("convert", [np.ndarray.tolist, pd.DataFrame, sparse.csr_array])
def test_rows_may_be_lists_frames_or_sparse(stream, convert):
    X, y = stream
    expected = baselines.nogd(X, y, NU, 0.5)
    assert_allclose(baselines.nogd(convert(X), pd.Series(y), NU, 0.5), expected, atol=1e-12)


def test_a_support_of_several_blocks_scores_as_one():
    rng = np.random.default_rng(0)
    X = rng.standard_normal((900, 2))
    y = rng.choice([-1, 1], 900)
    expected = ogd_on_gram(rbf_kernel(X, gamma=NU**2 / 2), y, 0.1)
    assert np.sum(y * expected < 1) > 800
    assert_allclose(baselines.kernel_ogd(X, y, NU, 0.1), expected, atol=1e-12)
