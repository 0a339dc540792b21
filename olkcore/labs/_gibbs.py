"""The steps of Lab IV: a Gibbs measure, forgetting and reweighting, on a list and in two sums."""

from functools import partial

import numpy as np

from olkcore._base.checks import Array
from olkcore.gibbs import scratch, theory
from olkcore.labs._step import Function, Step

rng = np.random.default_rng(0)


def normal(*shape: int) -> Array:
    return rng.normal(size=shape).round(2)


def measure(m: int) -> Array:
    return rng.multinomial(100 - m, np.ones(m) / m) / 100 + 0.01


#: Features and targets.
SAMPLES = [
    (np.array([[1.0, 0.0], [1.0, 1.0], [0.0, 2.0]]), np.array([1.0, 3.0, -1.0])),
    *((normal(n, D), normal(n)) for n, D in [(1, 2), (4, 4), (9, 3)]),
]


def squared_losses(W: Array, features: Array, y: Array) -> Array:
    return (y[:, None] - features @ W.T) ** 2


SQUARED_LOSSES = Step(
    "squared_losses",
    squared_losses,
    [(normal(m, X.shape[1]).round(), X, y) for X, y in SAMPLES for m in (2, 4)],
    {
        "Give each example a row, and each model a column.": lambda *a: squared_losses(*a).T,
        "This book's squared loss has no factor of one half.": lambda *a: squared_losses(*a) / 2,
        "Keep each example's loss. Later steps must be able to pick some out.": (
            lambda *a: squared_losses(*a).mean(axis=0)
        ),
        "These are the sizes of the residuals. Square them.": lambda *a: squared_losses(*a) ** 0.5,
    },
)


def naive(Q: Array, L: Array, lam: float, shift: float = 0.0) -> Array:
    P = Q * np.exp(-(L - shift) / lam)
    return P / P.sum()


GIBBS_MEASURE = Step(
    "gibbs_measure",
    theory.gibbs_measure,
    [
        (np.array([0.5, 0.25, 0.25]), np.array([1.0, 0.0, 2.0]), 0.5),
        (np.array([1.0, 0.0, 3.0]), np.array([1.0, 0.0, 2.0]), -2.0),
        *((measure(m), np.abs(normal(m)), lam) for m in (2, 5, 9) for lam in (0.3, -0.7, 4.0)),
        (np.array([0.5, 0.5]), np.array([1000.0, 1001.0]), 1.0),
        (np.array([0.25, 0.25, 0.5]), np.array([0.0, 1000.0, 1001.0]), -1.0),
        (np.array([0.0, 0.5, 0.5]), np.array([0.0, 1000.0, 1001.0]), 1.0),
    ],
    {
        "The formula is right, but exp overflows or underflows. Shift the exponents first.": naive,
        "With a negative lam the largest exponent has the largest loss. Shift by the exponent.": (
            lambda Q, L, lam: naive(Q, L, lam, shift=L.min())
        ),
        "A model that Q rules out has set your shift. Put log(Q) into the exponents first.": (
            lambda Q, L, lam: naive(Q, L, lam, shift=L.min() if lam > 0 else L.max())
        ),
        "Do not add a small number to Q. A model that Q rules out must get exactly 0.": (
            lambda Q, L, lam: theory.gibbs_measure(Q + 1e-12, L, lam)
        ),
        "The reference measure Q is missing.": (
            lambda Q, L, lam: theory.gibbs_measure(np.ones(len(Q)), L, lam)
        ),
        "The exponent is −L / lam. Yours favours the wrong models.": (
            lambda Q, L, lam: theory.gibbs_measure(Q, L, -lam)
        ),
        "Divide the loss by lam. You multiply.": (
            lambda Q, L, lam: theory.gibbs_measure(Q, L, 1 / lam)
        ),
    },
)


def objective_with(entropy: Function, P: Array, Q: Array, L: Array, lam: float) -> float:
    return float(P @ L + lam * entropy(P, Q))


OBJECTIVE = Step(
    "objective",
    theory.objective,
    [
        (np.array([0.5, 0.5]), np.array([0.25, 0.75]), np.array([1.0, 3.0]), 2.0),
        *((measure(m), measure(m), np.abs(normal(m)), lam) for m in (3, 7) for lam in (0.3, -2.0)),
        (np.array([1.0, 0.0]), np.array([0.25, 0.75]), np.array([1.0, 3.0]), 2.0),
        (np.array([0.5, 0.5]), np.array([1.0, 3.0]), np.array([1.0, 3.0]), 2.0),
    ],
    {
        "A model with P = 0 adds 0 to the relative entropy, but NumPy's 0 * log(0) is nan.": (
            partial(objective_with, lambda P, Q: P @ np.log(P / Q))
        ),
        "Relative entropy is not symmetric. The mean is under P, of log(P / Q).": (
            partial(objective_with, lambda P, Q: theory.relative_entropy(Q, P))
        ),
        "The ratio is upside down. Take the mean of log(P / Q).": (
            partial(objective_with, lambda P, Q: -theory.relative_entropy(P, Q))
        ),
        "Take Q as it is given. It need not add up to 1.": (
            partial(objective_with, lambda P, Q: theory.relative_entropy(P, Q / Q.sum()))
        ),
        "Use the natural logarithm, np.log.": (
            partial(objective_with, lambda P, Q: theory.relative_entropy(P, Q) / np.log(2))
        ),
    },
)

