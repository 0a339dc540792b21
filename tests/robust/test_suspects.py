"""The ranking of suspect rows finds the labels that were flipped."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from olkcore import suspect_scores
from olkcore.datasets import flip_labels, load_dataset, make_gaussians
from olkcore.robust import landmarks


def precision(X, y):
    noisy, flipped = flip_labels(y, 0.15, random_state=1)
    ranking = np.argsort(-suspect_scores(X, noisy, random_state=0))
    return flipped[ranking[: flipped.sum()]].mean()


@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_finds_flipped_labels_in_unscaled_data(name):
    assert precision(*load_dataset(name)) > 0.85


def test_many_rows_use_nystrom_features(monkeypatch):
    monkeypatch.setattr(landmarks, "EXACT_ROWS", 100)
    monkeypatch.setattr(landmarks, "N_LANDMARKS", 20)
    monkeypatch.setattr("olkcore._base.memory.memory_limit", lambda: 8 * 600**2 // 2)
    assert precision(*make_gaussians(600, distance=6, random_state=0)) > 0.95


def test_units_storage_and_constant_columns_do_not_matter(noisy):
    X, y = noisy()
    expected = suspect_scores(X, y, random_state=0)
    other = np.column_stack([X * [1e6, 1e-6], np.zeros(60), np.full(60, 0.1)])
    for rows in other, sparse.csr_array(other):
        assert_allclose(suspect_scores(rows, y, random_state=0), expected, atol=1e-4)
    assert_allclose(X * [1e6, 1e-6], other[:, :2])


def test_a_row_is_not_judged_by_a_model_that_learnt_it():
    """Random labels in many dimensions are easy to fit and impossible to predict."""
    rng = np.random.default_rng(0)
    scores = suspect_scores(rng.normal(size=(200, 100)), np.arange(200) % 2, random_state=0)
    assert 0.35 < (scores > 0).mean() < 0.65


def test_a_class_of_one_row_is_the_most_suspect():
    X, y = make_gaussians(50, distance=8, random_state=0)
    y[3] = 7
    assert suspect_scores(X, y, random_state=0).argmax() == 3


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[0], [1]], [0, 1], "single row"),
        ([[0], [1]], [0, 0], "one class"),
        ([[0], [np.nan]], [0, 1], "NaN in row 1"),
        ([[0], [1]], [0, 1, 1], "2 rows"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        suspect_scores(X, y)
