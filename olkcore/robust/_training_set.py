"""From the caller's rows, labels and weights to what the solver sees, and back."""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import linalg, sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_random_state, gen_batches
from sklearn.utils.extmath import row_norms, safe_sparse_dot

from olkcore._base.checks import Array, check_choice, check_gamma, check_number
from olkcore._base.inputs import Rows, check_rows, check_weights, dense
from olkcore._base.labels import check_labels, class_weights, to_signs
from olkcore._base.memory import require_memory
from olkcore.robust._solver import MOST_FREE, Features, Gram

KERNELS = ("linear", "rbf", "poly", "precomputed")
#: Kernel values are computed this many at a time.
BLOCK = 1 << 21


class TrainingSet:
    """A checked training set without its rows of weight zero, and its kernel matrix plus one.

    ``model`` supplies the kernel parameters, and ``kept`` gives each row's place in ``X``.
    """

    def __init__(self, model: Any, X: Any, y: Any, sample_weight: Any) -> None:
        _check_parameters(model)
        self.tol = float(model.tol)
        self.max_iter = int(model.max_iter)
        self.all_rows = check_rows(X)
        labels = check_labels(y, self.all_rows.shape[0])
        weights = check_weights(sample_weight, len(labels), allow_all_zero=False)
        self.kept = np.flatnonzero(weights)
        self.classes, self.codes = np.unique(labels[self.kept], return_inverse=True)
        if len(self.classes) < 2:
            raise ValueError(
                f"y has only one class with any weight, {self.classes.tolist()[0]!r}. "
                "An SVM needs at least two classes."
            )
        self.sample_weights = weights[self.kept]
        self.weights = self.sample_weights * self._by_class(model.class_weight)[self.codes]
        if not self.weights.any():
            raise ValueError("Every class_weight is zero, so there is nothing to learn from.")
        #: A row of ±1 for each binary problem.
        self.signs = to_signs(self.codes, len(self.classes)).T.astype(np.float64, order="C")

        self.kernel = {
            "name": model.kernel,
            "degree": int(model.degree),
            "coef0": float(model.coef0),
            "gamma": 1.0,
        }
        self.landmarks: Array | None = None
        self.K = self._precomputed() if model.kernel == "precomputed" else self._computed(model)
        norms_differ = np.ptp(self.K.norms) > 1e-6 * self.K.norms.max()
        #: Whether a row can lie far from the rest in feature space.
        self.unbounded = model.kernel != "rbf" and norms_differ

    def costs(self, C: float) -> Array:
        """Return C times each row's weight, if the scores that they allow are finite."""
        reach = float(self.K.norms.max()) * float(self.weights.sum()) * C
        if not reach < 1e150:
            raise ValueError(
                f"C={C:g} is too large for these weights and kernel values. "
                "Lower C or rescale the features."
            )
        return C * self.weights

    def expansion(self, x: Array) -> tuple[Array, Array, Array]:
        """Turn the solver's variables, a row a function, into support, coefficients and offset."""
        if self.landmarks is None:
            used = np.flatnonzero(x.any(axis=0))
            coef = x.take(used, axis=1)  # row-major, as in a loaded model, so that sums round alike
            return self.kept[used], coef, x.sum(axis=1)
        w = x @ self.K.matrix
        return self.kept[self.landmarks], w[:, :-1] @ self.whitener.T, w[:, -1].copy()

    def vectors(self, support: Array) -> Rows:
        """Return the caller's rows that a prediction needs."""
        if self.kernel["name"] == "precomputed":
            return np.empty((0, 0))
        return self.all_rows[support]

    def _by_class(self, class_weight: Any) -> Array:
        if not isinstance(class_weight, str):
            return class_weights(class_weight, self.classes, complete=True)
        check_choice("class_weight, unless a dictionary,", class_weight, (None, "balanced"))
        totals = np.bincount(self.codes, self.sample_weights)
        return totals.mean() / totals

    def _precomputed(self) -> Gram:
        matrix = self.all_rows
        n = len(self.kept)
        if matrix.shape[0] != matrix.shape[1]:
            raise ValueError(f"A precomputed kernel must be square, but X is {matrix.shape}.")
        _require_gram(n, "Pass the rows themselves, with n_components=500, say.")
        K = np.empty((n, n))
        slack = 1e-4 * np.abs(matrix.diagonal()).max()
        for part in _batches(n, matrix.shape[1]):
            K[part] = dense(matrix[self.kept[part]])[:, self.kept] + 1
            done = slice(part.stop)
            uneven = np.abs(K[part, done] - K[done, part].T) > slack
            if uneven.any():
                i, j = self.kept[np.argwhere(uneven)[0] + [part.start, 0]]
                raise ValueError(
                    f"A precomputed kernel must be symmetric, but X[{i}, {j}] is "
                    f"{matrix[i, j]:g} and X[{j}, {i}] is {matrix[j, i]:g}."
                )
            K[part, done] = (K[part, done] + K[done, part].T) / 2  # evens out rounding
            K[done, part] = K[part, done].T
        return Gram(K)

    def _computed(self, model: Any) -> Gram | Features:
        rows = self.all_rows
        if len(self.kept) < rows.shape[0]:
            rows = rows[self.kept]
        n, d = rows.shape
        if n * d <= 8 * BLOCK:
            rows = dense(rows)
        self.kernel["gamma"] = _gamma(model.gamma, rows, self.sample_weights)
        if model.kernel == "linear" and 2 * d <= n and d <= 1000:
            return _own_columns(rows)
        if model.n_components is not None:
            return self._nystrom(rows, min(model.n_components, n), model.random_state)
        _require_gram(n, "Set n_components=500, say, to use Nyström features instead.")
        K = np.empty((n, n))
        for part in _batches(n, n):
            np.add(_kernel(self.kernel, rows[part], rows), 1, out=K[part])
        return Gram(K)

    def _nystrom(self, rows: Rows, n_landmarks: int, random_state: Any) -> Features:
        n = rows.shape[0]
        _require_features(n, n_landmarks, "Lower n_components.")
        chosen = check_random_state(random_state).choice(n, n_landmarks, replace=False)
        self.landmarks = np.sort(chosen)
        basis = rows[self.landmarks]
        values, vectors = linalg.eigh(_kernel(self.kernel, basis, basis))
        useful = values > 1e-12 * np.abs(values).max()
        self.whitener = vectors[:, useful] / np.sqrt(values[useful])
        width = int(useful.sum())
        features = np.ones((n, width + 1))
        for part in _batches(n, max(width, 8)):
            features[part, :-1] = _kernel(self.kernel, rows[part], basis) @ self.whitener
        return Features(features)


