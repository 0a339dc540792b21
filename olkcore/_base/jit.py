"""The one way in which this package compiles a loop."""

import contextlib
import hashlib
import pickle
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.serialize import dumps

Function = TypeVar("Function", bound=Callable[..., Any])


def jit(function: Function) -> Function:
    """Compile ``function`` on first use, and cache the result. A faulty cache only costs time.

    Sums may be reordered, so that they vectorise; NaN and infinity keep their meaning.
    Compiled functions that call each other must share a file, because numba's cache does
    not notice an edit to a function in another one.
    """
    compiled: Any = numba.njit(nogil=True, error_model="numpy", fastmath={"reassoc"})(function)
    with contextlib.suppress(Exception):  # no folder is writable, or numba's classes have changed
        compiled._cache = _OptionalCache(function)  # cache=True would put a FunctionCache here
    return cast(Function, compiled)


class _OptionalCache(FunctionCache):
    """numba's cache, which would let a damaged file or a full disk end the run."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        name = f"{self._impl.filename_base}.checked"  # numba alone could not read these files
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, name, stamp)

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, target_context)
        except Exception:  # unpickling damaged bytes can raise anything
            with contextlib.suppress(OSError):
                self.flush()  # an empty index lets the next save mend the cache
            return None

    def save_overload(self, sig: Any, data: Any) -> None:
        with contextlib.suppress(Exception):  # saving reads the index too
            super().save_overload(sig, data)


class _CheckedFiles(IndexDataCacheFile):
    """Machine code with a checksum and its origin, since running the wrong bytes would crash.

    numba writes the index first, so a failed write can leave it pointing at older code.
    """

    def save(self, key: Any, data: Any) -> None:
        content = dumps((self._origin(key), data))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        entry = super().load(key)
        if entry is None:
            return None
        checksum, content = entry
        if hashlib.sha256(content).digest() != checksum:
            return None
        origin, data = pickle.loads(content)
        return data if origin == self._origin(key) else None

    def _origin(self, key: Any) -> tuple[Any, ...]:
        return numba.__version__, self._source_stamp, key
