"""Each lab's checks, on its solutions, its starters, and other answers that are right and wrong."""

import textwrap
from functools import cache
from pathlib import Path

import nbformat
import pytest

from book._ext.steps import read_step, set_steps
from olkcore.labs import Lab
from tests.labs.answers import RIGHT, WRONG

BOOK = Path(__file__).parents[2] / "book"
LABS = [path.stem.removeprefix("lab_") for path in sorted(BOOK.glob("lab_*.ipynb"))]


@cache
def source(lab):
    """Return the cell that sets a lab up, and its steps."""
    cells = [c for c in nbformat.read(BOOK / f"lab_{lab}.ipynb", 4).cells if c.cell_type == "code"]
    return cells[0].source, [read_step(c.source) for c in cells if "step" in c.metadata.tags]


def judge(lab, name, code):
    """Check some code as the answer to a step, after the solutions of the steps before it."""
    setup, steps = source(lab)
    place = [step.name for step in steps].index(name)
    names = {}
    exec("\n".join([setup, *(step.solution for step in steps[:place])]), names)
    exec(compile(code, "<answer>", "exec"), names)
    return names["lab"].judge(place + 1, names.get(name))


STEPS = [pytest.param(lab, s, id=f"{lab}-{s.name}") for lab in LABS for s in source(lab)[1]]


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_has_five_to_eight_steps_and_checks_them_in_order(lab):
    checks = [step.check for step in source(lab)[1]]
    assert 5 <= len(checks) <= 8
    assert checks == [f"lab.check({k}, {name})" for k, name in enumerate(WRONG[lab], 1)]


@pytest.mark.parametrize(("lab", "step"), STEPS)
def test_the_solution_passes_and_the_starter_does_not(lab, step):
    assert judge(lab, step.name, step.solution)["outcome"] == "passed"
    verdict = judge(lab, step.name, step.starter)
    assert verdict["outcome"] == "broken"
    assert verdict["advice"].startswith(f"{step.name} is not written yet.")


@pytest.mark.parametrize(("lab", "step"), STEPS)
def test_another_right_answer_passes(lab, step):
    body = textwrap.indent(RIGHT[lab][step.name], "    ")
    verdict = judge(lab, step.name, step.starter.replace("    raise NotImplementedError", body))
    assert verdict["outcome"] == "passed", verdict


@pytest.mark.parametrize(("lab", "step"), STEPS)
def test_each_wrong_answer_is_told_its_mistake_and_shown_an_input(lab, step):
    assert len(WRONG[lab][step.name]) >= 2
    for old, new, words in WRONG[lab][step.name]:
        assert old in step.solution
        verdict = judge(lab, step.name, step.solution.replace(old, new))
        assert verdict["outcome"] != "passed", new
        assert words in verdict["advice"], verdict
        given, expected, came_back = (
            line.split()[0] for line in verdict["evidence"].splitlines() if line[0] != " "
        )
        assert (given, expected) == ("Given", "Expected")
        assert came_back in ("Returned", "Raised")


@pytest.mark.parametrize(
    ("body", "outcome", "words"),
    [
        ("return 'none'", "broken", "real numbers"),
        ("return [w, 1]", "broken", "different lengths"),
        ("return w + 0j", "broken", "real numbers"),
        ("return w[:, None]", "broken", "shape (2, 1) where an array of shape (2,)"),
        ("return 1", "broken", "one number where"),
        ("return pa_step(w, x, y, C)", "broken", "RecursionError"),
        ("return w / 0", "wrong", "nan or inf"),
        ("return 3 * x / 25", "wrong", "3 times the right one"),
        ("return x / 24.99", "wrong", "go finer"),
        ("return w + 1", "wrong", "as much as 0.88"),
    ],
)
def test_an_answer_that_nobody_foresaw_still_gets_advice(body, outcome, words):
    verdict = judge("pam", "pa_step", f"def pa_step(w, x, y, C):\n    {body}")
    assert verdict["outcome"] == outcome
    assert words in verdict["advice"]


def test_an_error_is_placed_and_only_the_failing_call_prints():
    code = "def hinge(w, x, y):\n    print('y is', y)\n    assert y > 0\n    return 0.5"
    verdict = judge("pam", "hinge", code)
    assert verdict["line"] == 3
    assert verdict["evidence"].endswith("Raised    Line 3: AssertionError\nPrinted   y is -1")


def test_a_renamed_function_is_asked_for_by_name():
    assert "no function called hinge" in judge("pam", "hinge", "def loss(): pass")["advice"]


def test_an_answer_cannot_spoil_the_inputs_of_the_next_check():
    judge("pam", "hinge", "def hinge(w, x, y):\n    w[:] = x[:] = 0\n    return 1")
    assert judge("pam", "hinge", "def hinge(w, x, y):\n    return 1")["outcome"] == "wrong"


def test_ctrl_c_stops_a_check():
    with pytest.raises(KeyboardInterrupt):
        judge("pam", "hinge", "def hinge(w, x, y):\n    raise KeyboardInterrupt")


def test_a_notebook_is_pointed_to_an_earlier_step_that_fails(capsys):
    setup, (hinge, pa_step, *_) = source("pam")
    names = {}
    for first, words in (
        (hinge.starter, "Step 2 does not pass yet. hinge is not written yet."),
        (hinge.solution.replace("1 - y", "2 - y"), "The cause may lie in step 1"),
        (hinge.solution, "Step 2 passes."),
    ):
        exec("\n".join([setup, first, hinge.check, pa_step.solution, pa_step.check]), names)
        assert words in " ".join(capsys.readouterr().out.split())


def test_an_unknown_lab_or_step_is_refused():
    with pytest.raises(ValueError, match="one of 'pam', 'kernel', 'robust', 'gibbs', not 'svm'"):
        Lab("svm")
    with pytest.raises(ValueError, match=">= 1 and <= 7, not 0"):
        Lab("pam").check(0, print)


@pytest.mark.parametrize("lab", LABS)
def test_a_lab_that_is_handed_out_runs_to_its_end_and_its_figure_waits(lab, capsys):
    notebook = nbformat.read(BOOK / f"lab_{lab}.ipynb", 4)
    set_steps(notebook)
    names = {}
    for cell in notebook.cells:
        if "live" in cell.metadata.get("tags", []):
            exec(cell.source, names)
    assert "The figure is waiting" in capsys.readouterr().out


def test_a_step_of_another_form_stops_the_build():
    with pytest.raises(ValueError, match="one function with a docstring"):
        read_step("def f():\n    return 1\nlab.check(1, f)")
