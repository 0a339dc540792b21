"""The learner as a flat dictionary of arrays, which is the form that is saved."""

from typing import Any

import numpy as np

from olkcore._base.online import State
from olkcore.kernel._untuned import vote
from olkcore.kernel._untuned.columns import Columns
from olkcore.kernel._untuned.expert import Expert
from olkcore.kernel._untuned.forest import Forest
from olkcore.kernel._untuned.learner import Learner
from olkcore.kernel._untuned.review import Kernels
from olkcore.kernel._untuned.sample import Sample
from olkcore.kernel._untuned.sizes import Sizes, floor_power

#: The fields that are named tuples themselves.
_PARTS: dict[str, Any] = {
    "kernels": Kernels,
    "columns": Columns,
    "plain": Expert,
    "scaled": Expert,
    "forest": Forest,
    "sample": Sample,
}


def pack(part: Any, prefix: str = "") -> State:
    """Return the arrays of a learner, or of a part of one, by name."""
    state: State = {}
    for name, value in part._asdict().items():
        if prefix or name not in _PARTS:
            state[prefix + name] = value
        else:
            state |= pack(value, _prefix(name))
    return state


def unpack(state: State, kind: Any = Learner, prefix: str = "") -> Any:
    """Return the learner whose arrays are in ``state``, without copying them."""
    fields = []
    for name in kind._fields:
        if prefix or name not in _PARTS:
            fields.append(state[prefix + name])
        else:
            fields.append(unpack(state, _PARTS[name], _prefix(name)))
    return kind._make(fields)


def _prefix(name: str) -> str:
    return "" if name == "kernels" else f"{name}_"


def add_forest(state: State) -> State:
    """Bring up to date the state of format version 1, which has the two kernel experts alone.

    A forest of no trees changes no prediction. The first block that is learnt brings a review.
    """
    n_classes = len(state["sample_totals"])
    changes = pack(Forest.blank(0, 1, n_classes), "forest_")
    for key in "sample_opinions", "waiting_opinions":
        plain, scaled, previous = np.moveaxis(state[key], 2, 0)
        changes[key] = vote.gather(plain, scaled, np.zeros_like(plain))
        changes[key][..., vote.PREVIOUS] = previous
    for key in "sample_boosts", "sample_priorities", "sample_threshold":
        changes[key] = np.array(state[key] / 4)  # as for rows of middling hardness; shares stay
    changes["votes"] = np.append(state["votes"], vote.LEAST[vote.FOREST])
    changes["previous"] = state["previous"].reshape(1)
    changes["reviewed_mix"] = np.zeros(n_classes)
    return state | changes


def check(state: State, blank: State, sizes: Sizes) -> None:
    """Raise ValueError unless ``state`` could have grown from ``blank``."""
    n_features = len(blank["columns_medians"])
    n_classes = len(blank["sample_totals"])
    shapes = _grown_shapes(state, blank, sizes)
    for key, array in blank.items():
        found = state[key]
        shape = shapes.get(key, array.shape)
        if (found.shape, found.dtype) != (shape, array.dtype):
            raise ValueError(
                f"{key} is {found.dtype} of shape {found.shape}, not {array.dtype} of shape {shape}"
            )
    ranges = {
        "columns_flagged": (0, n_features - 1),
        "forest_columns": (0, n_features - 1),
        "sample_labels": (0, n_classes - 1),
        "waiting_labels": (0, n_classes - 1),
        "previous": (-1, n_classes - 1),
        "n_waiting": (0, min(sizes.largest_block - 1, int(state["n_rows"]))),
        "votes": (vote.LEAST.min(), np.finfo(float).max),
    }
    for key, (low, high) in ranges.items():
        if not np.all((low <= state[key]) & (state[key] <= high)):
            raise ValueError(f"{key} has a value outside the range from {low:g} to {high:g}")


def _grown_shapes(state: State, blank: State, sizes: Sizes) -> dict[str, tuple[int, ...]]:
    """Return the shapes that the arrays which grow must have, to agree with one another."""
    n_classes = len(blank["sample_totals"])
    n_flagged = state["columns_flagged"].size
    width = len(blank["columns_medians"]) + n_flagged
    shapes: dict[str, tuple[int, ...]] = {
        "columns_flagged": (n_flagged,),
        "relevance": (width,),
        "previous": (max(1, state["previous"].size),),
    }
    for expert in "plain", "scaled":
        n_landmarks = min(len(state[f"{expert}_landmarks"]), sizes.n_components)
        shapes[f"{expert}_scales"] = (width,)
        shapes[f"{expert}_landmarks"] = n_landmarks, width
        shapes[f"{expert}_normal"] = n_landmarks + 1, n_landmarks + 1
        shapes[f"{expert}_moments"] = shapes[f"{expert}_coef"] = n_landmarks + 1, n_classes
    n_trees = len(state["forest_columns"])
    n_leaves = floor_power(state["forest_columns"].shape[-1])
    shapes["forest_columns"] = shapes["forest_cuts"] = n_trees, n_leaves
    shapes["forest_values"] = shapes["forest_curvatures"] = n_trees, n_leaves, n_classes
    n_sampled = min(state["sample_labels"].size, sizes.sample)
    for field in Sample._fields:
        empty = blank[f"sample_{field}"]
        if not empty.size:
            shapes[f"sample_{field}"] = n_sampled, *empty.shape[1:]
    return shapes
