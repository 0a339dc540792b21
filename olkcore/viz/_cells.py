"""Runs a chapter's live cells inside the page, and answers its requests for frames."""

import contextlib
import json
from typing import Any

from olkcore._base.feedback import Printed, explain
from olkcore.viz._explore import collecting
from olkcore.viz._figure import Figure
from olkcore.viz._markup import figure_markup


class Cells:
    """The live cells of one page. Each sees the names that the cells before it made."""

    def __init__(self, sources: list[str]) -> None:
        self._sources = sources
        self._names: dict[str, Any] = {"__name__": "__main__"}
        self._originals: list[Figure | None] = []
        self._edited: dict[int, tuple[list[str], Figure]] = {}

    def answer(self, request: str) -> str:
        """Answer a request in JSON.

        It names a ``cell``, and may give an edited ``source`` for it, and a list for the
        ``earlier`` cells. With ``settings`` it is answered by a frame, with an ``expression`` by
        its ``value`` after the cell, and with neither by the figure's whole ``markup``.
        """
        asked = json.loads(request)
        printed = Printed()
        try:
            with contextlib.redirect_stdout(printed):
                answer = self._carry_out(**asked)
        except BaseException as error:  # even sys.exit() is only a mistake in one cell
            answer = dict(explain(error, _file(asked["cell"])))
        return json.dumps(answer | {"printed": printed.getvalue()})

    def _carry_out(
        self, cell: int, settings: list[Any] | None = None, expression: str = "", **edits: Any
    ) -> dict[str, Any]:
        if expression:
            names, _ = _run_afresh(self._up_to(cell, **edits))
            return {"value": eval(expression, names)}
        if settings is not None:
            return dict(self.figure(cell, **edits).frame(settings))
        self._edited.pop(cell, None)  # running a cell again starts afresh
        return {"markup": figure_markup(self.figure(cell, **edits))}

    def figure(
        self, cell: int, source: str | None = None, earlier: list[str] | None = None
    ) -> Figure:
        """Return the figure of a cell, as the book has it or with the reader's edits."""
        if source is None and earlier is None:
            while len(self._originals) <= cell:
                self._names = dict(self._names)  # so that no cell rebinds an earlier one's names
                index = len(self._originals)
                self._originals.append(_run_quietly(self._sources[index], index, self._names))
            return _required(self._originals[cell])
        sources = self._up_to(cell, source, earlier)
        if cell not in self._edited or self._edited[cell][0] != sources:
            _, figure = _run_afresh(sources)
            self._edited[cell] = sources, _required(figure)
        return self._edited[cell][1]

    def _up_to(
        self, cell: int, source: str | None = None, earlier: list[str] | None = None
    ) -> list[str]:
        """Return the sources as far as a cell, with the reader's in place of the book's."""
        sources = self._sources[: cell + 1]
        if source is not None:
            sources[cell] = source
        if earlier is not None:
            sources[:cell] = earlier
        return sources


def _file(cell: int) -> str:
    return f"<cell {cell}>"


def _run_afresh(sources: list[str]) -> tuple[dict[str, Any], Figure | None]:
    """Return the last cell's names and figure. No edit can alter another figure's data."""
    *earlier, last = sources
    names: dict[str, Any] = {"__name__": "__main__"}
    for index, source in enumerate(earlier):
        _run_quietly(source, index, names)
        names = dict(names)
    return names, _run(last, len(earlier), names)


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
