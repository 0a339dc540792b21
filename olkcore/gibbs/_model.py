"""The estimator behind both the Gibbs regressor and the Gibbs classifier."""

import copy
import warnings
import weakref
from abc import ABC, abstractmethod
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_choice, check_gamma, check_number
from olkcore._base.estimator import Estimator, Saved, saved_state
from olkcore._base.inputs import Rows, check_rows, check_weights, generator
from olkcore._base.labels import squeeze
from olkcore._base.memory import require_memory
from olkcore._base.training import Training
from olkcore.gibbs import _posterior, _sums
from olkcore.gibbs._batch import Batch, round_weights
from olkcore.gibbs._features import Features
from olkcore.gibbs._posterior import Posterior
from olkcore.gibbs._scale import ScaleWarning, Survey, choose_scale, declared_scale
from olkcore.gibbs._state import State, require_room
from olkcore.gibbs._targets import Targets
from olkcore.gibbs._training import ContinuedTraining, FreshTraining
from olkcore.gibbs.digest import contents, digest, given, sha256, structure

#: A first ``partial_fit`` with fewer rows warns that they are a poor guide to the scale.
FEW_ROWS = 200

# Solutions are kept beside their states, so predicting changes no attribute and no pickle or
# file carries one.
_SOLVED: weakref.WeakKeyDictionary[State, tuple[Any, Posterior]] = weakref.WeakKeyDictionary()


