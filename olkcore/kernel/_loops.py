"""Compiled loops for random Fourier features. They check nothing: the callers do."""

import math
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import float64
from numba.extending import intrinsic

from olkcore._base.checks import LARGEST, Array
from olkcore._base.jit import jit

# Taylor coefficients of sin(πr)/r and cos(πr) in powers of r², highest first.
_SERIES = [(-1) ** (k // 2) * math.pi**k / math.factorial(k) for k in range(20, -1, -1)]
_SINE = np.array(_SERIES[1::2])
_COSINE = np.array(_SERIES[::2])

#: The polynomial's error grows with the phase. Beyond this size it would pass 2e-10.
FAR = 1e6

Four: TypeAlias = tuple[float, float, float, float]


@intrinsic
def _muladd(context: Any, a: Any, b: Any, c: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        double = arguments[0].type
        kind = ir.FunctionType(double, [double] * 3)
        function = builder.module.declare_intrinsic("llvm.fmuladd", [double], kind)
        return builder.call(function, arguments)

    return float64(float64, float64, float64), generate


@jit
def muladd(a: float, b: float, c: float) -> float:
    """Return ``a * b + c``, in one instruction where the processor has it."""
    return _muladd(a, b, c)  # type: ignore[call-arg]  # numba supplies the context


@jit
def sincos(phase: Array, cos: Array, sin: Array) -> None:
    """Write the cosine and sine of each phase. The three vectors must not overlap.

    The main loop has no branch and no call, so it vectorises. It drops whole turns, leaving
    r in [-1/2, 1/2], sums the series of the half angle πr, and doubles the angle. The rare
    phase beyond ``FAR`` is redone by the C library, and an infinite one counts as zero.
    """
    far = 0
    for j in range(len(phase)):
        turns = phase[j] * (0.5 / math.pi)
        r = turns - np.rint(turns)
        square = r * r
        a = _SINE[0]
        b = muladd(_COSINE[0], square, _COSINE[1])
        for k in range(1, 10):
            a = muladd(a, square, _SINE[k])
            b = muladd(b, square, _COSINE[k + 1])
        a *= r
        cos[j] = 1.0 - 2.0 * a * a
        sin[j] = 2.0 * a * b
        far += abs(phase[j]) > FAR
    if far:
        for j in range(len(phase)):
            if abs(phase[j]) > FAR:
                angle = phase[j] if math.isfinite(phase[j]) else 0.0
                cos[j] = math.cos(angle)
                sin[j] = math.sin(angle)


@jit
def _add_four(total: float, x: Four, f: Four) -> float:
    return muladd(x[3], f[3], muladd(x[2], f[2], muladd(x[1], f[1], muladd(x[0], f[0], total))))


@jit
def _four(X: Array, t: int, i: int) -> Four:
    return X[t, i], X[t, i + 1], X[t, i + 2], X[t, i + 3]


@jit
def project_dense(X: Array, frequencies: Array, out: Array) -> None:
    """Write ``X @ frequencies``, each row with the same bits whatever its batch or storage.

    BLAS gives no such promise, and learning a width can magnify a difference in the last bit.
    Here every sum takes its terms in column order, where a zero changes nothing.
    """
    n_rows, d = X.shape
    tiled_rows = n_rows - n_rows % 4
    tiled_columns = d - d % 4
    out[:] = 0.0
    for t in range(0, tiled_rows, 4):  # 4 by 4 tiles reuse each number that is loaded
        for i in range(0, tiled_columns, 4):
            a, b = _four(X, t, i), _four(X, t + 1, i)
            c, e = _four(X, t + 2, i), _four(X, t + 3, i)
            p, q, r, s = out[t], out[t + 1], out[t + 2], out[t + 3]
            f0, f1 = frequencies[i], frequencies[i + 1]
            f2, f3 = frequencies[i + 2], frequencies[i + 3]
            for j in range(len(p)):
                f = f0[j], f1[j], f2[j], f3[j]
                p[j], q[j] = _add_four(p[j], a, f), _add_four(q[j], b, f)
                r[j], s[j] = _add_four(r[j], c, f), _add_four(s[j], e, f)
    for t in range(n_rows):
        for i in range(tiled_columns if t < tiled_rows else 0, d):
            value = X[t, i]
            for j in range(out.shape[1]):
                out[t, j] = muladd(value, frequencies[i, j], out[t, j])


@jit
def project_sparse(
    data: Array, indices: Array, indptr: Array, frequencies: Array, out: Array
) -> None:
    """Do the work of :func:`project_dense` for the sorted CSR rows that ``indptr`` delimits."""
    out[:] = 0.0
    for t in range(len(out)):
        for at in range(indptr[t], indptr[t + 1]):
            value = data[at]
            row = frequencies[indices[at]]
            for j in range(len(row)):
                out[t, j] = muladd(value, row[j], out[t, j])


@jit
def _waves(projection: Array, nu: float, odd: bool, phase: Array, waves: Array) -> None:
    """Write the cosines and then the sines of ``nu * projection``; ``phase`` is scratch space.

    With an odd number of features the last cosine has no partner, and is delayed by π/4.
    """
    m = len(projection)
    for j in range(m):
        phase[j] = nu * projection[j]
    if odd:
        phase[m - 1] -= math.pi / 4
    sincos(phase, waves[:m], waves[m:])


@jit
def _dot(w: Array, waves: Array) -> float:
    total = 0.0
    for j in range(len(w)):
        total += w[j] * waves[j]
    return total


@jit
def _slope(w: Array, waves: Array, projection: Array) -> float:
    """Return the derivative of ``_dot(w, waves)`` with respect to the inverse width."""
    m = len(projection)
    pairs = len(w) // 2
    w_sin = w[m:]
    sin = waves[m:]
    total = 0.0
    for j in range(pairs):
        total += (w_sin[j] * waves[j] - w[j] * sin[j]) * projection[j]
    if pairs < m:
        total -= w[pairs] * sin[pairs] * projection[pairs]
    return total


@jit
def feature_rows(projections: Array, nu: float, out: Array) -> None:
    """Write the Fourier features of each projected row."""
    m = projections.shape[1]
    n_components = out.shape[1]
    phase = np.empty(m)
    waves = np.empty(2 * m)
    scale = math.sqrt(2 / n_components)
    for t in range(len(out)):
        _waves(projections[t], nu, n_components < 2 * m, phase, waves)
        for j in range(n_components):
            out[t, j] = scale * waves[j]


@jit
def oks_scores(projections: Array, coef: Array, nu: Array, scores: Array) -> None:
    """Write each projected row's score in each binary problem."""
    m = projections.shape[1]
    n_components = coef.shape[1]
    phase = np.empty(m)
    waves = np.empty(2 * m)
    scale = math.sqrt(2 / n_components)
    for t in range(len(scores)):
        for k in range(len(nu)):
            if k == 0 or nu[k] != nu[k - 1]:
                _waves(projections[t], nu[k], n_components < 2 * m, phase, waves)
            scores[t, k] = scale * _dot(coef[k], waves)


@jit
def oks_rounds(
    projections: Array,
    signs: Array,
    weights: Array,
    eta: float,
    eta_nu: float,
    coef: Array,
    nu: Array,
    scores: Array,
    record: Array,
) -> None:
    """Repeat ``theory.oks_step`` in place on ``coef`` and ``nu``, which have a row a problem.

    Unless ``record`` is empty, its row t receives the first problem's inverse width, the
    loss's derivative with respect to it, and the norm of the weights, all before the step.
    """
    m = projections.shape[1]
    n_components = coef.shape[1]
    phase = np.empty(m)
    waves = np.empty(2 * m)
    scale = math.sqrt(2 / n_components)
    for t in range(len(scores)):
        projection = projections[t]
        waves_nu = math.nan
        for k in range(len(nu)):
            w = coef[k]
            y = signs[t, k]
            if nu[k] != waves_nu:  # problems with one width share their features
                waves_nu = nu[k]
                _waves(projection, waves_nu, n_components < 2 * m, phase, waves)
            scores[t, k] = scale * _dot(w, waves)
            active = weights[t] > 0.0 and y * scores[t, k] < 1.0
            pull = y * weights[t] * scale
            gradient = -pull * _slope(w, waves, projection) if active else 0.0
            if k == 0 and len(record):
                record[t, 0] = nu[k]
                record[t, 1] = gradient
                record[t, 2] = math.sqrt(_dot(w, w))
            if active:
                moved = nu[k] - eta_nu * gradient
                if abs(moved) <= LARGEST:  # a step that would overflow is not taken
                    nu[k] = moved
                step = eta * pull
                for j in range(n_components):
                    w[j] += step * waves[j]
