"""From a path, an open file or a data set's name to lines of text."""

import bz2
import contextlib
import gzip
import io
import lzma
import os
import re
import sys
import tempfile
import zipfile
import zlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterable, Iterator
from typing import IO, Any

import chardet

from olkcore import datasets
from olkcore._base.wording import listed
from olkcore.io.tables.account import Account, TableError
from olkcore.io.tables.options import BATCH_CHARACTERS, HEAD_LINES, MAX_LINE

BLOCK = 1 << 16
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_UNDECODED = re.compile("[\udc00-\udcff]")
_DAMAGE = (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, RuntimeError)
_NAME_ENCODING = "Give {text_encoding} a name such as cp1251."


@contextlib.contextmanager
def open_file(source: Any) -> Iterator[IO[bytes]]:
    """Yield a file that can be rewound. A pipe is first copied to a nameless temporary file."""
    if hasattr(source, "read"):
        with tempfile.TemporaryFile() as copy:
            copy.writelines(_blocks(source))
            copy.flush()
            yield copy
        return
    path = os.fsdecode(source)
    if os.path.isfile(path) and path != "-":
        with open(path, "rb") as file:
            yield file
    else:
        with _open_stream(path) as stream, open_file(stream) as file:
            yield file


def _open_stream(path: str) -> contextlib.AbstractContextManager[IO[Any]]:
    if path == "-":
        if sys.stdin is None or sys.stdin.isatty():
            raise TableError(None, "Nothing is piped in.")
        return contextlib.nullcontext(sys.stdin.buffer)
    if path in datasets.NAMES:
        X, y = datasets.load_dataset(path, as_frame=True)
        return io.StringIO(X.assign(target=y).to_csv(index=False))
    if not os.path.exists(path):
        hint = "" if "." in path else f" The bundled sets are {listed(datasets.NAMES, 99)}."
        raise FileNotFoundError(f"{path}: There is no such file.{hint}")
    if os.path.isdir(path):
        raise IsADirectoryError(f"{path}: This is a folder. Name a file in it.")
    return open(path, "rb")


def _blocks(stream: IO[Any]) -> Iterator[bytes]:
    """Yield a stream's bytes, but stop inside a line that is sure to be refused as too long."""
    unbroken = 0
    while unbroken <= 4 * MAX_LINE + 8 and (block := stream.read(BLOCK)):
        block = block.encode() if isinstance(block, str) else block
        unbroken = 0 if b"\n" in block or b"\r" in block else unbroken + len(block)
        yield block


def _unzip(file: IO[bytes]) -> IO[bytes]:
    archive = zipfile.ZipFile(file)
    names = [n for n in archive.namelist() if not n.endswith("/") and "__MACOSX" not in n]
    if "[Content_Types].xml" in names or "mimetype" in names:
        raise TableError(None, "This is a spreadsheet or a document. Save the table as CSV.")
    if any(name.endswith(".npy") for name in names):
        raise TableError(None, "This is a saved model or a NumPy archive, and data is needed.")
    if len(names) != 1:
        raise TableError(None, f"The archive must hold one file, but has {listed(names) or 0}.")
    return archive.open(names[0])


