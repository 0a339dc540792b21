"""The Gibbs measure on a finite set of models."""

import copy
from typing import Any, Self

import numpy as np
from scipy.special import log_softmax
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_number
from olkcore._base.estimator import Estimator, Saved
from olkcore._base.inputs import check_rows, dense, generator
from olkcore.gibbs import _exact
from olkcore.gibbs._batch import BLOCK, HEAVIEST
from olkcore.gibbs._exact import Exact
from olkcore.gibbs.digest import sha256


class GibbsMeasure(Estimator):
    r"""A Gibbs measure on a finite set of models, for any loss.

    .. math:: P(h) \propto Q(h) \exp\big(-\beta S(h)\big)

    :math:`S(h)` is the loss of model :math:`h` summed over the rows. You compute the losses, as
    a table with a row for each example and a column for each model. The measure keeps their
    exact sums, so forgetting a row is as if it had never been learnt, however large its losses.
    It has no ledger: pass :meth:`forget` the very numbers that were learnt.

    Parameters
    ----------
    beta : float, default=1.0
        :math:`\beta = 1/(n\lambda)`, for regularisation :math:`\lambda` on :math:`n` rows.
        It stays fixed as rows come and go. A negative value favours models with high loss.
    reference : array-like of shape (n_models,), optional
        The reference measure :math:`Q`, which need not sum to 1. Uniform by default.

    Attributes
    ----------
    n_models_ : int
        The number of columns in the table of losses.

    References
    ----------
    Bermudez, Perlaza and Esnaola, *Machine Unlearning for Gibbs Supervised Learning Algorithms*,
    arXiv:2609.29409.

    Examples
    --------
    >>> losses = [[1, 0, 0], [0, 0, 1], [0, 0, 1], [1, 1, 0]]
    >>> measure = GibbsMeasure(beta=np.log(2)).fit(losses)
    >>> measure.probabilities_.round(3).tolist()
    [0.25, 0.5, 0.25]
    >>> (7 * measure.forget(losses[3:]).probabilities_).round(3).tolist()
    [2.0, 4.0, 1.0]
    """

    n_models_: int
    _sums: Exact  # the total weight of the rows, then each model's summed loss

    def __init__(self, beta: float = 1.0, *, reference: Any = None) -> None:
        self.beta = beta
        self.reference = reference

    def fit(self, losses: Any) -> Self:
        """Start afresh and learn a table of finite losses, of shape (n_samples, n_models)."""
        sums = self._plus(None, losses, 1.0)
        return self._commit(_sums=sums, n_models_=sums[1].shape[1] - 1)

    def partial_fit(self, losses: Any) -> Self:
        """Learn more rows of losses."""
        if not self.__sklearn_is_fitted__():
            return self.fit(losses)
        self._sums = self._plus(self._sums, losses, 1.0)
        return self

    def forget(self, losses: Any) -> Self:
        """Remove rows of losses in place."""
        check_is_fitted(self)
        sums = self._plus(self._sums, losses, -1.0)
        weight, *summed = _exact.to_float(sums)
        if weight < 0 or (weight == 0 and any(summed)):
            raise ValueError("The measure cannot have learnt all these rows. Nothing has changed.")
        self._sums = sums
        return self

    def reweight(self, losses: Any, weight: float) -> Self:
        """Return a new measure in which these learnt rows have any ``weight`` instead of 1."""
        check_number("weight", weight, -HEAVIEST, HEAVIEST)
        measure = copy.copy(self).forget(losses)
        measure._sums = self._plus(measure._sums, losses, weight)
        return measure

    def merge(self, other: Self) -> Self:
        """Add the rows of another measure on the same models, in place."""
        check_is_fitted(self)
        if not isinstance(other, GibbsMeasure):
            raise ValueError(f"Cannot merge a {type(other).__name__} into a GibbsMeasure.")
        check_is_fitted(other)
        if self.n_models_ != other.n_models_:
            raise ValueError(
                f"Cannot merge measures on {self.n_models_} and {other.n_models_} models."
            )
        self._sums = _exact.join(self._sums, other._sums)
        return self

    def sample(self, n: int = 1, random_state: Any = None) -> Array:
        """Draw ``n`` models, and return their column numbers."""
        check_number("n", n, 0, integer=True)
        probabilities = self.probabilities_
        return generator(random_state).choice(len(probabilities), n, p=probabilities)

    def digest(self) -> str:
        """Return the SHA-256 of the sums, ``beta`` and the reference measure, in hex."""
        check_is_fitted(self)
        reference = self._checked_reference(self.n_models_)
        return sha256(float(self.beta) + 0.0, reference, self._sums)

    @property
    def probabilities_(self) -> Array:
        """The probability of each model."""
        return np.exp(self.log_probabilities_)

    @property
    def log_probabilities_(self) -> Array:
        """Their logarithms, which stay finite where a probability underflows."""
        check_is_fitted(self)
        reference = self._checked_reference(self.n_models_)
        rough = np.where(reference > 0, self.beta * _exact.to_float(self._sums)[1:], np.inf)
        best = _exact.terms(self._sums, 1 + rough.argmin())
        excess = _exact.to_float(_exact.add(self._sums, best, -1))[1:]  # a shared loss cancels
        with np.errstate(divide="ignore"):
            return log_softmax(np.log(reference) - self.beta * excess)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_sums")

    def _plus(self, sums: Exact | None, losses: Any, weight: float) -> Exact:
        rows = check_rows(losses, name="losses")
        n_rows, n_models = rows.shape
        if sums is None:
            sums = _exact.zeros(1 + n_models)
        elif n_models != self.n_models_:
            raise ValueError(
                f"losses has {n_models} columns, but the measure is on {self.n_models_} models."
            )
        self._checked_reference(n_models)
        size = min(BLOCK, max(16, 2**20 // n_models))
        for start in range(0, n_rows, size):
            block = dense(rows[start : start + size])
            table = _exact.digits(np.column_stack([np.ones(len(block)), block]))
            weighted = _exact.weigh(table, np.full(len(block), float(weight)))
            sums = _exact.add(sums, [(place, digit.sum(axis=0)) for place, digit in weighted])
        return sums

    def _checked_reference(self, n_models: int) -> Array:
        """Check both parameters, and return the reference measure as a vector."""
        check_number("beta", self.beta, -LARGEST, LARGEST)
        if self.reference is None:
            return np.ones(n_models)
        reference = np.asarray(self.reference, dtype=np.float64) + 0.0
        if reference.shape != (n_models,):
            raise ValueError(
                f"reference has shape {reference.shape}, but there are {n_models} models."
            )
        if not (np.isfinite(reference) & (reference >= 0)).all() or not reference.any():
            raise ValueError("reference must be finite, non-negative and somewhere positive.")
        return reference

    def _save(self) -> Saved:
        return {"_sums": self._sums}

    def _restore(self, saved: Saved) -> None:
        self._sums = saved["_sums"]

    def _check_state(self) -> None:
        _exact.require_shape("losses", self._sums, (1 + self.n_models_,))
        self._checked_reference(self.n_models_)
