"""The river and Dask adapters.

river: ``learn_one`` on 20,000 dictionaries of 54 Gaussian features, best of five runs, in CPU
time. Sparse rows draw their keys from a vocabulary, in three ways:

- known: evenly, and the learner has met every key before the clock starts;
- Zipf: by Zipf's law, as words are, and the learner starts empty;
- new: evenly, and the learner starts empty. With the largest vocabulary most keys are new.

Every learner gets the same rows and labels. No work is left over: the model is whole after each
row, and the time includes growing its arrays.

Dask: a default ``GibbsClassifier`` on 2,000,000 rows of 20 features in 40 partitions, which
the workers generate. Workers are single-threaded processes on this machine, and the time is by
the clock, after a warm-up, so the other core must be idle.
"""

import itertools
import time
from collections.abc import Callable
from typing import Any

import dask.array as da
import numpy as np
from distributed import Client, LocalCluster
from river import linear_model

from benchmarks.common import race, target, write_table
from olkcore import GibbsClassifier, PAClassifier, PAmClassifier, as_river, fit_dask
from olkcore.datasets import make_gaussians

STREAMS = ("known", "Zipf", "new")
VOCABULARIES = (100, 10_000, 1_000_000)
ROW_LENGTHS = (1, 3, 10, 100)
LEARNERS = {
    "PA": lambda: as_river(PAClassifier()),
    "PAm": lambda: as_river(PAmClassifier()),
    "river's PA": linear_model.PAClassifier,
}


def teach(model: Any, rows: list[dict[str, float]], labels: list[bool]) -> Any:
    for row, label in zip(rows, labels, strict=True):
        model.learn_one(row, label)
    return model


def river_seconds(n_rows: int = 20_000) -> dict[str, float]:
    """Return each learner's seconds a row."""
    X, y = make_gaussians(n_rows, n_features=54, random_state=0)
    rows = [{f"x{j}": value for j, value in enumerate(row)} for row in X.tolist()]
    labels = (y > 0).tolist()

    jobs = {
        "ours": lambda: teach(as_river(PAmClassifier()), rows, labels),
        "river": lambda: teach(linear_model.PAClassifier(), rows, labels),
    }
    return {name: seconds / n_rows for name, seconds in race(jobs, repeats=5).items()}


def sparse_seconds(stream: str, n_keys: int, length: int, n_rows: int = 20_000) -> dict[str, float]:
    """Return each learner's seconds a sparse row."""
    rng = np.random.default_rng(0)
    words = [f"w{k}" for k in range(n_keys)]
    frequencies = np.ones(n_keys)
    if stream == "Zipf":
        frequencies /= np.arange(1, n_keys + 1)
    drawn = rng.choice(n_keys, size=(n_rows, length), p=frequencies / frequencies.sum())
    rows = [{words[k]: 1.0 for k in keys} for keys in drawn.tolist()]
    labellings = (rng.random((5, n_rows)) < 0.5).tolist()  # one a run, so that most rows update

    def job(make: Callable[[], Any]) -> Callable[[], Any]:
        labels = iter(labellings)
        if stream != "known":
            return lambda: teach(make(), rows, next(labels))
        model = teach(make(), [rows[0], dict.fromkeys(words, 0.001)], [False, True])
        return lambda: teach(model, rows, next(labels))

    best = race({name: job(make) for name, make in LEARNERS.items()}, repeats=len(labellings))
    return {name: seconds / n_rows for name, seconds in best.items()}


def sparse_table() -> list[dict[str, Any]]:
    table = []
    for stream, n_keys, length in itertools.product(STREAMS, VOCABULARIES, ROW_LENGTHS):
        seconds = sparse_seconds(stream, n_keys, length)
        row: dict[str, Any] = {"Keys": stream, "Vocabulary": n_keys, "Drawn a row": length}
        row |= {f"{name} (µs)": round(1e6 * value, 1) for name, value in seconds.items()}
        row["Speed-up"] = round(seconds["river's PA"] / max(seconds["PA"], seconds["PAm"]), 2)
        table.append(row)
    return table


def sparse_target(table: list[dict[str, Any]], stream: str) -> dict[str, str]:
    ratios = [row["Speed-up"] for row in table if row["Keys"] == stream]
    return target(
        f"PA's and PAm's learn_one, sparse rows of {stream} keys",
        "≥ 1× river's PA",
        f"{min(ratios):.2f}× to {max(ratios):.2f}×",
        min(ratios) >= 1,
    )


def dask_fit(n_workers: int, n_rows: int = 2_000_000) -> tuple[float, str]:
    """Return the seconds that the fit took, and the model's digest."""
    X = da.random.default_rng(0).standard_normal((n_rows, 20), chunks=(n_rows // 40, 20))
    y = X[:, 0] * X[:, 1] > 0
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=n_workers, **options) as cluster, Client(cluster):
        fit_dask(GibbsClassifier(), X[:4000].rechunk((500, 20)), y[:4000])
        start = time.perf_counter()
        model = fit_dask(GibbsClassifier(random_state=0), X, y)
        return time.perf_counter() - start, model.digest()


def main() -> None:
    row = river_seconds()
    ratio = row["river"] / row["ours"]
    table = sparse_table()
    write_table("adapters_speed_sparse", table)
    (one, digest), (two, other) = dask_fit(1), dask_fit(2)
    assert digest == other, "the number of workers changed the model"
    write_table(
        "adapters_speed_targets",
        [
            target(
                "PAm's learn_one, d = 54",
                "≥ 2× river's PA",
                f"{ratio:.1f}× ({1e6 * row['ours']:.1f} against {1e6 * row['river']:.1f} µs)",
                ratio >= 2,
            ),
            *(sparse_target(table, stream) for stream in STREAMS),
            target(
                "Gibbs fit of 2·10⁶ rows on two Dask workers",
                "≥ 1.6× one worker",
                f"{one / two:.2f}× ({two:.0f} against {one:.0f} s)",
                one / two >= 1.6,
            ),
        ],
    )


if __name__ == "__main__":
    main()
