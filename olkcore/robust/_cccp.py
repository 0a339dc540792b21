"""The concave-convex procedure on the estimators' solver."""

from collections.abc import Iterable
from typing import Any

from olkcore._base.checks import Array, check_number
from olkcore.robust._descent import Descent
from olkcore.robust._training_set import TrainingSet, check_loss
from olkcore.robust.path import OutlierPath, descend_all, record
from olkcore.robust.svc import RobustSVC


class _ConcaveConvex(Descent):
    """Replacing the loss's concave part by its tangent shifts an outlier's box, whole."""

    def _floors(self, caps: Array) -> Array:
        return caps - self.costs


def cccp_path(
    X: Any, y: Any, losses: Iterable[tuple[float, float]], parameters: dict[str, Any]
) -> OutlierPath:
    """Do the work of :func:`olkcore.robust.baselines.cccp`."""
    model = RobustSVC(**parameters)
    losses = list(losses)
    check_number("C", model.C, 0, above=True)
    if not losses:
        raise ValueError("losses is empty, but must hold at least one pair (theta, s).")
    for theta, s in losses:
        check_loss(theta, s)
    data = TrainingSet(model, X, y, None)
    costs = data.costs(model.C)
    found: list[Descent] = [
        _ConcaveConvex(data.K, signs, costs, data.tol, data.max_iter) for signs in data.signs
    ]
    return record(model, X, data, found, (descend_all(found, *loss) for loss in losses))
