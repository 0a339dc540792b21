"""Replacing a file in one step, and one writer at a time."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import BinaryIO

import filelock

_temporary_files: set[Path] = set()


@contextlib.contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a new file that replaces ``path`` on success. Until then the old one stays whole."""
    if _is_device(path):
        with open(path, "wb") as file:
            yield file
        return
    target = Path(os.path.realpath(path))  # through a link, so that the link survives
    draft = _beside(target, f"{secrets.token_hex(4)}.part")
    with _reported_as(path), _temporary(draft):
        with open(draft, "xb") as file:
            if target.exists():
                _copy_access(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        os.replace(draft, target)
    _sync_folder(target.parent)


@contextlib.contextmanager
def locked(
    path: str | os.PathLike[str], waiting: Callable[[], None] | None = None
) -> Iterator[None]:
    """Keep out every other thread or process that locks ``path``. The holder may lock it again.

    ``waiting`` is called if someone else has the lock.
    """
    target = Path(os.path.realpath(path))
    if _is_device(path) or not target.parent.is_dir():  # filelock would make the folder
        yield
        return
    marker = _beside(target, "lock")
    lock = filelock.FileLock(marker, mode=0o666, is_singleton=True)  # a team can share it
    if lock.is_locked:
        yield
        return
    with _reported_as(path):
        try:
            lock.acquire(blocking=waiting is None)
        except filelock.Timeout:
            assert waiting is not None
            waiting()
            lock.acquire()
    try:
        with _temporary(marker):  # whoever waits on a removed marker makes a new one
            yield
    finally:
        lock.release()


def remove_temporary_files() -> None:
    """Remove the drafts and locks of a process that is about to leave without unwinding."""
    for path in list(_temporary_files):
        with contextlib.suppress(OSError):
            path.unlink()


def _is_device(path: str | os.PathLike[str]) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _beside(target: Path, ending: str) -> Path:
    return target.with_name(f".{target.name[:50]}.{ending}")


@contextlib.contextmanager
def _temporary(path: Path) -> Iterator[None]:
    _temporary_files.add(path)
    try:
        yield
    finally:
        _temporary_files.discard(path)
        with contextlib.suppress(OSError):
            path.unlink()


@contextlib.contextmanager
def _reported_as(path: str | os.PathLike[str]) -> Iterator[None]:
    """Name ``path`` in an error about its draft or its lock, of which the user has never heard."""
    try:
        yield
    except OSError as error:
        if str(error.filename).endswith((".part", ".lock")):
            raise type(error)(error.errno, error.strerror, os.fspath(path)) from None
        raise


def _copy_access(old: Path, new: Path) -> None:
    """Copy the owner, group, mode and access lists, as far as the system allows this user."""
    status = old.stat()
    if hasattr(os, "chown"):
        for owner, group in (-1, status.st_gid), (status.st_uid, -1):
            with contextlib.suppress(OSError):
                os.chown(new, owner, group)
    with contextlib.suppress(PermissionError):  # some network drives have no modes
        shutil.copystat(old, new)


def _sync_folder(folder: Path) -> None:
    """Make a new name survive a power cut, where folders can be opened."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
