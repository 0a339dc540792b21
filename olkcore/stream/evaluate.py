"""Test, then train: every row is predicted before it is learnt."""

import copy
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from tqdm import tqdm

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, check_rows, check_weights, dense
from olkcore._base.labels import (
    check_labels,
    choose,
    class_weights,
    encode,
    merge_classes,
    n_problems,
)
from olkcore._base.online import OnlineClassifier, blocks, cut
from olkcore.linear.hindsight import best_fixed

_QUIET_SECONDS = 2.0


def progressive_score(
    model: Any,
    X: Any,
    y: Any,
    *,
    metric: Callable[..., Any] = accuracy_score,
    sample_weight: Any = None,
    progress: bool = True,
) -> Any:
    """Score the predictions that a learner makes for each row just before learning it.

    Every row is a fair test and is then used for training, so no data is held out. This is
    known as progressive validation, or prequential evaluation.

    ``model`` is not changed: a copy makes one pass over the rows, in the order given. The copy
    of a fitted model starts from what that model knows. To train the model itself and keep its
    predictions, call its ``predict_then_fit``.

    Parameters
    ----------
    model : classifier
        An olkcore online classifier, or any scikit-learn classifier with ``partial_fit``,
        which is far slower because it is called once a row. It is told the classes in
        advance, and predicts the first of them until it has learnt a row.
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    metric : callable, default=accuracy_score
        Called as ``metric(y, predicted_labels)``, as in :mod:`sklearn.metrics`.
    sample_weight : array-like of shape (n_samples,), optional
        Given to both the learner and the metric. A row of weight zero counts as absent.
    progress : bool, default=True
        Show a progress bar on standard error once the run has lasted two seconds.

    Returns
    -------
    float
        What ``metric`` returns: by default, the share of rows predicted correctly.

    Examples
    --------
    >>> from olkcore import PAClassifier, progressive_score
    >>> X, y = [[1, 0], [0, 2], [1, 1], [0, 1]], ["yes", "no", "yes", "no"]
    >>> progressive_score(PAClassifier(fit_intercept=False), X, y)
    0.75
    """
    rows, y, weights, classes = _check_stream(model, X, y, sample_weight)
    if not callable(metric):
        raise ValueError(f"metric must be a function such as accuracy_score, not {metric!r}.")
    if isinstance(model, OnlineClassifier):
        scores = _own_scores(model, X, rows, y, weights, classes, progress)
        predicted = choose(classes, scores if len(classes) > 2 else scores[:, 0])
    else:
        predicted = np.full_like(classes, classes[0], shape=len(y))
        for t, learner, row in _replay(model, X, rows, y, weights, classes, progress):
            predicted[t] = learner.predict(row)[0]
    if sample_weight is None:
        return metric(y, predicted)
    present = weights > 0
    return metric(y[present], predicted[present], sample_weight=weights[present])


def regret(
    model: Any, X: Any, y: Any, *, sample_weight: Any = None, progress: bool = True
) -> float:
    r"""Return a learner's total hinge loss, less that of the best linear model in hindsight.

    .. math::

        \mathrm{Reg}_T = \sum_{t=1}^T \max(0, 1 - y_t f_t(x_t))
        - \min_u \sum_{t=1}^T \max(0, 1 - y_t\, u \cdot x_t)

    Here :math:`f_t` is the learner's ``decision_function`` just before it learns row :math:`t`.
    The minimum is found by :func:`~olkcore.linear.hindsight.best_fixed`, which takes far
    longer than the pass. It includes an intercept unless ``model.fit_intercept`` is false.
    Above two classes, the regrets of each class against the rest are added.

    ``model`` is not changed: a copy learns, as in :func:`progressive_score`.

    Parameters
    ----------
    model : classifier
        An olkcore online classifier, or any scikit-learn classifier with ``partial_fit`` and
        ``decision_function``. Its score is zero until it has learnt a row.
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    sample_weight : array-like of shape (n_samples,), optional
        Given to the learner, and multiplies each row's loss in both sums.
    progress : bool, default=True
        Show a progress bar on standard error once the pass has lasted two seconds.

    Returns
    -------
    float
        The total, not divided by the number of rows. It can be negative if the stream drifts
        or the learner is not linear.

    Examples
    --------
    A line separates these rows, so the regret is all of the learner's loss, 1 + 1 + 0.5.

    >>> from olkcore import PAClassifier, regret
    >>> X, y = [[1, 0], [0, 2], [1, 1]], [1, -1, 1]
    >>> round(regret(PAClassifier(fit_intercept=False), X, y), 6)
    2.5
    """
    rows, y, weights, classes = _check_stream(model, X, y, sample_weight, for_regret=True)
    signs = _signs(classes, y)
    if isinstance(model, OnlineClassifier):
        scores = _own_scores(model, X, rows, y, weights, classes, progress)
    else:
        scores = np.zeros(signs.shape)
        for t, learner, row in _replay(model, X, rows, y, weights, classes, progress):
            scores[t] = learner.decision_function(row)[0]

    present = weights > 0
    rows, signs, scores, weights = rows[present], signs[present], scores[present], weights[present]
    if getattr(model, "fit_intercept", True):
        rows = _with_intercept(rows)
    best = np.column_stack([rows @ best_fixed(rows, side, weights) for side in signs.T])
    excess = np.maximum(0, 1 - signs * scores) - np.maximum(0, 1 - signs * best)
    return float(weights @ excess.sum(axis=1))


