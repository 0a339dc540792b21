"""A classifier that can forget."""

from typing import Any, Self, cast

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.exceptions import NotFittedError

from olkcore._base.checks import Array
from olkcore._base.estimator import Saved
from olkcore._base.labels import choose, class_weights
from olkcore.gibbs._model import GibbsModel
from olkcore.gibbs._targets import Classes


class GibbsClassifier(ClassifierMixin, GibbsModel):
    r"""A least-squares kernel classifier whose state depends only on which rows it holds.

    Each class has a :class:`GibbsRegressor` for its 0/1 indicator, and the highest score wins.
    They share their features, :math:`\beta` and :math:`\sigma_0^2`. Scores are not probabilities.

    Parameters
    ----------
    n_components : int or None, default=1024
        The number of random Fourier features used beside the columns. None is a linear model.
    gamma : float or "auto", default="auto"
        The kernel's ``gamma`` on the scaled columns. ``"auto"`` is ``1 / n_features``.
    scale : "auto", float or array-like of shape (n_features,), default="auto"
        Divides each column. ``"auto"`` is the standard deviation rounded to a power of two,
        over the rows of ``fit`` or of the first ``partial_fit``. It then stays fixed.
    beta, prior_variance : float or "auto", default="auto"
        The weight of the summed loss, and the variance of the reference measure. ``"auto"``
        maximises the evidence of the rows now in the model.
    fit_intercept : bool, default=True
        Add an intercept, which is not penalised.
    ledger : bool, default=True
        Keep a 16-byte hash of each row, so that :meth:`forget` can refuse a row that the model
        does not hold. Anyone with the model can then test whether a given row is in it.
        Without a ledger, forgetting a wrong row silently corrupts the sums.
    class_weight : dict, optional
        Multiplies the weight of each row by that of its label.
    random_state : int, Generator, RandomState or another model's ``random_state_``, optional
        Draws the Fourier features. Without it the model draws a seed, which
        :attr:`random_state_` shows.

    Attributes
    ----------
    classes_ : ndarray
        The sorted labels of the rows in the model. A class goes when its last row is forgotten.
        ``1``, ``1.0`` and ``True`` are one label, reported as the first batch spelt it.
    scale_ : ndarray of shape (n_features,)
        The scale in use.
    gamma_ : float or None
        The value of ``gamma`` in use; None for a linear model.

    References
    ----------
    Bermudez, Perlaza and Esnaola, *Machine Unlearning for Gibbs Supervised Learning Algorithms*,
    arXiv:2609.29409, give the unlearning identity. The exact arithmetic is not in that paper.

    Examples
    --------
    >>> from olkcore.datasets import load_dataset
    >>> X, y = load_dataset("breast_cancer")
    >>> model = GibbsClassifier(random_state=0).fit(X, y).forget(X[:5], y[:5])
    >>> again = GibbsClassifier(scale=model.scale_, random_state=0).fit(X[5:], y[5:])
    >>> model.digest() == again.digest()
    True
    """

    classes_: Array

    def __init__(
        self,
        n_components: int | None = 1024,
        *,
        gamma: float | str = "auto",
        scale: Any = "auto",
        beta: float | str = "auto",
        prior_variance: float | str = "auto",
        fit_intercept: bool = True,
        ledger: bool = True,
        class_weight: dict[Any, float] | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.scale = scale
        self.beta = beta
        self.prior_variance = prior_variance
        self.fit_intercept = fit_intercept
        self.ledger = ledger
        self.class_weight = class_weight
        self.random_state = random_state

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more rows.

        With ``scale="auto"`` the first call fixes the scale, and warns if it has under 200 rows.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        classes : array-like, optional
            The labels allowed from now on; any other is an error. The model stores this list
            as a setting. ``classes_`` and the digest still cover only the classes with rows.
        sample_weight : array-like of shape (n_samples,), optional
            As in :meth:`fit`.
        """
        targets = cast(Classes, self._current_targets())
        if classes is not None:
            targets = targets.declaring(classes)
        return self._partial_fit(X, y, sample_weight, targets)

    def decision_function(self, X: Any) -> Array:
        """Return one score a class; for two classes, the second's score less the first's."""
        return self._scores(X, False)[0]

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """Return the label with the highest mean score for each row.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        return_std : bool, default=False
            Also return the predictive standard deviation of a class's indicator at each row,
            noise included. It is the same for every class, and grows away from the data.
        """
        scores, spreads = self._scores(X, return_std)
        if not self.classes_.size:
            raise NotFittedError("The model holds no rows, so it has no class to predict.")
        labels = choose(self.classes_, scores)
        return (labels, spreads) if return_std else labels

    def _new_targets(self) -> Classes:
        class_weights(self.class_weight, np.empty(0), complete=False)
        return Classes(dict(self.class_weight or {}))

    def _restored_targets(self, saved: Saved) -> Classes:
        return Classes(saved["_class_weight"], saved["classes_"], saved["_declared"])
