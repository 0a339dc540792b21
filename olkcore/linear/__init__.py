"""Linear classifiers that learn in one pass: Passive-Aggressive, with and without class means."""

from typing import TYPE_CHECKING

from olkcore._base.lazy import lazy_names

if TYPE_CHECKING:
    from olkcore.linear.classifiers import PAClassifier as PAClassifier
    from olkcore.linear.classifiers import PAmClassifier as PAmClassifier

_HOMES = {
    "PAClassifier": "classifiers",
    "PAmClassifier": "classifiers",
}
__all__ = list(_HOMES)
__getattr__, __dir__ = lazy_names(__name__, _HOMES)
