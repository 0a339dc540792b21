"""The closed forms against hand-computed values, brute force and known transforms."""

import functools
import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

from olkcore.robust import theory

LOSSES = [(0, 0), (0.5, 0), (0.25, -0.5), (0.25, -1.5), (0, -1), (1, -0.3), (0, -np.inf)]
TAU = np.linspace(-1, 1, 21)


@pytest.mark.parametrize(
    ("theta", "s", "expected"),
    [
        (0, 0, [1, 1, 1, 0.3, 0.55, 0.1, 0.4, 0.7]),
        (0.5, 0, [1.5, 2.5, 1.125, 0.45, 0.825, 0.15, 0.55, 0.775]),
        (0.25, -0.5, [1.625, 2.125, 1.25, 0.4875, 0.89375, 0.1625, 0.5125, 0.75625]),
        (0.25, -1.5, [2, 2.875, 1.25, 0.6, 1, 0.1, 0.4, 0.7]),
    ],
)
def test_golden_values(theta, s, expected):
    found = [
        *theory.loss([-1, -3, -0.25], theta, s),
        theory.optimal_risk(0.7, theta, s),
        theory.wrong_sign_risk(0.55, theta, s),
        *theory.psi([0.1, 0.4, 0.7], theta, s),
    ]
    assert_allclose(found, expected)


@pytest.mark.parametrize(("theta", "s"), [(1, -0.5), (0, -np.inf), (0.5, -np.inf)])
def test_both_ends_are_the_hinge(theta, s):
    r = np.linspace(-5, 5, 41)
    assert_allclose(theory.loss(r, theta, s), np.maximum(0, 1 - r))


@pytest.mark.parametrize(("theta", "s"), LOSSES)
def test_closed_forms_match_brute_force(theta, s):
    r, q = np.linspace(-10, 10, 2001), (1 + TAU[:, None]) / 2
    risk = theory.conditional_risk(r, q, theta, s)
    wrong = np.where(r * TAU[:, None] <= 0, risk, np.inf)
    uneven = TAU != 0  # at tau = 0 no sign is wrong
    assert_allclose(risk.min(axis=1), theory.optimal_risk(q[:, 0], theta, s), atol=1e-12)
    assert_allclose(wrong.min(axis=1)[uneven], theory.wrong_sign_risk(q[uneven, 0], theta, s))
    psi, envelope = theory.numerical_transform(
        functools.partial(theory.loss, theta=theta, s=s), TAU
    )
    assert_allclose(psi, theory.psi(TAU, theta, s), atol=1e-9)
    assert_allclose(envelope, theory.psi_transform(TAU), atol=1e-9)


@pytest.mark.parametrize(
    ("V", "known"),
    [
        (lambda r: np.maximum(0, 1 - r), np.abs(TAU)),
        (lambda r: (1 - r) ** 2, TAU**2),
        (lambda r: np.exp(-r), 1 - np.sqrt(1 - TAU**2)),
        (lambda r: np.maximum(0, -r), 0 * TAU),  # the perceptron's loss is not calibrated
    ],
    ids=["hinge", "squared", "exponential", "perceptron"],
)
def test_known_transforms(V, known):
    assert_allclose(theory.numerical_transform(V, TAU)[1], known, atol=1e-4)


@pytest.mark.parametrize(
    "V",
    [
        lambda r: np.exp(-r),
        lambda r: 1 - np.tanh(r),
        lambda r: np.clip(1 - r, 0, 2),
        lambda r: (r <= 0) * 1,
        lambda r: np.sin(3 * r) + np.abs(r - 2) / 4,
        lambda r: np.where(r < -3, np.inf, np.exp(-r)),
        lambda r: 1.0,
    ],
    ids=["exponential", "sigmoid", "ramp", "mistakes", "wavy", "barrier", "constant"],
)
def test_the_search_misses_no_score(V):
    r = np.linspace(0, 20, 4001)
    tau = np.linspace(0, 1, 501)
    q = (1 + tau[:, None]) / 2
    with np.errstate(invalid="ignore"):  # the barrier has no risk at q = 1
        right = (q * V(r) + (1 - q) * V(-r)).min(axis=1)
        wrong = (q * V(-r) + (1 - q) * V(r)).min(axis=1)
        price, _ = theory.numerical_transform(V, tau)
    assert_allclose(price, np.maximum(wrong - right, 0), atol=1e-14)


@pytest.mark.parametrize(
    ("V", "known"),
    [(lambda r: max(0, 1 - r) ** 2, TAU**2), (lambda r: math.exp(-r), 1 - np.sqrt(1 - TAU**2))],
    ids=["max", "math"],
)
def test_a_loss_may_take_one_margin_at_a_time(V, known):
    assert_allclose(theory.numerical_transform(V, TAU)[1], known, atol=1e-4)


