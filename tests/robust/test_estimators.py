"""RobustSVC and RobustSVCCV as a scikit-learn user meets them."""

import copy
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.metrics import balanced_accuracy_score
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import olkcore
from olkcore import RobustSVC, RobustSVCCV
from olkcore.datasets import flip_labels, load_dataset, make_gaussians
from olkcore.robust._solver import Programme
from olkcore.robust.cv import race

both = pytest.mark.parametrize("kind", [RobustSVC, RobustSVCCV])


@both
@pytest.mark.parametrize("kernel", ["linear", "rbf", "poly"])
def test_storage_and_label_coding_do_not_matter(noisy, kind, kernel):
    X, y = noisy()
    expected = kind(kernel=kernel).fit(X, y).decision_function(X)
    wide = sparse.csr_array(X)
    wide.indices, wide.indptr = wide.indices.astype(np.int64), wide.indptr.astype(np.int64)
    for rows, labels in (wide, y > 0), (pd.DataFrame(X, columns=["a", "b"]), y.astype(str)):
        model = kind(kernel=kernel).fit(rows, labels)
        assert_allclose(model.decision_function(rows), expected, atol=1e-6)
        assert set(model.predict(rows)) == set(labels)


@both
def test_a_precomputed_kernel_gives_the_same_model(noisy, kind):
    X, y = noisy()
    K = rbf_kernel(X, gamma=0.5)
    found = kind(kernel="precomputed").fit(K, y).decision_function(K[:5])
    assert_allclose(found, kind(gamma=0.5).fit(X, y).decision_function(X[:5]), atol=1e-5)


def test_a_large_offset_does_not_spoil_the_rbf_kernel(noisy):
    X, y = noisy()
    found = RobustSVC(gamma=0.5).fit(X + 1e7, y).decision_function(X + 1e7)
    assert_allclose(found, RobustSVC(gamma=0.5).fit(X, y).decision_function(X), atol=1e-5)


def test_zero_weights_keep_the_numbers_of_the_rows():
    model = RobustSVC(kernel="linear").fit([[-9], [-1], [1], [9]], [0, 0, 1, 1], [0, 1, 1, 1])
    assert model.support_.tolist() == [1, 2]


@pytest.mark.parametrize("kernel", ["rbf", "poly"])
def test_nystrom_features_on_every_row_are_exact(noisy, kernel):
    X, y = noisy()
    found = RobustSVC(kernel=kernel, n_components=1000).fit(X, y).decision_function(X)
    assert_allclose(found, RobustSVC(kernel=kernel).fit(X, y).decision_function(X), atol=1e-4)


def test_nystrom_features_need_no_kernel_matrix(noisy):
    X, y = noisy(20_000, distance=6)
    tracemalloc.start()
    model = RobustSVC(n_components=30, random_state=0).fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 0.03 * 8 * len(y) ** 2
    assert model.score(*make_gaussians(2000, distance=6, random_state=1)) > 0.99


@both
def test_a_kernel_matrix_that_cannot_fit_is_refused(kind):
    with pytest.raises(ValueError, match=r"2,000,000 rows.*n_components"):
        kind().fit(np.zeros((2_000_000, 1)), np.arange(2_000_000) % 2)


@both
@pytest.mark.parametrize("options", [{}, {"kernel": "linear"}, {"n_components": 10}])
def test_saving_and_loading(noisy, tmp_path, kind, options):
    X, y = noisy()
    model = kind(**options).fit(sparse.csr_array(X), np.where(y > 0, "yes", "no"))
    olkcore.save(model, tmp_path / "model.olk")
    loaded = olkcore.load(tmp_path / "model.olk")
    assert_array_equal(loaded.decision_function(X), model.decision_function(X))
    assert loaded.certificate_ == model.certificate_
    model.dual_coef_ = model.dual_coef_[:, 1:]
    olkcore.save(model, tmp_path / "model.olk")
    with pytest.raises(ValueError, match="dual_coef_"):
        olkcore.load(tmp_path / "model.olk")


