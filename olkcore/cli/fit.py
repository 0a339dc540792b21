"""``olk fit``."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from olkcore._base.training import start_training
from olkcore._base.wording import counted
from olkcore.cli import flags
from olkcore.cli.console import say
from olkcore.cli.reading import batches, load_model, open_data
from olkcore.cli.recipes import KINDS, RECIPES, start, warn_if_sorted
from olkcore.cli.settings import apply_settings, parse_settings
from olkcore.cli.writing import model_output
from olkcore.io import tables

_DATA = click.Argument(["data"], type=flags.PATH, required=False, metavar="DATA")
_OUTPUT = flags.output("MODEL", "Where to save the model.")
_RESUME = click.Option(
    ["--resume"],
    type=flags.PATH,
    is_flag=False,
    flag_value="",
    metavar="[MODEL]",
    help="Continue this saved model, or the one that -o names. Without -o it is replaced.",
)


@click.command(params=[_DATA, _OUTPUT, *flags.learning, _RESUME, *flags.columns, *flags.reading])
def fit(
    data: str | None, output: str | None, resume: str | None, kind: str | None, **given: Any
) -> None:
    """Learn the rows of DATA, and save the model with the encoding of its columns.

    \b
      olk fit bank.csv --target y --model gibbs -o bank.olk
      olk fit more.csv --resume bank.olk
    """
    if data is None and resume and output:  # "--resume DATA -o MODEL": the flag took the file
        data = resume
        resume = output
    if data is None:
        raise click.UsageError("Missing argument 'DATA'.")
    output = output or resume
    if not output:
        raise click.UsageError("Say where to save the model, as in: -o model.olk")
    seed = given.pop("seed")
    shuffle_seed = seed if given.pop("shuffle") else None
    if resume is None:
        opening = start(data, kind or "auto", seed, **given)
    else:
        opening = _resume(data, resume or output, kind, **given)
    with model_output(output, data) as save, opening as (model, reader):
        _teach(model, reader, shuffle_seed, afresh=resume is None)
        model.encoding_ = reader.encoding.to_dict()
        save(model)
    rows = counted(reader.n_rows, "row" if resume is None else "more row")
    say(f"{type(model).__name__} learnt {rows}, and is saved in {output}.")


@contextlib.contextmanager
def _resume(
    data: str,
    path: str,
    kind: str | None,
    settings: Sequence[str],
    scale: bool | None,
    regression: bool | None,
    **options: Any,
) -> Iterator[tuple[Any, tables.Reader]]:
    """Yield a saved model, which itself refuses a parameter that cannot change, and the file."""
    model = load_model(path)
    found = KINDS[type(model).__name__]
    if found == "robust":
        raise ValueError(f"{path} is a robust model, which needs all its rows at once. Fit afresh.")
    if kind not in (None, found):
        raise ValueError(f"{path} was fitted with --model {found}, and cannot become {kind}.")
    with open_data(data, model, **options) as reader:
        is_scaled = reader.encoding.prepare == "scaled"
        is_quantity = reader.encoding.label_kind == "number"
        if scale not in (None, is_scaled) or regression not in (None, is_quantity):
            raise ValueError(f"--resume cannot change how {path} scales or reads its target.")
        apply_settings(model, parse_settings(settings), reader.encoding.spellings)
        yield model, reader


def _teach(model: Any, reader: tables.Reader, shuffle_seed: int | None, afresh: bool) -> None:
    kind = KINDS[type(model).__name__]
    if kind == "robust":
        model.fit(*reader.everything()[:2])
        return
    if not RECIPES[kind].is_online:
        shuffle_seed = None  # the order makes no difference
    elif shuffle_seed is None:
        warn_if_sorted(reader)
    classes: Any = np.array(list(reader.encoding.spellings))
    if len(classes) == len(getattr(model, "classes_", ())):  # as Python gave them, if it did
        classes = getattr(model, "classes_", None)
    training = start_training(model, classes, afresh=afresh)
    while not training.finished:
        for batch in batches(reader, model, "Learning", shuffle_seed):
            training.learn(batch.X, batch.y)
        training.finish_pass()
