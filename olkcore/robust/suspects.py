"""Ranking rows by how likely their labels are to be wrong."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import StandardScaler
from sklearn.utils import check_random_state

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, check_rows
from olkcore.robust._descent import Descent
from olkcore.robust._training_set import TrainingSet
from olkcore.robust.cv import cross_validate, stratified_folds
from olkcore.robust.landmarks import landmarks_for
from olkcore.robust.svc import RobustSVC

#: The models that are tried: gamma times the number of features, with its values of C, at each s.
WIDTHS = {0.25: (1.0, 8.0), 1.0: (1.0, 4.0), 4.0: (1.0,)}
THRESHOLDS = (-np.inf, -1.0, -0.5)
#: This many of them, the most accurate, are averaged.
COMMITTEE = 5


def suspect_scores(X: Any, y: Any, *, random_state: Any = None) -> Array:
    """Score each row by how strongly the other rows contradict its label.

    Fifteen RBF models, plain and robust, are cross-validated on five folds, so that every row
    gets margins from models that never saw it. The score is minus the mean margin under the five
    most accurate models. With more than two classes, the margin is half the lead of the row's
    own class over its strongest rival.

    The features need no scaling: long tails are compressed and each column is standardised.
    Above 5,000 rows the models use Nyström features, so time and memory grow in step with the rows.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    random_state : int or RandomState, optional
        Shuffles the folds, and picks the rows behind any Nyström features.

    Returns
    -------
    ndarray of shape (n_samples,)
        Higher means more likely mislabelled. A positive score says that the models would have
        chosen another label, and 1 that they are sure. It is no probability, and a correct label
        also scores high where classes overlap or a class is very rare.

    Examples
    --------
    >>> from olkcore.datasets import make_gaussians
    >>> X, y = make_gaussians(200, distance=8, random_state=0)
    >>> y[17] *= -1
    >>> int(suspect_scores(X, y, random_state=0).argmax())
    17
    """
    rng = check_random_state(random_state)
    rows, n_features = _even_out(check_rows(X))
    n_components = landmarks_for(rows.shape[0])
    seed = rng.randint(2**31 - 1)
    candidates = []
    for width, Cs in WIDTHS.items():
        model = RobustSVC(gamma=width / n_features, n_components=n_components, random_state=rng)
        candidates.append(_held_out_margins(TrainingSet(model, rows, y, None), Cs, seed))
    margins = np.vstack(candidates)
    best = np.argsort(-(margins > 0).sum(axis=1), kind="stable")[:COMMITTEE]
    return -margins[best].mean(axis=0)


def _even_out(rows: Rows) -> tuple[Rows, int]:
    """Compress and scale each column, keeping zeros, and count the columns that vary."""
    size = np.abs(rows).mean(axis=0)
    size[size == 0] = 1
    if sparse.issparse(rows):
        rows = rows.copy()
        rows.data = np.arcsinh(rows.data / size[rows.indices])
    else:
        rows = np.arcsinh(rows / size)
    scaler = StandardScaler(with_mean=False, copy=False).fit(rows)
    varying = np.count_nonzero(np.isclose(scaler.var_ / scaler.scale_**2, 1))
    return scaler.transform(rows), max(1, int(varying))


def _held_out_margins(data: TrainingSet, Cs: tuple[float, ...], seed: int) -> Array:
    """Return every row's out-of-fold margin, for each C and s in turn."""

    def margins(found: list[Descent], rows: Array) -> Array:
        if len(found) == 1:
            return found[0].margins[rows]
        scores = np.array([one.programme.scores[rows] for one in found])
        own = data.signs[:, rows] > 0
        rival = np.where(own, -np.inf, scores).max(axis=0)
        return ((scores * own).sum(axis=0) - rival) / 2

    folds = stratified_folds(data.codes, 5, seed)
    if not folds:
        raise ValueError("Every class in y has a single row, so no label can be checked.")
    result = np.empty((len(Cs) * len(THRESHOLDS), len(data.codes)))
    found = cross_validate(data, Cs, THRESHOLDS, folds, margins)
    for (_, held_out), values in zip(folds, found, strict=True):
        result[:, held_out] = np.reshape(values, (len(result), -1))
    return result
