"""A sample of fixed size that stands for a whole weighted stream.

This is the priority sampling of Duffield, Lund and Thorup (2007). A row's priority is its weight,
times a boost for hard rows and rare classes, divided by a uniform random number.
"""

from typing import NamedTuple, Self

import numpy as np

from olkcore._base.checks import Array

#: What is added to a row's surprise, so that a row that was predicted perfectly keeps a chance.
EASY = 0.1


class Block(NamedTuple):
    """Rows of the stream, with what is known of each."""

    rows: Array
    labels: Array  # indices of classes
    weights: Array
    arrivals: Array  # places in the stream, from 1
    opinions: Array  # each voter's score for each class, from before the row was learnt


def rarity(totals: Array, labels: Array) -> Array:
    """Return how much each label is favoured, given each class's total weight so far."""
    return np.sqrt(totals.sum() / np.maximum(totals[labels], 1e-12 * totals.sum()))


def hardness(surprise: Array) -> Array:
    """Return how much each row is favoured, given the probability of its other labels."""
    return EASY + surprise


class Sample(NamedTuple):
    """The rows of highest priority, in order of priority."""

    rows: Array
    labels: Array
    weights: Array
    arrivals: Array
    opinions: Array
    boosts: Array
    priorities: Array
    threshold: Array  # the highest priority that was turned away
    totals: Array  # each class's weight in the whole stream

    @classmethod
    def empty(cls, n_features: int, n_classes: int, n_voters: int) -> Self:
        """Return the sample of a stream that has not begun."""
        none = np.zeros(0)
        no_index = np.zeros(0, dtype=np.int64)
        rows = np.zeros((0, n_features))
        opinions = np.zeros((0, n_classes, n_voters))
        return cls(
            rows, no_index, none, no_index, opinions, none, none, np.zeros(()), np.zeros(n_classes)
        )

    @property
    def shares(self) -> Array:
        """The weight that each row stands for. Sums weighted by it are unbiased for the stream."""
        return np.maximum(self.weights, self.threshold / self.boosts)

    @property
    def mix(self) -> Array:
        """The classes' proportions in the whole stream."""
        return self.totals / self.totals.sum()

    @property
    def targets(self) -> Array:
        """For each row, 1 for its class and 0 for the others."""
        return np.eye(len(self.totals))[self.labels]

    def head(self, size: int) -> Self:
        """Return the sample that room for only ``size`` rows would have given."""
        if size >= len(self.labels):
            return self
        fields = [field[:size] for field in self[:-2]]
        return type(self)(*[*fields, np.array(self.priorities[size]), self.totals])

    def offer(
        self, block: Block, surprise: Array, decay: float, size: int, rng: np.random.Generator
    ) -> Self:
        """Multiply the weight of the past by ``decay``, and keep ``size`` of old and new rows."""
        totals = decay * self.totals + np.bincount(block.labels, block.weights, len(self.totals))
        boosts = hardness(surprise) * rarity(totals, block.labels)
        new = *block, boosts, block.weights * boosts / (1.0 - rng.random(len(boosts)))
        old = self._replace(weights=decay * self.weights, priorities=decay * self.priorities)
        joined = [np.concatenate(pair) for pair in zip(old, new, strict=False)]
        priorities = joined[-1]
        order = np.argsort(-priorities, kind="stable")
        threshold = priorities[order[size:]].max(initial=decay * float(self.threshold))
        kept = order[: min(size, np.count_nonzero(priorities >= threshold))]
        fields = [field.take(kept, axis=0) for field in joined]
        return type(self)(*[*fields, np.array(threshold), totals])

    def thin(self, block: Block, surprise: Array, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return the rows of a block to learn, and weights that keep the sums unbiased.

        Once the past far outweighs the sample, a well-predicted row adds little, and is skipped at
        random. Heavy rows and rare classes are spared in proportion to their priority.
        """
        importance = block.weights * rarity(self.totals, block.labels)
        least = importance / (4 * self.threshold) if self.threshold else 1.0
        chances = np.clip(least + 3 * surprise, 0.05, 1)
        kept = np.flatnonzero(rng.random(len(chances)) < chances)
        return kept, block.weights[kept] / chances[kept]
