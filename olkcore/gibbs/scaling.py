"""The scale that ``scale="auto"`` chooses, for callers that declare a scale of their own."""

from collections.abc import Iterable
from typing import Any

from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import Array
from olkcore._base.training import NOTHING_TO_LEARN
from olkcore.gibbs._model import GibbsModel
from olkcore.gibbs._scale import choose_scale
from olkcore.gibbs._training import FreshTraining


def measure_scale(model: GibbsModel, batches: Iterable[tuple[Any, ...]]) -> Array:
    """Return each column's scale, as ``fit`` with ``scale="auto"`` would choose it on all the rows.

    Each batch is ``(X, y)`` or ``(X, y, sample_weight)``. The model is left unchanged. One that
    would not fit in memory is refused at the first batch.

    Examples
    --------
    >>> from olkcore import GibbsRegressor
    >>> measure_scale(GibbsRegressor(), [([[0, 7]], [1]), ([[8, 7]], [2])]).tolist()
    [4.0, 1.0]
    """
    training = FreshTraining(clone(model).set_params(scale="auto"))
    for batch in batches:
        training.learn(*batch)
    if not training.survey.has_rows():
        raise ValueError(NOTHING_TO_LEARN)
    return choose_scale(training.survey.deviations())


def held_scale(model: GibbsModel) -> Array:
    """Return each column's scale as the rows now in a fitted model would choose it."""
    check_is_fitted(model)
    return model._state.own_scale()
