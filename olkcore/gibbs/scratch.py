r"""Learning, forgetting and reweighting with Gibbs measures, each whole and in plain NumPy.

The algorithm comes in three forms.

Finitely many models
    :func:`learn`, :func:`reweight` and :func:`forget` work on a vector of probabilities.
    ``losses`` has a row for each example and a column for each model.
Linear models with the squared loss
    Two sums describe the measure. :func:`learn_sums`, :func:`merge_sums`, :func:`reweight_sums`
    and :func:`forget_sums` keep them, and :func:`solve` turns them into a Gaussian. With labels
    of ±1 as targets, the sign of the mean score classifies.
The same without rounding
    :func:`learn_exactly` and :func:`forget_exactly` keep the sums as integers.

References
----------
Bermudez, Perlaza and Esnaola (2026), Machine unlearning for Gibbs supervised learning
algorithms, arXiv:2609.29409. The first form is our reconstruction of theirs.

Cao and Yang (2015), Towards making systems forget with machine unlearning, IEEE S&P.

Ozaki, Ogita, Oishi and Rump (2012), Error-free transformations of matrix multiplication by
using fast routines of matrix multiplication and its applications, Numerical Algorithms 59.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from olkcore._base.checks import Array
from olkcore.gibbs import theory

#: Exact sums round every value to a multiple of ``1 / GRID``.
GRID = 2**36
#: The base in which exact sums write their integers.
BASE = 2**21
#: The most rows whose products of digits floating point adds without rounding.
MOST_ROWS = 2**13


class Sums(NamedTuple):
    r"""All that the squared loss needs of the examples.

    .. math:: G = \sum_i \phi_i \phi_i^\top, \qquad b = \sum_i y_i \phi_i
    """

    #: The sum of the features' outer products.
    G: Array
    #: The sum of the features times their targets.
    b: Array


class Gaussian(NamedTuple):
    """A normal measure on weight vectors."""

    #: The mean weights.
    mean: Array
    #: The inverse of their covariance.
    precision: Array


def learn(Q: Array, losses: Array, lam: float) -> Array:
    """Return the Gibbs measure of the examples, with reference ``Q`` and regularisation ``lam``.

    Examples
    --------
    >>> losses = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 1], [1, 1, 0]])
    >>> learn(np.ones(3), losses, lam=1 / np.log(16)).round(3).tolist()
    [0.25, 0.5, 0.25]
    """
    return theory.gibbs_measure(Q, losses.mean(axis=0), lam)


def reweight(P0: Array, losses: Array, weight: float, lam0: float, n0: int) -> Array:
    """Give some examples a new weight in ``P0``, which was learnt from ``n0`` with ``lam0``.

    This is a second Gibbs step, on those examples alone, with ``P0`` as its reference.

    Examples
    --------
    >>> P0 = np.array([0.25, 0.5, 0.25])
    >>> reweight(P0, np.array([[1, 1, 0]]), 2, lam0=1 / np.log(16), n0=4).round(3).tolist()
    [0.2, 0.4, 0.4]
    """
    n1 = len(losses)
    if n1 == 0:
        return P0
    lam1 = theory.reweighting_lambda(weight, lam0, n0, n1)
    return learn(P0, losses, lam1)


def forget(P0: Array, losses: Array, lam0: float, n0: int) -> Array:
    """Remove some examples from ``P0``, which was learnt from ``n0`` with ``lam0``.

    A probability that has been rounded to zero stays zero, so ``GibbsMeasure`` keeps sums instead.

    Examples
    --------
    >>> P0 = np.array([0.25, 0.5, 0.25])
    >>> (7 * forget(P0, np.array([[1, 1, 0]]), lam0=1 / np.log(16), n0=4)).round(3).tolist()
    [2.0, 4.0, 1.0]
    """
    return reweight(P0, losses, 0, lam0, n0)


def learn_sums(features: Array, y: Array) -> Sums:
    """Return the sums of the examples, given a row of features and a target for each.

    Examples
    --------
    >>> G, b = learn_sums(np.array([[1, 0], [1, 1]]), np.array([1, 2]))
    >>> G.tolist(), b.tolist()
    ([[2, 1], [1, 1]], [3, 2])
    """
    return Sums(features.T @ features, features.T @ y)


def merge_sums(sums: Sums, more: Sums, weight: float = 1) -> Sums:
    """Return the sums of two sets of examples together, the second counted ``weight`` times.

    Examples
    --------
    >>> sums = learn_sums(np.array([[1, 2]]), np.array([3]))
    >>> merge_sums(sums, sums).b.tolist()
    [6, 12]
    """
    return Sums(sums.G + weight * more.G, sums.b + weight * more.b)


def reweight_sums(sums: Sums, features: Array, y: Array, weight: float) -> Sums:
    """Return the sums in which some learnt examples have ``weight`` instead of 1.

    Examples
    --------
    >>> sums = learn_sums(np.ones((2, 1)), np.array([1, 10]))
    >>> reweight_sums(sums, np.ones((1, 1)), np.array([10]), 0.5).b.tolist()
    [6.0]
    """
    return merge_sums(sums, learn_sums(features, y), weight - 1)


def forget_sums(sums: Sums, features: Array, y: Array) -> Sums:
    """Return the sums without some learnt examples. Rounding leaves a trace of them.

    Examples
    --------
    >>> sums = learn_sums(np.ones((2, 1)), np.array([1, 10]))
    >>> forget_sums(sums, np.ones((1, 1)), np.array([10])).b.tolist()
    [1.0]
    """
    return reweight_sums(sums, features, y, 0)


def solve(sums: Sums, beta: float, prior_variance: float) -> Gaussian:
    r"""Return the Gibbs measure that the sums describe. Its mean score is ``features @ mean``.

    .. math:: \Lambda = I / \sigma_0^2 + 2\beta G, \qquad \bar w = 2\beta \Lambda^{-1} b

    After a negative weight it is a measure only above :func:`~olkcore.gibbs.theory.lowest_weight`.

    Examples
    --------
    >>> sums = learn_sums(np.array([[1, 0], [1, 1]]), np.array([1, 2]))
    >>> solve(sums, beta=0.5, prior_variance=1).mean.round(12).tolist()
    [0.8, 0.6]
    """
    precision = np.eye(len(sums.G)) / prior_variance + 2 * beta * sums.G
    mean = np.linalg.solve(precision, 2 * beta * sums.b)
    return Gaussian(mean, precision)


def spread(measure: Gaussian, features: Array) -> Array:
    r"""Return the standard deviation of each example's score, over the models of the measure.

    .. math:: \sqrt{\phi^\top \Lambda^{-1} \phi}

    The estimators' ``return_std`` also counts a new target's noise, of variance :math:`1/(2\beta)`.

    Examples
    --------
    >>> spread(Gaussian(np.zeros(2), 4 * np.eye(2)), np.array([[3, 4]])).tolist()
    [2.5]
    """
    covariance = np.linalg.inv(measure.precision)
    variances = (features @ covariance * features).sum(axis=1)
    return np.sqrt(variances)


def digits(integers: Array) -> list[Array]:
    """Write whole floats in base ``BASE``, lowest place first, with digits of either sign.

    Examples
    --------
    >>> [digit.item() for digit in digits(np.array([3.0 * BASE - 5]))]
    [-5.0, 3.0]
    """
    if not np.isfinite(integers).all():
        raise ValueError("Only finite numbers have digits, but these include NaN or infinity.")
    places = []
    rest = integers
    while rest.any():
        higher = np.rint(rest / BASE)
        places.append(rest - higher * BASE)
        rest = higher
    return places


def exact_gram(integers: Array) -> Array:
    """Return ``integers.T @ integers`` as Python's own integers, for a matrix of whole floats.

    Examples
    --------
    >>> exact_gram(np.array([[1e9], [1.0]])).tolist()
    [[1000000000000000001]]
    """
    n, d = integers.shape
    total = np.zeros((d, d), dtype=object)
    for start in range(0, n, MOST_ROWS):
        places = digits(integers[start : start + MOST_ROWS])
        for i, left in enumerate(places):
            for j, right in enumerate(places):
                product = (left.T @ right).astype(np.int64)  # at most 2**53, so never rounded
                total += product.astype(object) * BASE ** (i + j)
    return total


def learn_exactly(features: Array, y: Array) -> Sums:
    """Round each value once, and return the sums as integers, in units of ``1 / GRID**2``.

    Examples
    --------
    >>> learn_exactly(np.array([[0.5]]), np.array([6.0])).b[0] == 3 * GRID**2
    True
    """
    table = np.column_stack([features, y]).astype(np.float64)
    products = exact_gram(np.rint(table * GRID))
    return Sums(G=products[:-1, :-1], b=products[:-1, -1])


def forget_exactly(sums: Sums, features: Array, y: Array) -> Sums:
    """Return exact sums without some learnt examples, which leave no trace.

    Examples
    --------
    >>> sums = learn_exactly(np.ones((2, 1)), np.array([1, 1e30]))
    >>> to_floats(forget_exactly(sums, np.ones((1, 1)), np.array([1e30]))).b.tolist()
    [1.0]
    """
    return merge_sums(sums, learn_exactly(features, y), -1)


def to_floats(sums: Sums) -> Sums:
    """Round exact sums to floating point, for :func:`solve`.

    Examples
    --------
    >>> to_floats(learn_exactly(np.array([[0.5]]), np.array([6.0]))).G.tolist()
    [[0.25]]
    """
    unit = 1 / GRID**2
    return Sums(unit * sums.G.astype(np.float64), unit * sums.b.astype(np.float64))


def langevin(gradient: Callable[[Array], Array], start: Array, eta: float, noise: Array) -> Array:
    r"""Return where Langevin steps lead: roughly, to a draw from the density :math:`e^{-U}`.

    ``gradient`` is that of :math:`U`. Each row of ``start`` begins a chain, and ``noise`` holds
    a standard normal array of the same shape for each step.

    Examples
    --------
    >>> noise = np.random.default_rng(0).standard_normal((200, 4000, 1))
    >>> draws = langevin(lambda w: w - 3, np.zeros((4000, 1)), 0.05, noise)
    >>> round(float(draws.mean())), round(float(draws.std()))
    (3, 1)
    """
    w = start
    for shake in noise:
        w = theory.langevin_step(w, gradient(w), eta, shake)
    return w
