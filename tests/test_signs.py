"""Every function of layer 1 that takes labels refuses any but ±1, whether or not it is new."""

import importlib
import inspect

import numpy as np
import pytest

from olkcore._base.checks import check_signs
from olkcore.kernel.scratch import learn_width
from olkcore.robust.scratch import plain_start

#: Their ``y`` is something else.
EXEMPT = {
    "robust.baselines.cccp",  # classes of any type, as for the estimators
    "gibbs.theory.gaussian_measure",  # from here on, real targets
    "gibbs.scratch.learn_sums",
    "gibbs.scratch.reweight_sums",
    "gibbs.scratch.forget_sums",
    "gibbs.scratch.learn_exactly",
    "gibbs.scratch.forget_exactly",
    "gibbs.baselines.sgd",
    "gibbs.baselines.sgd_covariance",
}


def functions_of_labels():
    found = {}
    for part in "linear", "kernel", "robust", "gibbs":
        for file in "theory", "scratch", "baselines":
            module = importlib.import_module(f"olkcore.{part}.{file}")
            for name, function in inspect.getmembers(module, inspect.isfunction):
                is_own = function.__module__ == module.__name__ and not name.startswith("_")
                if is_own and {"y", "label", "labels", "signs"} & set(parameters(function)):
                    found[f"{part}.{file}.{name}"] = function
    return found


def parameters(function):
    return inspect.signature(function).parameters


FUNCTIONS = functions_of_labels()
X = np.array([[2.0, 1], [-1, 1], [0.5, 1], [-3, 1]])
Y = np.array([1, -1, 1, -1])
K = X @ X.T
OMEGA = np.ones((1, 2))
#: A valid value for each parameter without a default. A new name needs one here.
ARGUMENTS = {
    **dict.fromkeys(["w", "x", "u", "p"], X[0]),
    **dict.fromkeys(["C", "rho", "nu", "nu_star", "eta", "eta_nu", "theta"], 0.5),
    **dict.fromkeys(["own", "moving", "fixed", "steps", "alpha"], np.ones(4)),
    **dict.fromkeys(["X", "P", "W", "scores"], X),
    **dict.fromkeys(["start", "point"], plain_start(K, Y, 0.5)),
    "K": K,
    "Omega": OMEGA,
    "d": 2,
    "inputs": [(np.arange(2), x) for x in X],
    "nus": [1.0, 2.0],
    "s": -1.0,
    "trace": learn_width(X, Y, OMEGA, 0.5, 0.5, 0.5)[2],
}


def call(name, y, **given):
    function = FUNCTIONS[name]
    given["y"] = y[-1] if "x" in parameters(function) else y  # one round, or a whole stream
    if name == "linear.scratch.margins":
        given["W"] = np.ones((5, 2))
    required = [key for key, value in parameters(function).items() if value.default is value.empty]
    result = function(**{key: ARGUMENTS[key] for key in required if key not in given}, **given)
    return list(result) if inspect.isgenerator(result) else result


@pytest.mark.parametrize("name", sorted(FUNCTIONS.keys() - EXEMPT))
def test_other_labels_are_refused(name):
    call(name, Y)
    call(name, Y.astype(float))
    for y in [1, -1, 1, 0], [1, 1, 1, 2], [1, 1, 1, -0.5], [1, -1, 1, np.nan], Y > 0, list("abab"):
        with pytest.raises(ValueError, match=r"y must hold -1 or \+1, but y"):
            call(name, np.array(y))


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("robust.scratch.descend", ARGUMENTS["start"]),
        ("robust.scratch.svm", np.zeros(4)),
        ("robust.baselines.concave_convex", np.zeros(4)),
    ],
)
def test_a_warm_start_does_not_skip_the_check(name, start):
    with pytest.raises(ValueError, match=r"-1 or \+1"):
        call(name, np.array([1, 0, 1, 0]), start=start)


def test_the_search_finds_the_functions():
    assert EXEMPT | {"linear.theory.hinge", "kernel.baselines.nogd"} <= FUNCTIONS.keys()


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (0, "y is 0"),
        ([1, -1, 2, 3], "y[2] is 2"),
        ([[1, 1], [0.5, 1]], "y[1, 0] is 0.5"),
        ([1, None], "y[1] is None"),
        (["spam"], "y[0] is 'spam'"),
    ],
)
def test_the_first_wrong_label_is_named(y, message):
    with pytest.raises(ValueError) as error:
        check_signs(y)
    assert f"but {message}. " in str(error.value)
