"""The usual way to minimise a truncated hinge, for comparison with the outlier path.

The other rival, the plain SVM, is :func:`olkcore.robust.scratch.svm`, since descent is built on it.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np

from olkcore._base.checks import Array, check_number, check_signs
from olkcore.robust.scratch import TIE, box_minimum, svm

if TYPE_CHECKING:
    from olkcore.robust.path import OutlierPath


def concave_convex(
    K: Array, y: Array, C: float, theta: float, s: float, start: Array | None = None
) -> Array:
    r"""Return the coefficients at which the concave-convex procedure (CCCP) comes to rest.

    The robust loss is the hinge minus :math:`(1 - \theta) \max(0, s - r)`. Each round replaces
    that concave part by its tangent, which shifts the box of an example with a margin below ``s``:

    .. math:: -(1 - \theta) C \le y_i \alpha_i \le \theta C

    ``K``, ``y`` and the coefficients are as in :mod:`olkcore.robust.scratch`, and so is the rule
    for ties. The default ``start`` is the plain SVM.

    References
    ----------
    Collobert, Sinz, Weston and Bottou (2006), ICML.

    Examples
    --------
    >>> x = np.array([-2, -1.5, -1, -0.5, 0.5, 1, 1.5, 2, 3])
    >>> y = np.array([-1, -1, -1, -1, 1, 1, 1, 1, -1])
    >>> alpha = concave_convex(np.outer(x, x) + 1, y, C=1, theta=0, s=0)
    >>> round(float(alpha @ x), 6)
    1.0
    """
    check_signs(y)
    check_number("C", C, 0, above=True)
    check_number("theta", theta, 0, 1)
    if s != -np.inf:
        check_number("s", s, high=0)
    alpha = svm(K, y, C) if start is None else start
    outliers = np.zeros(len(y), dtype=bool)
    tried = set()
    while True:
        margins = y * (K @ alpha)
        tied = np.abs(margins - s) <= TIE
        outliers = np.where(tied, ~outliers, margins < s)
        if outliers.tobytes() in tried:
            return alpha
        tried.add(outliers.tobytes())
        shift = np.where(outliers, (1 - theta) * C, 0)
        floor = -y * shift
        cap = y * (C - shift)
        alpha = box_minimum(K, y, np.minimum(floor, cap), np.maximum(floor, cap), alpha)


def cccp(X: Any, y: Any, losses: Iterable[tuple[float, float]], **parameters: Any) -> "OutlierPath":
    r"""Run the concave-convex procedure for each ``(theta, s)`` in turn, starting at the SVM.

    This is :func:`concave_convex` on the estimators' solver, so a call needs scikit-learn and
    numba. The fixed points are those of :class:`olkcore.RobustSVC`'s descent, and ``parameters``
    are that class's. The result has one point for each loss.

    References
    ----------
    Collobert, Sinz, Weston and Bottou (2006), ICML.

    Examples
    --------
    >>> X = [[-2], [-1.5], [-1], [-0.5], [0.5], [1], [1.5], [2], [3]]
    >>> path = cccp(X, [0, 0, 0, 0, 1, 1, 1, 1, 0], [(1, 0), (0, 0)], kernel="linear")
    >>> path.objective.round(2).tolist()
    [5.14, 2.5]
    """
    from olkcore.robust._cccp import cccp_path

    return cccp_path(X, y, losses, parameters)
