"""The steps of Lab II: random features, the learner of their width, and its regret."""

from functools import partial

import numpy as np

from olkcore._base.checks import Array
from olkcore.kernel import scratch, theory
from olkcore.labs._step import Call, Case, Function, Step, Verdict, call
from olkcore.labs._words import aligned, arguments, show

rng = np.random.default_rng(0)


def normal(*shape: int) -> Array:
    return rng.normal(size=shape).round(2)


def signs(n: int) -> Array:
    return rng.choice([-1, 1], n)


class Frequencies(Step):
    """Any sampler will do whose waves average to the kernel, and which obeys its seed."""

    def wrong_value(
        self, function: Function, case: Case, tried: Call, expected: Array
    ) -> Verdict | None:
        D, d, seed = case
        Omega = tried.value
        rows = {"Given": arguments({"D": D, "d": d, "seed": seed})}
        again = call(function, case).value
        other = call(function, (D, d, seed + 1)).value
        offsets = np.outer([0.5, 1, 2, 3], np.ones(d) / np.sqrt(d))
        kernel = theory.gaussian_kernel(np.zeros((1, d)), offsets, nu=1)[0]
        waves = np.cos(offsets @ Omega.T).mean(axis=1)
        if not np.array_equal(Omega, again):
            advice = "Two calls with one seed differ. Draw from np.random.default_rng(seed)."
            rows |= {"Expected": show(Omega), "Returned": show(again)}
        elif np.array_equal(Omega, other):
            advice = "Another seed gives the same frequencies. Pass the seed to the generator."
            rows |= {"Expected": f"other values than for seed {seed + 1}", "Returned": show(Omega)}
        elif not np.abs(waves - kernel).max() < 5 / np.sqrt(D / 2):  # five times Hoeffding's scale
            advice = "These waves do not average to the Gaussian kernel. " + self.cause(Omega)
            rows |= {
                "Expected": f"{show(kernel)}, the kernel at distances 0.5, 1, 2 and 3",
                "Returned": f"{show(waves)}, as the means of your cosines",
            }
        else:
            return None
        return Verdict(outcome="wrong", advice=advice, evidence=aligned(rows), line=None)

    @staticmethod
    def cause(Omega: Array) -> str:
        if not np.ptp(Omega, axis=0).any():
            return "All your rows are the same. Make the generator once, and draw them all from it."
        if Omega.min() >= 0:
            return "Yours are all positive, as uniform numbers are. They must be normal."
        if abs(Omega.std() - 1) > 0.05:
            return f"Their standard deviation is {Omega.std():.2f}, and must be 1."
        return "Each entry must be normal, and independent of the others."


