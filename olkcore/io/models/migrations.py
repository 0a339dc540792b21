"""One function for each old format version, which returns the manifest of the next."""

from typing import Any

Manifest = dict[str, Any]


def _from_version_1(manifest: Manifest) -> Manifest:
    """List the parameters. An encoding needs no change, as its newer entries are optional."""
    names = [name for name in manifest["attributes"] if name == name.strip("_")]
    return manifest | {"parameters": sorted(names)}


_MIGRATIONS = [_from_version_1]
FORMAT_VERSION = len(_MIGRATIONS) + 1


def migrate(manifest: Manifest) -> Manifest:
    """Bring a manifest of any released version up to date."""
    for migration in _MIGRATIONS[manifest["format_version"] - 1 :]:
        manifest = migration(manifest)
    return manifest
