"""Fitting on rows that arrive in batches: the one protocol that the adapters use.

::

    training = start_training(model, classes)
    while not training.finished:
        for X, y in batches:
            scores = training.learn(X, y)
        training.finish_pass()
"""

from abc import ABC, abstractmethod
from typing import Any, Self

from olkcore._base.checks import Array

NOTHING_TO_LEARN = "There is nothing to learn from: X has no rows, or every weight is zero."


class Training(ABC):
    """A fit in progress, which has changed ``model`` in place by the time that it is finished.

    The model decides how many passes it needs. Every pass must bring the same rows. A deep
    copy or a pickle carries on where the original stood, with a model of its own.
    """

    def __init__(self, model: Any, n_passes: int) -> None:
        self.model = model
        self.n_passes = n_passes
        self.passes_done = 0

    @property
    def finished(self) -> bool:
        """Whether the model has seen the rows as often as it needs to."""
        return self.passes_done >= self.n_passes

    @abstractmethod
    def learn(self, X: Any, y: Any, sample_weight: Any = None) -> Array | None:
        """Take in a batch. An online learner returns each row's score from before it was learnt."""

    def finish_pass(self) -> None:
        """Note that the last batch of a pass has been given."""
        self.passes_done += 1


class MergeableTraining(Training):
    """A fit to which the order of the rows is nothing, and which needs no classes in advance.

    Copies made at the start of a pass may learn different batches, and then be merged.
    """

    @abstractmethod
    def expect_columns(self, X: Any) -> None:
        """Take the columns from ``X``, which may have no rows. Call it before making copies."""

    @abstractmethod
    def merged(self, other: Self) -> Self:
        """Return a training that has had the batches of both. Neither is changed."""


def can_train(model: Any) -> bool:
    """Return whether a model can be fitted on batches."""
    return hasattr(model, "_training")


def start_training(model: Any, classes: Array | None = None, *, afresh: bool = True) -> Training:
    """Begin what ``fit`` would do with all the batches, or ``partial_fit`` if not ``afresh``.

    ``classes`` are those of all the batches, if known. A later call may still add a class.
    """
    return model._training(classes, afresh)
