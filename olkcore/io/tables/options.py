"""What a user can say about a file, and the limits on what is read."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from olkcore._base.checks import check_choice, check_number
from olkcore.io.tables.account import TableError

MAX_LINE = 2_000_000  # characters
MAX_COLUMNS = 10_000  # in a table
MAX_FEATURES = 20_000  # that a table's columns become
MAX_INDEX = 10_000_000  # of a LIBSVM feature
MAX_CLASSES = 200
MAX_CATEGORIES = 50_000  # different values in one text column
KEPT_CATEGORIES = 256  # of those, the commonest that get a feature each

HEAD_LINES = 200  # from which the format and the layout are worked out
PATIENCE = 0.25  # seconds in which a pipe may fill its first batch, or one that follows a full one
HELD_BATCHES = 32  # of a pipe's rows, that may wait for a later row to show their decimal mark

#: A batch ends at whichever of these it reaches first. No result depends on them.
BATCH_ROWS = 4096
BATCH_CELLS = 1 << 17
BATCH_VALUES = 1 << 21
BATCH_CHARACTERS = 1 << 22

PREPARATIONS = ("raw", "filled", "scaled", "hashed")


@dataclass(frozen=True)
class Options:
    """How to read a file. :func:`olkcore.read_table` describes the fields that it shares."""

    target: str | None = None
    prepare: str = "raw"
    drop: Sequence[str] = ()
    text: Sequence[str] = ()
    missing: Sequence[str] = ()  # with those that an earlier file declared
    skip_unlabelled: bool = False
    regression: bool | None = None
    format: str | None = None
    header: bool | None = None
    separator: str | None = None
    decimal: str | None = None
    text_encoding: str | None = None
    index_base: int | None = None
    n_features: int | None = None
    #: False when the rows are only to be predicted, so that labels are welcome but not needed.
    learning: bool = True
    #: False if ``prepare="scaled"`` is to leave a LIBSVM file's features as they are.
    scale_sparse: bool = True
    #: False if the rows are for a model that has no way to fill in a missing number.
    allow_gaps: bool = True

    def __post_init__(self) -> None:
        check_choice("prepare", self.prepare, PREPARATIONS)
        check_choice("format", self.format, (None, "csv", "libsvm"))
        check_choice("header", self.header, (None, True, False))
        check_choice("decimal", self.decimal, (None, ".", ","))
        check_choice("index_base", self.index_base, (None, 0, 1))
        if self.n_features is not None:
            check_number("n_features", self.n_features, 1, MAX_INDEX, integer=True)
        if self.separator is not None and not re.fullmatch(r'[^"\r\n]', self.separator):
            problem = f"{self.separator!r} cannot separate cells."
            raise TableError(None, problem, "{separator} must be one character.")
