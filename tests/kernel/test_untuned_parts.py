"""The parts of OnlineKernelClassifier, each against something slower and plainer."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import special
from sklearn.datasets import make_circles
from sklearn.kernel_ridge import KernelRidge
from sklearn.linear_model import LogisticRegression

from olkcore.kernel import untuned_scratch as scratch
from olkcore.kernel._untuned import forest, review, trees, vote
from olkcore.kernel._untuned.columns import Columns, quantiles, squash
from olkcore.kernel._untuned.expert import Expert, features
from olkcore.kernel._untuned.forest import Forest
from olkcore.kernel._untuned.review import Kernels
from olkcore.kernel._untuned.sample import Block, Sample
from olkcore.kernel._untuned.tuning import Tuner
from olkcore.kernel.theory import gaussian_kernel

X, Y = make_circles(1500, noise=0.12, factor=0.4, random_state=0)
TARGETS = np.eye(2)[Y]
ONES = np.ones(len(Y))


def rng(seed=0):
    return np.random.default_rng(seed)


def test_squashing_is_the_inverse_hyperbolic_sine():
    z = np.linspace(-900, 900, 1001) ** 3 / 1e6
    assert_allclose(squash(z), 2 * np.arcsinh(z / 2), atol=1e-14)


@pytest.mark.parametrize("level", [0.5, 0.75])
def test_quantiles_skip_gaps(level):
    rows = np.where(rng().random((41, 6)) < 0.3, np.nan, rng(1).normal(size=(41, 6)))
    expected = np.nanquantile(rows, level, axis=0, method="inverted_cdf")
    assert quantiles(rows, level).tolist() == expected.tolist()


def test_scales_follow_their_columns_when_other_columns_get_gaps():
    old = Columns(np.zeros(3), np.ones(3), np.array([0, 2]))
    new = old._replace(flagged=np.array([1, 2]))
    assert new.carry_over(old, np.array([1, 2, 3, 10, 30])).tolist() == [1, 2, 3, 2, 30]


def test_the_compiled_features_are_the_gaussian_kernel():
    points = 5 * X[:200]
    expected = np.maximum(gaussian_kernel(points, points[:9], nu=1), np.exp(-40))
    assert_allclose(features(points, points[:9])[:, 1:], expected, rtol=0, atol=1e-12)


def test_an_expert_with_every_row_as_a_landmark_is_kernel_ridge_regression():
    Z = 4 * X[:40]
    expert = Expert.blank(np.ones(2), Z, 0.3, 2)
    for part in np.array_split(np.arange(40), 3):
        expert = expert.learn(Z[part], TARGETS[part], ONES[part])

    def kernel(a, b):  # the nearly free constant is a constant of 100 in the kernel
        return 100 + np.exp(-((a - b) ** 2).sum() / 2)

    exact = KernelRidge(0.3, kernel=kernel).fit(Z, TARGETS[:40]).predict(4 * X[40:60])
    assert_allclose(expert.predict(4 * X[40:60]), exact, atol=1e-3)


def refitted_without_each_row(blank, weights):
    n = len(weights)
    experts = [blank.learn(X[:n], TARGETS[:n], weights * (np.arange(n) != i)) for i in range(n)]
    return np.vstack([expert.predict(X[[i]]) for i, expert in enumerate(experts)])


def test_leaving_a_row_out_equals_refitting_without_it():
    weights = rng().uniform(0.5, 3, 30)
    blank = Expert.blank(np.full(2, 2.0), X[:8], 0.1, 2)
    found = blank.learn(X[:30], TARGETS[:30], weights).held_out(X[:30], TARGETS[:30], weights)
    assert_allclose(found, refitted_without_each_row(blank, weights), atol=1e-7)


def test_a_trial_s_loss_equals_refitting_without_each_row():
    weights = rng().uniform(0.5, 3, 30)
    trial = Tuner(X[:30], TARGETS[:30], weights, 8).attempt(np.array([1.0, 2.0]), 2.0)
    left_out = refitted_without_each_row(Expert.blank(trial.scales, X[:8], trial.ridge, 2), weights)
    errors = ((left_out.clip(0, 1) - TARGETS[:30]) ** 2).sum(axis=1)
    assert_allclose(trial.loss, np.average(errors, weights=weights), rtol=1e-4)


def test_a_good_kernel_is_kept_when_a_fresh_search_would_miss_it():
    Z = rng().uniform(-1, 1, (400, 30))
    targets = np.eye(2)[(np.floor(2 * Z[:, :2]).sum(axis=1) % 2).astype(int)]
    tuner = Tuner(Z, targets, ONES[:400], 64)
    good = np.append([5.0, 5.0], np.zeros(28))
    fresh, kept = (tuner.choose(start, np.ones(30))[1] for start in (np.ones(30), good))
    assert kept.loss < 0.25 < 0.45 < fresh.loss


def block(rows, labels, opinions=None):
    n = len(labels)
    if opinions is None:
        opinions = np.zeros((n, 2, vote.N_VOTERS))
    return Block(rows, labels, np.ones(n), np.arange(n) + 1, opinions)


def whole_sample(block):
    n = len(block.labels)
    return Sample.empty(2, 2, vote.N_VOTERS).offer(block, np.ones(n), 1.0, n, rng())


def test_the_sample_and_its_head_give_unbiased_totals():
    labels = (np.arange(400) % 10 == 0).astype(int)
    rows = block(X[:400], labels)._replace(weights=rng().exponential(size=400))
    surprise = rng(1).random(400)
    totals = []
    for seed in range(400):
        sample = Sample.empty(2, 2, vote.N_VOTERS)
        draws = rng(seed + 2)
        for part in np.split(np.arange(400), 4):
            offered = Block(*(field[part] for field in rows))
            sample = sample.offer(offered, surprise[part], 1.0, 80, draws)
        totals.append([np.bincount(s.labels, s.shares, 2) for s in (sample, sample.head(40))])
    assert_allclose(np.mean(totals, axis=0), [np.bincount(labels, rows.weights)] * 2, rtol=0.05)


def test_the_better_kernels_win_whichever_came_first():
    sample = whole_sample(block(X[:600], Y[:600]))
    tuned = Kernels.blank(2, 2).tuned(sample, 32, np.ones(2))
    flat = tuned._replace(scaled=Expert.blank(np.zeros(2), X[:32], 1.0, 2))
    good, bad = (kernels.learn(X[:600], TARGETS[:600], ONES[:600]) for kernels in (tuned, flat))
    assert review.better_kernels(good, bad, sample) is good
    assert review.better_kernels(bad, good, sample) is good


@pytest.mark.parametrize(("record", "stays"), [(20.0, True), (0.0, False)])
def test_a_forest_stays_only_if_its_record_beats_the_new_one(record, stays):
    opinions = vote.gather(0 * TARGETS, 0 * TARGETS, record * TARGETS)
    old = Forest.blank(0, 1, 2)
    found, _ = review.better_forest(old, whole_sample(block(X, Y, opinions)), 500, rng())
    assert (found is old) == stays


def plain_leaves(grown, tree, rows):
    nodes = np.ones(len(rows), int)
    while nodes[0] < grown.cuts.shape[1]:
        values = rows[np.arange(len(rows)), grown.columns[tree, nodes]]
        nodes = 2 * nodes + (values > grown.cuts[tree, nodes])
    return nodes - grown.cuts.shape[1]


@pytest.mark.parametrize("decay", [1.0, 0.7])
def test_each_leaf_is_a_newton_step_on_its_running_sums(decay):
    rows = np.where(rng().random(X.shape) < 0.1, np.nan, X)
    targets = np.eye(3)[Y + (Y * X[:, 0] > 0)]
    weights = rng(1).uniform(0.5, 2, len(Y))
    first, second = np.arange(200), np.arange(200, 500)
    grown, _ = Forest.grow(rows[first], targets[first], weights[first], rng())
    learnt = grown.learn(rows[second], targets[second], weights[second], decay)
    ridge = forest.RIDGE * weights[first].mean()
    residuals, curvatures = np.zeros((2, *grown.values.shape))
    for part, found in (first, grown), (second, learnt):
        residuals *= decay
        curvatures *= decay
        scores = np.zeros((len(part), 3))
        for tree in range(len(grown.cuts)):
            leaves = plain_leaves(grown, tree, rows[part])
            p = special.softmax(scores, axis=1)
            np.add.at(residuals[tree], leaves, weights[part, None] * (targets[part] - p))
            np.add.at(curvatures[tree], leaves, weights[part, None] * p * (1 - p))
            values = forest.RATE * 2 / 3 * residuals[tree] / (curvatures[tree] + ridge)
            scores += values[leaves]
        assert_allclose(found.predict(rows[part]), scores, atol=1e-9)


@pytest.mark.parametrize("seed", range(5))
def test_the_compiled_cut_is_the_plain_one(seed):
    Z = rng(seed).normal(size=(80, 4))
    r = rng(seed + 9).normal(size=80) + (Z[:, seed % 4] > 0.3)
    h = rng(seed).uniform(0.1, 1, 80)
    candidates, n_cuts, ranks = forest.rank_columns(Z, TARGETS[:80])
    _, column, rank = trees.best_cut(
        np.arange(80, dtype=np.uint64),
        np.column_stack([r, h]),
        ranks,
        n_cuts,
        np.arange(4),
        scratch.LEAF_RIDGE,
        np.zeros((*candidates.shape, 2)),
    )
    stump = scratch.grow_tree(Z, r, h, candidates.T, depth=1)
    assert (column, candidates[column, rank]) == (stump.columns[1], stump.cuts[1])


def test_cuts_lie_between_values_and_share_out_the_rows():
    few = np.repeat([-np.inf, 0.0, 1.0, 5.0], [10, 970, 10, 10])
    cuts = np.zeros((3, 4))
    assert list(map(trees.spread_cuts, [few, np.arange(1000.0), np.ones(1000)], cuts)) == [3, 4, 0]
    assert cuts[0, :3].tolist() == [-np.inf, 0.5, 3.0]
    assert cuts[1].tolist() == [199.5, 399.5, 599.5, 799.5]


def test_the_votes_reach_those_of_a_logistic_regression(monkeypatch):
    monkeypatch.setattr(vote, "PRIOR_PRECISION", 1e-9)
    opinions = rng().normal(size=(2000, 2, vote.N_VOTERS))
    differences = opinions[:, 1] - opinions[:, 0]
    labels = (differences @ np.linspace(0.3, 1, 6) > rng(1).logistic(size=2000)).astype(int)
    votes = vote.PRIOR
    for _ in range(7):
        votes = vote.improve(votes, opinions, labels, np.ones(2000))
    exact = LogisticRegression(C=np.inf, fit_intercept=False, tol=1e-10).fit(differences, labels)
    assert_allclose(votes, exact.coef_[0], atol=1e-5)
