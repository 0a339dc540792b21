"""The ranking of suspect rows finds the labels that were flipped."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse

from olkcore import suspect_scores
from olkcore.datasets import flip_labels, load_dataset, make_gaussians
from olkcore.kernel import held_out


def precision(X, y):
    noisy, flipped = flip_labels(y, 0.15, random_state=1)
    ranking = np.argsort(-suspect_scores(X, noisy, random_state=0))
    return flipped[ranking[: flipped.sum()]].mean()


@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_finds_flipped_labels_in_unscaled_data(name):
    assert precision(*load_dataset(name)) > 0.85


def test_a_long_table_is_taken_in_parts(monkeypatch):
    monkeypatch.setattr(held_out, "MOST_ROWS", 110)
    assert precision(*make_gaussians(600, distance=6, random_state=0)) > 0.95


@pytest.mark.parametrize("wild", [999999, -1e100, np.nan])
@pytest.mark.parametrize("n_empty", [0, 1000])
def test_wild_cells_and_gaps_do_not_ruin_the_ranking(wild, n_empty):
    X, y = make_gaussians(400, n_features=4, distance=6, random_state=0)
    X[[0, 50, 90], 0] = wild
    assert precision(np.hstack([X, np.zeros((400, n_empty))]), y) > 0.9


def test_counts_of_very_many_words_stay_sparse(monkeypatch):
    monkeypatch.setattr(sparse.csr_array, "toarray", None)
    rng = np.random.default_rng(0)
    y = np.arange(600) % 2
    words = np.hstack(
        [rng.integers(0, 30, (600, 8)) + 30 * y[:, None], rng.integers(0, 20_000, (600, 20))]
    )
    counts = sparse.coo_array((np.ones(words.size), (np.repeat(range(600), 28), words.ravel())))
    assert precision(counts, y) > 0.95


def test_the_suggestion_is_the_label_before_it_was_flipped():
    X, y = load_dataset("wine")
    y = np.array(["dry", "sweet", "sour"])[y]
    noisy, flipped = flip_labels(y, 0.1, random_state=1)
    scores, suggested = suspect_scores(X, noisy, random_state=0, return_suggestions=True)
    assert np.mean(suggested[flipped] == y[flipped]) > 0.9
    assert np.array_equal(suggested != noisy, scores > 0)
    assert np.array_equal(scores, suspect_scores(X, noisy, random_state=0))
    assert np.abs(scores).max() <= 1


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
        ([[0], [np.inf]], [0, 1], "infinity in row 1"),
        ([[0], [1]], [0, 1, 1], "2 rows"),
    ],
)
def test_bad_input(X, y, message):
    with pytest.raises(ValueError, match=message):
        suspect_scores(X, y)
