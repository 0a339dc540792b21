"""All that tells a regressor from a classifier: how ``y`` becomes the targets that are summed."""

import warnings
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.utils.validation import column_or_1d

from olkcore._base.checks import LARGEST, Array
from olkcore._base.estimator import Saved
from olkcore._base.labels import (
    check_declaration,
    check_labels,
    class_codes,
    class_weights,
    merge_classes,
    n_problems,
    undeclared_error,
)
from olkcore.gibbs import _sums
from olkcore.gibbs._batch import Batch
from olkcore.gibbs._ledger import UnknownRowError
from olkcore.gibbs._scale import ScaleWarning
from olkcore.gibbs.digest import spell

#: Targets are rounded to about 1e-120, so below this they keep fewer than ten digits.
SMALLEST_TARGET = 1e-110


class Quantity:
    """One target, which is ``y`` itself. :class:`Classes` describes each method."""

    labels = np.zeros(1)
    class_weight = None

    def check(self, y: Any, weights: Array) -> tuple[Array, Array]:
        return _check_numbers(y, len(weights)), weights

    def note(self, y: Array) -> frozenset[Any]:
        return frozenset([max(y.max(), -y.min())])

    def review(self, seen: frozenset[Any], whole: bool) -> None:
        if 0 < max(seen) < SMALLEST_TARGET:
            warnings.warn(
                f"The largest target is {max(seen):g}, but targets are rounded to about 1e-120. "
                "Rescale y.",
                ScaleWarning,
                stacklevel=5,
            )

    def tokens(self, y: Array) -> list[bytes]:
        return (y + 0.0).astype("<f8").view("V8").tolist()

    def matrix(self, y: Array, rows: Array) -> tuple[Array, Array]:
        return y[:, None], np.array([len(y)])

    def including(self, batch: Batch) -> Self:
        return self

    def merged(self, other: Any) -> Self:
        return self

    def keeping(self, kept: Array) -> Self:
        return self

    def credibility(self, sums: _sums.Sums, counts: Array) -> float:
        return 1.0

    def contrast(self, values: Array) -> Array:
        return values

    def coefficients(self, weights: Array) -> Array:
        return weights[..., 0, :]

    def saved(self) -> Saved:
        return {}


