"""What the reader tells the user: errors, warnings and notes.

A message has two parts. The problem may quote the user's text, and is never rewritten. The
remedy quotes none, and has options in braces, which each front end spells in its own way.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


class FrameRow(int):
    """The position of a data frame's row, from 0. It stands wherever a file's line would."""

    __slots__ = ()


def place(line: int) -> str:
    """Return "line 3" or, in a data frame, "row 3"."""
    return f"row {line}" if isinstance(line, FrameRow) else f"line {line}"


class TableError(ValueError):
    """A faulty or ambiguous table.

    ``line`` counts from 1, and is None for the table as a whole. In a data frame it is the row's
    position, from 0.
    """

    def __init__(self, line: int | None, problem: str, remedy: str = "") -> None:
        super().__init__(problem)
        self.line = line
        self.problem = problem
        self.remedy = remedy

    def __reduce__(self) -> tuple[Any, ...]:
        return TableError, (self.line, self.problem, self.remedy), {"args": self.args}


@dataclass
class Account:
    """How a file was read, in the words of one front end."""

    file: str
    spell: Callable[[str], str]
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    _n_told: int = 0

    def warn(self, problem: str, remedy: str = "") -> None:
        warning = self.words(problem, remedy)
        if warning not in self.warnings:
            self.warnings.append(warning)

    def new_warnings(self) -> list[str]:
        """Return the warnings that have come since the last call."""
        new = self.warnings[self._n_told :]
        self._n_told = len(self.warnings)
        return new

    def words(self, problem: str, remedy: str) -> str:
        remedy = re.sub(r"{(.+?)}", lambda option: self.spell(option[1]), remedy)
        return f"{problem} {remedy}".rstrip()
