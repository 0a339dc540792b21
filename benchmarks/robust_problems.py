"""The suite's data with four kinds of label noise, for the robust SVM's benchmarks.

The features are standardised, and the test labels are never changed.

- clean: the labels as they come.
- uniform: 15% of the labels are flipped, at random.
- confident: 15% are flipped, all among the half of the rows that logistic regression is surest of.
- far: 5% are flipped, and those rows are moved ten times as far from the mean.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler

from benchmarks.common import SUITE, suite_split
from olkcore.datasets import flip_labels

#: The search of ``RobustSVCCV`` was chosen on the first half. The second guided no choice.
HALVES = {"first": SUITE[:6], "second": SUITE[6:]}
KERNELS = ("linear", "rbf")
NOISES = ("clean", "uniform", "confident", "far")

Part = tuple[np.ndarray, np.ndarray]


def problem(name: str, noise: str, seed: int, n_rows: int) -> tuple[Part, Part]:
    """Return at most ``n_rows`` training rows with their spoilt labels, and the test rows."""
    X, y, X_test, y_test = suite_split(name, seed)
    scaler = StandardScaler().fit(X[:n_rows])
    X = scaler.transform(X[:n_rows])
    y = y[:n_rows].copy()
    if noise == "uniform":
        y, _ = flip_labels(y, 0.15, random_state=seed)
    elif noise == "confident":
        margins = y * LogisticRegression(max_iter=1000).fit(X, y).decision_function(X)
        surest = np.argsort(-margins)[: len(y) // 2]
        y[np.random.default_rng(seed).choice(surest, round(0.15 * len(y)), replace=False)] *= -1
    elif noise == "far":
        y, flipped = flip_labels(y, 0.05, random_state=seed)
        X[flipped] *= 10
    return (X, y), (scaler.transform(X_test), y_test)
