"""Learning with wrong labels: the robust SVM, its outlier path, and a ranking of suspect rows."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

if TYPE_CHECKING:
    from olkcore.robust.cv import RobustSVCCV as RobustSVCCV
    from olkcore.robust.path import outlier_path as outlier_path
    from olkcore.robust.suspects import suspect_scores as suspect_scores
    from olkcore.robust.svc import RobustSVC as RobustSVC

_HOMES = {
    "RobustSVCCV": "cv",
    "outlier_path": "path",
    "suspect_scores": "suspects",
    "RobustSVC": "svc",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
