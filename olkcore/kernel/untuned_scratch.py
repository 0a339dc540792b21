"""The learner with nothing to tune, in plain NumPy, for labels of ±1.

It has one kernel expert, boosted trees and their vote, and its sample is simply the first rows.
:class:`~olkcore.OnlineKernelClassifier` adds many classes, gaps, weights, forgetting, a second
kernel expert, and a sample that goes on changing with the stream.
"""

from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array, check_examples
from olkcore.kernel.theory import gaussian_kernel

RIDGE = 0.1
N_LANDMARKS = 48
#: Each leaf takes this part of a Newton step, and starts with this curvature.
RATE = 0.4
LEAF_RIDGE = 1.0


def squash(X: Array, sample: Array) -> Array:
    """Scale each column by the sample's, and take logarithms of wild values.

    Examples
    --------
    >>> column = np.array([[-1.0], [0.0], [1.0], [1.0], [1e6]])
    >>> squash(column, column).round(1).ravel().tolist()
    [-0.9, -0.5, 0.0, 0.0, 13.8]
    """
    median = np.median(sample, axis=0)
    spread = np.quantile(np.abs(sample - median), 0.75, axis=0)
    return np.arcsinh((X - median) / np.where(spread > 0, spread, 1.0))


def on_landmarks(
    Z: Array,
    landmarks: Array,
    scales: Array | float,
) -> tuple[Array, Array]:
    """Return each row's similarity to each landmark, and the penalty matrix.

    Examples
    --------
    >>> features, penalty = on_landmarks(np.array([[0.0], [1.0]]), np.zeros((1, 1)), 2.0)
    >>> features.round(3).tolist(), penalty.round(3).tolist()
    ([[1.0], [0.135]], [[0.1]])
    """
    features = gaussian_kernel(Z * scales, landmarks * scales, 1.0)
    K = gaussian_kernel(landmarks * scales, landmarks * scales, 1.0)
    return features, RIDGE * (K + 1e-6 * np.eye(len(K)))


def left_out(features: Array, penalty: Array, y: Array) -> Array:
    """Return each row's score from the ridge regression that leaves it out.

    Examples
    --------
    >>> left_out(np.ones((3, 1)), np.zeros((1, 1)), np.array([1, 1, -1])).round(3) + 0
    array([0., 0., 1.])
    """
    influence = features @ np.linalg.inv(features.T @ features + penalty)
    leverage = (influence * features).sum(axis=1)
    residuals = y - features @ (y @ influence)
    return y - residuals / (1 - leverage)


def rescale(Z: Array, y: Array, landmarks: Array, scales: Array) -> Array:
    """Return scales of the same length, in proportion to the fit's slopes.

    Examples
    --------
    >>> Z = np.random.default_rng(0).normal(size=(200, 2))
    >>> rescale(Z, np.sign(Z[:, 0]), Z[:20], np.full(2, 0.5)).round(1).tolist()
    [0.7, 0.1]
    """
    features, penalty = on_landmarks(Z, landmarks, scales)
    w = np.linalg.solve(features.T @ features + penalty, features.T @ y)
    bumps = features * w
    gradients = (bumps @ landmarks - bumps.sum(axis=1)[:, None] * Z) * scales**2
    slopes = np.sqrt((gradients**2).mean(axis=0)) + 1e-12
    return slopes * np.linalg.norm(scales) / np.linalg.norm(slopes)


def tune(Z: Array, y: Array, landmarks: Array, scales: Array) -> Array:
    """Try new scales, and keep each only if it lowers the leave-one-out error.

    Examples
    --------
    >>> Z = np.random.default_rng(0).normal(size=(200, 2))
    >>> first, second = tune(Z, np.sign(Z[:, 0]), Z[:20], np.full(2, 0.5))
    >>> bool(first > 5 * second)
    True
    """

    def error(scales: Array) -> float:
        scores = left_out(*on_landmarks(Z, landmarks, scales), y)
        return float(np.mean((scores.clip(-1, 1) - y) ** 2))

    alike = np.full(len(scales), np.sqrt(2 / len(scales)))
    scales = min([scales, alike], key=error)
    for _ in range(2):
        scales = min([scales, rescale(Z, y, landmarks, scales)], key=error)
    return min([scales, 2 * scales, scales / 2], key=error)


