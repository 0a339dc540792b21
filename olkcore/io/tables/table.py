"""A whole file in memory, for use from Python."""

import dataclasses
import warnings
from collections.abc import Iterator, Sequence
from typing import Any

from olkcore._base.checks import Array
from olkcore._base.inputs import Rows
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.opening import open_table


@dataclasses.dataclass(frozen=True, eq=False)
class Table:
    """What :func:`read_table` returns. It unpacks as ``X, y``."""

    X: Rows
    y: Array | None
    lines: Array
    feature_names: list[str] | None
    encoding: dict[str, Any]
    account: str

    def __iter__(self) -> Iterator[Any]:
        return iter((self.X, self.y))

    def __repr__(self) -> str:
        return self.account


def read_table(
    source: Any,
    target: str | int | None = None,
    *,
    like: dict[str, Any] | Encoding | None = None,
    prepare: str = "raw",
    drop: str | int | Sequence[str | int] = (),
    text: str | int | Sequence[str | int] = (),
    missing: str | Sequence[str] = (),
    skip_unlabelled: bool = False,
    regression: bool | None = None,
    format: str | None = None,
    header: bool | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    text_encoding: str | None = None,
    index_base: int | None = None,
    n_features: int | None = None,
) -> Table:
    """Read a CSV, TSV or LIBSVM file, or a data frame, exactly as ``olk`` reads a file.

    The format, compression, text encoding, separator, decimal mark and header are worked out
    from the content. The parameters from ``format`` on are for a file that leaves room for doubt.

    Parameters
    ----------
    source : path, open file, "-", the name of a bundled data set, or pandas.DataFrame
        ``"-"`` is standard input. gzip, bzip2, xz and a zip of one file are unpacked.
        A data frame is read as the CSV file that would hold it: see the notes.
    target : str or int, optional
        The column of labels, by name or by position counted from 1. The default is the last.
    like : dict, optional
        The ``encoding`` of an earlier table, or the ``encoding_`` of a model that ``olk fit``
        saved. Columns are matched by name, are read as they were then, and become the same
        features, whatever ``prepare`` says. The target may be absent.
    prepare : {"raw", "filled", "scaled", "hashed"}
        ``"raw"`` leaves numbers as they are, with NaN for a missing one, and gives each category
        a 0/1 feature. ``"filled"`` writes 0 for NaN and adds an indicator. ``"scaled"`` does so
        after standardising; it divides a LIBSVM feature by its largest size. ``"hashed"`` fills
        and hashes, so that the encoding holds nothing of the rows but the class labels.
    drop, text : column or list of columns
        Columns to leave out, and columns to read as categories even if they look like numbers.
    missing : str or list of str
        Further spellings of a missing number or label, such as ``"-999"``.
    skip_unlabelled : bool
        Leave out rows with no label, which are otherwise an error.
    regression : bool, optional
        Whether the target is a quantity. By default its values decide.
    format : {"csv", "libsvm"}, optional
    header : bool, optional
    separator : str, optional
    decimal : {".", ","}, optional
    text_encoding : str, optional
        Such as ``"cp1251"``.
    index_base : {0, 1}, optional
        The number of a LIBSVM file's first feature: 1, unless the file has a feature 0.
    n_features : int, optional
        The width of a LIBSVM file, if greater than its highest index shows.

    Returns
    -------
    Table
        It unpacks as ``X, y``, and has these attributes.

        - ``X``: a float array, or a CSR array for LIBSVM.
        - ``y``: integers if every label is a whole number, floats for a quantity, otherwise
          text. With ``like``, it is None unless every row has a usable label.
        - ``lines``: the line on which each row starts or, in a data frame, its position from 0.
        - ``feature_names``: a name for each column of ``X``, or None for LIBSVM.
        - ``encoding``: a plain dictionary, for ``like``. Set it as a model's ``encoding_``
          before :func:`save`, and ``olk predict`` reads new files in the same way.
        - ``account``: a few lines on how the file was read.

    Raises
    ------
    ValueError
        For a faulty or ambiguous file, naming the line and the remedy. It is a
        :class:`~olkcore.io.tables.TableError`.

    Notes
    -----
    In a data frame, NaN, None, NaT and NA are empty cells. An index is a column if it has a name.
    Dates are categories, as in a file, and are spelt as ``to_csv`` would spell them.
    Names are taken as text, so ``target=0`` is the column called 0; ``header=False`` ignores them.

    ``pandas.read_csv`` loses some of a file: the text ``NA``, the zero of ``01``, the spelling of
    a date and, in older versions, a float's last digit. With ``like``, a category that is a number
    or an ISO 8601 date is found by its value, and a warning or an error tells of any doubt. To lose
    nothing, read the frame with ``dtype=str`` and ``keep_default_na=False``.

    Examples
    --------
    >>> from io import StringIO
    >>> old = read_table(StringIO("size;town;y\\n1,5;Ayr;no\\n2,5;Ely;yes\\n"), target="y")
    >>> old.feature_names, old.X.tolist(), old.y.tolist()
    (['size', 'town=Ayr', 'town=Ely'], [[1.5, 1.0, 0.0], [2.5, 0.0, 1.0]], ['no', 'yes'])
    >>> X, y = read_table(StringIO("town,size\\nEly,4\\nRye,3\\n"), like=old.encoding)
    >>> X.tolist(), y
    ([[4.0, 0.0, 1.0], [3.0, 0.0, 0.0]], None)
    >>> import pandas as pd
    >>> frame = pd.DataFrame({"town": ["Ayr", "Ely"], "size": [0.5, None]})
    >>> read_table(frame, like=old.encoding).X.tolist()
    [[0.5, 1.0, 0.0], [nan, 0.0, 1.0]]
    """
    options = {name: value for name, value in locals().items() if name not in ("source", "like")}
    for name in "drop", "text", "missing":
        given = options[name]
        options[name] = tuple(map(str, [given] if isinstance(given, str | int | float) else given))
    if target is not None:
        options["target"] = str(target)
    if like is not None and not isinstance(like, Encoding):
        like = Encoding.from_dict(like)
    with open_table(source, like, learning=like is None, **options) as reader:
        X, y, lines, _ = reader.everything()
    account = reader.account
    for message in account.warnings:
        warnings.warn(f"{account.file}: {message}", stacklevel=2)
    encoding = reader.encoding
    return Table(X, y, lines, encoding.feature_names, encoding.to_dict(), "\n".join(account.notes))
