"""What the experts of OnlineKernelClassifier say of each row of a table when it is left out."""

import math

import numpy as np
from scipy import special

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows, dense
from olkcore._base.threads import one_thread
from olkcore.kernel._untuned import vote
from olkcore.kernel._untuned.forest import Forest
from olkcore.kernel._untuned.review import Kernels
from olkcore.kernel._untuned.sample import Block, Sample

N_FOLDS = 5
N_LANDMARKS = 256
N_NEWTON_STEPS = 6
#: Trees are grown on at most this many rows, and no more are made dense at once.
MOST_ROWS = 8192


@one_thread
def held_out_chances(X: Rows, labels: Array, rng: np.random.Generator) -> Array:
    """Return each row's probability of each class, from experts that did not learn its label.

    ``labels`` are indices of classes, and NaN is a missing value. The kernel experts leave out one
    row at a time, and the forest a fifth of the rows.
    """
    targets = np.eye(labels.max() + 1)[labels]
    order = rng.permutation(len(labels))
    forest, gains = _forest_scores(X, targets, order, rng)
    sample = _as_sample(X, labels, order[:MOST_ROWS], rng)
    kernels = Kernels.blank(X.shape[1], targets.shape[1]).tuned(sample, N_LANDMARKS, gains)
    plain, scaled = _kernel_estimates(kernels, X, targets)
    opinions = vote.gather(plain, scaled, forest)
    votes = vote.PRIOR
    for _ in range(N_NEWTON_STEPS):
        votes = vote.improve(votes, opinions, labels, np.ones(len(labels)))
    return special.softmax(vote.logits(opinions, votes), axis=1)


def _parts(rows: Array) -> list[Array]:
    return np.array_split(rows, math.ceil(len(rows) / MOST_ROWS))


def _forest_scores(
    X: Rows, targets: Array, order: Array, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return each row's scores from a forest grown on other folds, and each column's gain."""
    scores = np.empty(targets.shape)
    gains = np.zeros(X.shape[1])
    folds = np.arange(len(order)) % N_FOLDS
    for fold in np.unique(folds):
        learnt = order[folds != fold][:MOST_ROWS]
        forest, more = Forest.grow(dense(X[learnt]), targets[learnt], np.ones(len(learnt)), rng)
        gains += more
        for rows in _parts(order[folds == fold]):
            scores[rows] = forest.predict(dense(X[rows]))
    return scores, gains


def _as_sample(X: Rows, labels: Array, rows: Array, rng: np.random.Generator) -> Sample:
    """Return a sample of all these rows, in a random order that favours rare classes."""
    n_classes = labels.max() + 1
    ones = np.ones(len(rows))
    block = Block(dense(X[rows]), labels[rows], ones, rows, np.zeros((len(rows), n_classes, 0)))
    return Sample.empty(X.shape[1], n_classes, 0).offer(block, ones, 1.0, len(rows), rng)


def _kernel_estimates(kernels: Kernels, X: Rows, targets: Array) -> tuple[Array, Array]:
    """Learn every row, and return the two experts' leave-one-out estimates."""
    parts = _parts(np.arange(len(targets)))
    for rows in parts:
        kernels = kernels.learn(dense(X[rows]), targets[rows], np.ones(len(rows)))
    plain = np.empty(targets.shape)
    scaled = np.empty(targets.shape)
    for rows in parts:
        Z = kernels.columns.squashed(dense(X[rows]))
        plain[rows] = kernels.plain.held_out(Z, targets[rows], np.ones(len(rows)))
        scaled[rows] = kernels.scaled.held_out(Z, targets[rows], np.ones(len(rows)))
    return plain, scaled
