r"""Gibbs measures, the unlearning identity and its consequences, in plain NumPy.

A measure on a finite set of models is a vector with one entry a model, and so is an empirical
risk ``L``. Data set 0 has :math:`n_0` examples: the :math:`n_1` to forget and the :math:`n_2`
to keep. The results are those of Bermudez, Perlaza and Esnaola (arXiv:2609.29409). We had a
summary of that paper without its formulas, so these are reconstructions.
"""

import numpy as np

from olkcore._base.checks import Array


def gibbs_measure(Q: Array, L: Array, lam: float) -> Array:
    r"""Return the Gibbs measure with reference ``Q`` and regularisation ``lam``, of either sign.

    .. math:: P(h) = Q(h) \, e^{-L(h)/\lambda} / Z

    Examples
    --------
    >>> gibbs_measure(np.ones(2), np.array([0.0, 1.0]), lam=1 / np.log(3)).round(3).tolist()
    [0.75, 0.25]
    """
    if lam == 0:
        raise ValueError("lam must be positive or negative, not 0.")
    with np.errstate(divide="ignore"):  # a model that Q rules out stays ruled out
        exponents = np.log(Q) - np.asarray(L) / lam
    P = np.exp(exponents - exponents.max())  # the shift prevents overflow, and cancels below
    return P / P.sum()


def entropy_terms(P: Array, Q: Array) -> Array:
    r"""Return each model's term of the relative entropy. Either argument may hold many measures.

    .. math:: P(h) \ln \frac{P(h)}{Q(h)}, \qquad 0 \ln 0 = 0

    Examples
    --------
    >>> entropy_terms([[1.0, 0.0], [0.5, 0.5]], [0.5, 0.5]).round(4).tolist()
    [[0.6931, 0.0], [0.0, 0.0]]
    """
    P = np.asarray(P, dtype=np.float64)
    Q = np.asarray(Q, dtype=np.float64)
    with np.errstate(all="ignore"):
        change = (P - Q) / Q
        close = np.abs(change) < 0.5  # here the difference of two logarithms would lose digits
        terms = P * np.where(close, np.log1p(change), np.log(P) - np.log(Q))
    terms = np.where((P == 0) & (Q >= 0), 0.0, terms)
    return np.where((P < 0) | (Q < 0), np.inf, terms)


def relative_entropy(P: Array, Q: Array) -> float:
    r"""Return the relative entropy in nats. It is infinite if ``P`` has mass where ``Q`` has none.

    .. math:: \mathrm{KL}(P \| Q) = \sum_h P(h) \ln \frac{P(h)}{Q(h)}

    Examples
    --------
    >>> round(relative_entropy([1.0, 0.0], [0.5, 0.5]), 4)
    0.6931
    """
    return float(entropy_terms(P, Q).sum())


def objective(P: Array, Q: Array, L: Array, lam: float) -> float:
    r"""Return what the Gibbs measure minimises if ``lam > 0``, and maximises if ``lam < 0``.

    .. math:: \mathbb{E}_P[L] + \lambda \, \mathrm{KL}(P \| Q)

    Examples
    --------
    >>> objective([0.5, 0.5], [0.5, 0.5], [0.0, 1.0], lam=2.0)
    0.5
    """
    return float(np.dot(P, L)) + lam * relative_entropy(P, Q)


