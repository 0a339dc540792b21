"""The steps of Lab I: Passive-Aggressive, and then PAm."""

from functools import partial

import numpy as np

from olkcore._base.checks import Array
from olkcore.labs._step import Case, Function, Step
from olkcore.linear import scratch, theory

rng = np.random.default_rng(0)


def vector(*entries: float) -> Array:
    return np.array(entries, dtype=float)


def random_round() -> Case:
    """Return weights, an input and a label."""
    w, x = rng.normal(size=(2, 3)).round(2)
    return w, x, int(rng.choice([-1, 1]))


def random_stream(T: int, d: int) -> tuple[Array, Array]:
    y = rng.choice([-1, 1], T)
    return (rng.normal(size=(T, d)) + 0.7 * y[:, None]).round(2), y


def with_constant(X: Array, y: Array) -> tuple[Array, Array]:
    return theory.with_ones(X), y


ROUNDS = [random_round() for _ in range(30)]
THREE = np.array([[1.0, 2.0], [-1.0, 0.0], [3.0, 0.0]]), np.array([1, -1, 1])
STREAMS = [THREE, *(random_stream(T, d) for T, d in [(5, 1), (8, 2), (12, 3), (30, 4)])]

HINGE = Step(
    "hinge",
    theory.hinge,
    [
        (vector(0.5, 0), vector(1, 2), 1),
        (vector(0.5, 0), vector(1, 2), -1),
        (vector(2, 1), vector(1, 1), 1),
        *ROUNDS,
    ],
    {
        "A loss is never negative: past a margin of 1 it is 0.": lambda w, x, y: 1 - y * (w @ x),
        "The label is missing. The margin is the score times y.": (
            lambda w, x, y: theory.hinge(w, x, 1)
        ),
        "That is the perceptron's loss. The hinge charges until the margin reaches 1.": (
            lambda w, x, y: max(0, -y * (w @ x))
        ),
    },
)


def sized_step(size: Function, w: Array, x: Array, y: int, C: float) -> Array:
    """Step by ``size(shortfall, squared norm, C)``, where the shortfall may be negative."""
    return w + size(1 - y * (w @ x), x @ x, C) * y * x


PA_STEP = Step(
    "pa_step",
    lambda w, x, y, C: theory.pa_step(w, x, y, C),
    [
        (vector(0, 0), vector(3, 4), 1, 1.0),
        (vector(0, 0), vector(1, 1), -1, 1.0),
        (vector(0, 0), vector(1, 1), 1, 0.1),
        (vector(2, 1), vector(1, 1), 1, 1.0),
        (vector(0.5, 0), vector(1, 1), 1, 1.0),
        *((*case, C) for case in ROUNDS for C in (0.1, 2.0)),
    ],
    {
        "The step size is not capped at C. That is hard PA.": (
            partial(sized_step, lambda b, norm2, C: max(0, b) / norm2)
        ),
        "Divide the loss by the squared length of x, not by its length.": (
            partial(sized_step, lambda b, norm2, C: min(C, max(0, b) / norm2**0.5))
        ),
        "Cap the whole ratio at C, and not the loss alone.": (
            partial(sized_step, lambda b, norm2, C: min(C, max(0, b)) / norm2)
        ),
        "With no loss, PA is passive. Your step size goes below zero there.": (
            partial(sized_step, lambda b, norm2, C: min(C, b / norm2))
        ),
        "PA steps whenever there is a loss, even if its guess was right.": (
            partial(sized_step, lambda b, norm2, C: (b >= 1) * min(C, b / norm2))
        ),
        "The step goes along y times x. Yours ignores the label.": (
            lambda w, x, y, C: w + y * (theory.pa_step(w, x, y, C) - w)
        ),
    },
)


def path_slips(run: Function) -> dict[str, Function]:
    """Return the ways in which the path of any learner is usually misreported."""
    return {
        "The first row is missing: the zero weights before round 1.": lambda *a: run(*a)[1:],
        "The last row is missing: the weights after the last round.": lambda *a: run(*a)[:-1],
        "Return the whole path, and not only the last weights.": lambda *a: run(*a)[-1],
        "Every row is the last one. The path holds one array, which you keep changing.": (
            lambda X, *a: np.tile(run(X, *a)[-1], (len(X) + 1, 1))
        ),
    }


PA = Step(
    "pa",
    lambda X, y, C: scratch.pa(X, y, C),
    [(*stream, C) for stream in STREAMS for C in (1.0, 0.1)],
    path_slips(scratch.pa),
)


def misplaced(X: Array, y: Array) -> Array:
    """Return the proximal model whose boundary passes through the mean of all the inputs."""
    w = theory.proximal_model(X, y)[:-1]
    return np.append(w, -w @ X.mean(axis=0))


def with_intercept(factor: float, X: Array, y: Array) -> Array:
    p = theory.proximal_model(X, y)
    return np.append(p[:-1], factor * p[-1])


