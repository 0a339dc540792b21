"""The scale that ``scale="auto"`` chooses, for callers that declare a scale of their own."""

import functools
from collections.abc import Iterable
from typing import Any

from olkcore._base.checks import Array
from olkcore.gibbs._model import GibbsModel
from olkcore.gibbs._scale import add_moments, choose_scale


def measure_scale(model: GibbsModel, batches: Iterable[tuple[Any, Any]]) -> Array:
    """Return each column's scale as ``fit`` would choose it on all the ``(X, y)`` batches."""

    def moments(X: Any, y: Any) -> Any:
        model._require_memory(X.shape[1], 1)
        return model._moments(X, y)

    return choose_scale(functools.reduce(add_moments, (moments(*batch) for batch in batches)))


def held_scale(model: GibbsModel) -> Array:
    """Return each column's scale as the rows now in a fitted model would choose it."""
    return choose_scale(model._sums["columns"])
