"""Speed of one pass of PAm, beside the Passive-Aggressive learners of scikit-learn and river.

Each figure is the best CPU time of several runs on one thread, the rivals taking turns, so
compilation is left out. Every call includes its own input checks. PAm has its default settings,
which include averaging, and the rivals run PA-I with the same C and no shuffling. river learns
the first 20,000 rows from dictionaries that are built beforehand.

The dense rows have 54 standard normal features. The sparse rows have 50 standard normal entries
in columns drawn uniformly from a million. Labels come from a random linear rule with 10% of them
flipped. The model's size is that of its pickle.
"""

import pickle
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from river import linear_model
from scipy import sparse
from sklearn.linear_model import SGDClassifier

from benchmarks.common import race, target, write_table
from olkcore import PAClassifier, PAmClassifier
from olkcore.datasets import flip_labels

DENSE_ROWS, SPARSE_ROWS, RIVER_ROWS = 10**6, 300_000, 20_000
THEIRS = "scikit-learn PA-I"
LEARNERS: dict[str, Callable[[], Any]] = {
    "PAm": PAmClassifier,
    "PAm, not averaged": partial(PAmClassifier, average=False),
    "PA-I": PAClassifier,
    THEIRS: partial(
        SGDClassifier,
        penalty=None,
        learning_rate="pa1",
        eta0=1.0,
        max_iter=1,
        tol=None,
        shuffle=False,
    ),
}


def label(X: Any, rng: np.random.Generator) -> np.ndarray:
    """Return noisy labels from a random linear rule."""
    clean = np.where(X @ rng.standard_normal(X.shape[1]) > 0, 1, -1)
    return flip_labels(clean, 0.1, random_state=rng)[0]


def sparse_rows(n: int, d: int, nnz: int, rng: np.random.Generator) -> sparse.csr_array:
    """Return rows with ``nnz`` entries each, less the rare repeated column."""
    columns = rng.integers(d, size=n * nnz, dtype=np.int32)
    starts = np.arange(0, n * nnz + 1, nnz, dtype=np.int32)
    X = sparse.csr_array((rng.standard_normal(n * nnz), columns, starts), shape=(n, d))
    X.sum_duplicates()
    return X


def microseconds(X: Any, y: np.ndarray) -> dict[str, float]:
    """Return each learner's time for one row."""
    some = sparse.csr_array(X[:RIVER_ROWS])
    entries = zip(*(np.split(a, some.indptr[1:-1]) for a in (some.indices, some.data)), strict=True)
    rows = [dict(zip(j.tolist(), x.tolist(), strict=True)) for j, x in entries]
    labels = (y[:RIVER_ROWS] > 0).tolist()

    def river() -> None:
        model = linear_model.PAClassifier(C=1.0, mode=1)
        for row, positive in zip(rows, labels, strict=True):
            model.learn_one(row, positive)

    jobs = {name: partial(make().fit, X, y) for name, make in LEARNERS.items()}
    times = {name: 1e6 * seconds / len(y) for name, seconds in race(jobs, repeats=5).items()}
    return times | {"river PA-I": 1e6 * race({"": river})[""] / RIVER_ROWS}


def growth(X: np.ndarray, y: np.ndarray) -> dict[str, str]:
    """Compare a stream with its first tenth."""
    tenths = list(zip(np.split(X, 10), np.split(y, 10), strict=True))
    short, long = PAmClassifier(), PAmClassifier()
    # Each tenth takes a turn as the short stream. One tenth alone could stay in the cache.
    jobs = {"short": lambda: [short.fit(*part) for part in tenths], "long": lambda: long.fit(X, y)}
    times = race(jobs, repeats=7)
    ratio, sizes = times["long"] / times["short"], [len(pickle.dumps(m)) for m in (short, long)]
    return target(
        "PAm, ten times the rows",
        "the same time a row within 20%, and the same model size",
        f"{ratio:.2f}× the time a row; {sizes[0]:,} and {sizes[1]:,} bytes",
        abs(ratio - 1) <= 0.2 and sizes[0] == sizes[1],
    )


def main() -> None:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((DENSE_ROWS, 54))
    y = label(X, rng)
    dense, longer = microseconds(X, y), growth(X, y)
    X = sparse_rows(SPARSE_ROWS, 10**6, 50, rng)
    thin = microseconds(X, label(X, rng))
    write_table(
        "linear_speed",
        (
            {
                "Learner": name,
                "Dense, µs a row": round(t, 3),
                "Sparse, µs a row": round(thin[name], 3),
            }
            for name, t in dense.items()
        ),
    )

    def against(work: str, times: dict[str, float], rival: str, goal: float) -> dict[str, str]:
        ratio = times[rival] / times["PAm"]
        return target(work, f"≥ {goal:g}× {rival}", f"{ratio:.3g}×", ratio >= goal)

    one_pass = "PAm, one pass, dense, d = 54, n = 10⁶"
    write_table(
        "linear_speed_targets",
        [
            against(one_pass, dense, THEIRS, 2),
            against(one_pass, dense, "river PA-I", 100),
            against("PAm, sparse, d = 10⁶, 50 non-zeros a row", thin, THEIRS, 1.2),
            longer,
        ],
    )


if __name__ == "__main__":
    main()
