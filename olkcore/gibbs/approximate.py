"""Approximate tools for losses whose Gibbs measure has no closed form. Neither erases a row."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.special import softmax

from olkcore._base.checks import LARGEST, Array, check_number
from olkcore._base.inputs import check_rows, dense, generator
from olkcore.gibbs.theory import langevin_step


class Reweighted(NamedTuple):
    """A probability for each draw, and the number of equally likely draws that they are worth."""

    probabilities: Array
    effective_size: float


def langevin(
    gradient: Callable[[Array], Array],
    start: Any,
    eta: float,
    n_steps: int,
    random_state: Any = None,
) -> Array:
    r"""Draw approximately from the density proportional to :math:`e^{-U}`, by noisy descent.

    .. math:: w \leftarrow w - \eta \nabla U(w) + \sqrt{2\eta} \, g, \qquad g \sim N(0, I)

    For a Gibbs measure, :math:`U = \beta S - \ln Q`. The draws are biased by the size of the
    step and by the starting points.

    Parameters
    ----------
    gradient : callable
        Maps an array of weight vectors, one a row, to the gradient of :math:`U` at each.
    start : array-like of shape (n_chains, n_weights)
        Each row starts an independent chain.
    eta : float
        The step size, which must be below 2 over the largest curvature of :math:`U`.
    n_steps : int
    random_state : int, Generator or RandomState, optional

    Returns
    -------
    ndarray of shape (n_chains, n_weights)
        Where each chain ends.

    Examples
    --------
    >>> draws = langevin(lambda w: w - 3, np.zeros((4000, 1)), 0.05, 200, random_state=0)
    >>> round(float(draws.mean())), round(float(draws.std()))
    (3, 1)
    """
    check_number("eta", eta, 0, above=True)
    check_number("n_steps", n_steps, 0, integer=True)
    w = dense(check_rows(start, name="start")).copy()
    rng = generator(random_state)
    for step in range(n_steps):
        slope = np.asarray(gradient(w))
        if slope.shape != w.shape:
            raise ValueError(f"gradient returned shape {slope.shape} for weights of {w.shape}.")
        w = langevin_step(w, slope, eta, rng.standard_normal(w.shape))
        if not np.abs(w).max() <= LARGEST:
            raise ValueError(f"The chains diverged at step {step}. Use an eta below {eta:g}.")
    return w


def importance_reweight(
    losses: Any, beta: float, weight: float = 0.0, *, least_size: float = 10.0
) -> Reweighted:
    r"""Reweight draws from a Gibbs measure, approximately, as if some rows had another weight.

    A draw whose loss on those rows sums to :math:`S_1` gets a probability :math:`p`
    proportional to :math:`e^{-\beta (c - 1) S_1}`, and the effective sample size is
    :math:`1 / \sum p^2`. Weighted averages estimate the new measure. This is not erasure: where
    the draws lie still depends on the rows.

    Parameters
    ----------
    losses : array-like of shape (n_rows, n_draws)
        The loss of each draw on each of the rows.
    beta : float
        That of the measure which was sampled.
    weight : float, default=0.0
        The rows' new weight :math:`c`.
    least_size : float, default=10.0
        A smaller effective sample size raises ``ValueError``.

    Returns
    -------
    probabilities : ndarray of shape (n_draws,)
    effective_size : float

    Examples
    --------
    >>> result = importance_reweight([[0.0, 1.0]], beta=np.log(3), least_size=1)
    >>> result.probabilities.round(3).tolist(), round(result.effective_size, 3)
    ([0.25, 0.75], 1.6)
    """
    check_number("beta", beta, -LARGEST, LARGEST)
    check_number("weight", weight, -LARGEST, LARGEST)
    check_number("least_size", least_size, 0)
    summed = check_rows(losses, name="losses").sum(axis=0)
    probabilities = softmax(-beta * (weight - 1) * summed)
    size = 1 / float(probabilities @ probabilities)
    if not size >= least_size * (1 - 1e-12):
        raise ValueError(
            f"The {len(summed)} reweighted draws are worth only {size:.1f}, below "
            f"least_size={least_size:g}. Sample the new measure afresh, from the remaining rows."
        )
    return Reweighted(probabilities, size)
