"""OnlineKernelClassifier with one ingredient taken out at a time.

Suite and Log loss are measured on the first half of the accuracy suite. Noise is the progressive
mistake rate on Bananas with eight noise columns, and Drift that on elec in time order, with a
half-life. Rise is the largest on six learning curves of each generated problem of
``untuned_stability``, up to 1,300 rows. The rest are test errors: on an 8 × 8 checkerboard, on
letter, on magic04 sorted by label, on a Gaussian class that made up one training row in a
thousand, and after 60,000 generated rows. Errors are in per cent, and are means over seeds 0-2
except for Drift.
"""

import contextlib
from typing import Any
from unittest.mock import patch

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.utils.parallel import Parallel, delayed

from benchmarks.common import load, suite_split, write_table
from benchmarks.untuned_accuracy import GROUPS, HALF_LIFE, held_out, mistakes, noisy_bananas
from benchmarks.untuned_rivals import SEEDS
from benchmarks.untuned_stability import GENERATED, greatest_rise
from olkcore import OnlineKernelClassifier
from olkcore.datasets import make_gaussians
from olkcore.kernel._untuned import columns, forest, learner, review, sample, tuning, vote

Change = tuple[Any, str, Any]  # an object, its attribute and what stands in for it
gather = vote.gather
choose = tuning.Tuner.choose


def silence(expert: int) -> list[Change]:
    """Give one of the three experts no say."""

    def without(*opinions: np.ndarray) -> np.ndarray:
        return gather(*(opinion * (k != expert) for k, opinion in enumerate(opinions)))

    return [(vote, "gather", without)]


def regrow(old: Any, kept: Any, since: int, rng: np.random.Generator) -> Any:
    return forest.Forest.grow(kept.rows, kept.targets, kept.shares, rng)


WITHOUT: dict[str, list[Change]] = {
    "nothing": [],
    "squashing": [(columns, "squash", lambda z: z)],
    "width search": [(tuning.Tuner, "best_width", lambda self, start: start)],
    "ridge search": [(tuning, "RIDGES", np.ones(1))],
    "scales from slopes": [(tuning, "N_RESCALINGS", 0)],
    "scales from trees": [
        (tuning.Tuner, "choose", lambda self, old, hint: choose(self, old, 0 * hint))
    ],
    "the incumbent": [(columns.Columns, "carry_over", lambda self, *_: np.ones(len(self.owners)))],
    "the contest": [
        (review, "better_kernels", lambda old, new, _: new),
        (review, "better_forest", regrow),
    ],
    "plain expert": silence(0),
    "scaled expert": silence(1),
    "trees": silence(2),
    "leaves that learn": [(forest.Forest, "learn", lambda self, *_: self)],
    "typical blocks": [(learner, "is_typical", lambda block, past: True)],
    "halfway trees": [(learner, "is_halfway", lambda n_rows: False)],
    "learnt vote": [(vote, "improve", lambda votes, *_: votes)],
    "hard rows": [(sample, "hardness", lambda surprise: np.full(len(surprise), 0.25))],
    "rare classes": [
        (sample, "rarity", lambda totals, labels: np.ones(len(labels))),
        (forest, "repeats", lambda targets: 1),
    ],
    "later reviews": [
        (learner, "TURNOVER", np.inf),
        (learner.Learner, "_mix_has_changed", lambda *_: False),
    ],
    "thinning": [(sample.Sample, "thin", lambda self, block, *_: (slice(None), block.weights))],
    "last label": [(OnlineKernelClassifier, "_previous", lambda self, t: np.zeros((len(t), 1)))],
}


def sorted_by_label(seed: int) -> float:
    X, y, X_test, y_test = suite_split("magic04", seed)
    order = np.argsort(y, kind="stable")
    return held_out(X[order], y[order], X_test, y_test, seed)[0]


def long_stream(seed: int) -> float:
    """Friedman's first regression problem, with a step added, cut at its median."""
    X, height = make_friedman1(90_000, noise=1, random_state=seed)
    height += 4 * (X[:, 5] > X[:, 6].round(1))
    y = height > np.median(height)
    return held_out(X[:60_000], y[:60_000], X[60_000:], y[60_000:], seed)[0]


def early_rise() -> float:
    rises = []
    for make in GENERATED.values():
        for seed in range(6):
            X, y, X_test, y_test = make(seed)
            rises.append(greatest_rise((X[:1300], y[:1300], X_test, y_test), seed))
    return max(rises)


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
            "Rare": [rare_class(s) for s in SEEDS],
            "Long": [long_stream(s) for s in SEEDS],
            "Rise": [early_rise()],
            "Drift": [mistakes(*load("elec"), 0, HALF_LIFE)],
        }
    row = {"Without": name} | {key: round(float(np.mean(runs)), 2) for key, runs in errors.items()}
    print(row, flush=True)
    return row | {"Log loss": round(np.mean(half, axis=0)[1], 4)}


if __name__ == "__main__":
    write_table("untuned_ablation", Parallel(-1)(delayed(measure)(name) for name in WITHOUT))
