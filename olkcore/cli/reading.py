"""Opening the user's model and data, with progress bars and an account of what was found."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from tqdm import tqdm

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
    """Survey a file, for a fitted ``model`` if given, and print the account.

    The account of a pipe that is read ``live`` comes after its last batch.
    """
    like = None
    if hasattr(model, "encoding_"):
        like = tables.Encoding.from_dict(model.encoding_)
    elif model is not None:
        like = tables.Encoding.of_numbers(model, options["target"], options["index_base"])
    if like and like.prepare == "raw":
        options["allow_gaps"] = model.__sklearn_tags__().input_tags.allow_nan
    bar = _progress("Checking", 1.0)
    options |= {"spell": _as_flag, "progress": lambda share: bar.update(share - bar.n)}
    with bar, tables.open_table(path, like, **options) as reader:
        bar.close()
        _report(reader)
        if model is not None:
            _check_width(model, reader)
        yield reader


def _report(reader: tables.Reader) -> None:
    """Print what the account has gained since it was last printed."""
    account = reader.account
    for note in account.notes:
        say(note)
    account.notes.clear()
    for warning in account.new_warnings():
        warn(warning)


def _as_flag(option: str) -> str:
    return _FLAGS.get(option) or "--" + option.removesuffix("=True").replace("_", "-")


def _check_width(model: Any, reader: tables.Reader) -> None:
    if reader.encoding.width != model.n_features_in_:
        raise ValueError(
            f"The model takes {model.n_features_in_:,} features, but the encoding that was saved "
            f"with it gives {reader.encoding.width:,}."
        )


def batches(
    reader: tables.Reader, model: Any, doing: str, shuffle_seed: int | None = None
) -> Iterator[tables.Batch]:
    """Yield the rows under a progress bar, in the form in which the model was fitted."""
    import pandas as pd

    is_boolean = getattr(model, "classes_", np.empty(0)).dtype == bool
    parts = reader.batches(shuffle_seed)
    for batch in parts if reader.is_live else tracked(parts, doing, reader.n_rows):
        if reader.is_live:
            _report(reader)
        X, y = batch[:2]
        if hasattr(model, "feature_names_in_"):
            values = X if isinstance(X, np.ndarray) else X.toarray()
            X = pd.DataFrame(values, columns=model.feature_names_in_)
        if is_boolean and y is not None and np.isin(y, ["False", "True"]).all():
            y = y == "True"
        yield batch._replace(X=X, y=y)
    if reader.is_live:
        _report(reader)
