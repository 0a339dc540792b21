"""Keeping small matrix operations on one thread.

NumPy and SciPy each bring a BLAS library with its own threads, which spin for a while after every
call. Code that switches between the two many times a second is then several times slower on many
threads than on one.
"""

import contextlib
import functools
import threading

from threadpoolctl import ThreadpoolController


@functools.cache
def _libraries() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


class OneThread(contextlib.ContextDecorator):
    """Limits BLAS to one thread while any caller is inside.

    The limit holds for the whole process, so the first caller sets it and the last lifts it.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._n_inside = 0
        self._limit = contextlib.ExitStack()

    def __enter__(self) -> None:
        with self._lock:
            if self._n_inside == 0:
                self._limit.enter_context(_libraries().limit(limits=1))
            self._n_inside += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._n_inside -= 1
            if self._n_inside == 0:
                self._limit.close()


one_thread = OneThread()
