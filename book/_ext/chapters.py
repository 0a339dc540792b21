"""Run chapters side by side, one kernel a core.

As a script, it re-runs the notebooks named (or all of them) and stores their text outputs
for nbval to compare against.
"""

import os
import sys
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor, as_completed
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode

BOOK = Path(__file__).parents[1]
ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
KERNEL = {"name": "python3", "display_name": "Python 3", "language": "python"}


def live_cells(notebook: NotebookNode) -> list[NotebookNode]:
    """Return the cells that the page runs."""
    return [cell for cell in notebook.cells if "live" in cell.metadata.get("tags", [])]


def run(path: Path, environment: Mapping[str, str]) -> tuple[NotebookNode, float]:
    """Return the executed notebook and the seconds that it took."""
    began, notebook = time.perf_counter(), nbformat.read(path, 4)
    client = NotebookClient(
        notebook,
        kernel_name="python3",
        timeout=900,
        startup_timeout=180,
        record_timing=False,
        coalesce_streams=True,
        extra_arguments=["--log-level=ERROR"],
        resources={"metadata": {"path": str(path.parent)}},
    )
    try:
        client.execute(env={**os.environ, **ONE_THREAD, **environment})
    except Exception as error:
        error.add_note(f"while running {path.name}")
        raise
    return notebook, time.perf_counter() - began


def run_all(jobs: Mapping[Path, Mapping[str, str]]) -> Iterator[tuple[Path, NotebookNode]]:
    """Run each notebook with its environment variables, reporting each as it ends."""
    workers = min(os.cpu_count() or 1, 8)
    print(f"Running {len(jobs)} notebooks, {workers} at a time", flush=True)
    pool = ThreadPoolExecutor(workers)
    try:
        paths = {pool.submit(run, path, environment): path for path, environment in jobs.items()}
        for done, future in enumerate(as_completed(paths), 1):
            notebook, seconds = future.result()
            print(f"  [{done}/{len(jobs)}] {paths[future].name}, {seconds:.0f} s", flush=True)
            yield paths[future], notebook
    finally:
        pool.shutdown(cancel_futures=True)


def refresh(paths: list[Path]) -> None:
    """Store the notebooks' text outputs. Pictures and widget state would only bloat the history."""
    for path, notebook in run_all({path: {"OLK_EXPLORE": "check"} for path in paths}):
        notebook.metadata = {"kernelspec": KERNEL, "language_info": {"name": "python"}}
        for cell in notebook.cells:
            for output in cell.get("outputs", []):
                if "data" in output:
                    output.data = {k: v for k, v in output.data.items() if k.startswith("text/")}
                    output.metadata = {}
        nbformat.write(notebook, path)


if __name__ == "__main__":
    refresh([Path(name) for name in sys.argv[1:]] or sorted(BOOK.glob("*.ipynb")))
