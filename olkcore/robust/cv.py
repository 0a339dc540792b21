"""Cross-validation along the outlier path."""

import math
import warnings
from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import Any, Self

import numpy as np
from sklearn.metrics import check_scoring
from sklearn.model_selection import StratifiedKFold, check_cv
from sklearn.utils.parallel import Parallel, delayed

from olkcore._base.checks import Array, check_number
from olkcore._base.labels import check_labels, choose, squeeze
from olkcore.robust._descent import Descent
from olkcore.robust._training_set import TrainingSet, warn_unconverged
from olkcore.robust.svc import BaseRobustSVC, RobustSVC, walk

#: The values of s that are tried, in order. The first is the plain SVM.
THRESHOLDS = (-np.inf, -2.0, -1.5, -1.0, -0.75, -0.5, -0.25, 0.0)
#: Above this many rows, the folds are solved only as accurately as a comparison needs.
ROUGH_ROWS = 500
#: How accurately that is, as ``enough`` in :func:`walk`: for a whole grid, and for a race.
ENOUGH_IN_GRID = 1e-3
ENOUGH_IN_RACE = 1e-2

#: How often each row is learnt, and the numbers of the rows held out.
Fold = tuple[Array, Array]
#: For each C, its scores: a row for each fold and a column for each threshold.
Tables = dict[float, Array]


def stratified_folds(codes: Array, n_folds: int) -> list[Fold]:
    """Return as many folds, up to ``n_folds``, as the largest class allows."""
    n_folds = min(n_folds, np.bincount(codes).max())
    if n_folds < 2:
        return []
    with warnings.catch_warnings():  # a tiny class simply misses some folds
        warnings.filterwarnings("ignore", "The least populated class|The number of unique classes")
        splits = list(StratifiedKFold(n_folds).split(codes, codes))
    return [(np.bincount(train, minlength=len(codes)), test) for train, test in splits]


def cross_validate(
    data: TrainingSet,
    measure: Callable[[list[Descent], Array], float],
    Cs: list[float],
    folds: list[Fold],
    *,
    enough: float,
    n_jobs: int | None,
) -> Tables:
    """Return ``measure(solutions, held_out)`` for each C, each fold and each threshold."""
    if len(data.codes) <= ROUGH_ROWS:
        enough = 0.0

    def follow(fold: Fold, costs: Array) -> tuple[list[float], bool]:
        counts, held_out = fold
        results = []
        converged = True
        for found in walk(data, counts * costs, 0.0, THRESHOLDS, enough):
            results.append(measure(found, held_out))
            converged &= all(one.converged for one in found)
        return results, converged

    costs = [data.costs(C) for C in Cs]
    paths = Parallel(n_jobs, prefer="threads")(
        delayed(follow)(fold, cost) for fold in folds for cost in costs
    )
    if not all(converged for _, converged in paths):
        warn_unconverged()
    measured = np.array([path for path, _ in paths], dtype=float)
    by_fold = measured.reshape(len(folds), len(Cs), len(THRESHOLDS))
    return {C: by_fold[:, place] for place, C in enumerate(Cs)}


def race(score: Callable[[list[float], list[Fold]], Tables], folds: list[Fold]) -> Tables:
    """Return the table of the best C, having spent few folds on the others: ``Cs="auto"``."""
    first = math.ceil(len(folds) / 5)
    second = math.ceil(3 * len(folds) / 5)
    tables = score([1.0], folds[:first])
    for outwards in (0.1, 0.01), (10.0, 100.0):
        for C in outwards:
            tables |= score([C], folds[:first])
            if _merit(tables[C]) < max(map(_merit, tables.values())):
                break
    for n_leaders, more_folds in (2, folds[first:second]), (1, folds[second:]):
        ranked = sorted(tables, key=lambda C: (-_merit(tables[C]), abs(math.log10(C))))
        more = score(ranked[:n_leaders], more_folds)
        tables = {C: np.vstack([tables[C], more[C]]) for C in more}
    return tables


