"""The way from scikit-learn's Passive-Aggressive arguments to ours, as the docstring gives it."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn import linear_model

from olkcore import PAClassifier

pytestmark = [
    pytest.mark.skipif(
        not hasattr(linear_model, "PassiveAggressiveClassifier"), reason="it has been removed"
    ),
    pytest.mark.filterwarnings("ignore:Class PassiveAggressiveClassifier is deprecated"),
]

rng = np.random.default_rng(0)
X = rng.standard_normal((200, 5))
THREE = (X[:, :3] + rng.standard_normal((200, 3))).argmax(axis=1)
TWO = THREE % 2


def theirs(**arguments):
    settings = {"max_iter": 1, "tol": None, "shuffle": False, "fit_intercept": False}
    return linear_model.PassiveAggressiveClassifier(**settings | arguments)


def test_the_docstring_names_every_argument():
    table = PAClassifier.__doc__.partition("Their argument")[2]
    assert [name for name in theirs().get_params() if f"``{name}``" not in table] == []


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two classes", "three classes"])
@pytest.mark.parametrize(
    ("old", "new"),
    [
        ({}, {}),
        ({"C": 0.1, "max_iter": 5}, {"C": 0.1, "n_passes": 5}),
        ({"C": 0.1, "loss": "squared_hinge"}, {"C": 0.1, "variant": "II"}),
        ({"C": np.inf}, {"variant": "hard"}),
    ],
)
def test_translated_calls_give_the_same_weights(old, new, y, store):
    expected = theirs(**old).fit(store(X), y)
    found = PAClassifier(fit_intercept=False, **new).fit(store(X), y)
    assert_allclose(found.coef_, expected.coef_, atol=1e-12)


def test_partial_fit_stands_for_a_warm_start():
    expected = theirs(warm_start=True).fit(X[:99], THREE[:99]).fit(X[99:], THREE[99:])
    found = PAClassifier(fit_intercept=False).fit(X[:99], THREE[:99])
    assert_allclose(found.partial_fit(X[99:], THREE[99:]).coef_, expected.coef_, atol=1e-12)


def test_our_intercept_is_their_weight_on_a_column_of_ones():
    found = PAClassifier().fit(X, TWO)
    expected = theirs().fit(np.column_stack([X, np.ones(len(X))]), TWO)
    assert_allclose(np.append(found.coef_, found.intercept_), expected.coef_[0], atol=1e-12)
    assert not np.allclose(found.coef_, theirs(fit_intercept=True).fit(X, TWO).coef_, atol=0.01)


@pytest.mark.parametrize(("C", "same"), [(1e-4, True), (1.0, False)])
def test_class_weights_agree_only_while_every_step_is_capped(C, same):
    expected = theirs(C=C, class_weight={1: 3}).fit(X, TWO)
    found = PAClassifier(C, fit_intercept=False, class_weight={1: 3}).fit(X, TWO)
    assert np.allclose(found.coef_, expected.coef_) == same


def test_the_two_averages_weigh_the_same_rounds_differently():
    plain = PAClassifier(fit_intercept=False)
    path = [plain.partial_fit(X[[t]], TWO[[t]], [0, 1]).coef_ for t in range(len(X))]
    ours = PAClassifier(fit_intercept=False, average=True).fit(X, TWO)
    assert_allclose(theirs(average=True).fit(X, TWO).coef_, np.mean(path, axis=0))
    assert_allclose(ours.coef_, np.average(path, axis=0, weights=np.arange(1, len(X) + 1)))