def scores(
    kernel: dict[str, Any], rows: Rows, support: Array, vectors: Rows, coef: Array, offset: Array
) -> Array:
    """Evaluate kernel expansions on checked rows, giving a column for each row of ``coef``."""
    result = np.tile(offset, (rows.shape[0], 1))
    if kernel["name"] == "linear":
        return result + rows @ (coef @ vectors).T
    if not len(support):
        return result
    for part in _batches(len(result), len(support)):
        if kernel["name"] == "precomputed":
            values = rows[part][:, support]
        else:
            values = _kernel(kernel, rows[part], vectors)
        result[part] += values @ coef.T
    return result


def check_loss(theta: Any, s: Any) -> None:
    """Require ``0 <= theta <= 1`` and ``s <= 0``, where ``s`` may be minus infinity."""
    check_number("theta", theta, 0, 1)
    if not (isinstance(s, float | np.floating) and s == -np.inf):
        check_number("s", s, high=0)


def warn_unconverged() -> None:
    warnings.warn(
        "The solver reached its cap on steps, or the limit of floating-point precision, before "
        "it converged. Scale the features, lower C, or raise max_iter or tol.",
        ConvergenceWarning,
        stacklevel=3,
    )


def _check_parameters(model: Any) -> None:
    check_choice("kernel", model.kernel, KERNELS)
    check_gamma(model.gamma, ("scale", "auto"), above=False)
    check_number("degree", model.degree, 0, integer=True)
    check_number("coef0", model.coef0)
    check_number("tol", model.tol, 0, above=True)
    check_number("max_iter", model.max_iter, -1, integer=True)
    if model.max_iter == 0:
        raise ValueError("max_iter must be positive, or -1 for the built-in cap, not 0.")
    check_random_state(model.random_state)
    if model.n_components is not None:
        check_number("n_components", model.n_components, 1, integer=True)


def _require_gram(n: int, remedy: str) -> None:
    size = 8.0 * (n**2 + 4 * min(n, MOST_FREE) ** 2)
    require_memory(size, f"The kernel matrix of {n:,} rows", remedy)


def _require_features(n: int, width: int, remedy: str) -> None:
    size = 8.0 * (width + 1) * (n + 4 * width)
    require_memory(size, f"{width:,} features for {n:,} rows", remedy)


def _own_columns(rows: Rows) -> Features:
    """Return the linear kernel's features, which are the columns and a constant."""
    n, d = rows.shape
    _require_features(n, d, "Use fewer rows.")
    features = np.ones((n, d + 1))
    for part in _batches(n, d):
        features[part, :-1] = dense(rows[part])
    return Features(features)


def _batches(n_rows: int, width: int) -> Iterator[slice]:
    return gen_batches(n_rows, max(1, BLOCK // width))


def _gamma(gamma: Any, rows: Rows, weights: Array) -> float:
    """Resolve gamma as ``SVC`` does, except that the variance respects the sample weights."""
    d = rows.shape[1]
    if gamma == "auto":
        return 1 / d
    if gamma != "scale":
        return float(gamma)
    share = weights / weights.sum()
    mean = share @ rows.sum(axis=1) / d
    if sparse.issparse(rows):
        spread = share @ row_norms(rows, squared=True) - d * mean**2
    else:
        parts = _batches(len(rows), d)
        spread = sum(share[part] @ row_norms(rows[part] - mean, squared=True) for part in parts)
    varies = spread > max(1e-300, 1e-28 * d * mean**2)  # by more than rounding
    return float(1 / spread) if varies else 1.0


def _kernel(kernel: dict[str, Any], A: Rows, B: Rows) -> Array:
    """Return the kernel's value for each row of ``A`` and each row of ``B``."""
    name, gamma = kernel["name"], kernel["gamma"]
    if name == "rbf" and not (sparse.issparse(A) and sparse.issparse(B)):
        centre = B.mean(axis=0)  # a large offset would swamp the distances
        if centre @ centre * gamma > 100:
            A, B = dense(A) - centre, dense(B) - centre
    values = safe_sparse_dot(A, B.T, dense_output=True)
    with np.errstate(over="ignore"):
        if name == "rbf":
            values *= 2
            values -= row_norms(A, squared=True)[:, None]
            values -= row_norms(B, squared=True)
            np.minimum(values, 0, out=values)
            values *= gamma
            return np.exp(values, out=values)
        if name == "poly":
            values = (gamma * values + kernel["coef0"]) ** kernel["degree"]
    if not np.abs(values).max() < 1e250:
        raise ValueError(f"The {name} kernel overflows. Rescale the features, or lower the degree.")
    return values
