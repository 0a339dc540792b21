r"""The Gaussian Gibbs measure of a least-squares problem, and the evidence that tunes it.

With noise variance :math:`v = 1/(2\beta)` and ridge :math:`a = v/\sigma_0^2`, the measure has
mean :math:`(G + aI)^{-1} b` and covariance :math:`v (G + aI)^{-1}`.
"""

import functools
import math
import warnings
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.linalg import LinAlgWarning, cho_solve, lapack, solve_triangular
from scipy.optimize import minimize_scalar

from olkcore._base.checks import Array
from olkcore.gibbs._sums import Problem
from olkcore.gibbs._tridiagonal import Tridiagonal

#: The noise variance reported for targets that are fitted without any error.
LEAST_NOISE = 1e-240
#: With fewer features, a Cholesky factorisation for every ridge is quick enough.
MANY_FEATURES = 256
#: Above this share of the Gram matrix's norm, the rotated problem can rank ridges far apart.
ROUGH = 1e-13
#: Above this share it can also find the best ridge, and the mean.
ACCURATE = 1e-9


class Posterior(NamedTuple):
    """A Gaussian measure on the weights, with a column of ``mean`` for each target."""

    mean: Array
    factor: Callable[[], Array]  # lower Cholesky factor of gram + ridge * I, made on first use
    noise: float
    prior_variance: float
    feature_means: Array
    target_means: Array
    level_variance: float  # of the prediction at the mean of the features
    conditioning: float  # the smallest share of a diagonal entry that survives a factorisation

    def predict(self, features: Array) -> Array:
        """Return the mean prediction of each target."""
        return (features - self.feature_means) @ self.mean + self.target_means

    def spread(self, features: Array) -> Array:
        """Return the standard deviation of a new target: the measure's own, plus the noise."""
        centred = (features - self.feature_means).T
        white = solve_triangular(self.factor(), centred, lower=True, check_finite=False)
        leverage = (white**2).sum(axis=0)
        return np.sqrt(1 + self.level_variance / self.noise + leverage) * math.sqrt(self.noise)

    def draw(self, n: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return weights (n, targets, features) and each draw's prediction at the means."""
        p, k = self.mean.shape
        white = rng.standard_normal((p, n * k))
        steps = solve_triangular(self.factor(), white, lower=True, trans="T", check_finite=False)
        weights = self.mean.T + math.sqrt(self.noise) * steps.T.reshape(n, k, p)
        levels = self.target_means + math.sqrt(self.level_variance) * rng.standard_normal((n, k))
        return weights, levels


def solve(
    problem: Problem, n_rows: float, centred: bool, beta: float | None, prior_variance: float | None
) -> Posterior:
    """Return the measure. A parameter that is None maximises the evidence of ``n_rows`` rows."""
    if centred and n_rows and problem.weight <= 0:
        raise _no_measure()
    freedom = n_rows - centred
    noise = None if beta is None else 1 / (2 * beta)
    if freedom <= 0:  # the evidence is flat
        noise = noise or 1.0
        prior_variance = prior_variance or 1.0
    rotated = None
    if noise is None or prior_variance is None:
        noise, prior_variance, rotated = _maximise_evidence(problem, freedom, noise, prior_variance)
    ridge = noise / prior_variance
    factor = functools.cache(functools.partial(_factorise, problem.gram, ridge))
    if rotated := _serving(rotated, ridge, ACCURATE):
        mean = rotated.weights(ridge)
        pivots = np.full(len(mean), ridge / 2)  # no Cholesky pivot would be smaller
    else:
        mean = cho_solve((factor(), True), problem.cross, check_finite=False)
        pivots = factor().diagonal() ** 2
    return Posterior(
        mean,
        factor,
        noise,
        prior_variance,
        problem.feature_means,
        problem.target_means,
        noise / problem.weight if centred and n_rows else 0.0,
        float((pivots / (np.abs(problem.gram.diagonal()) + ridge)).min()),
    )


def require_existence(posterior: Posterior) -> None:
    """Refuse a measure whose precision is singular to within rounding."""
    if posterior.conditioning < 1e-11:
        raise _no_measure()


def warn_if_inaccurate(posterior: Posterior) -> None:
    """Say so when rounding has swamped some direction of the weights."""
    if posterior.conditioning < 1e-14:
        warnings.warn(
            "The sums are exact, but too ill-conditioned to solve accurately in floating point. "
            "Forget any huge outlier, or declare a larger scale or a smaller prior_variance.",
            LinAlgWarning,
            stacklevel=4,
        )


def _no_measure() -> ValueError:
    return ValueError(
        "No Gibbs measure exists: rows of negative weight outweigh the other rows and the prior. "
        "Use a weight nearer to zero."
    )


def _factorise(gram: Array, ridge: float) -> Array:
    """Factorise ``gram + ridge * I``, making up for rounding if that has cost it definiteness."""
    for slack in (0.0, 1e-15, 1e-14, 1e-13, 1e-12):
        matrix = gram.copy(order="F")
        np.fill_diagonal(matrix, gram.diagonal() * (1 + slack) + ridge)
        factor, failed = lapack.dpotrf(matrix, lower=1, overwrite_a=1, clean=0)
        if not failed:
            return factor
    raise _no_measure()


def _cholesky_fit(problem: Problem, ridge: float) -> tuple[Array, float]:
    """Return the logarithms of the pivots, and the sum of squares that is explained."""
    factor = _factorise(problem.gram, ridge)
    explained = solve_triangular(factor, problem.cross, lower=True, check_finite=False)
    return 2 * np.log(factor.diagonal()), float((explained**2).sum())


def _serving(rotated: Tridiagonal | None, ridge: float, least: float) -> Tridiagonal | None:
    """Return the rotated problem if the ridge is over ``least`` times its norm, or else None."""
    if rotated and ridge > least * rotated.norm and rotated.is_definite(ridge / 2):
        return rotated
    return None


def _maximise_evidence(
    problem: Problem, freedom: float, noise: float | None, prior_variance: float | None
) -> tuple[float, float, Tridiagonal | None]:
    """Search over the ridge: on a coarse grid, and then by Brent's method round the best point.

    Return the noise, the prior variance, and the rotated problem if it is accurate there. Each
    ridge that is too small for it, as beside one huge column, takes a Cholesky factorisation.
    """
    k = problem.cross.shape[1]

    @functools.cache
    def assess(log_ridge: float, rotated: Tridiagonal | None) -> tuple[float, float]:
        """Return -2 log(evidence) for each target, up to a constant, and the noise variance."""
        ridge = math.exp(log_ridge)
        try:
            log_pivots, explained = rotated.fit(ridge) if rotated else _cholesky_fit(problem, ridge)
        except ValueError:  # the ridge is below the rounding error of the sums
            return 1e300, 1.0
        misfit = max(problem.squares - explained, 1e-15 * problem.squares) / k
        variance = noise or (ridge * prior_variance if prior_variance else misfit / freedom)
        variance = max(variance, LEAST_NOISE)
        complexity = float((log_pivots - log_ridge).sum())
        return min(freedom * math.log(variance) + misfit / variance + complexity, 1e300), variance

    rotated = None
    if len(problem.gram) >= MANY_FEATURES:
        rotated = Tridiagonal(problem.gram, problem.cross)
    grid = _log_ridges(problem, freedom, noise, prior_variance)
    values = [assess(point, _serving(rotated, math.exp(point), ROUGH))[0] for point in grid]
    best = int(np.argmin(values))
    bounds = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    rotated = _serving(rotated, math.exp(bounds[0]), ACCURATE)
    found = minimize_scalar(
        lambda point: assess(point, rotated)[0],
        bounds=bounds,
        method="bounded",
        options={"xatol": 1e-4},
    )
    _, variance = assess(found.x, rotated)
    return variance, prior_variance or max(variance / math.exp(found.x), 1e-300), rotated


def _log_ridges(
    problem: Problem, freedom: float, noise: float | None, prior_variance: float | None
) -> Array:
    """Return a coarse grid over the logarithms of all the ridges that could be best."""
    k = problem.cross.shape[1]
    sizes = problem.gram.diagonal()
    sizes = np.log(sizes[sizes > 0] if (sizes > 0).any() else [1.0])
    low = sizes.min() - math.log(1e8)
    high = sizes.max() + math.log(1e6)
    squares = math.log(max(problem.squares / k, LEAST_NOISE))
    if noise:  # a given parameter is in the target's units, which may be far from the inputs'
        low += min(0.0, math.log(noise * 1e6) - squares)
    elif prior_variance:
        all_noise = squares - math.log(freedom * prior_variance)
        low = min(low, all_noise - math.log(1e8))
        high = max(high, all_noise + 1)
    low = max(low, -600.0)
    high = min(high, 600.0)
    return np.linspace(low, high, min(2 + int((high - low) / math.log(100)), 60))
