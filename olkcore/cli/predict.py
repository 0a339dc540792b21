"""``olk predict``."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

import click
import numpy as np

from olkcore._base.checks import Array
from olkcore.cli import flags
from olkcore.cli.console import say
from olkcore.cli.reading import batches, load_model, open_data
from olkcore.cli.writing import apart, check_output, write_csv


@click.command(params=[flags.saved, flags.data, flags.csv_output, flags.target, *flags.reading])
@click.option("--keep", multiple=True, metavar="COLUMN", help="Copy a column, such as an id.")
@click.option(
    "--scores",
    is_flag=True,
    help="Add each class's probability (auto), or else its score; for a quantity, the spread.",
)
def predict(
    saved: str, data: str, output: str | None, keep: Sequence[str], scores: bool, **options: Any
) -> None:
    """Write CSV with a header, and one prediction for each row of DATA.

    Columns are matched by name. If DATA has labels too, the account gives the error on them.
    The rows of a pipe are answered as they arrive.

    \b
      olk predict bank.olk new.csv --keep id > predictions.csv
    """
    check_output(output, saved, data)
    model = load_model(saved)
    if getattr(model, "n_samples_", None) == 0:
        raise ValueError(f"{saved} has forgotten every row. Teach it more with `olk fit --resume`.")
    with open_data(data, model, learning=False, live=True, **options) as reader:
        kept = reader.find(keep)
        classes = getattr(model, "classes_", np.empty(0)).tolist()
        spellings = {value: reader.encoding.spellings.get(value, str(value)) for value in classes}
        loss = 0.0

        def parts() -> Iterator[Iterator[Sequence[str]]]:
            nonlocal loss
            for X, y, _, records in batches(reader, model, "Predicting"):
                predicted = model.predict(X)
                if y is not None:
                    loss += np.sum(y != predicted if classes else (y - predicted) ** 2)
                columns = [[record.verbatim(j) for record in records] for j in kept]
                columns.append([spellings.get(p) or repr(p) for p in predicted.tolist()])
                if scores:
                    columns += [[f"{x:.6g}" for x in column] for column in _scores(model, X).T]
                yield zip(*columns, strict=True)

        ours = ["prediction"]
        if scores:
            ours += _score_names(model, list(spellings.values()))
        write_csv(output, apart([reader.names[j] for j in kept], ours) + ours, parts())
    if reader.target and reader.n_rows:
        mean = loss / reader.n_rows
        error = f"{mean:.2%}" if classes else f"{math.sqrt(mean):.4g} (root mean square)"
        say(f"Error against the file's own labels: {error}.")


def _scores(model: Any, X: Any) -> Array:
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, : len(model.classes_)]
    if hasattr(model, "decision_function"):
        return model.decision_function(X).reshape(X.shape[0], -1)
    return model.predict(X, return_std=True)[1][:, None]


def _score_names(model: Any, labels: list[str]) -> list[str]:
    if hasattr(model, "predict_proba"):
        return [f"probability_{label}" for label in labels]
    if len(labels) > 2:
        return [f"score_{label}" for label in labels]
    return [f"score_{labels[-1]}" if labels else "std"]