@pytest.mark.parametrize(
    ("kind", "options", "message"),
    [
        (RobustSVC, {"C": 0}, "C must"),
        (RobustSVC, {"C": 1e200}, "too large"),
        (RobustSVC, {"theta": 1.5}, "theta"),
        (RobustSVC, {"s": 0.5}, "s must"),
        (RobustSVC, {"s": np.nan}, "s must"),
        (RobustSVC, {"kernel": "sigmoid"}, "sigmoid"),
        (RobustSVC, {"kernel": "precomputed"}, "square"),
        (RobustSVC, {"kernel": "poly", "degree": 900, "gamma": 9}, "overflows"),
        (RobustSVC, {"gamma": -1}, "gamma must be a finite number >= 0, not -1"),
        (RobustSVC, {"gamma": "wide"}, "gamma must be 'scale', 'auto' or a number, not 'wide'"),
        (RobustSVC, {"n_components": 0}, "n_components"),
        (RobustSVC, {"max_iter": 0}, "max_iter"),
        (RobustSVC, {"class_weight": "even"}, "balanced"),
        (RobustSVC, {"class_weight": {1: 0, -1: 0}}, "nothing to learn"),
        (RobustSVCCV, {"Cs": "all"}, "Cs, unless 'auto'"),
        (RobustSVCCV, {"Cs": []}, "empty"),
        (RobustSVCCV, {"Cs": [1, -1]}, r"Cs\[1\]"),
        (RobustSVCCV, {"cv": 1}, "cv"),
        (RobustSVCCV, {"cv": []}, "no splits"),
        (RobustSVCCV, {"scoring": ["f1"]}, "scoring"),
        (RobustSVCCV, {"scoring": lambda *_: np.nan}, "no finite score"),
    ],
)
def test_a_refused_fit_leaves_the_model_as_it_was(nine, kind, options, message):
    X, y = nine
    model = kind().fit(X, y)
    before = model.decision_function(X)
    with pytest.raises(ValueError, match=message):
        model.set_params(**options).fit(np.hstack([X, X]), y)
    assert_array_equal(model.decision_function(X), before)


def test_a_precomputed_kernel_must_be_symmetric():
    with pytest.raises(ValueError, match=r"X\[0, 1\] is 0.5 and X\[1, 0\] is 0"):
        RobustSVC(kernel="precomputed").fit([[1, 0.5], [0, 1]], [0, 1])


@both
def test_ctrl_c_leaves_the_old_model(noisy, nine, monkeypatch, kind):
    def interrupt(*_):
        raise KeyboardInterrupt

    model = kind().fit(*nine)
    before = copy.copy(vars(model))
    monkeypatch.setattr(Programme, "solve", interrupt)
    with pytest.raises(KeyboardInterrupt):
        model.fit(*noisy())
    assert all(value is before[key] for key, value in vars(model).items())


@pytest.mark.parametrize("scoring", [None, "roc_auc"])
def test_the_first_candidates_are_scored_as_cross_val_score_would(noisy, scoring):
    (X, y), folds = noisy(90), KFold(3)
    results = RobustSVCCV([3], cv=folds, gamma=0.5, scoring=scoring).fit(X, y).cv_results_
    for k in 0, 1:
        model = RobustSVC(3, gamma=0.5, s=results["s"][k])
        expected = cross_val_score(model, X, y, cv=folds, scoring=scoring).mean()
        assert results["mean_test_score"][k] == pytest.approx(expected)


def test_the_plain_svm_wins_ties():
    model = RobustSVCCV().fit(*make_gaussians(100, distance=12, random_state=0))
    assert (model.C_, model.s_) == (1, -np.inf)


@pytest.mark.parametrize(
    ("peak", "tried"),
    [(1, [1, 0.1, 10]), (0.01, [1, 0.1, 0.01, 10]), (100, [1, 0.1, 10, 100])],
)
def test_the_race_finds_the_best_C_and_spends_few_folds_on_the_rest(peak, tried):
    visits = []

    def score(Cs, folds):
        visits.extend((C, fold) for C in Cs for fold in folds)
        return {C: np.full((len(folds), 8), -abs(np.log(C / peak))) for C in Cs}

    assert list(race(score, list(range(5)))) == [peak]
    assert [C for C, fold in visits if fold == 0] == tried
    assert [fold for C, fold in visits if peak == C] == [0, 1, 2, 3, 4]
    assert len(visits) == len(tried) + 6


def test_the_race_crosses_a_plateau():
    """With such small features, every C below 100 predicts the larger class."""
    X, y = make_gaussians(300, distance=6, positive=0.2, random_state=0)
    model = RobustSVCCV(kernel="linear").fit(X / 100, y)
    assert model.C_ == 100
    assert model.score(X / 100, y) > 0.9


