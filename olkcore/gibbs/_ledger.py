"""The ledger: a multiset of 128-bit hashes, one for each row in a model.

It is a tree. A node is the sorted tags as one ``bytes`` object while they number at most
``LEAF``, and otherwise a list of 16 nodes, split by the next hexadecimal digit. So its shape
depends only on the tags, and a change rebuilds one short path and alters nothing in place.
"""

from collections.abc import Iterable
from hashlib import blake2b
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from olkcore._base.checks import Array

Ledger: TypeAlias = bytes | list["Ledger"]

SIZE = 16
TAG = np.dtype(f"S{SIZE}")
LEAF = 4096
DEEPEST = 6  # copies of one row share a tag, and no split can part them


class UnknownRowError(ValueError):
    """A row to be forgotten is not in the model.

    Attributes
    ----------
    row : int
        The position in ``X``, from 0, of the first such row.
    """

    def __init__(self, row: int) -> None:
        super().__init__(row)
        self.row = row

    def __str__(self) -> str:
        return (
            f"The model does not hold row {self.row}: it was never learnt, is already forgotten, "
            "or was learnt with other values, another label or another weight. Nothing has changed."
        )


def tag_rows(X: Array, weights: Array, labels: Iterable[bytes]) -> Array:
    """Hash each dense row with its weight and label. The two zeros, ±0.0, are one value."""
    numbers = np.ascontiguousarray(np.column_stack([X, weights]) + 0.0, dtype="<f8")
    rows = numbers.view(f"V{numbers[0].nbytes}").ravel().tolist()
    pairs = zip(rows, labels, strict=True)
    tags = b"".join([blake2b(row + label, digest_size=SIZE).digest() for row, label in pairs])
    return np.frombuffer(tags, dtype=TAG)


def flatten(node: Ledger) -> bytes:
    """Return every tag, in order."""
    return node if isinstance(node, bytes) else b"".join(map(flatten, node))


def insert(node: Ledger, tags: Array) -> Ledger:
    """Return a ledger that also holds ``tags``."""
    return _insert(node, np.sort(tags, kind="stable"), 0)


def join(a: Ledger, b: Ledger) -> Ledger:
    """Return a ledger that holds the tags of both."""
    return _insert(a, np.frombuffer(flatten(b), dtype=TAG), 0)


def remove(node: Ledger, tags: Array, rows: Array) -> Ledger:
    """Return a ledger without one copy of each tag, or name the first of ``rows`` that it lacks."""
    order = tags.argsort(kind="stable")
    missing: list[int] = []
    smaller = _remove(node, tags[order], rows[order], 0, missing)
    if missing:
        raise UnknownRowError(min(missing))
    return smaller


def count(node: Any, depth: int = 0) -> int:
    """Count the tags, and raise ValueError if ``node`` is not laid out as a ledger."""
    if isinstance(node, bytes) and len(node) % SIZE == 0:
        return len(node) // SIZE
    if isinstance(node, list) and len(node) == 16 and depth < DEEPEST:
        return sum(count(child, depth + 1) for child in node)
    raise ValueError("The ledger is malformed.")


def _branches(tags: Array, depth: int) -> list[slice]:
    """Cut sorted tags that agree up to ``depth`` by their next hexadecimal digit."""
    byte = tags.view(np.uint8)[depth // 2 :: SIZE]
    edges = (byte & 15 if depth % 2 else byte >> 4).searchsorted(np.arange(17, dtype=np.uint8))
    return [slice(*pair) for pair in pairwise(edges.tolist())]


def _insert(node: Ledger, tags: Array, depth: int) -> Ledger:
    if not len(tags):
        return node
    if isinstance(node, bytes):
        if node:
            held = np.frombuffer(node, dtype=TAG)
            tags = np.insert(held, held.searchsorted(tags), tags)
        if len(tags) <= LEAF or depth == DEEPEST:
            return tags.tobytes()
        node = [b""] * 16
    branches = zip(node, _branches(tags, depth), strict=True)
    return [_insert(child, tags[part], depth + 1) for child, part in branches]


def _remove(node: Ledger, tags: Array, rows: Array, depth: int, missing: list[int]) -> Ledger:
    if not len(tags):
        return node
    if isinstance(node, bytes):
        held = np.frombuffer(node, dtype=TAG)
        earlier_copies = np.arange(len(tags)) - tags.searchsorted(tags)
        places = held.searchsorted(tags) + earlier_copies
        found = places < held.searchsorted(tags, "right")
        missing.extend(rows[~found].tolist())
        return np.delete(held, places[found]).tobytes()
    branches = zip(node, _branches(tags, depth), strict=True)
    node = [_remove(child, tags[part], rows[part], depth + 1, missing) for child, part in branches]
    if all(isinstance(child, bytes) for child in node) and sum(map(len, node)) <= LEAF * SIZE:
        return flatten(node)
    return node
