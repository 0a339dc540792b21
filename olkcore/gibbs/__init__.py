"""Gibbs algorithms, which can forget rows exactly."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

if TYPE_CHECKING:
    from olkcore.gibbs._ledger import UnknownRowError as UnknownRowError
    from olkcore.gibbs._scale import ScaleWarning as ScaleWarning
    from olkcore.gibbs.classifier import GibbsClassifier as GibbsClassifier
    from olkcore.gibbs.measure import GibbsMeasure as GibbsMeasure
    from olkcore.gibbs.regressor import GibbsRegressor as GibbsRegressor

_HOMES = {
    "UnknownRowError": "_ledger",
    "ScaleWarning": "_scale",
    "GibbsClassifier": "classifier",
    "GibbsMeasure": "measure",
    "GibbsRegressor": "regressor",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
