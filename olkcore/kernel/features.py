"""Random Fourier features of the Gaussian kernel."""

import math
from collections.abc import Iterator
from numbers import Real
from typing import Any, Self

import numpy as np
from sklearn.base import ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_gamma, check_number
from olkcore._base.estimator import Estimator, Saved
from olkcore._base.inputs import check_rows
from olkcore._base.memory import require_memory
from olkcore.kernel import _loops


def _check_map(n_components: Any, gamma: Any) -> None:
    """Require a usable number of features and kernel width."""
    check_number("n_components", n_components, 1, integer=True)
    if isinstance(gamma, Real) and gamma == 0:
        raise ValueError(
            "gamma must be above 0. At gamma=0 every row has the same features, and the gradient "
            "of the width is zero for ever. Use 'auto' or a small positive number."
        )
    check_gamma(gamma, high=LARGEST)


def _resolve_gamma(gamma: Any, n_features: int) -> float:
    return 1 / n_features if isinstance(gamma, str) else float(gamma)


def _draw_frequencies(n_features: int, n_components: int, random_state: Any) -> Array:
    """Return a column of standard normal numbers for each pair of features."""
    n_pairs = (int(n_components) + 1) // 2
    require_memory(
        8 * n_features * n_pairs,
        f"The random frequencies for {n_features:,} columns and n_components={n_components}",
        "Lower n_components, or reduce the columns first, by hashing or with TruncatedSVD. "
        "On wide sparse data, a linear model such as PAClassifier is often enough.",
    )
    if not isinstance(random_state, np.random.Generator):
        random_state = check_random_state(random_state)
    return random_state.standard_normal((n_features, n_pairs))


def _chunks(n_rows: int, row_size: int, budget: int) -> Iterator[slice]:
    """Cut rows into slices of about ``budget`` numbers."""
    step = max(1, budget // row_size)
    return (slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step))


class FourierFeatures(ClassNamePrefixFeaturesOutMixin, TransformerMixin, Estimator):
    r"""Map rows to features whose inner products approximate the Gaussian kernel.

    With a matrix :math:`\Omega` of standard normal numbers and :math:`\nu = \sqrt{2\gamma}`,

    .. math::

        \phi(x) = \sqrt{2/D}\,[\cos(\nu\Omega x);\ \sin(\nu\Omega x)], \qquad
        \mathbb E\,\phi(x) \cdot \phi(x') = e^{-\gamma \|x - x'\|^2}.

    Each frequency gives a cosine and a sine, so every row has length 1. scikit-learn's
    ``RBFSampler`` draws twice as many frequencies and gives each a random phase.

    Parameters
    ----------
    n_components : int, default=400
        The number of features :math:`D`. The kernel's error is about :math:`1/\sqrt D`.
        If it is odd, the last cosine has no sine and is delayed by :math:`\pi/4`. The estimate
        stays unbiased, and a row's squared length is within :math:`1/D` of 1.
    gamma : float or "auto", default="auto"
        scikit-learn's kernel coefficient, above 0. ``"auto"`` is ``1 / n_features``, which
        suits standardised columns.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the frequencies.

    Attributes
    ----------
    frequencies_ : ndarray of shape (n_features, ceil(n_components / 2))
        The transpose of :math:`\Omega`. It does not depend on ``gamma``.
    gamma_ : float
        The kernel coefficient in use.
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only when the columns of ``X`` had names.

    References
    ----------
    Rahimi and Recht (2007), Random features for large-scale kernel machines, NIPS 20.

    Examples
    --------
    >>> features = FourierFeatures(20_000, gamma=0.5, random_state=0)
    >>> a, b = features.fit_transform([[0, 0], [1, 1]])
    >>> print(f"{a @ b:.1f} against {np.exp(-0.5 * 2):.1f}")
    0.4 against 0.4
    """

    def __init__(
        self, n_components: int = 400, *, gamma: float | str = "auto", random_state: Any = None
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Draw the frequencies. Only the number and the names of the columns are used."""
        _check_map(self.n_components, self.gamma)
        n_features = check_rows(X).shape[1]
        frequencies = _draw_frequencies(n_features, self.n_components, self.random_state)
        return self._commit(
            columns_of=X,
            frequencies_=frequencies,
            gamma_=_resolve_gamma(self.gamma, n_features),
            _n_features_out=int(self.n_components),
        )

    def transform(self, X: Any) -> Array:
        """Return the features of dense or sparse rows as float64: cosines first, then sines."""
        check_is_fitted(self)
        rows = check_rows(X, self)
        n_rows = rows.shape[0]
        n_components = self._n_features_out
        require_memory(
            8 * n_rows * n_components,
            f"{n_components:,} features of {n_rows:,} rows",
            "Transform the rows in batches, or lower n_components.",
        )
        features = np.empty((n_rows, n_components))
        nu = math.sqrt(2 * self.gamma_)
        for chunk in _chunks(n_rows, n_components, 1 << 19):
            _loops.feature_rows(rows[chunk] @ self.frequencies_, nu, features[chunk])
        return features

    def _save(self) -> Saved:
        return {"_n_features_out": self._n_features_out}

    def _restore(self, saved: Saved) -> None:
        self._n_features_out = saved["_n_features_out"]

    def _check_state(self) -> None:
        check_number("gamma_", self.gamma_, 0, LARGEST, above=True)
        check_number("The number of features", self._n_features_out, 1, integer=True)
        shape = (self.n_features_in_, (self._n_features_out + 1) // 2)
        if self.frequencies_.shape != shape or self.frequencies_.dtype != np.float64:
            raise ValueError(
                f"frequencies_ should be float64 of shape {shape}, but is "
                f"{self.frequencies_.dtype} of shape {self.frequencies_.shape}."
            )
