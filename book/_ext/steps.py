"""Turn a lab's source, which holds the solutions, into the exercises that a reader gets."""

import ast
from typing import NamedTuple

from nbformat import NotebookNode


class Step(NamedTuple):
    """The parts of a cell tagged ``step``: one function, and then the line that checks it."""

    name: str
    starter: str
    solution: str
    check: str


def read_step(source: str) -> Step:
    """The starter is the solution as far as its docstring, so that the two cannot disagree."""
    match ast.parse(source).body:
        case [ast.FunctionDef() as function, ast.Expr() as check] if ast.get_docstring(function):
            lines = source.splitlines()
            head = lines[: function.body[0].end_lineno]
            return Step(
                name=function.name,
                starter="\n".join([*head, "    raise NotImplementedError"]),
                solution="\n".join(lines[: function.end_lineno]),
                check=ast.unparse(check),
            )
    raise ValueError(f"A step is one function with a docstring, and then its check, not:\n{source}")


def nested_folds(hints: list[str], solution: str) -> str:
    """Put each hint inside the one before it, and the solution innermost."""
    text = (
        f"````{{admonition}} Solution\n:class: dropdown solution\n```python\n{solution}\n```\n````"
    )
    for depth, hint in enumerate(reversed(hints)):
        fence = "`" * (5 + depth)
        title = f"{{admonition}} Hint {len(hints) - depth}"
        text = f"{fence}{title}\n:class: dropdown olk-clue\n{hint}\n\n{text}\n{fence}"
    return text


def set_steps(notebook: NotebookNode) -> None:
    """Empty each step's function, and fold the next cell's paragraphs into its hints."""
    for cell, following in zip(notebook.cells, notebook.cells[1:], strict=False):
        if "step" in cell.metadata.get("tags", []):
            step = read_step(cell.source)
            if "hints" not in following.metadata.get("tags", []):
                raise ValueError(f"The step {step.name} must be followed by a cell tagged hints.")
            cell.source = step.starter
            cell.outputs = []
            cell.metadata.step = step._asdict()
            following.source = nested_folds(following.source.split("\n\n"), step.solution)
