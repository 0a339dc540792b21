"""From ``--model`` and ``--set`` to an estimator, and teaching it a file."""

import ast
import contextlib
import functools
import json
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

import olkcore
from olkcore._base.online import OnlineClassifier
from olkcore._base.training import start_training
from olkcore.cli.console import say, warn
from olkcore.cli.reading import arguments, batches, open_data
from olkcore.io.encoding import Encoding, count_features, indicators
from olkcore.io.options import Options
from olkcore.io.reader import Reader
from olkcore.io.targets import spellings
from olkcore.io.wording import listed, quote

#: The estimators behind each ``--model``.
ESTIMATORS = {
    "auto": ("OnlineKernelClassifier",),
    "pa": ("PAClassifier",),
    "pam": ("PAmClassifier",),
    "oks": ("OKSClassifier",),
    "robust": ("RobustSVCCV", "RobustSVC"),
    "gibbs": ("GibbsClassifier", "GibbsRegressor"),
}
#: Beyond this many rows, ``robust`` works with this many Nyström features unless told otherwise.
EXACT_ROWS, NYSTROM = 5000, 300


def kind_of(model: Any) -> str:
    """Return the ``--model`` that makes such an estimator."""
    return next(kind for kind, names in ESTIMATORS.items() if type(model).__name__ in names)


@contextlib.contextmanager
def start(
    data: str,
    kind: str,
    settings: Sequence[str],
    seed: int,
    scale: bool | None,
    regression: bool | None,
    **reading: Any,
) -> Iterator[tuple[Any, Reader]]:
    """Yield a new model and the file that it is to learn."""
    if regression and kind != "gibbs":
        raise ValueError(f"--model {kind} predicts classes. For a quantity, use --model gibbs.")
    if scale is not None and kind in ("auto", "gibbs"):
        raise ValueError(f"--model {kind} scales its own input: leave out --scale or --no-scale.")
    chosen = parse_settings(settings)
    untuned = kind == "robust" and chosen.keys() & {"C", "s", "theta"}
    model = getattr(olkcore, ESTIMATORS[kind][bool(untuned)])()
    if "random_state" in model.get_params():
        model.set_params(random_state=seed)
    _set(model, chosen)

    prepare = {"auto": "raw", "gibbs": "hashed"}.get(kind, "filled" if scale is False else "scaled")
    options = Options(prepare=prepare, regression=kind == "gibbs" and regression, **reading)
    with open_data(data, options, scale_sparse=bool(scale)) as reader:
        if reader.encoding["label_kind"] == "number":
            model = _set(olkcore.GibbsRegressor(random_state=seed), chosen)
        _weigh_classes(model, reader.encoding)
        if kind == "robust" and reader.n_rows > EXACT_ROWS and "n_components" not in chosen:
            _approximate(model)
        if kind == "gibbs" and model.scale == "auto":
            _fix_scale(model, reader)
        if prepare == "scaled" and scale is None and getattr(reader, "largest", 0) > 100:
            warn(
                f"The features are not on a common scale, which --model {kind} needs: try --scale."
            )
        yield model, reader


def parse_settings(settings: Sequence[str]) -> dict[str, Any]:
    """Read each value as JSON or a Python literal, or else as a word.

    >>> parse_settings(["C=1e-2", "variant=II", "average=true", "half-life=None"])
    {'C': 0.01, 'variant': 'II', 'average': True, 'half_life': None}
    """
    chosen = {}
    for setting in settings:
        name, _, text = (part.strip() for part in setting.partition("="))
        if not name or not text:
            raise ValueError(f"--set takes NAME=VALUE, such as C=0.1, not {quote(setting)}.")
        value: Any = {"none": None, "true": True, "false": False}.get(text.lower(), text)
        for parse in ast.literal_eval, json.loads:
            with contextlib.suppress(ValueError, SyntaxError, TypeError, RecursionError):
                value = parse(text)
        if not _is_plain(value):
            raise ValueError(
                f"--set {name} takes a number, a word, a list or a dictionary, not {quote(text)}. "
                "Write decimals with a point."
            )
        chosen[name.replace("-", "_")] = value
    return chosen


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def _set(model: Any, chosen: dict[str, Any]) -> Any:
    known = model.get_params()
    if unknown := [name for name in chosen if name not in known]:
        raise ValueError(
            f"{type(model).__name__} has no parameter {quote(unknown[0])}. "
            f"--set can give: {', '.join(known)}."
        )
    if chosen.get("kernel") == "precomputed":
        raise ValueError("A precomputed kernel can be used from Python only.")
    seed = chosen.get("random_state", 0)
    if seed is not None and not (type(seed) is int and 0 <= seed < 2**32):
        raise ValueError(f"random_state must be a whole number from 0, not {seed!r}.")
    return model.set_params(**chosen)


