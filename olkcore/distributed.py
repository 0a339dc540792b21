"""Fitting on Dask collections, one partition at a time."""

import contextlib
import copy
import itertools
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from olkcore._base.checks import Array
from olkcore._base.estimator import copy_state
from olkcore._base.extras import import_extra
from olkcore._base.inputs import check_weights
from olkcore._base.labels import check_labels, merge_classes
from olkcore._base.training import (
    NOTHING_TO_LEARN,
    MergeableTraining,
    Training,
    can_train,
    start_training,
)

#: Dask's names for the tasks of a shuffle, whose rows may come in another order at each run.
_SHUFFLE = re.compile("(disk|p2p|task|simple)shuffle|hashjoinp2p")


class _Blocks(NamedTuple):
    """One of ``X``, ``y`` and ``sample_weight``, cut into consecutive rows."""

    name: str
    blocks: list[Any]  # delayed, or one array in memory
    sizes: tuple[int, ...] | None  # None until the rows are counted
    shuffles: frozenset[str] = frozenset()  # the names of those that the rows have been through


class _Partition(NamedTuple):
    """Consecutive rows, as delayed values until a task receives them."""

    number: int
    X: Any
    y: Any
    weights: Any = None


class _LengthError(ValueError):
    """A partition does not have the number of rows that was expected."""


def fit_dask(model: Any, X: Any, y: Any, sample_weight: Any = None) -> Any:
    """Fit a model to a Dask array or data frame, and return it.

    The result is the one that ``model.fit`` would give on all the rows in memory. The work
    runs on the current ``distributed.Client``, or on local threads if there is none, and
    survives the loss of a worker. After an error the model is as it was. Needs the ``dask``
    extra.

    Parameters
    ----------
    model : estimator
        A Gibbs model is fitted to the partitions in parallel, and the pieces are merged in a
        tree; its digest is the same as on one machine. An online learner visits the
        partitions in order, so more workers do not make it faster.
    X : Dask array or data frame of shape (n_samples, n_features)
    y : Dask array or series, or array-like, of shape (n_samples,)
        Matched with the rows of ``X`` by position. It may be partitioned differently.
    sample_weight : as ``y``, optional

    Notes
    -----
    ``set_index``, ``sort_values``, ``shuffle`` and ``merge`` may order the rows differently at
    each run. After one of them, pass columns of the one frame, as in ``frame[columns]`` and
    ``frame["y"]``. Anything else is refused, unless that frame was persisted first. Such a frame
    is computed with all its columns, so drop those that are not needed before the shuffle.

    A Gibbs model with ``scale="auto"`` reads the data twice, and an online learner reads ``y``
    first to find the classes. Call ``persist`` on a collection that is costly to compute, or
    whose rows are drawn without a seed.

    Examples
    --------
    >>> import dask.array as da
    >>> from olkcore import GibbsClassifier, fit_dask
    >>> from olkcore.datasets import load_dataset
    >>> X, y = load_dataset("wine")
    >>> model = fit_dask(GibbsClassifier(64, random_state=0), da.from_array(X, 50), y)
    >>> model.digest() == GibbsClassifier(64, random_state=0).fit(X, y).digest()
    True
    """
    if not can_train(model):
        raise ValueError(
            f"fit_dask cannot fit a {type(model).__name__}: it needs a Gibbs model, whose sums "
            "can be merged, or an online learner. The robust SVM revisits every row at each "
            "step, so fit it on one machine, with n_components if the rows are many."
        )
    if not _dask().is_dask_collection(X) or getattr(X, "ndim", None) != 2:
        raise ValueError(
            f"X must be a two-dimensional Dask array or data frame, not this {type(X).__name__}. "
            "For rows in memory, call model.fit."
        )
    if _is_array(X):
        X = _with_whole_rows(X)
    rows = _blocks("X", X)
    columns = [_column("y", y, rows)]
    if sample_weight is not None:
        columns.append(_column("sample_weight", sample_weight, rows))

    # Counting rows costs a pass, so blocks that may be cut alike are first tried as they are.
    if all(_may_be_cut_alike(rows, column) for column in columns):
        try:
            return _fit(model, X, rows, [column.blocks for column in columns])
        except _LengthError:
            pass
    rows, *columns = _counted([rows, *columns])
    return _fit(model, X, rows, [_cut_like(rows, column) for column in columns])


