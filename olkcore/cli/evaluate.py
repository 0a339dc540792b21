"""``olk evaluate``: predict each row, then learn it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import click
import numpy as np

from olkcore._base.extras import import_extra
from olkcore._base.wording import counted, quote
from olkcore.cli import flags
from olkcore.cli.console import say, show, warn
from olkcore.cli.reading import tracked
from olkcore.cli.recipes import RECIPES, start, warn_if_sorted
from olkcore.cli.writing import check_output, file_output
from olkcore.io import tables

if TYPE_CHECKING:  # olkcore.stream is slow to import, and --help has no need of it
    from olkcore.stream.curve import Curve
    from olkcore.stream.forecasts import Forecast

Result = dict[str, Any]

_DELAY = click.Option(
    ["--delay"],
    type=click.IntRange(min=0),
    default=0,
    metavar="K",
    help="Learn each label only after K further rows have been predicted.  [default: 0]",
)
_OPTIONS = [*flags.learning, _DELAY, *flags.columns, *flags.reading, flags.as_json]


@click.command(params=[flags.data, *_OPTIONS])
@click.option("--plot", type=flags.PATH, metavar="FILE", help="Draw the curve: PNG, SVG or PDF.")
def evaluate(
    data: str,
    kind: str | None,
    shuffle: bool,
    delay: int,
    plot: str | None,
    as_json: bool,
    **given: Any,
) -> None:
    """Print the progressive error on DATA beside two baselines, with AUC and log loss.

    Each row is predicted before it is learnt, so no data needs to be held out.

    \b
      olk evaluate bank.csv --target y --plot curve.png
      olk evaluate prices.csv --set half_life=500 --delay 48
    """
    kind = kind or "auto"
    if plot is not None:
        check_output(plot, data)
        if not plot.lower().endswith((".png", ".svg", ".pdf")):
            raise ValueError(f"--plot writes a .png, .svg or .pdf file, and {quote(plot)} is none.")
        import_extra("matplotlib", "notebook")
    with start(data, kind, delay=delay, **given) as (model, reader):
        if not shuffle:
            warn_if_sorted(reader)
        if delay and delay >= reader.n_rows - 1:
            warn(f"With --delay {delay}, no label arrives before the last row is predicted.")
        forecasts = _forecasts(model, reader, kind, given["seed"] if shuffle else None, delay)
        curve, measures = _measure(model, reader, forecasts)

    result = {"model": kind, "rows": reader.n_rows, "delay": delay} | measures
    is_quantity = "majority_class" not in result
    if as_json:
        show(json.dumps(result, indent=2) + "\n")
    elif is_quantity:
        show(_describe_quantity(result))
    else:
        show(_describe_classes(result, len(reader.encoding.labels)))
    if plot is not None:
        _draw(plot, curve, kind, is_quantity)


def _forecasts(
    model: Any, reader: tables.Reader, kind: str, shuffle_seed: int | None, delay: int
) -> Iterator[Forecast]:
    from olkcore.stream.delay import Batch, with_delay
    from olkcore.stream.forecasts import in_growing_blocks, row_by_row

    walk = row_by_row
    if not RECIPES[kind].is_online:
        say(f"--model {kind} is solved afresh each time the rows seen have grown by half.")
        walk = in_growing_blocks
    parts = [reader.everything(shuffle_seed)] if kind == "robust" else reader.batches(shuffle_seed)
    batches = (Batch(X, y, np.ones(X.shape[0])) for X, y in (part[:2] for part in parts))
    forecasts = walk(model, with_delay(batches, delay), _classes(reader))
    return tracked(forecasts, "Evaluating", reader.n_rows)


def _classes(reader: tables.Reader) -> Any:
    return np.array(sorted(reader.encoding.spellings))


def _measure(
    model: Any, reader: tables.Reader, forecasts: Iterator[Forecast]
) -> tuple[Curve, Result]:
    from olkcore.stream.curve import RunningErrors
    from olkcore.stream.forecasts import first_guess
    from olkcore.stream.measures import ClassMeasures

    classes = _classes(reader)
    counts: Any = reader.target and reader.target.counts
    majority = max(sorted(counts), key=counts.get, default=None)
    errors = RunningErrors(reader.n_rows, majority, first_guess(classes))
    by_class = ClassMeasures(classes, hasattr(model, "predict_proba"))
    for forecast in forecasts:
        errors.add(forecast)
        if majority is not None:
            by_class.add(forecast)
    curve = errors.curve()
    result = {
        "metric": "root mean squared error",
        "error": float(curve.error[-1]),
        "baseline_error": float(curve.baseline[-1]),
        "last_label_error": float(curve.last_label[-1]),
    }
    if majority is not None:
        result |= {
            "metric": "error rate",
            "mistakes": round(curve.error[-1] * reader.n_rows),
            "majority_class": reader.encoding.spellings[majority],
            "balanced_error": by_class.balanced_error(),
            "auc": by_class.auc(),
            "log_loss": by_class.log_loss(),
            "baseline_log_loss": by_class.baseline_log_loss(),
        }
    return curve, result


def _describe_quantity(result: Result) -> str:
    return (
        f"Progressive error  {result['error']:9.4g}  (root mean square over {_run(result)})\n"
        f"Baseline           {result['baseline_error']:9.4g}  (always the mean)\n"
        f"Last-value baseline{result['last_label_error']:9.4g}  (the value {_back(result)})\n"
    )


def _describe_classes(result: Result, n_classes: int) -> str:
    majority = quote(result["majority_class"])
    lines = [
        (
            "Progressive error",
            f"{result['error']:.2%}",
            f"{result['mistakes']:,} of {_run(result)}",
        ),
        ("Majority-class baseline", f"{result['baseline_error']:.2%}", f"always {majority}"),
        ("Last-label baseline", f"{result['last_label_error']:.2%}", f"the label {_back(result)}"),
    ]
    constant = f"a constant guess gets {1 - 1 / n_classes:.2%}"
    lines.append(("Balanced error", f"{result['balanced_error']:.2%}", constant))
    if result["auc"] is None:
        lines.append(("AUC", "none", "there is one class"))
    else:
        lines.append(("AUC", f"{result['auc']:.4f}", "a constant guess gets 0.5"))
    if result["log_loss"] is None:
        lines.append(("Log loss", "none", f"model {result['model']} gives no probabilities"))
    else:
        shares = f"the classes' shares get {result['baseline_log_loss']:.4f}"
        lines.append(("Log loss", f"{result['log_loss']:.4f}", shares))
    return "".join(f"{name:25}{value:>7}  ({note})\n" for name, value, note in lines)


def _run(result: Result) -> str:
    words = f"{result['rows']:,} rows, model {result['model']}"
    if result["delay"]:
        words += f", labels {counted(result['delay'], 'row')} late"
    return words


def _back(result: Result) -> str:
    return f"{counted(result['delay'] + 1, 'row')} back"


def _draw(path: str, curve: Curve, kind: str, is_quantity: bool) -> None:
    from olkcore.viz.curve import draw_curve
    from olkcore.viz.style import style

    with style(), file_output(path) as file:
        figure = draw_curve(curve.rows, curve.error, curve.baseline, f"model {kind}", is_quantity)
        figure.savefig(file, format=path[-3:].lower())
    say(f"Drew the learning curve in {path}.")
