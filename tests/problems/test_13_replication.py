"""What a computer can confirm of the problems in Chapter 13."""

import itertools
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from olkcore.datasets import load_dataset
from olkcore.linear import baselines, scratch, theory

RESULTS = Path(__file__).parents[2] / "benchmarks" / "results"


def outcome(ours: float, published: float, sd: float) -> str:
    distance = abs(ours - published)
    if distance <= 1:
        return "agree"
    return "unclear" if distance <= 2 * sd else "differ"


def test_replication_problem_cells() -> None:
    assert [outcome(ours, 12.0, 0.3) for ours in (11.2, 14.5)] == ["agree", "differ"]
    assert [outcome(ours, 11.0, 0.8) for ours in (11.8, 12.4)] == ["agree", "unclear"]

    def least_gain(published_gain: float) -> float:
        errors = np.arange(5, 20, 0.25)
        for_a = [error for error in errors if outcome(error, 11 + published_gain, 0) == "agree"]
        for_b = [error for error in errors if outcome(error, 11, 0) == "agree"]
        return min(for_a) - max(for_b)

    assert least_gain(2) == 0 < least_gain(2.25)


def test_replication_problem_settings() -> None:
    stored, labels = load_dataset("breast_cancer")
    y = 2 * labels - 1
    orders = np.array([np.random.default_rng(seed).permutation(569) for seed in range(20)])

    def errors(features: np.ndarray) -> tuple[float, np.ndarray]:
        """Return the perceptron's error in per cent, and PA-I's at each C."""
        X = theory.with_ones(features)
        margins = [y[order] * baselines.perceptron(X[order], y[order])[1] for order in orders]
        streams = X[orders.T], y[orders.T]
        paths = [scratch.pa(*streams, C) for C in (1e-4, 0.01, 0.1, 1)]
        pa = [np.mean(scratch.margins(W, *streams) <= 0) for W in paths]
        return 100 * np.mean(np.array(margins) <= 0), 100 * np.array(pa)

    perceptron, pa = errors(stored)
    assert outcome(perceptron, 34.0, 1.8) == "agree"
    assert pa == pytest.approx([32.4] * 4, abs=0.3)

    perceptron, pa = errors((stored - stored.mean(axis=0)) / stored.std(axis=0))
    assert perceptron == pytest.approx(5.8, abs=0.1)
    assert [outcome(error, 4.2, 0.6) for error in pa] == ["differ", "agree", "agree", "agree"]
    assert (pa < perceptron).tolist() == [False, True, True, True]
    assert pa.min() > perceptron / 2


def test_replication_problem_splits() -> None:
    n, m, J = 5, 2, 3
    gains = np.array(list(itertools.product([-1, 0, 1], repeat=n)))
    v = gains[:, 0].var()
    test_sets = list(itertools.combinations(range(n), m))
    draws = list(itertools.product(range(len(test_sets)), repeat=J))
    records = gains[:, test_sets].mean(axis=-1)[:, draws]

    variance = records.mean(axis=-1).var()
    usual = records.var(axis=-1, ddof=1).mean() / J
    assert variance == pytest.approx(v / n + v * (1 / m - 1 / n) / J)
    assert variance / usual == pytest.approx(1 + J * m / (n - m))

    table = pd.read_csv(RESULTS / "replicate_suzumura.csv", index_col="data set")
    rows = table.query("kernel == 'linear' and method == 'OP-θ'")
    quoted = rows.loc[["spambase", "breast cancer"], ["gain", "gain sd"]].to_numpy()
    assert quoted.tolist() == [[2.65, 1.31], [0.76, 1.61]]
    before = quoted[:, 0] / quoted[:, 1] * np.sqrt(10)
    assert before == pytest.approx([6.4, 1.5], abs=0.05)
    assert before / np.sqrt(1 + 10 * 0.3 / 0.7) == pytest.approx([2.8, 0.65], abs=0.05)


def test_replication_problem_referee() -> None:
    def lengths(X: np.ndarray, y: np.ndarray) -> np.ndarray:
        return np.linalg.norm(scratch.pa(X, y, variant="hard"), axis=1)

    falling = lengths(np.array([[1.0, 0.0], [-2.0, 1.0]]), np.ones(2))
    assert falling**2 == pytest.approx([0, 1, 0.4])

    X = np.random.default_rng(0).normal(size=(200, 2)) * [1, 30]
    X[:, 0] += np.sign(X[:, 0])
    y = np.sign(X[:, 0])
    margins = scratch.margins(scratch.pa(X, y, variant="hard"), X, y)
    falls = np.diff(lengths(X, y)) < 0
    assert falls.any()
    assert np.array_equal(falls, margins < -1)

    for N, least in (8, 1.5), (1000, 1.99):
        angles = np.pi * np.arange(1, N) / N
        X = np.column_stack([np.ones(N - 1), 1 / np.tan(angles)])
        assert least < lengths(X, np.ones(N - 1)).max() <= 2
