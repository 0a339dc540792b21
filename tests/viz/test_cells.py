"""What the page's Python does with a chapter's cells, and with a reader's edits."""

import json

import pytest

from olkcore._base.feedback import MOST_PRINTED
from olkcore.viz._cells import Cells

SETUP = "from olkcore.viz import Slider, explore\ndata = [1, 2]\nprint('setting up')"
FIRST = "def draw(ax, a=1):\n    return f'{a * sum(data)}'\nexplore(draw, a=Slider(0, 2))"
SECOND = "data = [10]\n" + FIRST


@pytest.fixture
def ask():
    cells = Cells([SETUP, FIRST, SECOND])
    return lambda **request: json.loads(cells.answer(json.dumps(request)))


def test_each_cell_sees_the_names_as_they_were_when_it_ran(ask):
    assert ask(cell=2, settings=[2])["readout"] == "20.0"
    assert ask(cell=1, settings=[2])["readout"] == "6.0"


def test_an_edit_leaves_the_original_alone(ask):
    edit = "data.append(4)\nprint(data)\n" + FIRST
    assert ask(cell=1, settings=[1])["readout"] == "3.0"
    for _ in range(2):
        assert ask(cell=1, source=edit)["printed"] == "[1, 2, 4]\n"
    assert ask(cell=1, source=edit, settings=[1])["readout"] == "7.0"
    assert ask(cell=1, settings=[1])["readout"] == "3.0"


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("x = 1\nx = (", 2, "Line 2: SyntaxError: '(' was never closed"),
        (FIRST.replace("sum", "summ"), 2, "Line 2: NameError: name 'summ' is not defined"),
        (FIRST.replace("0, 2", "2, 0"), 3, "Line 3: ValueError: high must be"),
        ("import sys\nsys.exit()", 2, "Line 2: SystemExit"),
        ("def f():\n    f()\nf()", 2, "Line 2: RecursionError"),
        ("x = 1", None, "ValueError: The cell ran, but did not call explore"),
    ],
)
def test_a_mistake_is_answered_with_its_line(ask, source, line, message):
    answer = ask(cell=1, source=source)
    assert answer["error"].startswith(message)
    assert answer["line"] == line


def test_a_flood_of_print_is_cut_short(ask):
    assert len(ask(cell=1, source="print('x' * 10**6)")["printed"]) == MOST_PRINTED
