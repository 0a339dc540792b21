"""Running the command in an empty folder."""

import csv
import io
import shlex

import pytest
from click.testing import CliRunner

from olkcore.cli import main


@pytest.fixture
def olk(tmp_path, monkeypatch):
    """Return a function that runs a command line, and requires an exit status."""
    monkeypatch.chdir(tmp_path)

    def run(command, status=0, **options):
        result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False, **options)
        assert result.exit_code == status, result.output
        return result

    return run


@pytest.fixture
def table(olk):
    """Return a function that runs a command line, and parses the CSV that it prints."""
    return lambda command: list(
        csv.DictReader(io.StringIO(olk(command).stdout_bytes.decode(), newline=""))
    )
