"""The estimators against golden values, other libraries and a plain implementation."""

import os
import subprocess
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_svmlight_file
from sklearn.linear_model import SGDClassifier

from olkcore import PAClassifier, PAmClassifier
from olkcore.datasets import make_gaussians
from olkcore.linear import _loops, theory

GOLDEN = np.array([[1.0, 2], [-1, 0], [2, -1], [3, 2], [0, 1]]), np.array([1, -1, 1, 1, -1])
S = np.array([[1.0, 0], [0, 2], [1, 1]]), np.array([1, -1, 1])
VARIANTS = ["hard", "I", "II"]
both_storages = pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])


def weights_of(model):
    return np.column_stack([model.coef_, model.intercept_]).squeeze()


def assert_close(actual, expected, tolerance=1e-11):
    assert_allclose(actual, expected, rtol=0, atol=tolerance * np.abs(expected).max())


def thin_stream(n, d=12, density=0.3, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(0.5, 1, (n, d)) * (rng.random((n, d)) < density)
    return X, np.where(X @ rng.normal(size=d) + 0.5 * rng.normal(size=n) > 0, 1, -1)


def plain_pam(model, X, y, c):
    """Follow the documentation, computing every statistic afresh in every round."""
    rows = theory.with_ones(X) * np.append(np.ones(X.shape[1]), model.fit_intercept)
    w, path = np.zeros(rows.shape[1]), []
    for t in range(model.n_passes * len(y)):
        i, p = t % len(y), np.zeros_like(w)
        sides = [np.flatnonzero(y[: t + 1] == label) for label in (1, -1)]
        if min(map(len, sides)) > (model.proximal == "qlda"):
            means = [np.average(X[at], axis=0, weights=c[at]) for at in sides]
            p = means[0] - means[1]
            if model.proximal == "qlda":
                spread = sum(
                    np.average((X[at] - m) ** 2, axis=0, weights=c[at]) * len(at) / (len(at) - 1)
                    for at, m in zip(sides, means, strict=True)
                )
                p /= spread + 0.01 * spread.mean()
            p = np.append(p, -p @ sum(means) / 2 * model.fit_intercept)
        w = theory.pam_step(w, rows[i], y[i], p, model.pull, model.C * c[i], model.variant)
        path.append(w)
    shares = np.tile(c, model.n_passes) * np.arange(1, len(path) + 1)
    return np.average(path, axis=0, weights=shares) if model.average else w


@both_storages
@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        ({}, [29 / 8, 13 / 8, -5 / 2]),
        ({"variant": "hard"}, [3.666666667, 1.583333333, -2.583333333]),
        ({"variant": "II"}, [3.6, 1.65, -2.45]),
        ({"average": True}, [2.475, 1.425, -1.525]),
        ({"proximal": "qlda"}, [1.319672131, 0.070921986, -0.667945588]),
        ({"pull": 0}, [0.5, 0, 0]),
    ],
)
def test_golden_values(settings, expected, store):
    model = PAmClassifier(C=1 / 8, pull=0.5, average=False).set_params(**settings)
    assert_allclose(weights_of(model.fit(store(GOLDEN[0]), GOLDEN[1])), expected, atol=1e-9)


@both_storages
@pytest.mark.parametrize("variant", VARIANTS)
def test_pa_agrees_with_scikit_learn(variant, store):
    X, y = thin_stream(400)
    theirs = SGDClassifier(
        loss="hinge",
        penalty=None,
        learning_rate="pa2" if variant == "II" else "pa1",
        eta0=1e300 if variant == "hard" else 0.1,
        max_iter=2,
        tol=None,
        shuffle=False,
        fit_intercept=False,
    ).fit(theory.with_ones(X), y)
    for ours in PAClassifier(), PAmClassifier(pull=0, average=False):
        ours.set_params(C=0.1, variant=variant, n_passes=2).fit(store(X), y)
        assert_close(weights_of(ours), theirs.coef_[0], 1e-13)


@pytest.mark.parametrize("fit_intercept", [True, False])
@pytest.mark.parametrize("average", [True, False])
@pytest.mark.parametrize("proximal", ["mean", "qlda"])
@pytest.mark.parametrize("variant", VARIANTS)
def test_weighted_passes_follow_the_documentation(variant, proximal, average, fit_intercept):
    X, y = thin_stream(80)
    X[:, 3] += 2  # one column that no row lacks
    c = np.random.default_rng(1).uniform(0.1, 3, len(y))
    model = PAmClassifier(0.2, pull=0.05, n_passes=3, variant=variant, proximal=proximal)
    model.set_params(average=average, fit_intercept=fit_intercept)
    expected = plain_pam(model, X, y, c)
    for rows in X, sparse.csr_array(X):
        model.fit(rows, y, sample_weight=c)
        assert_close(weights_of(model), expected)
        assert_close(model.decision_function(rows), theory.with_ones(X) @ expected)


