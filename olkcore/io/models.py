"""Saving and loading models: a ZIP archive of JSON and NumPy arrays, with no pickle."""

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

import olkcore
from olkcore._base.checks import Array
from olkcore._base.estimator import restore_state, saved_state
from olkcore._base.files import atomic_write
from olkcore._base.memory import TooLargeError, require_memory
from olkcore.io._codec import decode, encode

FORMAT_VERSION = 1
MANIFEST = "model.json"
JSON_GROWTH = 30  # parsed JSON can take about this many times its length in memory
MODELS = (
    "PAClassifier", "PAmClassifier", "FourierFeatures", "OKSClassifier", "OnlineKernelClassifier",
    "RobustSVC", "RobustSVCCV", "GibbsMeasure", "GibbsClassifier", "GibbsRegressor",
)  # fmt: skip


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write a model to ``path``, replacing any old file in one step.

    The file holds the parameters and everything learnt, and no date or user name, so equal
    models give equal files. :doc:`file_format` describes it.

    Parameters
    ----------
    model : estimator
        One of olkcore's own, fitted or not.
    path : str or path-like

    Raises
    ------
    TypeError
        If the model is not olkcore's, or a parameter is an object that only pickle could store.

    Examples
    --------
    >>> import tempfile
    >>> from olkcore import PAClassifier, load, save
    >>> model = PAClassifier().fit([[1, 0], [0, 2]], ["yes", "no"])
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save(model, f"{folder}/model.olk")
    ...     load(f"{folder}/model.olk").predict([[3, 0]]).tolist()
    ['yes']
    """
    name = type(model).__name__
    if name not in MODELS or type(model) is not getattr(olkcore, name):
        raise TypeError(f"save takes one of olkcore's models ({', '.join(MODELS)}), not a {name}.")
    arrays: list[Array] = []
    attributes = {}
    for key, value in sorted(saved_state(model).items()):
        try:
            attributes[key] = encode(value, arrays)
        except TypeError as error:
            raise TypeError(
                f"{name}.{key} holds {error}, which a model file cannot store. Set it to a number, "
                "text or None before saving; what the model has learnt will not change."
            ) from None
    manifest = {
        "format": "olkcore",
        "format_version": FORMAT_VERSION,
        "model": name,
        "n_arrays": len(arrays),
        "attributes": attributes,
    }
    with atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
        archive.writestr(zipfile.ZipInfo(MANIFEST), json.dumps(manifest, indent=1))
        for k, array in enumerate(arrays):
            with archive.open(zipfile.ZipInfo(f"{k}.npy"), "w", force_zip64=True) as member:
                np.lib.format.write_array(member, array, version=(1, 0), allow_pickle=False)


def load(path: str | os.PathLike[str]) -> Any:
    """Return the model that :func:`save` wrote. It continues exactly as the original would.

    Raises
    ------
    ValueError
        If the file is damaged, is no model file, is too large for memory, or comes from a
        newer release with a newer format.
    """
    with open(path, "rb") as file:
        with _damage(path):
            archive = zipfile.ZipFile(file)
            text = archive.getinfo(MANIFEST).file_size
            size = sum(member.file_size for member in archive.infolist()) + JSON_GROWTH * text
            require_memory(size, f"Loading {path}", "Open it on a machine with more memory.")
            with archive.open(MANIFEST) as member:
                manifest = json.loads(member.read(text))
            if manifest["format"] != "olkcore":
                raise ValueError(f"its format is {manifest['format']!r}")
            version = manifest["format_version"]
            if type(version) is not int or version < 1:
                raise ValueError(f"its format version is {version!r}")
        if version > FORMAT_VERSION:
            raise ValueError(
                f"{path} has format version {version}, from a newer release. olkcore "
                f"{olkcore.__version__} reads versions up to {FORMAT_VERSION}: upgrade it."
            )
        with _damage(path):
            arrays = [_read_array(archive, f"{k}.npy") for k in range(manifest["n_arrays"])]
            return _build(manifest, arrays)


@contextmanager
def _damage(path: str | os.PathLike[str]) -> Iterator[None]:
    """Report any failure as damage: three parsers between them can raise almost anything."""
    try:
        yield
    except TooLargeError:
        raise
    except Exception as error:
        cause = f"missing: {error.args[0]}" if isinstance(error, KeyError) else str(error)
        raise ValueError(
            f"{path} is damaged or is not an olkcore model file ({cause[:200] or 'it ends early'})."
        ) from error


def _read_array(archive: zipfile.ZipFile, name: str) -> Array:
    with archive.open(name) as member:
        np.lib.format.read_magic(member)
        shape, _, dtype = np.lib.format.read_array_header_1_0(member)
        if member.tell() + math.prod(shape) * dtype.itemsize != archive.getinfo(name).file_size:
            raise ValueError(f"{name} is not as long as its header says")  # before allocating
    with archive.open(name) as member:  # reading to the end verifies the checksum
        array = np.lib.format.read_array(member, allow_pickle=False)
    return array.astype(array.dtype.newbyteorder("="), copy=False)


def _build(manifest: dict[str, Any], arrays: list[Array]) -> Any:
    if manifest["model"] not in MODELS:
        raise ValueError(f"this release has no model called {manifest['model']!r}")
    model = getattr(olkcore, manifest["model"])()  # a parameter added later takes its default
    attributes = {key: decode(value, arrays) for key, value in manifest["attributes"].items()}
    restore_state(model, attributes)
    return model
