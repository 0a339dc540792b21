"""What OnlineKernelClassifier promises beyond the rules that every online learner keeps."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import make_circles
from sklearn.metrics import log_loss, recall_score

from olkcore import OnlineKernelClassifier, SortedLabelsWarning, progressive_score
from olkcore.datasets import load_dataset, make_gaussians

X, Y = make_circles(1500, noise=0.12, factor=0.4, random_state=0)
rng = np.random.default_rng(0)


def model(**settings):
    return OnlineKernelClassifier(64, random_state=0, **settings)


def error(X, y=Y):
    return 1 - model().fit(X[:1000], y[:1000]).score(X[1000:], y[1000:])


def test_units_and_offsets_make_no_difference():
    plain = model().fit(X, Y).predict_proba(X)
    moved = X * [2.0**40, 2.0**-30] + [0, 1e-6]
    assert_allclose(model().fit(moved, Y).predict_proba(moved), plain, atol=1e-4)


@pytest.mark.parametrize(
    "extra",
    [
        np.full((1500, 2), 7.0),
        np.full((1500, 1), np.nan),
        rng.standard_cauchy((1500, 3)) ** 3,
        rng.standard_normal((1500, 6)),
    ],
    ids=["constant", "empty", "heavy-tailed", "noise"],
)
def test_useless_columns_do_little_harm_and_get_little_credit(extra):
    rows = np.hstack([X, extra])
    assert error(rows) < error(X) + 0.02
    assert model().fit(rows, Y).feature_importances_[:2].sum() > 0.9


def test_a_gap_can_carry_the_signal():
    rows = rng.standard_normal((1500, 2))
    rows[Y == 1, 0] = np.nan
    assert error(rows) < 0.01


def test_the_width_follows_the_detail_of_the_problem():
    rows, luck = rng.uniform(-1, 1, (2000, 2)), rng.uniform(-1, 1, 2000)
    smooth, fine = (model().fit(rows, np.sin(k * rows[:, 0]) > luck) for k in (1, 12))
    assert fine.gamma_ > 2 * smooth.gamma_


def test_a_fine_checkerboard():
    rows = rng.uniform(0, 6, (6000, 2))
    y = np.floor(rows).sum(axis=1) % 2
    fitted = OnlineKernelClassifier(random_state=0).fit(rows[:5000], y[:5000])
    assert fitted.score(rows[5000:], y[5000:]) > 0.9


def test_thinning_keeps_the_sums_unbiased():
    rows, y = make_gaussians(40_000, distance=4, random_state=0)
    fitted = model().fit(rows, y)
    n_learnt = len(y) - fitted._state["n_waiting"]
    assert_allclose(fitted._state["plain_moments"][0].sum(), n_learnt, rtol=0.05)
    assert fitted.score(rows, y) > 0.975


def test_the_probabilities_are_near_the_true_ones():
    rows, y = make_gaussians(6000, distance=2, random_state=0)
    chances = model().fit(rows[:4000], y[:4000]).predict_proba(rows[4000:])
    truth = 1 / (1 + np.exp(-2 * rows[4000:, 0]))
    assert_allclose(chances.sum(axis=1), 1)
    assert log_loss(y[4000:], chances) < log_loss(y[4000:], truth) + 0.02


def test_many_classes_sorted_by_label():
    X, y = load_dataset("digits")
    order = np.argsort(y[:1200], kind="stable")
    with pytest.warns(SortedLabelsWarning):
        fitted = OnlineKernelClassifier(256, random_state=0).fit(X[order], y[order])
    assert fitted.score(X[1200:], y[1200:]) > 0.9


@pytest.mark.filterwarnings("ignore::olkcore.SortedLabelsWarning")
@pytest.mark.parametrize("positive", [0.1, 0.4, 0.9])
@pytest.mark.parametrize("n", [3900, 9000])
def test_sorting_by_label_costs_little(positive, n):
    rows, y = make_gaussians(n + 5000, n_features=5, distance=2, positive=positive, random_state=0)
    orders = np.arange(n), np.argsort(y[:n], kind="stable")
    fits = [OnlineKernelClassifier(random_state=0).fit(rows[order], y[order]) for order in orders]
    shuffled, grouped = (fitted.score(rows[n:], y[n:]) for fitted in fits)
    assert grouped > shuffled - 0.025


@pytest.mark.filterwarnings("ignore::olkcore.SortedLabelsWarning")
def test_a_rare_class_at_the_very_end_is_learnt_however_the_rows_are_cut():
    rows, y = make_gaussians(5000, distance=6, positive=0.005, random_state=0)
    rows, y = rows[np.argsort(y, kind="stable")], np.sort(y)
    whole, pieces = model().fit(rows, y), model()
    for part in np.split(np.arange(5000), [4960, *range(4970, 5000, 3)]):
        pieces.partial_fit(rows[part], y[part], classes=[-1, 1])
    assert recall_score(y, whole.predict(rows)) > 0.7
    assert_allclose(pieces.predict_proba(rows), whole.predict_proba(rows), atol=1e-6)


def test_a_region_that_first_appears_in_a_late_run_is_learnt():
    draws = np.random.default_rng(0)
    centres = np.repeat([[0, 0], [4, 0], [0, 0], [0, 4]], [2000, 3000, 6000, 1500], axis=0)
    y = centres.any(axis=1)
    with pytest.warns(SortedLabelsWarning):
        fitted = OnlineKernelClassifier(random_state=0).fit(draws.normal(centres), y)
    assert fitted.predict(draws.normal([0, 4], size=(1000, 2))).mean() > 0.92


def test_a_class_weight_raises_that_class_s_recall():
    rows, y = make_gaussians(4000, distance=2, positive=0.1, random_state=0)
    plain, heavy = (model(class_weight=w).fit(rows, y).predict(rows) for w in (None, {1: 9}))
    assert recall_score(y, plain) < 0.6 < 0.75 < recall_score(y, heavy)


def test_a_half_life_follows_a_reversal():
    rows, y = np.vstack([X, X[:1000]]), np.append(Y, 1 - Y[:1000])
    fading, lasting = (model(half_life=h).predict_then_fit(rows, y) != y for h in (100, None))
    assert fading[1600:1750].mean() < 0.15 < 0.4 < lasting[1600:1750].mean()


def runs(n):
    """Labels that come in runs of about 20, and a column that is right four times in five."""
    draws = np.random.default_rng(0)
    y = np.cumsum(draws.random(n) < 0.05) % 2
    return (1.7 * y + draws.standard_normal(n))[:, None], y


def test_the_last_label_helps_when_labels_are_prompt_and_can_be_turned_off():
    rows, y = runs(3000)
    prompt, off = (
        progressive_score(model(half_life=500, label_delay=delay), rows, y) for delay in (0, None)
    )
    assert prompt > 0.92
    assert 0.77 < off < 0.82


def test_a_declared_delay_keeps_a_late_label_from_misleading():
    rows, y = runs(3000)
    undeclared, declared = (
        progressive_score(model(half_life=500, label_delay=delay), rows, y, delay=60)
        for delay in (0, 60)
    )
    assert undeclared < 0.7 < 0.77 < declared


@pytest.mark.parametrize("delay", [1, 6, 150])
def test_the_vote_is_earned_at_exactly_the_declared_distance(delay):
    """Each label repeats the one ``delay + 1`` rows before it, but for one time in ten."""
    draws = np.random.default_rng(1)
    flips = draws.random((3000 // (delay + 1), delay + 1)) < 0.1
    flips[0] = draws.random(delay + 1) < 0.5
    y = (np.cumsum(flips, axis=0) % 2).ravel()
    fitted = model(half_life=500, label_delay=delay)
    assert progressive_score(fitted, np.zeros((len(y), 1)), y, delay=delay) > 0.8


def test_with_a_delay_batch_boundaries_still_do_not_matter():
    rows, y = runs(700)
    whole = model(half_life=200, label_delay=40).fit(rows, y)
    pieces = model(half_life=200, label_delay=40)
    for part in np.split(np.arange(700), [1, 2, 39, 41, 300, 301, 690]):
        pieces.partial_fit(rows[part], y[part], classes=[0, 1])
    assert_allclose(pieces.decision_function(rows), whole.decision_function(rows), atol=1e-7)


@pytest.mark.parametrize("seed", range(12))
def test_more_rows_never_do_much_harm(seed):
    rows, y = load_dataset("bananas")
    rows = np.hstack([rows, np.random.default_rng(seed).standard_normal((len(y), 8))])
    fitted = OnlineKernelClassifier(random_state=seed)
    errors = []
    for part in np.split(np.arange(2304), [200, *range(256, 1024, 64), *range(1024, 2304, 256)]):
        fitted.partial_fit(rows[part], y[part])
        errors.append(1 - fitted.score(rows[-2000:], y[-2000:]))
    assert np.max(errors - np.minimum.accumulate(errors)) <= 0.03
    assert errors[-1] < 0.13


def test_thresholds_on_many_columns_are_learnt_as_trees_learn_them():
    rows = np.random.default_rng(0).random((4000, 12))
    y = (rows[:, :7] > 0.5).sum(axis=1) > 3
    assert model().fit(rows[:2100], y[:2100]).score(rows[2100:], y[2100:]) > 0.95


@pytest.mark.parametrize("seed", range(3))
def test_a_class_of_one_row_in_a_thousand_is_found(seed):
    rows, y = make_gaussians(20_000, n_features=10, distance=6, positive=0.001, random_state=seed)
    rare, _ = make_gaussians(500, n_features=10, distance=6, positive=1, random_state=9)
    fitted = OnlineKernelClassifier(128, random_state=seed).fit(rows, y)
    assert np.mean(fitted.predict(rare) > 0) > 0.7


def test_a_gap_may_first_appear_late_in_the_stream():
    rows = X.copy()
    rows[700::3, 1] = np.nan
    assert error(rows) < 0.15


def test_only_the_ratios_of_weights_matter():
    weights = np.random.default_rng(0).uniform(0.5, 2, len(Y))
    small, large = (model().fit(X, Y, weights * 2.0**k).predict_proba(X) for k in (-320, 320))
    assert_allclose(small, large, atol=1e-6)


def test_infinity_is_not_a_missing_value():
    with pytest.raises(ValueError, match="inf"):
        model().fit([[0.0], [np.inf]], [0, 1])
