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


def _rows_tried(n_rows: int) -> float:
    """Return about how many rows each tree draws to choose its cuts on."""
    return max(n_rows / 4, min(192, 0.7 * n_rows))


def _columns_tried(n_columns: int) -> int:
    """Return how many columns each node tries."""
    return max(round(n_columns / 4), min(4, n_columns))


def repeats(targets: Array) -> Array:
    """Return how often each row counts when cuts are spread, so that a rare class gets some."""
    counts = targets.sum(axis=0)
    least = len(targets) / np.count_nonzero(counts) / 2  # every class counts as this many, or more
    return np.ceil(least / (targets @ counts)).astype(np.int64)


class Forest(NamedTuple):
    """Trees of one depth. Node 1 is the root, and node k has the children 2k and 2k + 1."""

    columns: Array  # for each tree and node
    cuts: Array  # a value above the cut goes to the second child, and a gap to the first
    values: Array  # for each tree, leaf and class: what is added to the class's score
    curvatures: Array  # likewise: the log loss's second derivative, summed over the leaf's rows
    ridge: Array

    @classmethod
    def blank(cls, n_trees: int, n_leaves: int, n_classes: int, unit: float = 1.0) -> Self:
        """Return trees with no cuts, which score every class zero."""
        return cls(
            columns=np.zeros((n_trees, n_leaves), dtype=np.int64),
            cuts=np.full((n_trees, n_leaves), np.inf),
            values=np.zeros((n_trees, n_leaves, n_classes)),
            curvatures=np.zeros((n_trees, n_leaves, n_classes)),
            ridge=np.array(RIDGE * unit),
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
        by_column = np.ascontiguousarray(np.where(np.isnan(X), -np.inf, X).T)
        ordered = np.sort(by_column.repeat(repeats(targets), axis=1))
        candidates, n_cuts = trees.candidate_cuts(ordered, N_CUTS)
        varying = np.flatnonzero(n_cuts).astype(np.uint64)
        shuffles = rng.permuted(np.tile(varying, (61, 1)), axis=1)
        gains = trees.boost(
            forest.columns,
            forest.cuts,
            forest.values,
            forest.curvatures,
            ridge=float(forest.ridge),
            rate=RATE,
            ranked=trees.ranks(by_column, candidates, n_cuts),
            candidates=candidates,
            n_cuts=n_cuts,
            targets=np.ascontiguousarray(targets.T),
            weights=np.array(weights),
            n_drawn=float(_rows_tried(n_rows)),
            n_tried=_columns_tried(len(varying)),
            shuffled=shuffles.ravel(),
            contrasts=rng.standard_normal((n_trees, n_classes)),
            lucks=rng.random(n_trees),
        )
        return forest, gains

    def predict(self, X: Array) -> Array:
        """Return each raw row's log-probability of each class, up to a constant a row."""
        return trees.predict(self.columns, self.cuts, self.values, np.array(X, order="C"))

    def learn(self, X: Array, targets: Array, weights: Array, decay: float = 1.0) -> Self:
        """Multiply the past by ``decay``, and add raw rows to the leaves. The cuts stay."""
        forest = self._replace(values=self.values.copy(), curvatures=self.curvatures.copy())
        trees.refine(
            forest.columns,
            forest.cuts,
            forest.values,
            forest.curvatures,
            ridge=float(forest.ridge),
            rate=RATE,
            decay=float(decay),
            X=np.array(X, order="C"),
            targets=np.ascontiguousarray(targets.T),
            weights=np.array(weights),
        )
        return forest
