"""Refusing a job that cannot fit in memory, before it starts."""

import contextlib
import functools
from pathlib import Path

import psutil

CONTAINER_LIMITS = ("/sys/fs/cgroup/memory.max", "/sys/fs/cgroup/memory/memory.limit_in_bytes")


class TooLargeError(MemoryError, ValueError):
    """The data and the parameters together ask for more memory than the machine has."""


@functools.cache
def memory_limit() -> int:
    """Return the bytes that one job may take: half of the machine's, or the container's."""
    total = psutil.virtual_memory().total
    for path in CONTAINER_LIMITS:
        with contextlib.suppress(OSError, ValueError):  # absent, or the word "max"
            total = min(total, int(Path(path).read_text()))
    return total // 2


def require_memory(n_bytes: float, what: str, remedy: str) -> None:
    """Raise :class:`TooLargeError` if ``what`` needs more than :func:`memory_limit`."""
    if n_bytes > memory_limit():
        raise TooLargeError(
            f"{what} would need {n_bytes / 1e9:,.1f} GB, and the limit here is "
            f"{memory_limit() / 1e9:,.1f} GB (half of the memory). {remedy}"
        )
