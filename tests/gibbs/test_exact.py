"""Exact sums against Python's rational numbers, over random histories."""

from fractions import Fraction

import numpy as np
import pytest

from olkcore import GibbsClassifier, GibbsMeasure, GibbsRegressor, save
from olkcore.gibbs import _exact

rational = np.vectorize(Fraction, otypes=[object])


def value(number):
    return np.array(_exact.to_integers(number), dtype=object) * Fraction(2) ** (21 * number[0])


def wild(rng, *shape):
    """Draw ordinary numbers, with one in ten of any size from 1e-30 to 1e30."""
    powers = rng.integers(-30, 31, shape) * (rng.random(shape) < 0.1)
    return rng.standard_normal(shape) * 10.0**powers


def live_through(rng, new, X, y, weights):
    """Learn every row in shuffled shards, forgetting and relearning on the way."""
    model, held = None, np.arange(0)
    for shard in np.array_split(rng.permutation(len(y)), 5):
        rows = X[shard], y[shard]
        if model is None or rng.random() < 0.5:
            other = new().fit(*rows, sample_weight=weights[shard])
            model = other if model is None else other.merge(model)
        else:
            model.partial_fit(*rows, sample_weight=weights[shard])
        held = rng.permutation(np.append(held, shard))
        gone, held = held[:4], held[4:]
        model.forget(X[gone], y[gone], weights[gone])
        model.partial_fit(X[gone[:1]], y[gone[:1]], sample_weight=weights[gone[:1]])
        held = np.append(held, gone[0])
    return model, np.sort(held)


def test_the_golden_digits():
    terms = _exact.digits(np.array([(1e8 + 0.25) * 2**20]))
    assert [(place, int(digit[0])) for place, digit in terms] == [
        (2, 24),
        (1, -331648),
        (0, 262144),
    ]


@pytest.mark.parametrize("x", [2.0**20, 2.0**41, 0.5, -0.5, 2.0**20 + 1, 1e100, 1 / 3, 2.0**-22])
def test_digits_add_up_to_the_number_even_at_half_a_place(x):
    terms = _exact.digits(np.array([x]))
    assert all(abs(digit[0]) <= 2**20 for _, digit in terms)
    assert value(_exact.add(_exact.zeros(1), terms))[0] == Fraction(x)


@pytest.mark.parametrize("seed", range(25))
def test_the_sums_equal_a_big_integer_oracle(seed):
    rng = np.random.default_rng(seed)
    X, y, weights = wild(rng, 40, 3), wild(rng, 40), rng.integers(1, 9, 40) / 4
    model, held = live_through(rng, lambda: GibbsRegressor(None, scale=1), X, y, weights)
    rounded = np.rint(np.column_stack([np.ones(len(held)), X[held]]) * 2.0**36) / 2.0**36
    inputs, targets, c = rational(rounded) / 64, rational(y[held]), rational(weights[held])
    assert (value(model._state.sums["inputs_inputs"]) == (inputs.T * c) @ inputs).all()
    assert (value(model._state.sums["targets_inputs"])[0] == (targets * c) @ inputs).all()
    assert value(model._state.sums["targets_squared"])[0] == (targets * c) @ targets
    assert (value(model._state.sums["columns"])[2] == c @ rational(X[held]) ** 2).all()


@pytest.mark.parametrize("seed", range(15))
@pytest.mark.parametrize("kind", [GibbsClassifier, GibbsRegressor])
def test_a_history_leaves_no_trace_in_the_digest_or_the_file(kind, seed, tmp_path):
    rng = np.random.default_rng(seed)
    X, weights = wild(rng, 40, 3), rng.uniform(0.1, 3, 40)
    y = wild(rng, 40) if kind is GibbsRegressor else rng.choice(["a", "bb", "c" * 9], 40)

    def new():
        return kind(16, scale=1, random_state=0)

    model, held = live_through(rng, new, X, y, weights)
    again = new().fit(X[held], y[held], weights[held])
    assert model.digest() == again.digest()
    assert model.digest() != new().fit(X[held[1:]], y[held[1:]], weights[held[1:]]).digest()
    save(model, tmp_path / "lived.olk")
    save(again, tmp_path / "fresh.olk")
    assert (tmp_path / "lived.olk").read_bytes() == (tmp_path / "fresh.olk").read_bytes()


def test_a_finite_measure_recovers_from_losses_that_underflow_it():
    losses = np.random.default_rng(0).random((20, 5))
    poison = np.array([[0, 1e30, 1e9, 1e4, 1e17]])
    measure = GibbsMeasure(2.0).fit(losses[:10]).partial_fit(poison)
    assert measure.probabilities_.tolist() == [1, 0, 0, 0, 0]
    measure.merge(GibbsMeasure(2.0).fit(losses[10:])).forget(poison)
    assert measure.digest() == GibbsMeasure(2.0).fit(losses).digest()
    expected = np.exp(-2 * losses.sum(axis=0))
    np.testing.assert_allclose(measure.probabilities_, expected / expected.sum())


@pytest.mark.parametrize("beta", [0.7, -0.7])
def test_a_finite_measure_reweights_and_samples(beta):
    losses, Q = np.random.default_rng(1).random((6, 4)), np.array([1.0, 2.0, 0.0, 5.0])
    measure = GibbsMeasure(beta, reference=Q).fit(losses).reweight(losses[:2], -1.5)
    expected = Q * np.exp(-beta * (np.array([-1.5, -1.5, 1, 1, 1, 1]) @ losses))
    np.testing.assert_allclose(measure.probabilities_, expected / expected.sum())
    shares = np.bincount(measure.sample(20_000, random_state=0), minlength=4) / 20_000
    np.testing.assert_allclose(shares, measure.probabilities_, atol=0.015)
