"""Checks of rows, weights and seeds. None of them changes an estimator or an argument."""

import math
from numbers import Real
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_array, validate_data

from olkcore._base.checks import LARGEST, Array, seed_error

Rows: TypeAlias = Any  # a C-ordered float64 array, or a canonical float64 CSR array


def generator(random_state: Any) -> Any:
    """Return a Generator as it is, and anything else as scikit-learn would read it."""
    if isinstance(random_state, np.random.Generator):
        return random_state
    try:
        return check_random_state(random_state)
    except ValueError:
        raise seed_error(random_state) from None


def check_rows(
    X: Any, fitted: BaseEstimator | None = None, *, allow_nan: bool = False, name: str = "X"
) -> Rows:
    """Return ``X`` as float64 rows, dense or CSR, that are safe to give to a compiled loop.

    With ``fitted``, the columns must be those that the estimator remembers. The result
    may share memory with ``X``, so it must not be written to.
    """
    if fitted is not None and hasattr(X, "columns"):
        validate_data(fitted, X, reset=False, skip_check_array=True)  # names before values
    if type(X) is np.ndarray and X.ndim == 2 and X.size and X.dtype == np.float64:
        rows = np.ascontiguousarray(X)
    else:
        rows = _convert(X, name)
    _check_values(rows, X, allow_nan, name)
    if fitted is None:
        if hasattr(X, "columns"):  # names of mixed types fail here, on a throwaway estimator
            validate_data(BaseEstimator(), X, skip_check_array=True)
    elif not hasattr(X, "columns") and (
        rows.shape[1] != fitted.n_features_in_ or hasattr(fitted, "feature_names_in_")
    ):
        validate_data(fitted, rows, reset=False, skip_check_array=True)
    return rows


def remember_columns(estimator: BaseEstimator, X: Any) -> None:
    """Set ``n_features_in_`` and ``feature_names_in_``. Call it once every check has passed."""
    validate_data(estimator, X if hasattr(X, "shape") else np.asarray(X), skip_check_array=True)


def column_attributes(X: Any) -> dict[str, Any]:
    """Return ``n_features_in_``, and ``feature_names_in_`` if the columns have names."""
    blank = BaseEstimator()
    remember_columns(blank, X)
    return vars(blank)


def dense(rows: Rows) -> Array:
    """Return checked rows as a dense array."""
    return rows if isinstance(rows, np.ndarray) else rows.toarray()


def check_weights(sample_weight: Any, n_rows: int, *, allow_all_zero: bool = True) -> Array:
    """Return one finite, non-negative float64 weight a row, as a new array."""
    if sample_weight is None:
        return np.ones(n_rows)
    weights = np.array(sample_weight, dtype=np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but X has {n_rows} rows.")
    bad = np.flatnonzero(~((weights >= 0) & (weights <= LARGEST)))
    if bad.size:
        raise ValueError(
            f"sample_weight is {_spell(weights[bad[0]])} in row {bad[0]}. "
            f"A weight must be a number from 0 to {LARGEST:g}."
        )
    if not allow_all_zero and not weights.any():
        raise ValueError("Every sample_weight is zero, so there is nothing to learn from.")
    return weights


def _convert(X: Any, name: str) -> Rows:
    if _is_pandas(X):
        dtypes = X.dtypes.tolist()
        if _casts_wrongly(X, dtypes):
            _check_cells(X, name)
        if _omits_other_than_zero(dtypes):
            X = X.sparse.to_dense()
    try:
        rows = check_array(
            X,
            accept_sparse="csr",
            dtype=np.float64,
            order="C",
            ensure_all_finite=False,
            input_name=name,
        )
    except (TypeError, ValueError, OverflowError):
        if hasattr(X, "columns"):
            _check_cells(X, name)
        raise
    if not sparse.issparse(rows):
        return rows
    rows = sparse.csr_array((rows.data, rows.indices, rows.indptr), shape=rows.shape)
    rows.check_format(full_check=True)  # compiled loops trust the indices
    if not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows


def _is_pandas(X: Any) -> bool:
    return hasattr(X, "columns") and hasattr(X, "iloc")


def _column_names(frame: Any) -> list[Any]:
    if hasattr(type(frame), "column_names"):  # an Arrow table, whose ``columns`` are the values
        return frame.column_names
    return list(frame.columns)


def _omits_other_than_zero(dtypes: list[Any]) -> bool:
    """Say whether these are the types of a sparse frame that no sparse matrix can stand for."""
    if not all(hasattr(dtype, "fill_value") for dtype in dtypes):
        return False
    omitted = [dtype.fill_value for dtype in dtypes]
    return not all(isinstance(value, Real) and value == 0 for value in omitted)


def _casts_wrongly(frame: Any, dtypes: list[Any]) -> bool:
    """Say whether pandas might drop an imaginary part, or read a missing date as -2**63."""
    for place, dtype in enumerate(dtypes):
        if dtype.kind == "c" or (dtype.kind in "mM" and frame.iloc[:, place].hasnans):
            return True
    return False


def _check_cells(frame: Any, name: str) -> None:
    """Name the first cell of a data frame that is neither a number nor None."""
    if _is_pandas(frame):
        columns = frame.items()
    else:
        columns = ((column, np.asarray(frame[column])) for column in _column_names(frame))
    for column, values in columns:
        if values.dtype.kind in "biuf":
            continue
        for row, value in enumerate(values.astype(object)):
            try:
                float(0 if value is None else value)
            except (TypeError, ValueError, OverflowError):
                raise ValueError(
                    f"{name} has {value!r:.60} in row {row}, column {column!r}, which cannot be "
                    "read as a number. Convert the column to numbers, or drop it. For text and "
                    "dates, olkcore.read_table(frame) makes the features."
                ) from None


def _check_values(rows: Rows, X: Any, allow_nan: bool, name: str) -> None:
    is_dense = isinstance(rows, np.ndarray)
    values = rows.reshape(-1) if is_dense else rows.data
    if np.vdot(values, values) <= LARGEST**2:  # one fast pass clears nearly every input
        return
    step = 1 << 20
    for start in range(0, values.size, step):
        size = np.abs(values[start : start + step])
        bad = np.flatnonzero(size > LARGEST if allow_nan else ~(size <= LARGEST))
        if not bad.size:
            continue
        at = start + int(bad[0])
        if is_dense:
            row, column = divmod(at, rows.shape[1])
        else:
            row = int(np.searchsorted(rows.indptr, at, "right")) - 1
            column = int(rows.indices[at])
        if hasattr(X, "columns"):
            column = _column_names(X)[column]
        remedy = "Replace the value or drop the row."
        if np.isfinite(values[at]):
            remedy = f"Rescale values beyond ±{LARGEST:g}."
        raise ValueError(
            f"{name} has {_spell(values[at])} in row {row}, column {column!r}. {remedy}"
        )


def _spell(value: float) -> str:
    return "NaN" if math.isnan(value) else f"{value:g}".replace("inf", "infinity")
