"""A summary made from a model's saved attributes, without the estimators."""

import pickle
import subprocess
import sys

import numpy as np
import pytest

from olkcore import GibbsClassifier, GibbsRegressor
from olkcore._base.estimator import saved_state
from olkcore.gibbs.digest import summarise

X = np.arange(24.0).reshape(8, 3) % 7
y = np.arange(8) % 3
SUMMARISE = """
import pickle, sys
from olkcore.gibbs.digest import summarise
summary = summarise(*pickle.load(sys.stdin.buffer))
print(summary["rows"], summary["digest"], *{"scipy", "sklearn", "numba", "pandas"} & {*sys.modules})
"""


@pytest.mark.parametrize(
    "model",
    [GibbsClassifier(4, class_weight={1: 2}, random_state=0), GibbsRegressor(None, ledger=False)],
    ids=repr,
)
def test_a_summary_needs_only_numpy(model):
    given = pickle.dumps((type(model).__name__, saved_state(model.fit(X, y))))
    printed = subprocess.check_output([sys.executable, "-c", SUMMARISE], input=given)
    assert printed.decode().split() == ["8", model.digest()]


def test_only_a_fitted_gibbs_estimator_has_a_summary():
    with pytest.raises(ValueError, match="not fitted"):
        summarise("GibbsRegressor", saved_state(GibbsRegressor()))
    with pytest.raises(ValueError, match="not a PAClassifier"):
        summarise("PAClassifier", {})
