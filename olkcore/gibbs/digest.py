"""The digest of a Gibbs model, from what its file holds. It needs only NumPy, so it is quick."""

import hashlib
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from olkcore.gibbs import _ledger


def summarise(model_name: str, saved: Mapping[str, Any]) -> dict[str, Any]:
    """Return a fitted model's ``n_samples_`` as ``"rows"`` and its ``digest()`` as ``"digest"``.

    Parameters
    ----------
    model_name : {"GibbsClassifier", "GibbsRegressor"}
    saved : mapping
        The model's attributes, under the keys that they have in its file.
    """
    if model_name not in ("GibbsClassifier", "GibbsRegressor"):
        raise ValueError(f"Expected a GibbsClassifier or a GibbsRegressor, not a {model_name}.")
    if "_sums" not in saved:
        raise ValueError(f"This {model_name} is not fitted, so it has no digest.")
    return {"rows": int(saved["_counts"].sum()), "digest": digest(saved)}


def digest(saved: Mapping[str, Any]) -> str:
    """Return the SHA-256 of the contents and the ledger."""
    ledger = saved["_tags"]
    tags = None if ledger is None else _ledger.flatten(ledger)
    return sha256(contents(saved), tags)


def contents(saved: Mapping[str, Any]) -> list[Any]:
    """Return all that the digest covers but the ledger."""
    settings = [bool(saved["fit_intercept"]), given(saved["beta"]), given(saved["prior_variance"])]
    sums = sorted(saved["_sums"].items())
    parts = [list(structure(saved).items()), settings, sums, saved["_counts"]]
    if "classes_" in saved:
        parts.append([spell(label) for label in saved["classes_"].tolist()])
    return parts


def structure(saved: Mapping[str, Any]) -> dict[str, Any]:
    """Return what decides how a row enters the sums. The keys are hashed too."""
    parts = {
        "the number of columns": int(saved["n_features_in_"]),
        "n_components": len(saved["_offsets"]),
        "gamma": saved["gamma_"],
        "scale": saved["scale_"],
        "random_state": np.vstack([saved["_frequencies"], saved["_offsets"]]),
        "ledger": saved["_tags"] is not None,
    }
    if "classes_" in saved:
        weights = [(spell(label), float(c)) for label, c in saved["_class_weight"].items()]
        parts["class_weight"] = repr(sorted(pair for pair in weights if pair[1] != 1))
    return parts


def given(value: Any) -> float | None:
    """Return a parameter as a float, or None if it is ``"auto"``."""
    return None if isinstance(value, str) else float(value)


def spell(label: Any) -> bytes:
    """Spell a label as bytes, the same for 1, 1.0 and True."""
    if isinstance(label, np.generic):
        label = label.item()
    if isinstance(label, int) or (isinstance(label, float) and label.is_integer()):
        label = int(label)
    return ascii(label).encode()


def sha256(*parts: Any) -> str:
    """Hash nested lists, text and arrays in a way that is the same on every machine."""
    hashed = hashlib.sha256()
    for piece in _serialise(parts):
        hashed.update(piece)
    return hashed.hexdigest()


def _serialise(part: Any) -> Iterator[bytes]:
    if isinstance(part, list | tuple):
        yield b"list %d;" % len(part)
        for item in part:
            yield from _serialise(item)
    elif isinstance(part, np.ndarray):
        little = part.astype(part.dtype.newbyteorder("<"), copy=False)
        yield from _serialise((little.dtype.str, part.shape, little.tobytes()))
    else:
        data = part if isinstance(part, bytes) else ascii(part).encode()
        yield b"%d;" % len(data)
        yield data
