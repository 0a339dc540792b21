"""Test, then train: every row is predicted before it is learnt."""

from typing import Any

import numpy as np
from scipy import sparse
from sklearn.metrics import accuracy_score

from olkcore._base.checks import check_number
from olkcore._base.inputs import Rows, dense
from olkcore._base.labels import class_codes, to_signs
from olkcore._base.order import warn_if_sorted
from olkcore.linear.hindsight import best_fixed
from olkcore.stream.metrics import measure
from olkcore.stream.replay import Replay, check_stream


def progressive_score(
    model: Any,
    X: Any,
    y: Any,
    *,
    metric: Any = accuracy_score,
    delay: int = 0,
    sample_weight: Any = None,
    progress: bool = True,
) -> Any:
    """Score the predictions that a learner makes for each row before learning it.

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
        advance. Until it has learnt a row it predicts the first of them, with scores of zero
        and equal probabilities. Probabilities that are NaN count as equal too.
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    metric : function, scorer, str or river metric, default=accuracy_score
        A function from :mod:`sklearn.metrics` or one like it, a scikit-learn scorer or its
        name, such as ``"neg_log_loss"``, or a river metric, of which a copy is updated. Each
        gets the labels, scores or probabilities that it needs: see the notes.
    delay : int, default=0
        A row's label is learnt only after this many further rows have been predicted. river
        counts the row itself, so its ``delay`` is one more. No parameter of the model is
        changed: if it has a ``label_delay``, set that too.
    sample_weight : array-like of shape (n_samples,), optional
        Given to both the learner and the metric. A row of weight zero counts as absent, and
        so does not count towards a delay.
    progress : bool, default=True
        Show a progress bar on standard error once the run has lasted two seconds.

    Returns
    -------
    float
        What ``metric`` returns: by default, the share of rows predicted correctly.

    Raises
    ------
    ValueError
        If the metric needs probabilities and the model has no ``predict_proba``.

    Warns
    -----
    SortedLabelsWarning
        If the rows are sorted or grouped by label.

    Notes
    -----
    The name of a function's second parameter says what it gets, as in scikit-learn.

    ================= ======================================= ==========================
    Name              Gets                                    As in
    ================= ======================================= ==========================
    ``y_proba``       probabilities                           ``log_loss``
    ``y_score``       probabilities, or else decision scores  ``roc_auc_score``
    ``pred_decision`` decision scores                         ``hinge_loss``
    any other         labels                                  ``f1_score``
    ================= ======================================= ==========================

    With two classes there is one number a row, for the metric's ``pos_label`` or else for the
    second class. With more there is a column for each class, in sorted order, and AUC and
    average precision take each class against the rest. Give options with
    :func:`functools.partial`.

    Examples
    --------
    >>> from olkcore import PAClassifier, progressive_score
    >>> X, y = [[1, 0], [0, 2], [1, 1], [0, 1]], ["yes", "no", "yes", "no"]
    >>> model = PAClassifier(fit_intercept=False)
    >>> progressive_score(model, X, y)
    0.75
    >>> progressive_score(model, X, y, metric="roc_auc")
    0.875
    >>> progressive_score(model, X, y, delay=2)
    0.5
    """
    check_number("delay", delay, 0, integer=True)
    stream = check_stream(model, X, y, sample_weight)
    codes = class_codes(stream.classes, stream.y)
    warn_if_sorted(codes, len(stream.classes), stacklevel=2)
    replay = Replay(model, stream, int(delay), progress)
    weights = None if sample_weight is None else stream.weights
    return measure(metric, replay, weights)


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
    stream = check_stream(model, X, y, sample_weight, for_regret=True)
    signs = to_signs(class_codes(stream.classes, stream.y), len(stream.classes))
    scores = Replay(model, stream, 0, progress).decision_function().reshape(signs.shape)
    rows = stream.rows
    if getattr(model, "fit_intercept", True):
        rows = _with_intercept(rows)
    best = np.column_stack([rows @ best_fixed(rows, side, stream.weights) for side in signs.T])
    learner_loss = np.maximum(0, 1 - signs * scores)
    best_loss = np.maximum(0, 1 - signs * best)
    return float(stream.weights @ (learner_loss - best_loss).sum(axis=1))


def _with_intercept(rows: Rows) -> Rows:
    """Append a column of ones, and let it absorb offsets that the solver could not resolve."""
    rows = sparse.csr_array(rows, copy=True)
    n_rows, n_features = rows.shape
    n_entries = np.bincount(rows.indices[rows.data != 0], minlength=n_features)
    offsets = dense(rows[:1])[0] * (n_entries == n_rows)  # only a column with no zero is moved
    rows.data = (rows.data - offsets[rows.indices]) / 2  # still in range
    return sparse.hstack([rows, np.ones((n_rows, 1))], format="csr")
