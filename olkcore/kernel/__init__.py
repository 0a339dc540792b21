"""Kernel learning at a constant cost a row: random Fourier features and a learnt width."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

if TYPE_CHECKING:
    from olkcore.kernel.features import FourierFeatures as FourierFeatures
    from olkcore.kernel.oks import OKSClassifier as OKSClassifier
    from olkcore.kernel.untuned import OnlineKernelClassifier as OnlineKernelClassifier

_HOMES = {
    "FourierFeatures": "features",
    "OKSClassifier": "oks",
    "OnlineKernelClassifier": "untuned",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
