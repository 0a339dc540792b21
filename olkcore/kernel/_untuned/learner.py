"""What is learnt from each block of rows, and when the experts are made afresh."""

import functools
from typing import NamedTuple, Self

import numpy as np
from scipy import special

from olkcore._base.checks import Array
from olkcore._base.threads import one_thread
from olkcore.kernel._untuned import review, vote
from olkcore.kernel._untuned.forest import Forest
from olkcore.kernel._untuned.review import Kernels
from olkcore.kernel._untuned.sample import Block, Sample
from olkcore.kernel._untuned.sizes import Sizes, floor_power

#: Once the sample is full, the experts are reviewed whenever this share of it is new.
TURNOVER = 0.4


def is_halfway(n_rows: int) -> bool:
    """Tell whether the stream is halfway between two doublings, where the trees are regrown.

    On fewer rows than this, new trees are too often worse than the old by chance.
    """
    return n_rows > 1024 and 2 * n_rows == 3 * floor_power(n_rows)


def is_typical(block: Block, past: Array) -> bool:
    """Tell, by a likelihood-ratio test, whether a block has the stream's mix of classes.

    ``past`` has each class's weight so far. Leaves learn only from a typical block, because they
    cannot revisit their earlier rows: a run of one class, as in a sorted file, would pull every
    tree the same way, and the forest would forget the other classes.
    """
    own = np.bincount(block.labels, block.weights, len(past))
    mix = (past + own) / (past + own).sum()
    portions = block.weights / own.sum()
    statistic = 2 * special.rel_entr(own / own.sum(), mix).sum() / (portions @ portions)
    return bool(statistic < special.chdtri(max(1, np.count_nonzero(mix) - 1), 0.001))


def spread_classes(places: Array, n_classes: int, array: Array, axis: int) -> Array:
    """Move the entries along an axis of classes to ``places``, with zeros elsewhere."""
    wider = np.zeros((*array.shape[:axis], n_classes, *array.shape[axis + 1 :]))
    wider.swapaxes(0, axis)[places] = array.swapaxes(0, axis)
    return wider


