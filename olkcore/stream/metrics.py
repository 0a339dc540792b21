"""Giving each kind of metric what it needs: labels, decision scores or probabilities."""

import copy
import functools
import inspect
from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import log_expit, softmax
from sklearn import metrics

from olkcore._base.checks import Array
from olkcore.stream.replay import Replay

#: The methods that can serve a function, the best first, by the name of its second parameter.
METHODS = {
    "y_proba": ("predict_proba",),
    "y_prob": ("predict_proba",),
    "y_score": ("predict_proba", "decision_function"),
    "pred_decision": ("decision_function",),
}
#: Older versions of scikit-learn call these functions' probabilities ``y_pred``.
LOG_LOSSES = (metrics.log_loss, metrics.d2_log_loss_score)
#: These rank the rows once for each class.
RANKINGS = (metrics.roc_auc_score, metrics.average_precision_score)


def measure(metric: Any, replay: Replay, weights: Array | None) -> Any:
    """Return the value of a function, a scorer, a scorer's name or a river metric."""
    options = {} if weights is None else {"sample_weight": weights}
    if isinstance(metric, str):
        return _by_scorer(_named_scorer(metric), replay, options)
    if not callable(metric):
        return _by_river(metric, replay, weights)
    if isinstance(metric, type) and hasattr(metric, "update"):
        raise ValueError(f"metric is the class {metric.__name__}. Pass {metric.__name__}().")
    if list(_defaults(metric))[:1] == ["estimator"]:
        return _by_scorer(metric, replay, options)
    return _by_function(metric, replay, options)


def _lack_error(metric_name: str, method: str, replay: Replay) -> ValueError:
    model_name = type(replay.model).__name__
    if method != "predict_proba":
        return ValueError(f"{metric_name} needs scores, and {model_name} has no {method}.")
    return ValueError(
        f"{metric_name} needs probabilities, and {model_name} has no predict_proba. Use a model "
        "that has, such as OnlineKernelClassifier, or a metric that only ranks the rows, such "
        "as metric=roc_auc_score."
    )


def _positive_class(label: Any, classes: Array, *, is_default: bool) -> int:
    """Return the index of a metric's positive class. A default that is none means the second."""
    names = classes.tolist()
    if label in names:
        return names.index(label)
    if is_default and len(names) == 2:
        return 1
    raise ValueError(f"The metric's positive class is {label!r}, but the classes are {names}.")


# ---- scikit-learn's scorers


def _named_scorer(name: str) -> Any:
    if name not in metrics.get_scorer_names():
        raise ValueError(
            f"metric must be a scorer's name, such as 'roc_auc' or 'neg_log_loss', not {name!r}. "
            "sklearn.metrics.get_scorer_names() lists them."
        )
    return metrics.get_scorer(name)


def _by_scorer(scorer: Any, replay: Replay, options: dict[str, Any]) -> Any:
    try:
        return scorer(replay, replay.stream.rows, replay.stream.y, **options)
    except AttributeError as error:
        for method in "predict_proba", "decision_function":
            if method in str(error) and not hasattr(replay, method):
                raise _lack_error("The scorer", method, replay) from None
        raise


# ---- functions of the true labels and the predictions


def _defaults(function: Any) -> dict[str, Any]:
    """Return a function's parameters in order, each with its default."""
    try:
        parameters = inspect.signature(function).parameters
    except ValueError:  # some compiled functions do not say
        return {}
    return {name: parameter.default for name, parameter in parameters.items()}


def _methods_for(function: Any, defaults: Mapping[str, Any]) -> tuple[str, ...]:
    if function in LOG_LOSSES or defaults.get("multi_class") == "ovo":
        return ("predict_proba",)
    if len(defaults) < 2:
        return ("predict",)
    return METHODS.get(list(defaults)[1], ("predict",))