class GibbsModel(Estimator, ABC):
    """A Gaussian Gibbs measure on linear models, held as exact sums over its rows.

    Each method checks its input, asks the :class:`State` for a new one, and holds that last.
    So an error or Ctrl-C leaves the model as it was.
    """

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
    _state: State

    @abstractmethod
    def _new_targets(self) -> Targets:
        """Return the targets of a model with no rows, checking any parameter that they take."""

    @abstractmethod
    def _restored_targets(self, saved: Saved) -> Targets:
        """Return the targets that a file holds."""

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
        self._check_parameters()
        targets = self._new_targets()
        batch = self._check_batch(check_rows(X), y, sample_weight, targets)
        if not batch.weights.any():
            raise ValueError("Every weight is zero once rounded, so there is nothing to learn.")
        return self._start(X, batch, targets, whole=True)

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
        self._check_structure()
        batch = self._check_batch(check_rows(X, self), y, sample_weight, self._state.targets)
        state = self._state.minus(batch)
        if batch.weights.any():
            self._warn_if_scale_moved(state)
        return self._hold(state)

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
        self._check_structure()
        targets = self._state.targets
        batch = self._check_batch(check_rows(X, self), y, sample_weight, targets)
        _, weights = targets.check(y, weight * check_weights(sample_weight, len(batch.y)))
        state = self._state.minus(batch).plus(batch._replace(weights=round_weights(weights)))
        model = copy.copy(self)._hold(state)
        if weight < 0:
            model.set_params(beta=self.beta_, prior_variance=self.prior_variance_)
            _posterior.require_existence(model._solve())
        elif weight == 0:
            self._warn_if_scale_moved(state)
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
        mine = structure(saved_state(self))
        theirs = structure(saved_state(other))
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
        return self._hold(self._state.merged(other._state))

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
        n_rows = 0 if rows is None else rows.shape[0]
        size = (len(posterior.mean) + n_rows) * len(self._state.counts)
        require_memory(32.0 * n * size, f"{n:,} draws", "Draw fewer at a time.")
        source = np.random.default_rng() if random_state is None else generator(random_state)
        fingerprint = int(sha256(contents(saved_state(self))), 16)
        weights, levels = posterior.draw(n, np.random.default_rng([*source.bytes(16), fingerprint]))
        if rows is None:
            drawn = self._as_coefficients(weights, levels)
            return drawn if self.fit_intercept else drawn[..., :-1]
        blocks = [
            (features - posterior.feature_means) @ weights.transpose(0, 2, 1) + levels[:, None]
            for features in self._state.features.blocks(rows)
        ]
        return squeeze(self._state.targets.contrast(np.concatenate(blocks, axis=1)))

    @property
    def coef_(self) -> Array:
        """The mean weights of any Fourier features, and then those of the raw columns."""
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
    def random_state_(self) -> int | Array | None:
        """The ``random_state`` that draws this model's features again; None for a linear model.

        A refit with it and with ``scale=model.scale_`` confirms the :meth:`digest`. It is the
        integer that was given, or the seed that the model drew if ``random_state`` was None.
        Where no seed is known, as when a Generator or RandomState was given, it is an array of
        the draws themselves.
        """
        check_is_fitted(self)
        if self.gamma_ is None:
            return None
        return self._state.features.random_state(self.random_state)

    @property
    def n_samples_(self) -> int:
        """How many rows the model holds."""
        check_is_fitted(self)
        return int(self._state.counts.sum())

    # ---- starting, changing and saving the state

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    def _hold(self, state: State, columns_of: Any = None) -> Self:
        """Commit a state, with the public attributes that show parts of it."""
        public = {key: value for key, value in state.saved().items() if key.endswith("_")}
        return self._commit(columns_of=columns_of, _state=state, **public)

    def _start(self, X: Any, batch: Batch, targets: Targets, *, whole: bool) -> Self:
        """Hold just this batch, which may be the ``whole`` of the data."""
        blank = self._with_columns(X)
        survey = Survey.of(batch, targets.note(batch.y))
        state = blank._new_state(survey, targets)
        blank._review(survey, state, whole=whole)
        return self._hold(state.plus(batch, survey.moments), columns_of=blank)

    def _with_columns(self, X: Any) -> Self:
        """Return a copy that expects the columns of ``X``, if their sums would fit in memory."""
        blank = copy.copy(self)._commit(columns_of=X)
        require_room(blank.n_features_in_, int(self.n_components or 0))
        return blank

    def _new_state(self, survey: Survey, targets: Targets) -> State:
        """Return a state with no rows. Only ``scale="auto"`` reads the survey."""
        scale = declared_scale(self.scale, self.n_features_in_)
        if scale is None:
            scale = choose_scale(survey.deviations())
        n_components = int(self.n_components or 0)
        features = Features.draw(scale, self._gamma(), n_components, self.random_state)
        return State.empty(features, targets, self.ledger)

    def _current_targets(self) -> Targets:
        """Check the parameters for ``partial_fit``, and return the targets that it starts from."""
        if self.__sklearn_is_fitted__():
            self._check_structure()
            return self._state.targets
        self._check_parameters()
        return self._new_targets()

    def _partial_fit(self, X: Any, y: Any, sample_weight: Any, targets: Targets) -> Self:
        if self.__sklearn_is_fitted__():
            batch = self._check_batch(check_rows(X, self), y, sample_weight, targets)
            return self._hold(replace(self._state, targets=targets).plus(batch))
        batch = self._check_batch(check_rows(X), y, sample_weight, targets)
        n_rows = np.count_nonzero(batch.weights)
        if not n_rows:
            return self
        if declared_scale(self.scale, batch.X.shape[1]) is None and n_rows < FEW_ROWS:
            warnings.warn(
                f"scale='auto' is fixed by the first batch, which has only {n_rows} row(s). "
                f"Start with at least {FEW_ROWS} rows, or declare scale.",
                ScaleWarning,
                stacklevel=3,
            )
        return self._start(X, batch, targets, whole=False)

    def _training(self, classes: Array | None, afresh: bool) -> Training:
        """Begin a fit on batches. A class joins with its first row, so none need be known."""
        if afresh or not self.__sklearn_is_fitted__():
            return FreshTraining(self)
        return ContinuedTraining(self)

    def _save(self) -> Saved:
        return self._state.saved()

    def _restore(self, saved: Saved) -> None:
        self._hold(State.restored(saved, self._restored_targets(saved)))

    # ---- solving

    def _solve(self) -> Posterior:
        state = self._state
        centred = bool(self.fit_intercept)
        settings = centred, given(self.beta), given(self.prior_variance)
        solved_for, posterior = _SOLVED.get(state, (None, None))
        if posterior is None or solved_for != settings:
            problem = _sums.least_squares(state.sums, centred)
            # In the evidence a weight of 2 is two rows, but light rows do not vanish.
            weight = problem.weight * state.targets.credibility(state.sums, state.counts)
            posterior = _posterior.solve(problem, max(weight, self.n_samples_), *settings)
            _SOLVED[state] = settings, posterior
        return posterior

    def _posterior(self) -> Posterior:
        check_is_fitted(self)
        self._check_parameters()
        posterior = self._solve()
        _posterior.warn_if_inaccurate(posterior)
        return posterior

    def _scores(self, X: Any, return_std: bool) -> tuple[Array, Array]:
        """Return the mean scores, and each row's spread if it is wanted."""
        check_is_fitted(self)
        rows = check_rows(X, self)
        posterior = self._posterior()
        scores = []
        spreads = [np.empty(0)]
        for features in self._state.features.blocks(rows):
            scores.append(posterior.predict(features))
            if return_std:
                spreads.append(posterior.spread(features))
        contrasts = self._state.targets.contrast(np.concatenate(scores))
        return squeeze(contrasts), np.concatenate(spreads)

    def _as_coefficients(self, weights: Array, levels: Array) -> Array:
        """Lay out weights (..., targets, features) as ``coef_``, with the intercept last."""
        intercepts = levels - weights @ self._solve().feature_means
        in_units = weights * self._state.features.units()
        joined = np.concatenate([in_units, intercepts[..., None]], axis=-1)
        return self._state.targets.coefficients(joined)

    # ---- checks

    def _check_batch(self, rows: Rows, y: Any, sample_weight: Any, targets: Targets) -> Batch:
        ones = np.broadcast_to(1.0, rows.shape[0])  # takes no memory
        weights = ones if sample_weight is None else check_weights(sample_weight, len(ones))
        y, weights = targets.check(y, weights)
        if weights is not ones:
            weights = round_weights(weights)
        return Batch(rows, y, weights)

    def _check_parameters(self) -> None:
        if self.n_components is not None:
            check_number("n_components", self.n_components, 1, integer=True)
        check_gamma(self.gamma, low=1 / LARGEST, high=LARGEST, above=False)
        for name in ("beta", "prior_variance"):
            if isinstance(value := getattr(self, name), str):
                check_choice(f"{name}, if it is not a number,", value, ["auto"])
            else:
                check_number(name, value, 1 / LARGEST, LARGEST)
        check_choice("fit_intercept", self.fit_intercept, [True, False])
        check_choice("ledger", self.ledger, [True, False])
        self._new_targets()

    def _check_structure(self) -> None:
        check_is_fitted(self)
        self._check_parameters()
        state = self._state
        scale = declared_scale(self.scale, self.n_features_in_)
        unchanged = {
            "n_components": (self.n_components or 0) == len(state.features.offsets),
            "gamma": self._gamma() == self.gamma_,
            "scale": scale is None or np.array_equal(scale, self.scale_),
            "ledger": bool(self.ledger) == (state.ledger is not None),
            "class_weight": self._new_targets().class_weight == state.targets.class_weight,
        }
        for name, same in unchanged.items():
            if not same:
                raise ValueError(
                    f"{name} has changed since the model was fitted. "
                    "Set it back, or call fit to start afresh."
                )

    def _check_state(self) -> None:
        self._state.check(self.n_features_in_)

    def _review(self, survey: Survey, state: State, *, whole: bool) -> None:
        """Check the rows that start a model, and warn of what rounding would hide."""
        state.targets.review(survey.seen, whole)
        deviations = survey.deviations()
        scale = state.features.scale
        lost = np.flatnonzero((deviations > 0) & (deviations < _sums.INPUT_GRID * scale))
        if lost.size:
            at = int(lost[0])
            warnings.warn(
                f"{lost.size} column(s) vary so little beside their scale that they are read as "
                f"constant: by about {deviations[at]:g} beside {scale[at]:g} for column "
                f"{self._column(at)!r}. Declare a smaller scale.",
                ScaleWarning,
                stacklevel=4,
            )

    def _warn_if_scale_moved(self, state: State) -> None:
        if not isinstance(self.scale, str):
            return
        better = state.own_scale()
        if (moved := np.flatnonzero(better != self.scale_)).size:
            at = int(moved[0])
            warnings.warn(
                f"The remaining rows would have chosen another scale for {moved.size} column(s): "
                f"{better[at]:g} instead of {self.scale_[at]:g} for column {self._column(at)!r}. "
                "The sums forget exactly, but the scale still reflects the rows it was chosen "
                "from. To remove that trace, fit again on the remaining rows; to avoid it, "
                "declare scale.",
                ScaleWarning,
                stacklevel=3,
            )

    def _column(self, index: int) -> str | int:
        return self.feature_names_in_[index] if hasattr(self, "feature_names_in_") else index

    def _gamma(self) -> float | None:
        if self.n_components is None:
            return None
        return given(self.gamma) or 1 / int(self.n_features_in_)
