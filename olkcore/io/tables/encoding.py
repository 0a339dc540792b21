"""The encoding: how a file's columns are read, and which features they become.

It is saved with a model, so its dictionary is part of the model file format, and the features
that it yields may never change. The book's page on the command describes it.
"""

import contextlib
import dataclasses
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np

from olkcore._base.checks import Array
from olkcore.io.numerals import whole_number
from olkcore.io.tables.options import MAX_INDEX, PREPARATIONS

#: The features that all the text columns share under ``prepare="hashed"``.
HASHED = 256


@dataclass(frozen=True)
class Column:
    name: str
    kind: str  # "number", "text", "target" or "ignored"
    categories: list[str] | None = None
    centre: float | None = None
    scale: float | None = None
    flag: bool | None = None  # whether a further feature marks the gaps
    decimal: str | None = None  # the decimal mark, if the first file showed it
    unit: str | None = None  # a currency or per cent sign
    by_value: bool | None = None  # whether a category that is a number may be spelt in any way

    def _is_whole(self, prepare: str) -> bool:
        if self.kind == "number" and prepare == "scaled":
            return self.centre is not None and 0 < (self.scale or 0) < math.inf
        return self.kind != "text" or prepare == "hashed" or self.categories is not None


@dataclass(frozen=True, eq=False)
class Encoding:
    """What a first file taught, for reading later ones. Fields that do not apply are None."""

    format: str | None  # None if either will do
    prepare: str
    missing: list[str]
    label_kind: str = "text"  # or "integer", or "number" for a quantity
    labels: list[str] = field(default_factory=list)
    header: bool | None = None
    columns: list[Column] = field(default_factory=list)
    separator: str | None = None
    index_base: int | None = None
    n_features: int | None = None
    scale: Array | None = None
    scale_from_rows: bool | None = None
    text_encoding: str | None = None
    format_given: bool | None = None

    @classmethod
    def from_dict(cls, entries: Any) -> Self:
        """Undo :meth:`to_dict`. Raise ValueError for anything else."""
        with contextlib.suppress(TypeError, AttributeError):
            fields = _known(cls, entries)
            fields["columns"] = [Column(**_known(Column, c)) for c in fields.get("columns", ())]
            encoding = cls(**fields)
            if encoding._is_whole():
                return encoding
        raise ValueError("The encoding is damaged, or was not made by read_table or olk fit.")

    @classmethod
    def of_numbers(cls, model: Any, target: str | None, index_base: int | None) -> Self:
        """Describe the input of a model that was fitted in Python: numbers, as they stand."""
        classes = getattr(model, "classes_", np.empty(0))
        kind = "text" if hasattr(model, "classes_") else "number"
        if kind == "text" and classes.dtype.kind in "iuf":
            kind = "integer"
            classes = classes.astype(int)
        width = int(model.n_features_in_)
        names = getattr(model, "feature_names_in_", (f"column {j + 1}" for j in range(width)))
        columns = [Column(str(name), "number") for name in names]
        return cls(
            None,
            "raw",
            missing=[],
            label_kind=kind,
            labels=list(map(str, classes)),
            header=hasattr(model, "feature_names_in_"),
            columns=[*columns, Column(target or "target", "target")],
            index_base=1 if index_base is None else index_base,
            n_features=width,
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the plain dictionary that is saved, and that ``read_table`` hands out."""
        entries = _known(Encoding, vars(self))
        entries["columns"] = [_known(Column, vars(column)) for column in self.columns]
        unused = ("header", "columns") if self.format == "libsvm" else ("index_base", "n_features")
        return {key: value for key, value in entries.items() if key not in unused}

    @cached_property
    def inputs(self) -> list[Column]:
        """The columns of a table that yield features."""
        return [column for column in self.columns if column.kind in ("number", "text")]

    @property
    def target(self) -> Column | None:
        return next((column for column in self.columns if column.kind == "target"), None)

    @property
    def shapes(self) -> list[list[Column]]:
        """The lists of columns that a later file with no names may have."""
        return [self.columns, [c for c in self.columns if c.kind != "target"], self.inputs]

    @property
    def spellings(self) -> dict[Any, str]:
        """The user's spelling of each class, by the value that a model holds."""
        if self.label_kind == "integer":
            return {whole_number(label): label for label in self.labels}
        return {label: label for label in self.labels}

    @property
    def feature_names(self) -> list[str] | None:
        return None if self.format == "libsvm" else [name for name, _ in self._features()]

    @cached_property
    def indicators(self) -> Array:
        """Whether each feature stands for a category or a gap, and not for a column's numbers."""
        if self.format == "libsvm":
            return np.zeros(self.n_features or 0, dtype=bool)
        return np.array([is_indicator for _, is_indicator in self._features()], dtype=bool)

    @property
    def width(self) -> int:
        """The number of features."""
        return len(self.indicators)

    def is_flagged(self, column: Column) -> bool:
        return self.prepare == "hashed" if column.flag is None else column.flag

    def _features(self) -> Iterator[tuple[str, bool]]:
        for column in self.inputs:
            if column.kind == "number":
                yield column.name, False
                if self.is_flagged(column):
                    yield f"{column.name} is missing", True
            elif self.prepare != "hashed":
                yield from ((f"{column.name}={value}", True) for value in column.categories or ())
        if self.prepare == "hashed" and any(column.kind == "text" for column in self.inputs):
            yield from ((f"text {i}", True) for i in range(HASHED))

    def _is_whole(self) -> bool:
        if self.prepare not in PREPARATIONS or None in self.spellings:
            return False
        if self.format == "libsvm":
            has_scale = self.prepare != "scaled" or getattr(self.scale, "size", 0) == self.width
            return has_scale and self.index_base in (0, 1) and 0 < self.width <= MAX_INDEX + 1
        return self.width > 0 and all(column._is_whole(self.prepare) for column in self.columns)


def _known(kind: Any, entries: dict[str, Any]) -> dict[str, Any]:
    """Return the entries that are fields of a dataclass and have a value, in the fields' order."""
    names = [field.name for field in dataclasses.fields(kind)]
    return {name: entries[name] for name in names if entries.get(name) is not None}
