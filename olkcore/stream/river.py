"""The entry point of the river adapter, which imports river only when it is called."""

from collections.abc import Hashable, Iterable
from typing import Any

from sklearn.base import is_classifier, is_regressor

from olkcore._base.extras import import_extra


def as_river(model: Any, *, features: Iterable[Hashable] | None = None) -> Any:
    """Wrap a model as a river estimator, which learns from one dictionary at a time.

    The result has ``learn_one``, ``predict_one`` and, for a classifier, ``predict_proba_one``.
    It works in river's pipelines and ``progressive_val_score``. It trains ``model`` itself,
    which it holds as ``.model``. Needs the ``river`` extra.

    Parameters
    ----------
    model : estimator
        Any olkcore classifier or regressor that has ``partial_fit``, fitted or not.
    features : sequence, optional
        The key of each column, in order. By default these are the model's own column names
        (or 0, 1, … if it was fitted without names), or else the first row's keys, sorted.

    Notes
    -----
    An absent key is zero, as in river. None and NaN mean a missing value for
    :class:`~olkcore.OnlineKernelClassifier` and are errors elsewhere.

    The model's parameters count as the adapter's own, so ``clone({"C": 0.1})``, ``mutate`` and
    river's parameter grids reach them. An unknown name is an error, and so is mutating a
    parameter that shapes what has been learnt, such as ``n_components``.

    A new key adds a column to a PA, PAm or OKS model. The other models have a fixed set of
    columns and refuse to learn one that was not in ``features`` or the first row. Predicting
    ignores keys that were never learnt. An empty row is a row of zeros, even if it comes first.

    A model without ``predict_proba`` reports the logistic function of its scores, as river's
    own PA does. Those numbers rank the classes but are not calibrated.

    Examples
    --------
    >>> from olkcore import PAClassifier, as_river
    >>> model = as_river(PAClassifier())
    >>> model.learn_one({"links": 5}, "spam")
    >>> model.learn_one({"links": 0, "known sender": 1}, "ham")
    >>> model.predict_one({"links": 9})
    'spam'
    """
    import_extra("river", "river")
    from olkcore.stream import _river

    if hasattr(model, "partial_fit") and (is_classifier(model) or is_regressor(model)):
        kind = _river.RiverClassifier if is_classifier(model) else _river.RiverRegressor
        return kind(model, features)
    raise TypeError(
        f"as_river needs a model that learns row by row, and {type(model).__name__} has no "
        "partial_fit. OnlineKernelClassifier is the usual choice for a stream."
    )
