"""OnlineKernelClassifier with one ingredient taken out at a time.

Suite and Log loss are measured on the first half of the accuracy suite. Noise is the progressive
mistake rate on Bananas with eight noise columns, and Drift that on elec in time order, with a
half-life. The rest are test errors: on an 8 × 8 checkerboard, on letter, on Spambase sorted by
label, on w8a, and on a Gaussian class that made up one training row in a thousand. Errors are in
per cent, and all but Drift are means over seeds 0-2.
"""

import contextlib
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.common import load, suite_split, write_table
from benchmarks.untuned_accuracy import GROUPS, HALF_LIFE, held_out, mistakes, noisy_bananas
from benchmarks.untuned_rivals import SEEDS
from olkcore import OnlineKernelClassifier
from olkcore.datasets import make_gaussians
from olkcore.kernel._untuned import columns, learner, sample, tuning, vote

choose = tuning.Tuner.choose

#: For each ablation, the object, the attribute and what stands in for it.
WITHOUT: dict[str, list[tuple[Any, str, Any]]] = {
    "nothing": [],
    "scaling": [(columns.Columns, "squashed", lambda self, X: X)],
    "squashing": [(columns, "squash", lambda z: z)],
    "width search": [(tuning, "INVERSE_WIDTHS", (np.sqrt(2),)), (tuning, "NARROWEST", 0)],
    "ridge search": [(tuning, "RIDGES", np.ones(1))],
    "column scales": [(tuning.Tuner, "slopes", lambda self, trial: np.ones(self.Z.shape[1]))],
    "plain expert": [(tuning.Tuner, "choose", lambda self: choose(self)[1:] * 2)],
    "hard landmarks": [(learner, "choose_landmarks", lambda kept, _: np.arange(len(kept.rows)))],
    "learnt vote": [(vote, "improve", lambda votes, *_: votes)],
    "rare-class boost": [(sample, "boosts", lambda totals, labels: np.ones(len(labels)))],
    "later reviews": [
        (learner, "TURNOVER", np.inf),
        (learner.Learner, "_mix_has_changed", lambda *_: False),
    ],
    "thinning": [(learner, "thin", lambda block, *_: (slice(None), block.weights))],
    "last label": [(OnlineKernelClassifier, "_previous", lambda self, n: np.full(n + 1, -1))],
}


def sorted_by_label(seed: int) -> float:
    X, y, X_test, y_test = suite_split("spambase", seed)
    order = np.argsort(y, kind="stable")
    return held_out(X[order], y[order], X_test, y_test, seed)[0]


def unbalanced(seed: int) -> float:
    X, y = load("w8a")
    train, test = np.split(np.random.default_rng(seed).permutation(len(y)), [30_000])
    return held_out(X[train], y[train], X[test], y[test], seed)[0]


def rare_class(seed: int) -> float:
    X, y = make_gaussians(30_000, n_features=10, distance=6, positive=0.001, random_state=seed)
    rare, _ = make_gaussians(1000, n_features=10, distance=6, positive=1, random_state=9)
    return 100 * float(
        np.mean(OnlineKernelClassifier(random_state=seed).fit(X, y).predict(rare) < 0)
    )


def checkerboard(seed: int) -> float:
    X = np.random.default_rng(seed).uniform(0, 8, (8000, 2))
    y = np.floor(X).sum(axis=1) % 2
    return held_out(X[:5000], y[:5000], X[5000:], y[5000:], seed)[0]


def measure(name: str) -> dict[str, Any]:
    with contextlib.ExitStack() as stack:
        for change in WITHOUT[name]:
            stack.enter_context(patch.object(*change))
        half = [held_out(*suite_split(n, s), s) for n in GROUPS["first half"] for s in SEEDS]
        errors = {
            "Suite": [error for error, _ in half],
            "Noise": [mistakes(*noisy_bananas(s), s) for s in SEEDS],
            "Board": [checkerboard(s) for s in SEEDS],
            "Letter": [held_out(*suite_split("letter.scale", s), s)[0] for s in SEEDS],
            "Sorted": [sorted_by_label(s) for s in SEEDS],
            "w8a": [unbalanced(s) for s in SEEDS],
            "Rare": [rare_class(s) for s in SEEDS],
            "Drift": [mistakes(*load("elec"), 0, HALF_LIFE)],
        }
    row = {"Without": name} | {key: round(float(np.mean(runs)), 2) for key, runs in errors.items()}
    print(row, flush=True)
    return row | {"Log loss": round(np.mean(half, axis=0)[1], 3)}


if __name__ == "__main__":
    write_table("untuned_ablation", map(measure, WITHOUT))
