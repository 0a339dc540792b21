"""The best fixed linear model, chosen after seeing the whole stream."""

import threading
import warnings
from concurrent.futures import Future
from typing import Any

import numpy as np
from scipy import sparse
from scipy.optimize import linprog
from sklearn.exceptions import ConvergenceWarning

from olkcore._base.checks import Array
from olkcore._base.inputs import check_rows, check_weights
from olkcore._base.labels import check_labels
from olkcore._base.memory import require_memory

__all__ = ["best_fixed"]

_SECONDS = 600


def best_fixed(X: Any, y: Any, sample_weight: Any = None) -> Array:
    r"""Return weights with the least total hinge loss on rows labelled ±1.

    No penalty is added, and an intercept needs a column of ones. This is a linear
    programme. HiGHS solves its dual, which has one constraint for each feature,

    .. math::

        \max_{0 \le \alpha_t \le c_t} \sum_t \alpha_t
        \quad \text{subject to} \quad \sum_t \alpha_t y_t x_t = 0,

    where :math:`c_t` is the row's weight. The constraints' multipliers are the result. A
    warning is given if its loss exceeds the dual's value, and an error after ten minutes.

    Examples
    --------
    >>> best_fixed([[2.0], [4.0], [1.0]], [1, 1, -1]).tolist()
    [0.5]
    """
    rows = check_rows(X)
    y = check_labels(y, rows.shape[0])
    if not np.isin(y, (-1, 1)).all():
        raise ValueError(f"y must hold only -1 and 1, not {np.unique(y).tolist()}.")
    costs = check_weights(sample_weight, len(y), allow_all_zero=False)
    require_memory(200.0 * rows.size, "Finding the best fixed model", "Use fewer rows.")
    present = costs > 0
    costs = costs[present] / costs[present].mean()
    signed = sparse.csr_array(sparse.csr_array(rows)[present].multiply(y[present, None]))

    u = np.zeros(rows.shape[1])
    scale = abs(signed).max(axis=0).toarray().ravel()
    used = np.flatnonzero(scale > 1e-300)
    if not used.size:
        return u
    constraints = signed[:, used].multiply(1 / scale[used]).T  # the solver's tolerances are fixed
    result = _solve(constraints, costs)
    if not result.success:
        raise RuntimeError(
            f"The best fixed model was not found. {result.message} Use fewer rows or features."
        )
    u[used] = -result.eqlin.marginals / scale[used]
    gap = (costs @ np.maximum(0, 1 - signed @ u) + result.fun) / len(costs)
    if abs(gap) > 1e-6:
        warnings.warn(
            f"The best fixed model is accurate only to a loss of {abs(gap):.1g} a row. "
            "Standardise the features and clip extreme values.",
            ConvergenceWarning,
            stacklevel=2,
        )
    return u


def _solve(constraints: Any, costs: Array) -> Any:
    """Run the solver in a thread, because it would not hear Ctrl-C in this one."""
    answer: Future[Any] = Future()

    def work() -> None:
        try:
            answer.set_result(
                linprog(
                    -np.ones(len(costs)),
                    A_eq=constraints,
                    b_eq=np.zeros(constraints.shape[0]),
                    bounds=np.column_stack([np.zeros(len(costs)), costs]),
                    options={"presolve": False, "time_limit": _SECONDS},
                )
            )
        except Exception as error:
            answer.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return answer.result()
