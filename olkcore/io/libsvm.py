"""LIBSVM files, through scikit-learn's parser, with line numbers and a fixed index base."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.datasets import load_svmlight_file

from olkcore._base.checks import LARGEST
from olkcore._base.inputs import Rows
from olkcore.io import options as limits
from olkcore.io.cells import is_number, plain_numbers
from olkcore.io.encoding import Encoding
from olkcore.io.options import MAX_INDEX, Options
from olkcore.io.quantities import decimal_marks
from olkcore.io.reader import Batch, Reader
from olkcore.io.source import Source
from olkcore.io.targets import Target
from olkcore.io.wording import counted, quote

_NUMBER_THEN_PAIR = re.compile(r"[-+.,\deE]+\s+(qid|-?\d+):[^\s:]*(\s|$)")
_ONLY_PAIRS = re.compile(r"([^\s,;:]+\s+)?(\d+:[-+.\deE]+(\s+|$))+")
_QUERY = re.compile(r"qid:\d+(\s+|$)")
_TABLE_ONLY = ("target", "drop", "text", "header", "separator", "decimal")


def looks_like_libsvm(head: list[str]) -> bool:
    """Tell whether a file's first lines are a label and then index:value pairs."""
    lines = [text for line in head if (text := line.partition("#")[0].strip())]
    lines = [line for line in lines if not is_number(line)]  # a row of zeros is a bare label
    fits = [bool(_NUMBER_THEN_PAIR.match(line) or _ONLY_PAIRS.fullmatch(line)) for line in lines]
    return bool(fits) and (fits[0] or (2 * sum(fits) >= len(fits) and "\t" not in lines[0]))


class _Chunk(NamedTuple):
    lines: list[int]
    labels: list[str]
    pairs: list[str]


