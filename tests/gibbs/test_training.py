"""A fit on batches ends where ``fit`` does, and a shallow copy is a snapshot."""

import copy

import numpy as np
import pytest
from sklearn.base import clone

from olkcore import GibbsClassifier, GibbsRegressor
from olkcore._base.training import start_training
from olkcore.datasets import load_dataset
from olkcore.gibbs.scaling import held_scale, measure_scale

X, y = load_dataset("wine")  # unscaled and sorted by class, so no batch is typical
BATCHES = [(X[start : start + 50], y[start : start + 50]) for start in range(0, len(y), 50)]
MODELS = [
    GibbsClassifier(8, random_state=0),
    GibbsClassifier(None, scale=2, class_weight={2: 3}),
    GibbsRegressor(8, random_state=0),
]


def train(model, batches, classes=None, afresh=True):
    training = start_training(model, classes, afresh=afresh)
    while not training.finished:
        for batch in batches:
            training.learn(*batch)
        training.finish_pass()
    return model


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_batches_in_any_order_give_the_digest_of_fit(model):
    used = clone(model).fit(X[:, :2], y)
    assert train(used, BATCHES[::-1]).digest() == clone(model).fit(X, y).digest()


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_resuming_keeps_the_scale_and_leaves_a_copy_alone(model):
    first = clone(model).fit(X[::2], y[::2])
    snapshot = copy.copy(first)
    digest = first.digest()
    train(first, BATCHES, afresh=False)
    assert snapshot.digest() == digest
    assert first.digest() == snapshot.partial_fit(X, y).digest()


def test_the_classes_given_are_not_declared():
    model = train(clone(MODELS[0]), BATCHES, classes=np.arange(4))
    assert model.classes_.tolist() == [0, 1, 2]
    assert model.partial_fit(X[:1], [9]).classes_.tolist() == [0, 1, 2, 9]


def test_a_declared_scale_needs_one_pass():
    assert [start_training(model).n_passes for model in MODELS] == [2, 1, 2]


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_fit_that_fails_leaves_the_model_as_it_was(model):
    fitted = clone(model).fit(X, y)
    with pytest.raises(ValueError, match="NaN"):
        train(fitted, [*BATCHES, (np.nan * X, y)])
    with pytest.raises(ValueError, match="nothing to learn"):
        train(fitted, [(X, y, np.zeros(len(y)))])
    assert fitted.digest() == clone(model).fit(X, y).digest()


def test_batches_that_cannot_be_read_twice_are_refused():
    with pytest.raises(ValueError, match="second pass brought no rows"):
        train(clone(MODELS[0]), iter(BATCHES))


def test_the_scale_of_batches_is_that_of_all_their_rows():
    nearest = 2 ** np.rint(np.log2(X.std(axis=0)))
    assert measure_scale(MODELS[0], BATCHES).tolist() == nearest.tolist()
    assert held_scale(GibbsRegressor(None, scale=1).fit(X, y)).tolist() == nearest.tolist()
