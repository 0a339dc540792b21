"""``olk evaluate``: predict each row, then learn it."""

import json
from typing import Any

import click

from olkcore._base.extras import import_extra
from olkcore._base.wording import quote
from olkcore.cli import flags
from olkcore.cli.console import say, show
from olkcore.cli.reading import tracked
from olkcore.cli.recipes import RECIPES, start, warn_if_sorted
from olkcore.cli.writing import check_output, file_output


@click.command(params=[flags.data, *flags.learning, *flags.columns, *flags.reading, flags.as_json])
@click.option("--plot", type=flags.PATH, metavar="FILE", help="Draw the curve: PNG, SVG or PDF.")
def evaluate(
    data: str, kind: str | None, shuffle: bool, plot: str | None, as_json: bool, **given: Any
) -> None:
    """Print the progressive error on DATA, beside that of the majority class.

    Each row is predicted before it is learnt, so no data needs to be held out.

    \b
      olk evaluate bank.csv --target y --plot curve.png
    """
    from olkcore.stream import curve as curves  # slow to import, and --help has no need of it

    kind = kind or "auto"
    if plot is not None:
        check_output(plot, data)
        if not plot.lower().endswith((".png", ".svg", ".pdf")):
            raise ValueError(f"--plot writes a .png, .svg or .pdf file, and {quote(plot)} is none.")
        import_extra("matplotlib", "notebook")
    with start(data, kind, **given) as (model, reader):
        if not shuffle:
            warn_if_sorted(reader)
        walk = curves.row_by_row
        if not RECIPES[kind].is_online:
            say(f"--model {kind} is solved afresh each time the rows seen have grown by half.")
            walk = curves.in_growing_blocks
        seed = given["seed"] if shuffle else None
        stream = [reader.everything(seed)] if kind == "robust" else reader.batches(seed)
        pairs = walk(model, (batch[:2] for batch in stream), list(reader.encoding.spellings))
        counts: Any = reader.target and reader.target.counts
        majority = max(sorted(counts), key=counts.get, default=None)
        n_rows = reader.n_rows
        curve = curves.learning_curve(tracked(pairs, "Evaluating", n_rows), n_rows, majority)

    error = float(curve.error[-1])
    baseline = float(curve.baseline[-1])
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
        from olkcore.viz.curve import draw_curve
        from olkcore.viz.style import style

        with style(), file_output(plot) as file:
            figure = draw_curve(*curve, f"model {kind}", is_quantity=majority is None)
            figure.savefig(file, format=plot[-3:].lower())
        say(f"Drew the learning curve in {plot}.")
