"""The rivals of OnlineKernelClassifier, measured once and stored.

Every rival has its library's defaults and is given standardised features. For the online
ones the scaler is fitted on the whole stream in advance, which favours them.

*Batch.* ``SVC`` and ``LogisticRegression`` are fitted on the training part of each split of the
accuracy suite, and of six further sets, with seeds 0-2.

*Progressive.* river's logistic regression, river's adaptive random forest and Vowpal Wabbit
(logistic loss) predict and then learn each of the first 5,000 rows of the same shuffles.

*Drift.* The forest runs through elec and weather in time order, beside the rule that repeats
the last label.

This script needs the ``vowpalwabbit`` package, and takes about ten minutes.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from river import forest, linear_model
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.svm import SVC

from benchmarks.common import SUITE, load, suite_split, write_table

SEEDS = (0, 1, 2)
MANY_CLASSES = ("letter.scale", "segment.scale")
OUTSIDE = ("w8a", "skin_nonskin.scale", "covtype.15120", "mushrooms")
DRIFTING = ("elec", "weather")


def first_rows(name: str, seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return the first 5,000 rows of the suite's shuffle."""
    X, y, X_test, y_test = suite_split(name, seed)
    return np.vstack([X, X_test])[:5000], np.concatenate([y, y_test])[:5000]


def river_mistakes(model: Any, X: np.ndarray, y: np.ndarray) -> float:
    """Return the share of rows that a river model gets wrong before it learns them."""
    mistakes = 0
    for values, label in zip(X.tolist(), (y > 0).tolist(), strict=True):
        row = dict(enumerate(values))
        mistakes += bool(model.predict_one(row)) != label
        model.learn_one(row, label)
    return mistakes / len(y)


def vowpal_mistakes(X: np.ndarray, y: np.ndarray) -> float:
    """Return the same for Vowpal Wabbit."""
    from vowpalwabbit import Workspace

    model, mistakes = Workspace("--loss_function logistic --quiet"), 0
    for values, label in zip(X.tolist(), y.tolist(), strict=True):
        row = "| " + " ".join(f"{i}:{value:.7g}" for i, value in enumerate(values))
        mistakes += (model.predict(row) > 0) != (label > 0)
        model.learn(f"{label} {row}")
    model.finish()
    return mistakes / len(y)


def batch() -> Iterator[dict[str, Any]]:
    """Yield the batch rivals' test errors in per cent, and log losses."""
    for name in SUITE + MANY_CLASSES + OUTSIDE:
        runs = []
        for seed in SEEDS:
            X, y, X_test, y_test = suite_split(name, seed)
            svc = make_pipeline(StandardScaler(), SVC()).fit(X, y)
            linear = make_pipeline(StandardScaler(), LogisticRegression(max_iter=1000)).fit(X, y)
            errors = [100 * (1 - model.score(X_test, y_test)) for model in (svc, linear)]
            runs.append([*errors, log_loss(y_test, linear.predict_proba(X_test))])
        columns = "SVC", "Logistic", "Logistic log loss"
        yield {"Data": name} | dict(zip(columns, np.mean(runs, axis=0).round(3), strict=True))


def progressive() -> Iterator[dict[str, Any]]:
    """Yield the online rivals' mistakes in per cent."""
    for name in SUITE:
        runs = []
        for seed in SEEDS:
            X, y = first_rows(name, seed)
            X = scale(X)
            models = linear_model.LogisticRegression(), forest.ARFClassifier(seed=seed)
            runs.append([*(river_mistakes(model, X, y) for model in models), vowpal_mistakes(X, y)])
        means = (100 * np.mean(runs, axis=0)).round(2)
        columns = "river logistic", "river forest", "Vowpal Wabbit"
        yield {"Data": name} | dict(zip(columns, means, strict=True))


def drift() -> Iterator[dict[str, Any]]:
    """Yield the mistakes in per cent on the streams that are in time order."""
    for name in DRIFTING:
        X, y = load(name)
        mistakes = river_mistakes(forest.ARFClassifier(seed=0), scale(X), y)
        yield {
            "Data": name,
            "river forest": round(100 * mistakes, 2),
            "Repeat the last label": round(100 * np.mean(y[1:] != y[:-1]), 2),
        }


def main() -> None:
    """Write the three tables."""
    write_table("untuned_rivals_batch", batch())
    write_table("untuned_rivals_drift", drift())
    write_table("untuned_rivals_progressive", progressive())


if __name__ == "__main__":
    main()
