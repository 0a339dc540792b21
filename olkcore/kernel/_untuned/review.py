"""New experts from the sample, and the evidence on which they replace the old ones."""

from typing import NamedTuple, Self

import numpy as np
from scipy import special

from olkcore._base.checks import Array
from olkcore.kernel._untuned import vote
from olkcore.kernel._untuned.columns import Columns
from olkcore.kernel._untuned.expert import Expert
from olkcore.kernel._untuned.forest import Forest
from olkcore.kernel._untuned.sample import Sample
from olkcore.kernel._untuned.tuning import Tuner

#: Kernels are tuned on this many rows of highest priority, or on four for each landmark if more.
TUNING_ROWS = 1024


class Kernels(NamedTuple):
    """The two kernel experts, and the encoding that they share."""

    columns: Columns
    plain: Expert  # small and smooth, and treats the columns alike
    scaled: Expert  # has learnt a width, and a scale for each column
    relevance: Array  # each encoded column's part of the scaled expert's squared inverse width

    @classmethod
    def blank(cls, n_features: int, n_classes: int) -> Self:
        """Return experts that estimate zero everywhere."""
        zeros = np.zeros(n_features)
        columns = Columns(zeros, zeros + np.inf, np.zeros(0, dtype=np.int64))
        expert = Expert.blank(zeros, np.zeros((0, n_features)), 1.0, n_classes)
        return cls(columns, expert, expert, zeros)

    def learn(self, X: Array, targets: Array, weights: Array, decay: float = 1.0) -> Self:
        """Multiply the past by ``decay``, and add raw rows."""
        Z = self.columns.squashed(X)
        return self._replace(
            plain=self.plain.learn(Z, targets, weights, decay),
            scaled=self.scaled.learn(Z, targets, weights, decay),
        )

    def tuned(self, sample: Sample, n_landmarks: int, gains: Array) -> Self:
        """Return experts that have learnt nothing, with kernels tuned on the sample from these.

        Their landmarks are the rows of highest priority. ``gains`` are the forest's, by column.
        """
        columns = Columns.measure(sample.rows)
        head = sample.head(max(TUNING_ROWS, 4 * n_landmarks))
        Z = columns.squashed(head.rows)
        n_few = min(n_landmarks, max(64, n_landmarks // 4))
        tuner = Tuner(Z, head.targets, head.shares, n_few)
        incumbent = columns.carry_over(self.columns, self.scaled.scales)
        plain, scaled = tuner.choose(incumbent, gains[columns.owners])
        n_classes = len(sample.totals)
        return self._replace(
            columns=columns,
            plain=Expert.blank(plain.scales, Z[:n_few], plain.ridge, n_classes),
            scaled=Expert.blank(scaled.scales, Z[:n_landmarks], scaled.ridge, n_classes),
            relevance=scaled.scales**2 * tuner.variances,
        )

    def loss(self, sample: Sample, weights: Array) -> float:
        """Return the scaled expert's leave-one-out error on rows learnt with ``weights``."""
        some = slice(None, None, 4)
        targets = sample.targets[some]
        Z = self.columns.squashed(sample.rows[some])
        estimates = self.scaled.held_out(Z, targets, weights[some]).clip(0, 1)
        return float(sample.shares[some] @ ((estimates - targets) ** 2).sum(axis=1))


def better_kernels(old: Kernels, new: Kernels, sample: Sample) -> Kernels:
    """Choose between experts that know the whole stream and those that know only the sample."""
    if new.loss(sample, sample.shares) < old.loss(sample, sample.weights):
        return new
    return old


def better_forest(
    old: Forest, sample: Sample, since: int, rng: np.random.Generator
) -> tuple[Forest, Array]:
    """Grow a new forest, and return the better of the two with the new one's gains.

    They are judged on a quarter of the rows that came after row ``since``. The new forest is grown
    without those, and the old one's opinions of them were noted before it learnt them.
    """
    is_held = np.zeros(len(sample.labels), dtype=bool)
    is_held[np.flatnonzero(sample.arrivals > since)[::4]] = True
    targets = sample.targets
    shares = sample.shares
    new, gains = Forest.grow(sample.rows[~is_held], targets[~is_held], shares[~is_held], rng)

    def log_loss(scores: Array) -> float:
        by_class = targets[is_held] * special.log_softmax(scores, axis=1)
        return float(-shares[is_held] @ by_class.sum(axis=1))

    rows = sample.rows[is_held]
    if log_loss(new.predict(rows)) < log_loss(sample.opinions[is_held, :, vote.FOREST]):
        return new.learn(rows, targets[is_held], shares[is_held]), gains
    return old, gains
