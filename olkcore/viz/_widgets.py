"""A figure in a notebook: the page's own script, with the kernel drawing each frame."""

import re
from importlib.resources import files
from typing import Any

from olkcore._base.extras import import_extra
from olkcore.viz._figure import Figure, explain
from olkcore.viz._markup import figure_markup

anywidget = import_extra("anywidget", "notebook")
traitlets = import_extra("traitlets", "notebook")

STATIC = files("olkcore.viz") / "static"
SCRIPTS = "dom.js", "inputs.js", "surface.js", "points.js", "figure.js", "widget.js"


def _one_module() -> str:
    """Join the scripts, because a widget's module has no address from which to import others."""
    sources = [(STATIC / name).read_text(encoding="utf-8") for name in SCRIPTS]
    return re.sub(r"(?m)^import .*;$", "", "\n".join(sources))


class FigureWidget(anywidget.AnyWidget):  # type: ignore[name-defined]
    """Answers each message, which holds the controls' settings, with a frame or a mistake."""

    _esm = _one_module()
    _css = (STATIC / "figure.css").read_text(encoding="utf-8")
    markup = traitlets.Unicode().tag(sync=True)

    def __init__(self, figure: Figure) -> None:
        super().__init__(markup=figure_markup(figure))  # an error at the start reaches the cell
        self.figure = figure
        self.on_msg(self._answer)

    def _answer(self, widget: Any, message: dict[str, Any], buffers: Any) -> None:
        answer: Any
        try:
            answer = self.figure.frame(message["settings"])
        except (Exception, KeyboardInterrupt) as error:  # raised here, it would reach only the log
            answer = explain(error, self.figure.file)
        self.send({"view": message["view"], "answer": answer})
