"""However a model got its features, ``random_state_`` lets a refit confirm its digest."""

import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

from olkcore import GibbsClassifier, GibbsRegressor, load, save
from olkcore._base.training import start_training

X = np.random.default_rng(0).standard_normal((300, 3))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)
RELEASED = Path(__file__).parents[1] / "io" / "saved" / "1"
SOURCES = {
    "none": lambda: None,
    "integer": lambda: np.int64(5),
    "Generator": lambda: np.random.default_rng(5),
    "RandomState": lambda: np.random.RandomState(5),
}


def refit(model, X, y):
    settings = {"random_state": model.random_state_, "scale": model.scale_}
    return clone(model).set_params(**settings).fit(X, y)


@pytest.mark.parametrize("kind", [GibbsClassifier, GibbsRegressor])
@pytest.mark.parametrize("source", SOURCES)
def test_a_refit_confirms_the_digest(kind, source, tmp_path):
    model = kind(16, random_state=SOURCES[source]()).fit(X, Y).forget(X[:5], Y[:5])
    save(model, tmp_path / "model.olk")
    for held in model, load(tmp_path / "model.olk"), pickle.loads(pickle.dumps(model)):
        again = refit(held, X[5:], Y[5:])
        assert again.digest() == model.digest()
        assert isinstance(held.random_state_, int) == (source in ("none", "integer"))
    save(again, tmp_path / "again.olk")
    assert load(tmp_path / "again.olk").digest() == model.digest()


def test_each_fit_draws_its_own_seed_and_leaves_the_parameter():
    model = GibbsRegressor(16)
    seeds = {model.fit(X, Y).random_state_ for _ in range(3)}
    assert len(seeds) == 3
    assert model.random_state is None
    assert not hasattr(clone(model), "random_state_")


@pytest.mark.parametrize("source", ["none", "Generator"])
def test_a_shard_can_be_fitted_later(source):
    model = GibbsRegressor(16, random_state=SOURCES[source]()).partial_fit(X[:200], Y[:200])
    shard = GibbsRegressor(16, scale=model.scale_, random_state=model.random_state_)
    training = start_training(shard)
    training.learn(X[200:], Y[200:])
    training.finish_pass()
    assert model.merge(shard).digest() == refit(model, X, Y).digest()


@pytest.mark.parametrize("later", [None, 1, -1])
@pytest.mark.parametrize("name", ["GibbsClassifier", "GibbsRegressor"])
def test_a_released_file_gives_its_features_with_or_without_its_seed(name, later):
    model = load(RELEASED / f"{name}.olk")
    assert model.random_state_ == 0
    model.set_params(random_state=later)
    expected = type(model)(8, scale=1, random_state=0).fit(X, Y)
    again = type(model)(8, scale=1, random_state=model.random_state_).fit(X, Y)
    assert again.digest() == expected.digest()


def test_a_linear_model_draws_nothing():
    assert GibbsRegressor(None).fit(X, Y).random_state_ is None


@pytest.mark.parametrize(
    "spoil", [lambda a: a[1:], lambda a: a / 2, lambda a: a << 20, np.negative]
)
def test_an_array_that_no_such_model_drew_is_refused(spoil):
    draws = GibbsRegressor(16, random_state=np.random.default_rng(0)).fit(X, Y).random_state_
    with pytest.raises(ValueError, match="random_state_ of a model with 3 columns and 16 comp"):
        GibbsRegressor(16, random_state=spoil(draws)).fit(X, Y)
