"""Test, then train: every row is predicted before it is learnt."""

import copy
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from sklearn.metrics import accuracy_score
from sklearn.utils import get_tags
from tqdm import tqdm

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, check_rows, check_weights, dense
from olkcore._base.labels import check_labels, choose, class_codes, merge_classes, to_signs
from olkcore._base.online import OnlineClassifier, OnlineTraining
from olkcore.linear.hindsight import best_fixed

_QUIET_SECONDS = 2.0


class _Stream(NamedTuple):
    """A stream that has been checked."""

    frame: Any  # the rows as they were given, if their columns have names, or else None
    rows: Rows
    y: Array
    weights: Array
    classes: Array

    def row(self, t: int) -> Any:
        """Return one row, with its column names if it has any."""
        if self.frame is None:
            return self.rows[t : t + 1]
        return getattr(self.frame, "iloc", self.frame)[t : t + 1]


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
    stream = _check_stream(model, X, y, sample_weight)
    if not callable(metric):
        raise ValueError(f"metric must be a function such as accuracy_score, not {metric!r}.")
    classes = stream.classes
    if isinstance(model, OnlineClassifier):
        predicted = choose(classes, _own_scores(model, stream, progress))
    else:
        predicted = np.full_like(classes, classes[0], shape=len(stream.y))
        for t, learner, row in _replay(model, stream, progress):
            predicted[t] = learner.predict(row)[0]
    if sample_weight is None:
        return metric(stream.y, predicted)
    present = stream.weights > 0
    return metric(stream.y[present], predicted[present], sample_weight=stream.weights[present])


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
    stream = _check_stream(model, X, y, sample_weight, for_regret=True)
    signs = to_signs(class_codes(stream.classes, stream.y), len(stream.classes))
    scores = np.zeros(signs.shape)
    if isinstance(model, OnlineClassifier):
        scores = _own_scores(model, stream, progress).reshape(signs.shape)
    else:
        for t, learner, row in _replay(model, stream, progress):
            scores[t] = learner.decision_function(row)[0]

    present = stream.weights > 0
    rows = stream.rows[present]
    weights = stream.weights[present]
    signs = signs[present]
    if getattr(model, "fit_intercept", True):
        rows = _with_intercept(rows)
    best = np.column_stack([rows @ best_fixed(rows, side, weights) for side in signs.T])
    learner_loss = np.maximum(0, 1 - signs * scores[present])
    best_loss = np.maximum(0, 1 - signs * best)
    return float(weights @ (learner_loss - best_loss).sum(axis=1))


def _check_stream(
    model: Any, X: Any, y: Any, sample_weight: Any, for_regret: bool = False
) -> _Stream:
    """Check the model and the whole stream, before anything is learnt."""
    output = "decision_function" if for_regret else "predict"
    for method in ("partial_fit", output):
        if not hasattr(model, method):
            raise ValueError(f"The model needs {method}, which {type(model).__name__} lacks.")
    tags = get_tags(model)
    if tags.estimator_type != "classifier":
        raise ValueError(f"The model must be a classifier, and {type(model).__name__} is not.")
    fitted = model if hasattr(model, "n_features_in_") else None
    rows = check_rows(X, fitted, allow_nan=tags.input_tags.allow_nan and not for_regret)
    y = check_labels(y, rows.shape[0])
    weights = check_weights(sample_weight, len(y), allow_all_zero=False)
    classes = merge_classes(getattr(model, "classes_", None), y[weights > 0])
    frame = X if hasattr(X, "columns") else None
    return _Stream(frame, rows, y, weights, classes)


def _bar(n_rows: int, progress: bool) -> tqdm:
    return tqdm(total=n_rows, unit="row", delay=_QUIET_SECONDS, disable=not progress)


def _own_scores(model: OnlineClassifier, stream: _Stream, progress: bool) -> Array:
    """Return the scores that a copy of an olkcore learner gives each row before learning it."""
    training = OnlineTraining(copy.deepcopy(model), stream.classes)
    X = stream.rows
    if stream.frame is not None and hasattr(model, "feature_names_in_"):
        X = stream.frame
    blocks = []
    with _bar(len(stream.y), progress) as bar:
        for scores in training.steps(X, stream.y, stream.weights):
            blocks.append(scores)
            bar.update(len(scores))
    return np.concatenate(blocks)


def _replay(model: Any, stream: _Stream, progress: bool) -> Iterator[tuple[int, Any, Any]]:
    """Teach a copy of any classifier row by row, pausing before each row that it can predict."""
    learner = copy.deepcopy(model)
    is_weighted = (stream.weights != 1).any()
    present = np.flatnonzero(stream.weights).tolist()
    with _bar(len(present), progress) as bar:
        for t in present:
            row = stream.row(t)
            if hasattr(learner, "classes_"):
                yield t, learner, row
            options = {"classes": stream.classes}
            if is_weighted:
                options["sample_weight"] = stream.weights[t : t + 1]
            learner.partial_fit(row, stream.y[t : t + 1], **options)
            bar.update()


def _with_intercept(rows: Rows) -> Rows:
    """Append a column of ones, and let it absorb offsets that the solver could not resolve."""
    rows = sparse.csr_array(rows, copy=True)
    n_rows, n_features = rows.shape
    n_entries = np.bincount(rows.indices[rows.data != 0], minlength=n_features)
    offsets = dense(rows[:1])[0] * (n_entries == n_rows)  # only a column with no zero is moved
    rows.data = (rows.data - offsets[rows.indices]) / 2  # still in range
    return sparse.hstack([rows, np.ones((n_rows, 1))], format="csr")
