"""The variational claims against a convex solver, edge cases against SciPy, and golden values."""

import itertools

import cvxpy as cp
import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import logsumexp, rel_entr, softmax

from olkcore.gibbs import theory
from olkcore.gibbs.approximate import importance_reweight, langevin

LOSSES = np.array([[1, 0, 0], [0, 0, 1], [0, 0, 1], [1, 1, 0]])
UNIFORM, LAM0 = np.full(3, 1 / 3), 1 / (4 * np.log(2))


def problem(seed):
    rng = np.random.default_rng(seed)
    return rng.dirichlet(np.full(6, 3.0)), rng.random((10, 6)), rng.uniform(0.05, 0.5)


def optimum(goal, *constraints):
    P = cp.Variable(6)
    cp.Problem(goal(P), [cp.sum(P) == 1, *(c(P) for c in constraints)]).solve(cp.CLARABEL)
    return P.value


def kl(P, Q):
    return cp.sum(cp.rel_entr(P, Q))


@pytest.mark.parametrize("lam", [1e-300, 1e-8, 0.3, 1e8, -1e-300, -1e-8, -0.3, -1e8])
@pytest.mark.parametrize(
    ("Q", "L"),
    [
        ([0.2, 0.3, 0.5], [0.4, 0.1, 0.9]),
        ([0.0, 2.0, 5.0], [-7.0, 1.0, 1.0]),
        ([1e-320, 1.0, 1e300], [0.0, 500.0, 1000.0]),
        ([1, 1, 1], [0, 15, np.inf]),
        ([0, 1, 1], [np.inf, 2, 3]),
        ([0, 1, 1], [-np.inf, 2, 3]),
        ([1, 1, 1], [np.inf, np.inf, np.inf]),
        ([1, 1, 1], [np.nan, 2, 3]),
    ],
)
def test_the_measure_and_its_free_energy_agree_with_scipy(Q, L, lam):
    exponents = -np.array(L) / lam
    with np.errstate(all="ignore"):
        assert_allclose(theory.gibbs_measure(Q, L, lam), softmax(np.log(Q) + exponents), rtol=1e-12)
        expected = -lam * logsumexp(exponents, b=Q)
        assert_allclose(theory.free_energy(Q, L, lam), expected, rtol=1e-7)


@pytest.mark.filterwarnings("error")
def test_the_terms_of_relative_entropy_agree_with_scipy():
    values = np.array([-1, 0, 5e-324, 1e-300, 1e-9, 0.3, 0.3 + 1e-13, 0.5, 1, 1e300, np.inf])
    P = values[:, None]
    assert_allclose(theory.entropy_terms(P, values), rel_entr(P, values), rtol=1e-12)
    assert np.isnan(theory.entropy_terms([0, 1, np.nan], [np.nan, np.nan, 0])).all()


@pytest.mark.filterwarnings("error")
def test_a_model_that_is_ruled_out_raises_no_warning():
    assert theory.gibbs_measure([0, 1], [0, 1e6], 1e-3).tolist() == [0, 1]
    assert theory.free_energy([0, 1], [0, 4], 0.5) == 4
    assert theory.free_energy([0, 0], [0, 4], 0.5) == np.inf
    assert theory.information([0.5, 0.5], [[1, 0, 0], [0, 1, 0]]) == (np.log(2), np.inf)


def test_the_golden_finite_example():
    P0 = theory.gibbs_measure(UNIFORM, LOSSES.mean(axis=0), LAM0)
    lam1, lam2 = theory.unlearning_lambdas(LAM0, 4, 1)
    P = theory.gibbs_measure(P0, LOSSES[3], lam1)
    assert_allclose([lam1, lam2], [-4 * LAM0, 4 * LAM0 / 3])
    assert_allclose([P0, P], [[1 / 4, 1 / 2, 1 / 4], [2 / 7, 4 / 7, 1 / 7]])
    assert_allclose(theory.relative_entropy(P, UNIFORM), 0.1429123976)
    assert_allclose(theory.relative_entropy(P, P0), 0.0345103668)
    doubled = theory.gibbs_measure(P0, LOSSES[3], theory.reweighting_lambda(2, LAM0, 4, 1))
    assert_allclose(doubled, [1 / 5, 2 / 5, 2 / 5])
    same_lambda = theory.gibbs_measure(UNIFORM, LOSSES[:3].mean(axis=0), LAM0)
    assert_allclose(same_lambda, [0.2553174739, 0.6433597195, 0.1013228067])


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("sign", [1, -1])
def test_the_measure_solves_the_regularised_problem(seed, sign):
    Q, losses, lam = problem(seed)
    L, lam = losses.mean(axis=0), sign * lam
    best = optimum(lambda P: (cp.Minimize if sign > 0 else cp.Maximize)(L @ P + lam * kl(P, Q)))
    assert_allclose(theory.gibbs_measure(Q, L, lam), best, atol=1e-4)
    assert_allclose(theory.free_energy(Q, L, lam), theory.objective(best, Q, L, lam), atol=1e-7)


