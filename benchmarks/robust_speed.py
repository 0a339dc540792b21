"""The outlier path against repeated ``SVC`` fits, and with Nyström features on many rows.

On Spambase both sides start from the rows, so the path pays for its kernel matrix. Each ``SVC``
is a cold fit at its default tolerance, and is told the outliers that the path found, where a
real descent would need several fits for each point. The large problem has five Gaussian columns,
the label sign(x₁x₂ + x₃) and 15% flips. Memory is the peak that ``tracemalloc`` sees.

The cost of ``RobustSVCCV`` is its time over that of one ``SVC`` with the same kernel, averaged
over six data sets of at most 1,500 rows, each with clean labels and with 15% flipped.
"""

from functools import partial
from typing import Any

import numpy as np
from sklearn.svm import SVC

from benchmarks.common import peak_memory, race, target, write_table
from benchmarks.replicate_suzumura import split
from benchmarks.robust_problems import HALVES, KERNELS, problem
from olkcore import RobustSVCCV, outlier_path
from olkcore.datasets import flip_labels


def against_svc(C: float) -> dict[str, str]:
    X, y = (part[:1838] for part in split("spambase", 0, 0.15)[0])

    def path() -> Any:
        return outlier_path(X, y, grid=21, C=C, gamma="auto")

    masks = path().outliers
    seconds = race(
        {
            "path": path,
            "SVC": lambda: [SVC(C=C, gamma="auto").fit(X[~out], y[~out]) for out in masks],
        }
    )
    ratio = seconds["SVC"] / seconds["path"]
    return target(
        f"21-point s-path, Spambase, n = 1,838, RBF, C = {C:g}",
        "≥ 3× faster than 21 SVC fits",
        f"{ratio:.1f}×, in {seconds['path']:.2f} s",
        ratio >= 3,
    )


def many_rows() -> dict[str, str]:
    X = np.random.default_rng(0).standard_normal((100_000, 5))
    y = flip_labels(X[:, 0] * X[:, 1] + X[:, 2] > 0, 0.15, random_state=1)[0]

    def path(n: int) -> Any:
        return outlier_path(X[:n], y[:n], grid=8, n_components=200, random_state=0)

    seconds = race({"small": lambda: path(10_000), "large": lambda: path(len(y))}, repeats=2)
    growth, peak = seconds["large"] / seconds["small"], peak_memory(lambda: path(len(y)))
    return target(
        "8-point path, n = 10⁵, 200 Nyström features",
        "under 1 GB; at most 15× the time of n = 10⁴",
        f"{peak / 1e6:.0f} MB; {growth:.1f}×, in {seconds['large']:.1f} s",
        peak < 1e9 and growth <= 15,
    )


def search_costs(name: str, kernel: str, noise: str) -> list[float]:
    """Return the cost in ``SVC`` fits of the default search, and of the whole grid."""
    train, _ = problem(name, noise, 0, 1500)
    models = {
        "SVC": SVC(kernel=kernel),
        "default": RobustSVCCV(kernel=kernel),
        "grid": RobustSVCCV(5, kernel=kernel),
    }
    seconds = race({key: partial(model.fit, *train) for key, model in models.items()}, repeats=2)
    return [seconds["default"] / seconds["SVC"], seconds["grid"] / seconds["SVC"]]


def search(half: str, kernel: str) -> dict[str, str]:
    costs = [
        search_costs(name, kernel, noise) for name in HALVES[half] for noise in ("clean", "uniform")
    ]
    default, grid = np.transpose(costs)
    return target(
        f"RobustSVCCV, {half} half of the suite, {kernel} kernel",
        "on average ≤ 15 SVC fits",
        f"{default.mean():.1f}, and at worst {default.max():.0f}; "
        f"the whole grid takes {grid.mean():.0f}",
        default.mean() <= 15,
    )


if __name__ == "__main__":
    paths = [against_svc(1), against_svc(100), many_rows()]
    searches = [search(half, kernel) for half in HALVES for kernel in KERNELS]
    write_table("robust_speed_targets", paths + searches)
