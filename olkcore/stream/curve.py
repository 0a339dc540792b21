"""The progressive error as it develops along a stream, for online and batch learners alike."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from olkcore._base.checks import Array

POINTS = 200  # on a curve
Batches = Iterable[tuple[Any, Array]]
Pairs = Iterator[tuple[Array, Array]]  # true labels, and those predicted before they were seen


class Curve(NamedTuple):
    """An error rate, or for a quantity a root mean squared error, at even steps."""

    rows: Array  # seen so far
    error: Array
    baseline: Array  # the error of the best constant


def row_by_row(model: Any, batches: Batches, classes: list[Any]) -> Pairs:
    """Let an online learner predict each row and then learn it."""
    if getattr(model, "n_passes", 1) != 1:
        raise ValueError("The progressive error needs unseen rows, so n_passes must be 1.")
    for X, y in batches:
        yield y, model.predict_then_fit(X, y, classes)


def in_growing_blocks(model: Any, batches: Batches, classes: list[Any]) -> Pairs:
    """Predict with the model as it was last solved, and solve it when the rows grow by half.

    A model with no ``partial_fit`` needs all the rows in one batch. Until there is a solution,
    the prediction is zero or the first class, and then the first row's label.
    """
    is_incremental = hasattr(model, "partial_fit")
    solved = None
    guess = min(classes, default=0.0)
    n_seen = 0
    due = 1
    for X, y in batches:
        offset = n_seen
        while n_seen < offset + len(y):
            if n_seen == due:
                due += max(1, due // 2)
                guess = y[0]
                solved = copy.copy(model) if is_incremental else _refit(model, X, y[:n_seen])
            block = slice(n_seen - offset, due - offset)
            yield y[block], solved.predict(X[block]) if solved else np.full(len(y[block]), guess)
            n_seen += len(y[block])
            if is_incremental:
                model.partial_fit(X[block], y[block])


def _refit(model: Any, X: Any, y: Array) -> Any:
    """Fit the first rows, unless they have one class. They may lack one of ``class_weight``."""
    if (y == y[0]).all():
        return None
    part = copy.copy(model)
    if isinstance(model.class_weight, dict):
        part.set_params(class_weight={c: w for c, w in model.class_weight.items() if c in y})
    return part.fit(X[: len(y)], y)


def learning_curve(pairs: Pairs, n_rows: int, majority: Any) -> Curve:
    """Add up the errors, in constant memory. ``majority`` is a class, or None for a quantity."""
    places = np.unique(np.linspace(0, n_rows, POINTS + 1).round().astype(int))[1:]
    totals = np.zeros(3)
    points = []
    n_seen = 0
    for y, predicted in pairs:
        if n_seen == 0:
            origin = y[0]  # for a quantity, which avoids cancellation
        if majority is None:
            terms = [(y - predicted) ** 2, (y - origin) ** 2, y - origin]
        else:
            terms = [y != predicted, y != majority, np.zeros(len(y))]
        sums = totals + np.cumsum(np.column_stack(terms), axis=0)
        points.append(sums[np.isin(n_seen + 1 + np.arange(len(y)), places)])
        totals = sums[-1]
        n_seen += len(y)
    error, constant, mean = np.concatenate(points).T / places
    if majority is None:
        return Curve(places, np.sqrt(error), np.sqrt((constant - mean**2).clip(0)))
    return Curve(places, error, constant)
