"""The state of a Gaussian Gibbs model, which depends only on the rows that it holds.

No fitted array is ever written to. Each change builds a new state on a shallow copy of the
model, so an error or Ctrl-C leaves the old one whole.
"""

import copy
import warnings
from abc import ABC, abstractmethod
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_choice, check_number
from olkcore._base.estimator import Estimator, Saved
from olkcore._base.inputs import check_rows, check_weights, remember_columns
from olkcore._base.memory import require_memory
from olkcore.gibbs import _exact, _features, _ledger, _sums
from olkcore.gibbs._batch import BLOCK, Batch, divide, round_weights
from olkcore.gibbs._exact import Exact
from olkcore.gibbs._scale import ScaleWarning, choose_scale, declared_scale
from olkcore.gibbs._sums import Sums

#: A first ``partial_fit`` with fewer rows warns that they are a poor guide to the scale.
FEW_ROWS = 200


class GibbsState(Estimator, ABC):
    """The features, the exact sums and the ledger, with the checks that guard them."""

    n_components: int | None
    gamma: Any
    scale: Any
    beta: Any
    prior_variance: Any
    fit_intercept: bool
    ledger: bool
    random_state: Any

    scale_: Array
    gamma_: float | None
    _frequencies: Array
    _offsets: Array
    _sums: Sums
    _counts: Array  # how many rows each target has: all of them, or those of each class
    _tags: _ledger.Ledger | None

    @abstractmethod
    def _check_y(self, y: Any, weights: Array) -> tuple[Array, Array]:
        """Return the checked targets, and the weights after any class weights."""

    @abstractmethod
    def _tokens(self, y: Array) -> list[bytes]:
        """Spell each target for the ledger."""

    @abstractmethod
    def _targets(self, y: Array) -> tuple[Array, Array]:
        """Return the matrix of targets, and what these rows add to ``_counts``."""

    @abstractmethod
    def _absorb(self, other: Self) -> None:
        """Add the sums and counts of a model with the same features."""

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_sums")

    def _save(self) -> Saved:
        return {key: value for key, value in vars(self).items() if key.startswith("_")}

    def _restore(self, saved: Saved) -> None:
        self.__dict__.update(saved)

    # ---- fitting in two passes, for files and clusters

    def _moments(self, X: Any, y: Any, sample_weight: Any = None) -> Exact:
        """Return a chunk's exact column sums, to be combined by ``add_moments``."""
        return self._check_batch(X, y, sample_weight, fresh=True).moments()

    def _start(self, X: Any, moments: Exact | None) -> Self:
        """Return a copy with no rows, and the features that ``fit`` would give all the chunks.

        ``X`` is any chunk, read only for its width and column names. ``moments`` are those of
        all the chunks; a declared scale needs none.
        """
        self._check_parameters()
        model = copy.copy(self)
        remember_columns(model, X)
        d, D = model.n_features_in_, int(self.n_components or 0)
        self._require_memory(d, 1)
        scale = declared_scale(self.scale, d)
        if scale is None:
            assert moments is not None, "scale='auto' needs the column sums"
            scale = choose_scale(moments)
        model.scale_, model.gamma_ = scale, self._gamma(d)
        model._frequencies, model._offsets = _features.draw(d, D, self.random_state)
        model._sums = {name: _exact.zeros(*shape) for name, shape in _sums.shapes(D, d, 1).items()}
        model._counts = np.zeros(1, dtype=np.int64)
        model._tags = b"" if self.ledger else None
        return model

    # ---- changing the state

    def _partial_fit(self, X: Any, batch: Batch) -> Self:
        """Return a copy that has learnt the batch too."""
        if self.__sklearn_is_fitted__():
            return self._updated(batch, 1)
        n_rows = np.count_nonzero(batch.weights)
        if not n_rows:
            return copy.copy(self)
        model = self._fitted_to(X, batch)
        if isinstance(self.scale, str) and n_rows < FEW_ROWS:
            warnings.warn(
                f"scale='auto' is fixed by the first batch, which has only {n_rows} row(s). "
                f"Start with at least {FEW_ROWS} rows, or declare scale.",
                ScaleWarning,
                stacklevel=3,
            )
        return model

    def _fitted_to(self, X: Any, batch: Batch) -> Self:
        self._require_memory(batch.X.shape[1], 1)
        moments = batch.moments()
        return self._start(X, moments)._updated(batch, 1, moments)

    def _updated(self, batch: Batch, sign: int, moments: Exact | None = None) -> Self:
        """Return a copy with the batch added (``sign`` 1) or removed (-1)."""
        model = copy.copy(self)
        if not batch.weights.any():
            return model
        if self._tags is not None:
            model._tags = self._recorded(self._tags, batch, sign)
        moments = batch.moments() if moments is None else moments
        columns = _exact.add(model._sums["columns"], _exact.terms(moments), sign)
        model._sums = model._sums | {"columns": columns}
        for rows, block in batch.blocks():
            Z = divide(block.X, self.scale_, rows)
            model._make_room(block.y, rows, sign)
            Y, counts = model._targets(block.y)
            model._sums = _sums.add_rows(model._sums, self._cosines(Z), Z, Y, block.weights, sign)
            model._counts = model._counts + sign * counts
        if sign < 0:
            model._tidy()
        return model

    def _recorded(self, ledger: _ledger.Ledger, batch: Batch, sign: int) -> _ledger.Ledger:
        tags = np.concatenate(
            [_ledger.tag_rows(X, weights, self._tokens(y)) for _, (X, y, weights) in batch.blocks()]
        )
        if sign > 0:
            return _ledger.insert(ledger, tags)
        return _ledger.remove(ledger, tags, np.flatnonzero(batch.weights))

    def _check_whole(self, batch: Batch) -> None:
        """Make the checks that need all the rows. Only class weights have any."""

    def _make_room(self, y: Array, rows: Array, sign: int) -> None:
        """Prepare the targets for a block, found at ``rows``. Only classes need it."""

    def _tidy(self) -> None:
        """Finish a removal. Without a ledger, refuse one that is plainly impossible."""
        empty = self._counts == 0
        names = _sums.PER_TARGET
        left = any(self._sums[name][1][:, empty].any() for name in names)
        left |= bool(empty.all()) and any(len(limbs) for _, limbs in self._sums.values())
        if left or (self._counts < 0).any():
            raise ValueError(
                "The model cannot have learnt all of these rows, and with ledger=False it cannot "
                "tell which is wrong. Nothing has changed."
            )

    def _add_sums(self, sums: Sums, counts: Array) -> None:
        self._sums = {name: _exact.join(mine, sums[name]) for name, mine in self._sums.items()}
        self._counts = self._counts + counts

    def _structure(self) -> dict[str, Any]:
        """Return what decides how a row enters the sums."""
        return {
            "the number of columns": int(self.n_features_in_),
            "n_components": len(self._offsets),
            "gamma": self.gamma_,
            "scale": self.scale_,
            "random_state": np.vstack([self._frequencies, self._offsets]),
            "ledger": self._tags is not None,
        }

    def _cosines(self, Z: Array) -> Array:
        if self.gamma_ is None:
            return Z[:, :0]
        return _features.fourier(Z, self.gamma_, self._frequencies, self._offsets)

    # ---- checks

    def _check_batch(self, X: Any, y: Any, sample_weight: Any, *, fresh: bool) -> Batch:
        if fresh:
            self._check_parameters()
        else:
            self._check_structure()
        rows = check_rows(X, None if fresh else self)
        n_rows = rows.shape[0]
        ones = np.broadcast_to(1.0, n_rows)  # takes no memory
        given = ones if sample_weight is None else check_weights(sample_weight, n_rows)
        y, weights = self._check_y(y, given)
        return Batch(rows, y, ones if weights is ones else round_weights(weights))

    def _check_parameters(self) -> None:
        if self.n_components is not None:
            check_number("n_components", self.n_components, 1, integer=True)
        for name in ("gamma", "beta", "prior_variance"):
            if isinstance(value := getattr(self, name), str):
                check_choice(f"{name}, if it is not a number,", value, ["auto"])
            else:
                check_number(name, value, 1 / LARGEST, LARGEST)
        check_choice("fit_intercept", self.fit_intercept, [True, False])
        check_choice("ledger", self.ledger, [True, False])

    def _check_structure(self) -> None:
        check_is_fitted(self)
        self._check_parameters()
        scale = declared_scale(self.scale, self.n_features_in_)
        unchanged = {
            "n_components": (self.n_components or 0) == len(self._offsets),
            "gamma": self._gamma(self.n_features_in_) == self.gamma_,
            "scale": scale is None or np.array_equal(scale, self.scale_),
            "ledger": bool(self.ledger) == (self._tags is not None),
        }
        for name, same in unchanged.items():
            if not same:
                raise ValueError(
                    f"{name} has changed since the model was fitted. "
                    "Set it back, or call fit to start afresh."
                )

    def _check_state(self) -> None:
        """Raise ValueError if the fitted arrays, read from a file, disagree with each other."""
        d, D, k = self.n_features_in_, len(self._offsets), len(self._counts)
        layouts = {
            "scale_": ((d,), np.float64),
            "_frequencies": ((d, D), np.int32),
            "_offsets": ((D,), np.int64),
            "_counts": ((len(getattr(self, "classes_", [0])),), np.int64),
        }
        for name, (shape, dtype) in layouts.items():
            array = getattr(self, name)
            if not isinstance(array, np.ndarray) or (array.shape, array.dtype) != (shape, dtype):
                raise ValueError(f"{name} should be an array of {dtype.__name__}, shaped {shape}.")
        shapes = _sums.shapes(D, d, k)
        if set(self._sums) != set(shapes) or (self.gamma_ is None) != (D == 0):
            raise ValueError("The sums do not match the features.")
        for name, shape in shapes.items():
            _exact.require_shape(name, self._sums[name], shape)
        if self._tags is not None and _ledger.count(self._tags) != self._counts.sum():
            raise ValueError("The ledger and the sums hold different numbers of rows.")

    def _gamma(self, n_features: int) -> float | None:
        return None if self.n_components is None else given(self.gamma) or 1 / int(n_features)

    def _require_memory(self, d: int, k: int) -> None:
        D = int(self.n_components or 0)
        require_memory(
            60.0 * D * D + 200.0 * (d + k) * (D + d) + 64.0 * BLOCK * (D + d + k),
            f"Exact sums for {D:,} Fourier features, {d:,} columns and {k:,} target(s)",
            "Use fewer columns, classes or n_components.",
        )

    def _warn_if_scale_moved(self) -> None:
        if not isinstance(self.scale, str):
            return
        better = choose_scale(self._sums["columns"])
        if (moved := np.flatnonzero(better != self.scale_)).size:
            at = int(moved[0])
            name = self.feature_names_in_[at] if hasattr(self, "feature_names_in_") else at
            warnings.warn(
                f"The remaining rows would have chosen another scale for {moved.size} column(s): "
                f"{better[at]:g} instead of {self.scale_[at]:g} for column {name!r}. The sums "
                "forget exactly, but the scale still reflects the rows it was chosen from. To "
                "remove that trace, fit again on the remaining rows; to avoid it, declare scale.",
                ScaleWarning,
                stacklevel=3,
            )


def given(value: Any) -> float | None:
    """Return a parameter as a float, or None if it is ``"auto"``."""
    return None if isinstance(value, str) else float(value)
