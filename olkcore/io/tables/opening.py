"""Telling a file's format, and surveying it with the reader of that format."""

import contextlib
import dataclasses
import functools
import os
import re
from collections.abc import Callable, Iterator
from typing import Any

from olkcore.io.numerals import is_number
from olkcore.io.tables.account import Account, FrameRow, TableError
from olkcore.io.tables.delimited import DelimitedReader
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.frames import FrameReader, is_frame
from olkcore.io.tables.layout import has_row, tidy_head
from olkcore.io.tables.libsvm import LibsvmReader
from olkcore.io.tables.options import Options
from olkcore.io.tables.pipe import Pipe, open_pipe
from olkcore.io.tables.reader import Reader
from olkcore.io.tables.source import File, Source, open_file, packing_of

#: The reader of each format, and the options that it has no use for.
_FORMATS: dict[str, tuple[Callable[..., Reader], list[str]]] = {
    "csv": (DelimitedReader, ["index_base", "n_features"]),
    "libsvm": (LibsvmReader, ["target", "drop", "text", "header", "separator", "decimal"]),
}
#: Kinds of text that could pass for a table, by how they begin.
_FOREIGN = {
    "JSON": r'\{\s*"|\[\s*[\[{]',
    "HTML or XML": r"(?i)<(\?xml|!doctype|html|table)",
    "an ARFF file": r"(?i)(%.*\n|\s)*+@relation\s",
    "a Matrix Market file": r"%%MatrixMarket",
    "a Markdown table": r"(.*\n){0,5}?.*\|.*\n[| :]*+-{3}[-+| :]*\r?\n",
    "a fastText file": r"__label__[^\s,;]+ ",
    "a Vowpal Wabbit file": r"[-+\d.:, ]*+'?\w*+ ?\|\w*( [A-Za-z_]\w*:[-+.\d]|( \d+:[.\d]+){2})"
    r"|([-+\d.]+ ){1,3}('\w+)?\|[A-Za-z]\w* \w",
    "a libffm file": r"[-+\d.]+(\s(?!\d\d?:\d\d:\d\d)\d+:\d+:[-+.\de]+)+\s*\n",
    "a LIBSVM or LIBLINEAR model": r"(svm|solver)_type \w+\s*\n",
}
_LABEL_THEN_PAIR = re.compile(r"[-+.,\deE]+\s+(qid|-?\d+):[^\s:]*(\s|$)")
_DATE = re.compile(r"\d+[-./]\d+[-./]\d+ ")  # which, with a time after it, looks like those two
_ONLY_PAIRS = re.compile(r"([^\s,;:]+\s+)?([-+]?\d+:[-+.\deE]+(\s+|$))+")


@contextlib.contextmanager
def open_table(
    source: Any,
    like: Encoding | None = None,
    *,
    spell: Callable[[str], str] = "`{}`".format,
    progress: Callable[[float], Any] = lambda share: None,
    live: bool = False,
    **options: Any,
) -> Iterator[Reader]:
    """Check a whole file or data frame, and yield a reader of its batches.

    ``options`` are those of :func:`read_table`. Messages name an option as ``spell`` says. A
    :class:`TableError` that is raised inside the block gets the file's name too.

    ``live`` is for rows that are to be predicted, and needs ``like``. A pipe is then not read to
    its end first: each batch holds the rows that have arrived, and is checked as it is handed out.
    """
    account = Account(_name(source), spell)
    try:
        missing = {*options.pop("missing", ()), *(like.missing if like else ())}
        chosen = Options(missing=sorted(missing), **options)
        if is_frame(source):
            yield _survey_frame(source, account, chosen, like)
            return
        taught = like.text_encoding if like else None
        pipe = open_pipe(source) if live else None
        if pipe and like and not packing_of(pipe.start):
            is_enough = functools.partial(_has_row, options=chosen, like=like)
            yield _survey(
                Pipe(pipe, chosen.text_encoding, taught, is_enough), account, chosen, like
            )
            return
        with pipe or contextlib.nullcontext(), open_file(pipe or source) as file:
            text = File(file, chosen.text_encoding, taught, progress)
            yield _survey(text, account, chosen, like)
    except TableError as error:
        place = account.file + _place(error.line, source)
        error.args = (f"{place}: {account.words(error.problem, error.remedy)}",)
        raise