@dataclass(frozen=True, eq=False)
class Classes:
    """One target for each class that has rows: its 0/1 indicator."""

    class_weight: dict[Any, float]
    labels: Array = field(default_factory=lambda: np.empty(0))  # sorted
    declared: Array | None = None  # the labels that ``classes=`` allows

    def check(self, y: Any, weights: Array) -> tuple[Array, Array]:
        """Return the checked ``y``, and the weights after any class weights."""
        y = check_labels(y, len(weights))
        if not self.class_weight:
            return y, weights
        labels, codes = np.unique(y, return_inverse=True)
        return y, weights * class_weights(self.class_weight, labels, complete=False)[codes]

    def note(self, y: Array) -> frozenset[Any]:
        """Return what :meth:`review` needs to know of a batch."""
        if not self.class_weight:
            return frozenset()
        return frozenset(np.unique(y).tolist())

    def review(self, seen: frozenset[Any], whole: bool) -> None:
        """Check the rows that start a model, which may be the ``whole`` of its data."""
        class_weights(self.class_weight, np.array(sorted(seen)), complete=whole)

    def tokens(self, y: Array) -> list[bytes]:
        """Spell each of ``y`` for the ledger."""
        labels = y.tolist()
        spelt = {label: spell(label) for label in set(labels)}
        return [spelt[label] for label in labels]

    def matrix(self, y: Array, rows: Array) -> tuple[Array, Array]:
        """Return the targets of the block at ``rows``, and how many rows each of them counts."""
        codes = class_codes(self.labels, y)
        if codes.min() < 0:  # a row to be forgotten: learning includes its class first
            raise UnknownRowError(int(rows[codes.argmin()]))
        indicators = codes[:, None] == np.arange(len(self.labels))
        return indicators, indicators.sum(axis=0)

    def including(self, batch: Batch) -> Self:
        """Return the targets that learning a batch calls for."""
        classes = self
        for rows in batch.positions():
            y = batch.y[rows]
            if self.declared is not None and (stray := class_codes(self.declared, y) < 0).any():
                raise undeclared_error(y[stray].item(0), rows[stray][0], self.declared)
            classes = classes._with_labels(y)
        return classes

    def merged(self, other: Any) -> Self:
        """Return the targets of two models together."""
        if self.declared is not None and (class_codes(self.declared, other.labels) < 0).any():
            raise ValueError(
                f"The other model has the classes {other.labels.tolist()}, but this one "
                f"declared {self.declared.tolist()}."
            )
        return self._with_labels(other.labels)

    def keeping(self, kept: Array) -> Self:
        """Return the targets without those whose last row has gone."""
        if kept.all():
            return self
        return replace(self, labels=_plain(self.labels[kept]))

    def credibility(self, sums: _sums.Sums, counts: Array) -> float:
        """Return how many rows a unit of weight stands for, in the evidence."""
        # Where a class's rows weigh less than 1, the weights cannot be counts. Taken for counts,
        # they would make the noise look so small that the light rows were fitted after all.
        lightest = (_sums.target_totals(sums) / counts).min(initial=1.0)
        return max(lightest, 0.0)

    def contrast(self, values: Array) -> Array:
        """Turn a last axis over the targets into one over the binary problems."""
        if n_problems(len(self.labels)) > 1:
            return values
        return values[..., -1:] - values[..., :1]  # a lone class scores zero

    def coefficients(self, weights: Array) -> Array:
        """Lay out an array (..., targets, features) as scikit-learn lays out ``coef_``."""
        return self.contrast(weights.swapaxes(-1, -2)).swapaxes(-1, -2)

    def saved(self) -> Saved:
        """Return the fields under their keys in a model file."""
        return {
            "classes_": self.labels,
            "_declared": self.declared,
            "_class_weight": self.class_weight,
        }

    def declaring(self, classes: Any) -> Self:
        """Return targets that allow only these labels from now on."""
        given = _plain(np.unique(check_labels(classes, name="classes")))
        known = self.labels if self.declared is None else self.declared
        check_declaration(given, known, is_closed=self.declared is not None)
        return replace(self, declared=given)

    def _with_labels(self, y: Array) -> Self:
        """Add any new labels, spelt as the known ones are."""
        known = self.labels
        new = np.unique(y[class_codes(known, y) < 0])
        if not new.size:
            return self
        labels = merge_classes(known, new)
        if known.size and known.dtype.kind in "biuf":
            with np.errstate(invalid="ignore"):
                respelt = new.astype(known.dtype)
            if respelt.tolist() != new.tolist():
                raise ValueError(
                    f"The labels {new.tolist()} are not of the same kind as the classes "
                    f"{known.tolist()}. Use one type of label throughout."
                )
            labels = np.union1d(known, respelt)
        return replace(self, labels=_plain(labels))


Targets: TypeAlias = Quantity | Classes


def _plain(labels: Array) -> Array:
    """Rebuild labels from their values, so that the type keeps no trace of a long one."""
    if labels.size and labels.dtype.kind in "uMm" and labels.dtype.itemsize == 8:
        return labels
    return np.array(labels.tolist())


def _check_numbers(y: Any, n_rows: int) -> Array:
    """Return ``y`` as a vector of finite float64 targets."""
    if y is None:
        raise ValueError("A regressor requires y to be passed, but the target y is None.")
    if type(y) is not np.ndarray or y.ndim != 1 or y.dtype != np.float64:
        y = column_or_1d(y, warn=True)
        try:
            y = y.astype(np.float64)
        except (TypeError, ValueError) as error:
            raise ValueError(f"y must hold numbers: {error}.") from None
    if len(y) != n_rows:
        raise ValueError(f"X has {n_rows} rows, but y has {len(y)} targets.")
    if not -LARGEST <= y.min() <= y.max() <= LARGEST:
        row = int(np.argmin(np.abs(y) <= LARGEST))
        value = f"{y[row]:g}".replace("nan", "NaN").replace("inf", "infinity")
        raise ValueError(
            f"y contains {value} in row {row}. A target must be a number within ±{LARGEST:g}."
        )
    return y
