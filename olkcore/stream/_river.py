"""river estimators that turn dictionaries into rows for an olkcore model."""

import copy
import math
import struct
from collections.abc import Hashable, Iterator
from numbers import Real
from operator import attrgetter, itemgetter
from typing import Any, Self

import numpy as np
import sklearn.base
from river import base
from scipy import sparse, special
from sklearn.utils import get_tags

import olkcore
from olkcore._base.checks import LARGEST, Array
from olkcore._base.inputs import Rows
from olkcore._base.labels import class_weights
from olkcore._base.online import OnlineClassifier

Features = dict[Any, Any]


class _Adapter(base.Estimator):
    """What the classifier and the regressor share: the columns, and learning with full checks."""

    def __init__(self, model: Any, features: tuple[Hashable, ...] | None = None) -> None:
        self.model = model
        self.features = features
        width = getattr(model, "n_features_in_", None)
        keys: Any = features or getattr(model, "feature_names_in_", range(width or 0))
        self._columns = {key: j for j, key in enumerate(keys)}
        if len(self._columns) != len(keys) or width not in (None, len(keys)):
            raise ValueError(f"features must name each of the model's columns once, not {keys}.")
        self._allow_nan = get_tags(model).input_tags.allow_nan

    def clone(self, new_params: Any = None, include_attributes: bool = False) -> Self:
        """Return an untrained copy, unless ``include_attributes`` asks for what was learnt too."""
        if include_attributes:
            return copy.deepcopy(self)
        params = self._get_params() | (new_params or {})
        return type(self)(sklearn.base.clone(params["model"]), params["features"])

    def _unit_test_skips(self) -> set[str]:
        return set() if self._can_widen else {"check_emerging_features"}  # the columns are fixed

    @property
    def _can_widen(self) -> bool:
        return getattr(self.model, "_can_widen", False)

    @property
    def _started(self) -> bool:
        return hasattr(self.model, "n_features_in_")

    def _row(self, x: Features, columns: dict[Any, int]) -> Rows:
        """Return one checked row, sparse if it is wide, without the keys that have no column."""
        entries = sorted((columns[k], self._number(k, v)) for k, v in x.items() if k in columns)
        places, values = [j for j, _ in entries], [value for _, value in entries]
        if len(columns) > 1000 + 10 * len(values):
            return sparse.csr_array((values, places, [0, len(values)]), shape=(1, len(columns)))
        row = np.zeros((1, len(columns)))
        row[0, places] = values
        return row

    def _number(self, key: Hashable, value: Any) -> float:
        numeric = isinstance(value, float | int | Real | np.bool_)
        if numeric and abs(value) <= LARGEST:
            return float(value)
        if self._allow_nan and (value is None or (numeric and math.isnan(value))):
            return math.nan
        raise ValueError(
            f"The feature {key!r} is {value!r}, which is not a number within ±{LARGEST:g}. "
            "Impute or encode it first, for instance with river.preprocessing."
        )

    def _nameless(self) -> Any:
        """Return the model without its column names, which the keys have already matched."""
        if not hasattr(self.model, "feature_names_in_"):
            return self.model
        view = copy.copy(self.model)
        del view.feature_names_in_
        return view

    def _learn(self, x: Features, y: Any, weight: float) -> None:
        new = sorted((key for key in x if key not in self._columns), key=_order)
        if new and self._columns and not self._can_widen:
            raise ValueError(
                f"The feature {new[0]!r} is new, and {type(self.model).__name__} has a fixed set "
                "of columns. List every key in advance: as_river(model, features=[...])."
            )
        columns = self._columns
        if new:
            columns = columns | {key: j for j, key in enumerate(new, len(columns))}
        row, trained = self._row(x, columns), self._nameless()
        if new and self._started:
            trained = copy.copy(trained)  # so that a refused label leaves the model as it was
            trained._widen(len(columns))
        trained.partial_fit(row, [y], sample_weight=[weight])
        vars(self.model).update(vars(trained))
        if new and self._started:
            self._columns = columns
            vars(self.model).pop("feature_names_in_", None)
        nameless = self._started and not hasattr(self.model, "feature_names_in_")
        if nameless and all(type(key) is str for key in columns):  # a saved model knows its keys
            self.model.feature_names_in_ = np.array(list(columns), dtype=object)


