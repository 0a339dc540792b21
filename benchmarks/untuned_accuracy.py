"""OnlineKernelClassifier with its defaults, on raw columns, beside its rivals.

``HistGradientBoostingClassifier`` is fitted in this run, with its defaults. The other rivals are
stored by ``untuned_rivals``, whose splits, shuffles and seeds we use. Errors are in per cent.

The learner's constants were fixed on the first half of the accuracy suite, with other seeds than
these, and on generated problems and the sets outside the suite. The second half is reported
apart. Nothing was tuned on it, but its results had been seen before two last choices: when trees
are regrown between doublings, and how runs of one class are learnt.

For late labels, elec is taken in time order, and each label arrives 48 rows, or one day, late.
"""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.metrics import log_loss

from benchmarks.common import RESULTS, SUITE, load, suite_split, target, write_table
from benchmarks.untuned_rivals import DRIFTING, MANY_CLASSES, OUTSIDE, SEEDS, first_rows
from olkcore import OnlineKernelClassifier, progressive_score
from olkcore.datasets import load_dataset

HALF_LIFE = 1000
DELAY = 48
GROUPS = {
    "first half": SUITE[:6],
    "second half": SUITE[6:],
    "many classes": MANY_CLASSES,
    "outside the suite": OUTSIDE,
}


def held_out(
    X: Any, y: Any, X_test: Any, y_test: Any, seed: int, learner: Any = OnlineKernelClassifier
) -> tuple[float, float]:
    """Return the test error and log loss of one fit."""
    model = learner(random_state=seed).fit(X, y)
    chances = model.predict_proba(X_test)
    error = np.mean(model.classes_[chances.argmax(axis=1)] != y_test)
    return 100 * float(error), log_loss(y_test, chances, labels=model.classes_)


def mistakes(X: Any, y: Any, seed: int, half_life: float | None = None) -> float:
    """Return the progressive mistake rate."""
    model = OnlineKernelClassifier(half_life=half_life, random_state=seed)
    return 100 * float(np.mean(model.predict_then_fit(X, y) != y))


def noisy_bananas(seed: int) -> tuple[np.ndarray, np.ndarray]:
    """Return Bananas, shuffled, with eight columns of standard normal noise."""
    X, y = load_dataset("bananas")
    rng = np.random.default_rng(seed)
    order = rng.permutation(len(y))
    return np.hstack([X, rng.standard_normal((len(y), 8))])[order], y[order]


def late_labels() -> list[dict[str, Any]]:
    """Return the progressive mistakes with late labels, for each thing that the user might say."""
    rows = []
    for label_delay in 0, DELAY, None:
        rates = []
        for seed in SEEDS:
            model = OnlineKernelClassifier(
                half_life=HALF_LIFE, label_delay=label_delay, random_state=seed
            )
            rates.append(1 - progressive_score(model, *load("elec"), delay=DELAY, progress=False))
        rows.append(
            {"Setting": f"label_delay={label_delay}", "Mistakes": round(100 * np.mean(rates), 1)}
        )
    return rows


def rivals(table: str) -> pd.DataFrame:
    return pd.read_csv(RESULTS / f"untuned_rivals_{table}.csv", index_col="Data")


def main() -> None:
    batch, online, drift = rivals("batch"), rivals("progressive"), rivals("drift")
    for columns, learner in (
        (["Boosted trees", "Boosted trees log loss"], HistGradientBoostingClassifier),
        (["Ours", "Our log loss"], OnlineKernelClassifier),
    ):
        runs = [[held_out(*suite_split(n, s), s, learner) for s in SEEDS] for n in batch.index]
        batch[columns] = np.mean(runs, axis=1)
    batch["Group"] = pd.Series({name: group for group, names in GROUPS.items() for name in names})
    online["Ours"] = [np.mean([mistakes(*first_rows(n, s), s) for s in SEEDS]) for n in SUITE]
    for column, half_life in {"Ours": HALF_LIFE, "Ours, no forgetting": None}.items():
        drift[column] = [mistakes(*load(name), 0, half_life) for name in DRIFTING]
    bananas = np.mean([mistakes(*noisy_bananas(seed), seed) for seed in SEEDS])
    write_table("untuned_accuracy", batch.round(3).reset_index())
    write_table("untuned_accuracy_progressive", online.round(2).reset_index())
    write_table("untuned_accuracy_drift", drift.round(2).reset_index())
    write_table("untuned_accuracy_delay", late_labels())

    excess, means = batch["Ours"] - batch["SVC"], online.mean()
    suite, worst = batch.loc[list(SUITE)].mean(numeric_only=True), excess[list(SUITE)].max()
    second = batch.loc[list(GROUPS["second half"])].mean(numeric_only=True)
    first = batch.loc[list(GROUPS["first half"])].mean(numeric_only=True)
    targets = [
        target(
            "Test error on the accuracy suite after one pass",
            "mean below HistGradientBoostingClassifier()",
            f"{suite['Ours']:.2f}% against {suite['Boosted trees']:.2f}%; "
            f"first half {first['Ours']:.2f}% against {first['Boosted trees']:.2f}%; "
            f"second half {second['Ours']:.2f}% against {second['Boosted trees']:.2f}%",
            suite["Ours"] < suite["Boosted trees"],
        ),
        target(
            "The same",
            "mean at or below StandardScaler + SVC(); no set over 2 points worse",
            f"{suite['Ours']:.2f}% against {suite['SVC']:.2f}%; at worst {worst:+.2f} points; "
            f"second half alone {second['Ours']:.2f}% against {second['SVC']:.2f}%",
            suite["Ours"] <= suite["SVC"] and worst <= 2,
        ),
        *(
            target(
                "Progressive mistakes on the suite's first 5,000 rows",
                f"mean ≥ 1.5 points below {rival}",
                f"{means['Ours']:.2f}% against {means[rival]:.2f}%",
                means["Ours"] <= means[rival] - 1.5,
            )
            for rival in means.index.drop("Ours")
        ),
        target(
            "Probabilities on the suite",
            "mean log loss below logistic regression's",
            f"{suite['Our log loss']:.3f} against {suite['Logistic log loss']:.3f}; "
            f"boosted trees have {suite['Boosted trees log loss']:.3f}",
            suite["Our log loss"] < suite["Logistic log loss"],
        ),
        *(
            target(
                f"Test error on {name}",
                "within 2 points of SVC",
                f"{batch['Ours'][name]:.2f}% against {batch['SVC'][name]:.2f}%",
                excess[name] <= 2,
            )
            for name in MANY_CLASSES
        ),
        target(
            "Bananas with 8 noise columns", "under 20% mistakes", f"{bananas:.1f}%", bananas < 20
        ),
        *(
            target(
                f"{name} in time order, half_life={HALF_LIFE}",
                "no worse than river's adaptive random forest",
                f"{row['Ours']:.2f}% against {row['river forest']:.2f}%; repeating the last label "
                f"gives {row['Repeat the last label']:.2f}%",
                row["Ours"] <= row["river forest"],
            )
            for name, row in drift.iterrows()
        ),
    ]
    write_table("untuned_accuracy_targets", targets)


if __name__ == "__main__":
    main()
