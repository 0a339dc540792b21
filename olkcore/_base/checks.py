"""Checks that need only NumPy, so that code in the page can use them."""

import math
from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]

#: Larger magnitudes are refused, so that sums of squares and of products stay finite.
LARGEST = 1e100


def check_number(
    name: str,
    value: Any,
    low: float = -math.inf,
    high: float = math.inf,
    *,
    above: bool = False,
    integer: bool = False,
) -> None:
    """Require a finite number from ``low`` to ``high``; ``above`` excludes ``low`` itself."""
    plain = type(value) is int or (type(value) is float and not integer)  # skips the slow test
    numeric = plain or (
        isinstance(value, Integral if integer else Real) and type(value) is not bool
    )
    if numeric and abs(value) < math.inf and low <= value <= high and not (above and value == low):
        return
    limits = []
    if low > -math.inf:
        limits.append(f"> {low:g}" if above else f">= {low:g}")
    if high < math.inf:
        limits.append(f"<= {high:g}")
    kind = "an integer" if integer else "a finite number"
    wanted = f"{kind} {' and '.join(limits)}".strip()
    raise ValueError(f"{name} must be {wanted}, not {value!r}.")


def check_choice(name: str, value: Any, choices: Sequence[Any]) -> None:
    """Require one of ``choices``."""
    if not (np.isscalar(value) or value is None) or value not in choices:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, choices))}, not {value!r}.")


def check_gamma(
    gamma: Any,
    words: Sequence[str] = ("auto",),
    *,
    low: float = 0.0,
    high: float = math.inf,
    above: bool = True,
) -> None:
    """Require a kernel coefficient: one of ``words``, or a number as in :func:`check_number`."""
    if not isinstance(gamma, str):
        check_number("gamma", gamma, low, high, above=above)
    elif gamma not in words:
        raise ValueError(f"gamma must be {', '.join(map(repr, words))} or a number, not {gamma!r}.")


def check_signs(y: Any) -> None:
    """Require a label, or an array of labels, to be -1 or +1."""
    if isinstance(y, int | float | np.integer) and y in (-1, 1):  # spares a loop NumPy's overhead
        return
    y = np.asarray(y)
    wrong = (y != 1) & (y != -1)
    if wrong.any():
        place = np.argwhere(wrong)[0].tolist()
        name = f"y{place}" if place else "y"
        raise ValueError(
            f"y must hold -1 or +1, but {name} is {y.item(*place)!r}. "
            "Convert two classes with np.where(y == positive_class, 1, -1)."
        )


def check_examples(X: Any, y: Any) -> tuple[Array, Array]:
    """Return finite dense rows and their labels, which must be ±1, as float64 arrays."""
    X = np.asarray(X.toarray() if hasattr(X, "toarray") else X, dtype=np.float64)
    if X.ndim != 2 or not X.size:
        raise ValueError(f"X must be a matrix with a row for each example, not of shape {X.shape}.")
    if not np.isfinite(X).all():
        row, column = np.argwhere(~np.isfinite(X))[0]
        raise ValueError(f"X has NaN or infinity in row {row}, column {column}.")
    y = np.asarray(y)
    if y.shape != (len(X),):
        raise ValueError(f"y must hold -1 or +1 for each of the {len(X)} rows of X.")
    check_signs(y)
    return X, y.astype(np.float64)
