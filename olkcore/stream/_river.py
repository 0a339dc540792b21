"""river estimators that turn dictionaries into rows for an olkcore model."""

import copy
from collections.abc import Hashable, Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import sklearn.base
from river import base
from scipy import special
from sklearn.utils import get_tags

import olkcore
from olkcore._base.checks import Array
from olkcore._base.inputs import Rows
from olkcore._base.online import OnlineClassifier
from olkcore._base.rowwise import (
    Columns,
    Features,
    RowTraining,
    adjustable_parameters,
    can_widen,
    score_row,
)

#: A Gibbs model applies these when it solves, so they can change at any time.
_GIBBS_ADJUSTABLE = {"beta", "prior_variance"}


class _Adapter(base.Estimator):
    """What the classifier and the regressor share. The model's parameters count as their own."""

    def __init__(
        self, model: Any, features: Iterable[Hashable] | None = None, **kwargs: Any
    ) -> None:
        self.model = model
        self._set_params(kwargs)
        keys = () if features is None else tuple(features)
        width = getattr(model, "n_features_in_", len(keys))
        if keys and not len(set(keys)) == len(keys) == width:
            raise ValueError(f"features must name each of the model's columns once, not {keys}.")
        self.features = keys or None
        self._columns = Columns(keys)
        self._allow_nan = get_tags(model).input_tags.allow_nan
        self._training: RowTraining | None = None
        # A model needs a column. Until a row has a key, the labels and weights of the empty rows
        # wait here, and a copy of the model with one column of zeros learns them and predicts.
        self._waiting: list[tuple[Any, float]] = []
        self._stand_in: Any = None

    # ---- parameters

    @property
    def kwargs(self) -> dict[str, Any]:
        """The model's parameters, under the name at which river's ``_get_params`` looks."""
        return self.model.get_params(deep=False)

    def __getattr__(self, name: str) -> Any:
        if self._is_model_parameter(name):
            return getattr(self.model, name)
        raise AttributeError(f"{type(self).__name__!r} object has no attribute {name!r}")

    def __setattr__(self, name: str, value: Any) -> None:
        if self._is_model_parameter(name):
            self._set_params({name: value})
            return
        super().__setattr__(name, value)
        if name == "model":
            self._training = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_training": None}

    def _is_model_parameter(self, name: str) -> bool:
        return not name.startswith("_") and "model" in vars(self) and name in self.kwargs

    def _set_params(self, params: Mapping[str, Any]) -> None:
        for name in params:
            if name not in self.model.get_params():
                raise TypeError(
                    f"{type(self.model).__name__} has no parameter {name!r}. "
                    f"It has {', '.join(self.kwargs)}."
                )
        self.model.set_params(**params)
        if stand_in := vars(self).get("_stand_in"):
            stand_in._set_params(params)

    @property
    def _mutable_attributes(self) -> set[str]:
        if isinstance(self.model, OnlineClassifier):
            return adjustable_parameters(self.model)
        return _GIBBS_ADJUSTABLE & set(self.kwargs)

    def clone(self, new_params: Any = None, include_attributes: bool = False) -> Self:
        """Return an untrained copy, unless ``include_attributes`` asks for what was learnt too.

        ``new_params`` may hold the model's parameters, ``features``, and ``model``, which is
        another model or a dictionary of parameters.
        """
        params = dict(new_params or {})
        features = params.pop("features", self.features)
        model = params.pop("model", self.model)
        if isinstance(model, Mapping):
            params = {**model, **params}
            model = self.model
        params = copy.deepcopy(params)
        if not include_attributes:
            return type(self)(sklearn.base.clone(model), features, **params)
        if model is not self.model or features is not self.features:
            return type(self)(copy.deepcopy(model), features, **params)
        clone = copy.deepcopy(self)
        clone._set_params(params)
        return clone

    def _unit_test_skips(self) -> set[str]:
        if can_widen(self.model):
            return set()
        return {"check_emerging_features"}

    # ---- rows

    def learn_one(self, x: Features, y: Any, w: float = 1.0) -> None:
        """Learn one row, with weight ``w``."""
        training = self._training
        if training is not None and training.learn_row(x, y, w):
            return
        self._columns.follow(self.model)
        if self._started and isinstance(self.model, OnlineClassifier):
            self._training = RowTraining(self.model, self._columns)
            self._training.learn_row(x, y, w)
            _name_columns(self.model, self._columns)
        elif x or self._columns.index:
            self._partial_fit(x, y, w)
        else:
            if self._stand_in is None:
                self._stand_in = self.clone({"features": [0]})
            self._stand_in.learn_one(x, y, w)
            self._waiting.append((y, w))

    @property
    def _started(self) -> bool:
        return hasattr(self.model, "n_features_in_")

    def _partial_fit(self, x: Features, y: Any, weight: float) -> None:
        """Teach a shallow copy, and then change the model in one step."""
        columns = self._columns
        columns.check_room(x, self.model)
        if new := columns.new_keys(x):  # the first row decides the columns
            columns = Columns(new)
        row = columns.row(x, self._allow_nan)
        trained = _without_names(self.model)
        if not self._started:
            for label, w in self._waiting:
                trained.partial_fit(np.zeros(row.shape), [label], sample_weight=[w])
        trained.partial_fit(row, [y], sample_weight=[weight])
        if not hasattr(trained, "n_features_in_"):  # every row so far has weight zero
            return
        if not hasattr(self.model, "feature_names_in_"):
            _name_columns(trained, columns)
        self._columns.index = columns.index
        vars(self.model).update(vars(trained))
        self._waiting = []
        self._stand_in = None

    def _row(self, x: Features) -> Rows:
        self._columns.follow(self.model)
        return self._columns.row(x, self._allow_nan)


