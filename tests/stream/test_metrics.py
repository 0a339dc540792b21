"""Each kind of metric gets what it needs, as collected by a plain loop."""

import functools
from functools import partial

import numpy as np
import pytest
from river import metrics as river_metrics
from river.evaluate import progressive_val_score
from river.utils import Rolling
from scipy.special import expit
from sklearn import metrics
from sklearn.base import clone
from sklearn.naive_bayes import GaussianNB

from olkcore import (
    GibbsClassifier,
    OnlineKernelClassifier,
    PAClassifier,
    as_river,
    progressive_score,
)
from olkcore.stream.measures import MOST_SCORES, RunningAUC

RNG = np.random.default_rng(0)
X = RNG.normal(size=(200, 3))
IS_HIGH = X[:, 0] + 0.5 * RNG.normal(size=200) > 0
LABELS = {
    "boolean": IS_HIGH,
    "signs": np.where(IS_HIGH, 1, -1),
    "one and two": np.where(IS_HIGH, 2, 1),
    "text": np.where(IS_HIGH, "yes", "no"),
    "three": np.where((np.arange(200) > 80) & (X[:, 1] > 0.3), "late", np.where(IS_HIGH, "a", "z")),
}
BINARY = [name for name in LABELS if name != "three"]
KERNEL = OnlineKernelClassifier(16, random_state=0)
LINEAR = PAClassifier(C=0.1)


@functools.cache
def said(model, method, name):
    y = LABELS[name]
    model = clone(model).partial_fit(X[:1], y[:1], np.unique(y), sample_weight=[0])
    outputs = []
    for t in range(len(y)):
        outputs.append(getattr(model, method)(X[[t]])[0])
        model.partial_fit(X[[t]], y[[t]])
    return np.array(outputs)


def assert_scores(model, name, metric, expected):
    score = progressive_score(model, X, LABELS[name], metric=metric)
    assert score == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("name", BINARY)
def test_two_classes_with_probabilities(name):
    p = said(KERNEL, "predict_proba", name)[:, 1]
    auc = metrics.roc_auc_score(IS_HIGH, p)
    loss = -np.mean(np.log(np.where(IS_HIGH, p, 1 - p)))
    brier = np.mean((p - IS_HIGH) ** 2)
    assert_scores(KERNEL, name, metrics.roc_auc_score, auc)
    assert_scores(KERNEL, name, "roc_auc", auc)
    assert_scores(KERNEL, name, metrics.log_loss, loss)
    assert_scores(KERNEL, name, "neg_log_loss", -loss)
    assert_scores(KERNEL, name, metrics.get_scorer("neg_log_loss"), -loss)
    assert_scores(KERNEL, name, river_metrics.LogLoss(), loss)
    assert_scores(KERNEL, name, river_metrics.CrossEntropy(), loss)
    assert_scores(KERNEL, name, metrics.brier_score_loss, brier)
    assert_scores(KERNEL, name, lambda y, y_proba: np.mean((y_proba - IS_HIGH) ** 2), brier)


@pytest.mark.parametrize("name", BINARY)
def test_two_classes_with_scores_alone(name):
    scores = said(LINEAR, "decision_function", name)
    auc = metrics.roc_auc_score(IS_HIGH, scores)
    assert auc > metrics.roc_auc_score(IS_HIGH, scores > 0) + 0.03
    assert_scores(LINEAR, name, metrics.roc_auc_score, auc)
    assert_scores(LINEAR, name, "roc_auc", auc)
    assert_scores(LINEAR, name, metrics.hinge_loss, metrics.hinge_loss(IS_HIGH, scores))
    theirs = river_metrics.ROCAUC(50)
    for is_high, p in zip(IS_HIGH, expit(scores), strict=True):
        theirs.update(is_high, p)
    assert_scores(LINEAR, name, river_metrics.ROCAUC(50), theirs.get())


@pytest.mark.parametrize(
    ("name", "options", "is_second"),
    [
        ("text", {}, True),
        ("text", {"pos_label": "no"}, False),
        ("one and two", {}, False),  # the default pos_label is 1
        ("one and two", {"pos_label": 2}, True),
    ],
)
@pytest.mark.parametrize("model", [KERNEL, LINEAR], ids=repr)
def test_the_positive_class_is_the_metrics(model, name, options, is_second):
    scores = said(model, "decision_function", name) * (1 if is_second else -1)
    is_positive = is_second == IS_HIGH
    expected = metrics.average_precision_score(is_positive, scores)
    assert_scores(model, name, partial(metrics.average_precision_score, **options), expected)
    is_right = said(model, "predict", name) == LABELS[name]
    recall = river_metrics.Recall(pos_val=options.get("pos_label", True))
    assert_scores(model, name, recall, is_right[is_positive].mean())


def test_three_classes_of_which_one_comes_late():
    y = LABELS["three"]
    p = said(KERNEL, "predict_proba", "three")
    for way in "ovr", "ovo":
        auc = metrics.roc_auc_score(y, p, multi_class=way)
        assert_scores(KERNEL, "three", partial(metrics.roc_auc_score, multi_class=way), auc)
        assert_scores(KERNEL, "three", f"roc_auc_{way}", auc)
    for metric in metrics.log_loss, metrics.top_k_accuracy_score, metrics.average_precision_score:
        assert_scores(KERNEL, "three", metric, metric(y, p))
    assert_scores(KERNEL, "three", river_metrics.CrossEntropy(), metrics.log_loss(y, p))

    scores = said(LINEAR, "decision_function", "three")
    each = [metrics.roc_auc_score(y == c, scores[:, k]) for k, c in enumerate(np.unique(y))]
    assert_scores(LINEAR, "three", metrics.roc_auc_score, np.mean(each))
    assert_scores(LINEAR, "three", "top_k_accuracy", metrics.top_k_accuracy_score(y, scores))


