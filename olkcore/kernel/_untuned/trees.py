"""The compiled loops of the forest. They check nothing, and write into the arrays given.

Indices are unsigned where speed matters, which spares numba its test for negative ones.
"""

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.jit import jit

#: No leaf changes a class's score by more than this.
LARGEST_VALUE = 2.0
#: A node with fewer of the drawn rows than this is not cut.
FEWEST_ROWS = 6


@jit
def candidate_cuts(ordered: Array, most: int) -> tuple[Array, Array]:
    """Return cuts between each sorted column's distinct values, evenly spread, and their number."""
    n_columns, n_rows = ordered.shape
    cuts = np.full((n_columns, most), np.inf)
    n_cuts = np.zeros(n_columns, dtype=np.int64)
    for j in range(n_columns):
        column = ordered[j]
        steps = np.flatnonzero(column[1:] > column[:-1])
        last = 0
        for k, i in enumerate(steps):
            room = most - n_cuts[j]
            is_due = (i + 1 - last) * (room + 1) >= n_rows - last
            if room and (is_due or len(steps) - k <= room):
                cuts[j, n_cuts[j]] = column[i] / 2 + column[i + 1] / 2
                n_cuts[j] += 1
                last = int(i) + 1
    return cuts, n_cuts


@jit
def ranks(by_column: Array, cuts: Array, n_cuts: Array) -> Array:
    """Return, for each row and column, how many of the column's cuts the value exceeds."""
    out = np.zeros(by_column.shape, dtype=np.uint8)
    for j in range(len(by_column)):
        column = by_column[j]
        counts = out[j]
        for cut in cuts[j, : n_cuts[j]]:
            for i in range(len(column)):
                counts[i] += column[i] > cut
    return np.ascontiguousarray(out.T)


@jit
def _descend(columns: Array, cuts: Array, X: Array, leaves: Array) -> None:
    """Find each row's leaf in one tree. Going level by level leaves no branch to guess."""
    leaves[:] = 1
    level = 1
    while level < len(columns):
        for i in range(len(leaves)):
            node = leaves[i]
            leaves[i] = node + node + np.uint64(X[i, np.uint64(columns[node])] > cuts[node])
        level *= 2
    leaves -= np.uint64(len(columns))


@jit
def predict(columns: Array, cuts: Array, values: Array, X: Array) -> Array:
    """Return the sum of the values in each row's leaves."""
    scores = np.zeros((values.shape[2], len(X)))
    for start in range(0, len(X), 256):
        part = X[start : start + 256]
        leaves = np.empty(len(part), dtype=np.uint64)
        for tree in range(len(columns)):
            _descend(columns[tree], cuts[tree], part, leaves)
            for k in range(len(scores)):
                score = scores[k, start:]
                value = values[tree, :, k]
                for i in range(len(part)):
                    score[i] += value[leaves[i]]
    return scores.T


