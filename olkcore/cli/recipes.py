"""What each ``--model`` means: survey the file, and then make the estimator that suits it."""

from __future__ import annotations

import contextlib
import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

import olkcore
from olkcore._base.order import SORTED_ROWS
from olkcore.cli.console import say, warn
from olkcore.cli.reading import batches, open_data
from olkcore.cli.settings import apply_settings, parse_settings
from olkcore.io import tables
from olkcore.robust.landmarks import EXACT_ROWS, landmarks_for


class Recipe(NamedTuple):
    prepare: str
    estimator: str
    variant: str | None = None  # for a quantity, or for a user who does the tuning
    is_online: bool = True


RECIPES = {
    "auto": Recipe("raw", "OnlineKernelClassifier"),
    "pa": Recipe("scaled", "PAClassifier"),
    "pam": Recipe("scaled", "PAmClassifier"),
    "oks": Recipe("scaled", "OKSClassifier"),
    "robust": Recipe("scaled", "RobustSVCCV", "RobustSVC", is_online=False),
    "gibbs": Recipe("hashed", "GibbsClassifier", "GibbsRegressor", is_online=False),
}
#: The ``--model`` that makes each estimator.
KINDS = {name: kind for kind, r in RECIPES.items() for name in (r.estimator, r.variant) if name}


@contextlib.contextmanager
def start(
    data: str,
    kind: str,
    seed: int,
    settings: Sequence[str],
    scale: bool | None,
    regression: bool | None,
    delay: int = 0,
    **options: Any,
) -> Iterator[tuple[Any, tables.Reader]]:
    """Yield a new model and the file that it is to learn, with labels ``delay`` rows late."""
    recipe = RECIPES[kind]
    if regression and kind != "gibbs":
        raise ValueError(f"--model {kind} predicts classes. For a quantity, use --model gibbs.")
    if scale is not None and recipe.prepare != "scaled":
        raise ValueError(f"--model {kind} scales its own input: leave out --scale or --no-scale.")
    chosen = parse_settings(settings)
    options["prepare"] = "filled" if scale is False else recipe.prepare
    options["regression"] = regression if kind == "gibbs" else False
    with open_data(data, scale_sparse=bool(scale), **options) as reader:
        if recipe.prepare == "scaled" and scale is None and reader.largest > 100:
            warn(f"The features are not on the common scale that {kind} needs: try --scale.")
        is_tuned = kind == "robust" and chosen.keys() & {"C", "s", "theta"}
        is_variant = is_tuned or reader.encoding.label_kind == "number"
        model = getattr(olkcore, str(recipe.variant) if is_variant else recipe.estimator)()
        if "random_state" in model.get_params():
            chosen.setdefault("random_state", seed)
        if "label_delay" in model.get_params():
            chosen.setdefault("label_delay", delay)
        if kind == "robust" and chosen.get("kernel") != "linear":
            _use_landmarks(chosen, reader.n_rows)
        apply_settings(model, chosen, reader.encoding.spellings)
        if kind == "gibbs" and model.scale == "auto":
            _declare_scale(model, reader)
        yield model, reader


def _use_landmarks(chosen: dict[str, Any], n_rows: int) -> None:
    if "n_components" not in chosen and (n := landmarks_for(n_rows)):
        chosen["n_components"] = n
        say(f"Beyond {EXACT_ROWS:,} rows, {n} landmarks are used unless n_components=None is set.")


def _declare_scale(model: Any, reader: tables.Reader) -> None:
    """Take the numbers' scales in a first pass. An indicator's would betray its categories."""
    from olkcore.gibbs.scaling import measure_scale

    scale = measure_scale(model, (batch[:2] for batch in batches(reader, model, "Measuring")))
    model.set_params(scale=np.where(reader.encoding.indicators, 1.0, scale))
    reader.encoding = dataclasses.replace(reader.encoding, scale_from_rows=True)


def warn_if_sorted(reader: tables.Reader) -> None:
    if reader.target and reader.target.is_sorted():
        warn(f"{SORTED_ROWS} Pass --shuffle.")
