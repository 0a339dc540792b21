"""Ranking rows by how likely their labels are to be wrong."""

from typing import Any, Literal, overload

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, check_rows, generator
from olkcore._base.labels import check_labels
from olkcore._base.memory import require_memory
from olkcore.kernel.held_out import held_out_chances

#: A table with more columns than this is first reduced to a few directions.
MOST_COLUMNS = 1000
N_DIRECTIONS = 128


@overload
def suspect_scores(
    X: Any, y: Any, *, random_state: Any = None, return_suggestions: Literal[False] = False
) -> Array: ...
@overload
def suspect_scores(
    X: Any, y: Any, *, random_state: Any = None, return_suggestions: Literal[True]
) -> tuple[Array, Array]: ...
def suspect_scores(
    X: Any, y: Any, *, random_state: Any = None, return_suggestions: bool = False
) -> Array | tuple[Array, Array]:
    """Score each row by how strongly the other rows contradict its label.

    The experts of :class:`OnlineKernelClassifier` give each row a probability of each class,
    without having learnt that row: the kernel experts by leaving one row out, and the trees on
    five folds. The score is the probability of the likeliest other class, minus that of the row's
    own.

    The features need no scaling, a wild value does no harm, and NaN means missing. Beyond 1,000
    columns the experts see only the 128 leading singular directions. Time and memory grow in step
    with the rows.

    Parameters
    ----------
    X : array-like or sparse matrix of shape (n_samples, n_features)
    y : array-like of shape (n_samples,)
    random_state : int, RandomState or Generator, optional
        Seeds the folds, the trees and the landmarks.
    return_suggestions : bool, default=False
        Whether to return the suggested labels too.

    Returns
    -------
    scores : ndarray of shape (n_samples,)
        From -1 to 1; higher means more likely mislabelled. A positive score says that the experts
        would have chosen another label, and 1 that they are sure. A correct label also scores
        high where classes overlap or a class is very rare.
    suggestions : ndarray of shape (n_samples,)
        The likeliest label of each row, which is its own unless its score is positive. Only with
        ``return_suggestions``.

    Examples
    --------
    >>> from olkcore.datasets import make_gaussians
    >>> X, y = make_gaussians(200, distance=8, random_state=0)
    >>> y[17] *= -1
    >>> scores, suggested = suspect_scores(X, y, random_state=0, return_suggestions=True)
    >>> int(scores.argmax()), np.flatnonzero(suggested != y).tolist()
    (17, [17])
    """
    rng = np.random.default_rng(int.from_bytes(generator(random_state).bytes(7), "little"))
    rows = check_rows(X, allow_nan=True)
    classes, codes = np.unique(check_labels(y, rows.shape[0]), return_inverse=True)
    _check_classes(classes, len(codes))
    if rows.shape[1] > MOST_COLUMNS:
        rows = _leading_directions(rows, rng)
    chances = held_out_chances(rows, codes, rng)
    own = np.arange(len(codes)), codes
    others = chances.copy()
    others[own] = -1.0
    scores = others.max(axis=1) - chances[own]
    if return_suggestions:
        return scores, classes[np.where(scores > 0, others.argmax(axis=1), codes)]
    return scores


def _check_classes(classes: Array, n_rows: int) -> None:
    if len(classes) < 2:
        raise ValueError(
            f"y has only one class, {classes.tolist()[0]!r}, so no label is more doubtful than "
            "another."
        )
    if len(classes) == n_rows:
        raise ValueError("Every class in y has a single row, so no label can be checked.")
    require_memory(
        8 * len(classes) * (16 * n_rows + 2**17),
        f"Checking {n_rows:,} rows of {len(classes):,} classes",
        "Check a part of the rows at a time.",
    )


def _leading_directions(rows: Rows, rng: np.random.Generator) -> Array:
    """Project the rows, once each column is compressed around its typical size. Zeros stay."""
    entries = sparse.csr_array(rows, copy=True)
    entries.data = np.nan_to_num(entries.data)
    entries.eliminate_zeros()
    columns = entries.indices
    totals = np.bincount(columns, np.log(np.abs(entries.data)))
    typical = np.exp(totals[columns] / np.bincount(columns)[columns])  # the geometric mean
    entries.data = np.arcsinh(np.clip(entries.data, -10 * typical, 10 * typical) / typical)
    left, lengths, _ = randomized_svd(entries, N_DIRECTIONS, random_state=rng.integers(2**31))
    return left * lengths
