"""The bundled and generated data sets."""

import numpy as np
import pytest
from scipy.stats import norm
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier

from olkcore.datasets import NAMES, flip_labels, load_dataset, make_gaussians, make_spirals

SHAPES = {
    "bananas": (5300, 2),
    "breast_cancer": (569, 30),
    "diabetes": (442, 10),
    "digits": (1797, 64),
    "phishing": (1250, 9),
    "segments": (2310, 18),
    "shuttle": (49097, 9),
    "wine": (178, 13),
}


@pytest.mark.parametrize("name", NAMES)
def test_arrays_and_frames_hold_the_same_rows(name):
    X, y = load_dataset(name)
    frame, labels = load_dataset(name, as_frame=True)
    assert X.shape == SHAPES[name]
    np.testing.assert_array_equal(frame, X)
    assert labels.tolist() == y.tolist()


def test_an_unknown_name_lists_the_known_ones():
    with pytest.raises(ValueError, match=r"'bananas'.*not 'iris'"):
        load_dataset("iris")


def test_gaussians_have_the_stated_moments_and_error():
    X, y = make_gaussians(40_000, distance=2, correlation=0.5, positive=0.3, random_state=0)
    assert np.mean(y == 1) == pytest.approx(0.3, abs=0.01)
    np.testing.assert_allclose(np.cov(X[y == -1].T), [[1, 0.5], [0.5, 1]], atol=0.03)
    assert np.mean(y * X[:, 0] < 0) == pytest.approx(norm.cdf(-1), abs=0.01)


def test_spirals_are_told_apart_by_neighbours_and_not_by_a_line():
    train, test = make_spirals(2000, random_state=0), make_spirals(2000, random_state=1)
    assert KNeighborsClassifier(15).fit(*train).score(*test) > 0.95
    assert LogisticRegression().fit(*train).score(*test) < 0.8


def test_a_flipped_row_always_changes_class():
    y = np.array(list("abc") * 100)
    noisy, flipped = flip_labels(y, 0.2, random_state=0)
    assert flipped.sum() == 60
    np.testing.assert_array_equal(noisy != y, flipped)
