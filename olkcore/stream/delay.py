"""Labels that come late: which row is learnt after each prediction."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows
from olkcore._base.online import cut
from olkcore._base.training import Training


@dataclass(frozen=True)
class Batch:
    """Consecutive rows of a stream."""

    X: Rows
    y: Array
    weights: Array

    def __len__(self) -> int:
        return len(self.y)

    def __getitem__(self, part: slice) -> "Batch":
        start, stop, _ = part.indices(len(self))
        part = slice(start, stop)
        return Batch(cut(self.X, part), self.y[part], self.weights[part])


class Rounds(NamedTuple):
    """Row i of ``asked`` is predicted, and then row i of ``told`` is learnt."""

    asked: Batch
    told: Batch | None  # None until the first label arrives


def with_delay(batches: Iterable[Batch], delay: int) -> Iterator[Rounds]:
    """Pair each row with the one ``delay`` places before it, holding only the rows between.

    >>> batch = Batch(np.zeros((5, 1)), np.arange(5), np.ones(5))
    >>> for asked, told in with_delay([batch], 2):
    ...     print(asked.y, told and told.y)
    [0 1] None
    [2 3 4] [0 1 2]
    """
    if delay == 0:
        yield from (Rounds(batch, batch) for batch in batches)
        return
    waiting: deque[Batch] = deque()
    n_before_a_label = delay
    for batch in batches:
        waiting.append(batch)
        if early := batch[:n_before_a_label]:
            yield Rounds(early, None)
            n_before_a_label -= len(early)
            batch = batch[len(early) :]
        while batch:
            oldest = waiting.popleft()
            n_rounds = min(len(oldest), len(batch))
            yield Rounds(batch[:n_rounds], oldest[:n_rounds])
            batch = batch[n_rounds:]
            if rest := oldest[n_rounds:]:
                waiting.appendleft(rest)


def play(training: Training, rounds: Rounds) -> Array:
    """Return the scores that an online learner gives the asked rows, as it learns the told ones.

    A row of weight zero is scored and not learnt. So the asked rows go between the told ones
    with that weight, and one call of the compiled loop plays every round.
    """
    asked, told = rounds
    if told is asked:
        return _scores(training, asked)
    if told is None:
        return _scores(training, Batch(asked.X, asked.y, np.zeros(len(asked))))
    X = _alternate(asked.X, told.X)
    y = np.repeat(told.y, 2)  # the asked rows' own labels stay hidden
    weights = _alternate(np.zeros(len(asked)), told.weights)
    return _scores(training, Batch(X, y, weights))[::2]


def _scores(training: Training, batch: Batch) -> Array:
    scores = training.learn(batch.X, batch.y, batch.weights)
    assert scores is not None, "only an online learner scores rows as it learns"
    return scores


def _alternate(first: Rows, second: Rows) -> Rows:
    """Return a row of ``first``, then one of ``second``, and so on."""
    if isinstance(first, np.ndarray):
        return np.stack([first, second], axis=1).reshape(-1, *first.shape[1:])
    places = np.arange(2 * first.shape[0]).reshape(2, -1)
    return sparse.vstack([first, second], format="csr")[places.T.ravel()]
