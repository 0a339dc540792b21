"""The robust support vector classifier at one setting of its loss."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import Array, check_number
from olkcore._base.estimator import Estimator, Saved
from olkcore._base.inputs import Rows, check_rows
from olkcore._base.labels import choose, n_problems, squeeze
from olkcore.robust._descent import Descent, far_rows, lowest
from olkcore.robust._training_set import KERNELS, TrainingSet, check_loss, scores, warn_unconverged


def walk(
    data: TrainingSet, costs: Array, theta: float, thresholds: Sequence[float], enough: float = 0.0
) -> Iterator[list[Descent]]:
    """Yield a local minimum for each binary problem at each threshold s in turn.

    Where the kernel lets a row lie far out, a second descent starts from the SVM without the
    farthest rows, and the lower objective wins.

    A positive ``enough`` trades the certificate for speed: a descent ends once a step gains less
    than that share of the objective, and a margin may be wrong by ten times as much.
    """
    tol = max(data.tol, 10 * enough)
    starts = [[Descent(data.K, y, costs, tol, data.max_iter, enough)] for y in data.signs]
    trim = data.unbounded and theta < 1
    for s in thresholds:
        if trim and s > -np.inf:
            trim = False
            far = far_rows(data.K, costs)
            starts = [[svm, svm.without(far)] for (svm,) in starts]
        yield [lowest(pair, theta, s) for pair in starts]
        for pair in starts:
            if len(pair) == 2 and np.array_equal(pair[0].caps, pair[1].caps):
                pair.pop()  # the two descents have met, and would not part again


class BaseRobustSVC(ClassifierMixin, Estimator):
    """What a fitted robust SVM holds, and how it predicts."""

    kernel: str
    classes_: Array
    support_: Array
    support_vectors_: Rows
    dual_coef_: Array
    intercept_: Array
    _kernel: dict[str, Any]  # name, gamma, degree and coef0, as they were when fitted

    def decision_function(self, X: Any) -> Array:
        """Return one score a row, positive for ``classes_[1]``, or one a class if above two."""
        check_is_fitted(self)
        expansion = self.support_, self.support_vectors_, self.dual_coef_, self.intercept_
        return squeeze(scores(self._kernel, check_rows(X, self), *expansion))

    def predict(self, X: Any) -> Array:
        """Return the label predicted for each row."""
        result = self.decision_function(X)
        return choose(self.classes_, result)

    @property
    def coef_(self) -> Array:
        """The weights of the features, one row a binary problem. Linear kernel only."""
        check_is_fitted(self)
        if self._kernel["name"] != "linear":
            raise AttributeError("coef_ exists only for kernel='linear'.")
        return self.dual_coef_ @ self.support_vectors_

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = self.kernel == "precomputed"
        return tags

    @staticmethod
    def _predictor(data: TrainingSet, found: list[Descent]) -> dict[str, Any]:
        """Return the attributes that prediction needs."""
        support, coef, offset = data.expansion(np.array([one.programme.x for one in found]))
        return {
            "classes_": data.classes,
            "support_": support,
            "support_vectors_": data.vectors(support),
            "dual_coef_": coef,
            "intercept_": offset,
            "_kernel": data.kernel,
        }

    def _finish(
        self, X: Any, data: TrainingSet, found: list[Descent], theta: float, s: float, **more: Any
    ) -> Self:
        """Assign every fitted attribute in one step, so that Ctrl-C cannot leave a mixture."""
        certificates = [one.certificate(theta, s) for one in found]
        worst = {
            key: pick(certificate[key] for certificate in certificates)
            for key, pick in _WORST.items()
        }
        if not all(one.converged for one in found):
            warn_unconverged()
        outlying = np.any([one.below(s) for one in found], axis=0)
        return self._commit(
            columns_of=X,
            outliers_=data.kept[outlying],
            certificate_=worst,
            objective_=sum(one.objective(theta, s) for one in found),
            n_iter_=np.array([max(1, one.programme.n_iter) for one in found]),
            **self._predictor(data, found),
            **more,
        )

    def _save(self) -> Saved:
        return {"_kernel": self._kernel}

    def _restore(self, saved: Saved) -> None:
        self._kernel = saved["_kernel"]

    def _check_state(self) -> None:
        name = self._kernel["name"]
        n_classes = len(self.classes_)
        n_support = len(self.support_)
        vectors = (0, 0) if name == "precomputed" else (n_support, self.n_features_in_)
        expected = {
            "classes_": (max(n_classes, 2),),
            "support_": (n_support,),
            "support_vectors_": vectors,
            "dual_coef_": (n_problems(n_classes), n_support),
            "intercept_": (n_problems(n_classes),),
        }
        for key, shape in expected.items():
            actual = getattr(getattr(self, key), "shape", None)
            if actual != shape:
                raise ValueError(f"{key} has shape {actual}, but should have shape {shape}.")
        if name not in KERNELS or set(self._kernel) != {"name", "gamma", "degree", "coef0"}:
            raise ValueError(f"The kernel {self._kernel!r} is not one that this model can use.")
        limit = self.n_features_in_ if name == "precomputed" else np.inf
        if (
            self.support_.dtype.kind != "i"
            or ((self.support_ < 0) | (self.support_ >= limit)).any()
        ):
            raise ValueError("support_ holds something other than numbers of training rows.")


#: How the certificates of several binary problems combine. The statuses sort from best to worst.
_WORST: dict[str, Any] = {
    "status": max,
    "residual": max,
    "gap": max,
    "clearance": min,
    "tolerance": max,
}


class RobustSVC(BaseRobustSVC):
    r"""A support vector classifier that gives up on rows far on the wrong side.

    It finds a local minimum of

    .. math:: J(f) = \tfrac12 \|f\|^2 + C \sum_i c_i V(y_i f(x_i)),

    where :math:`c_i` is a row's weight and :math:`V` is the hinge loss with its slope cut to
    ``theta`` below the margin ``s``. Starting from the plain SVM, it calls the rows below ``s``
    outliers, solves the SVM in which they weigh ``theta``, and repeats until they settle.
    Unless the kernel is RBF, a second descent starts without the 15% of rows farthest from the
    centre, and the lower objective wins. More than two classes are learnt one against the rest.

    The offset is part of :math:`f`, through the kernel :math:`k + 1`, so unlike ``SVC``'s it is
    regularised. Centre the features for a linear kernel. With a small ``C`` or a rare class the
    loss may give up on a whole class; :class:`RobustSVCCV` guards against that.

    Parameters
    ----------
    C : float
        The cost of a unit of loss. Positive.
    kernel : {"rbf", "linear", "poly", "precomputed"}
    gamma : "scale", "auto" or float
        As in ``SVC``, except that the variance behind ``"scale"`` respects ``sample_weight``.
    theta : float
        The weight that an outlier keeps, from 0 to 1. At 1 the model is the plain SVM.
    s : float
        The margin below which a row is an outlier, at most 0. At ``-inf`` none is.
    n_components : int, optional
        Use this many Nyström features, so that memory grows with the number of rows rather than
        its square. A linear kernel on up to 1,000 columns, and at least twice as many rows,
        works on the columns themselves and ignores this, as does a precomputed kernel.
    degree : int
    coef0 : float
        The polynomial kernel is ``(gamma * x @ z + coef0) ** degree``.
    tol : float
        The largest error allowed in a margin's optimality condition.
    max_iter : int
        The cap on solver steps for each convex problem. -1 means 100,000 plus 500 a row.
    class_weight : dict or "balanced", optional
        Multiplies the weight of each class's rows.
    random_state : int, RandomState or Generator, optional
        Picks the rows behind the Nyström features. Nothing else is random.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
    support_ : ndarray of shape (n_support,)
        The numbers of the training rows that the model is built from, in increasing order: the
        support vectors, or the rows behind the Nyström features.
    support_vectors_ : ndarray or CSR array of shape (n_support, n_features)
        Those rows. Empty for a precomputed kernel.
    dual_coef_ : ndarray of shape (n_problems, n_support)
        Their signed coefficients. There is one problem for two classes, and else one a class.
    intercept_ : ndarray of shape (n_problems,)
    outliers_ : ndarray of shape (n_outliers,)
        The numbers of the training rows whose margin is below ``s`` in any problem.
    certificate_ : dict
        The evidence of a local minimum, at its worst over the problems: the ``"residual"`` of the
        optimality conditions, the duality ``"gap"``, and the ``"clearance"`` between ``s`` and
        the nearest margin. ``"tolerance"`` is ``tol``, raised to at most 0.001 if rounding
        demands it. ``"status"`` is ``"certified"`` if the residual is within the tolerance and
        the clearance is over ten times that, ``"tie"`` if only the clearance falls short, and
        otherwise ``"uncertified"``.
    objective_ : float
        :math:`J`, summed over the problems.
    n_iter_ : ndarray of shape (n_problems,)
        The solver's steps.

    References
    ----------
    Suzumura, Ogawa, Sugiyama and Takeuchi (2014), ICML. Wang and Sheng (2022), Acta Mathematica
    Scientia 42(3).

    Examples
    --------
    The last label is wrong, and the model sets it aside.

    >>> X = [[-2], [-1.5], [-1], [-0.5], [0.5], [1], [1.5], [2], [3]]
    >>> model = RobustSVC(kernel="linear").fit(X, [0, 0, 0, 0, 1, 1, 1, 1, 0])
    >>> model.outliers_.tolist(), model.coef_.round(6).item(), model.certificate_["status"]
    ([8], 1.0, 'certified')
    """

    def __init__(
        self,
        C: float = 1.0,
        *,
        kernel: str = "rbf",
        gamma: str | float = "scale",
        theta: float = 0.0,
        s: float = -1.0,
        n_components: int | None = None,
        degree: int = 3,
        coef0: float = 0.0,
        tol: float = 1e-6,
        max_iter: int = -1,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.C = C
        self.kernel = kernel
        self.gamma = gamma
        self.theta = theta
        self.s = s
        self.n_components = n_components
        self.degree = degree
        self.coef0 = coef0
        self.tol = tol
        self.max_iter = max_iter
        self.class_weight = class_weight
        self.random_state = random_state

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Learn from labelled rows, some of which may be labelled wrongly.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
            For a precomputed kernel, the square matrix of kernel values.
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Weights each row's loss. A row of weight zero counts as absent.
        """
        check_number("C", self.C, 0, above=True)
        check_loss(self.theta, self.s)
        theta = float(self.theta)
        s = float(self.s)
        data = TrainingSet(self, X, y, sample_weight)
        (found,) = walk(data, data.costs(self.C), theta, [s])
        return self._finish(X, data, found, theta, s)