@pytest.mark.parametrize("seed", range(4))
def test_the_unlearnt_measure_solves_both_constrained_problems(seed):
    Q, losses, lam0 = problem(seed)
    L1, L2 = losses[:3].mean(axis=0), losses[3:].mean(axis=0)
    P0 = theory.gibbs_measure(Q, losses.mean(axis=0), lam0)
    lam1, lam2 = theory.unlearning_lambdas(lam0, 10, 3)
    star = theory.gibbs_measure(P0, L1, lam1)
    assert_allclose(star, theory.gibbs_measure(Q, L2, lam2), atol=1e-14)
    near_Q, near_P0 = theory.relative_entropy(star, Q), theory.relative_entropy(star, P0)
    kept = optimum(lambda P: cp.Minimize(L2 @ P), lambda P: kl(P, Q) <= near_Q)
    spoilt = optimum(lambda P: cp.Maximize(L1 @ P), lambda P: kl(P, P0) <= near_P0)
    assert_allclose([kept, spoilt], [star, star], atol=1e-4)


@pytest.mark.parametrize("lam1", [-3.0, -0.1, 0.4])
def test_a_second_step_reweights_its_rows(lam1):
    Q, losses, lam0 = problem(0)
    c = theory.row_weight(lam1, lam0, 10, 3)
    L = np.where(np.arange(10) < 3, c, 1) @ losses / 10
    P0 = theory.gibbs_measure(Q, losses.mean(axis=0), lam0)
    best = optimum(lambda P: cp.Minimize(L @ P + lam0 * kl(P, Q)))
    assert_allclose(theory.gibbs_measure(P0, losses[:3].mean(axis=0), lam1), best, atol=1e-4)
    assert_allclose(theory.reweighting_lambda(c, lam0, 10, 3), lam1)


@pytest.mark.parametrize("lam", [0.2, -0.5])
def test_the_gap_is_information_on_every_data_set_of_five_rows(lam):
    Q, losses, _ = problem(1)
    losses, source = losses[:3], np.array([0.5, 0.3, 0.2])
    sets = np.array(list(itertools.product(range(3), repeat=5)))
    chances, training = source[sets].prod(axis=1), losses[sets].mean(axis=1)
    measures = np.array([theory.gibbs_measure(Q, L, lam) for L in training])
    gap = chances @ (measures * (source @ losses - training)).sum(axis=1)
    assert_allclose(theory.generalisation_gap(chances, measures, lam), gap)


def test_the_golden_gaussian_example():
    features = np.array([[1, 0], [1, 1], [1, 2]])
    mean, precision = theory.gaussian_measure(features, np.array([1, 2, 6]), 0.5, 1)
    assert_allclose(precision, [[4, 3], [3, 6]])
    assert_allclose(mean, [4 / 5, 29 / 15])
    assert_allclose(theory.lowest_weight(precision, features[2:], 0.5), -0.5)


def test_langevin_draws_have_the_biased_covariance():
    precision = np.array([[4.0, 3.0], [3.0, 6.0]])
    draws = langevin(lambda w: w @ precision, np.zeros((40_000, 2)), 0.15, 40, random_state=0)
    assert_allclose(np.cov(draws.T), theory.langevin_covariance(precision, 0.15), atol=0.015)
    assert np.abs(np.cov(draws.T) - np.linalg.inv(precision)).max() > 0.1
    with pytest.raises(ValueError, match="diverged"):
        langevin(lambda w: w @ precision, np.ones((1, 2)), 1.0, 1000)


def test_reweighted_draws_estimate_the_retrained_mean():
    draws = np.random.default_rng(0).normal(0.5, 0.5, 100_000)  # N(0, 1) after rows 0, 0 and 2
    result = importance_reweight([(2 - draws) ** 2], beta=0.5)
    assert abs(result.probabilities @ draws) < 0.02
    assert result.effective_size < len(draws) / 2
    with pytest.raises(ValueError, match="worth only"):
        importance_reweight([(2 - draws[:100]) ** 2], beta=50)