def _by_function(metric: Any, replay: Replay, options: dict[str, Any]) -> Any:
    y = replay.stream.y
    classes = replay.classes_
    function = metric.func if isinstance(metric, functools.partial) else metric
    name = getattr(function, "__name__", "The metric")
    defaults = _defaults(metric)
    methods = _methods_for(function, defaults)
    method = next((method for method in methods if hasattr(replay, method)), None)
    if method is None:
        raise _lack_error(name, methods[0], replay)
    if method == "predict":
        return metric(y, replay.predict(), **options)
    if len(classes) < 2:
        raise ValueError(f"{name} needs two classes, but every label is {classes.item(0)!r}.")

    if "labels" in defaults and defaults["labels"] is None:
        options["labels"] = classes  # a fitted model may know classes that y lacks
    if len(classes) == 2:
        positive = 1
        if "pos_label" in defaults:
            is_default = "pos_label" not in getattr(metric, "keywords", {})
            positive = _positive_class(defaults["pos_label"], classes, is_default=is_default)
            options["pos_label"] = classes.item(positive)
        return metric(y, _of_one_class(getattr(replay, method)(), positive), **options)

    outputs = getattr(replay, method)()
    if function in RANKINGS and defaults.get("multi_class") != "ovo":
        is_member = y[:, None] == classes  # in this form, scores need not add up to one
        occurs = is_member.any(axis=0)
        return metric(is_member[:, occurs], outputs[:, occurs], **options)
    return metric(y, outputs, **options)


def _of_one_class(outputs: Array, index: int) -> Array:
    """Return one of two classes' probabilities or scores."""
    if outputs.ndim == 2:
        return outputs[:, index]
    return outputs if index == 1 else -outputs


# ---- river's metrics


def _by_river(metric: Any, replay: Replay, weights: Array | None) -> Any:
    if not hasattr(metric, "requires_labels"):
        raise ValueError(
            "metric must be a function such as accuracy_score, a scorer, a scorer's name or one "
            f"of river's classification metrics, not {metric!r}."
        )
    from river.metrics.base import Metrics

    if isinstance(metric, Metrics):
        return [_by_river(member, replay, weights) for member in metric]
    columns = _river_arguments(metric, replay)
    if weights is not None:
        columns.append(weights.tolist())
    metric = _river_copy(metric)
    for arguments in zip(*columns, strict=True):
        metric.update(*arguments)
    try:
        return metric.get()
    except NotImplementedError:  # a confusion matrix or a report is its own value
        return metric


def _river_copy(metric: Any) -> Any:
    """Return a copy whose positive class is True, the only one that all of river gets right."""
    metric = copy.deepcopy(metric)
    if hasattr(metric, "obj"):  # which river's Rolling wraps
        metric.obj = _river_copy(metric.obj)
    elif getattr(metric, "pos_val", True) is not True:
        metric = metric.clone({"pos_val": True})
    return metric


def _river_arguments(metric: Any, replay: Replay) -> list[list[Any]]:
    """Return the true labels and the predictions, in the forms that a river metric takes."""
    from river.metrics.base import BinaryMetric

    y = replay.stream.y
    classes = replay.classes_
    metric = getattr(metric, "obj", metric)
    if not isinstance(metric, BinaryMetric):
        if metric.requires_labels:
            return [y.tolist(), replay.predict().tolist()]
        names = classes.tolist()
        rows = _river_probabilities(metric, replay).tolist()
        return [y.tolist(), [dict(zip(names, row, strict=True)) for row in rows]]

    label = getattr(metric, "pos_val", True)
    positive = _positive_class(label, classes, is_default=label is True)
    if metric.requires_labels:
        predicted = replay.predict() == classes[positive]
    else:
        predicted = _river_probabilities(metric, replay)[:, positive]
    return [(y == classes[positive]).tolist(), predicted.tolist()]


def _river_probabilities(metric: Any, replay: Replay) -> Array:
    """Return probabilities. For an AUC, scores will do, squeezed as ``as_river`` does it."""
    name = type(metric).__name__
    if hasattr(replay, "predict_proba"):
        return replay.predict_proba()
    if not name.endswith("AUC") or not hasattr(replay, "decision_function"):
        raise _lack_error(name, "predict_proba", replay)
    scores = replay.decision_function()
    if scores.ndim == 1:
        scores = np.column_stack([-scores, scores])
    return softmax(log_expit(scores), axis=1)
