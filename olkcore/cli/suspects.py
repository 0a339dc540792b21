"""``olk suspects``."""

from typing import Any

import click
import numpy as np

import olkcore
from olkcore.cli import flags
from olkcore.cli.reading import open_data
from olkcore.cli.writing import apart, check_output, write_csv
from olkcore.io import tables

_TOP = click.Option(
    ["--top"], type=click.IntRange(min=1), default=20, help="How many rows.  [default: 20]"
)
_OPTIONS = [flags.target, _TOP, flags.csv_output, flags.seed, *flags.columns, *flags.reading]


@click.command(params=[flags.data, *_OPTIONS])
def suspects(data: str, top: int, output: str | None, seed: int, **options: Any) -> None:
    """Write CSV of the rows of DATA whose labels look most doubtful, the worst first.

    The last column has the label that the other rows suggest.

    \b
      olk suspects bank.csv --target y --top 20
    """
    check_output(output, data)
    with open_data(data, prepare="raw", regression=False, **options) as reader:
        if len(reader.encoding.labels) < 2:
            raise tables.TableError(None, "With one class, no label is more doubtful than another.")
        X, y, lines, _ = reader.everything()
        scores, suggested = olkcore.suspect_scores(X, y, random_state=seed, return_suggestions=True)
        worst = {lines[i]: i for i in np.argsort(-scores, kind="stable")[:top]}
        records = {r.line: r for b in reader.batches() for r in b.records if r.line in worst}
    others = [j for j in range(len(reader.names)) if j != reader.label]
    rows = []
    for line, i in worst.items():
        cells = map(records[line].verbatim, [reader.label or 0, *others])
        label = suggested.item(i)
        spelling = reader.encoding.spellings.get(label, str(label))
        rows.append([str(records[line].row), str(line), f"{scores[i]:.3f}", *cells, spelling])
    ours = ["row", "line", "score", "label"]
    theirs = apart([reader.names[j] for j in others], [*ours, "suggested"])
    write_csv(output, [*ours, *theirs, "suggested"], [rows])