class Learner(NamedTuple):
    """All that has been learnt from the blocks that are complete."""

    kernels: Kernels
    forest: Forest
    sample: Sample
    votes: Array
    reviewed: Array  # the number of rows at the last review
    reviewed_mix: Array  # the classes' proportions then

    @classmethod
    def blank(cls, n_features: int, n_classes: int) -> Self:
        """Return a learner that scores every class zero."""
        return cls(
            kernels=Kernels.blank(n_features, n_classes),
            forest=Forest.blank(0, 1, n_classes),
            sample=Sample.empty(n_features, n_classes, vote.N_VOTERS),
            votes=vote.PRIOR.copy(),
            reviewed=np.array(0),
            reviewed_mix=np.zeros(n_classes),
        )

    def consult(self, X: Array) -> Array:
        """Return each voter's score for each raw row and class."""
        kernels = self.kernels
        Z = kernels.columns.squashed(X)
        return vote.gather(
            kernels.plain.predict(Z), kernels.scaled.predict(Z), self.forest.predict(X)
        )

    @one_thread
    def learn(self, block: Block, decay: float, sizes: Sizes, seed: int) -> Self:
        """Return the learner after a block, with the past multiplied by ``decay``."""
        n_rows = int(block.arrivals[-1])
        rng = np.random.default_rng([seed, n_rows])
        surprise = vote.surprise(block.opinions, self.votes, block.labels)
        typical = is_typical(block, decay * self.sample.totals)
        is_run = not typical and sizes.half_life is None  # with a half-life, runs are the point
        if is_run:
            learner = self._noted_in_a_run(block, sizes, rng)
        else:
            learner = self._noted(block, surprise, decay, sizes, rng)
        sample = learner.sample

        is_whole = len(sample.labels) == n_rows  # so that starting again loses nothing
        mix_changed = learner._mix_has_changed(float(block.weights.mean()))
        if is_whole and (mix_changed or n_rows == floor_power(n_rows)):
            forest, gains = learner._grow(rng)
            return learner._reviewed(learner._tune(sizes, gains), forest)

        kept, weights = sample.thin(block, surprise, rng)
        rows = block.rows[kept]
        targets = np.eye(len(sample.totals))[block.labels[kept]]
        learner = learner._replace(kernels=self.kernels.learn(rows, targets, weights, decay))
        if typical:
            learner = learner._replace(forest=self.forest.learn(rows, targets, weights, decay))
        is_renewed = not is_whole and np.mean(sample.arrivals > self.reviewed) >= TURNOVER
        if mix_changed or is_renewed:
            return learner._contest(sizes, typical and not mix_changed, rng)
        if is_run or (is_whole and is_halfway(n_rows)):
            return learner._replace(forest=learner._grow(rng)[0])
        return learner

    def with_classes(self, places: Array, n_classes: int) -> Self:
        """Move the classes to ``places``. The others are as if declared but never seen."""
        spread = functools.partial(spread_classes, places, n_classes)
        plain, scaled = (
            expert._replace(moments=spread(expert.moments, 1), coef=spread(expert.coef, 1))
            for expert in (self.kernels.plain, self.kernels.scaled)
        )
        forest = self.forest._replace(
            values=spread(self.forest.values, 2), curvatures=spread(self.forest.curvatures, 2)
        )
        sample = self.sample._replace(
            labels=places[self.sample.labels],
            opinions=spread(self.sample.opinions, 1),
            totals=spread(self.sample.totals, 0),
        )
        return self._replace(
            kernels=self.kernels._replace(plain=plain, scaled=scaled),
            forest=forest,
            sample=sample,
            reviewed_mix=spread(self.reviewed_mix, 0),
        )

    def _noted(
        self, block: Block, surprise: Array, decay: float, sizes: Sizes, rng: np.random.Generator
    ) -> Self:
        """Offer a block to the sample, and improve the votes on the sample's record."""
        sample = self.sample.offer(block, surprise, decay, sizes.sample, rng)
        recent = sample.shares * sample.arrivals  # later opinions say more of today's experts
        votes = vote.improve(self.votes, sample.opinions, sample.labels, recent)
        return self._replace(sample=sample, votes=votes)

    def _noted_in_a_run(self, block: Block, sizes: Sizes, rng: np.random.Generator) -> Self:
        """Do the same during a run of one class, when being right or wrong says little.

        No row counts as hard, and the votes move towards the kernels, whose sums hold every row.
        """
        sample = self.sample.offer(block, np.zeros(len(block.labels)), 1.0, sizes.sample, rng)
        return self._replace(sample=sample, votes=(self.votes + vote.IN_A_RUN) / 2)

    def _mix_has_changed(self, row_weight: float) -> bool:
        """Tell whether a class's proportion has doubled since the review, as in a sorted file."""
        chance = min(0.01, 8 * row_weight / self.sample.totals.sum())  # a few rows prove nothing
        return bool(np.any(self.sample.mix > 2 * self.reviewed_mix + chance))

    def _contest(self, sizes: Sizes, is_steady: bool, rng: np.random.Generator) -> Self:
        """Make new experts from the sample, and keep each only if it beats the old one."""
        if is_steady:
            forest, gains = review.better_forest(self.forest, self.sample, int(self.reviewed), rng)
        else:  # the classes' proportions are moving, so the latest rows would be no fair test
            forest, gains = self._grow(rng)
        kernels = review.better_kernels(self.kernels, self._tune(sizes, gains), self.sample)
        return self._reviewed(kernels, forest)

    def _grow(self, rng: np.random.Generator) -> tuple[Forest, Array]:
        return Forest.grow(self.sample.rows, self.sample.targets, self.sample.shares, rng)

    def _tune(self, sizes: Sizes, gains: Array) -> Kernels:
        sample = self.sample
        kernels = self.kernels.tuned(sample, sizes.landmarks(int(sample.arrivals.max())), gains)
        return kernels.learn(sample.rows, sample.targets, sample.shares)

    def _reviewed(self, kernels: Kernels, forest: Forest) -> Self:
        return self._replace(
            kernels=kernels,
            forest=forest,
            reviewed=np.array(self.sample.arrivals.max()),
            reviewed_mix=self.sample.mix,
        )
