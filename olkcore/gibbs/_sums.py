"""The exact sums that a Gaussian Gibbs model keeps, and the least-squares problem they hold.

A row has three groups of values: ``fourier`` (D features), ``inputs`` (a constant, then the d
scaled columns) and ``targets`` (k of them). The sums are weighted products of two groups.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from scipy.linalg import blas, lapack

from olkcore._base.checks import Array
from olkcore.gibbs import _exact
from olkcore.gibbs._exact import Exact, Terms
from olkcore.gibbs._features import gains

Sums: TypeAlias = dict[str, Exact]

#: Inputs are stored times ``SHRINK`` with two digits after the point. A scaled input
#: within ±32 then needs no third digit.
SHRINK = 2.0**-6
#: The step to which a scaled input is rounded.
INPUT_GRID = 2.0**-36
#: The sums whose first axis runs over the targets.
PER_TARGET = ("targets_fourier", "targets_inputs", "targets_squared")


class Problem(NamedTuple):
    """Weighted sums over the rows, about the means if the model has an intercept."""

    gram: Array  # features × features, lower triangle only
    cross: Array  # features × targets
    squares: float  # of all the targets
    weight: float
    feature_means: Array
    target_means: Array


def shapes(n_components: int, n_features: int, n_targets: int) -> dict[str, tuple[int, ...]]:
    """Return the name and shape of each sum."""
    return {
        "columns": (3, n_features),
        "fourier_fourier": (n_components * (n_components + 1) // 2,),
        "inputs_fourier": (1 + n_features, n_components),
        "inputs_inputs": (1 + n_features, 1 + n_features),
        "targets_fourier": (n_targets, n_components),
        "targets_inputs": (n_targets, 1 + n_features),
        "targets_squared": (n_targets,),
    }


def add_rows(sums: Sums, cosines: Array, Z: Array, Y: Array, weights: Array, sign: int) -> Sums:
    """Return the sums with a block of at most ``MOST_ROWS`` rows added or subtracted."""
    fourier = [(0, cosines)] if cosines.size else []
    inputs = _exact.digits(SHRINK * np.column_stack([np.ones(len(Z)), Z]), finest=-2)
    targets = _exact.digits(Y)
    heavy_inputs = _exact.weigh(inputs, weights)
    heavy_targets = _exact.weigh(targets, weights)
    factors = {
        "fourier_fourier": (_exact.weigh(fourier, weights), fourier, _triangle),
        "inputs_fourier": (heavy_inputs, fourier, _inner),
        "inputs_inputs": (heavy_inputs, inputs, _inner),
        "targets_fourier": (heavy_targets, fourier, _inner),
        "targets_inputs": (heavy_targets, inputs, _inner),
        "targets_squared": (heavy_targets, targets, _exact.column_dot),
    }
    return sums | {
        name: _exact.add(sums[name], _exact.product(*pair), sign) for name, pair in factors.items()
    }


def move_targets(sums: Sums, source: Array) -> Sums:
    """Return sums whose target ``j`` is the old target ``source[j]``, or new where that is -1."""
    moved = {}
    for name in PER_TARGET:
        low, limbs = sums[name]
        blank = np.zeros((len(limbs), 1, *limbs.shape[2:]), dtype=limbs.dtype)
        moved[name] = _exact.trim((low, np.concatenate([limbs, blank], axis=1)[:, source]))
    return sums | moved


def are_possible(sums: Sums, counts: Array) -> bool:
    """Return whether no count is negative, and nothing is left where no row is."""
    empty = counts == 0
    if (counts < 0).any() or any(sums[name][1][:, empty].any() for name in PER_TARGET):
        return False
    return not empty.all() or not any(limbs.any() for _, limbs in sums.values())


def input_moments(sums: Sums) -> Exact:
    """Return a multiple of the weighted sums of 1, z and z² for each scaled column."""
    low, limbs = sums["inputs_inputs"]
    first = limbs[:, 0, 1:]
    total = np.broadcast_to(limbs[:, 0, :1], first.shape)
    second = limbs.diagonal(axis1=1, axis2=2)[:, 1:]
    return low, np.stack([total, first, second], axis=1)


def part(number: Exact, index: Any) -> Exact:
    """Return ``number[index]``, without the limbs that only other entries need."""
    low, limbs = number
    return _exact.trim((low, limbs[:, *np.index_exp[index]]))


def target_totals(sums: Sums) -> Array:
    """Return the weighted sum of each target. For an indicator, that is its class's weight."""
    return _exact.to_float(part(sums["targets_inputs"], np.s_[:, 0])) / SHRINK


