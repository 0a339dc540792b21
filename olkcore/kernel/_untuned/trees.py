"""The compiled loops of the forest. They check nothing, and write into the arrays given.

They use plain loops and allocate little, because array expressions take numba seconds to compile.
Indices are unsigned where speed matters, which spares it the test for negative ones.
"""

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.jit import jit

#: No leaf changes a class's score by more than this.
LARGEST_VALUE = 2.0
#: A node with fewer of the drawn rows than this is not cut.
FEWEST_ROWS = 6
#: The two terms of a row, and the two sums of a group of rows.
RESIDUAL = 0
CURVATURE = 1


@jit
def spread_cuts(ordered: Array, cuts: Array) -> int:
    """Put cuts between a sorted column's distinct values, evenly spread. Return their number."""
    n_rows = len(ordered)
    n_steps = 0
    for i in range(1, n_rows):
        n_steps += ordered[i] > ordered[i - 1]
    n_cuts = 0
    last = 0
    for i in range(1, n_rows):
        if ordered[i] > ordered[i - 1]:
            room = len(cuts) - n_cuts
            is_due = (i - last) * (room + 1) >= n_rows - last
            if room and (is_due or n_steps <= room):
                cuts[n_cuts] = ordered[i - 1] / 2 + ordered[i] / 2
                n_cuts += 1
                last = i
            n_steps -= 1
    return n_cuts


@jit
def rank(column: Array, cuts: Array, ranks: Array) -> None:
    """Add to ``ranks`` how many of the cuts each value exceeds."""
    for cut in cuts:
        for i in range(len(column)):
            ranks[i] += column[i] > cut


@jit
def descend(columns: Array, cuts: Array, X: Array, leaves: Array) -> None:
    """Find each row's leaf in one tree. Going level by level leaves no branch to guess."""
    for i in range(len(X)):
        leaves[i] = 1
    level = 1
    while level < len(columns):
        for i in range(len(X)):
            node = leaves[i]
            leaves[i] = node + node + np.uint64(X[i, np.uint64(columns[node])] > cuts[node])
        level *= 2
    for i in range(len(X)):
        leaves[i] -= np.uint64(len(columns))


@jit
def predict(columns: Array, cuts: Array, values: Array, X: Array, scores: Array) -> None:
    """Add the values in each row's leaves to ``scores``, which has a row for each class."""
    leaves = np.empty(len(X), dtype=np.uint64)
    for tree in range(len(columns)):
        descend(columns[tree], cuts[tree], X, leaves)
        for k in range(len(scores)):
            for i in range(len(X)):
                scores[k, i] += values[tree, leaves[i], k]


@jit
def step(
    values: Array,
    curvatures: Array,
    ridge: float,
    rate: float,
    decay: float,
    leaves: Array,
    chances: Array,
    targets: Array,
    weights: Array,
) -> None:
    """Add rows to one tree's leaves, and then the leaves' values to the rows' scores.

    ``chances`` are the probabilities after the earlier trees. They and ``targets`` have a row for
    each class. A leaf's value is ``rate`` times its sum of residuals over its sum of curvatures.
    """
    n_classes, n_rows = chances.shape
    n_leaves = len(values)
    totals = np.zeros(n_rows)
    for k in range(n_classes):
        residuals = np.zeros(n_leaves)
        added = np.zeros(n_leaves)
        for i in range(n_rows):
            chance = chances[k, i]
            residuals[leaves[i]] += weights[i] * (targets[k, i] - chance)
            added[leaves[i]] += weights[i] * chance * (1 - chance)
        factors = np.zeros(n_leaves)
        for leaf in range(n_leaves):
            past = decay * values[leaf, k] * (curvatures[leaf, k] + ridge)
            curvatures[leaf, k] = decay * curvatures[leaf, k] + added[leaf]
            value = (past + rate * residuals[leaf]) / (curvatures[leaf, k] + ridge)
            values[leaf, k] = min(max(value, -LARGEST_VALUE), LARGEST_VALUE)
            is_reached = residuals[leaf] != 0 or added[leaf] != 0
            factors[leaf] = np.exp(values[leaf, k]) if is_reached else 1.0
        for i in range(n_rows):
            chances[k, i] *= factors[leaves[i]]
            totals[i] += chances[k, i]
    for k in range(n_classes):
        for i in range(n_rows):
            chances[k, i] /= totals[i]


@jit
def boost(
    columns: Array,
    cuts: Array,
    values: Array,
    curvatures: Array,
    ridge: float,
    rate: float,
    decay: float,
    X: Array,
    chances: Array,
    targets: Array,
    weights: Array,
) -> None:
    """Take a :func:`step` with each tree in turn."""
    leaves = np.empty(len(X), dtype=np.uint64)
    for tree in range(len(columns)):
        descend(columns[tree], cuts[tree], X, leaves)
        step(values[tree], curvatures[tree], ridge, rate, decay, leaves, chances, targets, weights)


