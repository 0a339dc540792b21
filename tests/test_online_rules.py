"""The rules that every online classifier keeps, whatever it learns."""

import _thread
import copy
import gc
import pickle
import threading
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import make_blobs
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils import get_tags
from sklearn.utils.estimator_checks import parametrize_with_checks

import olkcore

SETTINGS = {
    "PAClassifier": [{}, {"variant": "II", "average": True}],
    "PAmClassifier": [{}, {"proximal": "qlda"}],
    "OKSClassifier": [{"n_components": 64, "random_state": 0}],
    "OnlineKernelClassifier": [{"n_components": 32, "random_state": 0}],
}
MODELS = [
    getattr(olkcore, name)(**settings)
    for name, variants in SETTINGS.items()
    for settings in variants
]
ORDER = "a weight of two differs from a repeated row for a learner that depends on order"


@pytest.fixture(params=MODELS, ids=repr)
def model(request):
    return clone(request.param)


def stream(n_classes=2, n=300, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(n) % n_classes)
    X = rng.standard_normal((n, 5)) + 2.5 * np.eye(5)[y]
    return X * (rng.random(X.shape) < 0.8), y


PROBE = stream(3, 40, seed=1)[0]


def assert_same(a, b):
    expected = b.decision_function(PROBE)
    assert np.ptp(expected) > 0
    np.testing.assert_allclose(a.decision_function(PROBE), expected, rtol=1e-7, atol=1e-8)


def snapshot(model):
    return pickle.dumps(sorted(vars(model).items()))


@parametrize_with_checks(
    MODELS,
    expected_failed_checks=lambda _: {
        "check_sample_weight_equivalence_on_dense_data": ORDER,
        "check_sample_weight_equivalence_on_sparse_data": ORDER,
    },
)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_the_thresholds_that_poor_score_lifts_are_met_on_a_longer_stream(model):
    X, y = make_blobs(3000, random_state=0)
    X = StandardScaler().fit_transform(X)
    assert model.fit(X, y).score(X, y) > 0.83
    for n_classes in 2, 3:
        X, y = make_blobs(6000, centers=n_classes, cluster_std=20, random_state=0)
        X = StandardScaler().fit_transform(X)
        model.set_params(class_weight={0: 1.0} | dict.fromkeys(range(1, n_classes), 1e-4))
        assert np.mean(model.fit(X[:3000], y[:3000]).predict(X[3000:]) == 0) > 0.87


def test_grid_search_on_a_frame_with_text_labels(model):
    X, y = stream(3, 600)
    X, y = pd.DataFrame(X, columns=list("abcde")), pd.Series(np.array(["u", "v", "w"])[y])
    grid = {f"{type(model).__name__.lower()}__class_weight": [None, {"u": 2.0}]}
    search = GridSearchCV(make_pipeline(StandardScaler(), model), grid, cv=2).fit(X, y)
    assert search.best_score_ > 0.6
    assert set(search.predict(X)) == {"u", "v", "w"}


@pytest.mark.parametrize("n_classes", [2, 3])
def test_batch_boundaries_do_not_matter(model, n_classes):
    X, y = stream(n_classes)
    pieces = clone(model)
    for rows in np.split(np.arange(len(y)), [1, 2, 3, 10, 77, 78, 200]):
        pieces.partial_fit(X[rows], y[rows], classes=range(n_classes))
    assert_same(pieces, model.fit(X, y))


@pytest.mark.parametrize("n_classes", [2, 3])
def test_predict_then_fit_predicts_before_it_learns(model, n_classes):
    X, y = stream(n_classes, 120)
    slow = clone(model).partial_fit(X[:1], y[:1], classes=range(n_classes))
    expected = [0]  # a zero score predicts the first class
    for t in range(1, len(y)):
        expected.append(slow.predict(X[t : t + 1])[0])
        slow.partial_fit(X[t : t + 1], y[t : t + 1])
    assert model.predict_then_fit(X, y).tolist() == expected
    assert_same(model, slow)