_PACKINGS: dict[str, tuple[bytes, Callable[..., Any]]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh[1-9](1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ\x00", lzma.open),
    "zip": (rb"PK\x03\x04", _unzip),
}
#: Binary formats to which chardet gives no name.
_UNNAMED = {b"\xd0\xcf\x11\xe0": "an Excel workbook", b"\x93NUMPY": "a NumPy array"}


def packing_of(start: bytes) -> str | None:
    """Name the compression, which a file's first bytes tell and its name may not."""
    return next((name for name, (magic, _) in _PACKINGS.items() if re.match(magic, start)), None)


def first_lines(lines: Iterable[str]) -> Iterator[str]:
    """Yield as many lines as the format and the layout are worked out from."""
    size = n_filled = 0
    for line in lines:
        yield line
        size += len(line)
        n_filled += not line.isspace()
        if n_filled == HEAD_LINES or size > BATCH_CHARACTERS:
            return


class Source(ABC):
    """The text of a file or a pipe.

    ``codec`` is the user's choice. Without one, ``fallback`` serves for text that is not Unicode.
    """

    head: list[str]  # the first lines
    packing: str | None = None

    def __init__(self, codec: str | None, fallback: str | None) -> None:
        self._given = codec
        self._fallback = fallback
        self.codec = codec or fallback or "utf-8"
        self.is_guess = False  # whether the text is taken for Windows-1252 for want of better

    @abstractmethod
    def lines(self) -> Iterator[str]:
        """Yield each line from the first, with its own ending."""

    def form(self, account: Account) -> list[str]:
        """Say how the text is stored, unless it is plain UTF-8."""
        form = []
        if self.is_guess:
            form.append(account.words("Windows-1252", "(otherwise use {text_encoding})"))
        elif not self.codec.startswith("utf-8"):
            form.append(self.codec)
        if self.packing:
            form.append(self.packing)
        return form

    def _checked(self, lines: Iterator[str]) -> Generator[str, None, None]:
        """Yield lines that are plain text, and explain any failure to read one."""
        number = 0
        try:
            for number, line in enumerate(lines, 1):
                if len(line) > MAX_LINE or "\0" in line or not line.isascii():
                    line = self._check(line, number)
                yield line
        except LookupError:
            problem = f"{self.codec!r} is not a known text encoding."
            raise TableError(None, problem, _NAME_ENCODING) from None
        except UnicodeError:
            raise self._undecodable(None) from None
        except _DAMAGE as error:
            raise self._damaged(number + 1, error) from None

    def _decode(self, stream: IO[bytes], codec: str) -> Iterator[str]:
        with io.TextIOWrapper(stream, codec, "surrogateescape", newline="") as text:
            while line := text.readline(MAX_LINE + 3):
                yield line

    def _check(self, line: str, number: int) -> str:
        if len(line.rstrip("\r\n")) > MAX_LINE:
            problem = f"The line is longer than the limit of {MAX_LINE:,} characters."
            raise TableError(number, problem)
        if "\0" in line:
            raise TableError(number, "There is a NUL byte, so this is not plain text.")
        if _UNDECODED.search(line):
            raise self._undecodable(number)
        if self.is_guess and "\ufffd" not in line.encode(self.codec).decode(errors="replace"):
            problem = "The file mixes UTF-8 with another text encoding. Save it all as UTF-8."
            raise TableError(number, problem)
        return line.removeprefix("\ufeff")

    def _choose_codec(self, sample: bytes) -> None:
        """Go by a sample that reaches beyond ASCII."""
        found = chardet.detect(sample, include_encodings=[*_UNICODE, "cp1252"], compat_names=False)
        binary = [name for start, name in _UNNAMED.items() if sample.startswith(start)]
        media_type = found["mime_type"] or "text"
        if not media_type.startswith(("text", "application/octet-stream")):
            name = re.split(r"\W", media_type)[-1].title()
            binary.append(f"a {name} file ({media_type})")
        if binary:
            raise TableError(None, f"This looks like {binary[0]}. Convert it to CSV or LIBSVM.")
        if found["encoding"] in _UNICODE:
            self.codec = self._given or str(found["encoding"])
        elif not self._given and not self._fallback:
            self.codec = "cp1252"
            self.is_guess = True

    def _undecodable(self, line: int | None) -> TableError:
        codec = "UTF-8 or Windows-1252" if self.is_guess else self.codec
        return TableError(line, f"The text is not valid {codec}.", _NAME_ENCODING)

    def _damaged(self, line: int | None, error: Exception) -> TableError:
        if self.packing:
            return TableError(line, f"The {self.packing} data is damaged or cut short ({error}).")
        return TableError(line, f"Reading failed ({error}).")


class File(Source):
    """A file, perhaps compressed, that can be read several times.

    ``progress`` is told the share of it that has been read.
    """

    def __init__(
        self, file: IO[bytes], codec: str | None, fallback: str | None, progress: Callable
    ) -> None:
        super().__init__(codec, fallback)
        self._descriptor = file.fileno()
        self._progress = progress
        self._stamp = self._size_and_date()
        try:
            with self._bytes() as stream:
                telling = (b for b in _blocks(stream) if not b.isascii() or b"\0" in b)
                sample = next(telling, b"") + stream.read(BLOCK)
        except _DAMAGE as error:
            raise self._damaged(None, error) from None
        if sample:
            self._choose_codec(sample)
        with contextlib.closing(self.lines()) as lines:
            self.head = list(first_lines(lines))

    def lines(self) -> Generator[str, None, None]:
        with self._bytes() as stream:
            for number, line in enumerate(self._checked(self._decode(stream, self.codec)), 1):
                if number % 1024 == 0:
                    self._progress(os.lseek(self._descriptor, 0, os.SEEK_CUR) / self._stamp[0])
                yield line
        if self._size_and_date() != self._stamp:
            raise TableError(None, "The file changed while it was being read. Work on a copy.")

    @contextlib.contextmanager
    def _bytes(self) -> Iterator[IO[bytes]]:
        """Open the content from its start."""
        os.lseek(self._descriptor, 0, os.SEEK_SET)
        with open(self._descriptor, "rb", closefd=False) as raw:
            self.packing = packing_of(raw.peek(16))
            if self.packing is None:
                yield raw
                return
            _, unpack = _PACKINGS[self.packing]
            with unpack(raw) as stream:
                yield stream

    def _size_and_date(self) -> tuple[int, int]:
        status = os.fstat(self._descriptor)
        return status.st_size, status.st_mtime_ns
