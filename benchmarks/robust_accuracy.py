"""What the robust SVM gains with wrong labels, and what it costs without.

The gain on Spambase is read from the table that ``replicate_suzumura`` stores. The same protocol
is run here with clean labels.

``RobustSVCCV`` learns at most 1,000 rows of each of ``robust_problems``, with seeds 0-2. Its peers
are ``SVC`` with C = 1, an SVM whose C is chosen from the same five values on the same five folds,
and its own search over the whole grid. The tuned SVM is ``SVC`` for the Gaussian kernel. For the
linear one it is ``RobustSVC(theta=1)``, the plain SVM, since ``SVC`` is very slow at C = 100.
"""

from itertools import product

import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.svm import SVC

from benchmarks import replicate_suzumura as published
from benchmarks.common import RESULTS, target, write_table
from benchmarks.robust_problems import HALVES, KERNELS, NOISES, problem
from olkcore import RobustSVC, RobustSVCCV

CLEAN = ("breast cancer", "german.numer", "svmguide1", "spambase")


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
    clean = pd.DataFrame(
        {"Data": name, "Kernel": kernel, "SVM": svm["our mean"], "s-path": path["our mean"]}
        for name in CLEAN
        for kernel in published.KERNELS
        for svm, path in [published.measure(name, kernel, ("C-SVM", "OP-s"), flipped=0)]
    )
    write_table("robust_accuracy_clean", clean)

    table = pd.read_csv(RESULTS / "replicate_suzumura.csv", index_col=["data set", "method"])
    spambase = table.sort_index().loc["spambase", "OP-s"]
    cost = clean["s-path"] - clean["SVM"]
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
    ]
    write_table("robust_accuracy_targets", targets)


if __name__ == "__main__":
    main()
