"""Runs a chapter's live cells inside the page, and answers its requests for frames."""

import contextlib
import io
import json
from typing import Any

from olkcore.viz._explore import collecting
from olkcore.viz._figure import Figure
from olkcore.viz._markup import figure_markup
from olkcore.viz._mistakes import explain

MOST_PRINTED = 5000  # characters


class Printed(io.StringIO):
    """Keeps the start of what is printed, so that an endless loop cannot fill the memory."""

    def write(self, text: str) -> int:
        super().write(text[: max(0, MOST_PRINTED - self.tell())])
        return len(text)


class Cells:
    """The live cells of one page. Each sees the names that the cells before it made."""

    def __init__(self, sources: list[str]) -> None:
        self._sources = sources
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._originals: list[Figure | None] = []
        self._edited: dict[int, tuple[str, Figure]] = {}

    def answer(self, request: str) -> str:
        """Answer a request in JSON.

        It names a ``cell``, and may give an edited ``source`` for it. With ``settings`` it is
        answered by a frame, and without by the figure's whole ``markup``.
        """
        asked = json.loads(request)
        answer: dict[str, Any]
        printed = Printed()
        try:
            with contextlib.redirect_stdout(printed):
                if "settings" in asked:
                    figure = self.figure(asked["cell"], asked.get("source"))
                    answer = dict(figure.frame(asked["settings"]))
                else:
                    self._edited.pop(asked["cell"], None)  # running a cell again starts afresh
                    figure = self.figure(asked["cell"], asked.get("source"))
                    answer = {"markup": figure_markup(figure)}
        except BaseException as error:  # even sys.exit() is only a mistake in one cell
            answer = dict(explain(error, _file(asked["cell"])))
        return json.dumps(answer | {"printed": printed.getvalue()})

    def figure(self, cell: int, source: str | None = None) -> Figure:
        """Return the figure of a cell, as the book has it or with an edited source."""
        if source is None:
            while len(self._originals) <= cell:
                self._names = dict(self._names)  # so that no cell rebinds an earlier one's names
                index = len(self._originals)
                self._originals.append(_run_quietly(self._sources[index], index, self._names))
            return _required(self._originals[cell])
        if cell not in self._edited or self._edited[cell][0] != source:
            names: dict[str, Any] = {"__name__": "__main__"}
            for index in range(cell):  # afresh, so that an edit cannot alter another figure's data
                _run_quietly(self._sources[index], index, names)
                names = dict(names)
            self._edited[cell] = source, _required(_run(source, cell, names))
        return self._edited[cell][1]


def _file(cell: int) -> str:
    return f"<cell {cell}>"


def _run(source: str, cell: int, names: dict[str, Any]) -> Figure | None:
    with collecting() as figures:
        exec(compile(source, _file(cell), "exec"), names)
    return figures[-1] if figures else None


def _run_quietly(source: str, cell: int, names: dict[str, Any]) -> Figure | None:
    with contextlib.redirect_stdout(Printed()):
        return _run(source, cell, names)


def _required(figure: Figure | None) -> Figure:
    if figure is None:
        raise ValueError("The cell ran, but did not call explore, so there is nothing to show.")
    return figure
