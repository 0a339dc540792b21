"""Reading a file that a test spells out."""

import io

import pytest

from olkcore import read_table


@pytest.fixture
def read():
    def run(content, *arguments, **options):
        data = content if isinstance(content, bytes) else content.encode()
        return read_table(io.BytesIO(data), *arguments, **options)

    return run
