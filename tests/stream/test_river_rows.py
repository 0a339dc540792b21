"""Sparse, empty and growing dictionaries, against ``partial_fit`` and river's own PA."""

import contextlib
import itertools
import pickle
import sys
from collections import Counter, defaultdict
from types import MappingProxyType

import numpy as np
import pandas as pd
import pytest
from river import linear_model
from river.utils import VectorDict
from sklearn.base import clone

import olkcore
from olkcore import OKSClassifier, PAClassifier, PAmClassifier, as_river

GROWING = [
    PAClassifier(),
    PAClassifier(variant="II", average=True, class_weight={0: 2.0}),
    PAmClassifier(),
    PAmClassifier(fit_intercept=False, average=False),
    OKSClassifier(16, gamma=0.1, random_state=0),
]
FIXED = [
    PAmClassifier(proximal="qlda"),
    olkcore.OnlineKernelClassifier(16, random_state=0),
    olkcore.GibbsClassifier(8, scale=1.0, random_state=0),
]


def sparse_stream(n_classes, n_keys=200, n_rows=150):
    """Return rows of any length, empty ones included, with their keys in any order."""
    rng = np.random.default_rng(0)
    lengths = [0, 0, 4, 5, 90, *rng.integers(8, size=n_rows - 5)]
    rows = []
    for length in lengths:
        keys = rng.permutation(n_keys)[: min(length, n_keys)]
        rows.append({f"w{key}": rng.normal(1.0) for key in keys})
    rows[3] = dict(reversed(rows[2].items())) | rows[3]  # PAm's origin stays in these columns
    labels = rng.integers(n_classes, size=n_rows)
    labels[:20] %= 2
    weights = rng.choice([0.0, 0.5, 1.0, 3.0], size=n_rows)
    weights[:5] = 1.0
    return rows, labels.tolist(), weights.tolist()


def teach(adapter, rows, labels, weights):
    for x, y, w in zip(rows, labels, weights, strict=True):
        adapter.learn_one(x, y, w)
    return adapter


def as_frame(rows, columns):
    return pd.DataFrame(rows, columns=columns).fillna(0.0)


def assert_equals_partial_fit(adapter, model, rows, labels, weights):
    X = as_frame(rows, adapter.model.feature_names_in_)
    expected = clone(model)
    for t in range(len(X)):  # a late class starts from zero, so it must not be announced
        expected.partial_fit(X[t : t + 1], labels[t : t + 1], sample_weight=weights[t : t + 1])
    np.testing.assert_allclose(
        adapter.model.decision_function(X), expected.decision_function(X), rtol=1e-8, atol=1e-10
    )
    assert [adapter.predict_one(x) for x in rows[5:]] == expected.predict(X[5:]).tolist()


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("model", GROWING, ids=repr)
def test_growing_rows_equal_partial_fit(model, n_classes):
    stream = sparse_stream(n_classes)
    adapter = teach(as_river(clone(model)), *stream)
    assert set(adapter.model.feature_names_in_) == set().union(*stream[0])
    assert_equals_partial_fit(adapter, model, *stream)


@pytest.mark.parametrize("model", GROWING + FIXED, ids=repr)
def test_sparse_rows_of_listed_keys_equal_partial_fit(model):
    stream = sparse_stream(3, n_keys=12, n_rows=60)
    adapter = as_river(clone(model), features=[f"w{key}" for key in range(12)])
    assert_equals_partial_fit(teach(adapter, *stream), model, *stream)


@pytest.mark.parametrize("model", GROWING[2::2], ids=repr)
def test_wide_rows_are_predicted_as_a_frame_is(model):
    stream = sparse_stream(2)
    adapter = as_river(clone(model), features=[f"w{key}" for key in range(1500)])
    assert_equals_partial_fit(teach(adapter, *stream), model, *stream)


def test_sparse_and_empty_rows_give_the_weights_of_rivers_pa():
    rows, labels, _ = sparse_stream(2)
    ours = as_river(PAClassifier(C=0.3, fit_intercept=False, average=False))
    theirs = linear_model.PAClassifier(C=0.3, mode=1, learn_intercept=False)
    for x, y in zip(rows, labels, strict=True):
        ours.learn_one(x, bool(y))
        theirs.learn_one(x, bool(y))
    found = dict(zip(ours.model.feature_names_in_, ours.model.coef_[0], strict=True))
    assert found == pytest.approx(dict(theirs.weights))


def test_empty_rows_teach_the_intercept_before_any_key_is_known():
    adapter = teach(as_river(PAClassifier(C=0.25)), [{}] * 3, "abb", [1] * 3)
    assert adapter.predict_one({"unseen": 1.0}) == "b"
    assert adapter.predict_proba_one({})["b"] == pytest.approx(1 / (1 + np.exp(-0.25)))
    adapter.learn_one({"x": 1.0}, "b")
    assert adapter.model.intercept_.tolist() == [0.5]
    assert adapter.model.coef_.tolist() == [[0.25]]


def test_empty_rows_teach_a_regressor():
    model = olkcore.GibbsRegressor(None, scale=1.0)
    adapter = teach(as_river(clone(model)), [{}, {}], [3.0, 5.0], [1, 1])
    expected = model.partial_fit([[0.0], [0.0]], [3.0, 5.0]).predict([[0.0]])[0]
    assert adapter.predict_one({}) == pytest.approx(expected)


