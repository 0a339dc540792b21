"""Plain Python and NumPy values as JSON plus a list of arrays."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from olkcore._base.checks import Array

GENERATORS = ("PCG64", "PCG64DXSM", "MT19937", "Philox", "SFC64")


def to_json(value: Any, arrays: list[Array]) -> Any:
    """Return JSON for ``value``, appending its arrays to ``arrays``.

    What JSON lacks becomes an object with a single key that names the kind.
    """

    def stored(array: Array) -> int:
        arrays.append(np.asarray(array, dtype=array.dtype.newbyteorder("<"), order="C"))
        return len(arrays) - 1

    def each(values: Any) -> list[Any]:
        return [to_json(item, arrays) for item in values]

    match value:
        case np.generic():  # first, because np.float64 is a float and np.str_ a str
            return {"scalar": stored(np.asarray(value))}
        case float() if not math.isfinite(value):
            return {"float": str(value)}
        case None | bool() | int() | float() | str():
            return value
        case bytes():
            return {"bytes": stored(np.frombuffer(value, dtype=np.uint8))}
        case list() | range():
            return each(value)
        case tuple():
            return {"tuple": each(value)}
        case Mapping() if all(type(key) is str for key in value):
            return {"dict": dict(zip(value, each(value.values()), strict=True))}
        case Mapping():
            return {"pairs": [each(pair) for pair in value.items()]}
        case np.random.RandomState():
            return {"random_state": to_json(value.get_state(legacy=False), arrays)}
        case np.random.Generator():
            return {"generator": to_json(value.bit_generator.state, arrays)}
    if hasattr(value, "tocsr"):
        rows = value.tocsr()
        return {"csr": each([rows.data, rows.indices, rows.indptr, tuple(map(int, rows.shape))])}
    if hasattr(value, "__array__"):
        array = np.asarray(value)
        if array.dtype.hasobject:
            return {"objects": [list(array.shape), each(array.ravel())]}
        return {"array": stored(array)}
    raise TypeError(f"a {type(value).__name__}")


def from_json(value: Any, arrays: Sequence[Array]) -> Any:
    """Undo :func:`to_json`. Only these fixed kinds are built, so a file cannot run code."""
    if isinstance(value, list):
        return [from_json(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    ((kind, body),) = value.items()
    match kind:
        case "array":
            return arrays[body]
        case "scalar":
            return arrays[body][()]
        case "bytes":
            return arrays[body].tobytes()
        case "float":
            return float(body)
        case "tuple":
            return tuple(from_json(body, arrays))
        case "dict":
            return {key: from_json(item, arrays) for key, item in body.items()}
        case "pairs":
            return dict(from_json(body, arrays))
        case "objects":
            shape, items = from_json(body, arrays)
            return np.fromiter(items, dtype=object, count=len(items)).reshape(shape)
        case "csr":
            from scipy import sparse  # slow to import, and few models need it

            *parts, shape = from_json(body, arrays)
            rows = sparse.csr_array(tuple(parts), shape=shape)
            rows.check_format(full_check=True)
            return rows
        case "random_state" | "generator":
            return _random(kind, from_json(body, arrays))
    raise ValueError(f"unknown kind of value {kind!r}")


def _random(kind: str, state: Any) -> Any:
    if state["bit_generator"] not in GENERATORS:
        raise ValueError(f"unknown random generator {state['bit_generator']!r}")
    bits = getattr(np.random, state["bit_generator"])()
    if kind == "generator":
        bits.state = state
        return np.random.Generator(bits)
    legacy = np.random.RandomState(bits)
    legacy.set_state(state)
    return legacy