def _check_stream(
    model: Any, X: Any, y: Any, sample_weight: Any, for_regret: bool = False
) -> tuple[Rows, Array, Array, Array]:
    """Return the rows, labels, weights and classes, checked before anything is learnt."""
    for method in ("partial_fit", "decision_function" if for_regret else "predict"):
        if not hasattr(model, method):
            raise ValueError(f"The model needs {method}, which {type(model).__name__} lacks.")
    tags = get_tags(model)
    if tags.estimator_type != "classifier":
        raise ValueError(f"The model must be a classifier, and {type(model).__name__} is not.")
    fitted = model if hasattr(model, "n_features_in_") else None
    rows = check_rows(X, fitted, allow_nan=tags.input_tags.allow_nan and not for_regret)
    y = check_labels(y, rows.shape[0])
    weights = check_weights(sample_weight, len(y), allow_all_zero=False)
    return rows, y, weights, merge_classes(getattr(model, "classes_", None), y[weights > 0])


def _signs(classes: Array, y: Array) -> Array:
    """Return ±1 for each row and binary problem."""
    positive = np.arange(len(classes)) if n_problems(len(classes)) > 1 else 1
    return np.where(encode(classes, y)[:, None] == positive, np.int8(1), np.int8(-1))


def _bar(n_rows: int, progress: bool) -> tqdm:
    return tqdm(total=n_rows, unit="row", delay=_QUIET_SECONDS, disable=not progress)


def _row(X: Any, rows: Rows, t: int) -> Any:
    """Return one row, with its column names if it has any."""
    return getattr(X, "iloc", X)[t : t + 1] if hasattr(X, "columns") else rows[t : t + 1]


def _own_scores(
    model: OnlineClassifier,
    X: Any,
    rows: Rows,
    y: Array,
    weights: Array,
    classes: Array,
    progress: bool,
) -> Array:
    """Return the scores that a copy of an olkcore learner gives each row before learning it."""
    learner = copy.deepcopy(model)
    learner.partial_fit(_row(X, rows, 0), y[:1], classes, sample_weight=0)  # only sets it up
    by_class = class_weights(learner.class_weight, classes, complete=True)
    weights = weights * by_class[encode(classes, y)]
    signs = _signs(classes, y)
    scores = np.empty(signs.shape)
    with _bar(len(y), progress) as bar:
        for block in blocks(rows):
            learner._learn(cut(rows, block), signs[block], weights[block], scores[block], False)
            bar.update(block.stop - block.start)
    return scores


def _replay(
    model: Any, X: Any, rows: Rows, y: Array, weights: Array, classes: Array, progress: bool
) -> Iterator[tuple[int, Any, Any]]:
    """Teach a copy of any classifier row by row, pausing before each row that it can predict."""
    learner, weighted = copy.deepcopy(model), (weights != 1).any()
    with _bar(int(np.count_nonzero(weights)), progress) as bar:
        for t in np.flatnonzero(weights).tolist():
            row = _row(X, rows, t)
            if hasattr(learner, "classes_"):
                yield t, learner, row
            options = {"sample_weight": weights[t : t + 1]} if weighted else {}
            learner.partial_fit(row, y[t : t + 1], classes=classes, **options)
            bar.update()


def _with_intercept(rows: Rows) -> Rows:
    """Append a column of ones, and let it absorb offsets that the solver could not resolve."""
    rows = sparse.csr_array(rows, copy=True)
    full = np.bincount(rows.indices[rows.data != 0], minlength=rows.shape[1]) == rows.shape[0]
    rows.data = (rows.data - (dense(rows[:1])[0] * full)[rows.indices]) / 2  # still in range
    return sparse.hstack([rows, np.ones((rows.shape[0], 1))], format="csr")
