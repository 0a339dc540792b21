"""Every reader's notebook runs alone, on the wheel and on no more than it says to install."""

import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import nbformat
import pytest

from benchmarks.browsing import COPIES, NOTEBOOKS, ROOT

pytestmark = pytest.mark.slow

WIDGET = "application/vnd.jupyter.widget-view+json"


def pip_install(scripts, *packages):
    pins = re.findall(r"^([\w-]+)\S*(==\S+)", (ROOT / "requirements.txt").read_text(), re.M)
    constraints = scripts.parent / "constraints.txt"
    constraints.write_text("\n".join(name + version for name, version in pins))
    command = [scripts / "pip", "install", "--quiet", "--constraint", constraints, *packages]
    subprocess.run(command, check=True)


def extras_of(notebook):
    return re.search(r'pip install "\.(\[.*?\])"', notebook.cells[0].source)[1]


def with_solutions(notebook):
    """Paste each solution's code, and what it should print, into the room left for it."""
    for room, fold in zip(notebook.cells, notebook.cells[1:], strict=False):
        if room.source == "# Room for your own solution.":
            solution = fold.source.partition("</details>")[0]
            room.source = "\n".join(re.findall(r"```python\n(.*?)```", solution, re.S))
            text = "".join(re.findall(r"```text\n(.*?)```", solution, re.S))
            room.outputs = [nbformat.v4.new_output("stream", text=text)]
    return notebook


def run_alone(notebook, folder, scripts):
    folder.mkdir()
    path = folder / "copy.ipynb"
    nbformat.write(notebook, path)
    environment = os.environ | {"PATH": f"{scripts}:/usr/bin:/bin"}
    for variable in "OLK_EXPLORE", "OLK_DATA", "PYTHONPATH":
        environment.pop(variable, None)
    command = [scripts / "jupyter", "execute", "--inplace", path]
    result = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    return nbformat.read(path, 4), result, sorted(os.listdir(folder))


@pytest.fixture(scope="module")
def runs(wheel, tmp_path_factory):
    """Run those that ask for the least first, while nothing more is installed."""
    home = tmp_path_factory.mktemp("elsewhere")
    scripts = home / "venv" / "bin"
    subprocess.run([sys.executable, "-m", "venv", scripts.parent], check=True)
    copies = {path.stem: with_solutions(nbformat.read(COPIES / path.name, 4)) for path in NOTEBOOKS}
    runs = {}
    for extras in sorted(set(map(extras_of, copies.values())), key=len):
        pip_install(scripts, f"{wheel}{extras}", "ipykernel", "nbclient")
        with ThreadPoolExecutor(min(os.cpu_count(), 8)) as pool:
            for name, copy in copies.items():
                if extras_of(copy) == extras:
                    runs[name] = copy, pool.submit(run_alone, copy, home / name, scripts)
    return runs


def printed(cell, stream):
    return "".join(output.text for output in cell.outputs if output.get("name") == stream).split()


def count(cell, form):
    return sum(form in output.get("data", {}) for output in cell.outputs)


@pytest.mark.parametrize("name", [path.stem for path in NOTEBOOKS])
def test_a_copy_runs_alone_and_shows_what_it_showed_before(runs, name):
    before, future = runs[name]
    after, result, files = future.result()
    assert result.returncode == 0, result.stderr
    assert files == ["copy.ipynb"]
    assert str(ROOT) not in json.dumps(before)
    for old, new in zip(before.cells, after.cells, strict=True):
        if old.cell_type != "code":
            continue
        if "step" in old.metadata.get("tags", []):  # a lab's starter, which comes unrun
            assert "is not written yet" in " ".join(printed(new, "stdout")), old.source
        else:
            assert printed(new, "stdout") == printed(old, "stdout"), old.source
        assert printed(new, "stderr") == [], old.source
        assert count(new, WIDGET) == count(new, "image/png") == count(old, "image/png")
