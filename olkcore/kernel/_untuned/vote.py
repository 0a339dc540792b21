"""Turning the experts' opinions into probabilities, by logistic regression on their record."""

import numpy as np
from scipy import optimize, special
from scipy.linalg import lapack

from olkcore._base.checks import Array
from olkcore._base.jit import jit

#: The voters: each kernel expert's estimate, the previous row's label on a drifting stream, a soft
#: logarithm of each kernel expert's estimate, which tells 1% from 10%, and the forest's score.
PLAIN, SCALED, PREVIOUS, LOG_PLAIN, LOG_SCALED, FOREST = range(6)
#: The votes before any evidence.
PRIOR = np.array([0.15, 0.4, 0.0, 0.15, 0.4, 0.5])
#: The votes that a long run of one class leads to.
IN_A_RUN = np.array([0.2, 0.6, 0.0, 0.2, 0.6, 0.25])
N_VOTERS = len(PRIOR)
#: An expert's vote stays positive, so that no run of bad luck can flatten or reverse the scores.
LEAST = PRIOR / 100
PRIOR_PRECISION = 1.5


def gather(plain: Array, scaled: Array, forest: Array) -> Array:
    """Return the opinion of each voter on each row and class. The previous label abstains."""
    opinions = np.zeros((*forest.shape, N_VOTERS))
    opinions[..., PLAIN] = plain
    opinions[..., SCALED] = scaled
    opinions[..., LOG_PLAIN] = np.arcsinh(plain / 0.03) / 4
    opinions[..., LOG_SCALED] = np.arcsinh(scaled / 0.03) / 4
    opinions[..., FOREST] = forest
    return opinions


def logits(opinions: Array, votes: Array) -> Array:
    """Return each row's log-probability of each class, up to a constant a row."""
    return (opinions.reshape(-1, N_VOTERS) @ votes).reshape(opinions.shape[:2])


def surprise(opinions: Array, votes: Array, labels: Array) -> Array:
    """Return the probability that the vote gives to the labels that each row does not have."""
    return 1 - _chances(opinions, votes)[labels, np.arange(len(labels))]


def _chances(opinions: Array, votes: Array) -> Array:
    """Return the vote's probabilities with a row for each class, which is the quicker way round."""
    return special.softmax(logits(opinions, votes).T.copy(), axis=0)


def improve(votes: Array, opinions: Array, labels: Array, weights: Array) -> Array:
    """Take one bounded Newton step on the log loss of rows that the voters had not yet seen."""
    weights = weights / weights.sum()
    weights /= weights @ weights  # they sum to the effective number of rows
    gradient = PRIOR_PRECISION * (votes - PRIOR)
    hessian = PRIOR_PRECISION * np.eye(N_VOTERS)
    _add_derivatives(opinions, _chances(opinions, votes), labels, weights, gradient, hessian)
    root = np.linalg.cholesky(hessian, upper=True)
    aim = root @ (votes - LEAST) - lapack.dtrtrs(root, gradient, trans=1)[0]
    step = LEAST + optimize.nnls(root, aim, maxiter=100)[0] - votes
    return votes + step / max(1.0, np.abs(step).max())


@jit
def _add_derivatives(
    opinions: Array, chances: Array, labels: Array, weights: Array, gradient: Array, hessian: Array
) -> None:
    """Add the gradient and Hessian of the weighted log loss in the votes."""
    mean = np.zeros(N_VOTERS)
    for i in range(len(labels)):
        for u in range(N_VOTERS):
            expected = 0.0
            for k in range(len(chances)):
                expected += chances[k, i] * opinions[i, k, u]
            mean[u] = expected
            gradient[u] += weights[i] * (expected - opinions[i, labels[i], u])
        for k in range(len(chances)):
            for u in range(N_VOTERS):
                deviation = weights[i] * chances[k, i] * (opinions[i, k, u] - mean[u])
                for v in range(N_VOTERS):
                    hessian[u, v] += deviation * (opinions[i, k, v] - mean[v])
