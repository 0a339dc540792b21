"""A change that was reported is on disk, whatever else is running."""

import os
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from olkcore import load, save
from olkcore._base.files import locked

ROWS = [f"{x:.4f},{int(x > 0)}\n" for x in np.random.default_rng(0).normal(size=40)]
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs signals, owners and modes")


@pytest.fixture(autouse=True)
def model(olk):
    for name, rows in ("all", ROWS), ("one", ROWS[:1]), ("two", ROWS[1:3]):
        Path(f"{name}.csv").write_text("a,y\n" + "".join(rows))
    olk("fit all.csv --model gibbs --set n_components=8 -o m.olk")


def start(command, prelude="pass"):
    script = f"{prelude}\nfrom olkcore.cli import main; main()"
    return subprocess.Popen(
        [sys.executable, "-c", script, *command.split()],
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a runner may ignore it
    )


def hidden_files():
    return sorted(path.name for path in Path().glob(".*"))


@posix_only
def test_commands_take_turns_and_no_change_is_lost():
    os.symlink("m.olk", "link.olk")
    commands = ["forget m.olk one.csv", "forget link.olk two.csv", "fit all.csv --resume m.olk"]
    with locked("m.olk"):
        jobs = [start(command) for command in commands]
        assert all("Waiting" in job.stderr.readline() for job in jobs)
    said = [job.communicate()[1] for job in jobs]
    assert [job.returncode for job in jobs] == [0, 0, 0], said
    assert load("m.olk").n_samples_ == 40 - 1 - 2 + 40
    assert hidden_files() == []


def test_save_waits_for_a_command():
    saver = threading.Thread(target=save, args=(load("m.olk"), "new.olk"))
    with locked("new.olk"):
        saver.start()
        saver.join(0.3)
        assert not Path("new.olk").exists()
    saver.join()
    assert Path("new.olk").read_bytes() == Path("m.olk").read_bytes()


def test_a_model_that_was_replaced_meanwhile_is_not_overwritten(olk, monkeypatch):
    olk("forget m.olk two.csv -o other.olk")
    monkeypatch.setattr(
        "olkcore.cli.forget._warn_of_traces", lambda *_: os.replace("other.olk", "m.olk")
    )
    assert "Another program changed m.olk" in olk("forget m.olk one.csv", status=1).stderr
    assert load("m.olk").n_samples_ == 38


INTERRUPT = """
import os, signal, {module}
original = {module}.{name}
def interrupted(*arguments, **options):
    result = original(*arguments, **options)
    os.kill(os.getpid(), signal.SIGINT)
    return result
{module}.{name} = interrupted
"""


@posix_only
@pytest.mark.parametrize(
    ("moment", "status", "word", "n_rows"),
    [("olkcore.io.models.load", 130, "Interrupted", 40), ("os.fsync", 0, "Forgot 1 row", 39)],
)
def test_after_ctrl_c_the_message_matches_the_file(moment, status, word, n_rows):
    module, _, name = moment.rpartition(".")
    job = start("forget m.olk one.csv", INTERRUPT.format(module=module, name=name))
    assert word in job.communicate()[1]
    assert job.returncode == status
    assert load("m.olk").n_samples_ == n_rows
    assert hidden_files() == []


@posix_only
@pytest.mark.parametrize(
    "command", ["forget m.olk one.csv -o kept", "predict m.olk one.csv -o kept"]
)
def test_owner_group_and_mode_survive(command, olk):
    path = Path("kept")
    path.touch()
    if os.geteuid() == 0:
        os.chown(path, 1234, 4321)
    else:
        os.chown(path, -1, max(os.getgroups(), default=-1))
    path.chmod(0o640)
    old = path.stat()
    olk(command)
    new = path.stat()
    assert (new.st_uid, new.st_gid, new.st_mode) == (old.st_uid, old.st_gid, old.st_mode)
    assert new.st_size > 0
