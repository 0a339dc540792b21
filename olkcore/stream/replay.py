"""What a copy of a learner says of each row of a stream, before it learns that row's label."""

import copy
from collections.abc import Iterator
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import get_tags
from sklearn.utils.metaestimators import available_if
from tqdm import tqdm

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, check_rows, check_weights
from olkcore._base.labels import check_labels, choose, class_codes, merge_classes
from olkcore._base.online import OnlineClassifier, blocks
from olkcore._base.training import start_training
from olkcore.stream.delay import Batch, play, with_delay
from olkcore.stream.scores import blank_scores, log_probabilities, widen_scores

_QUIET_SECONDS = 2.0


class Stream(NamedTuple):
    """A stream that has been checked, without its rows of weight zero."""

    rows: Rows
    y: Array
    weights: Array
    classes: Array
    frame: Any  # all the rows as they were given, if their columns have names, or else None
    places: Array  # of the rows in the frame

    def row(self, t: int) -> Any:
        """Return one row, with its column names if it has any."""
        if self.frame is None:
            return self.rows[t : t + 1]
        place = int(self.places[t])
        return getattr(self.frame, "iloc", self.frame)[place : place + 1]


def check_stream(
    model: Any, X: Any, y: Any, sample_weight: Any, for_regret: bool = False
) -> Stream:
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
    places = np.flatnonzero(weights)
    if len(places) < len(y):
        rows = rows[places]
        y = y[places]
        weights = weights[places]
    classes = merge_classes(getattr(model, "classes_", None), y)
    frame = X if hasattr(X, "columns") else None
    return Stream(rows, y, weights, classes, frame, places)


class Replay(ClassifierMixin, BaseEstimator):
    """Stands in for a model, and answers for every row of the stream, whatever ``X`` is.

    It is a classifier, so a scikit-learn scorer can ask it for what the scorer needs.
    """

    def __init__(self, model: Any, stream: Stream, delay: int, progress: bool) -> None:
        self.model = model
        self.stream = stream
        self.delay = delay
        self.progress = progress

    @property
    def classes_(self) -> Array:
        return self.stream.classes

    def predict(self, X: Any = None) -> Array:
        classes = self.classes_
        if isinstance(self.model, OnlineClassifier):
            return choose(classes, self._own_scores)
        predicted = np.full_like(classes, classes[0], shape=len(self.stream.y))
        for t, learner, row in self._row_by_row():
            predicted[t] = learner.predict(row)[0]
        return predicted

    @available_if(lambda self: hasattr(self.model, "decision_function"))
    def decision_function(self, X: Any = None) -> Array:
        if isinstance(self.model, OnlineClassifier):
            return self._own_scores
        classes = self.classes_
        scores = blank_scores(len(self.stream.y), len(classes))
        for t, learner, row in self._row_by_row():
            given = learner.decision_function(row)
            scores[t] = widen_scores(given, learner.classes_, classes, -np.inf)[0]
        is_unknown = np.isneginf(scores)  # which scikit-learn's metrics refuse
        scores[is_unknown] = scores[~is_unknown].min() - 1
        return scores

    @available_if(lambda self: hasattr(self.model, "predict_proba"))
    def predict_proba(self, X: Any = None) -> Array:
        classes = self.classes_
        if isinstance(self.model, OnlineClassifier):
            return np.exp(log_probabilities(self._own_scores, len(classes)))
        probabilities = np.full((len(self.stream.y), len(classes)), 1 / len(classes))
        for t, learner, row in self._row_by_row():
            given = learner.predict_proba(row)[0]
            if not np.isnan(given).any():  # as naive Bayes gives until it has seen some spread
                probabilities[t] = 0.0
                probabilities[t, class_codes(classes, learner.classes_)] = given
        return probabilities

    @cached_property
    def _own_scores(self) -> Array:
        """The scores of an olkcore learner, which takes many rows at a time."""
        stream = self.stream
        learner = copy.deepcopy(self.model)
        vars(learner).pop("feature_names_in_", None)  # they have been checked
        training = start_training(learner, stream.classes, afresh=False)
        whole = Batch(stream.rows, stream.y, stream.weights)
        batches = (whole[block] for block in blocks(stream.rows))
        scores = []
        with self._bar() as bar:
            for rounds in with_delay(batches, self.delay):
                scores.append(play(training, rounds))
                bar.update(len(rounds.asked))
        return np.concatenate(scores)

    def _row_by_row(self) -> Iterator[tuple[int, Any, Any]]:
        """Teach a copy of any classifier, pausing before each row that it can predict."""
        stream = self.stream
        learner = copy.deepcopy(self.model)
        is_weighted = (stream.weights != 1).any()
        with self._bar() as bar:
            for t in range(len(stream.y)):
                if hasattr(learner, "classes_"):
                    yield t, learner, stream.row(t)
                bar.update()
                due = t - self.delay
                if due < 0:
                    continue
                options = {"classes": stream.classes}
                if is_weighted:
                    options["sample_weight"] = stream.weights[due : due + 1]
                learner.partial_fit(stream.row(due), stream.y[due : due + 1], **options)

    def _bar(self) -> tqdm:
        n_rows = len(self.stream.y)
        return tqdm(total=n_rows, unit="row", delay=_QUIET_SECONDS, disable=not self.progress)
