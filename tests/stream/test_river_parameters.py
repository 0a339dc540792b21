"""Cloning, mutating and copying an adapter, as river's meta-learners do."""

import copy
import pickle

import numpy as np
import pytest
from river import (
    bandit,
    datasets,
    ensemble,
    metrics,
    model_selection,
    multiclass,
    preprocessing,
    utils,
)

import olkcore
from olkcore import OKSClassifier, PAClassifier, PAmClassifier, as_river

ROWS = [({"a": 1, "b": 0}, 1), ({"a": 0, "b": 2}, -1), ({"a": 1, "b": 1}, 1)]


def teach(learner, rows=ROWS):
    for x, y in rows:
        learner.learn_one(x, y)
    return learner


def plain_pa(**params):
    return as_river(PAClassifier(fit_intercept=False, **params))


def weights(adapter):
    return adapter.model.coef_[0].tolist()


@pytest.mark.parametrize(
    "params",
    [{"C": 0.125}, {"model": {"C": 0.125}}, {"model": PAClassifier(C=0.125, fit_intercept=False)}],
    ids=["flat", "nested", "another model"],
)
def test_a_clone_starts_afresh_with_the_new_parameters(params):
    original = teach(plain_pa())
    clone = original.clone(params)
    assert clone.predict_one({"a": 1}) is None
    assert weights(teach(clone)) == [0.25, -0.125]  # each step is cut to C
    assert original.C == 1.0
    assert weights(original) == [1.25, -0.25]


def test_a_clone_with_attributes_goes_on_with_the_new_parameters():
    original = teach(plain_pa(), ROWS[:2])
    clone = original.clone({"C": 0.125}, include_attributes=True)
    assert weights(clone) == [1.0, -0.5]
    assert weights(teach(clone, ROWS[2:])) == [1.125, -0.375]
    assert weights(teach(original, ROWS[2:])) == [1.25, -0.25]


@pytest.mark.parametrize("include_attributes", [False, True])
def test_a_clone_refuses_an_unknown_parameter(include_attributes):
    with pytest.raises(TypeError, match="PAClassifier has no parameter 'c'"):
        plain_pa().clone({"c": 2.0}, include_attributes)


def test_a_clone_keeps_the_features_and_shares_no_parameter():
    original = as_river(PAClassifier(class_weight={1: 2.0}), features=["b", "a"])
    clone = teach(original.clone())
    clone.class_weight[1] = 3.0
    assert original.class_weight == {1: 2.0}
    assert clone.model.feature_names_in_.tolist() == ["b", "a"]
    assert original.clone({"features": ["c"]}).features == ("c",)


def test_the_models_parameters_are_the_adapters():
    adapter = plain_pa(C=0.5)
    assert adapter._get_params().items() >= adapter.model.get_params().items()
    adapter.C = 0.25
    assert adapter.model.C == 0.25
    assert adapter.clone(adapter._get_params()).C == 0.25
    assert "C=0.25" in repr(adapter)


def test_mutate_holds_from_the_next_row_on():
    adapter = teach(plain_pa(), ROWS[:2])
    adapter.mutate({"C": 0.125})
    assert weights(teach(adapter, ROWS[2:])) == [1.125, -0.375]


@pytest.mark.parametrize("name", ["n_components", "random_state", "model", "c"])
def test_mutate_refuses_what_could_not_hold(name):
    with pytest.raises(ValueError, match=f"'{name}' is not"):
        as_river(OKSClassifier()).mutate({name: 8})


def test_mutating_a_gibbs_model_gives_the_model_that_had_the_value_all_along():
    def taught(beta):
        return teach(as_river(olkcore.GibbsRegressor(None, scale=1.0, beta=beta)))

    adapter = taught(1.0)
    before = adapter.predict_one({"a": 1})
    adapter.mutate({"beta": 50.0})
    assert adapter.predict_one({"a": 1}) == taught(50.0).predict_one({"a": 1}) != before


