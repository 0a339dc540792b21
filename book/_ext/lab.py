"""Give the reader the book's notebooks, and open JupyterLab on their contents page.

The arguments are the built notebooks' folder, the reader's folder, and any options for JupyterLab.
"""

import hashlib
import json
import os
import sys
from pathlib import Path

import nbformat

#: In the reader's folder: the digest of every notebook that was ever put there, one a line.
RECORD = ".originals"

#: JupyterLab's defaults here; the reader's own settings win. They turn off its news, and have it
#: lay out every cell, without which a link can scroll past its target.
DEFAULTS = Path(__file__).resolve().parent / "jupyter"


def digest(path: Path) -> str | None:
    """Hash all of a notebook but what JupyterLab changes on merely opening it."""
    try:
        notebook = nbformat.read(path, 4)
        notebook.metadata.pop("language_info", None)
        notebook.metadata.kernelspec.pop("display_name", None)
    except Exception:  # whatever the file has become, it is not one of ours
        return None
    text = json.dumps(notebook, sort_keys=True)
    return f"{hashlib.sha256(text.encode()).hexdigest()} {path.name}"


def hand_out(built: Path, folder: Path) -> list[str]:
    """Copy each notebook, unless the reader has changed it. Return the names of those that stay."""
    folder.mkdir(parents=True, exist_ok=True)
    record = folder / RECORD
    record.touch()
    originals = set(record.read_text(encoding="utf-8").splitlines())
    newest = {path: digest(path) for path in sorted(built.glob("*.ipynb"))}
    originals.update(filter(None, newest.values()))
    record.write_text("\n".join(sorted(originals)), encoding="utf-8")

    changed = []
    for path in newest:
        theirs = folder / path.name
        found = digest(theirs)
        if theirs.exists() and found not in originals:
            changed.append(path.name)
        elif found != newest[path]:
            copy(path, theirs)
    return changed


def copy(source: Path, target: Path) -> None:
    """All or nothing, since half a notebook would pass for a changed one."""
    partial = target.with_name(f".{target.name}.partial")
    partial.write_bytes(source.read_bytes())
    partial.replace(target)


def main(built: str, folder: str, *options: str) -> None:
    changed = hand_out(Path(built), Path(folder))
    print(f"Your notebooks are in {Path(folder).resolve()}.")
    if changed:
        print(f"You have changed or run these, so they are left as they are: {', '.join(changed)}.")
        print("For a fresh copy of one, rename or delete it, and run `make lab` again.")
    sys.stdout.flush()
    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}"]
    command += ["--LabApp.default_url=/lab/tree/contents.ipynb", *options]
    folders = filter(None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(DEFAULTS)])
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(folders)
    os.execv(sys.executable, command)


if __name__ == "__main__":
    main(*sys.argv[1:])
