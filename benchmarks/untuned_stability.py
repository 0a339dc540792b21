"""Whether more rows ever hurt OnlineKernelClassifier, and whether seeds agree on its importances.

*Learning curves.* The model learns up to 10,000 rows. From row 200 on, its test error is taken
after every block, which is whenever it can have changed. A *rise* is how far that error stands
above the lowest one before it. The table has the mean and the largest, over ten seeds, of a curve's
greatest rise, in points. The problems are those of the accuracy suite that leave over 1,000 test
rows, and three hard ones with columns of noise.

*Importances.* Five models with different seeds learn one shuffle. For each pair we take the rank
correlation of ``feature_importances_``, the importance that they put on the same columns (the sum
of the smaller of each column's two), and how many of their three leading columns are the same.
"""

import itertools
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from benchmarks.common import SUITE, suite_split, target, write_table
from benchmarks.untuned_accuracy import noisy_bananas
from olkcore import OnlineKernelClassifier
from olkcore.kernel._untuned.sizes import Sizes

Split = tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]
FIRST_ROWS = 200
N_SEEDS = 10
TOO_SMALL = ("german.numer", "svmguide3", "splice.all", "svmguide1")


def bananas(seed: int) -> Split:
    X, y = noisy_bananas(seed)
    return X[:3300], y[:3300], X[3300:], y[3300:]


def quadrants(seed: int) -> Split:
    """The sign of a product of two columns among ten, with one label in twenty flipped."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((8000, 10))
    y = (X[:, 0] * X[:, 1] > 0) ^ (rng.random(len(X)) < 0.05)
    return X[:5000], y[:5000], X[5000:], y[5000:]


def board(seed: int) -> Split:
    """A checkerboard of four squares by four, in two columns among four."""
    X = np.random.default_rng(seed).uniform(0, 4, (8000, 4))
    y = np.floor(X[:, :2]).sum(axis=1) % 2
    return X[:5000], y[:5000], X[5000:], y[5000:]


GENERATED = {"Bananas with noise": bananas, "Quadrants": quadrants, "Checkerboard": board}


def greatest_rise(split: Split, seed: int) -> float:
    X, y, X_test, y_test = split
    model = OnlineKernelClassifier(random_state=seed).fit(X[:FIRST_ROWS], y[:FIRST_ROWS])
    errors = [100 * (1 - model.score(X_test, y_test))]
    start = FIRST_ROWS
    while start < len(y):
        size = Sizes(model.n_components).block(start)
        stop = start + size - start % size
        model.partial_fit(X[start:stop], y[start:stop])
        errors.append(100 * (1 - model.score(X_test, y_test)))
        start = stop
    return float(np.max(errors - np.minimum.accumulate(errors)))


def rises(name: str) -> list[float]:
    if name in GENERATED:
        return [greatest_rise(GENERATED[name](seed), seed) for seed in range(N_SEEDS)]
    return [greatest_rise(suite_split(name, seed), seed) for seed in range(N_SEEDS)]


def agreement(name: str) -> dict[str, Any]:
    X, y, _, _ = suite_split(name, 0)
    models = [OnlineKernelClassifier(random_state=seed).fit(X, y) for seed in range(5)]
    pairs = list(itertools.combinations([model.feature_importances_ for model in models], 2))
    ranks = [stats.spearmanr(a, b).statistic for a, b in pairs]
    leaders = [len(np.intersect1d(np.argsort(a)[-3:], np.argsort(b)[-3:])) for a, b in pairs]
    return {
        "Data": name,
        "Columns": X.shape[1],
        "Rank correlation": round(np.mean(ranks), 2),
        "Importance in common": round(np.minimum(*np.swapaxes(pairs, 0, 1)).sum(axis=1).mean(), 2),
        "Of the leading 3": round(np.mean(leaders), 1),
    }


def main() -> None:
    names = [*GENERATED, *(name for name in SUITE if name not in TOO_SMALL)]
    found = pd.DataFrame([rises(name) for name in names], pd.Index(names, name="Data"))
    summary = pd.DataFrame({"Mean rise": found.mean(axis=1), "Largest rise": found.max(axis=1)})
    write_table("untuned_stability", summary.round(1).reset_index())
    write_table("untuned_stability_importances", map(agreement, SUITE))
    every = found.to_numpy()
    row = target(
        f"Largest rise along {every.size} learning curves, after {FIRST_ROWS} rows",
        "≤ 3 points",
        f"{every.max():.1f} points; {np.sum(every > 3)} curves rise by more than 3",
        every.max() <= 3,
    )
    write_table("untuned_stability_targets", [row])


if __name__ == "__main__":
    main()
