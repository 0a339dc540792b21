"""Learning from one dictionary at a time, at a cost that does not grow with the keys seen."""

import copy
import functools
import math
import struct
from collections.abc import Callable, Hashable, Iterable, Mapping
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import sparse

from olkcore._base.checks import LARGEST, Array
from olkcore._base.inputs import Rows, check_weights
from olkcore._base.jit import jit
from olkcore._base.labels import n_problems, to_signs
from olkcore._base.memory import TooLargeError
from olkcore._base.online import OnlineClassifier, OnlineTraining, State

Features = Mapping[Any, Any]


def can_widen(model: Any) -> bool:
    """Say whether a column can join a model in mid-stream."""
    return isinstance(model, OnlineClassifier) and model._per_feature is not None


def adjustable_parameters(model: OnlineClassifier) -> set[str]:
    """Return the parameters whose new value holds from the next row on."""
    return set(model.get_params()) - {*model._structural, "n_passes", "random_state"}


def score_row(model: OnlineClassifier, row: Rows) -> Array:
    """Return each binary problem's score for what :meth:`Columns.row` returned."""
    return model._scores(row)[0]


def check_values(x: Features, allow_nan: bool) -> Features:
    """Return a row whose values are numbers in range, with NaN for None if that is allowed."""
    try:
        if math.hypot(*x.values()) <= LARGEST:  # one call clears nearly every row
            return x
    except (TypeError, OverflowError):
        pass
    return {key: _check_value(key, value, allow_nan) for key, value in x.items()}


def _check_value(key: Hashable, value: Any, allow_nan: bool) -> float:
    is_number = isinstance(value, Real | np.bool_)
    if is_number and abs(value) <= LARGEST:
        return float(value)
    is_missing = value is None or (is_number and value != value)
    if allow_nan and is_missing:
        return math.nan
    raise ValueError(
        f"The feature {key!r} is {value!r}, which is not a number within ±{LARGEST:g}. "
        "Impute or encode it first, for instance with river.preprocessing."
    )


class Columns:
    """The column of each key. The model has the last word: see :meth:`follow`."""

    def __init__(self, declared: Iterable[Hashable] = ()) -> None:
        self.declared = tuple(declared)
        self.index = {key: j for j, key in enumerate(self.declared)}
        self.names: Array | None = None  # the model's feature_names_in_, when last seen

    def follow(self, model: Any) -> None:
        """Catch up with a model that was fitted elsewhere, or that Ctrl-C kept from widening."""
        width = getattr(model, "n_features_in_", len(self.declared))
        names = getattr(model, "feature_names_in_", None)
        if names is self.names and width == len(self.index):
            return
        if names is not None:
            keys = names.tolist()
        else:
            keys = list(self.index)[:width] or list(range(width))
        keys[: len(self.declared)] = self.declared
        index = {key: j for j, key in enumerate(keys)}
        if not len(index) == len(keys) == width:
            raise ValueError(f"features must name each of the model's columns once, not {keys}.")
        self.index = index
        self.names = names

    def new_keys(self, x: Features, model: Any) -> list[Any]:
        """Return the keys that have no column, in the order in which they are to get one."""
        index = self.index
        new = [key for key in x if key not in index]
        if len(new) > 1:
            new.sort(key=_order)
        if new and index and not can_widen(model):
            raise ValueError(
                f"The feature {new[0]!r} is new, and {type(model).__name__} has a fixed set "
                "of columns. List every key in advance: as_river(model, features=[...])."
            )
        return new

    def as_names(self) -> Array | None:
        """Return the keys as ``feature_names_in_``, or None unless all of them are text."""
        if not all(isinstance(key, str) for key in self.index):
            return None
        return np.array(list(map(_plain_text, self.index)), dtype=object)

    def row(self, x: Features, allow_nan: bool) -> Rows:
        """Return one checked row, sparse if it is wide, without the keys that have no column."""
        index = self.index
        if not x.keys() <= index.keys():
            x = {key: value for key, value in x.items() if key in index}
        x = check_values(x, allow_nan)
        places = np.fromiter(map(index.get, x), np.intp, len(x))
        values = np.fromiter(x.values(), np.float64, len(x))
        if len(index) > 1000 + 10 * len(x):
            _sort_entries(values, places, len(x))
            return sparse.csr_array((values, places, [0, len(x)]), shape=(1, len(index)))
        row = np.zeros(len(index))
        row[places] = values
        return row[None]


