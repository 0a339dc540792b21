"""How well, and how quickly, ``suspect_scores`` finds wrong labels.

We draw at most 1,500 raw rows, flip 15% of the labels, and count the flipped rows among as many of
the highest scores, with seeds 0-4. The rival is cleanlab's ranking, by the out-of-fold probability
of a row's own label, from ``StandardScaler`` and a calibrated ``SVC`` on five folds. The first
three sets helped to choose our constants, with other seeds, and the last three did not.
"""

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks.common import load, race, target, write_table
from olkcore import suspect_scores
from olkcore.datasets import flip_labels

SUSPECTED = ("german.numer", "spambase", "magic04", "svmguide1", "phoneme", "cod-rna.std")


def measure(name: str, seed: int) -> list[float]:
    """Return our precision and cleanlab's, in per cent, and then the seconds that each took."""
    X, y = load(name)
    rng = np.random.default_rng(seed)
    rows = rng.permutation(len(y))[:1500]
    X = X[rows]
    y, flipped = flip_labels((y[rows] > 0).astype(int), 0.15, random_state=rng)

    def ours() -> np.ndarray:
        return -suspect_scores(X, y, random_state=seed)

    def theirs() -> np.ndarray:
        svc = make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False))
        return get_label_quality_scores(y, cross_val_predict(svc, X, y, method="predict_proba"))

    rankings = np.argsort([ours(), theirs()], kind="stable")
    precisions = 100 * flipped[rankings[:, : flipped.sum()]].mean(axis=1)
    return [*precisions, *race({"ours": ours, "theirs": theirs}, repeats=1).values()]


def main() -> None:
    means = [np.mean([measure(name, seed) for seed in range(5)], axis=0) for name in SUSPECTED]
    columns = ["Ours", "cleanlab", "Our seconds", "Its seconds"]
    found = pd.DataFrame(means, pd.Index(SUSPECTED, name="Data"), columns)
    digits = dict(zip(columns, [1, 1, 2, 2], strict=True))
    write_table("suspects_accuracy", found.round(digits).reset_index())
    ours, theirs, our_time, their_time = found.mean()
    row = target(
        "suspect_scores, 15% flipped, six data sets",
        "mean precision in the top k of at least 76%",
        f"{ours:.1f}%, in {our_time:.2f} s; cleanlab with an SVC has {theirs:.1f}%, "
        f"in {their_time:.2f} s",
        ours >= 76,
    )
    write_table("suspects_accuracy_targets", [row])


if __name__ == "__main__":
    main()