def _dask() -> Any:
    return import_extra("dask", "dask")


def _is_array(collection: Any) -> bool:
    return hasattr(type(collection), "chunks")  # a frame may have a column of that name


# ---- pairing rows with their labels and weights


def _with_whole_rows(X: Any) -> Any:
    if np.isnan(X.shape[1]):
        X = X.copy().compute_chunk_sizes()
    return X.rechunk({1: -1})


def _blocks(name: str, collection: Any) -> _Blocks:
    """Return blocks whose tasks are not optimised, so that ``X`` and ``y`` still share them.

    Optimised apart, each would get a shuffle or a random draw of its own.
    """
    shuffles = _shuffles(collection)
    if _is_array(collection):
        blocks = list(collection.to_delayed(optimize_graph=False).ravel())
        sizes = None if np.isnan(collection.shape[0]) else collection.chunks[0]
        return _Blocks(name, blocks, sizes, shuffles)
    if not shuffles:
        collection = collection.simplify()  # reads only the columns needed, and fuses nothing
    return _Blocks(name, collection.to_delayed(optimize_graph=False), None, shuffles)


def _shuffles(collection: Any) -> frozenset[str]:
    names = {str(key[0]) for key in collection.__dask_graph__() if isinstance(key, tuple)}
    return frozenset(filter(_SHUFFLE.search, names))


def _column(name: str, values: Any, rows: _Blocks) -> _Blocks:
    """Return ``y`` or the weights in blocks, if their order is known to be that of the rows."""
    is_lazy = _dask().is_dask_collection(values)
    if not is_lazy:
        if np.asarray(values).dtype.kind == "U":
            check_labels(values, name=name)  # NumPy would make 1 into "1"
        values = np.asarray(values)
    if values.ndim != 1:
        raise ValueError(f"{name} must have one dimension, but it has {values.ndim}.")
    column = _blocks(name, values) if is_lazy else _Blocks(name, [values], values.shape)
    if column.shuffles != rows.shuffles:
        raise ValueError(
            f"Cannot tell which row of X goes with which of {name}, because they do not come from "
            "the same shuffle (as in set_index, sort_values or merge). Put them in one frame and "
            "pass frame[columns] and frame['y'], or call frame.persist() before taking them apart."
        )
    return column


def _may_be_cut_alike(rows: _Blocks, column: _Blocks) -> bool:
    if rows.sizes is None or column.sizes is None:
        return len(rows.blocks) == len(column.blocks)
    return rows.sizes == column.sizes


def _counted(arguments: list[_Blocks]) -> list[_Blocks]:
    """Return the arguments with their sizes, counting in one pass those that are not known."""
    count = _dask().delayed(_n_rows)
    sizes = [argument.sizes or tuple(map(count, argument.blocks)) for argument in arguments]
    counted = zip(arguments, _dask().compute(*sizes), strict=True)
    return [argument._replace(sizes=found) for argument, found in counted]


def _cut_like(rows: _Blocks, column: _Blocks) -> list[Any]:
    """Cut a column where the rows are cut. Both have been counted."""
    assert rows.sizes is not None
    assert column.sizes is not None
    if sum(rows.sizes) != sum(column.sizes):
        raise ValueError(
            f"X has {sum(rows.sizes)} rows, but {column.name} has {sum(column.sizes)}."
        )
    if rows.sizes == column.sizes:
        return column.blocks
    edges = np.cumsum([0, *column.sizes])
    cut = []
    for start, stop in itertools.pairwise(np.cumsum([0, *rows.sizes])):
        bounds = edges.clip(start, stop)
        pieces = []
        for i in np.flatnonzero(np.diff(bounds)):
            wanted = slice(*(bounds[i : i + 2] - edges[i]).tolist())
            pieces.append(_piece(column.blocks[i], column.sizes[i], wanted))
        cut.append(_dask().delayed(np.concatenate)(pieces) if pieces else np.empty(0))
    return cut