class RowTraining(OnlineTraining):
    """Continues a fitted model, one dictionary at a time, and widens it for new keys.

    The checks of ``partial_fit`` cost many times the update, so those of the parameters and of
    each label are repeated only after a change. The model's widest array and its column names
    are views of arrays with room to spare, which double when they are full. So the model is
    complete after every row, and a new key costs constant time on average.

    It holds views and buffers, which a copy would separate: make another instead of copying it.
    """

    def __init__(self, model: OnlineClassifier, columns: Columns) -> None:
        super().__init__(model)
        model._own_state()
        self._columns = columns
        self._parameters = itemgetter(*model.get_params())
        self._names: Array | None = None  # the column names, with room to spare
        self._all_values: Callable[[Features], Any] | None = None
        self._weight = np.ones(1)
        self._indptr = np.zeros(2, dtype=np.intp)
        self._allocate_row(64)
        self._attach()

    def learn_row(self, x: Features, y: Any, weight: Any) -> bool:
        """Learn a row. Return False instead if the model was refitted, or the last call cut short.

        Then this object is spent, and the columns must follow the model before another is made.
        """
        model = self.model
        attributes = model.__dict__
        if attributes["_state"] is not self._state or attributes["classes_"] is not self._seen:
            return False
        if self._parameters(attributes) != self._checked:
            self._check_parameters()
        x = check_values(x, model._allow_nan)
        if type(weight) not in (float, int) or not 0 <= weight <= LARGEST:
            weight = check_weights([weight], 1)[0]

        index = self._columns.index
        n_entries = len(x)
        is_full = n_entries == len(index) > 1 and self._fill_dense(x)
        new: list[Any] = []
        if not is_full:
            places = [*map(index.get, x)]
            if None in places:
                new = self._columns.new_keys(x, model)
        try:
            signs, class_weight = self._targets[y]
        except (KeyError, TypeError):
            signs, class_weight = self._check_label(y, weight)
        self._weight[0] = weight * class_weight
        if is_full:
            self._learn_dense(self._dense, signs)
            return True
        if new:
            self._widen(new)
            places = [*map(index.get, x)]
        if self._loop is None:
            self._learn_dense(self._scatter(places, x), signs)
            return True

        if n_entries > len(self._data):
            self._allocate_row(2 * n_entries)
        pack_places, pack_values = _packers(n_entries)
        pack_places(self._indices_bytes, 0, *places)
        pack_values(self._data_bytes, 0, *x.values())
        if n_entries > 1:
            _sort_entries(self._data, self._indices, n_entries)
        self._indptr[1] = n_entries
        self._loop(self._data, self._indices, self._indptr, signs, self._weight, self._scores)
        return True

    def _attach(self) -> None:
        """Start from the model's present classes and state, with no room to spare."""
        model = self.model
        self._state: State | None = None
        self._roomy = model._state
        self._capacity = model.n_features_in_
        self._seen = model.classes_
        self._scores = np.empty((1, n_problems(len(self._seen))))
        self._check_parameters()
        self._state = model._state

    def _check_parameters(self) -> None:
        model = self.model
        self._checked = None
        model._check_parameters()
        model._check_structure()
        self._targets: dict[Any, tuple[Array, float]] = {}
        self._loop = model._sparse_loop(self._roomy)
        frozen = {"class_weight": copy.copy(model.class_weight)}  # it may be edited in place
        self._checked = self._parameters(vars(model) | frozen)

    def _check_label(self, y: Any, weight: float) -> tuple[Array, float]:
        """Return a label's signs and class weight, and add its class unless the row is absent."""
        classes, codes, weights = self._check_targets([y], float(weight > 0), 1)
        if len(classes) > len(self._seen):
            self._add_classes(classes)
            self._attach()
        target = to_signs(codes, len(classes)), float(weights[0])
        if weight > 0:
            self._targets[classes.item(codes[0])] = target
        return target

    def _allocate_row(self, size: int) -> None:
        data = np.zeros(size)
        indices = np.zeros(size, dtype=np.intp)
        vars(self).update(  # in one step, because of Ctrl-C
            _data=data, _indices=indices, _data_bytes=data.data, _indices_bytes=indices.data
        )

    def _fill_dense(self, x: Features) -> bool:
        """Copy a row into ``_dense``, unless it lacks a key."""
        if type(x) is not dict:  # a Counter would make up the key
            return False
        if self._all_values is None:
            self._dense = np.empty((1, len(x)))
            self._all_values = itemgetter(*self._columns.index)
        try:
            values = self._all_values(x)
        except KeyError:
            return False
        _, pack_values = _packers(len(x))
        pack_values(self._dense.data, 0, *values)
        return True

    def _scatter(self, places: list[Any], x: Features) -> Array:
        row = np.zeros((1, self.model.n_features_in_))
        row[0, places] = list(x.values())
        return row

    def _learn_dense(self, row: Array, signs: Array) -> None:
        self.model._learn(row, signs, self._weight, self._scores, False)
        self._state = self.model._state  # which a model with no sparse loop may replace

    def _widen(self, new: list[Any]) -> None:
        """Append a column for each new key, as if it had been zero in every row so far."""
        model = self.model
        columns = self._columns
        index = columns.index
        width = len(index) + len(new)
        self._state = None  # until all is done, because of Ctrl-C
        self._all_values = None
        if width > self._capacity:
            self._reserve(width)
        names = self._names
        for j, key in enumerate(new, len(index)):
            index[key] = j
            if names is not None and isinstance(key, str):
                names[j] = _plain_text(key)
            else:
                names = self._names = None

        state = self._roomy.copy()
        widest: Any = model._per_feature
        state[widest] = state[widest][..., :width, :]
        attributes = model.__dict__
        if names is None:
            columns.names = None
            attributes.pop("feature_names_in_", None)
            attributes.update(_state=state, n_features_in_=width)
        else:
            columns.names = names = names[:width]
            attributes.update(_state=state, n_features_in_=width, feature_names_in_=names)
        self._state = state

    def _reserve(self, width: int) -> None:
        """Copy the state and the names into arrays with room for twice ``width`` columns."""
        model = self.model
        count = n_problems(len(model.classes_))
        self._capacity = 2 * width
        try:
            self._roomy = model._new_state(self._capacity, count)
        except TooLargeError:
            self._capacity = width
            self._roomy = model._new_state(self._capacity, count)
        for key, old in model._state.items():
            corner = tuple(map(slice, old.shape))
            self._roomy[key][corner] = old
        self._loop = model._sparse_loop(self._roomy)
        names = self._names
        if names is None:
            names = self._columns.as_names()
        if names is not None:
            self._names = np.empty(self._capacity, dtype=object)
            self._names[: model.n_features_in_] = names[: model.n_features_in_]


#: scikit-learn accepts no subclass of str as a name, not even NumPy's.
_plain_text = str.__str__


def _order(key: Hashable) -> tuple[int, Any]:
    """Sort whole numbers by value, and other keys by their text."""
    if isinstance(key, int | np.integer):
        return 0, key
    return 1, str(key)


@functools.lru_cache(maxsize=4096)
def _packers(n: int) -> tuple[Callable[..., None], Callable[..., None]]:
    """Return writers of n indices and of n floats, which are several times faster than NumPy's."""
    return struct.Struct(f"{n}n").pack_into, struct.Struct(f"{n}d").pack_into


@jit
def _sort_entries(data: Array, indices: Array, n: int) -> None:
    """Put the first n entries in column order, which the sparse loops rely on."""
    order = np.argsort(indices[:n])
    values = data[order]
    places = indices[order]
    for at in range(n):
        data[at] = values[at]
        indices[at] = places[at]
