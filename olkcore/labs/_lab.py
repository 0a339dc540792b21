"""A lab as its page and its notebook call it."""

import functools
import importlib
import textwrap
from collections.abc import Callable
from typing import Any

from olkcore._base.checks import check_choice, check_number
from olkcore.labs._step import Step, Verdict
from olkcore.labs._words import not_written


class Lab:
    """The checks of one lab: ``"pam"``, ``"kernel"``, ``"robust"`` or ``"gibbs"``.

    Examples
    --------
    >>> def hinge(w, x, y):
    ...     return 1 - y * (w @ x)
    >>> Lab("pam").check(1, hinge)
    Step 1 does not pass yet. A loss is never negative: past a margin of 1 it is 0.
    <BLANKLINE>
    Given     w = [2., 1.]
              x = [1., 1.]
              y = 1
    Expected  0.
    Returned  -2.
    """

    def __init__(self, name: str) -> None:
        check_choice("name", name, ("pam", "kernel", "robust", "gibbs"))
        self._steps: list[Step] = importlib.import_module(f"olkcore.labs._{name}").STEPS
        self._failed: set[int] = set()

    def judge(self, number: int, function: Any) -> Verdict:
        """Try a function as the answer to a step, counted from 1."""
        check_number("The step's number", number, 1, len(self._steps), integer=True)
        return self._steps[number - 1].judge(function)

    def check(self, number: int, function: Any) -> None:
        """Print whether a function answers a step, and if it does not, where it fails."""
        verdict = self.judge(number, function)
        if verdict["outcome"] == "passed":
            self._failed.discard(number)
            print(f"Step {number} passes. {verdict['advice']}")
            return
        self._failed.add(number)
        words = f"Step {number} does not pass yet. {verdict['advice']}"
        if verdict["evidence"] and min(self._failed) < number:
            words += f" The cause may lie in step {min(self._failed)}, which has not passed either."
        print(textwrap.fill(words, width=84))
        if verdict["evidence"]:
            print(f"\n{verdict['evidence']}")

    @staticmethod
    def waits(draw: Callable[..., str]) -> Callable[..., str]:
        """Make a drawing function say which step it waits for, where it would raise an error."""

        @functools.wraps(draw)
        def patient(*axes: Any, **controls: Any) -> str:
            try:
                return draw(*axes, **controls)
            except NotImplementedError as error:
                return f"The figure is waiting: {not_written(error)}"

        return patient
