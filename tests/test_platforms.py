"""A faulty compile cache costs only time, and the memory limit is the machine's own."""

import errno
import os
import runpy
import shutil
import sys
from types import ModuleType, SimpleNamespace

import numba
import psutil
import pytest
from numba.core.caching import IndexDataCacheFile

from olkcore._base import memory

SOURCE = """
from olkcore._base.jit import jit

@jit
def scaled(x):
    return {factor} * x
"""


class Loop:
    """A compiled function in a file of its own, with a cache of its own."""

    def __init__(self, folder):
        self.source = folder / "loop.py"
        self.cache = folder / "cache"
        self.write(factor=3)

    def write(self, factor):
        self.source.write_text(SOURCE.format(factor=factor))

    def load(self):
        """Return the function as a new process would find it."""
        return runpy.run_path(str(self.source), run_name="cached_loop")["scaled"]

    def run(self, x=2):
        """Return the function's value, and whether it had to be compiled."""
        function = self.load()
        return function(x), bool(function.stats.cache_misses)

    def file(self, suffix):
        (path,) = self.cache.rglob(f"*{suffix}")
        return path


@pytest.fixture
def loop(tmp_path, monkeypatch):
    loop = Loop(tmp_path)
    monkeypatch.setattr(numba.config, "CACHE_DIR", str(loop.cache))
    monkeypatch.setitem(sys.modules, "cached_loop", ModuleType("cached_loop"))
    assert loop.run() == (6, True)
    assert loop.run() == (6, False)
    return loop


DAMAGE = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: content[::-1],
    "zeroed": lambda content: content[:100] + bytes(100) + content[200:],
}


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_replaced(loop, suffix, damage):
    path = loop.file(suffix)
    path.write_bytes(DAMAGE[damage](path.read_bytes()))
    assert loop.run() == (6, True)
    assert loop.run() == (6, False)


def test_one_wrong_bit_in_a_file_that_still_unpickles_is_noticed(loop):
    path = loop.file(".nbc")
    content = bytearray(path.read_bytes())
    content[len(content) // 4] ^= 1
    path.write_bytes(content)
    assert loop.run() == (6, True)


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
def test_a_file_that_can_be_neither_read_nor_replaced(loop, suffix):
    path = loop.file(suffix)
    path.unlink()
    path.mkdir()  # permissions would not stop the superuser
    assert loop.run() == (6, True)


def test_a_folder_that_becomes_unusable_after_the_import(loop):
    function = loop.load()
    shutil.rmtree(loop.cache)
    loop.cache.touch()
    assert function(2) == 6


def test_a_full_disk_does_not_bring_back_older_code(loop, monkeypatch):
    def no_space(*arguments):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    loop.write(factor=50)
    with monkeypatch.context() as patch:
        patch.setattr(IndexDataCacheFile, "_save_data", no_space)
        assert loop.run() == (100, True)
    assert loop.run() == (100, True)
    assert loop.run() == (100, False)


def test_code_for_other_types_is_not_run(loop):
    for_integers = loop.file(".1.nbc")
    assert loop.run(0.5) == (1.5, True)
    shutil.copy(for_integers, loop.file(".2.nbc"))
    assert loop.run(0.5) == (1.5, True)


@pytest.mark.parametrize(
    ("container", "limit"), [(None, "32.0"), ("max", "32.0"), (4 * 10**9, "2.0"), (2**63, "32.0")]
)
def test_the_limit_is_half_of_the_machine_or_container(container, limit, tmp_path, monkeypatch):
    if container is not None:
        (tmp_path / "limit").write_text(f"{container}\n")
    monkeypatch.delattr(os, "sysconf", raising=False)  # as on Windows
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=64 * 10**9))
    monkeypatch.setattr(memory, "CONTAINER_LIMITS", [tmp_path / "limit"])
    monkeypatch.setattr(memory, "memory_limit", memory.memory_limit.__wrapped__)
    with pytest.raises(memory.TooLargeError, match=f"the limit here is {limit} GB"):
        memory.require_memory(33e9, "The job", "Use fewer rows.")
