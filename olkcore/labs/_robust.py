"""The steps of Lab III: the robust loss, its transform, and descent on its objective."""

from functools import partial

import numpy as np

from olkcore._base.checks import Array
from olkcore.labs._step import Function, Step
from olkcore.robust import scratch, theory

rng = np.random.default_rng(0)

SETTINGS = [(0.25, -0.5), (0.0, -1.0), (1.0, -0.5), (0.6, 0.0), (0.1, -2.0)]  # theta and s
MARGINS = [np.array([-3.0, -1.0, -0.5, 0.0, 0.5, 2.0]), rng.uniform(-4, 3, 30).round(2)]


def hinge(r: Array) -> Array:
    """the hinge loss"""
    return theory.loss(r, theta=1, s=0)


def ramp(r: Array) -> Array:
    """the robust loss, with theta = 0 and s = -0.5"""
    return theory.loss(r, theta=0, s=-0.5)


def squared(r: Array) -> Array:
    """the squared loss"""
    return (1 - r) ** 2


def backwards(r: Array) -> Array:
    """the loss (1 + r) ** 2, which prefers the wrong sign"""
    return (1 + r) ** 2


def deceiving(r: Array) -> Array:
    """the loss min(1, |r - 1|) + max(0, 1/2 - |r|), which has a bump at 0"""
    return np.minimum(1, np.abs(r - 1)) + np.maximum(0, 0.5 - np.abs(r))


LOSSES = [hinge, ramp, squared, deceiving, backwards]

LOSS = Step(
    "loss",
    theory.loss,
    [(r, *setting) for r in MARGINS for setting in SETTINGS],
    {
        "Below s the slope should be theta. Yours is 1 − theta.": (
            lambda r, theta, s: theory.loss(r, 1 - theta, s)
        ),
        "Your loss jumps at s. Below s it should go on from its height there, 1 − s.": (
            lambda r, theta, s: np.where(r < s, theta, 1) * hinge(r)
        ),
        "Your loss jumps at s. Below s it is 1 − s + theta * (s − r), which joins the hinge.": (
            lambda r, theta, s: np.where(r < s, 1 - theta * r, hinge(r))
        ),
        "That is the ramp. Below s the loss still rises, with the slope theta.": (
            lambda r, theta, s: theory.loss(r, 0, s)
        ),
        "Past a margin of 1 the loss is 0. Yours goes on falling.": (
            lambda r, theta, s: theory.loss(r, theta, s) + np.minimum(0, 1 - r)
        ),
    },
)


def conditional_risk(f: Array, q: float, V: Function) -> Array:
    return q * V(f) + (1 - q) * V(-f)


CONDITIONAL_RISK = Step(
    "conditional_risk",
    conditional_risk,
    [(f, q, V) for f in MARGINS for q in (0.75, 0.1) for V in LOSSES],
    {
        "q is the chance of the label +1, under which the margin is f itself.": (
            lambda f, q, V: conditional_risk(f, 1 - q, V)
        ),
        "Under the label −1 the margin is −f, so the loss is V(−f).": lambda f, q, V: V(f),
        "Negate the margin, and not the loss: V(−f).": lambda f, q, V: (2 * q - 1) * V(f),
        "The labels are ±1, so the other margin is −f, and not 1 − f.": (
            lambda f, q, V: q * V(f) + (1 - q) * V(1 - f)
        ),
    },
)


def calibration(taus: Array, V: Function, scores: Array) -> Array:
    return least(lambda f: f <= 0, (1 + taus) / 2, V, scores)


def least(is_wrong: Function, qs: Array, V: Function, scores: Array) -> Array:
    """Return the least risk among the wrong scores, less that among them all, at each q."""
    risks = np.outer(qs, V(scores)) + np.outer(1 - qs, V(-scores))
    return risks[:, is_wrong(scores)].min(axis=1) - risks.min(axis=1)


