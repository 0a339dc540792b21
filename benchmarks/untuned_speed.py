"""OnlineKernelClassifier's speed, with its defaults.

The time to fit is summed over the accuracy suite's training parts, with seed 0. river's forest and
our learner each predict and then learn every row of ijcnn1.all, shuffled. We time the whole stream,
and also its first 5,000 rows, where ours spends most of its time on reviews; and the first 5,000
rows of each set of the suite. The forest and ``SVC`` are given standardised columns. Memory is the
peak that ``tracemalloc`` sees during ``fit``.
"""

from typing import Any

import numpy as np
from river import forest
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.preprocessing import scale
from sklearn.svm import SVC

from benchmarks.common import SUITE, load, peak_memory, race, suite_split, target, write_table
from benchmarks.untuned_accuracy import HALF_LIFE
from benchmarks.untuned_rivals import first_rows, river_mistakes
from olkcore import OnlineKernelClassifier

START, SHORT = 5000, 50_000


def new(half_life: float | None = None) -> OnlineKernelClassifier:
    return OnlineKernelClassifier(half_life=half_life, random_state=0)


def fit_seconds(name: str) -> list[float]:
    """Return the boosted trees' time to fit, and ours."""
    X, y, _, _ = suite_split(name, 0)
    trees = HistGradientBoostingClassifier(random_state=0)
    return list(race({"trees": lambda: trees.fit(X, y), "ours": lambda: new().fit(X, y)}).values())


def stream_seconds(X: np.ndarray, y: np.ndarray, repeats: int) -> list[float]:
    """Return the time that river's forest takes to predict and learn every row, and ours."""
    Z = scale(X)
    jobs = {
        "forest": lambda: river_mistakes(forest.ARFClassifier(seed=0), Z, y),
        "ours": lambda: new().predict_then_fit(X, y),
    }
    return list(race(jobs, repeats).values())


def against_trees() -> dict[str, str]:
    seconds = np.array([fit_seconds(name) for name in SUITE])
    theirs, ours = seconds.sum(axis=0)
    ratios = seconds[:, 1] / seconds[:, 0]
    return target(
        "Fit the accuracy suite",
        "no longer than HistGradientBoostingClassifier()",
        f"{ours / theirs:.2f}× its time, in {ours:.1f} s; "
        f"from {ratios.min():.1f}× to {ratios.max():.1f}× set by set",
        ours <= theirs,
    )


def against_forest(work: str, theirs: float, ours: float, goal: int) -> dict[str, str]:
    return target(
        f"Predict and learn {work}",
        f"≥ {goal}× the rows a second of river's forest",
        f"{theirs / ours:.1f}×, in {ours:.2f} s",
        theirs / ours >= goal,
    )


def with_half_life(name: str, X: np.ndarray, y: np.ndarray) -> dict[str, str]:
    jobs = {
        "without": lambda: new().predict_then_fit(X, y),
        "with": lambda: new(HALF_LIFE).predict_then_fit(X, y),
    }
    without, fading = race(jobs, repeats=2).values()
    return target(
        f"half_life={HALF_LIFE} on {name}",
        "at most 5× the time without",
        f"{fading / without:.1f}×, in {fading:.1f} s",
        fading <= 5 * without,
    )


def main() -> None:
    X, y = load("ijcnn1.all")
    order = np.random.default_rng(0).permutation(len(y))
    X, y = X[order], y[order]
    Z = scale(X)

    def stream(n: int) -> Any:
        """Learn ``n`` rows, going round the data again if need be."""
        model = new()
        for start in range(0, n, 5000):
            rows = np.arange(start, start + 5000) % len(y)
            model.partial_fit(X[rows], y[rows])

    seconds = race(
        {
            "fit": lambda: new().fit(X, y),
            "short": lambda: stream(SHORT),
            "long": lambda: stream(10 * SHORT),
        },
        repeats=2,
    ) | race({"SVC": lambda: SVC().fit(Z, y)}, repeats=1)
    batch = seconds["SVC"] / seconds["fit"]
    growth = seconds["long"] / seconds["short"] / 10
    few, many = peak_memory(lambda: stream(SHORT)), peak_memory(lambda: stream(10 * SHORT))
    whole = stream_seconds(X, y, repeats=2)
    early = stream_seconds(X[:START], y[:START], repeats=3)
    suite = np.sum([stream_seconds(*first_rows(name, 0), repeats=2) for name in SUITE], axis=0)
    targets = [
        against_trees(),
        against_forest(f"all {len(y):,} rows of ijcnn1.all", whole[0], whole[1], 5),
        against_forest(f"its first {START:,} rows", early[0], early[1], 3),
        against_forest(f"the first {START:,} rows of each set of the suite", suite[0], suite[1], 3),
        with_half_life("ijcnn1.all", X, y),
        with_half_life("elec", *load("elec")),
        target(
            f"Fit ijcnn1.all, {len(y):,} rows",
            "≥ 10× faster than SVC",
            f"{batch:.1f}×, in {seconds['fit']:.1f} s",
            batch >= 10,
        ),
        target(
            "500,000 rows against 50,000",
            "no more time a row, and the same memory",
            f"{growth:.2f}× the time a row; {few / 1e6:.0f} and {many / 1e6:.0f} MB",
            growth <= 1.2 and many <= 1.1 * few,
        ),
    ]
    write_table("untuned_speed_targets", targets)


if __name__ == "__main__":
    main()
