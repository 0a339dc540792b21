"""A model file: a ZIP archive of JSON and NumPy arrays, with no pickle."""

import json
import math
import os
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

import olkcore
from olkcore._base.checks import Array
from olkcore._base.files import atomic_write, locked
from olkcore._base.memory import TooLargeError, require_memory
from olkcore.io.models.migrations import FORMAT_VERSION, migrate
from olkcore.io.models.values import from_json, to_json

MANIFEST = "model.json"
JSON_GROWTH = 30  # parsed JSON can take about this many times its length in memory
MODELS = (
    "PAClassifier", "PAmClassifier", "FourierFeatures", "OKSClassifier", "OnlineKernelClassifier",
    "RobustSVC", "RobustSVCCV", "GibbsMeasure", "GibbsClassifier", "GibbsRegressor",
)  # fmt: skip


class SavedModel(NamedTuple):
    name: str  # of the class
    parameters: list[str]
    attributes: dict[str, Any]  # the parameters and all that was learnt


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
    from olkcore._base.estimator import saved_state  # read_saved must do without scikit-learn

    name = type(model).__name__
    if name not in MODELS or type(model) is not getattr(olkcore, name):
        raise TypeError(f"save takes one of olkcore's models ({', '.join(MODELS)}), not a {name}.")
    arrays: list[Array] = []
    attributes = {}
    for key, value in sorted(saved_state(model).items()):
        try:
            attributes[key] = to_json(value, arrays)
        except TypeError as error:
            raise TypeError(
                f"{name}.{key} holds {error}, which a model file cannot store. Set it to a number, "
                "text or None before saving; what the model has learnt will not change."
            ) from None
    manifest = {
        "format": "olkcore",
        "format_version": FORMAT_VERSION,
        "model": name,
        "parameters": sorted(model.get_params(deep=False)),
        "n_arrays": len(arrays),
        "attributes": attributes,
    }
    with locked(path), atomic_write(path) as file, zipfile.ZipFile(file, "w") as archive:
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
    from olkcore._base.estimator import restore_state

    saved = read_saved(path)
    model = getattr(olkcore, saved.name)()  # a parameter added later takes its default
    with reporting_damage(path):
        restore_state(model, saved.attributes)
    return model


def read_saved(path: str | os.PathLike[str]) -> SavedModel:
    """Return what a file holds, in the newest format, without building the model."""
    with open(path, "rb") as file:
        with reporting_damage(path):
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
        with reporting_damage(path):
            manifest = migrate(manifest)
            if manifest["model"] not in MODELS:
                raise ValueError(f"this release has no model called {manifest['model']!r}")
            arrays = [_read_array(archive, f"{k}.npy") for k in range(manifest["n_arrays"])]
            attributes = from_json({"dict": manifest["attributes"]}, arrays)
            parameters = [name for name in manifest["parameters"] if name in attributes]
            return SavedModel(manifest["model"], parameters, attributes)


@contextmanager
def reporting_damage(path: str | os.PathLike[str]) -> Iterator[None]:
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
