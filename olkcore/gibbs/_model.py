"""The methods that the Gibbs regressor and classifier share."""

import copy
import weakref
from abc import abstractmethod
from collections.abc import Iterator
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_number
from olkcore._base.estimator import saved_state
from olkcore._base.inputs import Rows, check_rows, check_weights, dense, generator
from olkcore._base.memory import require_memory
from olkcore.gibbs import _ledger, _posterior, _sums
from olkcore.gibbs._batch import BLOCK, divide, round_weights
from olkcore.gibbs._posterior import Posterior
from olkcore.gibbs._state import GibbsState, given
from olkcore.gibbs.digest import digest, sha256

# Solutions are kept beside their models, so predicting changes no attribute and no copy,
# pickle or file carries one.
_SOLVED: weakref.WeakKeyDictionary[Any, tuple[Any, Any, Posterior]] = weakref.WeakKeyDictionary()


class GibbsModel(GibbsState):
    """A Gaussian Gibbs measure on linear models, held as exact sums over its rows."""

    @abstractmethod
    def _report(self, values: Array) -> Array:
        """Turn a last axis that runs over the targets into what the user sees."""

    @abstractmethod
    def _shape_weights(self, weights: Array) -> Array:
        """Lay out an array (..., targets, features) as scikit-learn lays out ``coef_``."""

    # ---- learning and forgetting

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Start afresh and learn the rows. Their order makes no difference.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Weights each row's loss, after rounding to a multiple of :math:`2^{-32}`.
            A row of weight zero counts as absent. A weight of 100 is as much evidence as 100
            rows, so divide weights that express only importance by their mean.
        """
        batch = self._check_batch(X, y, sample_weight, fresh=True)
        if not batch.weights.any():
            raise ValueError("Every weight is zero once rounded, so there is nothing to learn.")
        self._check_whole(batch)
        return self._adopt(self._fitted_to(X, batch))

    def forget(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Remove rows in place, leaving the state that the other rows alone would have given.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The rows, as they were learnt. Each removes one copy of a repeated row.
        sample_weight : array-like of shape (n_samples,), optional
            The weights that they were learnt with.

        Raises
        ------
        olkcore.gibbs.UnknownRowError
            A ``ValueError``, if the ledger lacks a row. Nothing is then forgotten.

        Warns
        -----
        olkcore.gibbs.ScaleWarning
            If ``scale="auto"`` and the remaining rows would have chosen another scale.
        """
        batch = self._check_batch(X, y, sample_weight, fresh=False)
        model = self._updated(batch, -1)
        if batch.weights.any():
            model._warn_if_scale_moved()
        return self._adopt(model)

    def reweight(self, X: Any, y: Any, weight: float, sample_weight: Any = None) -> Self:
        """Return a new model in which some learnt rows count ``weight`` times as much.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
            The rows, as they were learnt.
        weight : float
            0 forgets the rows and 1 changes nothing. A negative weight fits them badly on
            purpose, and is refused where no Gibbs measure exists. It leaves the evidence
            undefined, so the new model keeps this one's ``beta_`` and ``prior_variance_``.
        sample_weight : array-like of shape (n_samples,), optional
            The weights that they were learnt with.
        """
        check_number("weight", weight, -LARGEST, LARGEST)
        batch = self._check_batch(X, y, sample_weight, fresh=False)
        scaled = weight * check_weights(sample_weight, len(batch.y))
        heavier = batch._replace(weights=round_weights(self._check_y(y, scaled)[1]))
        model = self._updated(batch, -1)._updated(heavier, 1)
        if weight < 0:
            model.set_params(beta=self.beta_, prior_variance=self.prior_variance_)
            _posterior.require_existence(model._solve())
        elif weight == 0:
            model._warn_if_scale_moved()
        return model

    def merge(self, other: Self) -> Self:
        """Add the rows of another model in place, as if this one had learnt them too.

        Parameters
        ----------
        other : a fitted model of the same class
            It must have the same features: give both the same ``scale``, ``random_state``,
            ``n_components`` and ``gamma``. It is left unchanged.
        """
        if type(other) is not type(self):
            raise ValueError(f"Cannot merge a {type(other).__name__} into a {type(self).__name__}.")
        self._check_structure()
        other._check_structure()
        mine, theirs = self._structure(), other._structure()
        if hasattr(self, "feature_names_in_") and hasattr(other, "feature_names_in_"):
            mine["column names"] = self.feature_names_in_
            theirs["column names"] = other.feature_names_in_
        for name in mine:
            if not np.array_equal(mine[name], theirs[name]):
                raise ValueError(
                    f"Cannot merge models that differ in {name}. Their features and settings must "
                    "match: fit both with the same parameters, a declared scale and an integer "
                    "random_state."
                )
        model = copy.copy(self)
        model._absorb(other)
        if self._tags is not None and other._tags is not None:
            tags = np.frombuffer(_ledger.flatten(other._tags), dtype=_ledger.TAG)
            model._tags = _ledger.insert(self._tags, tags)
        return self._adopt(model)

    # ---- reading the model

    def digest(self) -> str:
        """Return the SHA-256 of the sums, the ledger, the features and the settings, in hex.

        Models with the same settings and the same rows have the same digest on any machine,
        whatever their histories. A declared scale counts the same as a chosen one.
        """
        check_is_fitted(self)
        return digest(saved_state(self))

    def sample(self, n: int = 1, random_state: Any = None, *, X: Any = None) -> Array:
        """Draw models from the Gibbs measure.

        Parameters
        ----------
        n : int
            How many to draw.
        random_state : int, Generator or RandomState, optional
            The model's own ``random_state`` is never used. A seed given here is mixed with the
            state, so draws from before and after :meth:`forget` share no noise.
        X : array-like or sparse matrix of shape (n_samples, n_features), optional
            Return the drawn models' scores for these rows instead of their weights.

        Returns
        -------
        ndarray
            ``n`` arrays shaped like ``coef_``, with the intercept as one more entry at the end
            if ``fit_intercept``. With ``X``, ``n`` arrays of scores.
        """
        check_number("n", n, 0, integer=True)
        posterior = self._posterior()
        rows = None if X is None else check_rows(X, self)
        size = (len(posterior.mean) + (0 if rows is None else rows.shape[0])) * len(self._counts)
        require_memory(32.0 * n * size, f"{n:,} draws", "Draw fewer at a time.")
        source = np.random.default_rng() if random_state is None else generator(random_state)
        rng = np.random.default_rng([*source.bytes(16), int(sha256(self._contents()), 16)])
        weights, levels = posterior.draw(n, rng)
        if rows is not None:
            centred = (block - posterior.feature_means for block in self._features(rows))
            scores = [block @ weights.transpose(0, 2, 1) + levels[:, None] for block in centred]
            return self._report(np.concatenate(scores, axis=1))
        return self._as_coefficients(weights, levels)[..., : None if self.fit_intercept else -1]

    @property
    def coef_(self) -> Array:
        """The mean weights: those of any Fourier features, then those of the raw columns."""
        posterior = self._posterior()
        return self._as_coefficients(posterior.mean.T, posterior.target_means)[..., :-1]

    @property
    def intercept_(self) -> Any:
        """The mean intercept."""
        posterior = self._posterior()
        return self._as_coefficients(posterior.mean.T, posterior.target_means).take(-1, axis=-1)

    @property
    def beta_(self) -> float:
        """The value of ``beta`` in use."""
        noise = self._posterior().noise
        return given(self.beta) or 1 / (2 * noise)

    @property
    def prior_variance_(self) -> float:
        """The value of ``prior_variance`` in use."""
        return self._posterior().prior_variance

    @property
    def n_samples_(self) -> int:
        """How many rows the model holds."""
        check_is_fitted(self)
        return int(self._counts.sum())

    def _adopt(self, model: Self) -> Self:
        self.__dict__ = model.__dict__
        _SOLVED.pop(self, None)
        return self

    def _contents(self) -> list[Any]:
        """Return all that the digest covers but the ledger."""
        sums = sorted(self._sums.items())
        return [list(self._structure().items()), self._settings(), sums, self._counts]

    def _settings(self) -> tuple[bool, float | None, float | None]:
        """Return the parameters that are used only in solving, and so may change at any time."""
        return bool(self.fit_intercept), given(self.beta), given(self.prior_variance)

    # ---- solving

    def _solve(self) -> Posterior:
        centred, beta, prior_variance = settings = self._settings()
        sums, solved_for, posterior = _SOLVED.get(self, (None, None, None))
        if posterior is None or sums is not self._sums or solved_for != settings:
            problem = _sums.least_squares(self._sums, centred)
            n_rows = self._observations(problem.weight)
            posterior = _posterior.solve(problem, n_rows, centred, beta, prior_variance)
            _SOLVED[self] = self._sums, settings, posterior
        return posterior

    def _observations(self, weight: float) -> float:
        """Count rows for the evidence. A weight of 2 is two rows, but light rows do not vanish."""
        return max(weight, self.n_samples_)

    def _posterior(self) -> Posterior:
        check_is_fitted(self)
        self._check_parameters()
        posterior = self._solve()
        _posterior.warn_if_inaccurate(posterior)
        return posterior

    def _features(self, rows: Rows) -> Iterator[Array]:
        """Yield the features of checked rows, a block at a time."""
        fourier_gain, input_gain = _sums.gains(len(self._offsets), self.n_features_in_)
        for start in range(0, rows.shape[0], BLOCK):
            Z = divide(dense(rows[start : start + BLOCK]), self.scale_, range(start, start + BLOCK))
            yield np.hstack([fourier_gain * self._cosines(Z), input_gain * Z])

    def _scores(self, X: Any, return_std: bool) -> tuple[Array, Array]:
        """Return the mean scores, and each row's spread if it is wanted."""
        check_is_fitted(self)
        rows = check_rows(X, self)
        posterior = self._posterior()
        scores, spreads = [], [np.empty(0)]
        for features in self._features(rows):
            scores.append(posterior.predict(features))
            if return_std:
                spreads.append(posterior.spread(features))
        return self._report(np.concatenate(scores)), np.concatenate(spreads)

    def _as_coefficients(self, weights: Array, levels: Array) -> Array:
        """Put weights (..., targets, features) in the columns' units, the intercept last."""
        D, d = len(self._offsets), self.n_features_in_
        units = np.append(np.ones(D), _sums.gains(D, d)[1] / self.scale_)
        intercepts = levels - weights @ self._solve().feature_means
        joined = np.concatenate([weights * units, intercepts[..., None]], axis=-1)
        return self._shape_weights(joined)
