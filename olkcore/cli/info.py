"""``olk info``, which reads the file and builds no model, so that it answers at once."""

import json
import textwrap
from typing import Any

import click
import numpy as np

from olkcore._base.wording import listed
from olkcore.cli import flags
from olkcore.cli.console import show
from olkcore.cli.plain import plain
from olkcore.cli.recipes import KINDS
from olkcore.gibbs.digest import summarise
from olkcore.io import models, tables

_HEADINGS = {"target": "target", "number": "numbers", "text": "text", "ignored": "ignored"}
_COUNTS = ("features", "rows")


@click.command(params=[flags.saved, flags.as_json])
def info(saved: str, as_json: bool) -> None:
    """Print a saved model's kind, parameters, seed, classes and columns.

    \b
      olk info bank.olk
    """
    contents = models.read_saved(saved)
    with models.reporting_damage(saved):
        facts = _facts(*contents)
    if as_json:
        show(json.dumps(plain(facts), indent=2) + "\n")
        return
    for name, value in facts.items():
        if isinstance(value, dict):
            value = ", ".join(f"{key}={_briefly(item)}" for key, item in value.items())
        elif isinstance(value, list):
            value = listed(value, 40)
        text = f"{value:,}" if name in _COUNTS and type(value) is int else str(value)
        lines = textwrap.wrap(text or "none", 68, break_on_hyphens=False)
        show(f"{name.capitalize():12}" + ("\n" + " " * 12).join(lines) + "\n")


def _facts(name: str, parameters: list[str], saved: dict[str, Any]) -> dict[str, Any]:
    gibbs = {}
    if KINDS.get(name) == "gibbs" and "n_features_in_" in saved:
        gibbs = summarise(name, saved)
    facts = {
        "estimator": name,
        "model": KINDS.get(name),
        "parameters": {key: saved[key] for key in parameters},
        "seed": _seed(saved),
        "features": int(saved.get("n_features_in_", 0)) or "not fitted",
        "rows": gibbs.get("rows"),
    }
    if "classes_" in saved:
        facts["classes"] = list(map(str, saved["classes_"]))
    if "encoding_" in saved:
        encoding = tables.Encoding.from_dict(saved["encoding_"])
        facts["format"] = encoding.format
        if "classes" in facts:
            facts["classes"] = encoding.labels
        for kind, heading in _HEADINGS.items():
            facts[heading] = [c.name for c in encoding.columns if c.kind == kind] or None
    elif "feature_names_in_" in saved:
        facts["numbers"] = saved["feature_names_in_"].tolist()
    if "C_" in saved:
        facts["chosen"] = {"C": saved["C_"], "s": saved["s_"]}
    facts["digest"] = gibbs.get("digest")
    return {key: value for key, value in facts.items() if value is not None}


def _seed(saved: dict[str, Any]) -> int | None:
    """Return the seed that a model drew or was given, or None if its file has no such number."""
    seed = saved.get("_drawn_seed", saved.get("random_state"))
    return int(seed) if isinstance(seed, int | np.integer) else None


def _briefly(value: Any) -> str:
    if isinstance(value, np.ndarray | list) and np.size(value) > 6:
        return f"[{np.size(value):,} values]"
    return repr(value.tolist() if isinstance(value, np.ndarray | np.generic) else value)
