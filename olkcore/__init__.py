"""Online, kernel, robust and forgetting classifiers, with scikit-learn's interface."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

__version__ = "1.0.0"

if TYPE_CHECKING:
    from olkcore._base.order import SortedLabelsWarning as SortedLabelsWarning
    from olkcore.distributed import fit_dask as fit_dask
    from olkcore.gibbs import GibbsClassifier as GibbsClassifier
    from olkcore.gibbs import GibbsMeasure as GibbsMeasure
    from olkcore.gibbs import GibbsRegressor as GibbsRegressor
    from olkcore.io.models import load as load
    from olkcore.io.models import save as save
    from olkcore.io.tables import read_table as read_table
    from olkcore.kernel import FourierFeatures as FourierFeatures
    from olkcore.kernel import OKSClassifier as OKSClassifier
    from olkcore.kernel import OnlineKernelClassifier as OnlineKernelClassifier
    from olkcore.linear import PAClassifier as PAClassifier
    from olkcore.linear import PAmClassifier as PAmClassifier
    from olkcore.robust import RobustSVC as RobustSVC
    from olkcore.robust import RobustSVCCV as RobustSVCCV
    from olkcore.robust import outlier_path as outlier_path
    from olkcore.robust import suspect_scores as suspect_scores
    from olkcore.stream import progressive_score as progressive_score
    from olkcore.stream import regret as regret
    from olkcore.stream.river import as_river as as_river

#: Each name is imported on first use, so that ``olk --help`` does not wait for scikit-learn.
_HOMES = {
    "PAClassifier": "linear",
    "PAmClassifier": "linear",
    "SortedLabelsWarning": "_base.order",
    "FourierFeatures": "kernel",
    "OKSClassifier": "kernel",
    "OnlineKernelClassifier": "kernel",
    "RobustSVC": "robust",
    "RobustSVCCV": "robust",
    "outlier_path": "robust",
    "suspect_scores": "robust",
    "GibbsMeasure": "gibbs",
    "GibbsClassifier": "gibbs",
    "GibbsRegressor": "gibbs",
    "progressive_score": "stream",
    "regret": "stream",
    "as_river": "stream.river",
    "read_table": "io.tables",
    "save": "io.models",
    "load": "io.models",
    "fit_dask": "distributed",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
