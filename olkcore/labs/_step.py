"""One step of a lab: how a reader's function is tried, and what is said if it fails."""

import contextlib
import copy
import inspect
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypedDict

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.feedback import Printed, explain, file_of
from olkcore.labs import _words

Function = Callable[..., Any]
Case = tuple[Any, ...]  # the arguments of one call


class Verdict(TypedDict):
    """The result of a check."""

    #: A function that is only ``wrong`` returns numbers of the right shape, so a figure can run it.
    outcome: Literal["passed", "wrong", "broken"]
    advice: str
    evidence: str  # the input, what was expected and what came back
    line: int | None  # where the reader's code raised an error


class Call(NamedTuple):
    """What happened when a function was given a copy of a case."""

    value: Any
    error: Exception | None
    printed: str
    changed: list[int]  # the places of the arguments that it altered


@dataclass(frozen=True)
class Step:
    """A function to be written.

    ``book`` gives the right answers, and names the parameters. The ``cases`` come simplest first,
    since the first to fail is shown. ``slips`` holds the usual mistakes, each under its advice.
    """

    name: str
    book: Function
    cases: Sequence[Case]
    slips: dict[str, Function] = field(default_factory=dict)
    tolerance: float = 1e-6

    def judge(self, function: Any) -> Verdict:
        if not callable(function):
            advice = f"There is no function called {self.name}. Keep the name that it was given."
            return Verdict(outcome="broken", advice=advice, evidence="", line=None)
        calls = [call(function, case) for case in self.cases]
        for case, tried in zip(self.cases, calls, strict=True):
            if verdict := self.fault(function, case, tried):
                return verdict | {"advice": self.recognise(calls) or verdict["advice"]}
        advice = f"Your {self.name} is right on all {len(calls)} inputs that were tried."
        return Verdict(outcome="passed", advice=advice, evidence="", line=None)

    def fault(self, function: Function, case: Case, tried: Call) -> Verdict | None:
        """Return what is wrong with one call, if anything is."""
        if isinstance(tried.error, NotImplementedError):
            advice = _words.not_written(tried.error)
            return Verdict(outcome="broken", advice=advice, evidence="", line=None)
        expected = self.book(*case)
        if tried.error:
            mistake = explain(tried.error, file_of(function))
            evidence = self.evidence(case, expected, tried, raised=mistake["error"])
            advice = _words.about_error(mistake["error"])
            return Verdict(outcome="broken", advice=advice, evidence=evidence, line=mistake["line"])
        if advice := _words.about_shape(tried.value, expected):
            evidence = self.evidence(case, expected, tried)
            return Verdict(outcome="broken", advice=advice, evidence=evidence, line=None)
        return self.wrong_value(function, case, tried, expected)

    def wrong_value(
        self, function: Function, case: Case, tried: Call, expected: Any
    ) -> Verdict | None:
        """Judge an answer that has the right shape. A step that tests a property overrides this."""
        if not self.agree(tried.value, expected):
            advice = _words.about_values(flat(tried.value), flat(expected))
        elif tried.changed:
            advice = _words.about_change(self.parameters[tried.changed[0]])
        else:
            return None
        evidence = self.evidence(case, expected, tried)
        return Verdict(outcome="wrong", advice=advice, evidence=evidence, line=None)

    def recognise(self, calls: list[Call]) -> str:
        """Return the advice for the slip that gives the same answers in every case, if one does."""
        if any(tried.error for tried in calls):
            return ""
        for advice, slip in self.slips.items():
            pairs = zip(self.cases, calls, strict=True)
            if all(self.agree(tried.value, call(slip, case).value) for case, tried in pairs):
                return advice
        return ""

    def agree(self, got: Any, expected: Any) -> bool:
        if _words.about_shape(got, expected):
            return False
        return np.allclose(flat(got), flat(expected), self.tolerance, self.tolerance, True)

    @property
    def parameters(self) -> list[str]:
        return list(inspect.signature(self.book).parameters)

    def evidence(self, case: Case, expected: Any, tried: Call, raised: str = "") -> str:
        given = dict(zip(self.parameters, case, strict=True))
        rows = {"Given": _words.arguments(given), "Expected": _words.show(expected)}
        if raised:
            rows["Raised"] = raised
        else:
            rows["Returned"] = _words.show(tried.value)
        rows["Printed"] = tried.printed.rstrip()
        return _words.aligned(rows)


def call(function: Function, case: Case) -> Call:
    arguments = copy.deepcopy(case)
    printed = Printed()
    try:
        with contextlib.redirect_stdout(printed), np.errstate(all="ignore"):
            value = function(*arguments)
    except Exception as error:
        return Call(None, error, printed.getvalue(), [])
    changed = [
        place
        for place, before in enumerate(case)
        if isinstance(before, np.ndarray) and not np.array_equal(before, arguments[place])
    ]
    return Call(value, None, printed.getvalue(), changed)


def flat(value: Any) -> Array:
    """Return all the numbers of an answer, which may have several parts, in one vector."""
    if isinstance(value, tuple | list):
        return np.concatenate([flat(part) for part in value])
    return np.ravel(np.asarray(value, dtype=float))