class Tree(NamedTuple):
    """Node 1 is the root, and node k has the children 2k and 2k + 1."""

    #: The column that each node looks at.
    columns: Array
    #: A value above the node's cut goes to its second child.
    cuts: Array
    #: Each leaf's sum of residuals.
    residuals: Array
    #: Each leaf's sum of curvatures.
    curvatures: Array


def logistic_terms(scores: Array, y: Array) -> tuple[Array, Array]:
    """Return the residual and the curvature of the logistic loss at each score.

    Examples
    --------
    >>> [terms.tolist() for terms in logistic_terms(np.zeros(2), np.array([1, -1]))]
    [[0.5, -0.5], [0.25, 0.25]]
    """
    p = (1 + np.tanh(scores / 2)) / 2
    return (y > 0) - p, p * (1 - p)


def grow_tree(Z: Array, r: Array, h: Array, candidates: Array, depth: int = 3) -> Tree:
    """Give each node its best cut. ``candidates`` has cuts for each column.

    Examples
    --------
    >>> Z = np.array([[0.0], [1.0], [2.0]])
    >>> tree = grow_tree(Z, np.array([1, 1, -1]), np.ones(3), np.array([[0.5], [1.5]]), depth=1)
    >>> tree.cuts[1].item()
    1.5
    """
    above = (Z[:, None] > candidates).reshape(len(Z), -1)
    tree = Tree(np.zeros(2**depth, int), *np.zeros((3, 2**depth)))
    nodes = np.ones(len(Z), int)
    for node in range(1, 2**depth):
        here = np.flatnonzero(nodes == node)
        R = r[here] @ above[here]
        H = h[here] @ above[here]
        gains = R**2 / (H + LEAF_RIDGE)
        gains += (r[here].sum() - R) ** 2 / (h[here].sum() - H + LEAF_RIDGE)
        best = gains.round(9).argmax()  # a tie goes to the first, and not to rounding
        tree.columns[node] = best % Z.shape[1]
        tree.cuts[node] = candidates.flat[best]
        nodes[here] = 2 * node + above[here, best]
    return tree


def find_leaves(tree: Tree, Z: Array) -> Array:
    """Return the number of each row's leaf.

    Examples
    --------
    >>> stump = Tree(np.zeros(2, int), np.array([0.0, 1.5]), np.zeros(2), np.zeros(2))
    >>> find_leaves(stump, np.array([[1.0], [2.0]])).tolist()
    [0, 1]
    """
    rows = np.arange(len(Z))
    nodes = np.ones(len(Z), int)
    while nodes[0] < len(tree.cuts):
        nodes = 2 * nodes + (Z[rows, tree.columns[nodes]] > tree.cuts[nodes])
    return nodes - len(tree.cuts)


def tree_scores(tree: Tree, Z: Array) -> Array:
    """Return a part of the Newton step of each row's leaf.

    Examples
    --------
    >>> stump = Tree(np.zeros(2, int), np.zeros(2), np.array([-5.0, 5.0]), np.ones(2))
    >>> tree_scores(stump, np.array([[-1.0], [1.0]])).tolist()
    [-1.0, 1.0]
    """
    values = RATE * tree.residuals / (tree.curvatures + LEAF_RIDGE)
    return values[find_leaves(tree, Z)]


