"""What the readers of both formats share."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows
from olkcore._base.memory import require_memory
from olkcore.io.encoding import Encoding, count_features
from olkcore.io.options import Options
from olkcore.io.source import Source
from olkcore.io.targets import Target, spellings
from olkcore.io.wording import counted, quote


class Batch(NamedTuple):
    X: Rows
    y: Any  # None if the file has no labels
    lines: Array  # where each row starts in the file
    cells: Sequence[Sequence[str]] = ()  # the rows as written, under the reader's ``names``


class Reader(ABC):
    """A file that has been surveyed from end to end, and can now be read in batches.

    Every decision rests on the whole file, so none depends on where the batches fall, and
    every fault is found before the first batch is handed out.
    """

    encoding: Encoding
    names: list[str]  # of the file's own columns
    label: int | None  # the target's place among them
    first_gap: tuple[int, str] | None = None  # the line and column of the first missing number

    def __init__(self, source: Source, options: Options, like: Encoding | None) -> None:
        self.source, self.options, self.like = source, options, like
        self.missing = sorted({*options.missing, *(like["missing"] if like else ())})
        self.target: Target | None = None
        self.n_rows = 0

    @abstractmethod
    def batches(self) -> Iterator[Batch]:
        """Read the file from its start."""

    @abstractmethod
    def find(self, names: Sequence[str], option: str) -> list[int]:
        """Return the places of the columns that an option names."""

    @abstractmethod
    def _bytes_needed(self) -> int:
        """Return the size of all the features."""

    def everything(self) -> Batch:
        """Read the whole file into memory."""
        require_memory(
            2 * self._bytes_needed(),
            f"Holding all of {self.source.name}",
            "Use fewer rows or columns, or stream the file through an online model.",
        )
        parts = [batch[:3] for batch in self.batches()]
        if not parts:
            return Batch(np.empty((0, count_features(self.encoding))), None, np.empty(0, int))
        X, y, lines = zip(*parts, strict=True)
        return Batch(
            sparse.vstack(X, format="csr") if sparse.issparse(X[0]) else np.concatenate(X),
            np.concatenate(y) if self.target else None,
            np.concatenate(lines),
        )

    def _survey_labels(self, cells: Sequence[str], lines: Sequence[int]) -> None:
        try:
            if self.target:
                self.target.add(cells, lines)
        except ValueError as error:
            self._do_without_labels(error)

    def _settle_labels(self) -> Encoding:
        """Return the labels' part of the encoding."""
        if not self.n_rows and self.options.learning:
            raise self.source.error(None, "There are no rows of data.")
        try:
            return self.target.settle() if self.target else {}
        except ValueError as error:
            self._do_without_labels(error)
            return {}

    def _do_without_labels(self, error: ValueError) -> None:
        if self.options.learning:
            raise error
        self.source.notes.append(f"The labels are not used. {str(error).partition('. ')[0]}.")
        self.target = None

    def _describe(self, form: list[str], columns: str, target: str) -> None:
        """Open the account with what the file is and what its labels are."""
        source = self.source
        form = [counted(self.n_rows, "row"), *form, *source.describe()]
        summary = [f"{source.name}: {', '.join(form)}.", columns]
        if self.target and self.target.kind == "number":
            summary.append(f"{target}: a quantity.")
        elif self.target and self.n_rows:
            spelt, counts = spellings(self.encoding), self.target.counts
            ranked = sorted(counts, key=lambda value: (-counts[value], value))
            shown = [f"{quote(spelt[value])} ({counts[value]:,})" for value in ranked[:4]]
            rest = f" and {len(ranked) - 4} more" if len(ranked) > 4 else ""
            summary.append(f"{target}: {', '.join(shown)}{rest}.")
        source.notes[:0] = summary
