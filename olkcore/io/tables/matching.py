"""Finding columns: those that the user names, and those that a saved model needs."""

import re
from collections.abc import Sequence

from olkcore._base.wording import counted, listed, quote
from olkcore.io.tables.account import Account, TableError
from olkcore.io.tables.encoding import Encoding
from olkcore.io.tables.layout import Layout
from olkcore.io.tables.options import Options


def choose_columns(layout: Layout, options: Options) -> tuple[list[int], int]:
    """Return the places of a first file's input columns, and that of its target."""
    label = layout.used - 1
    if options.target is not None:
        label = _find(layout, options.target, "target")
    dropped = find_all(layout, options.drop, "drop")
    if label in dropped:
        problem = f"{quote(layout.names[label])} is the target."
        raise TableError(None, problem, "So {drop} cannot take it.")
    if layout.has_row_names and 0 not in find_all(layout, options.text, "text"):
        dropped.append(0)
    places = sorted(set(range(layout.width)) - {label, *dropped})
    seen: dict[str, int] = {}
    for j in sorted([label, *places]):
        if seen.setdefault(layout.names[j], j) != j:
            raise _duplicate(layout, seen[layout.names[j]], j)
    return places, label


def match_columns(
    layout: Layout, options: Options, like: Encoding, account: Account
) -> tuple[list[int], int | None]:
    """Return the places of a model's input columns in a later file, and of its target if any."""
    if layout.header and like.header:
        places, label = _match_names(layout, like)
    else:
        places, label = _match_positions(layout, like)
        if layout.header or like.header:
            lacking = "the model's file" if layout.header else "this file"
            account.warn(f"Columns are matched by position: {lacking} had no header.")
    name = like.target and like.target.name
    if options.target and (options.target != name or label is None):
        label = _find(layout, options.target, "target")

    numeric = {j for j, column in zip(places, like.inputs, strict=True) if column.kind == "number"}
    changed = {label, *find_all(layout, options.drop, "drop")}
    changed |= numeric.intersection(find_all(layout, options.text, "text"))
    if names := [layout.names[j] for j in places if j in changed]:
        problem = f"The model reads {listed(names)} as it did when first fitted."
        raise TableError(None, problem, "{target}, {drop} and {text} cannot change that.")
    if label is None and options.learning:
        column = f"the column {quote(name)}" if name else "a column"
        problem = f"The labels are needed too. Add {column},"
        raise TableError(layout.start, problem, "or name it with {target}.")
    return places, label


def find_all(layout: Layout, names: Sequence[str], option: str) -> list[int]:
    """Find the columns that an option gives. An entry that is no name may be a list with commas."""
    lists = [[name] if name in layout.names else name.split(",") for name in names]
    return sorted({_find(layout, name, option) for names in lists for name in names})


def _find(layout: Layout, name: str, option: str) -> int:
    place = _by_name(layout, name.strip())
    if place is not None:
        return place
    if re.fullmatch(r"-?[1-9][0-9]{0,8}", name) and -layout.used <= int(name) <= layout.width:
        return int(name) - 1 if int(name) > 0 else layout.used + int(name)
    problem = f"There is no column {quote(name)}."
    remedy = "Correct {" + option + "}."
    if layout.header:
        problem += f" The columns are {listed(layout.names, 20)}."
    else:
        problem += f" No header was found, so give a position from 1 to {layout.width}."
        remedy = "Correct {" + option + "}, or pass {header=True}."
    raise TableError(layout.start, problem, remedy)


def _by_name(layout: Layout, name: str) -> int | None:
    """Return the place of a column. Letter case counts only where it tells columns apart."""

    def plain(name: str) -> str:
        return re.sub(r"[\s_]+", " ", name.casefold().lstrip("# ") or name)

    places = [j for j, other in enumerate(layout.names) if other == name]
    places = places or [j for j, other in enumerate(layout.names) if plain(other) == plain(name)]
    if len(places) > 1:
        raise _duplicate(layout, places[0], places[1])
    return places[0] if places else None


def _duplicate(layout: Layout, first: int, second: int) -> TableError:
    name = quote(layout.names[second])
    problem = f"Columns {first + 1} and {second + 1} have the duplicate name {name}."
    return TableError(layout.start, problem, "Rename one, or give its position to {drop}.")


def _match_names(layout: Layout, like: Encoding) -> tuple[list[int], int | None]:
    exact = {name: j for j, name in enumerate(layout.names)}
    if len(exact) < layout.width:
        exact = {}  # _by_name refuses a duplicate, if it is a column that matters
    needed = [column.name for column in like.inputs]
    places = [exact[name] if name in exact else _by_name(layout, name) for name in needed]
    lacking = [
        name
        for name, place in zip(needed, places, strict=True)
        if place is None or (name not in exact and places.count(place) > 1)
    ]
    if lacking:
        columns = "columns" if len(lacking) > 1 else "column"
        raise TableError(
            layout.start,
            f"The model needs the {columns} {listed(lacking)}, and this file has "
            f"{listed(layout.names, 20)}.",
            "If those are no names, pass {header=False}." if lacking == needed else "",
        )
    label = _by_name(layout, like.target.name) if like.target else None
    return [j for j in places if j is not None], None if label in places else label


def _match_positions(layout: Layout, like: Encoding) -> tuple[list[int], int | None]:
    first = 1 if layout.has_row_names and like.columns[0].kind != "ignored" else 0
    for width in layout.width, layout.used:
        for shape in like.shapes:
            if first + len(shape) == width:
                kinds = list(enumerate((column.kind for column in shape), first))
                places = [j for j, kind in kinds if kind in ("number", "text")]
                return places, next((j for j, kind in kinds if kind == "target"), None)
    raise TableError(
        layout.start,
        f"There are {counted(layout.width - first, 'column')}, but the model takes "
        f"{len(like.shapes[1])}, or {len(like.columns)} with the target. Without a header on both "
        "sides, only position can match them.",
    )