@pytest.mark.parametrize("model", GROWING[2::2] + FIXED, ids=repr)
def test_prediction_changes_nothing(model):
    stream = sparse_stream(3, n_keys=12, n_rows=40)
    features = [f"w{key}" for key in range(12)]
    quiet = teach(as_river(clone(model), features=features), *stream)
    asked = as_river(clone(model), features=features)
    for x, y, w in zip(*stream, strict=True):
        asked.predict_one(x | {"unseen": 1.0})
        asked.predict_proba_one({})
        asked.learn_one(x, y, w)
    assert asked.model.n_features_in_ == 12
    for x in stream[0]:
        assert asked.predict_proba_one(x) == quiet.predict_proba_one(x)


@pytest.mark.parametrize("model", GROWING[2::2], ids=repr)
def test_a_grown_model_is_saved_whole_and_goes_on(model, tmp_path):
    rows, labels, weights = sparse_stream(3)
    adapter = teach(as_river(clone(model)), rows[:100], labels[:100], weights[:100])
    olkcore.save(adapter.model, tmp_path / "model.olk")
    resumed = as_river(olkcore.load(tmp_path / "model.olk"))
    teach(resumed, rows[100:], labels[100:], weights[100:])
    assert_equals_partial_fit(resumed, model, rows, labels, weights)


def test_the_model_may_learn_batches_between_rows():
    rows, labels, weights = sparse_stream(3)
    rows[100:110] = rows[50:60]
    adapter = teach(as_river(PAmClassifier()), rows[:100], labels[:100], weights[:100])
    batch = as_frame(rows[100:110], adapter.model.feature_names_in_)
    adapter.model.partial_fit(batch, labels[100:110], sample_weight=weights[100:110])
    teach(adapter, rows[110:], labels[110:], weights[110:])
    assert_equals_partial_fit(adapter, PAmClassifier(), rows, labels, weights)


def test_a_refitted_model_brings_its_own_columns():
    adapter = teach(as_river(PAClassifier(fit_intercept=False)), *sparse_stream(2))
    adapter.model.fit(pd.DataFrame({"b": [0, 2], "a": [1, 0]}), [1, 0])
    adapter.learn_one({"a": 1, "b": 1}, 1)
    assert adapter.model.coef_.tolist() == [[-0.25, 1.25]]


@pytest.mark.parametrize(
    ("x", "y", "w"),
    [
        ({"new": "text"}, 7, 1.0),
        ({"new": 1.0}, "text", 1.0),
        ({"new": 1.0}, 0.5, 1.0),
        ({"new": 1.0}, 7, -1.0),
        ({"new": 1.0}, 1, np.nan),
    ],
)
def test_a_refused_row_adds_no_column_and_no_class(x, y, w):
    adapter = teach(as_river(PAmClassifier()), *sparse_stream(2))
    before = pickle.dumps(adapter.model)
    with pytest.raises(ValueError, match=r"feature|label|weight"):
        adapter.learn_one(x, y, w)
    assert pickle.dumps(adapter.model) == before


def test_a_refused_key_adds_no_class():
    adapter = teach(as_river(clone(FIXED[1])), [{"a": 1}, {"a": 2}], [0, 1], [1, 1])
    with pytest.raises(ValueError, match="'b' is new"):
        adapter.learn_one({"b": 1}, 2)
    assert adapter.model.classes_.tolist() == [0, 1]


@pytest.mark.parametrize(
    "kind", [Counter, MappingProxyType, VectorDict, lambda x: defaultdict(float, x)]
)
def test_any_mapping_is_a_row_and_is_left_as_it_was(kind):
    rows, labels, weights = sparse_stream(2)
    mappings = [kind(dict(x)) for x in rows]
    adapter = teach(as_river(PAClassifier()), mappings, labels, weights)
    assert_equals_partial_fit(adapter, PAClassifier(), rows, labels, weights)
    assert list(map(adapter.predict_one, mappings)) == list(map(adapter.predict_one, rows))
    assert [dict(x.items()) for x in mappings] == rows


def test_keys_of_any_type_get_columns_in_a_fixed_order():
    rows = [{"b": 1.0}, {np.str_("d"): 1.0, "c": 2.0}, {"a": 2.0, 10: 1.0, (1, 2): 1.0, 9: 2.0}]
    adapter = teach(as_river(PAClassifier(fit_intercept=False)), rows[:2], [1, 0], [1, 1])
    assert adapter.model.feature_names_in_.tolist() == ["b", "c", "d"]
    adapter.learn_one(rows[2], 1)
    assert not hasattr(adapter.model, "feature_names_in_")
    assert adapter.model.coef_[0] == pytest.approx([1, -0.4, -0.2, 0.2, 0.1, 0.1, 0.2])


def interrupt_at_line(n_lines):
    """Return a trace function that presses Ctrl-C after so many lines of the package."""
    lines = itertools.count()

    def trace(frame, event, _):
        if not frame.f_globals.get("__name__", "").startswith("olkcore."):
            return None
        if event == "line" and next(lines) == n_lines:
            raise KeyboardInterrupt
        return trace

    return trace


@pytest.mark.parametrize("key", [str, int])
def test_a_row_cut_short_by_ctrl_c_can_be_given_again(key):
    rows = [{key(0): 1.0}, {key(1): 2.0}, {key(j): 1.0 for j in range(6)}]
    expected = teach(as_river(PAmClassifier()), rows, "abc", [1] * 3).model.coef_
    for n_lines in itertools.count():
        adapter = teach(as_river(PAmClassifier()), rows[:2], "ab", [1] * 2)
        is_done = False
        tracer = sys.gettrace()
        sys.settrace(interrupt_at_line(n_lines))
        with contextlib.suppress(KeyboardInterrupt):
            adapter.learn_one(rows[2], "c")
            is_done = True
        sys.settrace(tracer)
        if is_done:
            break
        if adapter.model.coef_[:, 2:].any():  # it struck after the update
            continue
        adapter.learn_one(rows[2], "c")
        np.testing.assert_allclose(adapter.model.coef_, expected)
