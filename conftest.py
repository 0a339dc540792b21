"""Settings that the tests and the notebooks' kernels inherit, and the wheel that they try."""

import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path

import pytest

os.environ["OLK_EXPLORE"] = "check"
for variable in "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS":  # the test workers fill the cores
    os.environ.setdefault(variable, "1")

# A shell starts background jobs with Ctrl-C ignored, and the tests of Ctrl-C need it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def wheel(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """Build an sdist, and from that the wheel."""
    root = Path(__file__).parent
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    shutil.copytree(root / "olkcore", source / "olkcore")
    for name in "pyproject.toml", "README.md", "LICENSE":
        shutil.copy(root / name, source)
    subprocess.run([sys.executable, "-m", "build", "--outdir", folder, source], check=True)
    shutil.rmtree(source)
    return next(folder.glob("*.whl"))