class RiverClassifier(_Adapter, base.Classifier):
    """An olkcore classifier with river's interface. See :func:`olkcore.as_river`."""

    _lane: "_FastLane | None" = None

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"model": olkcore.PAmClassifier()}

    @property
    def _multiclass(self) -> bool:
        return True

    def learn_one(self, x: Features, y: Any, w: float = 1.0) -> None:
        """Learn one row, with weight ``w``."""
        if w == 1.0 and self._lane is not None and self._lane.learn(self.model, x, y):
            return
        self._learn(x, y, w)
        if isinstance(self.model, OnlineClassifier) and len(x) == len(self._columns) > 1:
            self._lane = _FastLane(self.model, list(self._columns)) if self._started else None

    def predict_one(self, x: Features, **kwargs: Any) -> Any:
        """Return the predicted label, or None before anything has been learnt."""
        if not self._started:
            return None
        if not isinstance(self.model, OnlineClassifier):
            return self._nameless().predict(self._row(x, self._columns)).tolist()[0]
        return self.model.classes_.tolist()[self._scores(x).argmax()]

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        """Return each class's probability, or nothing before anything has been learnt."""
        if not self._started:
            return {}
        if hasattr(self.model, "predict_proba"):
            shares = self._nameless().predict_proba(self._row(x, self._columns))[0]
        else:
            shares = special.softmax(special.log_expit(self._scores(x)))
        return dict(zip(self.model.classes_.tolist(), shares.tolist(), strict=True))

    def _scores(self, x: Features) -> Array:
        """Return one score a class."""
        lane = self._lane
        row = lane.row if lane is not None and lane.fill(x) else None
        if row is None or row.shape[1] != len(self._columns):
            row = self._row(x, self._columns)
        if isinstance(self.model, OnlineClassifier):
            scores = self.model._scores(row)[0]
        else:
            scores = self._nameless().decision_function(row).ravel()
        n_classes = len(self.model.classes_)
        return scores if n_classes > 2 else np.array([-scores[0], scores[0]])[:n_classes]


class RiverRegressor(_Adapter, base.Regressor):
    """An olkcore regressor with river's interface. See :func:`olkcore.as_river`."""

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"model": olkcore.GibbsRegressor(None, scale=1.0)}

    def learn_one(self, x: Features, y: Any, w: float = 1.0) -> None:
        """Learn one row, with weight ``w``."""
        self._learn(x, y, w)

    def predict_one(self, x: Features) -> float:
        """Return the predicted value, or zero before anything has been learnt."""
        if not self._started:
            return 0.0
        return float(self._nameless().predict(self._row(x, self._columns))[0])


class _FastLane:
    """Learns the common row, with every key and a known label, without repeating old checks.

    Those checks cost many times the update. They hold while the parameters and the classes are
    unchanged, and anything unusual is left to the checked path, which also words the errors.
    """

    def __init__(self, model: OnlineClassifier, keys: list[Any]) -> None:
        self.values = itemgetter(*keys)
        self.n_keys, self.layout = len(keys), f"{len(keys)}d"
        self.row = np.empty((1, len(keys)))
        self.settings = attrgetter("n_features_in_", *model.get_params())
        self.checked = copy.deepcopy(self.settings(model))
        self.classes = model.classes_
        n_classes = len(self.classes)
        positive = np.arange(n_classes) if n_classes > 2 else np.ones(1)
        weights = class_weights(model.class_weight, self.classes, complete=False)
        self.targets = {
            label: (np.where(positive == k, 1, -1).astype(np.int8)[None], weights[k : k + 1])
            for k, label in enumerate(self.classes.tolist())
        }
        self.scores = np.empty((1, len(positive)))

    def fill(self, x: Features) -> bool:
        """Copy ``x`` into ``row`` if it has just the known keys, all with ordinary numbers."""
        if len(x) != self.n_keys or type(x) is not dict:
            return False
        try:
            values = self.values(x)
            struct.pack_into(self.layout, self.row.data, 0, *values)
        except (KeyError, struct.error):
            return False
        return math.hypot(*values) <= LARGEST

    def learn(self, model: OnlineClassifier, x: Features, y: Any) -> bool:
        """Learn the row and return True, or change nothing and return False."""
        target = self.targets.get(y)
        if target is None or model.classes_ is not self.classes:
            return False
        if self.settings(model) != self.checked or not self.fill(x):
            return False
        model._learn(self.row, *target, self.scores, False)
        return True


def _order(key: Hashable) -> tuple[int, Any]:
    """Sort whole numbers by value, and other keys by their text."""
    return (0, key) if isinstance(key, int | np.integer) else (1, str(key))
