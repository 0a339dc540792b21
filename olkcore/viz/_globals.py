"""Keeps a notebook's figure true to its own cell while later cells reuse the same names."""

import functools
import threading
from collections.abc import Callable
from types import FunctionType
from typing import Any


def keep_globals(draw: Callable[..., Any]) -> Callable[..., Any]:
    """Return ``draw`` as it is now, even after later cells have rebound the names that it reads."""
    live = getattr(draw, "__globals__", {})
    kept = dict(live)

    def moved(value: Any) -> Any:
        memoised = hasattr(type(value), "cache_info")
        function = value.__wrapped__ if memoised else value
        if not isinstance(function, FunctionType) or function.__globals__ is not live:
            return value
        copy = FunctionType(
            function.__code__, kept, None, function.__defaults__, function.__closure__
        )
        copy.__kwdefaults__ = function.__kwdefaults__
        return functools.lru_cache(**value.cache_parameters())(copy) if memoised else copy

    then = {name: value for name, value in live.items() if not name.startswith("_")}
    kept.update({name: moved(value) for name, value in kept.items()})
    preserved = moved(draw)

    def call(*axes: Any, **values: Any) -> Any:
        # The original shares its memoised fits with other cells, so it serves while it can.
        # It cannot in another thread, where a running cell may rebind a name in mid-frame.
        is_alone = threading.current_thread() is threading.main_thread()
        unchanged = is_alone and all(live.get(name) is value for name, value in then.items())
        return (draw if unchanged else preserved)(*axes, **values)

    return call