@pytest.mark.parametrize("seed", range(5))
def test_the_envelope_is_the_lowest_chord(seed):
    rng = np.random.default_rng(seed)
    x = np.sort(rng.random(12))
    values = rng.random(12)
    lowest = values.copy()
    for i, j in itertools.combinations(range(12), 2):
        chord = np.interp(x[i:j], x[[i, j]], values[[i, j]])
        lowest[i:j] = np.minimum(lowest[i:j], chord)
    assert_allclose(theory.convex_envelope(x, values), lowest)


@pytest.mark.parametrize(("theta", "s"), LOSSES[:-1])
def test_a_broken_line_matches_the_closed_form(theta, s):
    knots = [-3, s, 1]
    tau, price, envelope = theory.broken_line_transform(knots, theory.loss(knots, theta, s))
    between = np.linspace(0, 1, 1000)
    assert_allclose(np.interp(between, tau, price), theory.psi(between, theta, s), atol=1e-12)
    assert_allclose(envelope, tau, atol=1e-12)
    assert (price[1:] > 0).all()


@pytest.mark.parametrize("falling", [True, False])
@pytest.mark.parametrize("seed", range(10))
def test_a_broken_line_matches_the_search(seed, falling):
    rng = np.random.default_rng(seed)
    knots = np.sort(rng.choice(np.arange(-30, 31) / 10, 9, replace=False))
    heights = rng.uniform(0, 2, 9)
    if falling:
        heights = np.sort(heights)[::-1]
    tau, price, envelope = theory.broken_line_transform(knots, heights)
    searched = theory.numerical_transform(lambda r: np.interp(r, knots, heights), np.abs(TAU))
    assert_allclose(np.interp(np.abs(TAU), tau, price), searched[0], atol=1e-12)
    assert_allclose(np.interp(np.abs(TAU), tau, envelope), searched[1], atol=2e-3)


@pytest.mark.parametrize(
    ("heights", "free_up_to"),
    [
        ([0.3, 0.2, 0.1], 0),  # straight, but for rounding
        ([0.9, 0.6, 0.3], 0),
        ([2, 0.9999, 0], 0.0001),  # too narrow for a grid to find
        ([2, 0.7, 0], 0.3),
        ([1, 0, 0], 1),  # the perceptron's
        ([0, 1, 2], 1),
        ([0, 0, 0], 1),
    ],
)
def test_where_the_wrong_sign_is_free(heights, free_up_to):
    tau, price, _ = theory.broken_line_transform([-1, 0, 1], heights)
    assert tau[price == 0].max() == pytest.approx(free_up_to)


@pytest.mark.parametrize(
    ("knots", "heights", "message"),
    [
        ([1, 0], [0, 1], "must increase"),
        ([0, 0], [0, 1], "must increase"),
        ([0, 1], [1], "one height"),
        ([0, 1], [1, np.nan], "finite"),
    ],
)
def test_a_broken_line_is_checked(knots, heights, message):
    with pytest.raises(ValueError, match=message):
        theory.broken_line_transform(knots, heights)


@pytest.mark.parametrize(("theta", "s"), LOSSES)
def test_comparison_inequality(theta, s):
    rng = np.random.default_rng(0)
    q, f = rng.random((2000, 3)), rng.normal(size=(2000, 3))
    excess_error = (np.abs(2 * q - 1) * ((f > 0) != (q > 0.5))).mean(axis=1)
    excess_loss = theory.conditional_risk(f, q, theta, s) - theory.optimal_risk(q, theta, s)
    assert (excess_error <= excess_loss.mean(axis=1) + 1e-12).all()
    assert (excess_error > 0.8 * excess_loss.mean(axis=1)).any()


def test_rate_bounds():
    n = np.array([1e3, 1e5, 1e7])
    found = [theory.minimiser_bound(0, m ** (-1 / 3), m) for m in n]
    assert_allclose(found, [0.7432, 0.1601, 0.0345], atol=5e-5)
    plain = theory.minimiser_bound(0.1, 0.01, n, kappa=2)
    assert_allclose(theory.descent_bound(0.1, 0.01, n, 0, -1, 0.2, kappa=2), plain)
    assert_allclose(theory.descent_bound(0.1, 0.01, n, 0.5, 0, 0.2, kappa=2), plain + 0.1)
    # The spread is sqrt(1 - 0.48 + 0.12) = 0.8, and the confidence term is 2.
    bound = theory.fixed_partition_bound(0.1, 0.5, 100, 0.5, 0.48, kappa=2, delta=np.exp(-2))
    assert bound == pytest.approx(0.1 + 4 * 2.8 / 10)
