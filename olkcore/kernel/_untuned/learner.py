"""What is learnt from each block of rows, and when the kernels are chosen afresh."""

import functools
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from olkcore._base.checks import Array
from olkcore.kernel._untuned import vote
from olkcore.kernel._untuned.columns import Columns
from olkcore.kernel._untuned.expert import Expert
from olkcore.kernel._untuned.sample import Block, Sample, boosts
from olkcore.kernel._untuned.tuning import Tuner

#: Once the sample is full, the kernels are reviewed whenever this share of it is new.
TURNOVER = 0.75


def _floor_power(number: float) -> int:
    """Round down to a power of two, at least 1."""
    return 1 << max(0, int(number).bit_length() - 1)


def sample_size(n_components: int) -> int:
    """Return the number of rows kept: four for each landmark, rounded up to a power of two."""
    return max(256, _floor_power(8 * int(n_components) - 1))


def block_size(n_rows: int, n_components: int, half_life: float | None) -> int:
    """Return the rows between solves: a power of two, at most a sixteenth of those remembered."""
    remembered = n_rows if half_life is None else min(n_rows, max(half_life, 512))
    return min(_floor_power(remembered // 16), sample_size(n_components))


def _surprise(rows: Block | Sample, votes: Array) -> Array:
    """Return the probability that the voters gave to the labels that each row did not have."""
    chances = special.softmax(vote.logits(rows.opinions, votes), axis=1)
    return 1 - chances[np.arange(len(chances)), rows.labels]


def choose_landmarks(sample: Sample, votes: Array) -> Array:
    """Order the sample at random, with the rows that were hard to predict tending to be first."""
    return np.argsort(-sample.priorities * (0.02 + _surprise(sample, votes)), kind="stable")


def thin(
    block: Block, sample: Sample, votes: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the rows of a block to learn, and weights that keep the sums unbiased.

    Once the past far outweighs the sample, a well-predicted row adds little, and is skipped at
    random. Heavy rows and rare classes are spared in proportion to their priority.
    """
    importance = block.weights * boosts(sample.totals, block.labels)
    least = 4 * importance / sample.threshold if sample.threshold else 1.0
    chances = np.clip(least + 3 * _surprise(block, votes), 0.05, 1)
    kept = np.flatnonzero(rng.random(len(chances)) < chances)
    return kept, block.weights[kept] / chances[kept]


def spread_classes(places: Array, n_classes: int, array: Array, axis: int) -> Array:
    """Move the entries along an axis of classes to ``places``, with zeros elsewhere."""
    wider = np.zeros((*array.shape[:axis], n_classes, *array.shape[axis + 1 :]))
    wider.swapaxes(0, axis)[places] = array.swapaxes(0, axis)
    return wider


class Learner(NamedTuple):
    """All that has been learnt from the blocks that are complete."""

    columns: Columns
    plain: Expert  # treats the columns alike
    scaled: Expert  # has learnt a scale for each
    sample: Sample
    votes: Array
    relevance: Array  # each encoded column's part of the scaled expert's squared inverse width
    reviewed: Array  # the number of rows at the last review
    reviewed_mix: Array  # the classes' proportions then

    @classmethod
    def blank(cls, n_features: int, n_classes: int) -> Self:
        """Return a learner that scores every class zero."""
        zeros = np.zeros(n_features)
        columns = Columns(zeros, zeros + np.inf, np.zeros(0, dtype=np.int64))
        expert = Expert.blank(zeros, np.zeros((0, n_features)), 1.0, n_classes)
        sample = Sample.empty(n_features, n_classes, vote.N_VOTERS)
        votes = vote.PRIOR.copy()
        mix = np.zeros(n_classes)
        return cls(columns, expert, expert, sample, votes, zeros, np.array(0), mix)

    @property
    def n_classes(self) -> int:
        """The number of classes, at least two."""
        return len(self.sample.totals)

    def consult(self, X: Array, previous: Array) -> Array:
        """Return each voter's score for each row and class. A previous label of -1 abstains."""
        Z = self.columns.squashed(X)
        opinions = np.empty((len(X), self.n_classes, vote.N_VOTERS))
        opinions[..., 0] = self.plain.predict(Z)
        opinions[..., 1] = self.scaled.predict(Z)
        opinions[..., 2] = self._targets(previous)
        return opinions

    def learn(self, block: Block, decay: float, n_components: int, seed: int) -> Self:
        """Return the learner after a block."""
        n_rows = int(block.arrivals[-1])
        size = sample_size(n_components)
        rng = np.random.default_rng([seed, n_rows])
        sample = self.sample.offer(block, decay, size, rng)
        recent = sample.shares * sample.arrivals  # later opinions say more of today's experts
        votes = vote.improve(self.votes, sample.opinions, sample.labels, recent)
        learner = self._replace(sample=sample, votes=votes)
        mix_changed = learner._mix_has_changed(float(block.weights.mean()))
        if n_rows <= size and (mix_changed or n_rows == _floor_power(n_rows)):
            return learner._review(n_components, compete=False)  # the sample has every row
        kept, weights = thin(block, sample, votes, rng)
        Z = self.columns.squashed(block.rows[kept])
        targets = self._targets(block.labels[kept])
        learner = learner._replace(
            plain=self.plain.learn(self.plain.features(Z), targets, weights, decay),
            scaled=self.scaled.learn(self.scaled.features(Z), targets, weights, decay),
        )
        if n_rows > size and (mix_changed or np.mean(sample.arrivals > self.reviewed) >= TURNOVER):
            return learner._review(n_components, compete=True)
        return learner

    def with_classes(self, places: Array, n_classes: int) -> Self:
        """Move the classes to ``places``. The others are as if declared but never seen."""
        spread = functools.partial(spread_classes, places, n_classes)
        plain, scaled = (
            expert._replace(moments=spread(expert.moments, 1), coef=spread(expert.coef, 1))
            for expert in (self.plain, self.scaled)
        )
        sample = self.sample._replace(
            labels=places[self.sample.labels],
            opinions=spread(self.sample.opinions, 1),
            totals=spread(self.sample.totals, 0),
        )
        mix = spread(self.reviewed_mix, 0)
        return self._replace(plain=plain, scaled=scaled, sample=sample, reviewed_mix=mix)

    def _mix_has_changed(self, row_weight: float) -> bool:
        """Tell whether a class's proportion has doubled since the review, as in a sorted file."""
        chance = min(0.01, 8 * row_weight / self.sample.totals.sum())  # a few rows prove nothing
        return bool(np.any(self.sample.mix > 2 * self.reviewed_mix + chance))

    def _targets(self, labels: Array) -> Array:
        return (labels[:, None] == np.arange(self.n_classes)).astype(np.float64)

    def _review(self, n_components: int, *, compete: bool) -> Self:
        """Tune new experts on the sample. If they must ``compete``, the old ones may stay."""
        sample = self.sample
        reviewed = self._replace(reviewed=np.array(sample.arrivals.max()), reviewed_mix=sample.mix)
        targets = self._targets(sample.labels)
        shares = sample.shares
        columns = Columns.measure(sample.rows, shares)
        Z = columns.squashed(sample.rows)
        tuner = Tuner(Z, targets, shares, min(n_components, max(64, n_components // 4)))
        trials = tuner.choose()
        if compete:
            old = self.columns.squashed(sample.rows)
            losses = [
                e.loss(old, targets, sample.weights, shares) for e in (self.plain, self.scaled)
            ]
            if sum(losses) <= sum(trial.loss for trial in trials):
                return reviewed
        order = choose_landmarks(sample, self.votes)
        experts = []
        chosen = order[: 2 * n_components][-n_components:], order[:n_components]
        for trial, rows in zip(trials, chosen, strict=True):
            expert = Expert.blank(trial.scales, Z[rows], trial.ridge, self.n_classes)
            experts.append(expert.learn(expert.features(Z), targets, shares))
        relevance = trials[1].scales ** 2 * tuner.variances
        return reviewed._replace(
            columns=columns, plain=experts[0], scaled=experts[1], relevance=relevance
        )