FREQUENCIES = Frequencies(
    "frequencies",
    lambda D, d, seed: np.random.default_rng(seed).standard_normal((D // 2, d)),
    [(6, 2, 0), (20_000, 1, 1), (20_000, 3, 2)],
    {
        "Each frequency makes two features, a cosine and a sine, so there are D // 2 of them.": (
            lambda D, d, seed: np.zeros((D, d))
        ),
        "Each frequency is a row. Yours are columns.": lambda D, d, seed: np.zeros((d, D // 2)),
    },
    tolerance=1e9,  # a slip is known by its shape alone
)

#: Weights, an input, frequencies and an inverse width.
POINTS = [
    (np.array([1.0, 2.0, 0.0, 1.0]), np.array([1.0, 0.5]), np.eye(2), 2.0),
    *((normal(2 * m), normal(d), normal(m, d), 0.4 * m) for m in (1, 3, 4, 6) for d in (1, 2, 3)),
]


def rearranged(order: Function, x: Array, Omega: Array, nu: float) -> Array:
    return order(theory.fourier_features(x, Omega, nu).reshape(2, -1)).ravel()


FOURIER_FEATURES = Step(
    "fourier_features",
    theory.fourier_features,
    [point[1:] for point in POINTS],
    {
        "The factor √(2/D) is missing. The features must have length 1.": (
            lambda x, Omega, nu: theory.fourier_features(x, Omega, nu) * np.sqrt(len(Omega))
        ),
        "The features are √2 times too long. D is twice the number of rows of Omega.": (
            lambda *a: theory.fourier_features(*a) * np.sqrt(2)
        ),
        "nu is the inverse width, so multiply by it. You divide.": (
            lambda x, Omega, nu: theory.fourier_features(x, Omega, 1 / nu)
        ),
        "nu is missing from the phases.": lambda x, Omega, nu: theory.fourier_features(x, Omega, 1),
        "The kernel is right, but later steps expect the cosines before the sines.": (
            partial(rearranged, np.flipud)
        ),
        "The kernel is right, but later steps expect all the cosines, and then all the sines.": (
            partial(rearranged, np.transpose)
        ),
    },
)


def slope(terms: Function, w: Array, x: Array, Omega: Array, nu: float) -> float:
    """Add up ``terms(a, w^s cos, w^c sin)`` over the frequencies."""
    cos, sin = theory.fourier_features(x, Omega, nu).reshape(2, -1)
    w_cos, w_sin = w.reshape(2, -1)
    return float(np.sum(terms(Omega @ x, w_sin * cos, w_cos * sin)))


WIDTH_DERIVATIVE = Step(
    "width_derivative",
    theory.width_derivative,
    POINTS,
    {
        "The derivative of a cosine is minus the sine.": (
            partial(slope, lambda a, rising, falling: a * (rising + falling))
        ),
        "The chain rule brings out each wave's projection a_j, which you have left out.": (
            partial(slope, lambda a, rising, falling: rising - falling)
        ),
        "The chain rule brings out a_j, and not the whole phase nu * a_j.": (
            lambda w, x, Omega, nu: nu * theory.width_derivative(w, x, Omega, nu)
        ),
        "The factor √(2/D) of the features belongs in their derivative too.": (
            lambda w, x, Omega, nu: np.sqrt(len(Omega)) * theory.width_derivative(w, x, Omega, nu)
        ),
    },
    tolerance=1e-5,  # a difference quotient passes
)


def active_below(
    margin: float, w: Array, nu: float, x: Array, y: int, Omega: Array, eta: float, eta_nu: float
) -> tuple[Array, float]:
    phi = theory.fourier_features(x, Omega, nu)
    if y * (w @ phi) > margin:
        return w, nu
    return w + eta * y * phi, nu + eta_nu * y * theory.width_derivative(w, x, Omega, nu)


def new_width_first(
    w: Array, nu: float, x: Array, y: int, Omega: Array, eta: float, eta_nu: float
) -> tuple[Array, float]:
    new_w, new_nu = theory.oks_step(w, nu, x, y, Omega, eta, eta_nu)
    if new_w is not w:
        new_w = w + eta * y * theory.fourier_features(x, Omega, new_nu)
    return new_w, new_nu


def width_rate(
    rate: Function, w: Array, nu: float, x: Array, y: int, Omega: Array, eta: float, eta_nu: float
) -> tuple[Array, float]:
    return theory.oks_step(w, nu, x, y, Omega, eta, rate(y, eta, eta_nu))


OKS_STEP = Step(
    "oks_step",
    theory.oks_step,
    [
        (size * w, nu, x, y, Omega, 0.5, 0.1)
        for w, x, Omega, nu in POINTS
        for size in (1, 3)
        for y in (1, -1)
    ],
    {
        "At a margin of 1 or more the loss is zero, and nothing moves.": (
            partial(active_below, np.inf)
        ),
        "Step whenever the margin is below 1, and not only after a mistake.": (
            partial(active_below, 0)
        ),
        "Both updates use the old values. You move w along the features of the new nu.": (
            new_width_first
        ),
        "The width climbs the loss. The loss's derivative is −y times the score's.": (
            partial(width_rate, lambda y, eta, eta_nu: -eta_nu)
        ),
        "The label is missing from the width's step.": (
            partial(width_rate, lambda y, eta, eta_nu: y * eta_nu)
        ),
        "The width has a step size of its own, eta_nu.": (
            partial(width_rate, lambda y, eta, eta_nu: eta)
        ),
    },
    tolerance=1e-5,
)


def learn_width(
    X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float
) -> tuple[Array, Array]:
    _, _, trace = scratch.learn_width(X, y, Omega, nu, eta, eta_nu)
    return trace.scores, trace.nus


def after_the_step(
    X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float
) -> tuple[Array, Array]:
    w = np.zeros(2 * len(Omega))
    rounds = []
    for x, label in zip(X, y, strict=True):
        w, nu = theory.oks_step(w, nu, x, label, Omega, eta, eta_nu)
        rounds.append((w @ theory.fourier_features(x, Omega, nu), nu))
    scores, nus = np.array(rounds).T
    return scores, nus


def held_width(
    X: Array, y: Array, Omega: Array, nu: float, eta: float, eta_nu: float
) -> tuple[Array, Array]:
    return learn_width(X, y, Omega, nu, eta, eta_nu=0)


#: Inputs, labels and frequencies.
STREAMS = [
    (np.array([[0.0], [1.0], [2.0]]), np.array([1, 1, -1]), np.array([[1.0]])),
    *((normal(T, d), signs(T), normal(m, d)) for T, d, m in [(5, 2, 2), (10, 3, 4), (25, 2, 8)]),
]

LEARN_WIDTH = Step(
    "learn_width",
    learn_width,
    [(*stream, *tuning) for stream in STREAMS for tuning in [(1.0, 0.5, 0.2), (0.6, 0.9, 0.05)]],
    {
        "You record each round after its step, so its score has seen the label.": after_the_step,
        "Your scores are taken after the step, so they have seen the label.": (
            lambda *a: (after_the_step(*a)[0], learn_width(*a)[1])
        ),
        "Record the inverse width that made the prediction, before the step moves it.": (
            lambda *a: (learn_width(*a)[0], after_the_step(*a)[1])
        ),
        "The width never moves. Carry the new nu into the next round.": held_width,
    },
    tolerance=1e-4,
)


def approximant(Z: Array, alpha: Array, Omega: Array, nu: float) -> Array:
    return alpha @ theory.fourier_features(Z, Omega, nu)


APPROXIMANT = Step(
    "approximant",
    approximant,
    [(Z, normal(len(Z)), Omega, nu) for Z, _, Omega in STREAMS for nu in (2.0, 0.5)],
    {
        "Add the centres' features. You take their mean.": (
            lambda Z, *a: approximant(Z, *a) / len(Z)
        ),
        "Each centre counts by its own coefficient, which you have left out.": (
            lambda Z, alpha, *a: approximant(Z, np.ones(len(Z)), *a)
        ),
        "Add up the features of the centres. The features of their sum are another thing.": (
            lambda Z, alpha, *a: theory.fourier_features(alpha @ Z, *a)
        ),
    },
)


def regret(scores: Array, X: Array, y: Array, u: Array, Omega: Array, nu: float) -> Array:
    fixed = theory.fourier_features(X, Omega, nu) @ u
    return np.cumsum(sum(scratch.split_regret(y, scores, fixed, fixed)))


def regret_in(
    loss: Function, scores: Array, X: Array, y: Array, u: Array, Omega: Array, nu: float
) -> Array:
    fixed = theory.fourier_features(X, Omega, nu) @ u
    return np.cumsum(loss(y * scores) - loss(y * fixed))


REGRET = Step(
    "regret",
    regret,
    [
        (2 * normal(len(y)), X, y, 2 * normal(2 * len(Omega)), Omega, nu)
        for X, y, Omega in STREAMS
        for nu in (2.0, 0.5)
    ],
    {
        "These are the single rounds' differences. The regret is their running total.": (
            lambda *a: np.diff(regret(*a), prepend=0)
        ),
        "Return the regret after every round, and not only the last.": lambda *a: regret(*a)[-1],
        "Regret is the learner's loss minus the comparator's.": lambda *a: -regret(*a),
        "The hinge loss stops at zero. Yours goes below it.": partial(regret_in, lambda r: 1 - r),
        "You count mistakes. This regret is in the hinge loss.": (
            partial(regret_in, lambda r: 1.0 * (r <= 0))
        ),
    },
)

STEPS = [
    FREQUENCIES,
    FOURIER_FEATURES,
    WIDTH_DERIVATIVE,
    OKS_STEP,
    LEARN_WIDTH,
    APPROXIMANT,
    REGRET,
]
