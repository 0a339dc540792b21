"""The package's layers: what each may import, and that no folder touches another's privates."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

from book._ext.runtime import LAYER_1

ROOT = Path(__file__).parents[1]
#: These need matplotlib or anywidget. A page never imports them.
NEED_MORE = {"curve", "picture", "style", "_still", "_widgets"}
PARTS = {"linear", "kernel", "robust", "gibbs"}
PLAIN = {"theory", "scratch", "baselines"}
#: From the bottom up. A module imports from its own folder, and from the ranks below its own.
RANKS = [
    {"_base"},
    {"datasets"},
    {"linear"},
    {"kernel"},
    {"robust", "gibbs"},
    {"io", "stream", "distributed", "viz", "labs"},
    {"cli"},
]
RANK = {folder: rank for rank, folders in enumerate(RANKS) for folder in folders}
#: The names of a named tuple's methods, and of the folder that every other builds on.
NOT_PRIVATE = {"_replace", "_asdict", "_make", "_fields", "_base"}
#: Private names of other packages, which offer no other way.
NOT_OURS = {"os._exit", "compiled._cache", "random_state._bit_generator"}
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts): ast.parse(path.read_text("utf-8"))
    for path in ROOT.glob("olkcore/**/*.py")
    if path != ROOT / "olkcore" / "__init__.py"
}


def folder_of(module):
    """Return the folder, counting the two halves of ``io`` apart."""
    names = module.split(".")
    return ".".join(names[1:3]) if names[1:3] in (["io", "tables"], ["io", "models"]) else names[1]


def is_private(name):
    return name.startswith("_") and not name.endswith("__") and name not in NOT_PRIVATE


def imports(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert node.level == 0, "imports are absolute"
            yield from (f"{node.module}.{alias.name}" for alias in node.names)


def foreign_imports(module, tree):
    ours = [name for name in imports(tree) if name.startswith("olkcore.")]
    ours = [name for name in ours if name != "olkcore.__version__"]
    return [name for name in ours if folder_of(name) != folder_of(module)]


def wrong_imports(module, tree):
    """Yield what is imported from above, from beside, or from behind another folder's front."""
    here = module.split(".")[1]
    for name in foreign_imports(module, tree):
        _, there, *rest = name.split(".")
        is_below = there == here or RANK[there] < RANK[here]
        is_inside = folder_of(name).startswith("io.") and len(rest) > 2
        if not is_below or is_inside or any(map(is_private, rest)):
            yield name


def defined_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef):
            yield node.name
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            yield node.id
        elif is_own(node) and isinstance(node.ctx, ast.Store):
            yield node.attr


def is_own(node):
    return isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("self", "cls", "super()")


def foreign_privates(module, tree):
    """Yield the private members of other objects that the module's own folder does not define.

    An estimator's folder also has those that it inherits from ``_base``.
    """
    own = {folder_of(module)}
    if own <= PARTS:
        own.add("_base")
    neighbours = [other for name, other in SOURCES.items() if folder_of(name) in own]
    defined = {name for other in neighbours for name in defined_names(other)}
    for node in ast.walk(tree):
        name = ""
        if isinstance(node, ast.Attribute) and not is_own(node):
            name = "" if ast.unparse(node) in NOT_OURS else node.attr
        elif isinstance(node, ast.Call) and ast.unparse(node.func).endswith("attr"):
            name = getattr(node.args[1], "value", "")
        if is_private(str(name)) and name not in defined:
            yield name


@pytest.mark.parametrize("check", [wrong_imports, foreign_privates])
def test_every_module_keeps_to_its_layer(check):
    found = {module: sorted(set(check(module, tree))) for module, tree in SOURCES.items()}
    assert {module: names for module, names in found.items() if names} == {}


@pytest.mark.parametrize(
    ("module", "code", "check"),
    [
        ("olkcore._base.new", "def f(): from olkcore.io import models", wrong_imports),
        ("olkcore.robust.new", "import olkcore.gibbs.theory", wrong_imports),
        ("olkcore.cli.new", "from olkcore.gibbs._state import State", wrong_imports),
        ("olkcore.cli.new", "from olkcore.io.tables.cells import clean", wrong_imports),
        ("olkcore.cli.new", "model._commit()", foreign_privates),
        ("olkcore.distributed", "getattr(model, '_state')", foreign_privates),
    ],
)
def test_a_breach_is_noticed(module, code, check):
    assert list(check(module, ast.parse(code)))


def test_layer_1_imports_only_numpy_and_itself():
    paths = [path for pattern in LAYER_1 for path in ROOT.glob(f"olkcore/{pattern}")]
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in paths
        if path.stem not in NEED_MORE
    }
    for part in PARTS:
        assert {f"olkcore.{part}.{name}" for name in PLAIN} <= modules
    script = f"import sys, numpy.random; old = set(sys.modules); import {', '.join(modules)}\n"
    script += "print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    known = {*sys.stdlib_module_names, "numpy"}
    assert {name for name in loaded if name.partition(".")[0] not in known} == modules
