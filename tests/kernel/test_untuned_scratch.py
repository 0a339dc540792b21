"""The plain NumPy learner of Chapter 6."""

import numpy as np
from numpy.testing import assert_allclose
from sklearn.datasets import make_circles
from sklearn.ensemble import HistGradientBoostingClassifier
from sklearn.linear_model import Ridge

from olkcore import OnlineKernelClassifier
from olkcore.kernel import untuned_scratch as scratch

rng = np.random.default_rng(0)
X, Y = make_circles(2000, noise=0.12, factor=0.4, random_state=0)
X = np.hstack([X, rng.normal(0, 1000, (2000, 3))])
Y = 2 * Y - 1


def test_left_out_equals_refitting():
    features = rng.normal(size=(20, 5))
    ridge = Ridge(0.3, fit_intercept=False)
    expected = [
        ridge.fit(np.delete(features, i, 0), np.delete(Y[:20], i)).predict(features[[i]])[0]
        for i in range(20)
    ]
    assert_allclose(scratch.left_out(features, 0.3 * np.eye(5), Y[:20]), expected)


def test_rescale_follows_the_numerical_slopes():
    Z = scratch.squash(X[:200], X[:200])
    scales = np.linspace(0.3, 1, 5)
    features, penalty = scratch.on_landmarks(Z, Z[:30], scales)
    w = np.linalg.solve(features.T @ features + penalty, features.T @ Y[:200])
    moved = [scratch.on_landmarks(Z + h, Z[:30], scales)[0] @ w for h in 1e-6 * np.eye(5)]
    slopes = np.linalg.norm(moved - features @ w, axis=1)
    expected = slopes * np.linalg.norm(scales) / np.linalg.norm(slopes)
    assert_allclose(scratch.rescale(Z, Y[:200], Z[:30], scales), expected, atol=1e-4)


def test_boosting_matches_scikit_learn_where_both_see_every_cut():
    Z = rng.integers(0, 4, (60, 3)).astype(float)
    y = np.where(np.argsort(np.argsort(Z[:, 0] * Z[:, 1] + rng.normal(size=60))) < 30, -1, 1)
    theirs = HistGradientBoostingClassifier(
        learning_rate=scratch.RATE,
        l2_regularization=scratch.LEAF_RIDGE,
        max_iter=6,
        max_depth=1,
        min_samples_leaf=1,
    ).fit(Z, y)
    trees = []
    scores = np.zeros(60)
    for _ in range(6):
        r, h = scratch.logistic_terms(scores, y)
        trees.append(scratch.grow_tree(Z, r, h, np.tile([[0], [1], [2]], 3), depth=1))
        scores = sum(scratch.tree_scores(tree, Z) for tree in scratch.boost(Z, y, trees))
    assert_allclose(scores, theirs.decision_function(Z), atol=1e-5)


def test_the_sums_hold_every_row_whatever_the_blocks():
    experts = scratch.learn_untuned(X[:700], Y[:700])[-1].experts
    Z = scratch.squash(X[:700], X[:256])
    features, penalty = scratch.on_landmarks(Z, Z[: scratch.N_LANDMARKS], experts.scales)
    assert_allclose(experts.A, penalty + features.T @ features)
    assert_allclose(experts.b, features.T @ Y[:700], atol=1e-9)


def test_it_is_nearly_as_accurate_as_the_estimator():
    t, experts, votes = scratch.learn_untuned(X[:1000], Y[:1000])[-1]
    plain = np.mean(Y[1000:] * (scratch.opinions(experts, X[1000:]) @ votes) > 0)
    full = OnlineKernelClassifier(random_state=0).fit(X[:1000], Y[:1000]).score(X[1000:], Y[1000:])
    assert t == 1000
    assert plain > full - 0.015 > 0.95
