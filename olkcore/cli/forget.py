"""``olk forget``."""

from __future__ import annotations

import dataclasses
import json
from typing import Any

import click
import numpy as np

from olkcore import gibbs
from olkcore._base.wording import counted, quote
from olkcore.cli import flags, twins
from olkcore.cli.console import say, show, warn
from olkcore.cli.plain import plain
from olkcore.cli.reading import batches, load_model, open_data
from olkcore.cli.recipes import KINDS
from olkcore.cli.writing import model_output
from olkcore.io import tables

_OUTPUT = flags.output("MODEL", "Save here, and leave MODEL as it is.")
_JSON = click.Option(["--json", "as_json"], is_flag=True, help="Print a receipt as JSON.")
_AGAIN = click.Option(
    ["--again"],
    is_flag=True,
    help="Carry out a request that has been carried out before, removing identical rows.",
)
_OPTIONS = [_OUTPUT, _JSON, _AGAIN, flags.target, flags.skip_unlabelled, *flags.reading]


@click.command(params=[flags.saved, flags.data, *_OPTIONS])
def forget(
    saved: str, data: str, output: str | None, as_json: bool, again: bool, **options: Any
) -> None:
    """Remove the rows of DATA from a model that was fitted with --model gibbs.

    DATA holds the rows as they were learnt, labels included. Each removes one copy. If the model
    lacks any of them, or this request has been carried out before, nothing changes.

    \b
      olk forget bank.olk leavers.csv --json > receipt.json
    """
    output = output or saved
    with model_output(output, data) as save:
        model = _load_gibbs(saved)
        digest_before = model.digest()
        ledger_before = twins.ledger_tags(model)
        notes = twins.read_notes(saved).true_of(ledger_before)
        with open_data(data, model, **options) as reader:
            lines, request = _remove_rows(model, reader, saved)
        if request in notes.requests and not again:
            raise ValueError(
                "This request has already been carried out. Doing it again would remove other "
                f"rows with the same values: if those must go too, pass --again. {saved} is "
                "unchanged."
            )
        ledger = twins.ledger_tags(model)
        removal = twins.Removal.between(ledger_before, ledger)
        n_twins_removed = notes.count_twins_in(removal)
        _drop_lost_classes(model, reader.encoding)
        _warn_of_traces(model, reader.encoding)
        receipt = {
            "model": output,
            "request": data,
            "rows_removed": len(lines),
            "lines": lines,
            "rows_before": model.n_samples_ + len(lines),
            "rows_after": model.n_samples_,
            "twins_left": removal.left.total() if model.ledger else None,
            "twins_removed": n_twins_removed if model.ledger else None,
            "digest_before": digest_before,
            "digest_after": model.digest(),
            "refit": _refit(model),
        }
        with twins.keeping_notes(notes.adding(request, removal).true_of(ledger), output):
            save(model)
    _warn_of_twins(removal.left.total(), n_twins_removed, output)
    held = counted(model.n_samples_, "row")
    say(f"Forgot {counted(len(lines), 'row')}. {output} holds {held}.")
    if as_json:
        show(json.dumps(receipt, indent=2) + "\n")


def _load_gibbs(path: str) -> Any:
    model = load_model(path)
    if (kind := KINDS[type(model).__name__]) != "gibbs":
        raise ValueError(
            f"{path} was fitted with --model {kind}, and only --model gibbs can forget. "
            "Fit again without those rows."
        )
    return model


def _remove_rows(model: Any, reader: tables.Reader, path: str) -> tuple[list[int], str]:
    """Make the model in memory forget a file's rows. Return their lines, and a hash of them."""
    lines = []
    hashes = []
    for batch in batches(reader, model, "Forgetting"):
        try:
            model.forget(batch.X, batch.y)
        except gibbs.UnknownRowError as error:
            raise tables.TableError(
                int(batch.lines[error.row]),
                "The model does not hold this row: it was never learnt, is already "
                f"forgotten, or had other values or another label. {path} is unchanged.",
            ) from None
        lines += batch.lines.tolist()
        hashes += [twins.text_hash(record.text) for record in batch.records]
    return lines, twins.text_hash("".join(sorted(hashes)))


def _drop_lost_classes(model: Any, encoding: tables.Encoding) -> None:
    """Keep in the saved encoding only the classes that still have rows."""
    if hasattr(model, "encoding_"):
        left = getattr(model, "classes_", np.empty(0)).tolist()
        labels = [encoding.spellings.get(value, str(value)) for value in left]
        model.encoding_ = dataclasses.replace(encoding, labels=labels).to_dict()


def _refit(model: Any) -> dict[str, Any] | None:
    """Return what gives a Gibbs model's digest from its rows, or None if its seed is unknown."""
    seed = model.random_state_
    if isinstance(seed, np.ndarray):  # the random features themselves
        return None
    parameters = plain(model.get_params() | {"scale": model.scale_, "random_state": seed})
    options = ["--model", "gibbs"]
    options.append("--classification" if hasattr(model, "classes_") else "--regression")
    for name, value in parameters.items():
        options += ["--set", f"{name}={json.dumps(value, separators=(',', ':'))}"]
    return {"estimator": type(model).__name__, "parameters": parameters, "options": options}


def _warn_of_twins(n_left: int, n_removed: int, path: str) -> None:
    if n_removed:
        warn(
            f"This request removed {counted(n_removed, 'row')} with the same values as a row that "
            "an earlier request removed. If that was a slip, put such rows back with olk fit "
            "--resume."
        )
    if n_left:
        warn(
            f"The model still holds {counted(n_left, 'row')} with the same values as a forgotten "
            f"row. {twins.notes_path(path)} notes this, so that a repeated request is noticed."
        )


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
