"""The protocol that online classifiers share."""

import copy
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from sklearn.base import ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import Array
from olkcore._base.estimator import Estimator, Saved
from olkcore._base.inputs import Rows, check_rows, check_weights
from olkcore._base.labels import (
    check_declaration,
    check_labels,
    choose,
    class_codes,
    class_weights,
    merge_classes,
    n_problems,
    squeeze,
    to_signs,
    undeclared_error,
)
from olkcore._base.order import warn_if_sorted
from olkcore._base.training import Training

State = dict[str, Array]

#: A shorter piece from the middle of a stream may look sorted when the stream is not.
LONG_BATCH = 1000


class Batch(NamedTuple):
    """Rows that have passed every check."""

    rows: Rows
    codes: Array  # each row's index among the classes, or -1 for an absent row with a new label
    weights: Array  # including the class weights


class SparseRow(NamedTuple):
    """Room for one CSR row, whose entries may come in any order, and for what goes with it."""

    data: Array
    indices: Array
    indptr: Array
    signs: Array
    weights: Array
    scores: Array


def blocks(X: Rows) -> Iterator[slice]:
    """Cut rows into slices that each take a fraction of a second, so that Ctrl-C is heard."""
    n_rows, n_features = X.shape
    largest = 1 << 15
    if isinstance(X, np.ndarray):
        largest = max(1, min(largest, (1 << 23) // n_features))
    start = 0
    size = min(64, largest)
    while start < n_rows:
        began = time.perf_counter()
        yield slice(start, min(start + size, n_rows))
        start += size
        if time.perf_counter() - began < 0.05:
            size = min(4 * size, largest)


def cut(X: Rows, block: slice) -> Rows:
    """Return ``X[block]`` without a copy, which for sparse rows can cost as much as learning."""
    if isinstance(X, np.ndarray):
        return X[block]
    starts = X.indptr[block.start : block.stop + 1]
    entries = slice(starts[0], starts[-1])
    rows = type(X)((len(starts) - 1, X.shape[1]))  # given the arrays, SciPy would copy them
    rows.data = X.data[entries]
    rows.indices = X.indices[entries]
    rows.indptr = starts - starts[0]
    return rows


class OnlineClassifier(ClassifierMixin, Estimator, ABC):
    """A classifier that learns one row at a time, one class against the rest.

    This class checks input and keeps track of the classes. A subclass keeps all that it
    learns in ``_state``, a dictionary of arrays, and supplies the abstract methods. Fitted
    attributes such as ``coef_`` are properties computed from that state.
    """

    #: Keys of ``_state`` whose first axis runs over the binary problems.
    _per_problem: ClassVar[tuple[str, ...]]
    #: Parameters that shape the state, and so cannot change in mid-stream.
    _structural: ClassVar[tuple[str, ...]] = ()
    #: Whether NaN means a missing value rather than an error.
    _allow_nan: ClassVar[bool] = False
    #: The key of ``_state`` whose last axis but one runs over the columns, if nothing else
    #: depends on their number. A column can then join in mid-stream.
    _per_feature: ClassVar[str | None] = None

    class_weight: Any
    classes_: Array
    _state: State
    _declared: bool  # whether ``classes=`` fixed the classes
    _structure: dict[str, Any]  # the structural parameters when the stream began

    @abstractmethod
    def _check_parameters(self) -> None:
        """Raise ValueError for a parameter out of range."""

    @abstractmethod
    def _new_state(self, n_features: int, n_problems: int) -> State:
        """Return the state before any row, or refuse one that is too large. Assign nothing."""

    @abstractmethod
    def _mirror(self, state: State) -> State:
        """Return the ``_per_problem`` arrays that the opposite labels would have produced."""

    @abstractmethod
    def _learn(self, X: Rows, signs: Array, weights: Array, scores: Array, revisit: bool) -> None:
        """Learn a block of rows in place, writing each row's scores from before it was learnt.

        ``signs`` (int8, ±1) and ``scores`` have a column for each binary problem. A row of
        weight zero is scored but not learnt. ``revisit`` marks the later passes of ``fit``.
        Ctrl-C may strike between any two Python statements, and must leave a valid state.
        """

    @abstractmethod
    def _scores(self, X: Rows) -> Array:
        """Return a column of scores for each binary problem, changing nothing."""

    def _sparse_loop(self, row: SparseRow, state: State) -> Callable[[], None] | None:
        """Return a function that learns whatever ``row`` then holds, with the present parameters.

        It works in place, and ``state`` may have columns to spare. None asks for dense rows.
        """
        return None

    def _n_passes(self) -> int:
        return 1

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Start afresh and learn the rows in the order given.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        sample_weight : array-like of shape (n_samples,), optional
            Weights each row's loss. A row of weight zero counts as absent.

        Warns
        -----
        SortedLabelsWarning
            If the rows are sorted or grouped by label.
        """
        OnlineTraining(self, afresh=True, check_order=True).make_passes(X, y, sample_weight)
        return self

    def partial_fit(self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None) -> Self:
        """Learn more rows. The result does not depend on how the stream is cut into calls.

        Parameters
        ----------
        X : array-like or sparse matrix of shape (n_samples, n_features)
        y : array-like of shape (n_samples,)
        classes : array-like, optional
            Every class of the stream; any other label is then an error. Without it, each
            call adds the classes in its ``y``, and a late class starts from zero.
        sample_weight : array-like of shape (n_samples,), optional
            Weights each row's loss. A row of weight zero counts as absent.

        Warns
        -----
        SortedLabelsWarning
            If this call's rows are sorted or grouped by label. After the first call, only
            batches of 1,000 rows or more are judged.
        """
        training = OnlineTraining(self, classes, declare=True, check_order=True)
        for _ in training.steps(X, y, sample_weight):
            pass
        return self

    def predict_then_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None
    ) -> Array:
        """Learn as :meth:`partial_fit` does, and return each row's label as predicted before."""
        training = OnlineTraining(self, classes, declare=True, check_order=True)
        steps = training.steps(X, y, sample_weight)
        predicted = [choose(self.classes_, scores) for scores in steps]
        if not predicted:
            raise ValueError("Every sample_weight so far is zero. Pass classes= to predict.")
        return np.concatenate(predicted)

    def decision_function(self, X: Any) -> Array:
        """Return one score a row, positive for ``classes_[1]``, or one a class if above two."""
        check_is_fitted(self)
        rows = check_rows(X, self, allow_nan=self._allow_nan)
        scores = [self._scores(cut(rows, block)) for block in blocks(rows)]
        return squeeze(np.concatenate(scores))

    def predict(self, X: Any) -> Array:
        """Return the label predicted for each row."""
        scores = self.decision_function(X)
        return choose(self.classes_, scores)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_state")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = self._allow_nan
        # scikit-learn's thresholds assume convergence on 50 rows, which one pass cannot give.
        tags.classifier_tags.poor_score = True
        return tags

    def _training(self, classes: Array | None, afresh: bool) -> Training:
        return OnlineTraining(self, classes, afresh=afresh)

    def _save(self) -> Saved:
        return {"_state": self._state, "_structure": self._structure, "_declared": self._declared}

    def _restore(self, saved: Saved) -> None:
        self._state = saved["_state"]
        self._structure = saved["_structure"]
        self._declared = saved["_declared"]

    def _check_structure(self) -> None:
        for name, value in self._structure.items():
            if getattr(self, name) != value:
                raise ValueError(
                    f"{name} changed from {value!r} to {getattr(self, name)!r} in mid-stream. "
                    "Set it back, or call fit to start afresh."
                )

    def _check_state(self) -> None:
        """Require arrays of the shapes that compiled loops will assume, as after loading."""
        parameters = copy.deepcopy(self.get_params()) | self._structure
        blank = type(self)(**parameters)
        blank._check_parameters()
        expected = blank._new_state(self.n_features_in_, n_problems(len(self.classes_)))
        for key, array in expected.items():
            found = self._state[key]
            if (found.shape, found.dtype) != (array.shape, array.dtype):
                raise ValueError(f"{key} has shape {found.shape}, not {array.shape}")

    def _own_state(self) -> None:
        """Copy arrays that joblib or Dask delivered as read-only views."""
        for key, array in self._state.items():
            if not array.flags.writeable:
                self._state[key] = np.array(array)

    def _with_classes(self, classes: Array) -> State:
        """Return the state with room for late classes. Those already there lose nothing."""
        old = self._state
        places = class_codes(classes, self.classes_)
        if len(classes) == 2:  # the only class so far was the negative side
            if places[0] == 0:
                return old
            return old | self._mirror(old)
        learnt = {key: old[key] for key in self._per_problem}
        if len(places) <= 2:  # one problem stood for both sides
            mirror = self._mirror(old)
            for key in self._per_problem:
                both_sides = np.concatenate([mirror[key], old[key]])
                learnt[key] = both_sides[: len(places)]
        new = self._new_state(self.n_features_in_, len(classes))
        for key, array in learnt.items():
            new[key][places] = array
        return old | {key: new[key] for key in learnt}


class OnlineTraining(Training):
    """Checks each batch, and only then changes the model.

    Afresh and without ``classes``, the first batch must hold all the rows, as in ``fit``. With
    ``declare``, the classes bind later calls too. With ``check_order``, a batch that is sorted by
    label gets a warning; a caller that has many batches should judge them together instead.
    """

    model: OnlineClassifier

    def __init__(
        self,
        model: OnlineClassifier,
        classes: Any = None,
        *,
        afresh: bool = False,
        declare: bool = False,
        check_order: bool = False,
    ) -> None:
        model._check_parameters()
        n_passes = model._n_passes() if afresh else 1
        super().__init__(model, n_passes)
        self._classes = classes
        self._afresh = afresh
        self._declare = declare and classes is not None
        self._check_order = check_order
        self._fresh = afresh or not model.__sklearn_is_fitted__()
        if not self._fresh:
            model._check_structure()

    def learn(self, X: Any, y: Any, sample_weight: Any = None) -> Array:
        """Learn a batch and return its scores, which are zero while the model has no class."""
        scores = list(self.steps(X, y, sample_weight))
        if not scores:
            return np.zeros(len(y))
        return np.concatenate(scores)

    def make_passes(self, X: Any, y: Any, sample_weight: Any = None) -> None:
        """Make every pass over a batch that holds all the rows, checking it only once."""
        batch = self._admit(X, y, sample_weight)
        while not self.finished:
            for _ in self._learn_blocks(batch):
                pass
            self.finish_pass()

    def steps(self, X: Any, y: Any, sample_weight: Any = None) -> Iterator[Array]:
        """Check a batch, and return an iterator that learns a block and yields its scores."""
        return self._learn_blocks(self._admit(X, y, sample_weight))

    def _learn_blocks(self, batch: Batch) -> Iterator[Array]:
        if self._fresh:  # nothing but absent rows so far
            return
        model = self.model
        revisit = self.passes_done > 0
        for block in blocks(batch.rows):
            signs = to_signs(batch.codes[block], len(model.classes_))
            scores = np.empty(signs.shape)
            model._learn(cut(batch.rows, block), signs, batch.weights[block], scores, revisit)
            yield squeeze(scores)

    def _admit(self, X: Any, y: Any, sample_weight: Any) -> Batch:
        """Check a batch, and then give the model its columns and its classes."""
        model = self.model
        fitted = None if self._fresh else model
        rows = check_rows(X, fitted, allow_nan=model._allow_nan)
        classes, codes, weights = self._check_targets(y, sample_weight, rows.shape[0])
        if self._check_order and (self._fresh or len(codes) >= LONG_BATCH):
            present = codes if sample_weight is None else codes[weights > 0]
            warn_if_sorted(present, len(classes), stacklevel=4)
        if not self._fresh:
            self._add_classes(classes)
        elif classes.size:
            model._commit(
                columns_of=X,
                classes_=classes,
                _state=model._new_state(rows.shape[1], n_problems(len(classes))),
                _structure={name: getattr(model, name) for name in model._structural},
                _declared=self._declare,
            )
            self._fresh = False
        return Batch(rows, codes, weights)

    def _check_targets(self, y: Any, sample_weight: Any, n_rows: int) -> tuple[Array, Array, Array]:
        """Return the classes after these rows, and each row's index among them and weight."""
        y = check_labels(y, n_rows)
        is_whole = self._afresh and self._classes is None
        weights = check_weights(sample_weight, n_rows, allow_all_zero=not is_whole)
        known, is_closed = self._known_classes(y)
        classes = known
        if not known.size and not is_closed:  # the first rows usually show every class
            classes = np.unique(y[:1000][weights[:1000] > 0])
        codes = class_codes(classes, y)
        if codes.min() < 0:
            is_new = (codes < 0) & (weights > 0)
            if is_closed and is_new.any():
                row = int(is_new.argmax())
                raise undeclared_error(y.item(row), row, known)
            classes = merge_classes(classes, y[is_new])
            codes = class_codes(classes, y)
        if self.model.class_weight is not None:
            complete = is_whole or is_closed
            by_class = class_weights(self.model.class_weight, classes, complete=complete)
            weights *= np.append(by_class, 0.0)[codes]
        return classes, codes, weights

    def _known_classes(self, y: Array) -> tuple[Array, bool]:
        """Return the classes before a batch, and whether any other label is an error."""
        known = y[:0]
        declared = False
        if not self._fresh:
            known = self.model.classes_
            declared = self.model._declared
        if self._classes is None:
            return known, declared
        given = np.unique(check_labels(self._classes, name="classes"))
        check_declaration(given, known, is_closed=declared)
        return given, True

    def _add_classes(self, classes: Array) -> None:
        model = self.model
        if len(classes) > len(model.classes_):
            model._commit(classes_=classes, _state=model._with_classes(classes))
        if self._declare:
            model._declared = True
        model._own_state()
