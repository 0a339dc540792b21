"""What the readers of every format share."""

import contextlib
import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows
from olkcore._base.memory import require_memory
from olkcore._base.wording import counted, quote
from olkcore.io.tables import options as limits
from olkcore.io.tables.account import Account, TableError, place
from olkcore.io.tables.arrivals import Arrivals
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.options import Options
from olkcore.io.tables.pipe import Pipe
from olkcore.io.tables.records import Record
from olkcore.io.tables.targets import Target


class Batch(NamedTuple):
    X: Rows
    y: Any  # None if the file has no labels
    lines: Array  # where each row starts in the file
    records: Sequence[Record] = ()  # the rows as written, if they come in the file's order


class Reader(ABC):
    """A file that has been surveyed from end to end, and can now be read in batches.

    Every decision rests on the whole file, so none depends on where the batches fall, and
    every fault is found before the first batch is handed out.

    A pipe that ``is_live`` is surveyed a batch at a time, as the batches are taken. Its count of
    rows and its account are whole only after the last.
    """

    encoding: Encoding
    names: list[str]  # of the file's own columns
    label: int | None  # the target's place among them
    target: Target | None = None  # None if there are no labels, or none of any use
    largest = 0.0  # of a LIBSVM file's values, in size
    n_rows = 0
    _n_bytes: int  # that all the features take
    _is_unlabelled: Callable[[str], bool] | None = None  # set if such rows are skipped

    def __init__(
        self, source: Any, account: Account, options: Options, like: Encoding | None
    ) -> None:
        self.account = account
        self._source = source  # a Source of text, or a data frame
        self._options = options
        self._like = like
        self._most_rows = limits.BATCH_ROWS  # in a batch
        self._unusual: dict[str, list[int]] = {}
        self.is_live = isinstance(source, Pipe)
        self._begin()
        if self.label is not None:
            self.target = Target(self.names[self.label], options, like)
            if options.skip_unlabelled:
                self._is_unlabelled = self.target.is_absent
        if like and self.is_live:
            self.encoding = like
            return
        for chunk in self._chunks():
            self._take_in(chunk)
        self._note_unusual_lines()
        if not self.n_rows and options.learning:
            raise TableError(None, "There are no rows of data.")
        self._settle_labels()
        self._settle()
        self._write_account()

    def find(self, names: Sequence[str]) -> list[int]:
        """Return the places of the columns that the user names."""
        if names:
            raise TableError(None, f"A LIBSVM file has no columns, such as {quote(names[0])}.")
        return []

    @abstractmethod
    def _begin(self) -> None:
        """Find the columns and the target."""

    @abstractmethod
    def _tally(self, chunk: list[Record]) -> None:
        """Gather what some more rows show."""

    @abstractmethod
    def _settle(self) -> None:
        """Settle the encoding, and how the rows so far are to be read. Refuse a faulty one."""

    @abstractmethod
    def _write_account(self) -> None: ...

    def _is_in_doubt(self) -> bool:
        """Tell whether a later row may well change how those so far are read."""
        return False

    def _withdraw(self, line: int) -> None:  # noqa: B027
        """Forget what the rows from a faulty one onwards have shown."""

    @abstractmethod
    def _records(self) -> Iterator[Record]:
        """Yield the rows from the start of the file."""

    @abstractmethod
    def _features(self, chunk: list[Record]) -> Rows: ...

    def batches(self, shuffle_seed: int | None = None) -> Iterator[Batch]:
        """Yield the rows in the file's order or, given a seed, shuffled in memory."""
        if shuffle_seed is not None:
            X, y, lines, _ = self.everything(shuffle_seed)
            for start in range(0, len(lines), limits.BATCH_ROWS):
                part = slice(start, start + limits.BATCH_ROWS)
                yield Batch(X[part], y[part], lines[part])
            return
        for chunk in self._arriving_chunks() if self.is_live else self._chunks():
            y = self.target.convert(self._labels(chunk)) if self.target else None
            yield Batch(self._features(chunk), y, np.array([r.line for r in chunk]), chunk)

    def everything(self, shuffle_seed: int | None = None) -> Batch:
        """Read the whole file into memory."""
        require_memory(
            2 * self._n_bytes,
            f"Holding all of {self.account.file}",
            "Use fewer rows or columns, or stream the file through an online model.",
        )
        if not self.n_rows:
            return Batch(np.empty((0, self.encoding.width)), None, np.empty(0, int))
        Xs, ys, lines = zip(*(batch[:3] for batch in self.batches()), strict=True)
        X = sparse.vstack(Xs, format="csr") if sparse.issparse(Xs[0]) else np.concatenate(Xs)
        y: Any = np.concatenate(ys) if self.target else None
        if shuffle_seed is None:
            return Batch(X, y, np.concatenate(lines))
        del Xs
        order = np.random.default_rng(shuffle_seed).permutation(self.n_rows)
        return Batch(X[order], y[order], np.concatenate(lines)[order])

    def _chunks(self) -> Iterator[list[Record]]:
        chunk: list[Record] = []
        size = 0
        for row, record in enumerate(self._records(), 1):
            if self._is_unlabelled and self._is_unlabelled(record.cells[self.label or 0]):
                self._count("Rows with no label left out", record.line)
                continue
            record.row = row
            chunk.append(record)
            size += len(record.text)
            if len(chunk) >= self._most_rows or size >= limits.BATCH_CHARACTERS:
                yield chunk
                chunk = []
                size = 0
        if chunk:
            yield chunk

    def _arriving_chunks(self) -> Iterator[list[Record]]:
        """Yield the rows of a pipe as soon as they have come and have been checked.

        While they come as fast as they are taken, the batches are those of a file.
        """
        arrivals = Arrivals(self._records(), self._most_rows, lambda record: len(record.text))
        patience = limits.PATIENCE
        while arrivals.wait():
            held = [arrivals.take(patience)]
            try:
                self._take_in(held[0])
                self._wait_for_evidence(arrivals, held)
                self._settle_labels()
                self._settle()
            except TableError as error:
                yield from self._chunks_before(error, held)
                raise
            yield from held
            patience = limits.PATIENCE if arrivals.was_full else 0.0
        self._note_unusual_lines()
        self._settle_labels()
        self._settle()
        self._write_account()

    def _wait_for_evidence(self, arrivals: Arrivals[Record], held: list[list[Record]]) -> None:
        """Hold more rows until the doubt is gone, for as long as they come in full batches."""
        while arrivals.was_full and len(held) < limits.HELD_BATCHES and self._is_in_doubt():
            if chunk := arrivals.take(limits.PATIENCE):
                held.append(chunk)
                self._take_in(chunk)

    def _chunks_before(self, error: TableError, held: list[list[Record]]) -> Iterator[list[Record]]:
        """Yield the good rows that arrived together with a faulty one."""
        line = error.line or 0
        earlier = [[record for record in chunk if record.line < line] for chunk in held]
        earlier = [chunk for chunk in earlier if chunk]
        if not earlier or earlier == held:
            return
        self.target = None
        self._withdraw(line)
        try:
            for chunk in earlier:
                self._tally(chunk)
            self._settle()
        except TableError as sooner:
            yield from self._chunks_before(sooner, earlier)
            raise
        yield from earlier

    def _count(self, what: str, line: int) -> None:
        """Count a line of an unusual sort, and remember the first."""
        self._unusual.setdefault(what, [0, line])[0] += 1

    def _labels(self, chunk: list[Record]) -> list[str]:
        return [record.cells[self.label or 0] for record in chunk]

    def _take_in(self, chunk: list[Record]) -> None:
        self.n_rows += len(chunk)
        self._tally(chunk)
        if self.target:
            with self._labels_if_needed():
                self.target.add(self._labels(chunk), [record.line for record in chunk])

    def _note_unusual_lines(self) -> None:
        for what, (count, line) in self._unusual.items():
            self.account.notes.append(f"{what}: {count:,}, the first on {place(line)}.")

    def _settle_labels(self) -> None:
        if self.target:
            with self._labels_if_needed():
                self.target.settle(self.account)
        if self.target and self.target.kind != "number" and self._options.learning:
            self.target.warn_of_odd_classes(self.account)

    @contextlib.contextmanager
    def _labels_if_needed(self) -> Iterator[None]:
        """Do without faulty labels, if the rows are only to be predicted."""
        try:
            yield
        except TableError as error:
            if self._options.learning:
                raise
            self.account.notes.append(f"The labels are not used. {error.problem}")
            self.target = None

    def _encoding(self, format: str, **fields: Any) -> Encoding:
        """Return the earlier file's encoding or else a new one, with this file's classes."""
        options = self._options
        fields.setdefault("prepare", options.prepare)
        if options.text_encoding and "utf" not in options.text_encoding.lower():  # evident
            fields["text_encoding"] = options.text_encoding
        encoding = self._like or Encoding(format, missing=list(options.missing), **fields)
        if not self.target:
            return encoding
        return dataclasses.replace(encoding, label_kind=self.target.kind, labels=self.target.labels)

    def _describe(self, form: list[str], columns: str, target: str) -> None:
        """Open the account with what the file is and what its labels are."""
        form = [counted(self.n_rows, "row"), *form]
        summary = [f"{self.account.file}: {', '.join(form)}.", columns]
        if self.target and self.target.kind == "number":
            summary.append(f"{target}: a quantity.")
        elif self.target and self.n_rows:
            counts = self.target.counts
            ranked = sorted(counts, key=lambda value: (-counts[value], value))
            shown = [f"{quote(self.encoding.spellings[v])} ({counts[v]:,})" for v in ranked[:4]]
            rest = f" and {len(ranked) - 4} more" if len(ranked) > 4 else ""
            summary.append(f"{target}: {', '.join(shown)}{rest}.")
        self.account.notes[:0] = summary
