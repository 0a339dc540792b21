"""Predicting a stream that comes in batches, with an online learner or with any other model."""

import copy
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.labels import choose
from olkcore._base.training import start_training
from olkcore.stream.delay import Batch, Rounds, play
from olkcore.stream.scores import blank_scores, widen_scores


class Forecast(NamedTuple):
    """What was said of some rows before their labels were learnt."""

    y: Array
    predicted: Array
    scores: Array  # as from ``decision_function``, or zero for a quantity
    told: Array | None  # the label learnt after each prediction, once labels have begun to arrive


def first_guess(classes: Array) -> Any:
    """Return what is predicted before any label is known. A quantity has no classes."""
    return classes[0] if len(classes) else 0.0


def row_by_row(model: Any, stream: Iterable[Rounds], classes: Array) -> Iterator[Forecast]:
    """Let an online learner predict each row, and learn each label as it arrives."""
    if getattr(model, "n_passes", 1) != 1:
        raise ValueError("The progressive error needs unseen rows, so n_passes must be 1.")
    training = start_training(model, classes, afresh=False)
    for rounds in stream:
        scores = play(training, rounds)
        told = None if rounds.told is None else rounds.told.y
        yield Forecast(rounds.asked.y, choose(classes, scores), scores, told)


def in_growing_blocks(model: Any, stream: Iterable[Rounds], classes: Array) -> Iterator[Forecast]:
    """Predict with the model as it was last solved, and solve it when the labels grow by half.

    A model with no ``partial_fit`` needs all the rows in one batch. Until there is a solution,
    the prediction is zero or the first class, and then the first row's label.
    """
    is_incremental = hasattr(model, "partial_fit")
    solved = None
    guess = first_guess(classes)
    n_told = 0
    due = 1
    for asked, told in stream:
        if told is None:
            yield Forecast(asked.y, *_predict(None, asked, classes, guess), None)
            continue
        offset = n_told
        while n_told < offset + len(told):
            if n_told == due:
                due += max(1, due // 2)
                guess = told.y[0]
                solved = copy.copy(model) if is_incremental else _refit(model, told[:n_told])
            block = slice(n_told - offset, due - offset)
            new = told[block]
            yield Forecast(asked.y[block], *_predict(solved, asked[block], classes, guess), new.y)
            n_told += len(new)
            if is_incremental:
                model.partial_fit(new.X, new.y)


def _predict(solved: Any, batch: Batch, classes: Array, guess: Any) -> tuple[Array, Array]:
    """Return the predictions and the scores of a solution, which may not know every class."""
    blank = blank_scores(len(batch), len(classes))
    if solved is None:
        return np.full(len(batch), guess), blank
    if not len(classes):
        return solved.predict(batch.X), blank
    scores = solved.decision_function(batch.X)
    known = solved.classes_
    return choose(known, scores), widen_scores(scores, known, classes, -np.inf)


def _refit(model: Any, batch: Batch) -> Any:
    """Fit the first rows, unless they have one class. They may lack one of ``class_weight``."""
    y = batch.y
    if (y == y[0]).all():
        return None
    part = copy.copy(model)
    if isinstance(model.class_weight, dict):
        part.set_params(class_weight={c: w for c, w in model.class_weight.items() if c in y})
    return part.fit(batch.X, y)