PROXIMAL_MODEL = Step(
    "proximal_model",
    lambda X, y: theory.proximal_model(X, y),
    [*STREAMS, (THREE[0], np.ones(3, dtype=int)), (THREE[0][:1], np.array([-1]))],
    {
        "The intercept is missing. It goes last.": lambda X, y: theory.proximal_model(X, y)[:-1],
        "The intercept has the wrong sign: the midpoint must score 0.": partial(with_intercept, -1),
        "The intercept is twice too large. The midpoint is half the sum of the means.": (
            partial(with_intercept, 2)
        ),
        "The midpoint of the class means is not the mean of all the inputs.": misplaced,
        "A class with no example has no mean. Return zeros until both have appeared.": (
            lambda X, y: theory.proximal_model(X, y) * (1 if np.ptp(y) else np.nan)
        ),
    },
)


def pulled_step(
    size: Function, w: Array, x: Array, y: int, p: Array, rho: float, C: float
) -> Array:
    """In an active round, step from the anchor by ``size(old shortfall, anchor's shortfall)``."""
    if theory.hinge(w, x, y) == 0:
        return w
    z = w + rho * p
    return z + min(C, size(1 - y * (w @ x), 1 - y * (z @ x)) / (x @ x)) * y * x


PAM_STEP = Step(
    "pam_step",
    lambda w, x, y, p, rho, C: theory.pam_step(w, x, y, p, rho, C),
    [
        (vector(-1.5, -0.5), vector(1, 1), 1, vector(2, 0), 0.75, 1.0),
        (vector(-1.5, -0.5), vector(1, 1), 1, vector(2, 0), 2.0, 1.0),
        (vector(2, 1), vector(1, 1), 1, vector(2, 0), 0.5, 1.0),
        (vector(1, 0), vector(1, 1), 1, vector(2, 0), 0.5, 1.0),
        *((*case, rng.normal(size=3).round(2), 0.6, C) for case in ROUNDS for C in (0.1, 2.0)),
    ],
    {
        "A round in which w has no loss is passive: there is no pull either.": (
            lambda w, x, y, p, rho, C: theory.pa_step(w + rho * p, x, y, C)
        ),
        "A margin of exactly 1 has no loss, so that round is passive too.": (
            lambda w, x, y, p, rho, C: (
                w if y * (w @ x) > 1 else theory.pa_step(w + rho * p, x, y, C)
            )
        ),
        "Size the step by the loss of the anchor, w + rho * p, and not by that of w.": (
            partial(pulled_step, lambda old, anchor: old)
        ),
        "Clip the step at zero. If w + rho * p already fits the example, stay there.": (
            partial(pulled_step, lambda old, anchor: anchor)
        ),
        "The pull goes towards p, so the anchor is w + rho * p.": (
            lambda w, x, y, p, rho, C: theory.pam_step(w, x, y, -p, rho, C)
        ),
    },
)


def pam_seeing(last: Function, X: Array, y: Array, rho: float, C: float) -> Array:
    """Run PAm with the means of the first ``last(t)`` examples in the round of index t."""
    path = [np.zeros(X.shape[1])]
    for t in range(len(y)):
        p = theory.proximal_model(X[: last(t), :-1], y[: last(t)])
        path.append(theory.pam_step(path[-1], X[t], y[t], p, rho, C))
    return np.array(path)


PAM = Step(
    "pam",
    lambda X, y, rho, C: scratch.pam(X, y, rho, C),
    [
        (*with_constant(*stream), *tuning)
        for stream in STREAMS
        for tuning in [(0.5, 0.125), (0.05, 1.0)]
    ],
    path_slips(scratch.pam)
    | {
        "The means must include this round's example.": partial(pam_seeing, lambda t: t),
        "Your means use the whole stream. A round can know only the examples so far.": (
            partial(pam_seeing, lambda t: None)
        ),
    },
)

AVERAGED = Step(
    "averaged",
    lambda W: theory.averaged(W[1:]),
    [
        (np.array([[0.0, 0.0], [3.0, 0.0], [0.0, 3.0]]),),
        *((scratch.pa(*stream).round(2),) for stream in STREAMS),
    ],
    {
        "That is the plain mean. Row t should count t times.": lambda W: W.mean(axis=0),
        "That is the plain mean of the later rows. Row t should count t times.": (
            lambda W: W[1:].mean(axis=0)
        ),
        "The counts are one too high. Row 0 holds the start, and counts for nothing.": (
            theory.averaged
        ),
        "Divide by the sum of the counts, not by the number of rows.": (
            lambda W: np.arange(len(W)) @ W / len(W)
        ),
    },
)

STEPS = [HINGE, PA_STEP, PA, PROXIMAL_MODEL, PAM_STEP, PAM, AVERAGED]
