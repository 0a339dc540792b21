"""Labels of any type, and their weights."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

import numpy as np
from sklearn.utils.validation import column_or_1d

from olkcore._base.checks import LARGEST, Array, check_number


def check_labels(y: Any, n_rows: int | None = None, name: str = "y") -> Array:
    """Return ``y`` as a vector of class labels, none of them missing or fractional."""
    if y is None:
        raise ValueError("A classifier requires y to be passed, but the target y is None.")
    if type(y) is not np.ndarray or y.ndim != 1:
        listed = y
        y = np.asarray(y)
        if y.dtype.kind == "U" and isinstance(listed, list | tuple):
            _check_objects(np.array(listed, dtype=object).ravel(), name)  # NumPy makes 1 into "1"
        y = column_or_1d(y, warn=True)
    if n_rows is not None and len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but {name} has {len(y)} labels.")
    if y.dtype.kind == "O":
        y = _check_objects(y, name)
    if y.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} holds complex numbers.")
    if y.dtype.kind == "f":
        bad = np.flatnonzero(~np.isfinite(y) | (y != np.rint(y)))
        if bad.size and np.isfinite(y[bad[0]]):
            raise ValueError(
                f"Unknown label type: continuous. {name} is {y[bad[0]]:g} in row {bad[0]}, "
                "but a class label must be a whole number or text."
            )
        if bad.size:
            what = "NaN" if np.isnan(y[bad[0]]) else "infinity"
            raise ValueError(f"{name} contains {what} in row {bad[0]}. Drop rows with no label.")
    return y


def merge_classes(known: Array | None, labels: Array) -> Array:
    """Return the sorted union of the ``known`` classes and ``labels``."""
    if known is None or not known.size:
        return np.unique(labels)
    new = np.unique(labels[class_codes(known, labels) < 0])
    if not new.size:
        return known
    if _is_text(known) != _is_text(new):
        raise ValueError(
            f"The label {new.tolist()[0]!r} is not of the same kind as the classes "
            f"{known.tolist()}. Use text or numbers throughout."
        )
    return np.union1d(known, new)


def class_codes(classes: Array, labels: Array) -> Array:
    """Return each label's index in the sorted ``classes``, or -1 where it has none."""
    if not classes.size or not labels.size or _is_text(classes) != _is_text(labels):
        return np.full(len(labels), -1, dtype=np.intp)
    if len(classes) == 2:  # two comparisons are far quicker than a search
        is_first = (labels == classes[:1]).view(np.int8)
        is_second = (labels == classes[1:]).view(np.int8)
        return (is_first + 2 * is_second - 1).astype(np.intp)
    codes = classes.searchsorted(labels)
    codes[classes.take(codes, mode="clip") != labels] = -1
    return codes


def check_declaration(given: Array, known: Array, *, is_closed: bool) -> None:
    """Refuse a ``classes=`` that drops a known class, or adds one to those declared before."""
    drops_a_class = (class_codes(given, known) < 0).any()
    if drops_a_class or (is_closed and len(given) > len(known)):
        raise ValueError(f"classes={given.tolist()} differs from the model's, {known.tolist()}.")


def undeclared_error(label: Any, row: int, declared: Array) -> ValueError:
    """Return the error for a label that ``classes=`` did not allow."""
    return ValueError(
        f"y has the label {label!r} in row {row}, which is not "
        f"among the declared classes {declared.tolist()}."
    )


def class_weights(class_weight: Any, classes: Array, *, complete: bool) -> Array:
    """Return one weight a class from a dictionary, or ones from None.

    A stream may yet bring a class that the dictionary names. When ``classes`` is
    ``complete``, such a key beside a class with no weight is taken for a slip.
    """
    if class_weight is None:
        return np.ones(len(classes))
    if not isinstance(class_weight, Mapping):
        raise ValueError(
            f"class_weight must be None or a dictionary from label to weight, not {class_weight!r}."
        )
    for label, weight in class_weight.items():
        check_number(f"class_weight[{label!r}]", weight, 0, LARGEST)
    names = classes.tolist()
    unknown = [label for label in class_weight if label not in names]
    if complete and unknown and any(name not in class_weight for name in names):
        raise ValueError(f"class_weight names {unknown[0]!r}, but the classes are {names}.")
    return np.array([class_weight.get(name, 1.0) for name in names], dtype=np.float64)


def n_problems(n_classes: int) -> int:
    """Count binary problems: one whose positive side is class 1, or one for each class."""
    return n_classes if n_classes > 2 else 1


def to_signs(codes: Array, n_classes: int) -> Array:
    """Return ±1 as int8, with a row for each class index and a column for each binary problem."""
    positive = np.arange(n_classes) if n_classes > 2 else np.ones(1, dtype=np.intp)
    is_positive = codes[:, None] == positive
    return is_positive.view(np.int8) * np.int8(2) - np.int8(1)


def squeeze(scores: Array) -> Array:
    """Shape a column for each binary problem as ``decision_function`` does: a lone one is flat."""
    return scores[..., 0] if scores.shape[-1] == 1 else scores


def choose(classes: Array, scores: Array) -> Array:
    """Return the label that each score, or row of scores, picks. Ties go to the first class."""
    if scores.ndim == 2:
        return classes[scores.argmax(axis=1)]
    return classes.take((scores > 0).astype(np.intp), mode="clip")  # one class: always that one


def _is_text(labels: Array) -> bool:
    return labels.dtype.kind in "USO"


def _check_objects(y: Array, name: str) -> Array:
    """Leave text as it is and give numbers a numeric type; refuse a mixture or a gap."""
    if all(isinstance(label, str) for label in y):
        return y
    for row, label in enumerate(y):
        if not isinstance(label, str | Real | np.bool_) or label != label:
            raise ValueError(
                f"{name} is {label!r} in row {row}, but a class label must be a whole number "
                "or text. Drop rows with no label."
            )
        if isinstance(label, str) != isinstance(y[0], str):
            raise ValueError(
                f"{name} mixes text and numbers: {y[0]!r}, and {label!r} in row {row}."
            )
    return np.array(y.tolist())