def wide_indices(X):
    X = sparse.csr_array(X)
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    return X


def duplicated_entries(X):
    X = sparse.csr_array(X)
    parts = np.repeat(X.data / 2, 2), np.repeat(X.indices, 2), 2 * X.indptr
    return sparse.csr_matrix(parts, shape=X.shape)


@pytest.mark.parametrize(
    "store",
    [sparse.csr_matrix, sparse.coo_array, wide_indices, duplicated_entries, np.asfortranarray],
)
def test_storage_does_not_matter(model, store):
    X, y = stream(3)
    stored = store(X)
    size = stored.size
    mixed = clone(model).partial_fit(store(X[:100]), y[:100]).partial_fit(X[100:], y[100:])
    assert_same(clone(model).fit(stored, y), model.fit(X, y))
    assert_same(mixed, model)
    np.testing.assert_allclose(model.decision_function(stored), model.decision_function(X), 1e-7)
    assert stored.size == size


@pytest.mark.parametrize("names", [(1, 2), (-1.0, 1.0), (False, True), ("no", "yes")])
def test_label_coding_does_not_matter(model, names):
    X, y = stream()
    coded = clone(model).fit(X, [names[k] for k in y])
    assert_same(coded, model.fit(X, y))
    predicted = coded.predict(X).tolist()
    assert predicted == [names[k] for k in model.predict(X)]
    assert type(predicted[0]) is type(names[0])


@pytest.mark.parametrize("first", [0, 1])
def test_a_second_class_need_not_be_declared(model, first):
    X, y = stream()
    y[:4] = first
    late = clone(model).partial_fit(X[:4], y[:4])
    assert late.predict(X[:2]).tolist() == [first, first]
    assert_same(late.partial_fit(X[4:], y[4:]), model.fit(X, y))


@pytest.mark.parametrize("late", [0, 1, 2])
def test_a_late_class_is_added_and_learnt(model, late):
    X, y = stream(3, 900)
    early = (y != late) & (np.arange(len(y)) < 200)
    before = model.partial_fit(X[early], y[early]).predict(PROBE)
    model.partial_fit(X[:1], [late], sample_weight=[1e-9])
    assert model.classes_.tolist() == [0, 1, 2]
    assert np.mean((model.predict(PROBE) == before) | (model.predict(PROBE) == late)) > 0.95
    assert model.partial_fit(X[200:], y[200:]).score(*stream(3, seed=5)) > 0.7


def test_a_row_of_weight_zero_is_absent(model):
    X, y = stream()
    weights = np.random.default_rng(0).choice([0.0, 0.5, 2.0], len(y))
    kept = weights > 0
    noisy = clone(model).fit(np.where(kept[:, None], X, 1e6), np.where(kept, y, 7), weights)
    assert noisy.classes_.tolist() == [0, 1]
    assert_same(noisy, model.fit(X[kept], y[kept], weights[kept]))
    assert not np.allclose(
        model.decision_function(X), clone(model).fit(X[kept], y[kept]).decision_function(X)
    )


def test_all_zero_weights(model):
    X, y = stream()
    with pytest.raises(ValueError, match="zero"):
        model.fit(X, y, np.zeros(len(y)))
    assert not hasattr(model.partial_fit(X, y, sample_weight=np.zeros(len(y))), "classes_")
    before = copy.deepcopy(model.fit(X, y))
    assert_same(model.partial_fit(X, y, sample_weight=np.zeros(len(y))), before)


def test_class_weight_multiplies_sample_weight(model):
    X, y = stream()
    by_class = clone(model).set_params(class_weight={1: 0.25}).fit(X, y)
    assert_same(by_class, model.fit(X, y, np.where(y == 1, 0.25, 1.0)))


