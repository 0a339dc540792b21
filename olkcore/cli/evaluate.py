"""``olk evaluate``: predict each row, then learn it."""

from __future__ import annotations

import copy
import json
from collections.abc import Iterator
from typing import Any

import click
import numpy as np

from olkcore._base.checks import Array
from olkcore._base.extras import import_extra
from olkcore._base.wording import quote
from olkcore.cli import flags
from olkcore.cli.console import say, show
from olkcore.cli.reading import progress
from olkcore.cli.recipes import RECIPES, start, warn_if_sorted
from olkcore.cli.writing import check_output, file_output
from olkcore.io import tables

POINTS = 200  # on the learning curve
Pairs = Iterator[tuple[Array, Array]]  # true labels, and those predicted before they were seen


@click.command(params=[flags.data, flags.target, *flags.learning, *flags.columns, *flags.reading])
@click.option("--plot", type=flags.PATH, metavar="FILE", help="Draw the curve: PNG, SVG or PDF.")
@click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
def command(
    data: str, kind: str | None, shuffle: bool, plot: str | None, as_json: bool, **given: Any
) -> None:
    """Print the progressive error on DATA, beside that of the majority class.

    Each row is predicted before it is learnt, so no data needs to be held out.

    \b
      olk evaluate bank.csv --target y --plot curve.png
    """
    kind = kind or "auto"
    if plot is not None:
        check_output(plot, data)
        if not plot.lower().endswith((".png", ".svg", ".pdf")):
            raise ValueError(f"--plot writes a .png, .svg or .pdf file, and {quote(plot)} is none.")
        import_extra("matplotlib", "notebook")
    with start(data, kind, **given) as (model, reader):
        if not shuffle:
            warn_if_sorted(reader)
        if not RECIPES[kind].is_online:
            say(f"--model {kind} is solved afresh each time the rows seen have grown by half.")
        walk = _row_by_row if RECIPES[kind].is_online else _in_growing_blocks
        counts: Any = reader.target and reader.target.counts
        majority = max(sorted(counts), key=counts.get, default=None)
        curve = _curve(
            walk(model, reader, given["seed"] if shuffle else None), reader.n_rows, majority
        )

    n_rows = reader.n_rows
    _, error, baseline = curve[-1].tolist()
    result = {"model": kind, "rows": n_rows, "metric": "root mean squared error"}
    result |= {"error": error, "baseline_error": baseline}
    words = (
        f"Progressive error  {error:9.4g}  (root mean square over {n_rows:,} rows, model {kind})\n"
        f"Baseline           {baseline:9.4g}  (always the mean)\n"
    )
    if majority is not None:
        mistakes = round(error * n_rows)
        label = reader.encoding.spellings[majority]
        result |= {"metric": "error rate", "mistakes": mistakes, "majority_class": label}
        words = (
            f"Progressive error        {error:7.2%}  ({mistakes:,} of {n_rows:,} rows, model "
            f"{kind})\nMajority-class baseline  {baseline:7.2%}  (always {quote(label)})\n"
        )
    show(json.dumps(result, indent=2) + "\n" if as_json else words)
    if plot is not None:
        _draw(curve, kind, majority is None, plot)


def _row_by_row(model: Any, reader: tables.Reader, shuffle_seed: int | None) -> Pairs:
    if getattr(model, "n_passes", 1) != 1:
        raise ValueError("The progressive error needs unseen rows, so n_passes must be 1.")
    for X, y, _, _ in reader.batches(shuffle_seed):
        yield y, model.predict_then_fit(X, y, list(reader.encoding.spellings))


def _in_growing_blocks(model: Any, reader: tables.Reader, shuffle_seed: int | None) -> Pairs:
    """Predict with the model as it was last solved. At first, say zero or the first class."""
    is_incremental = hasattr(model, "partial_fit")
    solved = None
    guess = min(reader.encoding.spellings, default=0.0)
    n_seen = 0
    due = 1
    batches = reader.batches(shuffle_seed) if is_incremental else [reader.everything(shuffle_seed)]
    for X, y, _, _ in batches:
        offset = n_seen
        while n_seen < offset + len(y):
            block = slice(n_seen - offset, due - offset)
            yield y[block], solved.predict(X[block]) if solved else np.full(len(y[block]), guess)
            n_seen += len(y[block])
            if is_incremental:
                model.partial_fit(X[block], y[block])
            if n_seen == due < reader.n_rows:
                due += max(1, due // 2)
                guess = y[0]
                solved = (
                    copy.copy(model) if is_incremental else _refit(model, X[:n_seen], y[:n_seen])
                )


def _refit(model: Any, X: Any, y: Array) -> Any:
    """Fit the first rows, unless they have one class. They may lack one of ``class_weight``."""
    part = copy.copy(model)
    if isinstance(model.class_weight, dict):
        part.set_params(class_weight={c: w for c, w in model.class_weight.items() if c in y})
    return part.fit(X, y) if (y != y[0]).any() else None


def _curve(pairs: Pairs, n_rows: int, majority: Any) -> Array:
    """Return rows seen, the error so far, and that of the best constant, at some even steps."""
    places = np.unique(np.linspace(0, n_rows, POINTS + 1).round().astype(int))[1:]
    totals = np.zeros(3)
    points = []
    n_seen = 0
    with progress("Evaluating", n_rows) as bar:
        for y, predicted in pairs:
            if n_seen == 0:
                origin = y[0]  # for a quantity, which avoids cancellation
            if majority is None:
                terms = [(y - predicted) ** 2, (y - origin) ** 2, y - origin]
            else:
                terms = [y != predicted, y != majority, np.zeros(len(y))]
            sums = totals + np.cumsum(np.column_stack(terms), axis=0)
            points.append(sums[np.isin(n_seen + 1 + np.arange(len(y)), places)])
            totals = sums[-1]
            n_seen += len(y)
            bar.update(len(y))
    error, constant, mean = np.concatenate(points).T / places
    if majority is None:
        return np.column_stack([places, np.sqrt(error), np.sqrt((constant - mean**2).clip(0))])
    return np.column_stack([places, error, constant])


def _draw(curve: Array, kind: str, is_quantity: bool, path: str) -> None:
    from matplotlib.figure import Figure

    from olkcore.viz import colours
    from olkcore.viz.style import style

    rows, error, baseline = curve.T
    unit = 1 if is_quantity else 100
    constant = "the mean" if is_quantity else "majority class"
    measure = "root mean squared error so far" if is_quantity else "mistakes so far (%)"
    with style():
        figure = Figure(figsize=(6, 3.4), dpi=150, layout="constrained")
        ax = figure.subplots()
        ax.plot(rows, unit * error, color=colours.OURS, label=f"model {kind}")
        ax.plot(rows, unit * baseline, color=colours.BASELINE, label=constant)
        ax.set(xlabel="rows seen", ylabel=measure, xlim=(0, rows[-1]), ylim=(0, None))
        ax.legend()
        with file_output(path) as file:
            figure.savefig(file, format=path[-3:].lower())
    say(f"Drew the learning curve in {path}.")
