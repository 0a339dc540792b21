"""Decision scores: as probabilities, and for a model that has not met every class."""

import numpy as np
from scipy.special import log_softmax

from olkcore._base.checks import Array
from olkcore._base.labels import class_codes


def log_probabilities(logits: Array, n_classes: int) -> Array:
    """Return a column for each class. Flat ``logits`` are the log-odds of the second of two."""
    if logits.ndim == 1:
        logits = np.column_stack([np.zeros_like(logits), logits])
    return log_softmax(logits[:, :n_classes], axis=1)


def blank_scores(n_rows: int, n_classes: int) -> Array:
    """Return the scores of a model with no opinion, shaped as by ``decision_function``."""
    if n_classes > 2:
        return np.zeros((n_rows, n_classes))
    return np.zeros(n_rows)


def widen_scores(scores: Array, known: Array, classes: Array, unknown: float) -> Array:
    """Turn scores for the ``known`` classes into scores for all, giving the rest ``unknown``."""
    if len(known) == len(classes):
        return scores
    if len(known) < 2:
        return blank_scores(len(scores), len(classes))
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    wide = np.full((len(scores), len(classes)), unknown)
    wide[:, class_codes(classes, known)] = scores
    return wide