def test_nothing_changes_its_arguments_and_predicting_changes_nothing(model):
    X, y = stream()
    weights = np.linspace(0, 2, len(y))
    for array in X, y, weights:
        array.flags.writeable = False
    model.set_params(class_weight={0: 2}).fit(X, y, weights)
    before = snapshot(model)
    model.predict(X)
    assert snapshot(model) == before


def spoil(X, value):
    X = X.copy()
    X[250, 3] = value
    return X


BAD_CALLS = {
    "infinity in row 250, column 3": lambda X, y: (spoil(X, np.inf), y),
    "-infinity in row 250, column 3": lambda X, y: (sparse.csr_array(spoil(X, -np.inf)), y),
    r"1e\+200 in row 250": lambda X, y: (spoil(X, 1e200), y),
    "300 rows, but y has 299": lambda X, y: (X, y[1:]),
    "NaN in row 0": lambda X, y: (X, np.where(y == y[0], np.nan, y)),
    "None in row 1": lambda X, y: (X[:2], ["a", None]),
    "mixes text and numbers": lambda X, y: (X[:2], ["a", 1]),
    "continuous": lambda X, y: (X, y + 0.5),
}


@pytest.mark.parametrize("method", ["fit", "partial_fit", "predict_then_fit"])
@pytest.mark.parametrize("message", BAD_CALLS)
def test_bad_input_is_named_and_changes_nothing(model, method, message):
    X, y = stream()
    for _ in "unfitted", "fitted":
        before = snapshot(model)
        with pytest.raises(ValueError, match=message):
            getattr(model, method)(*BAD_CALLS[message](X, y))
        assert snapshot(model) == before
        model.fit(X, y)


def test_mistakes_in_mid_stream_are_named_and_change_nothing(model):
    X, y = stream()
    labels = np.array(["a", "b"])[y]
    before = snapshot(model.partial_fit(X, labels, classes=["b", "a"]))
    with pytest.raises(ValueError, match="label 'c' in row 1"):
        model.partial_fit(X[:2], ["a", "c"])
    with pytest.raises(ValueError, match=r"4 features.*5 features"):
        model.partial_fit(X[:, :4], labels)
    with pytest.raises(ValueError, match="-1 in row 1"):
        model.partial_fit(X[:2], labels[:2], sample_weight=[1, -1])
    with pytest.raises(ValueError, match="differs"):
        model.partial_fit(X, labels, classes=["a", "b", "c"])
    if not get_tags(model).input_tags.allow_nan:
        with pytest.raises(ValueError, match="NaN in row 250, column 3"):
            model.partial_fit(spoil(X, np.nan), labels)
    assert snapshot(model) == before


def test_every_parameter_is_checked(model):
    X, y = stream()
    for name in model.get_params():
        spoilt = clone(model).set_params(**{name: "nonsense"})
        with pytest.raises(ValueError, match="nonsense"):
            spoilt.fit(X, y)
        assert not hasattr(spoilt, "n_features_in_")


def test_memory_does_not_grow_with_the_stream(model):
    X, y = stream(n=5000)
    model.fit(X, y)
    size = len(snapshot(model))
    tracemalloc.start()
    model.fit(X, y).partial_fit(X, y)  # so that every array that may be replaced is traced
    gc.collect()  # this also empties Python's stores of spare tuples
    held = tracemalloc.get_traced_memory()[0]
    for _ in range(5):
        model.partial_fit(X, y)
    gc.collect()
    grown = tracemalloc.get_traced_memory()[0] - held
    tracemalloc.stop()
    assert abs(len(snapshot(model)) - size) < 100
    assert grown < X.nbytes / 4


def test_ctrl_c_leaves_a_model_that_works(model):
    X, y = stream(n=50_000)
    model.fit(X[:500], y[:500])
    threading.Timer(0.05, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        for _ in range(1000):
            model.partial_fit(X, y)
    assert model.partial_fit(X[:500], y[:500]).score(X[:500], y[:500]) > 0.7
