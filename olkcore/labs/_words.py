"""The words of a failed check: values as text, and advice that suits any step."""

import textwrap
import traceback
from collections.abc import Mapping
from typing import Any

import numpy as np

from olkcore._base.checks import Array

#: Part of an error's message, and what it usually means in a lab.
ERRORS = {
    "truth value of an array": (
        "An if, a while, a min or a max was given a whole array. np.where, np.minimum and "
        "np.maximum work entry by entry, and np.array_equal compares two whole arrays."
    ),
    "cannot be interpreted as an integer": (
        "A float stands where a count or an axis belongs. // divides and keeps an integer. "
        "np.max and np.min take an axis second; np.maximum and np.minimum compare two values."
    ),
    "could not be broadcast": "Two arrays have shapes that do not fit. Print their shapes.",
    "mismatch in its core dimension": "The two sides of an @ do not fit. Print their shapes.",
    "division by zero": "On this input your code divides by zero. What should happen there?",
    "positional argument": "A call has too few or too many arguments. Keep the given parameters.",
}


def not_written(error: NotImplementedError) -> str:
    *_, (frame, _) = traceback.walk_tb(error.__traceback__)
    return (
        f"{frame.f_code.co_name} is not written yet. "
        "Its code goes in place of the line that raises NotImplementedError."
    )


def about_error(message: str) -> str:
    known = [advice for sign, advice in ERRORS.items() if sign in message]
    return known[0] if known else "Your code raised an error. " + message.partition("\n")[0]


def about_shape(got: Any, expected: Any) -> str:
    """Return advice if the answer is not made of numbers in the expected shape, or else ""."""
    if got is None:
        return "Your function returned nothing. Does every path through it end in a return?"
    if isinstance(expected, tuple):
        has_parts = isinstance(got, tuple | list) or getattr(got, "ndim", 0) > 1
        if not has_parts or len(got) != len(expected):
            return f"Return {len(expected)} values, with a comma between them."
        return next(filter(None, map(about_shape, got, expected)), "")
    try:
        numbers = np.asarray(got)
    except ValueError:
        return "The parts of your answer have different lengths, so they make no array."
    if numbers.dtype.kind not in "fiub":
        return "The answer must be made of real numbers."
    if numbers.shape != np.shape(expected):
        return f"You returned {_shape(numbers.shape)} where {_shape(np.shape(expected))} belongs."
    if numbers.ndim and not isinstance(got, np.ndarray):
        return "The lab's vectors and matrices are arrays. Turn your list into one with np.array."
    return ""


def _shape(shape: tuple[int, ...]) -> str:
    return f"an array of shape {shape}" if shape else "one number"


def about_values(got: Array, expected: Array) -> str:
    if not np.isfinite(got).all():
        return "Your answer holds nan or inf. Look for a division by zero, or an overflow."
    gap = np.abs(got - expected).max()
    if gap < 1e-3 * np.abs(expected).max():
        return f"Close: you are off by {gap:.1g}. If you round, or stop at a tolerance, go finer."
    if np.allclose(got, -expected):
        return "On this input your answer has the wrong sign."
    if np.count_nonzero(expected) > 1 and got.any():
        factor = got @ expected / (expected @ expected)
        if np.allclose(got, factor * expected):
            return f"On this input your answer is {factor:.7g} times the right one."
    return f"On this input your answer is off by as much as {gap:.2g}. Try it by hand."


def about_change(parameter: str) -> str:
    return (
        f"The answer is right, but your code changed the caller's {parameter}. "
        f"Write {parameter} = {parameter} + … for {parameter} += …, or work on a copy."
    )


def show(value: Any) -> str:
    """Spell a value briefly. A loss that is passed as an argument is known by its docstring."""
    if isinstance(value, tuple) and 0 < len(value) <= 3:
        return ", and\n".join(map(show, value))
    if isinstance(value, np.ndarray | np.number | float):
        options: dict[str, Any] = {"precision": 4, "suppress_small": True, "threshold": 100}
        return np.array2string(np.asarray(value), max_line_width=60, separator=", ", **options)
    if callable(value) and value.__doc__:
        return str(value.__doc__).partition("\n")[0]
    with np.printoptions(precision=4, suppress=True, legacy="1.25"):  # 0.5, not np.float64(0.5)
        return textwrap.shorten(repr(value), width=300)


def arguments(given: Mapping[str, Any]) -> str:
    return "\n".join(_hanging(f"{name} = ", show(value)) for name, value in given.items())


def aligned(rows: Mapping[str, str]) -> str:
    return "\n".join(_hanging(f"{heading:10}", text) for heading, text in rows.items() if text)


def _hanging(start: str, text: str) -> str:
    return start + textwrap.indent(text, " " * len(start)).lstrip(" ")