class RiverClassifier(_Adapter, base.Classifier):
    """An olkcore classifier with river's interface. See :func:`olkcore.as_river`."""

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"model": olkcore.PAmClassifier()}

    @property
    def _multiclass(self) -> bool:
        return True

    def predict_one(self, x: Features, **kwargs: Any) -> Any:
        """Return the predicted label, or None before anything has been learnt."""
        if not self._started:
            return self._stand_in.predict_one({}) if self._stand_in else None
        if isinstance(self.model, OnlineClassifier):
            return self.model.classes_.item(self._scores(x).argmax())
        return _without_names(self.model).predict(self._row(x)).item(0)

    def predict_proba_one(self, x: Features, **kwargs: Any) -> dict[Any, float]:
        """Return each class's probability, or nothing before anything has been learnt."""
        if not self._started:
            return self._stand_in.predict_proba_one({}) if self._stand_in else {}
        if hasattr(self.model, "predict_proba"):
            shares = _without_names(self.model).predict_proba(self._row(x))[0]
        else:
            shares = special.softmax(special.log_expit(self._scores(x)))
        return dict(zip(self.model.classes_.tolist(), shares.tolist(), strict=True))

    def _scores(self, x: Features) -> Array:
        """Return one score a class."""
        row = self._row(x)
        if isinstance(self.model, OnlineClassifier):
            scores = score_row(self.model, row)
        else:
            scores = _without_names(self.model).decision_function(row).ravel()
        n_classes = len(self.model.classes_)
        if n_classes > 2:
            return scores
        return np.array([-scores[0], scores[0]])[:n_classes]


class RiverRegressor(_Adapter, base.Regressor):
    """An olkcore regressor with river's interface. See :func:`olkcore.as_river`."""

    @classmethod
    def _unit_test_params(cls) -> Iterator[dict[str, Any]]:
        yield {"model": olkcore.GibbsRegressor(None, scale=1.0)}

    def predict_one(self, x: Features) -> float:
        """Return the predicted value, or zero before anything has been learnt."""
        if not self._started:
            return self._stand_in.predict_one({}) if self._stand_in else 0.0
        return float(_without_names(self.model).predict(self._row(x))[0])


def _without_names(model: Any) -> Any:
    """Return a shallow copy that takes rows with no column names. The keys have matched them."""
    view = copy.copy(model)
    vars(view).pop("feature_names_in_", None)
    return view


def _name_columns(model: Any, columns: Columns) -> None:
    """Name a model's columns after their keys, so that it still knows them once saved."""
    if not hasattr(model, "feature_names_in_") and (names := columns.as_names()) is not None:
        model.feature_names_in_ = names
