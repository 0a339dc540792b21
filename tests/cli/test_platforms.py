"""The ways of Windows consoles, pipes and shells, imitated on any system."""

import errno
import os
import subprocess
import sys
import types
from pathlib import Path

import click
import pytest

from olkcore import load
from olkcore.cli import main

TEXT = "wartość,y\n" + "".join(f"{i % 2 + i / 100},{('да', 'нет')[i % 2]}\n" for i in range(40))


@pytest.fixture(autouse=True)
def model(olk):
    Path("d.csv").write_text(TEXT, encoding="utf-8")
    olk("fit d.csv --model pa -o m.olk")


@pytest.mark.parametrize(
    ("command", "expected"),
    [("info m.olk", rb"\u0434\u0430"), ("predict m.olk -", "\nда\n".encode())],
)
def test_a_narrow_code_page_loses_nothing(command, expected):
    done = subprocess.run(
        [sys.executable, "-m", "olkcore.cli", *command.split()],
        input=TEXT.replace("\n", "\r\n").encode("utf-8-sig"),  # as PowerShell pipes it
        capture_output=True,
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
        check=True,
    )
    assert expected in done.stdout


def test_a_star_is_not_expanded_into_files(monkeypatch):
    Path("d.csv").write_text(TEXT + "*,да\n", encoding="utf-8")
    monkeypatch.setattr(click.core, "os", types.SimpleNamespace(**vars(os) | {"name": "nt"}))
    monkeypatch.setattr("olkcore.cli.console.take_over", lambda: None)
    monkeypatch.setattr(
        sys, "argv", ["olk", "fit", "d.csv", "--model", "pa", "-o", "n.olk", "--missing", "*"]
    )
    main(standalone_mode=False)
    assert load("n.olk").encoding_["missing"] == ["*"]


def test_a_tilde_is_the_home_folder(olk, monkeypatch):
    for name in "HOME", "USERPROFILE":
        monkeypatch.setenv(name, os.getcwd())
    assert "PAClassifier" in olk("info ~/m.olk").stdout


@pytest.mark.parametrize("code", [errno.EPIPE, errno.EINVAL])
def test_a_closed_pipe_ends_the_command_quietly(code, olk, monkeypatch):
    def closed(*_, **__):
        raise OSError(code, os.strerror(code))

    monkeypatch.setattr(click, "echo", closed)
    assert olk("predict m.olk d.csv", status=141).output == ""


@pytest.mark.parametrize(("command", "needed"), [("--help", set()), ("info m.olk", {"numpy"})])
def test_quick_commands_load_no_slow_library(command, needed, olk):
    olk("fit d.csv --model gibbs --set n_components=8 -o m.olk")
    script = (
        "import sys; from olkcore.cli import main; main(standalone_mode=False); print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script, *command.split()], text=True)
    assert {"numpy", "scipy", "sklearn", "pandas", "numba"} & set(loaded.split()) == needed