@pytest.mark.parametrize("scale", [1e-40, 3.0, 1e40])
@pytest.mark.parametrize("proximal", ["mean", "qlda"])
@both_storages
def test_a_common_weight_only_multiplies_the_cost(scale, proximal, store):
    X, y = thin_stream(200)
    weighted = PAmClassifier(0.1 / scale, proximal=proximal).fit(store(X), y, np.full(200, scale))
    assert_close(weights_of(weighted), weights_of(PAmClassifier(0.1, proximal=proximal).fit(X, y)))


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("model", [PAClassifier(average=True), PAmClassifier(pull=0.1)], ids=repr)
def test_storage_may_alternate(model, n_classes):
    X, _ = thin_stream(600)
    y = X[:, :n_classes].argmax(axis=1)
    whole, pieces = clone(model), clone(model)
    expected = whole.predict_then_fit(X, y)
    predicted = [
        pieces.predict_then_fit(sparse.csr_array(X[at]) if i % 2 else X[at], y[at], np.unique(y))
        for i, at in enumerate(np.array_split(np.arange(600), 41))
    ]
    assert_close(weights_of(pieces), weights_of(whole))
    assert_array_equal(np.concatenate(predicted), expected)
    rows = 1 if n_classes == 2 else n_classes
    assert (whole.coef_.shape, whole.intercept_.shape) == ((rows, 12), (rows,))


@both_storages
@pytest.mark.parametrize("proximal", ["mean", "qlda"])
def test_a_late_class_leaves_the_others_their_own_problems(proximal, store):
    X, y = thin_stream(300)
    y[200::3] = 0
    model = PAmClassifier(pull=0.1, proximal=proximal)
    late = clone(model).fit(store(X[:200]), y[:200]).partial_fit(store(X[200:]), y[200:])
    for row, start in enumerate([0, 200, 0]):
        alone = clone(model).fit(X[start:], y[start:] == late.classes_[row])
        assert_close(weights_of(late)[row], weights_of(alone))


def test_rounding_does_not_decide_whether_a_repeated_row_pulls():
    X, y = thin_stream(300)
    model = PAmClassifier(pull=0.1, variant="hard", average=False)
    X, y = X.repeat(3, axis=0), y.repeat(3)
    assert_close(
        weights_of(model.fit(sparse.csr_array(X), y)), plain_pam(model, X, y, np.ones(900))
    )


@pytest.mark.filterwarnings("ignore:The rows are sorted")
@pytest.mark.parametrize("order", ["shuffled", "sorted"])
def test_sparse_form_stays_accurate_on_a_long_stream(order):
    X, y = thin_stream(500_000, d=8)
    at = np.argsort(y, kind="stable") if order == "sorted" else slice(None)
    expected = weights_of(PAmClassifier().fit(X[at], y[at]))
    assert_close(weights_of(PAmClassifier().fit(sparse.csr_array(X[at]), y[at])), expected, 1e-10)


@pytest.mark.parametrize("offset", [1e4, 1e8])
def test_sparse_form_stays_accurate_with_an_offset(offset):
    X, y = thin_stream(3000, d=40, density=0.1)
    X[:, :3] += offset
    dense, thin = PAmClassifier().fit(X, y), PAmClassifier().fit(sparse.csr_array(X), y)
    # Raw sums would lose digits as the square of the offset.
    assert_close(thin.coef_, dense.coef_, 1e-14 * offset)
    assert_close(thin.decision_function(X), dense.decision_function(X), 1e-13 * offset)


def test_sparse_form_stays_accurate_when_weights_grow():
    X, y = thin_stream(400)
    c = np.geomspace(1e-30, 1, 400)
    model = PAmClassifier(pull=0.1)
    assert_close(weights_of(model.fit(sparse.csr_array(X), y, c)), plain_pam(model, X, y, c))


def test_variances_survive_an_offset():
    X, y = make_gaussians(200, random_state=0)
    model = PAmClassifier(C=1e-300, pull=0.1, proximal="qlda")  # nothing but the pull
    expected = model.fit(X, y).coef_
    assert_close(model.fit(X + 1e8, y).coef_, expected, 1e-6)


def test_constant_classes_have_no_variance_to_scale_by():
    X, y = np.tile([[0.1, 0.7], [0.3, -0.9]], (20, 1)), np.tile([1, -1], 20)
    pam = PAmClassifier(0.01, pull=1, proximal="qlda", average=False).fit(X, y)
    assert_close(weights_of(pam), weights_of(PAClassifier(0.01).fit(X, y)))


