"""``olk forget``."""

from __future__ import annotations

import dataclasses
from typing import Any

import click
import numpy as np

from olkcore import gibbs
from olkcore._base.wording import counted, quote
from olkcore.cli import flags
from olkcore.cli.console import say, warn
from olkcore.cli.reading import batches, load_model, open_data
from olkcore.cli.recipes import KINDS
from olkcore.cli.writing import model_output
from olkcore.io import tables

_OUTPUT = flags.output("MODEL", "Save here, and leave MODEL as it is.")


@click.command(
    params=[flags.saved, flags.data, _OUTPUT, flags.target, flags.skip_unlabelled, *flags.reading]
)
def forget(saved: str, data: str, output: str | None, **options: Any) -> None:
    """Remove the rows of DATA from a model that was fitted with --model gibbs.

    DATA holds the rows as they were learnt, labels included. If the model lacks any of them,
    nothing changes.

    \b
      olk forget bank.olk leavers.csv
    """
    output = output or saved
    with model_output(output, data) as save:
        model = load_model(saved)
        if (kind := KINDS[type(model).__name__]) != "gibbs":
            raise ValueError(
                f"{saved} was fitted with --model {kind}, and only --model gibbs can forget. "
                "Fit again without those rows."
            )
        with open_data(data, model, **options) as reader:
            for batch in batches(reader, model, "Forgetting"):
                try:
                    model.forget(batch.X, batch.y)
                except gibbs.UnknownRowError as error:
                    raise tables.TableError(
                        int(batch.lines[error.row]),
                        "The model does not hold this row: it was never learnt, is already "
                        f"forgotten, or had other values or another label. {saved} is unchanged.",
                    ) from None
        if hasattr(model, "encoding_"):
            left = getattr(model, "classes_", np.empty(0)).tolist()
            spellings = reader.encoding.spellings
            labels = [spellings.get(value, str(value)) for value in left]
            model.encoding_ = dataclasses.replace(reader.encoding, labels=labels).to_dict()
        _warn_of_traces(model, reader.encoding)
        save(model)
    held = counted(model.n_samples_, "row")
    say(f"Forgot {counted(reader.n_rows, 'row')}. {output} holds {held}.")


def _warn_of_traces(model: Any, encoding: tables.Encoding) -> None:
    if not model.ledger:
        warn("This model has no ledger, so nothing checked that it had learnt those rows.")
    if any(c.categories is not None or c.centre is not None for c in encoding.columns):
        warn("The saved encoding still has categories or means that those rows helped to choose.")
    if not encoding.scale_from_rows:
        return
    better = gibbs.scaling.held_scale(model)
    moved = np.flatnonzero((better != model.scale_) & ~encoding.indicators)
    if moved.size:
        j = moved[0]
        names = encoding.feature_names
        name = quote(names[j]) if names else j + encoding.index_base
        warn(
            f"The remaining rows would have chosen another scale for {name}: {better[j]:g} instead "
            f"of {model.scale_[j]:g} ({counted(len(moved), 'such column')} in all). The scale is "
            "a trace of the forgotten rows. To remove it, fit again on the remaining rows."
        )