def _place(line: int | None, source: Any) -> str:
    if not isinstance(line, FrameRow):
        return f", line {line}" if line else ""
    label = source.index[line : line + 1].tolist()[0]
    if isinstance(label, int) and label == line:
        return f", row {line}"
    return f", row {line} (index {label!r:.60})"


def _survey_frame(frame: Any, account: Account, options: Options, like: Encoding | None) -> Reader:
    for name in "format", "separator", "text_encoding", "index_base", "n_features":
        if getattr(options, name) is not None:
            raise TableError(None, "This is no file.", "So {" + name + "} has no meaning.")
    if like and like.format == "libsvm":
        raise TableError(None, "The model's first file was in LIBSVM format, which has no columns.")
    return FrameReader(frame, account, options, like and dataclasses.replace(like, format="csv"))


def _name(source: Any) -> str:
    if is_frame(source):
        return "the data frame"
    if hasattr(source, "columns"):
        raise TypeError("Of data frames, only those of pandas are read. Call to_pandas() first.")
    if hasattr(source, "read"):
        return str(getattr(source, "name", "the input"))
    return "standard input" if source == "-" else os.fsdecode(source)


def _has_row(lines: list[str], options: Options, like: Encoding) -> bool:
    """Tell whether a pipe's first lines reach past any title and header."""
    head = tidy_head(lines)
    if like.format == "libsvm" or _choose_format(head, options, like) == "libsvm":
        return any(line.partition("#")[0].strip() for line in head)
    return has_row(head, options, like)


def _choose_format(head: list[str], options: Options, like: Encoding | None) -> str:
    if options.format:
        return options.format
    guess = _guess_format(head)
    if like and like.format:
        is_bare = not re.search("[,;:\t]", "".join(head))  # one column, or only LIBSVM's labels
        if like.format_given or (is_bare and guess not in _FOREIGN):
            return like.format
    return "csv" if options.separator and guess == "libsvm" else guess


def _survey(source: Source, account: Account, options: Options, like: Encoding | None) -> Reader:
    head = tidy_head(source.head)
    if not "".join(head).strip():
        raise TableError(None, "The file is empty.")
    found = _choose_format(head, options, like)
    if found in _FOREIGN:
        remedy = "Convert it to CSV or LIBSVM, or if it is one of them pass {format}."
        raise TableError(None, f"This looks like {found}.", remedy)
    if like and like.format not in (None, found):
        problem = f"This is in {found.upper()} format, and the model's first file was not."
        raise TableError(None, problem, "If that guess is wrong, pass {format}.")
    make_reader, meaningless = _FORMATS[found]
    for name in meaningless:
        if getattr(options, name) not in (None, ()):
            remedy = "There, {" + name + "} has no meaning. If that guess is wrong, pass {format}."
            raise TableError(None, f"This is in {found.upper()} format.", remedy)
    reader = make_reader(source, account, options, like and dataclasses.replace(like, format=found))
    if not like and (found != _guess_format(head) or options.separator):
        reader.encoding = dataclasses.replace(reader.encoding, format_given=True)
    return reader


def _is_libsvm_row(line: str) -> bool:
    has_pairs = _LABEL_THEN_PAIR.match(line) or _ONLY_PAIRS.fullmatch(line)
    return bool(has_pairs) and not _DATE.match(line)


def _guess_format(head: list[str]) -> str:
    """Return "csv", "libsvm" or the name of a foreign format."""
    start = "".join(head).lstrip()[:4096]
    for name, pattern in _FOREIGN.items():
        if re.match(pattern, start):
            return name
    lines = [text for line in head if (text := line.partition("#")[0].strip())]
    lines = [line for line in lines if not is_number(line)]  # a row of zeros is a bare label
    fits = list(map(_is_libsvm_row, lines))
    if fits and (fits[0] or (2 * sum(fits) >= len(fits) and "\t" not in lines[0])):
        return "libsvm"
    return "csv"
