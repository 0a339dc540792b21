"""Opening the user's model and data, with progress bars and an account of what was found."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from tqdm import tqdm

from olkcore._base.wording import quote
from olkcore.cli.console import say, warn
from olkcore.io import models, tables

_FLAGS = {"header=False": "--no-header", "regression=True": "--model gibbs --regression"}


def _progress(doing: str, total: float) -> tqdm:
    """Return a bar that appears on a terminal after a second, and leaves no trace."""
    shape = "{desc} {percentage:3.0f}% |{bar:30}| {remaining} left"
    return tqdm(desc=doing, total=total, bar_format=shape, delay=1, leave=False, disable=None)


def tracked(parts: Iterable[Any], doing: str, n_rows: int) -> Iterator[Any]:
    """Show the progress through tuples that each start with some rows."""
    with _progress(doing, n_rows) as bar:
        for part in parts:
            yield part
            bar.update(part[0].shape[0])


def load_model(path: str) -> Any:
    """Load a saved model that can predict."""
    model = models.load(path)
    if not hasattr(model, "predict") or not hasattr(model, "n_features_in_"):
        raise ValueError(f"{path} holds a {type(model).__name__} that is not fitted to predict.")
    return model


@contextlib.contextmanager
def open_data(path: str, model: Any = None, **options: Any) -> Iterator[tables.Reader]:
    """Survey a file, for a fitted ``model`` if given, and print the account."""
    like = None
    if hasattr(model, "encoding_"):
        like = tables.Encoding.from_dict(model.encoding_)
    elif model is not None:
        like = tables.Encoding.of_numbers(model, options["target"], options["index_base"])
    bar = _progress("Checking", 1.0)
    options |= {"spell": _as_flag, "progress": lambda share: bar.update(share - bar.n)}
    with bar, tables.open_table(path, like, **options) as reader:
        bar.close()
        for note in reader.account.notes:
            say(note)
        for warning in reader.account.warnings:
            warn(warning)
        if model is not None:
            _check_suits(model, reader)
        yield reader


def _as_flag(option: str) -> str:
    return _FLAGS.get(option) or "--" + option.removesuffix("=True").replace("_", "-")


def _check_suits(model: Any, reader: tables.Reader) -> None:
    if reader.encoding.width != model.n_features_in_:
        raise ValueError(
            f"The model takes {model.n_features_in_:,} features, but the encoding that was saved "
            f"with it gives {reader.encoding.width:,}."
        )
    fills_gaps = reader.encoding.prepare != "raw" or model.__sklearn_tags__().input_tags.allow_nan
    if reader.first_gap and not fills_gaps:
        line, name = reader.first_gap
        raise tables.TableError(
            line,
            f"Column {quote(name)} has no value, and this model was fitted with no way to fill "
            "one in. Complete the row, or make the model with `olk fit`.",
        )


def batches(
    reader: tables.Reader, model: Any, doing: str, shuffle_seed: int | None = None
) -> Iterator[tables.Batch]:
    """Yield the rows under a progress bar, in the form in which the model was fitted."""
    import pandas as pd

    is_boolean = getattr(model, "classes_", np.empty(0)).dtype == bool
    for batch in tracked(reader.batches(shuffle_seed), doing, reader.n_rows):
        X, y = batch[:2]
        if hasattr(model, "feature_names_in_"):
            values = X if isinstance(X, np.ndarray) else X.toarray()
            X = pd.DataFrame(values, columns=model.feature_names_in_)
        if is_boolean and y is not None and np.isin(y, ["False", "True"]).all():
            y = y == "True"
        yield batch._replace(X=X, y=y)
