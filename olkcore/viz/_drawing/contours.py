"""The outline of the region in which a sampled function exceeds a level, by marching squares."""

import numpy as np

from olkcore._base.checks import Array

#: Corners of a cell, anticlockwise, as (row, column). Side k joins corner k to corner k + 1.
CORNERS = np.array([[0, 0], [0, 1], [1, 1], [1, 0]])


def outline(x: Array, y: Array, z: Array, level: float, closed: bool) -> tuple[Array, Array]:
    """Return the curves on which ``z`` equals ``level``, with NaN after each.

    ``z`` has a row for each ``y``. If ``closed``, the curves follow the grid's border wherever
    the region reaches it, so that they can be filled.

    Examples
    --------
    >>> grid = np.array([0.0, 1.0])
    >>> outline(grid, grid, np.array([[0.0, 4.0], [0.0, 4.0]]), 1.0, closed=False)[0].tolist()
    [0.25, 0.25, nan]
    """
    above = z > level
    if closed:  # a border of no width, which is below every level
        x, y, z = _repeat_ends(x), _repeat_ends(y), _repeat_ends(_repeat_ends(z).T).T
        above = z > level
        above[[0, -1]] = above[:, [0, -1]] = False
    leaving, entering = _crossings(above)
    inside, outside = np.divmod(np.array(_join(leaving, entering), dtype=np.int64), z.size)
    heights = z.ravel()
    drop = heights[inside] - heights[outside]
    share = (heights[inside] - level) / np.where(drop > 0, drop, np.inf)
    share[inside == outside] = np.nan
    (row, column), (next_row, next_column) = np.divmod(inside, len(x)), np.divmod(outside, len(x))
    return (
        x[column] + share * (x[next_column] - x[column]),
        y[row] + share * (y[next_row] - y[row]),
    )


def _repeat_ends(values: Array) -> Array:
    return np.concatenate([values[:1], values, values[-1:]])


def _crossings(above: Array) -> tuple[list[int], list[int]]:
    """Return the two sides that the curve joins in each cell that it crosses.

    A side is named by its ends: ``inside * above.size + outside``.
    """
    count = above[:-1, :-1].astype(np.int8) + above[:-1, 1:] + above[1:, 1:] + above[1:, :-1]
    rows, columns = np.nonzero(count % 4)
    corners = (rows[:, None] + CORNERS[:, 0]) * above.shape[1] + columns[:, None] + CORNERS[:, 1]
    corners = corners.astype(np.int64)
    following = corners[:, [1, 2, 3, 0]]
    this, that = above.ravel()[corners], above.ravel()[following]
    leaving = (corners * above.size + following)[this & ~that]
    entering = (following * above.size + corners)[that & ~this]
    return leaving.tolist(), entering.tolist()


def _join(starts: list[int], ends: list[int]) -> list[int]:
    """Chain segments into curves, with a zero after each."""
    following = dict(zip(starts, ends, strict=True))
    loose_ends = sorted(following.keys() - set(ends))
    sides = []
    for side in loose_ends + starts:
        if side in following:
            sides.append(side)
            while sides[-1] in following:
                sides.append(following.pop(sides[-1]))
            sides.append(0)
    return sides