class LibsvmReader(Reader):
    """Sparse rows. Nothing is centred or filled in: a feature that is not listed is zero."""

    def __init__(self, source: Source, options: Options, like: Encoding | None) -> None:
        super().__init__(source, options, like)
        for name in _TABLE_ONLY:
            if getattr(options, name) not in (None, ()):
                raise source.error(
                    None,
                    f"This is in LIBSVM format, where --{name} has no meaning. If it is a table, "
                    "say so with --format.",
                )
        self.names, self.label = ["label", "features"], 0
        self.target = self._labels = Target(source, "label", options, like)
        self._skipped: set[str] = set()
        self._base = options.index_base
        if like and self._base is None:
            self._base = like["index_base"]
        self._survey(like["n_features"] if like else options.n_features)

    def _survey(self, width: int | None) -> None:
        source, options = self.source, self.options
        self._n_values, self.largest, highest, zero = 0, 0.0, -1, False
        surplus: dict[int, tuple[int, int]] = {}  # for either base, the first feature too many
        for chunk in self._chunks():
            X = self._parse(chunk)
            self._survey_labels(chunk.labels, chunk.lines)
            self.n_rows += len(chunk.lines)
            self._n_values += X.nnz
            self.largest = max(self.largest, np.abs(X.data).max(initial=0.0))
            highest = max(highest, int(X.indices.max(initial=-1)))
            zero = zero or bool((X.indices == 0).any())
            for base in 0, 1:
                if width and (found := _find(X, chunk, X.indices >= width + base)):
                    surplus.setdefault(base, found)
        base = self._base = int(not zero) if self._base is None else self._base
        if width and base in surplus:
            line, index = surplus[base]
            if not self.like:
                raise source.error(
                    line, f"Feature {index} exceeds --n-features, {width}. Raise it."
                )
            beyond = f"Feature {index} is beyond the model's {counted(width, 'feature')}."
            if options.learning:
                raise source.error(line, f"{beyond} Leave room with --n-features in the first fit.")
            source.warnings.append(f"Line {line}: {beyond} Such features are ignored.")
        labels = self._settle_labels()
        if self.target and self.target.kind == "number":
            self.target.decimal = decimal_marks([self.target.tally], ".", " ")[0]
        if not width and highest < 0:
            raise source.error(None, "No row has a feature.")
        width = width or highest + 1 - base
        fresh = {"format": "libsvm", "prepare": options.prepare, "missing": self.missing}
        self.encoding = (self.like or fresh | {"index_base": base, "n_features": width}) | labels
        if self.encoding["prepare"] == "scaled" and not self.like:
            scale = np.zeros(width)
            for chunk in self._chunks():
                X = self._parse(chunk)
                np.maximum.at(scale, X.indices - base, np.abs(X.data))
            self.encoding["scale"] = np.where(scale > 0, scale, 1.0)
        scaled = ", each divided by its largest size" if "scale" in self.encoding else ""
        source.notes += sorted(self._skipped)
        features = f"{counted(width, 'feature')}, numbered from {base}{scaled}."
        self._describe(["LIBSVM format"], features, "Labels")

    def batches(self) -> Iterator[Batch]:
        width = self.encoding["n_features"]
        for chunk in self._chunks():
            X = self._parse(chunk)
            shape = len(chunk.lines), max(width, X.shape[1])
            X = sparse.csr_array((X.data, X.indices - self._base, X.indptr), shape=shape)[:, :width]
            if self.encoding["prepare"] == "scaled":
                X.data /= self.encoding["scale"][X.indices]
            y = self.target.convert(chunk.labels) if self.target else None
            yield Batch(X, y, np.array(chunk.lines), list(zip(*chunk[1:], strict=True)))

    def find(self, names: Sequence[str], option: str) -> list[int]:
        if names:
            raise self.source.error(None, f"A LIBSVM file has no columns for {option} to name.")
        return []

    def _bytes_needed(self) -> int:
        return 16 * (self._n_values + self.n_rows)

    def _chunks(self) -> Iterator[_Chunk]:
        chunk, size = _Chunk([], [], []), 0
        for number, line in enumerate(self.source.lines(), 1):
            words = line.partition("#")[0].split(None, 1)
            if not words:
                continue
            label, pairs = ("", " ".join(words)) if ":" in words[0] else (*words, "")[:2]
            if "," in label:
                raise self.source.error(number, f"{quote(label)} is several labels; give one.")
            if self.options.skip_unlabelled and self._labels.is_absent(label):
                self._skipped.add("Rows with no label are left out.")
                continue
            if query := _QUERY.match(pairs):
                pairs = pairs[query.end() :]
                self._skipped.add("Query numbers (qid) are ignored.")
            chunk.lines.append(number)
            chunk.labels.append(label)
            chunk.pairs.append(pairs.strip())
            size += len(line)
            if len(chunk.lines) >= limits.BATCH_ROWS or size >= limits.BATCH_CHARACTERS:
                yield chunk
                chunk, size = _Chunk([], [], []), 0
        if chunk.lines:
            yield chunk

    def _parse(self, chunk: _Chunk) -> Rows:
        """Return the rows with their indices as written, or name the first faulty line."""
        text = "".join(f"0 {pairs}\n" for pairs in chunk.pairs)
        try:
            X = load_svmlight_file(io.BytesIO(text.encode()), zero_based=True)[0]
            sound = (
                "_" not in text  # Python would read 1_0 as 10
                and "qid" not in text
                and (np.abs(X.data) <= LARGEST).all()
                and ((X.indices >= (self._base or 0)) & (X.indices <= MAX_INDEX)).all()
            )
        except (ValueError, OverflowError):
            sound = False
        if sound:
            return X
        for line, pairs in zip(chunk.lines, chunk.pairs, strict=True):
            if fault := self._fault(pairs):
                raise self.source.error(line, fault)
        raise self.source.error(chunk.lines[0], "This line or one soon after is not LIBSVM format.")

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
                owner = "--index-base says" if self.options.index_base else "the model has it"
                return f"There is a feature 0, but {owner} that features are numbered from 1."
            if index <= previous:
                return f"Feature {digits} follows feature {previous}, but indices must increase."
            read = plain_numbers([value])
            if read is None or not abs(read[0]) <= LARGEST:
                return f"Feature {digits} is {quote(value)}, not a number within ±{LARGEST:g}."
            previous = int(index)
        return None


def _find(X: Rows, chunk: _Chunk, wanted: np.ndarray) -> tuple[int, int] | None:
    """Return the line and the index of the first stored value that is ``wanted``."""
    if not wanted.any():
        return None
    at = int(wanted.argmax())
    return chunk.lines[np.searchsorted(X.indptr, at, "right") - 1], int(X.indices[at])