def least_squares(sums: Sums, centre: bool) -> Problem:
    """Round the sums to floats, for the features ``[fourier, inputs]``."""
    k, D = sums["targets_fourier"][1].shape[1:]
    d = sums["columns"][1].shape[2]
    total = float(_exact.to_float(part(sums["inputs_inputs"], np.s_[0, 0])))
    weight = total / SHRINK**2
    centre = centre and weight != 0
    fourier_gain, input_gain = gains(D, d)
    unit = input_gain / SHRINK

    # Each group's products with the constant input are its plain sums, times SHRINK.
    count = _exact.terms(part(sums["inputs_inputs"], np.s_[:1, 0]))
    fourier = _exact.terms(part(sums["inputs_fourier"], 0))
    inputs = _exact.terms(part(sums["inputs_inputs"], np.s_[:, :1]))
    targets = _exact.terms(part(sums["targets_inputs"], np.s_[:, :1]))

    def scatter(name: str, left: Terms, right: Terms) -> Array:
        """Centre before rounding: an offset of 1e9 would otherwise cancel every digit."""
        if not centre:
            return _exact.to_float(sums[name])
        whole = _exact.product(count, _exact.terms(sums[name]), _exact.multiply)
        means = _exact.product(left, right, _exact.multiply)
        blank = _exact.zeros(*sums[name][1].shape[1:])
        return _exact.to_float(_exact.add(_exact.add(blank, whole), means, -1)) / total

    feature_means = np.zeros(D + d)
    target_means = np.zeros(k)
    if centre:
        fourier_sums = _exact.to_float(part(sums["inputs_fourier"], 0))
        feature_means[:D] = fourier_gain * fourier_sums * SHRINK / total
        feature_means[D:] = input_gain * _ratios(sums, "inputs_inputs")[1:]
        target_means[:] = SHRINK * _ratios(sums, "targets_inputs")

    gram = np.zeros((D + d, D + d), order="F")
    if D:  # cosines are bounded, so they can be centred after rounding
        packed = _exact.to_float(sums["fourier_fourier"])
        packed *= fourier_gain**2
        packed = blas.dspr(D, -weight, feature_means[:D], packed, lower=1, overwrite_ap=1)
        gram[:D, :D] = lapack.dtpttr(D, packed, uplo="L")[0]
    gram[D:, :D] = scatter("inputs_fourier", inputs, fourier)[1:] * (unit * fourier_gain)
    input_row = _exact.terms(part(sums["inputs_inputs"], 0))
    gram[D:, D:] = scatter("inputs_inputs", inputs, input_row)[1:, 1:] * unit**2
    cross = np.hstack(
        [
            scatter("targets_fourier", targets, fourier) * fourier_gain,
            scatter("targets_inputs", targets, input_row)[:, 1:] * unit,
        ]
    )
    target_row = _exact.terms(part(sums["targets_inputs"], np.s_[:, 0]))
    squares = scatter("targets_squared", target_row, target_row).sum()
    return Problem(gram, cross.T, float(squares), weight, feature_means, target_means)


def _ratios(sums: Sums, name: str) -> Array:
    """Divide plain sums by the total weight, rounding once, so that a constant is its own mean."""
    total = _exact.to_integers(sums["inputs_inputs"], np.s_[:1, 0])[0]
    ratios = [value / total for value in _exact.to_integers(sums[name], np.s_[:, 0])]
    return np.ldexp(ratios, _exact.BITS * (sums[name][0] - sums["inputs_inputs"][0]))


def _inner(a: Array, b: Array) -> Array:
    return a.T @ b


def _triangle(a: Array, b: Array) -> Array:
    """Return the lower triangle of ``a.T @ b``, column by column."""
    square = blas.dsyrk(1.0, a.T, lower=1) if a is b else (b.T @ a).T
    return lapack.dtrttp(square, uplo="L")[0]
