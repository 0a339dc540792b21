"""What the robust SVM gains with wrong labels, what it costs without, and how well it finds them.

The gain on Spambase is read from the table that ``replicate_suzumura`` stores. The same protocol
is run here with clean labels. For ``suspect_scores`` we draw at most 1,500 raw rows, flip 15% of
the labels, and count the flipped rows among as many of the highest scores, with seeds 0-4. The
rival is cleanlab's ranking, by the out-of-fold probability of a row's own label, from
``StandardScaler`` and a calibrated ``SVC`` on five folds.

``RobustSVCCV`` learns at most 1,000 rows of each of ``robust_problems``, with seeds 0-2. Its peers
are ``SVC`` with C = 1, an SVM whose C is chosen from the same five values on the same five folds,
and its own search over the whole grid. The tuned SVM is ``SVC`` for the Gaussian kernel. For the
linear one it is ``RobustSVC(theta=1)``, the plain SVM, since ``SVC`` is very slow at C = 100.
"""

from itertools import product

import numpy as np
import pandas as pd
from cleanlab.rank import get_label_quality_scores
from sklearn.calibration import CalibratedClassifierCV
from sklearn.model_selection import GridSearchCV, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from benchmarks import replicate_suzumura as published
from benchmarks.common import RESULTS, load, target, write_table
from benchmarks.robust_problems import HALVES, KERNELS, NOISES, problem
from olkcore import RobustSVC, RobustSVCCV, suspect_scores
from olkcore.datasets import flip_labels

CLEAN = ("breast cancer", "german.numer", "svmguide1", "spambase")
SUSPECTED = ("german.numer", "spambase", "magic04", "svmguide1", "phoneme", "cod-rna.std")


def precisions(name: str, seed: int) -> list[float]:
    """Return our precision and cleanlab's, in per cent."""
    (X, y), rng = load(name), np.random.default_rng(seed)
    rows = rng.permutation(len(y))[:1500]
    X, (y, flipped) = X[rows], flip_labels((y[rows] > 0).astype(int), 0.15, random_state=rng)
    svc = make_pipeline(StandardScaler(), CalibratedClassifierCV(SVC(), ensemble=False))
    quality = get_label_quality_scores(y, cross_val_predict(svc, X, y, method="predict_proba"))
    rankings = np.argsort([-suspect_scores(X, y, random_state=seed), quality], kind="stable")
    return (100 * flipped[rankings[:, : flipped.sum()]].mean(axis=1)).tolist()


def search_errors(name: str, kernel: str, noise: str, seed: int) -> dict[str, float]:
    """Return the test errors of ``RobustSVCCV`` and its peers, in per cent."""
    train, test = problem(name, noise, seed, 1000)
    plain = SVC() if kernel == "rbf" else RobustSVC(kernel=kernel, theta=1)
    models = {
        "SVC": SVC(kernel=kernel),
        "Tuned SVM": GridSearchCV(plain, {"C": published.CS}),
        "RobustSVCCV": RobustSVCCV(kernel=kernel),
    }
    if noise in ("clean", "uniform"):
        models["Whole grid"] = RobustSVCCV(5, kernel=kernel)
    return {key: 100 * (1 - model.fit(*train).score(*test)) for key, model in models.items()}


def measure_search() -> None:
    rows = [
        {"Half": half, "Data": name, "Kernel": kernel, "Noise": noise, "Seed": seed}
        | search_errors(name, kernel, noise, seed)
        for half, names in HALVES.items()
        for name, kernel, noise, seed in product(names, KERNELS, NOISES, range(3))
    ]
    groups = pd.DataFrame(rows).groupby(["Half", "Data", "Kernel", "Noise"], sort=False)
    write_table("robust_accuracy_noise", groups.mean().drop(columns="Seed").round(2).reset_index())


def search_targets() -> list[dict[str, str]]:
    """Compare the default search with the whole grid, from the table of ``measure_search``."""
    table = pd.read_csv(RESULTS / "robust_accuracy_noise.csv").dropna()
    means = table.groupby("Half")[["RobustSVCCV", "Whole grid"]].mean()
    return [
        target(
            f"RobustSVCCV, {half} half of the suite, clean and 15% flipped, both kernels",
            "mean test error at most 0.2 points above the whole grid's",
            f"{ours:.2f}%; the grid has {grid:.2f}%",
            ours <= grid + 0.2,
        )
        for half, ours, grid in means.itertuples()
    ]


def main() -> None:
    measure_search()
    means = [np.mean([precisions(name, seed) for seed in range(5)], axis=0) for name in SUSPECTED]
    found = pd.DataFrame(means, pd.Index(SUSPECTED, name="Data"), ["Ours", "cleanlab"])
    write_table("robust_accuracy_suspects", found.round(1).reset_index())
    clean = pd.DataFrame(
        {"Data": name, "Kernel": kernel, "SVM": svm["our mean"], "s-path": path["our mean"]}
        for name in CLEAN
        for kernel in published.KERNELS
        for svm, path in [published.measure(name, kernel, ("C-SVM", "OP-s"), flipped=0)]
    )
    write_table("robust_accuracy_clean", clean)

    table = pd.read_csv(RESULTS / "replicate_suzumura.csv", index_col=["data set", "method"])
    spambase = table.sort_index().loc["spambase", "OP-s"]
    cost, (ours, theirs) = clean["s-path"] - clean["SVM"], found.mean()
    targets = [
        *(
            target(
                f"Spambase, 15% flipped, {kernel} kernel, 10 splits",
                "≥ 1.5 points below the SVM's test error",
                f"{gain:.2f} points",
                gain >= 1.5,
            )
            for kernel, gain in zip(spambase["kernel"], spambase["gain"], strict=True)
        ),
        target(
            "Clean labels, four data sets, both kernels",
            "on average at most 0.5 points above the SVM",
            f"{cost.mean():+.2f} points; at worst {cost.max():+.2f}",
            cost.mean() <= 0.5,
        ),
        *search_targets(),
        target(
            "suspect_scores, 15% flipped, six data sets",
            "mean precision in the top k above 72%",
            f"{ours:.1f}%; cleanlab with an SVC has {theirs:.1f}%",
            ours > 72,
        ),
    ]
    write_table("robust_accuracy_targets", targets)


if __name__ == "__main__":
    main()
