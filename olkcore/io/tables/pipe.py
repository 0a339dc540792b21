"""The lines of a pipe, read once, while its writer is still at work."""

import contextlib
import io
import itertools
import os
import stat
import sys
from collections.abc import Callable, Iterator
from typing import Any

from olkcore.io.tables import options as limits
from olkcore.io.tables.arrivals import Arrivals
from olkcore.io.tables.source import BLOCK, Source, first_lines


class PipeBytes(io.RawIOBase):
    """A pipe whose ``start``, up to the end of a line at least, can be seen before it is read."""

    def __init__(self, file: io.FileIO) -> None:
        self._file = file
        self.start = b""
        while len(self.start) < BLOCK and (block := file.read(BLOCK)):
            self.start += block
            if b"\n" in block or b"\r" in block:
                break
        self._unread = io.BytesIO(self.start)

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int | None:
        return self._unread.readinto(buffer) or self._file.readinto(buffer)

    def close(self) -> None:
        self._file.close()
        super().close()


def open_pipe(path: str) -> PipeBytes | None:
    """Open a path, or "-" for standard input, if it is a pipe or a socket."""
    place: str | int = path
    mode = 0
    # If this fails, opening it as a file will say what is wrong.
    with contextlib.suppress(OSError, AttributeError):
        if path == "-":
            place = sys.stdin.fileno()
        mode = os.stat(place).st_mode
    if not stat.S_ISFIFO(mode) and not stat.S_ISSOCK(mode):
        return None
    return PipeBytes(io.FileIO(place, closefd=path != "-"))


class Pipe(Source):
    """Text that is read as it comes. Its head is what has come by the time that it ``has_row``."""

    def __init__(
        self,
        stream: PipeBytes,
        codec: str | None,
        fallback: str | None,
        has_row: Callable[[list[str]], bool],
    ) -> None:
        super().__init__(codec, fallback)
        self._later = self._checked(self._text(stream))
        self._early = Arrivals(first_lines(self._later), sys.maxsize, len)
        self.head = []
        while self._early.wait():
            self.head += self._early.take(limits.PATIENCE)
            if has_row(self.head):
                break

    def lines(self) -> Iterator[str]:
        return itertools.chain(self.head, self._early, self._later)

    def _text(self, stream: PipeBytes) -> Iterator[str]:
        """Choose the codec at the first line that is not ASCII, which may be long in coming."""
        buffered = io.BufferedReader(stream, BLOCK)
        is_wide = b"\0" in stream.start  # as in UTF-16, where even a line break needs the codec
        if is_wide:
            self._choose_codec(stream.start)
        if is_wide or self._given:
            yield from self._decode(buffered, self.codec)
            return
        first = b""
        is_chosen = False
        for undecoded in self._decode(buffered, "latin-1"):
            line = undecoded.encode("latin-1")
            if not is_chosen and not line.isascii():
                self._choose_codec(first + line)
                is_chosen = True
            first = first or line
            yield line.decode(self.codec, "surrogateescape")
