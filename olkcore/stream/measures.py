"""Balanced error, log loss and AUC along a stream, in memory that does not grow with it."""

import numpy as np
from scipy.special import entr

from olkcore._base.checks import Array
from olkcore._base.labels import class_codes
from olkcore.stream.forecasts import Forecast
from olkcore.stream.scores import log_probabilities

#: The most distinct scores that an AUC keeps. Signs and exponents alone make up to 4,096.
MOST_SCORES = 8192
#: One row's log loss is capped where scikit-learn caps it.
LARGEST_LOSS = -np.log(np.finfo(np.float64).eps)


class RunningAUC:
    """The chance that a positive row outscores a negative one, with a tie counting half.

    It counts the rows at each distinct score. When there are too many scores, all of them lose
    their last binary digit. That keeps their order, and only makes ties of near neighbours.

    >>> auc = RunningAUC()
    >>> auc.add(np.array([0.1, 0.4, 0.35, 0.8]), np.array([False, False, True, True]))
    >>> auc.value()
    0.75
    """

    def __init__(self) -> None:
        self._scores: Array = np.empty(0)  # sorted
        self._positives: Array = np.empty(0)
        self._negatives: Array = np.empty(0)
        self._n_lost_digits = 0

    def add(self, scores: Array, is_positive: Array) -> None:
        self._scores = np.append(self._scores, scores)
        self._positives = np.append(self._positives, is_positive)
        self._negatives = np.append(self._negatives, ~is_positive)
        self._merge_ties()
        while len(self._scores) > MOST_SCORES:
            self._n_lost_digits += 1
            self._merge_ties()

    def value(self) -> float:
        beaten = np.cumsum(self._negatives) - self._negatives / 2
        n_pairs = self._positives.sum() * self._negatives.sum()
        return float(self._positives @ beaten / n_pairs)

    def _merge_ties(self) -> None:
        digits = self._scores.view(np.int64) >> self._n_lost_digits
        rounded = (digits << self._n_lost_digits).view(np.float64)
        self._scores, places = np.unique(rounded, return_inverse=True)
        self._positives = np.bincount(places, self._positives)
        self._negatives = np.bincount(places, self._negatives)


class ClassMeasures:
    """Measures a classifier on a stream in which each of ``classes`` occurs.

    With ``has_probabilities``, the scores are logits.
    """

    def __init__(self, classes: Array, has_probabilities: bool) -> None:
        n_classes = len(classes)
        self._classes = classes
        self._has_probabilities = has_probabilities
        self._rows = np.zeros(n_classes)
        self._mistakes = np.zeros(n_classes)
        self._loss = 0.0
        ranked = range(n_classes) if n_classes > 2 else range(1, n_classes)
        self._aucs = {code: RunningAUC() for code in ranked}

    def add(self, forecast: Forecast) -> None:
        n_classes = len(self._classes)
        codes = class_codes(self._classes, forecast.y)
        self._rows += np.bincount(codes, minlength=n_classes)
        self._mistakes += np.bincount(codes, forecast.y != forecast.predicted, n_classes)
        scores = forecast.scores
        if self._has_probabilities:
            scores = log_probabilities(scores, n_classes)
            losses = -scores[np.arange(len(codes)), codes]
            self._loss += losses.clip(max=LARGEST_LOSS).sum()
        for code, auc in self._aucs.items():
            auc.add(scores if scores.ndim == 1 else scores[:, code], codes == code)

    def balanced_error(self) -> float:
        """Return the mean of the classes' error rates."""
        return float(np.mean(self._mistakes / self._rows))

    def auc(self) -> float | None:
        """Return the mean AUC of each class against the rest, or None if there is one class."""
        if not self._aucs:
            return None
        return float(np.mean([auc.value() for auc in self._aucs.values()]))

    def log_loss(self) -> float | None:
        """Return the mean log loss in nats, or None if the model has no probabilities."""
        if not self._has_probabilities:
            return None
        return float(self._loss / self._rows.sum())

    def baseline_log_loss(self) -> float:
        """Return the log loss of always giving each class its share of the rows."""
        return float(entr(self._rows / self._rows.sum()).sum())