def test_a_fitted_model_may_know_a_class_that_the_rows_lack():
    y = LABELS["three"]
    model = clone(KERNEL).fit(X[100:], y[100:])
    p = progressive_score(model, X[:80], y[:80], metric=lambda y, y_proba: y_proba)
    np.testing.assert_allclose(p[0], model.predict_proba(X[:1])[0], atol=1e-6)
    loss = progressive_score(model, X[:80], y[:80], metric=metrics.log_loss)
    assert loss == pytest.approx(-np.log(np.where(y[:80] == "a", p[:, 0], p[:, 2])).mean())
    assert progressive_score(model, X[:80], y[:80], metric=metrics.roc_auc_score) > 0.7


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_other_classifiers_are_asked_for_what_they_have():
    y = LABELS["three"]
    p = progressive_score(GaussianNB(), X, y, metric=lambda y, y_proba: y_proba)
    np.testing.assert_allclose(p.sum(axis=1), 1)
    np.testing.assert_allclose(p[-1], GaussianNB().fit(X[:-1], y[:-1]).predict_proba(X[-1:])[0])
    assert progressive_score(GaussianNB(), X, IS_HIGH, metric="roc_auc") > 0.8
    gibbs = GibbsClassifier(None, scale=1.0)  # whose classes join one by one
    assert progressive_score(gibbs, X, y, metric=metrics.roc_auc_score) > 0.8


def test_weights_reach_every_kind_of_metric():
    y = LABELS["text"]
    weights = RNG.integers(0, 4, 200)
    run = partial(progressive_score, KERNEL, X, y, sample_weight=weights)
    p = run(metric=lambda y, y_proba, sample_weight: y_proba)
    kept = weights > 0
    loss = metrics.log_loss(y[kept], p, sample_weight=weights[kept])
    assert run(metric=metrics.log_loss) == pytest.approx(loss)
    assert run(metric="neg_log_loss") == pytest.approx(-loss)
    assert run(metric=river_metrics.LogLoss()) == pytest.approx(loss)


@pytest.mark.parametrize(
    "make",
    [
        lambda: river_metrics.MacroF1() + river_metrics.ROCAUC() + river_metrics.LogLoss(),
        lambda: Rolling(river_metrics.Accuracy, window_size=50),
        lambda: Rolling(river_metrics.LogLoss, window_size=50),
        lambda: river_metrics.RollingROCAUC(50),
    ],
)
def test_river_gets_the_same_value_and_its_metric_is_not_changed(make):
    started = clone(KERNEL).fit(X[:40], IS_HIGH[:40])
    metric = make()
    ours = progressive_score(started, X[40:], IS_HIGH[40:], metric=metric)
    assert metric.get() == make().get()
    stream = zip(map(dict, map(enumerate, X[40:])), IS_HIGH[40:].tolist(), strict=True)
    theirs = progressive_val_score(stream, as_river(started), make())
    assert ours == pytest.approx(theirs.get(), rel=1e-4)


@pytest.mark.parametrize(
    ("metric", "name", "message"),
    [
        (metrics.log_loss, "text", "log_loss needs probabilities, and PAClassifier has no"),
        (metrics.brier_score_loss, "signs", "needs probabilities"),
        ("neg_log_loss", "text", "needs probabilities"),
        ("roc_auc_ovr", "three", "needs probabilities"),
        (partial(metrics.roc_auc_score, multi_class="ovo"), "three", "needs probabilities"),
        (river_metrics.LogLoss(), "boolean", "LogLoss needs probabilities"),
        (river_metrics.F1(), "three", "positive class is True"),
        (river_metrics.F1, "text", r"Pass F1\(\)"),
        (river_metrics.MAE(), "text", "metric must be"),
        (partial(metrics.average_precision_score, pos_label="maybe"), "text", "'maybe'"),
        ("auc", "text", "scorer's name"),
    ],
)
def test_a_metric_that_cannot_be_served_says_why(metric, name, message):
    with pytest.raises(ValueError, match=message):
        progressive_score(LINEAR, X, LABELS[name], metric=metric)


@pytest.mark.parametrize("unit", [1e-30, 1.0, 1e30])
@pytest.mark.parametrize(("n_rows", "tolerance"), [(MOST_SCORES, 1e-12), (200_000, 1e-4)])
def test_the_running_auc_against_scikit_learn(n_rows, tolerance, unit):
    rng = np.random.default_rng(0)
    is_positive = rng.random(n_rows) < 0.1
    scores = unit * (rng.normal(size=n_rows) + is_positive - 3)
    scores[::7] = 0.0
    values = set()
    for n_batches in 1, 23:
        auc = RunningAUC()
        for part in np.array_split(np.arange(n_rows), n_batches):
            auc.add(scores[part], is_positive[part])
        values.add(auc.value())
    (value,) = values
    assert value == pytest.approx(metrics.roc_auc_score(is_positive, scores), abs=tolerance)
