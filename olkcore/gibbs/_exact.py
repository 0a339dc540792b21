"""Arrays of numbers that are added and multiplied without rounding.

A number is written in base 2**21 with digits of either sign. Two digits multiply to at most
2**40, so a float64 matrix product over 8,192 rows of digits is exact in whatever order the
processor adds. There are two forms:

``Terms``
    A list of ``(place, integers)``, standing for the sum of ``integers * BASE**place``.
    Joining two lists adds the numbers.
``Exact``
    ``(low, limbs)``: ``limbs[j]`` holds the int32 digits at place ``low + j``. Digits lie in
    ``[-BASE / 2, BASE / 2)`` and neither end limb is all zero, so each array of numbers has
    exactly one such form, whatever sums led to it.
"""

import math
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.jit import jit

Terms: TypeAlias = list[tuple[int, Array]]
Exact: TypeAlias = tuple[int, Array]

BITS = 21
BASE = 2.0**BITS
#: The most rows whose products of digits float64 can add exactly.
MOST_ROWS = 8192
#: The lowest place kept. Anything finer than BASE**-19, about 1e-120, is rounded away.
FINEST = -19


def digits(values: Array, finest: int = FINEST) -> Terms:
    """Split floats into digits, highest place first, leaving out places that are all zero."""
    terms, rest = [], np.array(values, dtype=np.float64)
    while size := max(rest.max(initial=0.0), -rest.min(initial=0.0)):
        place = max(math.frexp(math.nextafter(size, 0))[1] // BITS, finest)  # a half rounds to 0
        digit = np.rint(rest * BASE**-place)
        terms.append((place, digit))
        if place == finest:
            break
        rest -= digit * BASE**place
    return terms


def product(a: Terms, b: Terms, times: Callable[[Array, Array], Array]) -> Terms:
    """Multiply every digit of ``a`` by every digit of ``b``; their places add."""
    return [(i + j, times(left, right)) for i, left in a for j, right in b]


def add(number: Exact, more: Terms, sign: int = 1) -> Exact:
    """Return ``number + sign * more`` in the canonical form, for a sign of ±1."""
    start, old = number
    if not more:
        return number
    shape, places = old.shape[1:], [place for place, _ in more]
    start = start if len(old) else places[0]
    low, high = min(start, *places), max(start + len(old), max(places) + 3)  # 63 bits: 3 places
    limbs = np.zeros((high - low + 1, math.prod(shape)), dtype=np.int32)
    limbs[start - low : start - low + len(old)] = old.reshape(len(old), limbs.shape[1])
    for place, integers in more:
        if integers.shape != shape or integers.dtype != np.float64:
            integers = np.broadcast_to(integers, shape).astype(np.int64)
        _deposit(limbs, place - low, integers.ravel(), sign)
    return trim((low, limbs.reshape(len(limbs), *shape)))


def join(a: Exact, b: Exact) -> Exact:
    """Return ``a + b``."""
    return add(a, terms(b))


@jit
def _deposit(limbs: Array, place: int, integers: Array, sign: int) -> None:
    """Add a signed vector at one place, and carry upwards until nothing is left over."""
    half, carried = 1 << (BITS - 1), np.empty(1024, dtype=np.int64)
    for start in range(0, len(integers), len(carried)):
        part = integers[start : start + len(carried)]
        for i in range(len(part)):
            carried[i] = sign * np.int64(part[i])
        for j in range(place, len(limbs)):
            limb, left_over = limbs[j, start : start + len(part)], 0
            for i in range(len(part)):
                total = carried[i] + limb[i] + half
                limb[i] = (total & (2 * half - 1)) - half
                carried[i] = total >> BITS
                left_over |= total >> BITS
            if not left_over:
                break


def trim(number: Exact) -> Exact:
    """Drop empty limbs at both ends: their count would betray a forgotten outlier."""
    low, limbs = number
    start, stop = 0, len(limbs)
    while stop and not limbs[stop - 1].any():
        stop -= 1
    while start < stop and not limbs[start].any():
        start += 1
    return (low + start if stop else 0), limbs[start:stop]


def zeros(*shape: int) -> Exact:
    """Return an array of exact zeros."""
    return 0, np.zeros((0, *shape), dtype=np.int32)


def terms(number: Exact, index: Any = ...) -> Terms:
    """Return ``number[index]`` as terms, each of them a digit."""
    low, limbs = number
    return [(low + j, limb[index]) for j, limb in enumerate(limbs)]


def multiply(a: Array, b: Array) -> Array:
    """Multiply digits entry by entry, in a type wide enough for the result."""
    return np.multiply(a, b, dtype=np.float64)


def weigh(values: Terms, weights: Array) -> Terms:
    """Return the digits of a matrix after each row is multiplied by its weight."""
    if not values or (weights == 1).all():
        return values
    weighted = add(zeros(*values[0][1].shape), product(digits(weights[:, None]), values, multiply))
    return [(place, digit.astype(np.float64)) for place, digit in terms(weighted)]


def to_float(number: Exact) -> Array:
    """Round to float64. The small limbs go first, so the error is about one unit of rounding."""
    low, limbs = number
    result = np.zeros(limbs.shape[1:])
    for j, limb in enumerate(limbs):
        _accumulate(result.reshape(-1), limb.ravel(), BASE ** (low + j))
    return result


@jit
def _accumulate(result: Array, limb: Array, unit: float) -> None:
    for i in range(len(result)):
        result[i] += unit * limb[i]


def to_integers(number: Exact, index: Any = ...) -> Any:
    """Return ``number[index]`` as lists of Python's own integers, in units of ``BASE**low``."""
    limbs = number[1]
    integers = np.zeros(limbs.shape[1:], dtype=np.int8)[index].astype(object)
    for limb in limbs[::-1]:
        integers = (integers << BITS) + limb[index].astype(object)
    return integers.tolist()


def require_shape(name: str, number: Any, shape: tuple[int, ...]) -> None:
    """Raise ValueError unless ``number``, read from a file, is an exact array of this shape."""
    low, limbs = number
    if not (
        isinstance(low, int)
        and isinstance(limbs, np.ndarray)
        and limbs.dtype == np.int32
        and limbs.shape[1:] == shape
        and 2 * FINEST - 2 <= low <= low + len(limbs) <= 1023 // BITS
    ):
        raise ValueError(f"The sums {name!r} should be integer limbs of shape {shape}.")