def _piece(block: Any, size: int, wanted: slice) -> Any:
    if isinstance(block, np.ndarray):  # sliced here, so that no worker is sent all of it
        return block[wanted]
    return _dask().delayed(_slice)(block, size, wanted)


# ---- passes over the partitions


def _fit(model: Any, X: Any, rows: _Blocks, columns: list[list[Any]]) -> Any:
    together = zip(rows.blocks, *columns, strict=True)
    parts = [_Partition(number, *blocks) for number, blocks in enumerate(together)]
    training = start_training(clone(model))
    if isinstance(training, MergeableTraining):
        training.expect_columns(_without_rows(X))
    else:
        training = start_training(training.model, _find_classes(parts))
    while not training.finished:
        if isinstance(training, MergeableTraining):
            training = _pass_in_parallel(training, parts)
        else:
            training = _pass_in_order(training, parts, is_shuffled=bool(rows.shuffles))
        training.finish_pass()
    copy_state(model, training.model)
    return model


def _without_rows(X: Any) -> Any:
    if _is_array(X):
        return np.empty((0, X.shape[1]))
    return import_extra("pandas", "dask").DataFrame(columns=X.columns)


def _find_classes(parts: list[_Partition]) -> Array:
    found = [_dask().delayed(_classes)(part._replace(X=None)) for part in parts]
    classes = _tree(merge_classes, found).compute()
    if not classes.size:
        raise ValueError(NOTHING_TO_LEARN)
    return classes


def _pass_in_parallel(training: MergeableTraining, parts: list[_Partition]) -> Training:
    start = _dask().delayed(training)
    learnt = [_dask().delayed(_learn)(start, part) for part in parts]
    return _tree(type(training).merged, learnt).compute()


def _pass_in_order(training: Training, parts: list[_Partition], is_shuffled: bool) -> Training:
    delayed = _dask().delayed
    latest = delayed(training)
    for part in parts:
        latest = delayed(_learn)(latest, part)
        if not is_shuffled:  # a shuffle must run once for the whole pass
            latest = latest.persist()
            delayed(bool)(latest).compute()  # waiting keeps one partition in memory, not all
    return latest.compute()


def _tree(combine: Callable[[Any, Any], Any], items: Sequence[Any]) -> Any:
    """Combine delayed values in pairs."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    return _dask().delayed(combine)(_tree(combine, items[:half]), _tree(combine, items[half:]))


# ---- tasks for the workers. One may run twice, so none changes its arguments.


def _n_rows(block: Any) -> int:
    return block.shape[0]


def _slice(block: Any, size: int, wanted: slice) -> Array:
    _require_same_length(size, len(block))
    return np.asarray(block)[wanted]


def _classes(part: _Partition) -> Array:
    if part.weights is not None:
        _require_same_length(len(part.y), len(part.weights))
    if not len(part.y):
        return np.empty(0)
    with _naming(part):
        is_present = check_weights(part.weights, len(part.y)) > 0
        return np.unique(check_labels(part.y)[is_present])


def _learn(training: Training, part: _Partition) -> Training:
    _require_paired(part, "y", part.y)
    if part.weights is not None:
        _require_paired(part, "sample_weight", part.weights)
    training = copy.deepcopy(training)
    if len(part.y):
        with _naming(part):
            training.learn(part.X, part.y, part.weights)
    return training


def _require_paired(part: _Partition, name: str, column: Any) -> None:
    _require_same_length(_n_rows(part.X), len(column))
    if not (hasattr(part.X, "index") and hasattr(column, "index")):
        return
    if not column.index.equals(part.X.index) and set(column.index) == set(part.X.index):
        raise ValueError(
            f"In partition {part.number}: X and {name} have the same index in different orders, "
            "but are matched by position. Take both from one frame, or reset their indexes."
        )


def _require_same_length(expected: int, found: int) -> None:
    if found != expected:
        raise _LengthError(
            f"A partition has {found} rows where {expected} were counted, so the data changes "
            "from one reading to the next. Call persist() on it first."
        )


@contextlib.contextmanager
def _naming(part: _Partition) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise ValueError(f"In partition {part.number}: {error}") from None