CALIBRATION = Step(
    "calibration",
    calibration,
    [
        (np.linspace(0, 1, n), V, np.arange(-2 * k, 2 * k + 1) / k)
        for n, k in [(5, 2), (21, 20)]
        for V in LOSSES
    ],
    {
        "The score 0 has the wrong sign too, and is often the best of those that do.": (
            lambda taus, *a: least(lambda f: f < 0, (1 + taus) / 2, *a)
        ),
        "tau is 2q − 1, so the chance of the label +1 is (1 + tau) / 2.": (
            partial(least, lambda f: f <= 0)
        ),
        "For tau > 0 the label +1 is the likelier, so the wrong scores are those up to 0.": (
            lambda taus, *a: least(lambda f: f >= 0, (1 + taus) / 2, *a)
        ),
        "The best wrong score is 0 for a convex loss, but not for every loss.": (
            lambda taus, *a: least(lambda f: f == 0, (1 + taus) / 2, *a)
        ),
    },
)


def one_sweep(x: Array, values: Array) -> Array:
    """Drop only the points that lie above the chord between their two neighbours."""
    slopes = np.diff(values) / np.diff(x)
    kept = np.concatenate([[True], np.diff(slopes) >= 0, [True]])
    return np.interp(x, x[kept], values[kept])


def one_back(x: Array, values: Array) -> Array:
    """Let each new point drop at most one corner."""
    corners = [0, 1]
    for k in range(2, len(x)):
        ends = [corners[-2], k]
        if values[corners[-1]] > np.interp(x[corners[-1]], x[ends], values[ends]):
            corners.pop()
        corners.append(k)
    return np.interp(x, x[corners], values[corners])


CONVEX_ENVELOPE = Step(
    "convex_envelope",
    theory.convex_envelope,
    [
        (np.arange(3.0), np.array([0.0, 2.0, 1.0])),
        (np.arange(4.0), np.array([2.0, 0.0, 0.5, 3.0])),
        (np.arange(5.0), np.array([0.0, 1.0, 3.0, 6.0, 0.0])),
        (np.array([0.0, 1.0, 4.0]), np.array([0.0, 1.5, 4.0])),
        (np.array([0.0, 1.0]), np.array([1.0, 3.0])),
        *(
            (rng.uniform(0.1, 1, n).cumsum().round(2), rng.normal(size=n).round(3))
            for n in (6, 10, 20, 30)
        ),
    ],
    {
        "That is the envelope from above. The string goes beneath the points.": (
            lambda x, values: -theory.convex_envelope(x, -values)
        ),
        "Dropping one point can expose another. Compare with more than the nearest neighbours.": (
            one_sweep
        ),
        "A new point may hide several corners. Go on dropping them until it hides none.": one_back,
        "One chord from end to end is not enough. The string bends at the low points.": (
            lambda x, values: np.minimum(values, np.interp(x, x[[0, -1]], values[[0, -1]]))
        ),
        "The points need not be evenly spaced. Use their places x.": (
            lambda x, values: theory.convex_envelope(np.arange(len(x)), values)
        ),
    },
)


def noisy_sample(n: int, seed: int) -> tuple[Array, Array]:
    """Return a Gram matrix that is invertible, so that alpha is unique, and noisy labels."""
    draw = np.random.default_rng(seed).normal
    X = draw(size=(n, 2))
    y = np.where(X[:, 0] + draw(size=n) > 0, 1, -1)
    return (X @ X.T + np.eye(n) / 10).round(3), y


SMALLEST = np.array([[1.5, 1.0, 2.0], [1.0, 1.5, 2.0], [2.0, 2.0, 4.5]]), np.array([1, 1, -1])
#: On the last three, descent takes several rounds, and an outlier comes back as another leaves.
SAMPLES = [SMALLEST, *(noisy_sample(*size) for size in [(6, 1), (10, 97), (20, 5), (20, 292)])]


def objective_of(
    terms: Function, K: Array, y: Array, alpha: Array, C: float, theta: float, s: float
) -> float:
    """Return ``terms(alpha, scores, labels, C V)``."""
    return float(terms(alpha, K @ alpha, y, lambda r: C * theory.loss(r, theta, s)))


