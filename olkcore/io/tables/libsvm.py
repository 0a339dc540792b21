"""LIBSVM files, through scikit-learn's parser, with line numbers and a fixed index base."""

import contextlib
import dataclasses
import io
import re
from collections.abc import Iterator

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from olkcore._base.checks import LARGEST
from olkcore._base.inputs import Rows
from olkcore._base.wording import counted, quote
from olkcore.io.numerals import plain_numbers
from olkcore.io.tables.account import TableError
from olkcore.io.tables.notation import settle
from olkcore.io.tables.options import MAX_INDEX
from olkcore.io.tables.reader import Reader
from olkcore.io.tables.records import Record

_QUERY = re.compile(r"qid:\d+(\s+|$)")
_WEIGHTS = "If rows start with label:weight, as XGBoost writes them, remove the weights."


class LibsvmReader(Reader):
    """Sparse rows. Nothing is centred or filled in: a feature that is not listed is zero."""

    _base: int | None  # the number of the first feature, once it is known
    _lowest = 1  # of the indices so far
    _highest = -1
    _line_of_highest = 0

    def _records(self) -> Iterator[Record]:
        needs_labels = self._options.learning and not self._options.skip_unlabelled
        for number, line in enumerate(self._source.lines(), 1):
            words = line.partition("#")[0].split(None, 1)
            if not words:
                continue
            if ":" in words[0] and needs_labels:
                problem = f"The row has no label, but starts with {quote(words[0])}. {_WEIGHTS}"
                raise TableError(number, problem, "Or leave it out with {skip_unlabelled=True}.")
            label = "" if ":" in words[0] else words.pop(0)
            if "," in label:
                raise TableError(number, f"{quote(label)} is several labels; give one.")
            pairs = " ".join(words).strip()
            if query := _QUERY.match(pairs):
                pairs = pairs[query.end() :]
                self._count("Query numbers (qid) ignored", number)
            yield Record(number, [label, pairs], line)

    def _features(self, chunk: list[Record]) -> Rows:
        X = self._parse(chunk)
        width = self.encoding.n_features or 0
        shape = len(chunk), max(width, X.shape[1])
        X = sparse.csr_array((X.data, X.indices - self._base, X.indptr), shape=shape)[:, :width]
        if self.encoding.scale is not None:
            X.data /= self.encoding.scale[X.indices]
        return X

    def _begin(self) -> None:
        self.names = ["label", "features"]
        self.label = 0
        self._n_bytes = 0
        self._base = self._options.index_base
        if self._like and self._base is None:
            self._base = self._like.index_base

    def _tally(self, chunk: list[Record]) -> None:
        X = self._parse(chunk)
        self._n_bytes += 16 * (X.nnz + len(chunk))
        self.largest = max(self.largest, np.abs(X.data).max(initial=0.0))
        self._lowest = int(X.indices.min(initial=self._lowest))
        if X.indices.max(initial=-1) > self._highest:
            self._highest = int(X.indices.max())
            row = np.searchsorted(X.indptr, X.indices.argmax(), "right") - 1
            self._line_of_highest = chunk[row].line

    def _settle(self) -> None:
        options = self._options
        width = self._find_width(self._like.n_features if self._like else options.n_features)
        if self.target and self.target.kind == "number":
            settle([self.target.tally.notation], ".", " ", False, self.account)

        prepare = options.prepare
        if prepare == "scaled" and not options.scale_sparse:
            prepare = "filled"
        fields = {"prepare": prepare, "index_base": self._base, "n_features": width}
        self.encoding = self._encoding("libsvm", **fields)
        if prepare == "scaled" and not self._like:
            scale = np.zeros(width)
            for X in map(self._features, self._chunks()):
                np.maximum.at(scale, X.indices, np.abs(X.data))
            self.encoding = dataclasses.replace(self.encoding, scale=np.where(scale, scale, 1.0))

    def _write_account(self) -> None:
        width = self.encoding.width
        scaled = "" if self.encoding.scale is None else ", each divided by its largest size"
        features = f"{counted(width, 'feature')}, numbered from {self._base}{scaled}."
        self._describe(["LIBSVM format", *self._source.form(self.account)], features, "Labels")

    def _find_width(self, width: int | None) -> int:
        """Settle the number of features, and the index base too."""
        highest = self._highest
        line = self._line_of_highest
        if self._base is None:
            self._base = self._lowest
        if not width and highest < 0:
            raise TableError(None, "No row has a feature.")
        if width and highest - self._base >= width:
            problem = f"Feature {highest} is beyond the {counted(width, 'feature')} allowed for."
            if self._options.learning:
                raise TableError(line, problem, "Leave room with {n_features} in the first fit.")
            self.account.warn(f"Line {line}: {problem} Such features are ignored.")
        return width or highest + 1 - self._base

    def _parse(self, chunk: list[Record]) -> Rows:
        """Return the rows with their indices as written, or name the first faulty line."""
        text = "".join(f"0 {record.cells[1]}\n" for record in chunk)
        with contextlib.suppress(ValueError, OverflowError):
            X = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)[0]
            if (
                "_" not in text  # Python would read 1_0 as 10
                and "qid" not in text
                and (np.abs(X.data) <= LARGEST).all()
                and ((X.indices >= (self._base or 0)) & (X.indices <= MAX_INDEX)).all()
            ):
                return X
        for record in chunk:
            label, pairs = record.cells
            if fault := self._fault(pairs):
                raise TableError(record.line, fault, "" if label else _WEIGHTS)
        raise TableError(chunk[0].line, "This line or one soon after is not LIBSVM format.")

    def _fault(self, pairs: str) -> str | None:
        previous = -1
        for pair in re.findall(r"\S+", pairs, re.ASCII):
            digits, _, value = pair.partition(":")
            if not re.fullmatch(r"\+?[0-9]+", digits) or not value:
                return f"{quote(pair)} is not of the form index:value."
            index = float(digits)
            if index > MAX_INDEX:
                return f"Feature index {quote(digits)} is above the limit of {MAX_INDEX:,}."
            if index == 0 and self._base == 1:
                owner = "the index base" if self._options.index_base else "the model"
                return f"There is a feature 0, but {owner} has features numbered from 1."
            if index <= previous:
                return f"Feature {digits} follows feature {previous}, but indices must increase."
            read = plain_numbers([value])
            if read is None or not abs(read[0]) <= LARGEST:
                return f"Feature {digits} is {quote(value)}, not a number within ±{LARGEST:g}."
            previous = int(index)
        return None