@jit
def draw_rows(
    chances: Array,
    targets: Array,
    weights: Array,
    contrast: Array,
    n_wanted: float,
    luck: float,
    rows: Array,
    terms: Array,
) -> int:
    """Draw the ``rows`` on which a tree chooses its cuts, favouring those with large residuals.

    Return how many. Their ``terms`` are the residual along ``contrast``, which mixes the classes,
    and the curvature, both divided by the chance of being drawn.
    """
    n_classes, n_rows = chances.shape
    residuals = np.zeros(n_rows)
    curvatures = np.zeros(n_rows)
    for k in range(n_classes):
        for i in range(n_rows):
            chance = chances[k, i]
            residuals[i] += weights[i] * (targets[k, i] - chance) * contrast[k]
            curvatures[i] += weights[i] * chance * (1 - chance)
    needs = np.zeros(n_rows)
    total = 1e-300
    for i in range(n_rows):
        needs[i] = abs(residuals[i]) + 0.1 * curvatures[i]
        total += needs[i]
    for i in range(n_rows):
        needs[i] = min(needs[i] * n_wanted / total, 1.0)
    n_drawn = 0
    for i in range(n_rows):  # systematic sampling: draw a row whenever the sum passes 1
        luck += needs[i]
        is_drawn = luck >= 1
        rows[n_drawn] = i
        n_drawn += is_drawn
        luck -= is_drawn
    for i in rows[:n_drawn]:
        terms[i, RESIDUAL] = residuals[i] / needs[i]
        terms[i, CURVATURE] = curvatures[i] / needs[i]
    return n_drawn


@jit
def best_cut(
    rows: Array, terms: Array, ranks: Array, n_cuts: Array, tried: Array, ridge: float, bins: Array
) -> tuple[float, int, int]:
    """Return the gain, column and rank of the best cut of ``rows``. A rank of -1 means none.

    ``bins`` is room for the sums at each rank of each ``tried`` column. It is left at zero.
    """
    residual = 0.0
    curvature = 0.0
    for i in rows:
        own_residual = terms[i, RESIDUAL]
        own_curvature = terms[i, CURVATURE]
        residual += own_residual
        curvature += own_curvature
        for t in range(len(tried)):
            place = ranks[i, np.uint64(tried[t])]
            bins[t, place, RESIDUAL] += own_residual
            bins[t, place, CURVATURE] += own_curvature
    uncut = residual * residual / (curvature + ridge)
    best = (1 + 1e-9) * uncut + 1e-9 * ridge  # a tie goes to the first, and not to rounding
    best_column = 0
    best_rank = -1
    for t in range(len(tried)):
        left = 0.0
        left_curvature = ridge
        for cut in range(n_cuts[tried[t]] + 1):
            left += bins[t, cut, RESIDUAL]
            left_curvature += bins[t, cut, CURVATURE]
            bins[t, cut, RESIDUAL] = bins[t, cut, CURVATURE] = 0.0
            right = residual - left
            right_curvature = curvature + 2 * ridge - left_curvature
            score = left * left * right_curvature + right * right * left_curvature
            if score > best * left_curvature * right_curvature:
                best = (1 + 1e-9) * score / (left_curvature * right_curvature)
                best_column = tried[t]
                best_rank = cut
    return best - uncut, best_column, best_rank


@jit
def cut_nodes(
    columns: Array,
    cut_ranks: Array,
    gains: Array,
    rows: Array,
    terms: Array,
    ranks: Array,
    n_cuts: Array,
    shuffled: Array,
    offset: int,
    ridge: float,
    bins: Array,
    spans: Array,
) -> int:
    """Choose the ``columns`` and ``cut_ranks`` of one tree, and add to each column's ``gains``.

    Each node tries the next few columns of ``shuffled``, from ``offset``. Return where that ends.
    ``spans`` is room for where each node's ``rows`` start and stop.
    """
    n_tried = len(bins)
    spans[1, 1] = len(rows)
    for node in range(1, len(columns)):
        start = spans[node, 0]
        stop = spans[node, 1]
        middle = stop
        if stop - start >= FEWEST_ROWS:
            offset = offset + n_tried if offset + 2 * n_tried <= len(shuffled) else 0
            tried = shuffled[offset : offset + n_tried]
            gain, j, cut = best_cut(rows[start:stop], terms, ranks, n_cuts, tried, ridge, bins)
            if cut >= 0:
                columns[node] = j
                cut_ranks[node] = cut
                gains[j] += gain * (stop - start) / len(rows)
                middle = start
                for place in range(start, stop):  # move to the front the rows that go left
                    i = rows[place]
                    rows[place] = rows[middle]
                    rows[middle] = i
                    middle += ranks[i, j] <= cut
        spans[2 * node, 0] = start
        spans[2 * node, 1] = middle
        spans[2 * node + 1, 0] = middle
        spans[2 * node + 1, 1] = stop
    return offset