#: A learnt measure, the losses of some of its examples, and how it was learnt: lam0 and n0.
LEARNT = [
    (np.array([0.25, 0.5, 0.25]), np.array([[1.0, 1.0, 0.0], [0.0, 2.0, 0.0]]), 0.5, 5),
    *(
        (measure(m), np.abs(normal(n1, m)), lam0, n0)
        for m, n1, n0 in [(2, 1, 3), (4, 3, 10), (6, 6, 8)]
        for lam0 in (0.2, 1.5)
    ),
    (np.array([0.5, 0.5]), np.array([[1000.0, 1001.0]]), 0.25, 4),
]


def second_step(factor: Function, P0: Array, losses: Array, lam0: float, n0: int) -> Array:
    """Take a Gibbs step on the examples' mean loss, with ``factor(lam0, n0, n1)``."""
    return scratch.learn(P0, losses, factor(lam0, n0, len(losses)))


FORGET = Step(
    "forget",
    lambda P0, losses, lam0, n0: scratch.forget(P0, losses, lam0, n0),
    LEARNT,
    {
        "That learns the examples a second time. To forget them, lam1 must be negative.": (
            partial(second_step, lambda lam0, n0, n1: n0 * lam0 / n1)
        ),
        "−lam0 is not enough: P0 used a mean over n0 examples, and this step one over n1.": (
            partial(second_step, lambda lam0, n0, n1: -lam0)
        ),
        "This lam1 goes with the mean of the losses. You have used their sum.": (
            partial(second_step, lambda lam0, n0, n1: -n0 * lam0 / n1**2)
        ),
        "The formula is right, but exp overflows. Your gibbs_measure already avoids that.": (
            lambda P0, losses, lam0, n0: naive(P0, losses.sum(axis=0), -n0 * lam0)
        ),
        "The ratio of the two counts is upside down.": (
            partial(second_step, lambda lam0, n0, n1: -n1 * lam0 / n0)
        ),
    },
)


def reweight(P0: Array, losses: Array, c: float, lam0: float, n0: int) -> Array:
    return scratch.reweight(P0, losses, c, lam0, n0)


REWEIGHT = Step(
    "reweight",
    reweight,
    [(P0, losses, c, *rest) for P0, losses, *rest in LEARNT for c in (3.0, 0.0, 0.5, -1.0, 1.0)],
    {
        "P0 already counts the examples once, so add only c − 1 times their loss.": (
            lambda P0, losses, c, lam0, n0: reweight(P0, losses, c + 1, lam0, n0)
        ),
        "The sign is wrong. A weight above 1 must count the examples more.": (
            lambda P0, losses, c, lam0, n0: reweight(P0, losses, 2 - c, lam0, n0)
        ),
        "P0 counted each example by 1 / (n0 * lam0). Your change of weight ignores n0.": (
            lambda P0, losses, c, lam0, n0: reweight(P0, losses, c, lam0, len(losses))
        ),
    },
)


def add_to_sums(G: Array, b: Array, features: Array, y: Array, times: float) -> tuple[Array, Array]:
    return scratch.merge_sums(scratch.Sums(G, b), scratch.learn_sums(features, y), times)


ADD_TO_SUMS = Step(
    "add_to_sums",
    add_to_sums,
    [
        (5 * np.eye(X.shape[1]), np.ones(X.shape[1]), X, y, times)
        for X, y in SAMPLES
        for times in (1.0, -1.0, 2.5)
    ],
    {
        "Multiply the products by times, and not the features, which would square it.": (
            lambda G, b, X, y, times: add_to_sums(G, b, times * X, y, 1)
        ),
        "For one vector f, f @ f.T is a number. The matrix that you want is np.outer(f, f).": (
            lambda G, b, X, y, times: (G + times * np.sum(X**2), b + times * y @ X)
        ),
        "The weight belongs in b too.": (
            lambda G, b, X, y, times: (add_to_sums(G, b, X, y, times)[0], b + y @ X)
        ),
        "These are sums, and not means.": (
            lambda G, b, X, y, times: add_to_sums(G, b, X, y, times / len(y))
        ),
        "Add to the sums that you were given.": (
            lambda G, b, X, y, times: add_to_sums(0 * G, 0 * b, X, y, times)
        ),
    },
)


def gaussian(G: Array, b: Array, beta: float, prior_variance: float) -> tuple[Array, Array]:
    model = scratch.solve(scratch.Sums(G, b), beta, prior_variance)
    return model.mean, np.linalg.inv(model.precision)


GAUSSIAN = Step(
    "gaussian",
    gaussian,
    [
        (*scratch.learn_sums(*sample), *tuning)
        for sample in SAMPLES
        for tuning in [(0.25, 2.0), (3.0, 0.5)]
    ],
    {
        "Return the covariance, which is the inverse of the precision.": (
            lambda G, b, beta, variance: scratch.solve(scratch.Sums(G, b), beta, variance)
        ),
        "A normal density has a half in its exponent, and the loss has none: use 2 * beta.": (
            lambda G, b, beta, variance: gaussian(G, b, beta / 2, variance)
        ),
        "The reference adds I / prior_variance to the precision. You multiply.": (
            lambda G, b, beta, variance: gaussian(G, b, beta, 1 / variance)
        ),
        "1 / prior_variance belongs on the diagonal alone. Multiply it by np.eye.": (
            lambda G, b, beta, variance: gaussian(
                G + (1 - np.eye(len(b))) / (2 * beta * variance), b, beta, variance
            )
        ),
        "The mean needs the factor 2 * beta too.": (
            lambda G, b, beta, variance: gaussian(G, b / (2 * beta), beta, variance)
        ),
    },
)

STEPS = [SQUARED_LOSSES, GIBBS_MEASURE, OBJECTIVE, FORGET, REWEIGHT, ADD_TO_SUMS, GAUSSIAN]
