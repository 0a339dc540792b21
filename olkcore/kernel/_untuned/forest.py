"""Boosted trees whose leaves keep running sums, so that they go on learning once grown."""

from typing import NamedTuple, Self

import numpy as np

from olkcore._base.checks import Array
from olkcore.kernel._untuned import trees

N_TREES = 128
DEPTH = 8
#: Each leaf takes this part of a Newton step.
RATE = 0.15
#: The curvature that a leaf has before any row, in units of the rows' mean weight.
RIDGE = 1.5
#: A column offers at most this many cuts.
N_CUTS = 31
#: The nodes take their columns from this many shuffles, over and over.
N_SHUFFLES = 61


def _rows_tried(n_rows: int) -> float:
    """Return about how many rows each tree draws to choose its cuts on."""
    return max(n_rows / 4, min(192.0, 0.7 * n_rows))


def _columns_tried(n_columns: int) -> int:
    """Return how many columns each node tries."""
    return max(round(n_columns / 4), min(4, n_columns))


def repeats(targets: Array) -> Array:
    """Return how often each row counts when cuts are spread, so that a rare class gets some."""
    counts = targets.sum(axis=0)
    least = len(targets) / np.count_nonzero(counts) / 2  # every class counts as this many, or more
    return np.ceil(least / (targets @ counts)).astype(np.int64)


def rank_columns(X: Array, targets: Array) -> tuple[Array, Array, Array]:
    """Return each column's candidate cuts, their number, and how many each value of X exceeds.

    A gap counts as the lowest value. Infinity fills the rest of a column's cuts.
    """
    by_column = np.ascontiguousarray(np.where(np.isnan(X), -np.inf, X).T)
    counts = repeats(targets)
    candidates = np.full((len(by_column), N_CUTS + 1), np.inf)
    n_cuts = np.zeros(len(by_column), dtype=np.int64)
    ranks = np.zeros(by_column.shape, dtype=np.uint8)
    for j, column in enumerate(by_column):
        n_cuts[j] = trees.spread_cuts(np.sort(column.repeat(counts)), candidates[j, :N_CUTS])
        trees.rank(column, candidates[j, : n_cuts[j]], ranks[j])
    return candidates, n_cuts, np.ascontiguousarray(ranks.T)


class Boosting:
    """Rows on their way through a forest, with their probabilities after the trees so far."""

    def __init__(self, forest: "Forest", targets: Array, weights: Array, decay: float) -> None:
        n_classes = targets.shape[1]
        self.forest = forest
        self.targets = np.ascontiguousarray(targets.T)
        self.weights = weights / forest.unit
        self.decay = float(decay)
        self.rate = RATE * (1 - 1 / n_classes)  # all classes step, and only differences count
        self.chances = np.full(self.targets.shape, 1 / n_classes)

    def pass_through(self, some: slice, cuts: Array, X: Array) -> None:
        """Add the rows to some trees' leaves, in place. ``cuts`` and ``X`` may both be ranks."""
        trees.boost(
            self.forest.columns[some],
            cuts[some],
            self.forest.values[some],
            self.forest.curvatures[some],
            RIDGE,
            self.rate,
            self.decay,
            X,
            self.chances,
            self.targets,
            self.weights,
        )

    def grow(self, X: Array, rng: np.random.Generator) -> Array:
        """Cut each blank tree in turn, in place, and return how much each column gained.

        A tree chooses its cuts for one random contrast between the classes, so that many classes
        cost little more than two.
        """
        forest = self.forest
        n_trees, n_leaves, n_classes = forest.values.shape
        candidates, n_cuts, ranks = rank_columns(X, self.targets.T)
        varying = np.flatnonzero(n_cuts)
        shuffled = rng.permuted(np.tile(varying, (N_SHUFFLES, 1)), axis=1).ravel()
        contrasts = rng.standard_normal((n_trees, n_classes))
        contrasts -= contrasts.mean(axis=1, keepdims=True)
        contrasts /= contrasts.std(axis=1, keepdims=True)

        cut_ranks = np.full((n_trees, n_leaves), N_CUTS, dtype=np.uint8)
        gains = np.zeros(X.shape[1])
        rows = np.empty(len(X), dtype=np.uint64)
        terms = np.empty((len(X), 2))
        bins = np.zeros((_columns_tried(len(varying)), N_CUTS + 1, 2))
        spans = np.zeros((2 * n_leaves, 2), dtype=np.int64)
        n_wanted = _rows_tried(len(X))
        offset = 0
        for tree, contrast in enumerate(contrasts):
            luck = rng.random()
            n_drawn = trees.draw_rows(
                self.chances, self.targets, self.weights, contrast, n_wanted, luck, rows, terms
            )
            offset = trees.cut_nodes(
                forest.columns[tree],
                cut_ranks[tree],
                gains,
                rows[:n_drawn],
                terms,
                ranks,
                n_cuts,
                shuffled,
                offset,
                2 * RIDGE,  # a contrast sets one class against another
                bins,
                spans,
            )
            self.pass_through(slice(tree, tree + 1), cut_ranks, ranks)
        forest.cuts[:] = candidates[forest.columns, cut_ranks]
        return gains


class Forest(NamedTuple):
    """Trees of one depth. Node 1 is the root, and node k has the children 2k and 2k + 1."""

    columns: Array  # for each tree and node
    cuts: Array  # a value above the cut goes to the second child, and a gap to the first
    values: Array  # for each tree, leaf and class: what is added to the class's score
    curvatures: Array  # likewise: the log loss's second derivative, summed over the leaf's rows
    unit: Array  # the weight that counts as 1

    @classmethod
    def blank(cls, n_trees: int, n_leaves: int, n_classes: int, unit: float = 1.0) -> Self:
        """Return trees with no cuts, which score every class zero."""
        return cls(
            columns=np.zeros((n_trees, n_leaves), dtype=np.int64),
            cuts=np.full((n_trees, n_leaves), np.inf),
            values=np.zeros((n_trees, n_leaves, n_classes)),
            curvatures=np.zeros((n_trees, n_leaves, n_classes)),
            unit=np.array(unit),
        )

    @classmethod
    def grow(
        cls, X: Array, targets: Array, weights: Array, rng: np.random.Generator
    ) -> tuple[Self, Array]:
        """Return trees boosted on raw rows, and how much each column's cuts lowered the loss."""
        n_rows, n_classes = targets.shape
        depth = min(DEPTH, max(1, n_rows.bit_length() - 4))  # eight rows a leaf, or more
        n_trees = min(N_TREES, 8 + n_rows // 2)
        forest = cls.blank(n_trees, 2**depth, n_classes, float(weights.mean()))
        gains = Boosting(forest, targets, weights, 1.0).grow(X, rng)
        return forest, gains

    def predict(self, X: Array) -> Array:
        """Return each raw row's log-probability of each class, up to a constant a row."""
        X = np.array(X, order="C")  # any other layout would be compiled afresh
        scores = np.zeros((self.values.shape[2], len(X)))
        trees.predict(self.columns, self.cuts, self.values, X, scores)
        return scores.T

    def learn(self, X: Array, targets: Array, weights: Array, decay: float = 1.0) -> Self:
        """Multiply the past by ``decay``, and add raw rows to the leaves. The cuts stay."""
        X = np.array(X, order="C")
        forest = self._replace(values=self.values.copy(), curvatures=self.curvatures.copy())
        Boosting(forest, targets, weights, decay).pass_through(slice(None), forest.cuts, X)
        return forest