def free_energy(Q: Array, L: Array, lam: float) -> float:
    r"""Return the value of :func:`objective` at the Gibbs measure.

    .. math:: -\lambda \ln Z, \qquad Z = \sum_h Q(h) \, e^{-L(h)/\lambda}

    Examples
    --------
    >>> round(free_energy([0.5, 0.5], [3.0, 3.0], lam=2.0), 12)
    3.0
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        exponents = np.log(Q) - np.asarray(L) / lam
    exponents = np.where(np.equal(Q, 0), -np.inf, exponents)  # whatever such a model's loss is
    return -lam * float(np.logaddexp.reduce(exponents.ravel()))


def unlearning_lambdas(lam0: float, n0: int, n1: int) -> tuple[float, float]:
    r"""Return the factor that unlearns ``n1`` examples of ``n0``, and the one that retrains.

    .. math:: \lambda_1 = -\frac{n_0 \lambda_0}{n_1}, \qquad \lambda_2 = \frac{n_0 \lambda_0}{n_2}

    Examples
    --------
    >>> unlearning_lambdas(3.0, n0=4, n1=1)
    (-12.0, 4.0)
    """
    if not 0 < n1 < n0:
        raise ValueError(f"n1 must be above 0 and below n0={n0}, not {n1}.")
    return -n0 * lam0 / n1, n0 * lam0 / (n0 - n1)


def row_weight(lam1: float, lam0: float, n0: int, n1: int) -> float:
    r"""Return the weight of ``n1`` examples after a second Gibbs step on them with ``lam1``.

    .. math:: c = 1 + \frac{n_0 \lambda_0}{n_1 \lambda_1}

    Examples
    --------
    >>> row_weight(-12.0, 3.0, n0=4, n1=1), row_weight(12.0, 3.0, n0=4, n1=1)
    (0.0, 2.0)
    """
    return 1 + n0 * lam0 / (n1 * lam1)


def reweighting_lambda(weight: float, lam0: float, n0: int, n1: int) -> float:
    r"""Undo :func:`row_weight`. A weight of 1 needs an infinite :math:`\lambda_1`.

    .. math:: \lambda_1 = \frac{n_0 \lambda_0}{n_1 (c - 1)}

    Examples
    --------
    >>> reweighting_lambda(0.5, 3.0, n0=4, n1=1)
    -24.0
    """
    return np.inf if weight == 1 else n0 * lam0 / (n1 * (weight - 1))


def information(chances: Array, measures: Array) -> tuple[float, float]:
    r"""Return the mutual and the lautum information between a data set and the model drawn from it.

    Data set :math:`j` has probability ``chances[j]`` and gives the measure ``measures[j]``.
    With :math:`\bar P` the average measure, the two are

    .. math:: \mathbb{E}\,\mathrm{KL}(P \| \bar P), \qquad \mathbb{E}\,\mathrm{KL}(\bar P \| P)

    Examples
    --------
    >>> np.round(information([0.5, 0.5], [[2 / 3, 1 / 3], [1 / 3, 2 / 3]]), 4).tolist()
    [0.0566, 0.0589]
    """
    average = np.dot(chances, measures)
    mutual = np.dot(chances, entropy_terms(measures, average).sum(axis=1))
    lautum = np.dot(chances, entropy_terms(average, measures).sum(axis=1))
    return float(mutual), float(lautum)


def generalisation_gap(chances: Array, measures: Array, lam: float) -> float:
    r"""Return a Gibbs algorithm's expected loss on new examples, less that on its own.

    It is :math:`\lambda` times the sum of the two results of :func:`information`, on average
    over data sets. No loss is needed to compute it.

    References
    ----------
    Aminian, Bu, Toni, Rodrigues and Wornell (2021), arXiv:2107.13656.

    Examples
    --------
    >>> measures = [[2 / 3, 1 / 3], [1 / 3, 2 / 3]]
    >>> round(6 * generalisation_gap([0.5, 0.5], measures, lam=1 / np.log(2)), 12)
    1.0
    """
    return float(lam * sum(information(chances, measures)))


def gaussian_measure(
    features: Array, y: Array, beta: float, prior_variance: float
) -> tuple[Array, Array]:
    r"""Return the mean and precision of the Gibbs measure of the squared loss on linear models.

    .. math:: \Lambda = \frac{I}{\sigma_0^2} + 2\beta \sum_i \phi_i \phi_i^\top, \qquad
              \bar w = 2\beta \Lambda^{-1} \sum_i y_i \phi_i

    Examples
    --------
    >>> mean, precision = gaussian_measure(np.array([[1, 0], [1, 1]]), np.array([1, 2]), 0.5, 1)
    >>> mean.round(12).tolist(), precision.tolist()
    ([0.8, 0.6], [[3.0, 1.0], [1.0, 2.0]])
    """
    G = features.T @ features
    b = features.T @ y
    precision = np.eye(len(G)) / prior_variance + 2 * beta * G
    return np.linalg.solve(precision, 2 * beta * b), precision


def lowest_weight(precision: Array, features: Array, beta: float) -> float:
    r"""Return the weight at and below which some learnt examples leave no Gaussian Gibbs measure.

    It is 1 less the reciprocal of those examples' leverage, which is the largest eigenvalue of
    the matrix with entries :math:`2\beta \, \phi_i^\top \Lambda^{-1} \phi_j`.

    Examples
    --------
    >>> round(lowest_weight(np.array([[4, 3], [3, 6]]), np.array([[1, 2]]), beta=0.5), 12)
    -0.5
    """
    leverage = np.linalg.eigvalsh(2 * beta * features @ np.linalg.solve(precision, features.T))[-1]
    return float(1 - 1 / leverage) if leverage > 0 else -np.inf


def langevin_step(w: Array, slope: Array, eta: float, noise: Array) -> Array:
    r"""Return the weights after one step down ``slope``, shaken by standard normal ``noise``.

    .. math:: w' = w - \eta \nabla U(w) + \sqrt{2\eta} \, \xi

    Examples
    --------
    >>> langevin_step(np.zeros(1), np.ones(1), eta=0.5, noise=np.array([2.0])).tolist()
    [1.5]
    """
    return w - eta * slope + np.sqrt(2 * eta) * noise


def langevin_covariance(precision: Array, eta: float) -> Array:
    r"""Return the long-run covariance of Langevin steps of size ``eta`` on a Gaussian measure.

    .. math:: (\Lambda - \eta \Lambda^2 / 2)^{-1}

    Examples
    --------
    >>> langevin_covariance(np.eye(1), eta=1.0).tolist()
    [[2.0]]
    """
    limit = 2 / np.linalg.eigvalsh(precision)[-1]
    if not 0 < eta < limit:
        raise ValueError(f"The steps settle only for eta between 0 and {limit:g}, not {eta:g}.")
    return np.linalg.inv(precision - eta * precision @ precision / 2)
