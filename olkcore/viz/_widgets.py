"""A figure in a notebook: the page's own script, with the kernel drawing each frame."""

import contextlib
import re
import sys
from collections.abc import Iterator
from html import escape
from importlib.resources import files
from typing import Any

from olkcore._base.extras import import_extra
from olkcore._base.feedback import Mistake, explain
from olkcore.viz._figure import Figure, Frame
from olkcore.viz._markup import figure_markup
from olkcore.viz._still import METADATA, still_png

anywidget = import_extra("anywidget", "notebook")
comm = import_extra("comm", "notebook")
traitlets = import_extra("traitlets", "notebook")

STATIC = files("olkcore.viz") / "static"
SCRIPTS = "dom.js", "inputs.js", "surface.js", "points.js", "figure.js", "kernel.js", "widget.js"


def _one_module() -> str:
    """Join the scripts, because a widget's module has no address from which to import others."""
    sources = [(STATIC / name).read_text(encoding="utf-8") for name in SCRIPTS]
    return re.sub(r"(?m)^import .*;$", "", "\n".join(sources))


class FigureWidget(anywidget.AnyWidget):  # type: ignore[name-defined]
    """Answers each message, which holds the controls' settings, with a frame or a mistake."""

    _esm = _one_module()
    _css = (STATIC / "figure.css").read_text(encoding="utf-8")
    markup = traitlets.Unicode().tag(sync=True)
    target = traitlets.Unicode().tag(sync=True)  # for requests made while cells still run

    def __init__(self, figure: Figure) -> None:
        super().__init__(markup=figure_markup(figure))  # an error at the start reaches the cell
        self.figure = figure
        self.png = ""
        with contextlib.suppress(Exception):  # matplotlib knows less TeX, and the figure works
            self.png = still_png(figure)
        self.on_msg(self._on_message)
        self.target = f"olkcore.{self.model_id}"
        comm.get_comm_manager().register_target(self.target, self._on_new_comm)

    def _repr_mimebundle_(self, **options: Any) -> tuple[dict[str, Any], dict[str, Any]]:
        """Whatever cannot show the widget takes the picture."""
        forms, metadata = super()._repr_mimebundle_(**options)
        forms["text/plain"] = self.figure.alt
        if self.png:
            forms["image/png"] = self.png
            metadata["image/png"] = METADATA | {"alt": self.figure.alt}
        return forms, metadata

    def stand_in(self) -> str:
        """Return the picture as HTML that shows only in place of a widget whose kernel has gone."""
        style = (STATIC / "stand-in.css").read_text(encoding="utf-8")
        return (
            f'<style>{style}</style><div class="olk-stand-in" style="display:none">'
            f'<img src="data:image/png;base64,{self.png}" width="{METADATA["width"]}" '
            f'alt="{escape(self.figure.alt)}"><p>Run the notebook to move this figure.</p></div>'
        )

    def _on_message(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        self.send({"view": message["view"], "answer": self._answer(message["settings"])})

    def _on_new_comm(self, opened: Any, message: dict[str, Any]) -> None:
        with _quick_turns():
            opened.close(self._answer(message["content"]["data"]["settings"]))

    def _answer(self, settings: list[Any]) -> Frame | Mistake:
        try:
            return self.figure.frame(settings)
        except BaseException as error:  # raised here, it would reach only the log
            return explain(error, self.figure.file)


@contextlib.contextmanager
def _quick_turns() -> Iterator[None]:
    """While a cell runs beside it, a frame would wait 5 ms for its turn after each NumPy call."""
    usual = sys.getswitchinterval()
    quick = 0.0001
    sys.setswitchinterval(quick)
    try:
        yield
    finally:
        if usual > 2 * quick:  # otherwise another figure's frame began first, and restores it
            sys.setswitchinterval(usual)