def _merit(table: Array) -> float:
    """Return the mean score of the best threshold, or minus infinity if none has a score."""
    means = np.ma.masked_invalid(table).mean(axis=0)
    return float(means.filled(-np.inf).max().round(12))


def held_out_scores(found: list[Descent], rows: Array) -> Array:
    """Return the scores of some rows, shaped as ``decision_function`` shapes them."""
    return squeeze(np.column_stack([one.programme.scores[rows] for one in found]))


class RobustSVCCV(BaseRobustSVC):
    """A robust SVM that chooses C and s by cross-validation. Use it in place of ``SVC()``.

    For a fold and a value of C, it fits the plain SVM and then raises ``s`` through -2, -1.5, -1,
    -0.75, -0.5, -0.25 and 0, with ``theta=0``, starting each fit from the last. The best pair is
    refitted on all the rows along the same path. The plain SVM is always a candidate and wins
    ties; after that, the C nearest to 1 does. One kernel matrix serves every fit.

    Parameters
    ----------
    Cs : "auto", int or sequence of float
        The values of C, or how many to space geometrically from 0.01 to 100. One means C = 1.
        Each is tried on every fold. ``"auto"`` takes under half the time of ``Cs=5``, by
        racing those five values. The first fifth of the folds tries C = 1, and goes outwards
        until the score falls. The best two go on to three fifths, and the better one to the end.
    cv : int, splitter or iterable of (train, test) pairs
        An integer means that many stratified folds, or fewer if no class is that large.
    scoring : str or callable, optional
        As in ``GridSearchCV``. The default is accuracy, with each row weighted as in the loss,
        so that ``class_weight="balanced"`` selects by balanced accuracy.
    n_jobs : int, optional
        How many threads follow paths at once. The result does not depend on it.
    kernel, gamma, n_components, degree, coef0, tol, max_iter, class_weight, random_state
        As in :class:`RobustSVC`.

    Attributes
    ----------
    C_ : float
    s_ : float
        The chosen values. ``s_`` is ``-inf`` if the plain SVM won.
    cv_results_ : dict of ndarray
        ``"C"``, ``"s"``, ``"mean_test_score"`` and ``"std_test_score"`` for every candidate that
        was tried on every fold. With ``Cs="auto"`` these are the values of ``s`` at ``C_``.
    outliers_ : ndarray of shape (n_outliers,)
        The numbers of the training rows that the final model set aside. The other attributes of
        :class:`RobustSVC` are here too.

    Examples
    --------
    >>> from olkcore.datasets import flip_labels, make_gaussians
    >>> X, y = make_gaussians(300, distance=5, random_state=0)
    >>> noisy, _ = flip_labels(y, 0.15, random_state=0)
    >>> RobustSVCCV().fit(X, noisy).score(X, y) > 0.97
    True
    """

    def __init__(
        self,
        Cs: Any = "auto",
        *,
        cv: Any = 5,
        scoring: Any = None,
        n_jobs: int | None = None,
        kernel: str = "rbf",
        gamma: str | float = "scale",
        n_components: int | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-6,
        max_iter: int = -1,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.Cs = Cs
        self.cv = cv
        self.scoring = scoring
        self.n_jobs = n_jobs
        self.kernel = kernel
        self.gamma = gamma
        self.n_components = n_components
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Choose C and s, then learn from all the rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            For a precomputed kernel, the square matrix of kernel values.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Weights each row's loss and its part in the score. Zero counts as absent.
        """
        Cs = self._check_search()
        data = TrainingSet(self, X, y, sample_weight)
        measure = self._measure(data, weighted=sample_weight is not None)
        folds = self._folds(data, y)
        score = partial(cross_validate, data, measure, n_jobs=self.n_jobs)
        if Cs is None:
            tables = race(partial(score, enough=ENOUGH_IN_RACE), folds)
            Cs = list(tables)
        else:
            tables = score(Cs, folds, enough=ENOUGH_IN_GRID)
        C, s = (grid.ravel() for grid in np.meshgrid(Cs, THRESHOLDS, indexing="ij"))
        table = np.ma.masked_invalid(np.hstack([tables[value] for value in Cs]))
        mean, spread = np.full((2, len(C)), np.nan)
        if table.count():
            mean = table.mean(axis=0).filled(np.nan)
            spread = table.std(axis=0).filled(np.nan)
        elif folds:
            raise ValueError(f"scoring={self.scoring!r} gave no finite score on any fold.")
        from_one = np.abs(np.log(C)).round(9)
        best = np.lexsort((from_one, s, -mean.round(12)))[0]  # the last key counts most

        thresholds = [threshold for threshold in THRESHOLDS if threshold <= s[best]]
        *_, found = walk(data, data.costs(C[best]), 0.0, thresholds)
        summary = {"C": C, "s": s, "mean_test_score": mean, "std_test_score": spread}
        chosen = {"C_": float(C[best]), "s_": float(s[best]), "cv_results_": summary}
        return self._finish(X, data, found, 0.0, float(s[best]), **chosen)

    def _check_search(self) -> list[float] | None:
        """Check the parameters of the search, and return the values of C, or None for a race."""
        if isinstance(self.cv, Integral):
            check_number("cv", self.cv, 2, integer=True)
        if self.n_jobs is not None:
            check_number("n_jobs", self.n_jobs, integer=True)
        if not (self.scoring is None or isinstance(self.scoring, str) or callable(self.scoring)):
            raise ValueError(f"scoring must be one name or one callable, not {self.scoring!r}.")
        if isinstance(self.Cs, str) and self.Cs == "auto":
            return None
        if np.ndim(self.Cs) == 0:
            check_number("Cs, unless 'auto' or a list,", self.Cs, 1, integer=True)
            return np.logspace(-2, 2, self.Cs).tolist() if self.Cs > 1 else [1.0]
        if not len(self.Cs):
            raise ValueError("Cs is empty, but must hold at least one value of C.")
        for i, C in enumerate(self.Cs):
            check_number(f"Cs[{i}]", C, 0, above=True)
        return [float(C) for C in self.Cs]

    def _folds(self, data: TrainingSet, y: Any) -> list[Fold]:
        """Return the folds that have something to learn and something to score."""
        if self.cv is None or isinstance(self.cv, Integral):
            folds = stratified_folds(data.codes, int(self.cv or 5))
        else:
            n = data.all_rows.shape[0]
            numbers = np.arange(n)
            places = np.full(n, -1)
            places[data.kept] = np.arange(len(data.kept))
            folds = []
            for train, test in check_cv(self.cv).split(data.all_rows, check_labels(y)):
                counts = np.bincount(numbers[train], minlength=n)
                held = places[test]
                folds.append((counts[data.kept], held[held >= 0]))
            if not folds:
                raise ValueError("cv gave no splits. A generator can be used only once.")
        weights = data.weights
        return [(train, test) for train, test in folds if train @ weights and weights[test].any()]

    def _measure(
        self, data: TrainingSet, weighted: bool
    ) -> Callable[[list[Descent], Array], float]:
        """Return the function that scores a candidate on held-out rows."""

        def accuracy(found: list[Descent], rows: Array) -> float:
            predicted = choose(np.arange(len(data.classes)), held_out_scores(found, rows))
            return np.average(predicted == data.codes[rows], weights=data.weights[rows])

        def custom(found: list[Descent], rows: Array) -> float:
            model = RobustSVC(kernel=self.kernel)
            model._commit(n_features_in_=data.all_rows.shape[1], **self._predictor(data, found))
            X = data.all_rows[data.kept[rows]]
            y = data.classes[data.codes[rows]]
            weights = {"sample_weight": data.sample_weights[rows]} if weighted else {}
            return scorer(model, X, y, **weights)

        if self.scoring is None:
            return accuracy
        scorer = check_scoring(self, self.scoring)
        return custom
