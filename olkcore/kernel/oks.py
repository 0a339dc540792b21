"""Han and Liao's learner, which descends the hinge loss in the weights and the kernel width."""

import math
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import LARGEST, Array, check_number
from olkcore._base.inputs import Rows
from olkcore._base.memory import require_memory
from olkcore._base.online import OnlineClassifier, SparseRow, State
from olkcore.kernel import _loops
from olkcore.kernel.features import _check_map, _chunks, _draw_frequencies, _resolve_gamma

_NO_RECORD = np.empty((0, 3))


def _projections(X: Rows, frequencies: Array) -> Iterator[tuple[slice, Array]]:
    """Yield slices of the rows, and their products with the frequencies, a cache-full at a time."""
    n_pairs = frequencies.shape[1]
    for chunk in _chunks(X.shape[0], n_pairs, 1 << 15):
        out = np.empty((chunk.stop - chunk.start, n_pairs))
        if isinstance(X, np.ndarray):
            _loops.project_dense(X[chunk], frequencies, out)
        else:
            indptr = X.indptr[chunk.start : chunk.stop + 1]
            _loops.project_sparse(X.data, X.indices, indptr, frequencies, out)
        yield chunk, out


class OKSClassifier(OnlineClassifier):
    r"""Online kernel selection: learn a classifier and its Gaussian kernel's width in one pass.

    The score is :math:`f = w \cdot \phi(x, \nu)`, where :math:`\phi` is the map of
    :class:`~olkcore.FourierFeatures` and :math:`\nu = \sqrt{2\gamma}` is the inverse width.
    A row whose margin :math:`y f` is below 1 moves both:

    .. math::

        w \leftarrow w + \eta\, y\, \phi(x, \nu), \qquad
        \nu \leftarrow \nu + \eta_\nu\, y\, \partial f / \partial \nu.

    Time a row and memory are constant. Standardise the columns first: the width's gradient
    depends on their origin and their scale. It repairs a ``gamma`` that starts too small, but
    not one that starts far too large. :class:`~olkcore.OnlineKernelClassifier` needs neither care.

    Parameters
    ----------
    n_components : int, default=400
        The number of random features :math:`D`.
    gamma : float or "auto", default="auto"
        The starting value of scikit-learn's kernel coefficient, in
        :math:`k(x, x') = e^{-\gamma \|x - x'\|^2}`. ``"auto"`` is ``1 / n_features``.
        Zero is refused, because the learner could never leave it.
    eta : float, default=0.3
        The weights' step size :math:`\eta`.
    eta_width : float, default=0.001
        The inverse width's step size :math:`\eta_\nu`. Zero fixes the width, which gives
        the FOGD of Lu et al. Han and Liao's proof has ``eta_width=eta``.
    class_weight : dict, optional
        A weight for each label's rows, which multiplies ``sample_weight`` and both steps.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the frequencies. They are those of ``FourierFeatures`` with the same seed.

    Attributes
    ----------
    gamma_ : float, or ndarray of shape (n_classes,)
        The learnt kernel coefficient :math:`\nu^2/2`. With more than two classes, each class
        is learnt against the rest and has its own.
    inverse_width_ : float, or ndarray of shape (n_classes,)
        The learnt :math:`\nu`. A step can take it through zero: its sign matters to the
        features, but not to the kernel.
    coef_ : ndarray of shape (1, n_components) or (n_classes, n_components)
        The weights of the random features.
    frequencies_ : ndarray of shape (n_features, ceil(n_components / 2))
        The transpose of :math:`\Omega`, shared by the classes.
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only when the columns of ``X`` had names.

    References
    ----------
    Han and Liao (2017), Stochastic online kernel selection with instantaneous loss in random
    feature space, ICONIP, LNCS 10634. The algorithm is reconstructed from the paper's appendix.

    Lu, Hoi, Wang, Zhao and Liu (2016), Large scale online kernel learning, JMLR 17.

    Examples
    --------
    A kernel that starts too wide for two rings narrows as it learns.

    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(2000, noise=0.1, factor=0.5, random_state=0)
    >>> model = OKSClassifier(gamma=0.05, random_state=0).fit(X, y)
    >>> model.gamma_ > 0.5, model.score(X, y) > 0.95
    (True, True)
    """

    _per_problem = ("coef", "nu")
    _per_feature = "frequencies"
    _structural = ("n_components", "gamma")

    def __init__(
        self,
        n_components: int = 400,
        *,
        gamma: float | str = "auto",
        eta: float = 0.3,
        eta_width: float = 0.001,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.gamma = gamma
        self.eta = eta
        self.eta_width = eta_width
        self.class_weight = class_weight
        self.random_state = random_state

    @property
    def inverse_width_(self) -> float | Array:
        check_is_fitted(self)
        nu = self._state["nu"]
        if len(nu) == 1:
            return float(nu[0])
        return nu.copy()

    @property
    def gamma_(self) -> float | Array:
        return self.inverse_width_**2 / 2

    @property
    def coef_(self) -> Array:
        check_is_fitted(self)
        return self._state["coef"].copy()

    @property
    def frequencies_(self) -> Array:
        check_is_fitted(self)
        return self._state["frequencies"]

    def _check_parameters(self) -> None:
        _check_map(self.n_components, self.gamma)
        check_number("eta", self.eta, 0, LARGEST, above=True)
        check_number("eta_width", self.eta_width, 0, LARGEST)

    def _new_state(self, n_features: int, n_problems: int) -> State:
        require_memory(
            8 * (n_problems + 2) * int(self.n_components),
            f"The weights for n_components={self.n_components}",
            "Lower n_components.",
        )
        return {
            "frequencies": _draw_frequencies(n_features, self.n_components, self.random_state),
            "coef": np.zeros((n_problems, self.n_components)),
            "nu": np.full(n_problems, math.sqrt(2 * _resolve_gamma(self.gamma, n_features))),
        }

    def _mirror(self, state: State) -> State:
        return {"coef": -state["coef"], "nu": state["nu"].copy()}

    def _learn(self, X: Rows, signs: Array, weights: Array, scores: Array, revisit: bool) -> None:
        arguments = self._loop_arguments(self._state)
        for rows, projections in _projections(X, self._state["frequencies"]):
            _loops.oks_rounds(
                projections, signs[rows], weights[rows], *arguments, scores[rows], _NO_RECORD
            )

    def _sparse_loop(self, row: SparseRow, state: State) -> Callable[[], None]:
        arguments = self._loop_arguments(state)
        frequencies = state["frequencies"]
        projection = np.empty((1, frequencies.shape[1]))

        def loop() -> None:
            # Learning the width magnifies rounding, so the sums must not follow the keys' order.
            order = row.indices[: row.indptr[1]].argsort()
            data = row.data[order]
            _loops.project_sparse(data, row.indices[order], row.indptr, frequencies, projection)
            _loops.oks_rounds(
                projection, row.signs, row.weights, *arguments, row.scores, _NO_RECORD
            )

        return loop

    def _loop_arguments(self, state: State) -> tuple[float, float, Array, Array]:
        return float(self.eta), float(self.eta_width), state["coef"], state["nu"]

    def _scores(self, X: Rows) -> Array:
        state = self._state
        scores = np.empty((X.shape[0], len(state["nu"])))
        for rows, projections in _projections(X, state["frequencies"]):
            _loops.oks_scores(projections, state["coef"], state["nu"], scores[rows])
        return scores
