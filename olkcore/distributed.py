"""Fitting on Dask collections, one partition at a time."""

import copy
import functools
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from sklearn.base import clone

from olkcore._base.checks import Array
from olkcore._base.extras import import_extra
from olkcore._base.inputs import check_weights
from olkcore._base.labels import check_labels, merge_classes
from olkcore._base.online import OnlineClassifier, OnlineTraining
from olkcore.gibbs._model import GibbsModel
from olkcore.gibbs._scale import add_moments

NOTHING = "There is nothing to learn from: X has no rows, or every weight is zero."


class Partition(NamedTuple):
    """Consecutive rows, as delayed values until a task receives them."""

    number: int
    X: Any
    y: Any
    weights: Any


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
        Matched with the rows of ``X`` by position.
    sample_weight : as ``y``, optional

    Notes
    -----
    A Gibbs model with ``scale="auto"`` reads the data twice, and an online learner reads ``y``
    first to find the classes. Call ``persist`` on collections that are costly to compute.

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
    if not isinstance(model, GibbsModel | OnlineClassifier):
        raise ValueError(
            f"fit_dask cannot fit a {type(model).__name__}: it needs a Gibbs model, whose sums "
            "can be merged, or an online learner. The robust SVM revisits every row at each "
            "step, so fit it on one machine, with n_components if the rows are many."
        )
    dask = import_extra("dask", "dask")
    if not dask.is_dask_collection(X) or getattr(X, "ndim", None) != 2:
        raise ValueError(
            f"X must be a two-dimensional Dask array or data frame, not this {type(X).__name__}. "
            "For rows in memory, call model.fit."
        )
    blank = clone(model)
    blank._check_parameters()
    X = X.rechunk({1: -1}) if hasattr(X, "chunks") else X
    blocks = _blocks(X)
    weights = [None] * len(blocks)
    if sample_weight is not None:
        weights = _beside(X, sample_weight, "sample_weight")
    parts = list(map(Partition, range(len(blocks)), blocks, _beside(X, y, "y"), weights))
    fit = _fit_in_parallel if isinstance(model, GibbsModel) else _fit_in_order
    model.__dict__ = vars(fit(dask.delayed, blank, parts))
    return model


def _blocks(collection: Any) -> list[Any]:
    delayed = collection.to_delayed()
    return delayed if isinstance(delayed, list) else list(delayed.ravel())


def _beside(X: Any, column: Any, name: str) -> list[Any]:
    """Cut a column where ``X`` is cut."""
    if hasattr(column, "to_dask_array"):
        if not hasattr(X, "chunks") and column.divisions == X.divisions:
            return _blocks(column)  # from the same frame, so no rows need counting
        column = column.to_dask_array(lengths=True)
    elif not hasattr(column, "chunks"):
        values = check_labels(column) if np.asarray(column).dtype.kind in "OU" else column
        column = import_extra("dask.array", "dask").from_array(np.asarray(values), chunks=-1)
    if column.ndim != 1:
        raise ValueError(f"{name} must have one dimension, but its shape is {column.shape}.")
    column, sizes = _counted(column), _counted(X).chunks[0]
    if len(column) != sum(sizes):
        raise ValueError(f"X has {sum(sizes)} rows, but {name} has {len(column)}.")
    return _blocks(column.rechunk((sizes,)))


def _counted(collection: Any) -> Any:
    """Return the collection as an array that knows how many rows each block has."""
    if not hasattr(collection, "chunks"):
        return collection.to_dask_array(lengths=True)
    known = not np.isnan(collection.shape[0])
    return collection if known else collection.copy().compute_chunk_sizes()


def _fit_in_parallel(delayed: Any, blank: Any, parts: list[Partition]) -> Any:
    moments = None
    if isinstance(blank.scale, str):
        pieces = [delayed(_on)(part, blank._moments) for part in parts]
        if (moments := _tree(delayed, add_moments, pieces).compute()) is None:
            raise ValueError(NOTHING)
    start = delayed(blank._start)(parts[0].X, moments).persist()  # random features are drawn once
    model = _tree(delayed, _merge, [delayed(_on)(part, _learn, start) for part in parts]).compute()
    if model is None or not model.n_samples_:
        raise ValueError(NOTHING)
    return model


def _fit_in_order(delayed: Any, model: Any, parts: list[Partition]) -> Any:
    found = [delayed(_on)(part._replace(X=None), _classes) for part in parts]
    classes = _tree(delayed, merge_classes, found).compute()
    if classes is None or not classes.size:
        raise ValueError(NOTHING)
    for epoch in range(model._n_passes()):
        step = functools.partial(_continue, classes=classes, revisit=epoch > 0)
        for part in parts:
            model = delayed(_on)(part, step, model, otherwise=model).persist()
            delayed(bool)(model).compute()  # waiting keeps one partition in memory, not all
    model = model.compute()
    model._declared = False  # as after fit, a later call may add a class
    return model


def _tree(delayed: Any, combine: Callable[[Any, Any], Any], items: Sequence[Any]) -> Any:
    """Combine delayed values in pairs. An empty partition's value is None."""
    if len(items) == 1:
        return items[0]
    half = len(items) // 2
    a, b = _tree(delayed, combine, items[:half]), _tree(delayed, combine, items[half:])
    return delayed(_either)(combine, a, b)


# What follows runs on the workers. A task may run twice, so none changes its arguments.


def _on(part: Partition, task: Callable[..., Any], *first: Any, otherwise: Any = None) -> Any:
    if not len(part.y) and (part.X is None or not part.X.shape[0]):
        return otherwise
    try:
        return task(*first, part.X, part.y, part.weights)
    except ValueError as error:
        raise ValueError(f"In partition {part.number}: {error}") from None


def _either(combine: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
    return b if a is None else a if b is None else combine(a, b)


def _learn(start: Any, X: Any, y: Any, weights: Any) -> Any:
    return copy.copy(start).partial_fit(X, y, sample_weight=weights)


def _merge(a: Any, b: Any) -> Any:
    return copy.copy(a).merge(b)


def _classes(X: None, y: Any, weights: Any) -> Array:
    return np.unique(check_labels(y)[check_weights(weights, len(y)) > 0])


def _continue(model: Any, X: Any, y: Any, weights: Any, classes: Array, revisit: bool) -> Any:
    model = copy.deepcopy(model)
    training = OnlineTraining(model, classes)
    training.passes_done = int(revisit)
    training.learn(X, y, weights)
    return model
