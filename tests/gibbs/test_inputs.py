"""Values finer than the exact sums, seeds of every kind, and sparse rows."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

import olkcore
from olkcore import GibbsClassifier, GibbsMeasure, GibbsRegressor
from olkcore._base.training import start_training
from olkcore.gibbs import ScaleWarning
from olkcore.gibbs.scaling import held_scale, measure_scale

pytestmark = pytest.mark.filterwarnings("error")

rng = np.random.default_rng(0)
X = rng.standard_normal((240, 3)) * (rng.random((240, 3)) < 0.8)
Y = np.sin(X[:, 0]) + X[:, 1] + 0.1 * rng.standard_normal(240)
LABELS = np.digitize(Y, [-0.5, 0.5])


@pytest.mark.parametrize("power", [-279, -281, -285, -399, -410, -500, -1000])
@pytest.mark.parametrize("columns", [[1, 1, 1], [0, 1, 0]], ids=["all", "one"])
def test_tiny_columns_give_the_predictions_of_ordinary_ones(power, columns):
    factors = 2.0 ** (power * np.array(columns))
    plain = GibbsRegressor(16, random_state=0).fit(X, Y)
    tiny = GibbsRegressor(16, random_state=0).fit(X * factors, Y)
    assert_array_equal(tiny.scale_, plain.scale_ * factors)
    assert_array_equal(tiny.predict(X * factors), plain.predict(X))
    assert_allclose(tiny.coef_[-3:] * factors, plain.coef_[-3:])


def test_the_smallest_floats_are_learnt():
    rows = 5e-324 * LABELS[:, None]
    assert GibbsClassifier(16, random_state=0).fit(rows, LABELS).score(rows, LABELS) == 1


def test_tiny_columns_are_forgotten_saved_and_measured_in_batches(tmp_path):
    rows = X * 2.0**-600
    model = GibbsRegressor(16, random_state=0).fit(rows, Y).forget(rows[:9], Y[:9])
    olkcore.save(model, tmp_path / "tiny.olk")
    again = GibbsRegressor(16, random_state=0).fit(rows[9:], Y[9:])
    assert olkcore.load(tmp_path / "tiny.olk").digest() == again.digest()
    assert_array_equal(held_scale(model), model.scale_)
    assert_array_equal(measure_scale(model, [(rows[:1], Y[:1]), (rows[1:], Y[1:])]), model.scale_)


def test_a_tiny_scale_that_has_moved_is_reported():
    rows = np.vstack([X, [[1e4, 0, 0]]]) * 2.0**-600
    model = GibbsRegressor(None).fit(rows, [*Y, 0])
    with pytest.warns(ScaleWarning, match=f"{2.0**-600:g} instead of {2.0**-591:g} for column 0"):
        model.forget(rows[-1:], [0])


@pytest.mark.parametrize("size", [1e-12, 1e-150])
def test_a_column_that_a_declared_scale_hides_is_named(size):
    with pytest.warns(ScaleWarning, match="read as constant.*column 1. Declare a smaller scale"):
        GibbsRegressor(None, scale=1).fit(X * [1, size, 0], Y)


def test_small_targets_are_learnt_and_tiny_ones_are_warned_of():
    plain = GibbsRegressor(None).fit(X, Y).predict(X)
    assert_allclose(GibbsRegressor(None).fit(X, Y * 1e-105).predict(X) * 1e105, plain, atol=1e-5)
    with pytest.warns(ScaleWarning, match="Rescale y"):
        GibbsRegressor(None).fit(X, Y * 1e-150)


def test_tiny_losses_count_under_the_largest_beta():
    measure = GibbsMeasure(beta=1e100).fit([[0, 1e-100 * np.log(3)]])
    assert_allclose(measure.probabilities_, [0.75, 0.25])


@pytest.mark.parametrize("seed", [np.int64(7), np.uint8(7), np.random.RandomState(7)])
def test_each_spelling_of_a_seed_gives_one_model(seed, tmp_path):
    model = GibbsClassifier(8, random_state=seed).fit(X, LABELS)
    olkcore.save(model, tmp_path / "model.olk")
    expected = GibbsClassifier(8, random_state=7).fit(X, LABELS)
    assert olkcore.load(tmp_path / "model.olk").digest() == expected.digest()
    assert_array_equal(model.sample(2, np.int64(1)), expected.sample(2, np.random.RandomState(1)))


def test_without_a_seed_the_features_are_drawn_anew():
    assert GibbsRegressor(8).fit(X, Y).digest() != GibbsRegressor(8).fit(X, Y).digest()


@pytest.mark.parametrize("seed", [-1, 2**32, 1.5, "7", [1, 2]], ids=repr)
def test_a_bad_seed_is_named(seed):
    for call in [
        lambda: GibbsRegressor(8, random_state=seed).fit(X, Y),
        lambda: GibbsClassifier(None, random_state=seed).partial_fit(X, LABELS),
        lambda: start_training(GibbsRegressor(8, random_state=seed)),
        lambda: GibbsRegressor(None).fit(X, Y).sample(1, seed),
        lambda: GibbsMeasure().fit(X).sample(1, seed),
    ]:
        with pytest.raises(ValueError, match="random_state must be None, an integer from 0"):
            call()


@pytest.mark.parametrize("store", [sparse.csr_array, sparse.csc_matrix, sparse.coo_array])
@pytest.mark.parametrize(
    "rows", [X, X + np.array([0, 0, 1.7e9]), X * 2.0**-500], ids=["plain", "far", "tiny"]
)
def test_sparse_rows_give_the_dense_answer(store, rows):
    dense = (
        GibbsClassifier(16, random_state=0).fit(rows, LABELS).forget(store(rows[:5]), LABELS[:5])
    )
    model = (
        GibbsClassifier(16, random_state=0).fit(store(rows), LABELS).forget(rows[:5], LABELS[:5])
    )
    assert model.digest() == dense.digest()
    assert_array_equal(model.decision_function(store(rows)), dense.decision_function(rows))
    assert_array_equal(model.sample(2, 0, X=store(rows)), dense.sample(2, 0, X=rows))
