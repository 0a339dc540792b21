"""A regressor that can forget."""

from typing import Any, Self

from sklearn.base import RegressorMixin

from olkcore._base.estimator import Saved
from olkcore.gibbs._model import GibbsModel
from olkcore.gibbs._targets import Quantity


class GibbsRegressor(RegressorMixin, GibbsModel):
    r"""Bayesian ridge regression whose state depends only on which rows it holds.

    The model is the Gibbs measure of the squared loss on features :math:`\phi(x)`, with a
    Gaussian reference measure:

    .. math:: P(w) \propto \exp\Big(-\frac{\|w\|^2}{2\sigma_0^2}
              - \beta \sum_i c_i \big(y_i - w^\top \phi(x_i)\big)^2\Big)

    Its mean is ridge regression with penalty :math:`1/(2\beta\sigma_0^2)`. The sums that define
    it are kept as exact integers, so order, batches, shards and forgotten rows leave no trace
    in them. The measure is computed from the sums when it is next needed.

    Parameters
    ----------
    n_components : int or None, default=1024
        The features are this many random Fourier features of the scaled columns, followed by
        the scaled columns divided by :math:`\sqrt d`. With None they are the scaled columns.
    gamma : float or "auto", default="auto"
        The Fourier features approximate ``exp(-gamma * ||z - z'||**2)`` for scaled rows ``z``.
        ``"auto"`` is ``1 / n_features``.
    scale : "auto", float or array-like of shape (n_features,), default="auto"
        Each column is divided by its scale, and rounded to a multiple of :math:`2^{-36}`.
        ``"auto"`` is the standard deviation rounded to a power of two, or 1 for a constant
        column, over the rows of ``fit`` or of the first ``partial_fit``. It then stays fixed.
        Declare it to be independent of the first batch and of rows later forgotten.
    beta : float or "auto", default="auto"
        The weight :math:`\beta` of the summed loss; the noise variance is :math:`1/(2\beta)`.
    prior_variance : float or "auto", default="auto"
        The variance :math:`\sigma_0^2` of the reference measure. For this and ``beta``,
        ``"auto"`` maximises the evidence of the rows now in the model.
    fit_intercept : bool, default=True
        Add an intercept, which is not penalised.
    ledger : bool, default=True
        Keep a 16-byte hash of each row, so that :meth:`forget` can refuse a row that the model
        does not hold. Anyone with the model can then test whether a given row is in it.
        Without a ledger, forgetting a wrong row silently corrupts the sums.
    random_state : int, Generator, RandomState or another model's ``random_state_``, optional
        Draws the Fourier features. Without it the model draws a seed, which
        :attr:`random_state_` shows.

    Attributes
    ----------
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
    >>> X, y = [[1.0], [2.0], [3.0], [1e9]], [1.0, 2.0, 3.0, 1e9]
    >>> settings = dict(scale=1, beta=0.5, prior_variance=1, fit_intercept=False)
    >>> model = GibbsRegressor(None, **settings).fit(X, y).forget(X[3:], y[3:])
    >>> round(float(model.coef_[0]) * 15, 12)
    14.0
    >>> model.digest() == GibbsRegressor(None, **settings).fit(X[:3], y[:3]).digest()
    True
    """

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
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.scale = scale
        self.beta = beta
        self.prior_variance = prior_variance
        self.fit_intercept = fit_intercept
        self.ledger = ledger
        self.random_state = random_state

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn more rows. The arguments are those of :meth:`fit`.

        With ``scale="auto"`` the first call fixes the scale, and warns if it has under 200 rows.
        """
        return self._partial_fit(X, y, sample_weight, self._current_targets())

    def predict(self, X: Any, return_std: bool = False) -> Any:
        r"""Return the mean prediction for each row.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        return_std : bool, default=False
            Also return the standard deviation of a new target at each row, which combines the
            spread of the measure with the noise variance :math:`1/(2\beta)`.
        """
        means, spreads = self._scores(X, return_std)
        return (means, spreads) if return_std else means

    def _new_targets(self) -> Quantity:
        return Quantity()

    def _restored_targets(self, saved: Saved) -> Quantity:
        return Quantity()
