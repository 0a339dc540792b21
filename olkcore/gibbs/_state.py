"""All that a Gaussian Gibbs model has learnt, as one value that depends only on its rows."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.estimator import Saved
from olkcore._base.labels import class_codes
from olkcore._base.memory import require_memory
from olkcore.gibbs import _exact, _ledger, _scale, _sums
from olkcore.gibbs._batch import BLOCK, Batch
from olkcore.gibbs._exact import Exact
from olkcore.gibbs._features import Features
from olkcore.gibbs._targets import Targets


@dataclass(frozen=True, eq=False)
class State:
    """Exact sums over rows. Each change returns a new state, and writes to no array."""

    features: Features
    targets: Targets
    sums: _sums.Sums
    counts: Array  # how many rows each target has: all of them, or those of each class
    ledger: _ledger.Ledger | None

    @classmethod
    def empty(cls, features: Features, targets: Targets, ledger: bool) -> Self:
        """Return the state that holds no rows."""
        d, D = features.frequencies.shape
        k = len(targets.labels)
        sums = {name: _exact.zeros(*shape) for name, shape in _sums.shapes(D, d, k).items()}
        return cls(features, targets, sums, np.zeros(k, dtype=np.int64), b"" if ledger else None)

    def plus(self, batch: Batch, moments: Exact | None = None) -> Self:
        """Return the state that holds a batch too. Give its column ``moments`` if known."""
        return self._with_targets(self.targets.including(batch))._changed(batch, 1, moments)

    def minus(self, batch: Batch) -> Self:
        """Return the state without a batch, or refuse rows that it cannot have held."""
        state = self._changed(batch, -1)
        if not _sums.are_possible(state.sums, state.counts):
            raise ValueError(
                "The model cannot have learnt all of these rows, and with ledger=False it cannot "
                "tell which is wrong. Nothing has changed."
            )
        return state._with_targets(state.targets.keeping(state.counts > 0))

    def merged(self, other: Self) -> Self:
        """Return the state that holds the rows of both. They must have the same features."""
        targets = self.targets.merged(other.targets)
        a = self._with_targets(targets)
        b = other._with_targets(targets)
        sums = {name: _exact.join(a.sums[name], b.sums[name]) for name in a.sums}
        ledger = None
        if a.ledger is not None and b.ledger is not None:
            ledger = _ledger.join(a.ledger, b.ledger)
        return replace(a, sums=sums, counts=a.counts + b.counts, ledger=ledger)

    def own_scale(self) -> Array:
        """Return the scale that the rows now held would choose."""
        scaled = _sums.input_moments(self.sums)
        deviations = _scale.deviations(self.sums["columns"], scaled, self.features.scale)
        return _scale.choose_scale(deviations)

    def saved(self) -> Saved:
        """Return the fields under their keys in a model file."""
        saved = self.targets.saved() | {
            "scale_": self.features.scale,
            "gamma_": self.features.gamma,
            "_frequencies": self.features.frequencies,
            "_offsets": self.features.offsets,
            "_sums": self.sums,
            "_counts": self.counts,
            "_tags": self.ledger,
        }
        if self.features.drawn_seed is not None:
            saved["_drawn_seed"] = self.features.drawn_seed
        return saved

    @classmethod
    def restored(cls, saved: Saved, targets: Targets) -> Self:
        """Take back what :meth:`saved` returned."""
        features = Features(
            saved["scale_"],
            saved["gamma_"],
            saved["_frequencies"],
            saved["_offsets"],
            saved.get("_drawn_seed"),
        )
        return cls(features, targets, saved["_sums"], saved["_counts"], saved["_tags"])

    def check(self, d: int) -> None:
        """Raise ValueError if fields read from a file do not fit each other, or ``d`` columns."""
        D = len(self.features.offsets)
        k = len(self.targets.labels)
        _require_array("scale_", self.features.scale, (d,), np.float64)
        _require_array("_frequencies", self.features.frequencies, (d, D), np.int32)
        _require_array("_offsets", self.features.offsets, (D,), np.int64)
        _require_array("_counts", self.counts, (k,), np.int64)
        shapes = _sums.shapes(D, d, k)
        if set(self.sums) != set(shapes) or (self.features.gamma is None) != (D == 0):
            raise ValueError("The sums do not match the features.")
        for name, shape in shapes.items():
            _exact.require_shape(name, self.sums[name], shape)
        if self.ledger is not None and _ledger.count(self.ledger) != self.counts.sum():
            raise ValueError("The ledger and the sums hold different numbers of rows.")

    def _changed(self, batch: Batch, sign: int, moments: Exact | None = None) -> Self:
        """Add a batch if ``sign`` is 1, or subtract it if -1."""
        if not batch.weights.any():
            return self
        ledger = self._recorded(batch, sign)
        if moments is None:
            moments = _scale.column_moments(batch)
        columns = _exact.add(self.sums["columns"], _exact.terms(moments), sign)
        sums = self.sums | {"columns": columns}
        counts = self.counts.copy()
        for rows, (X, y, weights) in batch.blocks():
            Z = self.features.scaled(X, rows)
            Y, more = self.targets.matrix(y, rows)
            sums = _sums.add_rows(sums, self.features.cosines(Z), Z, Y, weights, sign)
            counts += sign * more
        return replace(self, sums=sums, counts=counts, ledger=ledger)

    def _recorded(self, batch: Batch, sign: int) -> _ledger.Ledger | None:
        if self.ledger is None:
            return None
        tags = [
            _ledger.tag_rows(X, weights, self.targets.tokens(y))
            for _, (X, y, weights) in batch.blocks()
        ]
        if sign > 0:
            return _ledger.insert(self.ledger, np.concatenate(tags))
        return _ledger.remove(self.ledger, np.concatenate(tags), np.flatnonzero(batch.weights))

    def _with_targets(self, targets: Targets) -> Self:
        """Give new targets empty sums, and drop the sums of those that have gone."""
        if targets is self.targets:
            return self
        d, D = self.features.frequencies.shape
        require_room(d, D, len(targets.labels))
        source = class_codes(self.targets.labels, targets.labels)
        sums = _sums.move_targets(self.sums, source)
        return replace(self, targets=targets, sums=sums, counts=np.append(self.counts, 0)[source])


def require_room(d: int, D: int, k: int = 1) -> None:
    """Refuse ``d`` columns, ``D`` Fourier features and ``k`` targets if memory is too small."""
    require_memory(
        60.0 * D * D + 200.0 * (d + k) * (D + d) + 64.0 * BLOCK * (D + d + k),
        f"Exact sums for {D:,} Fourier features, {d:,} columns and {k:,} target(s)",
        "Use fewer columns, classes or n_components.",
    )


def _require_array(name: str, array: Array, shape: tuple[int, ...], dtype: type) -> None:
    if not isinstance(array, np.ndarray) or (array.shape, array.dtype) != (shape, dtype):
        raise ValueError(f"{name} should be an array of {dtype.__name__}, shaped {shape}.")
