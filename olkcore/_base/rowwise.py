"""Learning from one dictionary at a time, at a cost that does not grow with the keys seen."""

import copy
import math
import struct
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from functools import partial
from itertools import repeat
from numbers import Real
from operator import itemgetter
from typing import Any

import numpy as np
from scipy import sparse

from olkcore._base.checks import LARGEST, Array
from olkcore._base.inputs import Rows, check_weights
from olkcore._base.labels import n_problems, to_signs
from olkcore._base.memory import TooLargeError
from olkcore._base.online import OnlineClassifier, OnlineTraining, SparseRow, State

Features = Mapping[Any, Any]

#: Keys that are all of one of these types sort as ``_order`` has them, and several times faster.
_NATURALLY_ORDERED = ({str}, {int})
_PLAIN_NUMBERS = (float, int)


def can_widen(model: Any) -> bool:
    """Say whether a column can join a model in mid-stream."""
    return isinstance(model, OnlineClassifier) and model._per_feature is not None


def adjustable_parameters(model: OnlineClassifier) -> set[str]:
    """Return the parameters whose new value holds from the next row on."""
    return set(model.get_params()) - {*model._structural, "n_passes", "random_state"}


def score_row(model: OnlineClassifier, row: Rows) -> Array:
    """Return each binary problem's score for what :meth:`Columns.row` returned."""
    return model._scores(row)[0]


def _check_values(x: Features, allow_nan: bool) -> tuple[float, ...]:
    """Return a row's values as numbers in range, with NaN for None if that is allowed."""
    values = tuple(x.values())
    try:
        if math.hypot(*values) <= LARGEST:  # one call clears nearly every row
            return values
    except (TypeError, OverflowError):
        pass
    return tuple(map(_check_value, x, values, repeat(allow_nan)))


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

    def places(self, x: Features) -> Sequence[int]:
        """Return the column of each key of a row, or raise KeyError."""
        if len(x) > 1:  # of fewer keys, itemgetter makes no tuple
            return itemgetter(*x)(self.index)
        return [self.index[key] for key in x]

    def new_keys(self, x: Features) -> list[Any]:
        """Return the keys that have no column, in the order in which they are to get one."""
        index = self.index
        new = [key for key in x if key not in index]
        if len(new) < 2:
            return new
        if {*map(type, new)} in _NATURALLY_ORDERED:
            new.sort()
        else:
            new.sort(key=_order)
        return new

    def check_room(self, x: Features, model: Any) -> None:
        """Refuse a new key if the model's columns are fixed."""
        if not self.index or can_widen(model):
            return
        if new := self.new_keys(x):
            raise ValueError(
                f"The feature {new[0]!r} is new, and {type(model).__name__} has a fixed set "
                "of columns. List every key in advance: as_river(model, features=[...])."
            )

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
        places = np.array(self.places(x), dtype=np.intp)
        values = np.array(_check_values(x, allow_nan), dtype=np.float64)
        if len(index) > 1000 + 10 * len(x):
            order = places.argsort()
            entries = values[order], places[order], [0, len(x)]
            return sparse.csr_array(entries, shape=(1, len(index)))
        row = np.zeros(len(index))
        row[places] = values
        return row[None]


