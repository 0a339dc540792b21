"""From ``--set`` to an estimator's parameters."""

import ast
import contextlib
import json
from collections.abc import Sequence
from typing import Any

from olkcore._base.wording import listed, quote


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
    if chosen.get("kernel") == "precomputed":
        raise ValueError("A precomputed kernel can be used from Python only.")
    return chosen


def _is_plain(value: Any) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_plain, value.values() if isinstance(value, dict) else value))
    return value is None or isinstance(value, str | int | float)


def apply_settings(model: Any, chosen: dict[str, Any], spellings: dict[Any, str]) -> None:
    """Set parameters, with ``class_weight`` keyed by the classes as a model holds them."""
    if unknown := [name for name in chosen if name not in model.get_params()]:
        raise ValueError(
            f"{type(model).__name__} has no parameter {quote(unknown[0])}. "
            f"--set can give: {', '.join(model.get_params())}."
        )
    model.set_params(**chosen)
    if isinstance(weights := chosen.get("class_weight"), dict):
        classes = {str(name): value for value, text in spellings.items() for name in (value, text)}
        if unknown := [label for label in weights if str(label) not in classes]:
            known = listed(spellings.values())
            raise ValueError(
                f"class_weight names {quote(unknown[0])}, but the classes are {known}."
            )
        model.set_params(class_weight={classes[str(label)]: w for label, w in weights.items()})
