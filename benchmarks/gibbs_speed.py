"""Forgetting against refitting, and the exact fit against scikit-learn's floating-point one.

The rows have 20 Gaussian columns and a smooth, noisy target. There are 512 Fourier features, and
the ledger is on except where memory is measured. ``Ridge`` is given features that are ready.
The default model has 1,024 features. Its peer is a Cholesky factorisation of the same size, of
which a search that factorised at every step would take 22.
"""

import copy
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy.linalg import lapack
from sklearn.kernel_approximation import RBFSampler
from sklearn.linear_model import Ridge
from sklearn.pipeline import make_pipeline

from benchmarks.common import peak_memory, race, target, write_table
from olkcore import GibbsRegressor

N, D, REPEATS = 100_000, 512, 10
FIXED = {"beta": 0.5, "prior_variance": 1.0}


def main() -> None:
    rng = np.random.default_rng(0)
    X = rng.standard_normal((10 * N, 20))
    y = np.sin(X[:, 0]) + X[:, 1] * X[:, 2] + rng.standard_normal(len(X))
    sampler = RBFSampler(n_components=D, gamma=1 / 20, random_state=0)

    def fit(n: int, **settings: Any) -> GibbsRegressor:
        return GibbsRegressor(D, random_state=0, **settings).fit(X[:n], y[:n])

    def forgetting(model: GibbsRegressor) -> Callable[[], object]:
        return lambda: [
            copy.copy(model).forget(X[[i]], y[[i]]).predict(X[:1]) for i in range(REPEATS)
        ]

    default = GibbsRegressor(random_state=0).fit(X[:20_000], y[:20_000])
    square = np.cov(rng.standard_normal((len(default.coef_), 2000)))
    ready = sampler.fit_transform(X[:N])
    seconds = race(
        {
            "Ridge": lambda: Ridge().fit(ready, y[:N]).predict(ready[:1]),
            "fixed": forgetting(fit(N, **FIXED)),
            "auto": forgetting(fit(N)),
            "default": forgetting(default),
            "Cholesky": lambda: [
                lapack.dpotrf(square.T, lower=1, clean=0)[1] for _ in range(REPEATS)
            ],
            "large": forgetting(fit(10 * N, **FIXED)),
            "pipeline": lambda: make_pipeline(sampler, Ridge()).fit(X[:N], y[:N]).predict(X[:1]),
            "fit": lambda: fit(N).predict(X[:1]),
        },
        repeats=5,
    )
    fixed, auto, large = (seconds[name] / REPEATS for name in ("fixed", "auto", "large"))
    factorisations = seconds["default"] / seconds["Cholesky"]
    cost = seconds["fit"] / seconds["pipeline"]
    few, many = (
        peak_memory(lambda: fit(N, ledger=False)),
        peak_memory(lambda: fit(10 * N, ledger=False)),
    )
    targets = [
        *(
            target(
                f"Forget one row and predict, n = 10⁵, D = 512, {settings}",
                f"≥ {goal}× faster than refitting Ridge",
                f"{seconds['Ridge'] / time:.0f}×, in {1000 * time:.1f} ms",
                seconds["Ridge"] / time >= goal,
            )
            for settings, time, goal in [("fixed settings", fixed, 100), ('"auto"', auto, 10)]
        ),
        target(
            "Forget one row and predict, n = 20,000, the defaults",
            "≤ 7.3 Cholesky factorisations, a third of 22",
            f"{factorisations:.1f}, in {1000 * seconds['default'] / REPEATS:.0f} ms",
            factorisations <= 22 / 3,
        ),
        target(
            "Forget one row and predict, n = 10⁶",
            "no slower than at n = 10⁵, within 10%",
            f"{large / fixed:.2f}× the time",
            large <= 1.1 * fixed,
        ),
        target(
            "Fit from raw rows, n = 10⁵, D = 512",
            "≤ 2× the time of RBFSampler + Ridge",
            f"{cost:.2f}×, in {seconds['fit']:.1f} s",
            cost <= 2,
        ),
        target(
            "Fit without a ledger, ten times the rows",
            "the same working memory",
            f"{few / 1e6:.0f} and {many / 1e6:.0f} MB",
            many <= 1.1 * few,
        ),
    ]
    write_table("gibbs_speed_targets", targets)


if __name__ == "__main__":
    main()
