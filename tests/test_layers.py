"""What the page is given of the library must work with NumPy and nothing else."""

import subprocess
import sys
from pathlib import Path

from book._ext.runtime import LAYER_1

ROOT = Path(__file__).parents[1]
#: These need matplotlib or anywidget. A page never imports them.
NEED_MORE = {"curve", "picture", "style", "_still", "_widgets"}


def test_layer_1_imports_only_numpy_and_itself():
    paths = [path for pattern in LAYER_1 for path in ROOT.glob(f"olkcore/{pattern}")]
    modules = {
        ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__")
        for path in paths
        if path.stem not in NEED_MORE
    }
    for part in "linear", "kernel", "robust", "gibbs":
        assert {f"olkcore.{part}.{name}" for name in ("theory", "scratch", "baselines")} <= modules
    script = f"import sys; old = set(sys.modules); import {', '.join(modules)}\n"
    script += "print(*set(sys.modules) - old)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    known = {*sys.stdlib_module_names, "numpy"}
    assert {name for name in loaded if name.partition(".")[0] not in known} == modules
