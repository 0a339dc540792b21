"""The package as a new user meets it: what it imports, its wheel, and the README's examples."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import olkcore

ROOT = Path(__file__).parents[1]
README = (ROOT / "README.md").read_text()


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def test_the_public_names_import_no_optional_package():
    script = "import sys; from olkcore import *; print(*sys.modules)"
    loaded = set(run(sys.executable, "-c", script).split())
    assert "olkcore.gibbs" in loaded
    assert not loaded & {"matplotlib", "ipywidgets", "IPython", "river", "dask", "distributed"}


@pytest.mark.parametrize(
    ("extra", "call"),
    [
        ("river", lambda: olkcore.as_river(olkcore.PAClassifier())),
        ("dask", lambda: olkcore.fit_dask(olkcore.PAClassifier(), None, None)),
    ],
)
def test_a_missing_extra_is_named(extra, call, monkeypatch):
    monkeypatch.setitem(sys.modules, extra, None)
    with pytest.raises(ImportError, match=rf'pip install "\.\[{extra}\]"'):
        call()


def test_the_reference_lists_every_public_name():
    listed = re.findall(r":: olkcore\.(\w+)$", (ROOT / "book" / "api.md").read_text(), re.M)
    assert set(olkcore.__all__) <= set(listed)


@pytest.mark.slow
def test_the_readme_runs_on_the_wheel_in_an_empty_environment(wheel, tmp_path):
    scripts = tmp_path / "venv" / "bin"
    run(sys.executable, "-m", "venv", scripts.parent)
    run(scripts / "pip", "install", "--no-compile", wheel)

    outside = {"cwd": tmp_path, "env": os.environ | {"PATH": f"{scripts}:/usr/bin:/bin"}}
    examples = re.findall(r"```python\n(.*?)```", README, re.S)
    promised = [line for example in examples for line in re.findall(r"print.*# (.*)", example)]
    assert promised
    assert run(scripts / "python", "-c", "".join(examples), **outside).splitlines() == promised
    commands = re.findall(r"^olk .*", README, re.M)
    assert commands
    assert run("sh", "-ec", "\n".join(commands), **outside)
