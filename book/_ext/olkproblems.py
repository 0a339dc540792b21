"""The ``problem`` directive: an exercise with a grade, a number of its own and no solution."""

from typing import ClassVar

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx.application import Sphinx
from sphinx.util.docutils import SphinxDirective
from sphinx.writers.html5 import HTML5Translator

GRADES = "warm-up", "standard", "challenge"


class problem(nodes.Admonition, nodes.Element):
    """Sphinx numbers it, and writes the number at the start of its title."""


class Problem(SphinxDirective):
    has_content = True
    required_arguments = 1
    final_argument_whitespace = True
    option_spec: ClassVar = {
        "label": directives.unchanged_required,
        "grade": lambda grade: directives.choice(grade, GRADES),
    }

    def run(self) -> list[nodes.Node]:
        if self.options.keys() != self.option_spec.keys():
            raise self.error("A problem needs a label and a grade.")
        words, _ = self.state.inline_text(f"({self.arguments[0]})", self.lineno)
        grade = nodes.emphasis(text=self.options["grade"], classes=["olk-grade"])
        box = problem(classes=["olk-problem"], type="problem")
        box += nodes.title("", "", *words, nodes.Text(" "), grade)
        self.state.nested_parse(self.content, self.content_offset, box)
        self.options["name"] = self.options["label"]
        self.add_name(box)
        return [box]


def open_problem(writer: HTML5Translator, node: problem) -> None:
    writer.visit_admonition(node)


def close_problem(writer: HTML5Translator, node: problem) -> None:
    writer.depart_admonition(node)


def setup(app: Sphinx) -> dict[str, bool]:
    app.add_enumerable_node(problem, "problem", html=(open_problem, close_problem))
    app.add_directive("problem", Problem)
    return {"parallel_read_safe": True, "parallel_write_safe": True}