def test_sparse_rows_touch_only_their_own_columns():
    d, rng = 10**6, np.random.default_rng(0)
    X = sparse.random_array((60, d), density=2e-5, format="csr", rng=rng)
    y = np.arange(60) % 2
    model = PAmClassifier().fit(X[:50], y[:50])
    model.predict(X[:1])
    expected = clone(model).fit(X, y).decision_function(X[50:])
    others = np.setdiff1d(X[:50].indices, X[50:].indices)
    model._state["tables"][0, others] = np.nan  # any sweep would spread these, or rewrite them
    model._state["tables"][0, others, _loops.W] = 7.0
    tracemalloc.start()
    scores = model.partial_fit(X[50:], y[50:]).decision_function(X[50:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert_array_equal(scores, expected)
    assert (model._state["tables"][0, others, _loops.W] == 7.0).all()
    assert peak < d / 4


@both_storages
@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize("proximal", ["mean", "qlda"])
def test_extreme_scales_stay_finite(proximal, variant, store):
    X, y = thin_stream(60)
    rng = np.random.default_rng(0)
    scales = [0, 1e-320, 1e-162, 1e-155, 1e-100, 1, 1e99]
    for scale in [*scales, rng.choice(scales, (60, 1)), rng.choice(scales, 12)]:
        for c in None, rng.choice([1e-320, 1e-100, 1, 1e100], 60):
            for fit_intercept in True, False:
                model = PAmClassifier(proximal=proximal, variant=variant)
                model.set_params(fit_intercept=fit_intercept).fit(store(X * scale), y, c)
                assert np.isfinite(weights_of(model)).all()
                assert np.isfinite(model.decision_function(store(X * scale))).all()


@pytest.mark.parametrize("scale", [1e-100, 1e99])
def test_hard_pa_does_not_depend_on_the_unit(scale):
    X, y = thin_stream(100)
    model = PAClassifier(variant="hard", fit_intercept=False)
    assert_close(model.fit(X * scale, y).coef_ * scale, model.fit(X, y).coef_)


@pytest.mark.parametrize("cuts", [[], [2], [1, 2]])
@pytest.mark.parametrize("labels", [(-1, 1), (0, 1), (1, 2), (False, True), ("no", "yes")])
def test_batches_and_label_coding_do_not_matter(cuts, labels):
    y, model = np.array(labels)[[1, 0, 1]], PAClassifier(fit_intercept=False)
    for at in np.split(np.arange(3), cuts):
        model.partial_fit(S[0][at], y[at])
    assert model.coef_.tolist() == [[1.25, -0.25]]
    assert model.intercept_.tolist() == [0.0]
    assert model.predict(S[0]).tolist() == y.tolist()


def test_wide_indices_from_a_libsvm_file(tmp_path):
    (tmp_path / "s.svm").write_text("1 1:1\n-1 2:2\n1 1:1 2:1\n")
    X, y = load_svmlight_file(tmp_path / "s.svm")
    X.indices, X.indptr = X.indices.astype(np.int64), X.indptr.astype(np.int64)
    assert PAClassifier(fit_intercept=False).fit(X, y).coef_.tolist() == [[1.25, -0.25]]


@pytest.mark.parametrize("kind", [PAClassifier, PAmClassifier])
@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        ([[1, 2, 3]], [1], "3 features.* 2 features"),
        ([[1, np.nan]], [1], "NaN"),
        ([[1, 2]], [5], "5"),
    ],
)
def test_a_bad_row_changes_nothing(kind, X, y, message):
    model = kind().partial_fit(*S, classes=[-1, 1])
    with pytest.raises(ValueError, match=message):
        model.partial_fit(X, y)
    assert_array_equal(weights_of(model), weights_of(kind().fit(*S)))


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("C", 0),
        ("C", np.inf),
        ("pull", -1),
        ("pull", np.nan),
        ("proximal", "lda"),
        ("variant", 1),
        ("average", "yes"),
        ("n_passes", 0),
        ("n_passes", 1.5),
        ("fit_intercept", None),
    ],
)
def test_a_bad_parameter_is_named(name, value):
    with pytest.raises(ValueError, match=f"{name} must be .* not {value!r}"):
        PAmClassifier(**{name: value}).fit(*S)


def test_too_many_features_are_refused():
    X = sparse.csr_array(([1.0, 1.0], [0, 1], [0, 1, 2]), shape=(2, 2**45))
    with pytest.raises(MemoryError, match="hashing"):
        PAmClassifier().fit(X, [0, 1])


def test_the_weights_exist_only_after_fit_and_cannot_be_written():
    assert not hasattr(PAClassifier(), "coef_")
    with pytest.raises(ValueError, match="read-only"):
        PAClassifier().fit(*S).coef_[0, 0] = 1


FIT = """
from olkcore import PAClassifier
from olkcore.linear._loops import learn_dense
model = PAClassifier(fit_intercept=False).fit([[1, 0], [0, 2], [1, 1]], [1, -1, 1])
print(model.coef_.tolist(), len(learn_dense.stats.cache_misses), learn_dense.stats.cache_path)
"""


def fit_in_new_process(**environment):
    command = [sys.executable, "-W", "error", "-c", FIT]
    return subprocess.check_output(command, env=os.environ | environment, text=True)


def test_a_second_process_compiles_nothing():
    PAClassifier().fit(*S)
    assert fit_in_new_process().startswith("[[1.25, -0.25]] 0 ")


@pytest.mark.slow
def test_an_unwritable_cache_still_runs(tmp_path):
    (tmp_path / "file").touch()  # not even the superuser can make a folder inside a file
    output = fit_in_new_process(
        NUMBA_CACHE_DIR=str(tmp_path / "file" / "cache"),
        NUMBA_CACHE_LOCATOR_CLASSES="UserProvidedCacheLocator",
    )
    assert output == "[[1.25, -0.25]] 1 None\n"
