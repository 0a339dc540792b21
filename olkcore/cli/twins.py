"""Twins: rows of a Gibbs model with the same values, which its ledger cannot tell apart.

A model that has forgotten one twin equals a model that only ever had the other. So it cannot
know that a request has come twice. Notes in a file beside the model remember that instead.
"""

import contextlib
import hashlib
import json
import os
import shutil
from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import numpy as np

from olkcore._base.checks import Array
from olkcore._base.files import atomic_write

ENDING = ".twins.json"
TAG = np.dtype("S16")  # the ledger's hash of a row


def ledger_tags(model: Any) -> Array:
    """Return the sorted hashes of a model's rows, as its file holds them. It may have none."""
    from olkcore._base.estimator import saved_state  # --help must do without scikit-learn

    return np.frombuffer(_joined(saved_state(model)["_tags"] or b""), dtype=TAG)


def _joined(node: Any) -> bytes:
    return node if isinstance(node, bytes) else b"".join(map(_joined, node))


def _copies(ledger: Array, tags: Array) -> Array:
    return ledger.searchsorted(tags, "right") - ledger.searchsorted(tags, "left")


def _as_hex(tags: Array) -> list[str]:
    return tags.tobytes().hex(" ", TAG.itemsize).split()


def text_hash(text: str) -> str:
    """Hash text as a file has it. An id that the model ignores then tells two twins apart."""
    return hashlib.sha256(text.strip().encode(errors="replace")).hexdigest()


@dataclass(frozen=True)
class Removal:
    """What a request did to the ledger."""

    removed: Counter[str]  # how many copies of each tag went
    left: Counter[str]  # how many copies of those tags remain

    @classmethod
    def between(cls, before: Array, after: Array) -> Self:
        earlier_copies = np.arange(len(before)) - before.searchsorted(before)
        gone = before[earlier_copies >= _copies(after, before)]
        tags = _as_hex(gone)
        left = dict(zip(tags, _copies(after, gone).tolist(), strict=True))
        return cls(Counter(tags), +Counter(left))  # + drops the zeros

    def could_be_repeated(self) -> bool:
        """Tell whether every removed row has a twin to go in its place."""
        return bool(self.removed) and self.removed <= self.left


@dataclass(frozen=True)
class Notes:
    """The twins that earlier requests left in a model."""

    #: How many copies of each tag were left.
    twins: dict[str, int] = field(default_factory=dict)
    #: The hash of each request that could be repeated, with one of its tags.
    requests: dict[str, str] = field(default_factory=dict)

    def true_of(self, ledger: Array) -> "Notes":
        """Drop the notes on rows that have gone, or have come back as from a backup."""
        tags = np.frombuffer(bytes.fromhex("".join(self.twins)), dtype=TAG)
        held = dict(zip(self.twins, _copies(ledger, tags).tolist(), strict=True))
        twins = {tag: left for tag, left in self.twins.items() if 0 < held[tag] <= left}
        requests = {request: tag for request, tag in self.requests.items() if tag in twins}
        return Notes(twins, requests)

    def count_twins_in(self, removal: Removal) -> int:
        """Count the removed rows that an earlier request had left as twins."""
        return sum(count for tag, count in removal.removed.items() if tag in self.twins)

    def adding(self, request: str, removal: Removal) -> "Notes":
        requests = dict(self.requests)
        if removal.could_be_repeated():
            requests[request] = min(removal.removed)
        return Notes(self.twins | removal.left, requests)


def notes_path(model_path: str) -> str:
    """Return where a model's notes are kept. A link shares those of the file that it names."""
    if os.path.islink(model_path):
        model_path = os.path.realpath(model_path)
    return model_path + ENDING


def read_notes(model_path: str) -> Notes:
    path = notes_path(model_path)
    if not os.path.exists(path):
        return Notes()
    try:
        with open(path, encoding="utf-8") as file:
            saved = json.load(file)
        twins = {_checked(tag): int(left) for tag, left in saved["twins"].items()}
        requests = {request: _checked(tag) for request, tag in saved["requests"].items()}
    except (ValueError, TypeError, KeyError, AttributeError):
        raise ValueError(
            f"{path} is damaged, or is not the notes that olk forget keeps. Restore it or move it "
            "away. Without it, a repeated request is not noticed."
        ) from None
    return Notes(twins, requests)


def _checked(tag: str) -> str:
    if len(bytes.fromhex(tag)) != TAG.itemsize:
        raise ValueError(f"{tag} is no row's hash")
    return tag


@contextlib.contextmanager
def keeping_notes(notes: Notes, model_path: str) -> Iterator[None]:
    """Replace a model's notes if the block, which saves the model, succeeds."""
    path = notes_path(model_path)
    read_notes(model_path)  # refuses to replace some other file of that name
    is_device = os.path.exists(model_path) and not os.path.isfile(model_path)
    if notes.twins and not is_device:
        with atomic_write(path) as file:
            file.write(json.dumps(asdict(notes), indent=1, sort_keys=True).encode())
            file.flush()  # a full disk must fail before the model is changed
            yield
            with contextlib.suppress(PermissionError):  # some network drives have no modes
                shutil.copymode(model_path, file.name)
    else:
        yield
        if os.path.exists(path):
            os.remove(path)