def change(model: Any, settings: Sequence[str], encoding: Encoding) -> None:
    """Apply ``--set`` to a saved model, which itself refuses what cannot change."""
    chosen = parse_settings(settings)
    _set(model, chosen)
    if "class_weight" in chosen:
        _weigh_classes(model, encoding)


def _weigh_classes(model: Any, encoding: Encoding) -> None:
    """Key ``class_weight`` by the classes as the model holds them."""
    weights = getattr(model, "class_weight", None)
    if not isinstance(weights, dict):
        return
    known = spellings(encoding)
    classes = {str(name): value for value, spelt in known.items() for name in (value, spelt)}
    if unknown := [label for label in weights if str(label) not in classes]:
        raise ValueError(
            f"class_weight names {quote(unknown[0])}, but the classes are {listed(known.values())}."
        )
    model.set_params(class_weight={classes[str(label)]: w for label, w in weights.items()})


def _approximate(model: Any) -> None:
    if model.kernel != "linear":
        model.set_params(n_components=NYSTROM)
        say(
            f"Beyond {EXACT_ROWS:,} rows the kernel is approximated with {NYSTROM} features. "
            "For the exact one, pass --set n_components=None."
        )


def _fix_scale(model: Any, reader: Reader) -> None:
    """Take the numbers' scales in a first pass. An indicator's would betray its categories."""
    from olkcore.gibbs._scale import add_moments

    model._require_memory(count_features(reader.encoding), 1)
    moments = (model._moments(batch.X, batch.y) for batch in batches(reader, "Measuring"))
    model.set_params(scale=_scale(functools.reduce(add_moments, moments), reader.encoding))
    reader.encoding["scale_from_rows"] = True


def _scale(moments: Any, encoding: Encoding) -> np.ndarray:
    from olkcore.gibbs._scale import choose_scale

    return np.where(indicators(encoding), 1.0, choose_scale(moments))


def moved_scales(model: Any, encoding: Encoding) -> dict[int, float]:
    """Return, by feature, each scale that the rows now in a Gibbs model would choose instead."""
    if not encoding.get("scale_from_rows"):
        return {}
    better = _scale(model._sums["columns"], encoding)
    return {int(j): float(better[j]) for j in np.flatnonzero(better != model.scale_)}


def classes_of(model: Any, reader: Reader) -> np.ndarray:
    """Return every class of the model and the file."""
    classes = np.array(list(spellings(reader.encoding)))
    known = getattr(model, "classes_", None)
    return known if known is not None and len(known) == len(classes) else classes


def warn_if_sorted(reader: Reader) -> None:
    """Warn that the order of the rows will mislead a learner that depends on it."""
    if reader.target and reader.target.is_sorted():
        warn(
            "The rows are sorted or grouped by label. A learner that takes them in order follows "
            "the latest class, and its progressive error misleads. Pass --shuffle."
        )


def teach(model: Any, reader: Reader, shuffle_seed: int | None) -> None:
    """Make a new or saved model learn every row of a file."""
    if kind_of(model) == "robust":
        model.fit(*reader.everything()[:2])
    elif isinstance(model, OnlineClassifier):
        _teach_in_order(model, reader, shuffle_seed)
    else:  # neither order nor batches matter to a Gibbs model
        for batch in batches(reader, "Learning"):
            model.partial_fit(*arguments(model, batch))
    model.encoding_ = reader.encoding


def _teach_in_order(model: OnlineClassifier, reader: Reader, shuffle_seed: int | None) -> None:
    if shuffle_seed is None:
        warn_if_sorted(reader)
    training = start_training(model, classes_of(model, reader), afresh=not reader.like)
    while not training.finished:
        for batch in batches(reader, "Learning", shuffle_seed):
            training.learn(*arguments(model, batch))
        training.finish_pass()