OBJECTIVE = Step(
    "objective",
    scratch.objective,
    [
        (K, y, rng.normal(size=len(y)).round(1), 2.0, *setting)
        for K, y in SAMPLES[:3]
        for setting in SETTINGS
    ],
    {
        "The squared norm of the function is alpha @ K @ alpha, and not alpha @ alpha.": (
            partial(objective_of, lambda a, f, y, cost: a @ a / 2 + cost(y * f).sum())
        ),
        "The coefficients already carry the labels' signs, so the scores are K @ alpha.": (
            lambda K, y, alpha, C, theta, s: scratch.objective(K, y, y * alpha, C, theta, s)
        ),
        "The penalty is half the squared norm.": (
            partial(objective_of, lambda a, f, y, cost: a @ f + cost(y * f).sum())
        ),
        "Add the losses. C already holds the 1/n that a mean would bring.": (
            partial(objective_of, lambda a, f, y, cost: a @ f / 2 + cost(y * f).mean())
        ),
        "The loss takes the margins, which are the scores times the labels.": (
            partial(objective_of, lambda a, f, y, cost: a @ f / 2 + cost(f).sum())
        ),
    },
)


def costs(r: Array, C: float, theta: float, s: float) -> Array:
    return np.where(r < s, theta * C, C)


COSTS = Step(
    "costs",
    costs,
    [
        (r + 0.125, C, *setting)  # no margin equals s, so either side may have the ties
        for r in MARGINS
        for C in (2.0, 1)
        for setting in SETTINGS
    ],
    {
        "The outliers are the examples below s, and it is they that cost less.": (
            lambda r, C, theta, s: costs(-r, C, theta, -s)
        ),
        "An outlier keeps the share theta of its cost.": lambda r, C, theta, s: costs(r, C, 0, s),
        "An outlier costs theta times C.": lambda r, C, theta, s: np.where(r < s, theta, C),
        "A mistake is not yet an outlier. The threshold is s.": (
            lambda r, C, theta, s: costs(r, C, theta, 0)
        ),
        "Every inlier costs C, even past a margin of 1: the next model may move it back.": (
            lambda r, C, theta, s: costs(r, C, theta, s) * (r < 1)
        ),
        "Your array holds integers when C is one, and rounds theta * C down.": (
            lambda r, C, theta, s: costs(r, C, theta, s).astype(type(C))
        ),
    },
)


def some_rounds(
    count: int, side: Function, K: Array, y: Array, C: float, theta: float, s: float
) -> Array:
    """Descend for at most ``count`` rounds, finding outliers from ``side(labels, scores)``."""
    alpha = scratch.svm(K, y, C)
    tried = set()
    for _ in range(count):
        wanted = costs(side(y, K @ alpha), C, theta, s)
        if tuple(wanted) in tried:
            break
        tried.add(tuple(wanted))
        alpha = scratch.svm(K, y, wanted, start=alpha)
    return alpha


ROBUST_FIT = Step(
    "robust_fit",
    lambda K, y, C, theta, s: scratch.descend(K, y, C, theta, s).alpha,
    [(*sample, 0.5, *setting) for sample in SAMPLES for setting in [(0.0, 0.0), (0.25, -0.2)]],
    {
        "That is the plain SVM, at which descent only starts.": lambda K, y, C, *_: scratch.svm(
            K, y, C
        ),
        "One round is not enough. The new model has outliers of its own, so go on.": (
            partial(some_rounds, 1, np.multiply)
        ),
        "Two rounds are not always enough. Go on until the costs repeat.": (
            partial(some_rounds, 2, np.multiply)
        ),
        "Find the outliers from the margins, which are the scores times the labels.": (
            partial(some_rounds, 100, lambda y, scores: scores)
        ),
    },
    tolerance=1e-4,
)

STEPS = [LOSS, CONDITIONAL_RISK, CALIBRATION, CONVEX_ENVELOPE, OBJECTIVE, COSTS, ROBUST_FIT]
