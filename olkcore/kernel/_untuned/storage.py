"""The learner as a flat dictionary of arrays, which is the form that is saved."""

from typing import Any

import numpy as np

from olkcore._base.online import State
from olkcore.kernel._untuned import vote
from olkcore.kernel._untuned.columns import Columns
from olkcore.kernel._untuned.expert import Expert
from olkcore.kernel._untuned.learner import Learner, sample_size
from olkcore.kernel._untuned.sample import Sample

_PARTS: dict[str, Any] = {"columns": Columns, "plain": Expert, "scaled": Expert, "sample": Sample}
_KEYS = {name: [f"{name}_{field}" for field in part._fields] for name, part in _PARTS.items()}


def pack(learner: Learner) -> State:
    """Return the learner's arrays by name."""
    state: State = {}
    for name, value in learner._asdict().items():
        state.update(zip(_KEYS[name], value, strict=True) if name in _KEYS else {name: value})
    return state


def unpack(state: State) -> Learner:
    """Return the learner whose arrays are in ``state``, without copying them."""
    return Learner._make(
        _PARTS[name](*[state[key] for key in _KEYS[name]]) if name in _KEYS else state[name]
        for name in Learner._fields
    )


def check(state: State, blank: State, n_components: int) -> None:
    """Raise ValueError unless ``state`` could have grown from ``blank``."""
    d = len(blank["columns_medians"])
    classes = len(blank["sample_totals"])
    flagged = state["columns_flagged"].size
    n = state["sample_labels"].size
    m = min(len(state["plain_landmarks"]), n_components)
    shapes: dict[str, tuple[int, ...]] = {
        "columns_flagged": (flagged,),
        "relevance": (d + flagged,),
    }
    for expert in "plain", "scaled":
        shapes[f"{expert}_scales"] = (d + flagged,)
        shapes[f"{expert}_landmarks"] = m, d + flagged
        shapes[f"{expert}_normal"] = m + 1, m + 1
        shapes[f"{expert}_moments"] = shapes[f"{expert}_coef"] = m + 1, classes
    for key in _KEYS["sample"]:
        if not blank[key].size:
            shapes[key] = min(n, sample_size(n_components)), *blank[key].shape[1:]
    for key, array in blank.items():
        found = state[key]
        shape = shapes.get(key, array.shape)
        if (found.shape, found.dtype) != (shape, array.dtype):
            raise ValueError(
                f"{key} is {found.dtype} of shape {found.shape}, not {array.dtype} of shape {shape}"
            )
    ranges = {
        "columns_flagged": (0, d - 1),
        "sample_labels": (0, classes - 1),
        "waiting_labels": (0, classes - 1),
        "previous": (-1, classes - 1),
        "n_waiting": (0, min(len(state["waiting_labels"]) - 1, int(state["n_rows"]))),
        "votes": (vote.LEAST.min(), np.finfo(float).max),
    }
    for key, (low, high) in ranges.items():
        if not np.all((low <= state[key]) & (state[key] <= high)):
            raise ValueError(f"{key} has a value outside the range from {low:g} to {high:g}")