@pytest.mark.parametrize("scoring", [None, "roc_auc"])
@pytest.mark.parametrize("cv", [2, 5, KFold(11), ShuffleSplit(1, random_state=0)], ids=repr)
def test_the_race_lists_what_the_whole_grid_gives_its_winner(noisy, cv, scoring):
    X, y = noisy(150)
    model = RobustSVCCV(cv=cv, scoring=scoring).fit(X, y)
    grid = RobustSVCCV(5, cv=cv, scoring=scoring).fit(X, y).cv_results_
    assert len(grid["C"]) == 40
    for key, listed in model.cv_results_.items():
        assert_allclose(listed, grid[key][np.isclose(grid["C"], model.C_)])
    assert model.s_ == model.cv_results_["s"][model.cv_results_["mean_test_score"].argmax()]


def test_a_rough_race_still_sets_aside_a_far_cluster():
    X, y = make_gaussians(800, distance=4, random_state=0)
    X[:60], y[:60] = X[:60] / 4 + [10, 4], -1
    model = RobustSVCCV(kernel="linear").fit(X, y)
    assert set(range(60)) <= set(model.outliers_)
    assert model.certificate_["status"] == "certified"
    assert model.score(X[60:], y[60:]) > SVC(kernel="linear").fit(X, y).score(X[60:], y[60:]) + 0.02


def test_threads_change_nothing(noisy):
    X, y = noisy(150)
    one, two = RobustSVCCV().fit(X, y), RobustSVCCV(n_jobs=2).fit(X, y)
    assert_array_equal(one.cv_results_["mean_test_score"], two.cv_results_["mean_test_score"])


@pytest.mark.parametrize("y", [[0, 1], [0, 1, 2], [0, 0, 1], [0, 0, 0, 0, 0, 0, 1]])
def test_classes_too_small_for_five_folds(y):
    X = np.arange(len(y))[:, None]
    assert RobustSVCCV().fit(X, y).score(X, y) >= SVC().fit(X, y).score(X, y)


def test_balanced_weights_protect_a_rare_class():
    X, y = make_gaussians(1200, distance=2, positive=0.05, random_state=0)
    model = RobustSVCCV(3, class_weight="balanced").fit(X[:400], y[:400])
    assert balanced_accuracy_score(y[400:], model.predict(X[400:])) > 0.75


@pytest.mark.parametrize("name", ["breast_cancer", "wine"])
def test_stands_in_for_svc_in_a_pipeline(name):
    X, y = load_dataset(name)
    noisy, _ = flip_labels(y[::2], 0.15, random_state=0)
    ours, theirs = (
        make_pipeline(StandardScaler(), model).fit(X[::2], noisy).score(X[1::2], y[1::2])
        for model in (RobustSVCCV(), SVC())
    )
    assert ours > max(0.92, theirs - 0.025)


def test_beats_the_svm_when_a_cluster_of_wrong_labels_tilts_it():
    test, gains = make_gaussians(4000, random_state=9), []
    for seed in range(6):
        X, y = make_gaussians(300, random_state=seed)
        X[:20], y[:20] = X[:20] / 4 + [5, 5], -1
        svm = RobustSVC(kernel="linear", theta=1).fit(X, y)
        gains.append(RobustSVCCV(1, kernel="linear").fit(X, y).score(*test) - svm.score(*test))
    assert np.mean(gains) > 0.005


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array])
@pytest.mark.parametrize("share", [1.0, 0.7, 0.2])
@pytest.mark.parametrize("block", [1 << 21, 16], ids=["made dense", "left as stored"])
def test_the_gaussian_kernel_is_exact_far_from_the_origin(noisy, store, share, block, monkeypatch):
    """A share of the rows has a timestamp-sized value, and the rest a zero."""
    monkeypatch.setattr("olkcore.robust._training_set.BLOCK", block)
    X, y = noisy(80)
    X[:, 1] = np.where(np.arange(80) < 80 * share, X[:, 1] + 1.7e9, 0)
    K = np.exp(-0.5 * ((X[:, None] - X) ** 2).sum(axis=2))
    expected = RobustSVC(kernel="precomputed").fit(K, y).decision_function(K)
    found = RobustSVC(gamma=0.5).fit(store(X), y).decision_function(store(X))
    assert_allclose(found, expected, atol=1e-5)


def test_the_scale_of_large_sparse_input_survives_an_offset(noisy, monkeypatch):
    monkeypatch.setattr("olkcore.robust._training_set.BLOCK", 16)  # so that it stays sparse
    X, y = noisy(80)
    for rows in X + 1.7e9, np.maximum(X, 0):
        expected = RobustSVC(gamma=1 / (2 * rows.var())).fit(rows, y).decision_function(rows)
        found = RobustSVC().fit(sparse.csr_array(rows), y).decision_function(rows)
        assert_allclose(found, expected, atol=1e-5)