class _RowWriter:
    """Fills a row through struct and memoryview, which is several times faster than NumPy."""

    def __init__(self, room: int, n_scores: int) -> None:
        self.room = room
        self.row = SparseRow(
            data=np.zeros(room),
            indices=np.zeros(room, dtype=np.intp),
            indptr=np.zeros(2, dtype=np.intp),
            signs=np.zeros((1, n_scores), dtype=np.int8),
            weights=np.zeros(1),
            scores=np.zeros((1, n_scores)),
        )
        self._indptr = self.row.indptr.data
        self._signs = self.row.signs[0].data
        self._weights: Any = self.row.weights.data
        self._packers: dict[int, tuple[Callable[..., None], Callable[..., None]]] = {}

    def write(
        self, places: Sequence[int], values: Sequence[float], signs: memoryview, weight: float
    ) -> None:
        length = len(places)
        if length not in self._packers:
            self._packers[length] = (
                partial(struct.Struct(f"{length}n").pack_into, self.row.indices.data, 0),
                partial(struct.Struct(f"{length}d").pack_into, self.row.data.data, 0),
            )
        pack_places, pack_values = self._packers[length]
        pack_places(*places)
        pack_values(*values)
        self._indptr[1] = length
        self._signs[:] = signs
        self._weights[0] = weight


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
        self._allow_nan = model._allow_nan
        self._names: Array | None = None  # the column names, with room to spare
        self._attach()

    def learn_row(self, x: Features, y: Any, weight: Any) -> bool:
        """Learn a row. Return False instead if the model was refitted, or the last call cut short.

        Then this object is spent, and the columns must follow the model before another is made.
        """
        attributes = self.model.__dict__
        if attributes["_state"] is not self._state or attributes["classes_"] is not self._seen:
            return False
        if self._parameters(attributes) != self._checked:
            self._prepare(len(x))
        values = _check_values(x, self._allow_nan)
        if not isinstance(weight, _PLAIN_NUMBERS) or not 0.0 <= weight <= LARGEST:
            weight = check_weights([weight], 1)[0]
        try:
            signs, class_weight = self._targets[y]
        except (KeyError, TypeError):
            self._columns.check_room(x, self.model)  # a refused row must not add its class
            signs, class_weight = self._check_label(y, weight)

        try:
            places = self._columns.places(x)
        except KeyError:
            places = None
        if places is None:
            self._widen(x)
            places = self._columns.places(x)
        if len(places) > self._writer.room:
            self._prepare(len(places))
        self._writer.write(places, values, signs, weight * class_weight)
        self._loop()
        return True

    def _attach(self) -> None:
        """Start from the model's present classes and state, with no room to spare."""
        model = self.model
        self._state: State | None = None
        self._roomy = model._state
        self._capacity = model.n_features_in_
        self._seen = model.classes_
        self._prepare(0)
        self._state = model._state

    def _prepare(self, n_entries: int) -> None:
        """Check the parameters, and bind the model's loop to a row of ``n_entries`` or more."""
        model = self.model
        self._checked = None  # until all is done, because of Ctrl-C
        model._check_parameters()
        model._check_structure()
        self._targets: dict[Any, tuple[memoryview, float]] = {}
        self._writer = _RowWriter(max(64, 2 * n_entries), n_problems(len(model.classes_)))
        row = self._writer.row
        self._loop = model._sparse_loop(row, self._roomy) or partial(self._learn_dense, row)
        frozen = {"class_weight": copy.copy(model.class_weight)}  # it may be edited in place
        self._checked = self._parameters(vars(model) | frozen)

    def _check_label(self, y: Any, weight: float) -> tuple[memoryview, float]:
        """Return a label's signs and class weight, and add its class unless the row is absent."""
        classes, codes, weights = self._check_targets([y], float(weight > 0), 1)
        if len(classes) > len(self._seen):
            self._add_classes(classes)
            self._attach()
        signs = to_signs(codes, len(classes))[0]
        target = signs.data, float(weights[0])
        if weight > 0:
            self._targets[classes.item(codes[0])] = target
        return target

    def _learn_dense(self, row: SparseRow) -> None:
        model = self.model
        entries = slice(row.indptr[1])
        dense = np.zeros(model.n_features_in_)
        dense[row.indices[entries]] = row.data[entries]
        model._learn(dense[None], row.signs, row.weights, row.scores, False)
        self._state = model._state  # which a model with no sparse loop may replace

    def _widen(self, x: Features) -> None:
        """Append a column for each new key, as if it had been zero in every row so far."""
        model = self.model
        columns = self._columns
        index = columns.index
        new = columns.new_keys(x)
        width = len(index) + len(new)
        self._state = None  # until all is done, because of Ctrl-C
        if width > self._capacity:  # a model with fixed columns never has room to spare
            columns.check_room(x, model)
            self._reserve(width)
        names = self._names
        for key in new:
            j = len(index)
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
        self._prepare(0)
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
