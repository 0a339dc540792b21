"""The warning for rows that are sorted by label."""

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.naive_bayes import BernoulliNB

from olkcore import (
    OKSClassifier,
    OnlineKernelClassifier,
    PAClassifier,
    PAmClassifier,
    SortedLabelsWarning,
    progressive_score,
)

pytestmark = pytest.mark.filterwarnings("error::olkcore.SortedLabelsWarning")
X, y = load_iris(return_X_y=True)
IS_PRESENT = np.arange(150) % 2


def fit(labels, **options):
    PAClassifier().fit(np.ones((len(labels), 1)), labels, **options)


@pytest.mark.parametrize(
    "call",
    [
        lambda: PAClassifier(n_passes=3).fit(X, y),
        lambda: PAmClassifier().partial_fit(X, y, classes=[0, 1, 2, 3]),
        lambda: OKSClassifier(8).predict_then_fit(X, y.astype(str)),
        lambda: OnlineKernelClassifier(8).fit(X[::-1], y[::-1]),
        lambda: progressive_score(PAClassifier(), X, y, delay=3),
        lambda: progressive_score(BernoulliNB(), X, y),
        lambda: fit(np.tile(np.repeat([0, 1], 500), 5)),
        lambda: fit(np.where(IS_PRESENT, y, 7), sample_weight=IS_PRESENT),
    ],
)
def test_there_is_one_warning_and_it_points_at_the_caller(call):
    with pytest.warns(SortedLabelsWarning, match="sorted or grouped by label") as caught:
        call()
    assert [warning.filename for warning in caught] == [__file__]


def test_as_an_error_it_leaves_the_model_as_it_was():
    model = PAClassifier().fit(X[::30], y[::30])
    before = model.coef_
    with pytest.raises(SortedLabelsWarning):
        model.fit(X, y)
    np.testing.assert_array_equal(model.coef_, before)


def test_later_batches_are_judged_only_if_they_are_long():
    model = PAClassifier().partial_fit(X[::30], y[::30])
    model.partial_fit(X, y)
    with pytest.warns(SortedLabelsWarning):
        model.partial_fit(X.repeat(7, axis=0), y.repeat(7))


def test_few_rows_one_class_and_a_rare_class_are_no_alarm():
    fit(np.repeat([0, 1], 14))
    fit(np.zeros(500))
    fit(np.repeat([0, 1], [500, 3]))
    fit(np.arange(50))


def test_shuffled_rows_are_no_alarm():
    rng = np.random.default_rng(0)
    for _ in range(2000):
        shares = rng.dirichlet(np.full(rng.integers(2, 6), 0.5))
        fit(rng.choice(len(shares), rng.integers(1, 120), p=shares))


def test_drift_is_no_alarm():
    rng = np.random.default_rng(0)
    chance = rng.random(5000)
    fit(chance < np.linspace(0, 1, 5000))
    fit(chance < np.repeat([0.03, 0.97], 2500))
    fit(np.cumsum(chance < 0.1) % 2)  # runs of about ten rows
