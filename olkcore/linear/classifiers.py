"""The Passive-Aggressive estimators."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import Array, check_choice, check_number
from olkcore._base.inputs import Rows
from olkcore._base.memory import require_memory
from olkcore._base.online import OnlineClassifier, SparseRow, State
from olkcore.linear import _loops


class _PassiveAggressive(OnlineClassifier):
    """What PA and PAm share. PA is the case with no proximal model and no pull."""

    _per_problem = ("tables", "scalars")
    _per_feature = "tables"

    C: float
    variant: str
    average: bool
    n_passes: int
    fit_intercept: bool

    @property
    def coef_(self) -> Array:
        """Weights, of shape (1, n_features), or (n_classes, n_features) above two classes."""
        check_is_fitted(self)
        mix, _ = self._readout()
        return _read_only(self._weights(mix))

    @property
    def intercept_(self) -> Array:
        """Intercepts, of shape (1,), or (n_classes,) above two classes."""
        check_is_fitted(self)
        _, intercept = self._readout()
        return _read_only(intercept)

    def _readout(self) -> tuple[Array, Array]:
        state = self._state
        return _loops.readout(state["tables"], state["scalars"], self._structure["average"])

    def _weights(self, mix: Array) -> Array:
        return (self._state["tables"] @ mix[:, :, None])[:, :, 0]

    def _proximal(self) -> tuple[str | None, float]:
        """Return the name of the proximal model and the pull towards it."""
        return None, 0.0

    def _check_parameters(self) -> None:
        check_number("C", self.C, 0, above=True)
        check_choice("variant", self.variant, _loops.VARIANTS)
        check_choice("average", self.average, (False, True))
        check_number("n_passes", self.n_passes, 1, integer=True)
        check_choice("fit_intercept", self.fit_intercept, (False, True))

    def _n_passes(self) -> int:
        return self.n_passes

    def _new_state(self, n_features: int, n_problems: int) -> State:
        proximal, _ = self._proximal()
        width = _loops.WIDTHS[proximal]
        require_memory(
            8.0 * (n_problems + 1) * n_features * width,  # the dense loop copies one table
            f"{n_problems} linear model(s) of {n_features:,} features",
            "Use fewer features, for instance by hashing them, or fewer classes.",
        )
        return {
            "tables": np.zeros((n_problems, n_features, width)),
            "scalars": np.zeros((n_problems, _loops.N_SCALARS)),
        }

    def _mirror(self, state: State) -> State:
        tables, scalars = _loops.mirror(state["tables"], state["scalars"])
        return {"tables": tables, "scalars": scalars}

    def _loop_arguments(self, state: State, revisit: bool) -> tuple[Any, ...]:
        """Return the arguments that both compiled loops end with."""
        _, pull = self._proximal()
        return (
            state["tables"],
            state["scalars"],
            float(self.C),
            pull,
            _loops.VARIANTS.index(self.variant),
            float(self.fit_intercept),
            bool(self.average),
            revisit,
        )

    def _needs_dense_rows(self) -> bool:
        """With ``"qlda"`` every variance changes with every row, so sparsity saves nothing."""
        proximal, _ = self._proximal()
        return proximal == "qlda"

    def _learn(self, X: Rows, signs: Array, weights: Array, scores: Array, revisit: bool) -> None:
        arguments = self._loop_arguments(self._state, revisit)
        if isinstance(X, np.ndarray):
            _loops.learn_dense(X, signs, weights, scores, *arguments)
        elif self._needs_dense_rows():
            size = max(1, (1 << 23) // X.shape[1])
            for start in range(0, len(weights), size):
                at = slice(start, start + size)
                _loops.learn_dense(X[at].toarray(), signs[at], weights[at], scores[at], *arguments)
        else:
            _loops.learn_sparse(X.data, X.indices, X.indptr, signs, weights, scores, *arguments)

    def _sparse_loop(self, row: SparseRow, state: State) -> Callable[[], None] | None:
        if self._needs_dense_rows():
            return None
        arguments = self._loop_arguments(state, revisit=False)
        return partial(_loops.learn_sparse, *row, *arguments)

    def _scores(self, X: Rows) -> Array:
        mix, intercept = self._readout()
        if isinstance(X, np.ndarray):
            return X @ self._weights(mix).T + intercept
        tables = self._state["tables"]
        mix = np.ascontiguousarray(mix)
        return _loops.score_sparse(X.data, X.indices, X.indptr, tables, mix) + intercept


class PAClassifier(_PassiveAggressive):
    r"""The Passive-Aggressive classifier: the smallest change that fits each new row.

    A row with hinge loss :math:`\ell = \max(0, 1 - y\, w \cdot x)` moves the weights to
    :math:`w + \alpha y x`, where

    .. math::

        \alpha = \begin{cases}
            \ell / \|x\|^2 & \text{hard} \\
            \min(C, \ell / \|x\|^2) & \text{I} \\
            \ell / (\|x\|^2 + 1 / (2C)) & \text{II.}
        \end{cases}

    Parameters
    ----------
    C : float, default=1.0
        The cost of leaving a loss unmended. Smaller values take shorter steps, which
        suits noisy labels. The hard variant ignores it.
    variant : {"hard", "I", "II"}, default="I"
        Whether the loss left after a step is forbidden, costs :math:`C \ell`, or costs
        :math:`C \ell^2`.
    average : bool, default=False
        Predict with the average of the weights after each round, round :math:`t` counting
        :math:`t` times. This usually helps, unless the stream drifts.
    n_passes : int, default=1
        How often ``fit`` goes through the rows, always in the order given.
    fit_intercept : bool, default=True
        Append a constant 1 to every row.
    class_weight : dict, optional
        Maps a label to a factor on the weight of its rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Above two, each is learnt against the rest.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the rows came with any.

    Notes
    -----
    A row's weight multiplies :math:`C` and the round's share of the average. The hard
    variant has no :math:`C`, so there every positive weight takes the same step.

    The appended 1 counts in :math:`\|x\|^2`, which makes the step the exact minimiser.
    scikit-learn and river leave it out, so they agree with this class only when
    ``fit_intercept=False``.

    **Coming from scikit-learn.** Its ``PassiveAggressiveClassifier`` is deprecated since
    version 1.8, and is to be removed in 1.10. These two give the same weights::

        PassiveAggressiveClassifier(C=0.1, max_iter=5, tol=None, shuffle=False, fit_intercept=False)
        PAClassifier(C=0.1, n_passes=5, fit_intercept=False)

    .. list-table::
        :header-rows: 1
        :widths: 1 3

        * - Their argument
          - Its counterpart
        * - ``C``
          - ``C``. For ``C=np.inf`` use ``variant="hard"``.
        * - ``loss``
          - ``"hinge"`` is ``variant="I"``, and ``"squared_hinge"`` is ``variant="II"``.
        * - ``max_iter``
          - ``n_passes``. Every pass is made, and the default is 1, not 1,000.
        * - ``fit_intercept``
          - ``fit_intercept``, with another step: ours is theirs on rows with a column of ones
            and ``fit_intercept=False``. Theirs moves the intercept a hundredth as far on sparse
            rows.
        * - ``class_weight``
          - ``class_weight``, but a weight multiplies :math:`C`, where theirs multiplies the
            step. For ``"balanced"``, give ``fit`` a ``sample_weight`` from
            ``compute_sample_weight("balanced", y)``.
        * - ``average``
          - ``average``, but round :math:`t` counts :math:`t` times, where theirs counts rounds
            equally. It cannot be a number of rounds to skip.
        * - ``shuffle``, ``random_state``
          - Absent: rows are learnt in the order given. Theirs shuffles by default, so call
            ``partial_fit(*sklearn.utils.shuffle(X, y))`` for each pass.
        * - ``warm_start``
          - Absent. ``partial_fit`` continues, and ``fit`` starts afresh.
        * - ``tol``, ``n_iter_no_change``, ``early_stopping``, ``validation_fraction``
          - Absent. To stop early, score held-out rows between calls of ``partial_fit``.
        * - ``n_jobs``, ``verbose``
          - Absent. Neither changes the weights.

    ``PassiveAggressiveRegressor`` has no counterpart here. Nor have ``coef_init``,
    ``intercept_init``, ``n_iter_``, ``t_``, ``sparsify`` and ``densify``. scikit-learn keeps the
    same algorithms as ``SGDClassifier`` and ``SGDRegressor``, with ``penalty=None``, ``eta0=C``
    and ``learning_rate="pa1"`` or ``"pa2"``; the regressor needs ``loss="epsilon_insensitive"``.

    References
    ----------
    Crammer, Dekel, Keshet, Shalev-Shwartz and Singer (2006). Online passive-aggressive
    algorithms. *Journal of Machine Learning Research* 7, 551-585.

    Examples
    --------
    >>> from olkcore import PAClassifier
    >>> X, y = [[1, 0], [0, 2], [1, 1]], ["yes", "no", "yes"]
    >>> model = PAClassifier(fit_intercept=False).fit(X, y)
    >>> model.coef_.tolist()
    [[1.25, -0.25]]
    >>> model.predict([[2, 1]]).tolist()
    ['yes']
    """

    _structural = ("average", "fit_intercept")

    def __init__(
        self,
        C: float = 1.0,
        *,
        variant: str = "I",
        average: bool = False,
        n_passes: int = 1,
        fit_intercept: bool = True,
        class_weight: Any = None,
    ) -> None:
        self.C = C
        self.variant = variant
        self.average = average
        self.n_passes = n_passes
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight


class PAmClassifier(_PassiveAggressive):
    r"""Passive-Aggressive learning that remembers the past through the class means.

    The means :math:`m_\pm` of the rows so far give a rough classifier :math:`p`, the
    proximal model. A row with a positive hinge loss moves the weights to the minimiser of

    .. math:: \tfrac12 \|w - w_t\|^2 - \rho\, w \cdot p + C \ell(w),

    which is the step of :class:`PAClassifier` taken from :math:`w_t + \rho p`.

    Parameters
    ----------
    C : float, default=1.0
        The cost of leaving a loss unmended. The hard variant ignores it.
    pull : float, default=0.003
        The pull :math:`\rho` towards the proximal model, which is Lee's γ. Zero
        gives PA. On standardised features, keep it below about ``C / 10``.
    proximal : {"mean", "qlda"}, default="mean"
        ``"mean"`` is :math:`p = m_+ - m_-`. ``"qlda"`` divides each entry by the sum of
        the two class variances, which suits features of unequal scale, but it makes a
        sparse row cost as much as a dense one.
    variant : {"hard", "I", "II"}, default="I"
        Whether the loss left after a step is forbidden, costs :math:`C \ell`, or costs
        :math:`C \ell^2`.
    average : bool, default=True
        Predict with the average of the weights after each round, round :math:`t` counting
        :math:`t` times. ``False`` is the published algorithm.
    n_passes : int, default=1
        How often ``fit`` goes through the rows, always in the order given. The class
        statistics stay frozen after the first pass; ``partial_fit`` always adds to them.
    fit_intercept : bool, default=True
        Append a constant 1 to every row. The proximal model's boundary then lies midway
        between the means.
    class_weight : dict, optional
        Maps a label to a factor on the weight of its rows.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted. Above two, each is learnt against the rest.
    n_features_in_ : int
        The number of columns.
    feature_names_in_ : ndarray of shape (n_features,)
        The column names, if the rows came with any.

    Notes
    -----
    A row's weight multiplies :math:`C`, the row's share of its class's mean and variance,
    and the round's share of the average. It does not multiply the pull.

    With ``proximal="mean"``, learning or scoring a sparse row takes time in proportion to
    its non-zero entries. A sweep over all the features is rare: at most one for each entry
    of the first row, and one when a class's total weight has grown a thousandfold.

    The sources leave three things open, and these choices are ours: the proximal model's
    intercept, no pull on a round without loss, and no pull until each class has one row
    (two for ``"qlda"``). Averaging is our addition.

    References
    ----------
    Tsai (2011). *Passive and Aggressive Algorithm with Class Means Information for
    Large-Scale Problems*. Master's thesis, National Taiwan University of Science and
    Technology.

    Lee, Tseng and Chen (2015). *Online Nonlinear Support Vector Machine for Large-Scale
    Classification*. Slides of a talk.

    Examples
    --------
    >>> from olkcore import PAmClassifier
    >>> X, y = [[1, 2], [-1, 0], [2, -1], [3, 2], [0, 1]], [1, -1, 1, 1, -1]
    >>> model = PAmClassifier(C=0.125, pull=0.5, average=False).fit(X, y)
    >>> model.coef_.round(3).tolist(), model.intercept_.round(3).tolist()
    ([[3.625, 1.625]], [-2.5])
    """

    _structural = ("proximal", "average", "fit_intercept")

    def __init__(
        self,
        C: float = 1.0,
        *,
        pull: float = 0.003,
        proximal: str = "mean",
        variant: str = "I",
        average: bool = True,
        n_passes: int = 1,
        fit_intercept: bool = True,
        class_weight: Any = None,
    ) -> None:
        self.C = C
        self.pull = pull
        self.proximal = proximal
        self.variant = variant
        self.average = average
        self.n_passes = n_passes
        self.fit_intercept = fit_intercept
        self.class_weight = class_weight

    def _proximal(self) -> tuple[str | None, float]:
        return self.proximal, float(self.pull)

    def _check_parameters(self) -> None:
        super()._check_parameters()
        check_number("pull", self.pull, 0, 1e20)
        check_choice("proximal", self.proximal, ("mean", "qlda"))


def _read_only(array: Array) -> Array:
    """Make a write fail, since it could not reach the model."""
    array.flags.writeable = False
    return array