def test_a_class_weight_edited_in_place_holds_from_the_next_row_on():
    adapter = teach(plain_pa(class_weight={1: 1.0}), [ROWS[0], *ROWS[:2], ROWS[0]])
    adapter.class_weight[1] = 0.125
    assert weights(teach(adapter, ROWS[2:])) == [1.125, -0.375]


def test_a_grid_reaches_the_model_inside_a_pipeline():
    pipeline = preprocessing.StandardScaler() | plain_pa()
    grid = {"RiverClassifier": {"C": [0.5, 2.0], "variant": ["I", "II"]}}
    models = [found["RiverClassifier"].model for found in utils.expand_param_grid(pipeline, grid)]
    assert [(m.C, m.variant) for m in models] == [(0.5, "I"), (0.5, "II"), (2, "I"), (2, "II")]
    pipeline.mutate({"RiverClassifier": {"C": 4.0}})
    assert pipeline.clone()["RiverClassifier"].model.C == 4.0


@pytest.mark.parametrize(
    "search",
    [
        lambda models: model_selection.SuccessiveHalvingClassifier(
            models, metrics.Accuracy(), budget=600
        ),
        lambda models: model_selection.BanditClassifier(
            models, metrics.Accuracy(), bandit.EpsilonGreedy(0.5, burn_in=100, seed=0)
        ),
    ],
    ids=["halving", "bandit"],
)
def test_a_search_finds_the_better_parameter(search):
    rng = np.random.default_rng(0)
    rows = [({"x": x, "one": 1.0}, x > 0) for x in rng.normal(size=600).tolist()]
    grid = {"class_weight": [{True: 0.0}, None]}  # the first never learns to say True
    selector = teach(search(utils.expand_param_grid(plain_pa(), grid)), rows)
    assert selector.best_model.model.class_weight is None


@pytest.mark.parametrize(
    "combine",
    [
        lambda model: ensemble.BaggingClassifier(model, n_models=3, seed=0),
        lambda model: ensemble.ADWINBaggingClassifier(model, n_models=3, seed=0),
        lambda model: ensemble.AdaBoostClassifier(model, n_models=3, seed=0),
        lambda model: ensemble.SRPClassifier(model, n_models=3, seed=0),
        lambda model: ensemble.VotingClassifier([model.clone(), model.clone({"C": 0.2})]),
        multiclass.OneVsRestClassifier,
    ],
    ids=["bagging", "adwin", "boosting", "patches", "voting", "one against the rest"],
)
def test_an_ensemble_trains_its_own_copies(combine):
    rows = list(datasets.Phishing().take(500))
    prototype = as_river(PAmClassifier(C=0.1))
    combined = teach(combine(prototype).clone(), rows[:400])
    assert np.mean([combined.predict_one(x) == y for x, y in rows[400:]]) > 0.75
    assert prototype.predict_one(rows[0][0]) is None


def test_a_grid_reaches_the_members_of_an_ensemble():
    bagging = ensemble.BaggingClassifier(plain_pa(), n_models=2)
    clone = bagging.clone({"model": (type(plain_pa()), {"C": 0.5})})
    assert [member.model.C for member in clone] == [0.5, 0.5]


@pytest.mark.parametrize(
    "duplicate",
    [
        copy.deepcopy,
        lambda adapter: pickle.loads(pickle.dumps(adapter)),
        lambda adapter: adapter.clone(include_attributes=True),
    ],
    ids=["deepcopy", "pickle", "clone"],
)
@pytest.mark.parametrize("n_before", range(7))
@pytest.mark.parametrize("key", [str, lambda j: (j, "th")], ids=["text", "tuples"])
def test_a_copy_goes_on_alone_from_any_row(duplicate, n_before, key):
    rows = [({}, "a")] + [({key(t): 1.0, key(t // 2): 2.0}, "abc"[t % 3]) for t in range(9)]
    expected = teach(as_river(PAmClassifier()), rows).model.coef_
    original = teach(as_river(PAmClassifier()), rows[:n_before])
    for adapter in duplicate(original), original:
        np.testing.assert_allclose(teach(adapter, rows[n_before:]).model.coef_, expected)
