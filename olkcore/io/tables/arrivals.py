"""Taking what a slow iterator has yielded so far, without waiting for the rest."""

import threading
from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

from olkcore.io.tables import options as limits

Item = TypeVar("Item")


class Arrivals(Generic[Item]):
    """Runs through ``items`` in a thread, at most one batch ahead of whoever takes them.

    A batch is full at ``most`` items, or when their ``size`` in characters reaches the limit.
    Only a thread can tell on every system whether a pipe has more to give.
    """

    def __init__(self, items: Iterable[Item], most: int, size: Callable[[Item], int]) -> None:
        self.was_full = False  # the batch last taken
        self._most = most
        self._batch: list[Item] = []
        self._size = 0
        self._has_ended = False
        self._error: Exception | None = None
        self._change = threading.Condition()
        threading.Thread(target=self._gather, args=(items, size), daemon=True).start()

    def __iter__(self) -> Iterator[Item]:
        while self.wait():
            yield from self.take()

    def wait(self) -> bool:
        """Wait for an item, or return False after the last. An error comes in its turn."""
        with self._change:
            self._change.wait_for(lambda: self._has_ended or self._batch)
            if self._error and not self._batch:
                raise self._error
            return bool(self._batch)

    def take(self, patience: float = 0.0) -> list[Item]:
        """Return the items that have come, after giving the batch some seconds to fill."""
        with self._change:
            self._change.wait_for(lambda: self._has_ended or self._is_full(), patience)
            self.was_full = self._is_full()
            batch = self._batch
            self._batch = []
            self._size = 0
            self._change.notify()
        return batch

    def _is_full(self) -> bool:
        return len(self._batch) >= self._most or self._size >= limits.BATCH_CHARACTERS

    def _gather(self, items: Iterable[Item], size: Callable[[Item], int]) -> None:
        try:
            for item in items:
                with self._change:
                    self._batch.append(item)
                    self._size += size(item)
                    if len(self._batch) == 1:
                        self._change.notify()
                    while self._is_full():
                        self._change.notify()
                        self._change.wait()
        except Exception as error:
            self._error = error
        with self._change:
            self._has_ended = True
            self._change.notify()