@jit
def _step(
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
    rate *= 1 - 1 / n_classes  # the classes step at once, and only their differences count
    totals = np.zeros(n_rows)
    for k in range(n_classes):
        chance = chances[k]
        target = targets[k]
        sums = np.zeros((len(values), 2))
        for i in range(n_rows):
            sums[leaves[i], 0] += weights[i] * (target[i] - chance[i])
            sums[leaves[i], 1] += weights[i] * chance[i] * (1 - chance[i])
        factors = np.ones(len(values))
        for leaf in range(len(values)):
            past = decay * values[leaf, k] * (curvatures[leaf, k] + ridge)
            curvatures[leaf, k] = decay * curvatures[leaf, k] + sums[leaf, 1]
            value = (past + rate * sums[leaf, 0]) / (curvatures[leaf, k] + ridge)
            values[leaf, k] = min(max(value, -LARGEST_VALUE), LARGEST_VALUE)
            if sums[leaf, 0] != 0 or sums[leaf, 1] != 0:  # most leaves get no row
                factors[leaf] = np.exp(values[leaf, k])
        for i in range(n_rows):
            chance[i] *= factors[leaves[i]]
            totals[i] += chance[i]
    for k in range(n_classes):
        chance = chances[k]
        for i in range(n_rows):
            chance[i] /= totals[i]


@jit
def refine(
    columns: Array,
    cuts: Array,
    values: Array,
    curvatures: Array,
    ridge: float,
    rate: float,
    decay: float,
    X: Array,
    targets: Array,
    weights: Array,
) -> None:
    """Add rows to the leaves of each tree in turn. ``targets`` has a row for each class."""
    chances = np.full(targets.shape, 1 / len(targets))
    leaves = np.empty(len(X), dtype=np.uint64)
    for tree in range(len(columns)):
        _descend(columns[tree], cuts[tree], X, leaves)
        _step(values[tree], curvatures[tree], ridge, rate, decay, leaves, chances, targets, weights)


@jit
def _draw_rows(
    chances: Array, targets: Array, weights: Array, contrast: Array, n_wanted: float, luck: float
) -> tuple[Array, Array]:
    """Draw the rows on which a tree chooses its cuts, favouring those with large residuals.

    Return them, and for every row its residual along ``contrast`` and its curvature. A row that
    was drawn has both divided by its chance of being drawn.
    """
    n_classes, n_rows = chances.shape
    contrast = contrast - contrast.mean()
    contrast /= np.sqrt(np.mean(contrast**2))
    residuals = np.zeros(n_rows)
    curvatures = np.zeros(n_rows)
    for k in range(n_classes):
        chance = chances[k]
        target = targets[k]
        for i in range(n_rows):
            residuals[i] += weights[i] * (target[i] - chance[i]) * contrast[k]
            curvatures[i] += weights[i] * chance[i] * (1 - chance[i])
    needs = np.abs(residuals) + 0.1 * curvatures
    needs *= n_wanted / max(needs.sum(), 1e-300)
    rows = np.empty(n_rows, dtype=np.uint64)
    n_drawn = 0
    for i in range(n_rows):  # systematic sampling: draw a row whenever the sum passes 1
        luck += min(needs[i], 1.0)
        is_drawn = luck >= 1
        rows[n_drawn] = i
        n_drawn += is_drawn
        luck -= is_drawn
    terms = np.empty((n_rows, 2))
    for i in rows[:n_drawn]:
        terms[i, 0] = residuals[i] / min(needs[i], 1.0)
        terms[i, 1] = curvatures[i] / min(needs[i], 1.0)
    return rows[:n_drawn], terms


@jit
def _best_cut(
    rows: Array, terms: Array, ranked: Array, n_cuts: Array, tried: Array, ridge: float, bins: Array
) -> tuple[float, np.int64, np.int64]:
    """Return the gain, column and rank of the best cut of ``rows``. A rank of -1 means none.

    ``bins`` is room for the sums at each rank of each ``tried`` column. It is left at zero.
    """
    residual = 0.0
    curvature = 0.0
    for i in rows:
        own_residual = terms[i, 0]
        own_curvature = terms[i, 1]
        residual += own_residual
        curvature += own_curvature
        for t in range(len(tried)):
            rank = ranked[i, tried[t]]
            bins[t, rank, 0] += own_residual
            bins[t, rank, 1] += own_curvature
    uncut = residual**2 / (curvature + ridge)
    best = (1 + 1e-9) * uncut + 1e-9 * ridge
    best_column = np.int64(0)
    best_rank = np.int64(-1)
    for t in range(len(tried)):
        left = 0.0
        left_curvature = ridge
        for rank in range(n_cuts[tried[t]] + 1):
            left += bins[t, rank, 0]
            left_curvature += bins[t, rank, 1]
            bins[t, rank, 0] = bins[t, rank, 1] = 0.0
            right_curvature = curvature + 2 * ridge - left_curvature
            score = left**2 * right_curvature + (residual - left) ** 2 * left_curvature
            if score > best * left_curvature * right_curvature:
                # A tie goes to the first, and not to rounding.
                best = (1 + 1e-9) * score / (left_curvature * right_curvature)
                best_column = np.int64(tried[t])
                best_rank = np.int64(rank)
    return best - uncut, best_column, best_rank


@jit
def _partition(rows: Array, column: Array, rank: np.int64) -> int:
    """Put first the rows that exceed at most ``rank`` cuts, and count them."""
    n_left = 0
    for place in range(len(rows)):
        i = rows[place]
        rows[place] = rows[n_left]
        rows[n_left] = i
        n_left += column[i] <= rank
    return n_left


@jit
def boost(
    columns: Array,
    cuts: Array,
    values: Array,
    curvatures: Array,
    ridge: float,
    rate: float,
    ranked: Array,
    candidates: Array,
    n_cuts: Array,
    targets: Array,
    weights: Array,
    n_drawn: float,
    n_tried: int,
    shuffled: Array,
    contrasts: Array,
    lucks: Array,
) -> Array:
    """Grow each blank tree on the residuals of those before it, and return each column's gain.

    ``ranked`` is what :func:`ranks` gives for the ``candidates``. Each tree chooses its cuts for
    one mixture of the classes, its row of ``contrasts``, so many classes cost little more than
    two. Each node tries the next ``n_tried`` columns of ``shuffled``.
    """
    n_trees, n_leaves = columns.shape
    chances = np.full(targets.shape, 1 / len(targets))
    leaves = np.empty(len(weights), dtype=np.uint64)
    gains = np.zeros(len(n_cuts))
    bins = np.zeros((n_tried, candidates.shape[1] + 1, 2))
    offset = 0
    for tree in range(n_trees):
        rows, terms = _draw_rows(chances, targets, weights, contrasts[tree], n_drawn, lucks[tree])
        cut_ranks = np.full(n_leaves, 255, dtype=np.uint8)
        spans = np.zeros((2 * n_leaves, 2), dtype=np.int64)  # where each node's rows are
        spans[1, 1] = len(rows)
        for node in range(1, n_leaves):
            start = spans[node, 0]
            stop = spans[node, 1]
            if stop - start < FEWEST_ROWS:
                continue
            offset = offset + n_tried if offset + 2 * n_tried <= len(shuffled) else 0
            tried = shuffled[offset : offset + n_tried]
            gain, j, rank = _best_cut(
                rows[start:stop], terms, ranked, n_cuts, tried, 2 * ridge, bins
            )
            middle = stop
            if rank >= 0:
                columns[tree, node] = j
                cuts[tree, node] = candidates[j, rank]
                cut_ranks[node] = rank
                gains[j] += gain * (stop - start) / len(rows)
                middle = start + _partition(rows[start:stop], ranked[:, j], rank)
            spans[2 * node] = start, middle
            spans[2 * node + 1] = middle, stop
        _descend(columns[tree], cut_ranks, ranked, leaves)
        _step(values[tree], curvatures[tree], ridge, rate, 1.0, leaves, chances, targets, weights)
    return gains