def boost(Z: Array, y: Array, trees: list[Tree], n_new: int = 0) -> list[Tree]:
    """Add the rows to each tree's leaves in turn, then grow ``n_new`` more.

    Examples
    --------
    >>> Z = np.arange(8.0)[:, None]
    >>> trees = boost(Z, np.array([-1, -1, 1, 1, 1, 1, -1, -1]), [], n_new=10)
    >>> np.sign(sum(tree_scores(tree, Z) for tree in trees)).tolist()
    [-1.0, -1.0, 1.0, 1.0, 1.0, 1.0, -1.0, -1.0]
    """
    candidates = np.sort(Z, axis=0)[:: 1 + len(Z) // 64]
    scores = np.zeros(len(Z))
    updated = []
    for old in trees + [None] * n_new:
        r, h = logistic_terms(scores, y)
        tree = old or grow_tree(Z, r, h, candidates)
        leaves = find_leaves(tree, Z)
        tree = tree._replace(
            residuals=tree.residuals + np.bincount(leaves, r, len(tree.cuts)),
            curvatures=tree.curvatures + np.bincount(leaves, h, len(tree.cuts)),
        )
        scores += tree_scores(tree, Z)
        updated.append(tree)
    return updated


class Experts(NamedTuple):
    """A ridge regression on landmarks, and boosted trees."""

    #: The raw rows on which the columns' scaling, the kernel and the cuts were chosen.
    sample: Array
    #: The kernel's scale for each column.
    scales: Array
    #: The penalty plus the sum of the features' outer products.
    A: Array
    #: The sum of the features times the labels.
    b: Array
    #: The boosted trees.
    trees: list[Tree]


def review(X: Array, y: Array, scales: Array) -> Experts:
    """Return new experts that have learnt a sample. The search for a kernel starts at ``scales``.

    Examples
    --------
    >>> X = np.array([[0.0], [1.0], [8.0], [9.0]])
    >>> experts = review(X, np.array([-1, -1, 1, 1]), np.ones(1))
    >>> experts.A.shape, len(experts.trees)
    ((4, 4), 16)
    """
    Z = squash(X, X)
    scales = tune(Z, y, Z[:N_LANDMARKS], scales)
    features, penalty = on_landmarks(Z, Z[:N_LANDMARKS], scales)
    A = penalty + features.T @ features
    return Experts(X, scales, A, features.T @ y, boost(Z, y, [], n_new=16))


def _encode(experts: Experts, X: Array) -> tuple[Array, Array]:
    """Return the squashed rows and their features."""
    Z = squash(np.vstack([X, experts.sample[:N_LANDMARKS]]), experts.sample)
    features, _ = on_landmarks(Z[: len(X)], Z[len(X) :], experts.scales)
    return Z[: len(X)], features


def opinions(experts: Experts, X: Array) -> Array:
    """Return the kernel expert's scores in one column, and the trees' in another.

    Examples
    --------
    >>> X = np.array([[0.0], [1.0], [8.0], [9.0]])
    >>> np.sign(opinions(review(X, np.array([-1, -1, 1, 1]), np.ones(1)), X[[0, 3]])).tolist()
    [[-1.0, -1.0], [1.0, 1.0]]
    """
    Z, features = _encode(experts, X)
    by_kernel = features @ np.linalg.solve(experts.A, experts.b)
    by_trees = sum(tree_scores(tree, Z) for tree in experts.trees)
    return np.column_stack([by_kernel, by_trees])


def absorb(experts: Experts, X: Array, y: Array) -> Experts:
    """Add rows to both experts' sums. The kernel and the cuts stay.

    Examples
    --------
    >>> X, y = np.array([[0.0], [1.0], [8.0], [9.0]]), np.array([-1, -1, 1, 1])
    >>> experts = review(X, y, np.ones(1))
    >>> np.allclose(absorb(experts, X, y).b, 2 * experts.b)
    True
    """
    Z, features = _encode(experts, X)
    return experts._replace(
        A=experts.A + features.T @ features,
        b=experts.b + features.T @ y,
        trees=boost(Z, y, experts.trees),
    )


class Stage(NamedTuple):
    """The learner after a block. Its score of new rows is ``opinions(experts, X) @ votes``."""

    #: How many rows it has learnt.
    t: int
    #: The two experts.
    experts: Experts
    #: The weight of each expert's score.
    votes: Array


def learn_untuned(X: Array, y: Array, n_sample: int = 256) -> list[Stage]:
    """Make one pass, in growing blocks, and return the learner after each.

    Only the last stage is needed to go on; the others are kept for drawing.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(600, 3)) * [1, 1000, 1]
    >>> y = np.sign(X[:, 0] * X[:, 1])
    >>> _, experts, votes = learn_untuned(X[:400], y[:400])[-1]
    >>> bool(np.mean(y[400:] * (opinions(experts, X[400:]) @ votes) > 0) > 0.9)
    True
    """
    X, y = check_examples(X, y)
    t = min(16, len(y))
    experts = review(X[:t], y[:t], np.ones(X.shape[1]))
    votes = np.array([1.5, 0.5])
    hessian = np.eye(2)
    stages = [Stage(t, experts, votes)]
    while t < len(y):
        size = min(len(experts.sample) // 2, 64)
        block = slice(t, t + size)
        t = min(t + size, len(y))
        said = opinions(experts, X[block])  # predict first
        r, h = logistic_terms(said @ votes, y[block])
        hessian = hessian + said.T @ (h[:, None] * said)
        votes = np.maximum(votes + np.linalg.solve(hessian, r @ said), 0.01)
        if t == 2 * len(experts.sample) <= n_sample:
            experts = review(X[:t], y[:t], experts.scales)
        else:
            experts = absorb(experts, X[block], y[block])
        stages.append(Stage(t, experts, votes))
    return stages
