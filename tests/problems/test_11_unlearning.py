"""What a computer can confirm of Chapter 11's problems."""

import numpy as np
from pytest import approx
from scipy import optimize, special, stats
from scipy.spatial.transform import Rotation

from olkcore.datasets import load_dataset
from olkcore.gibbs import scratch, theory


def test_unlearning_problem_single():
    def is_exact(bits, examples):
        digits = np.append(np.full(examples - 1, 2 ** (bits - 1)), 1)
        single = digits.astype(np.float32)
        return int(single @ single) == int(digits @ digits)

    assert is_exact(9, 256)
    assert not is_exact(10, 256)
    assert not is_exact(9, 257)

    def reach(bits, places):
        return sum(2 ** (bits - 1) * 2 ** (bits * place) for place in range(places))

    assert reach(9, 4) < 2**40 <= reach(9, 5)
    assert len(scratch.digits(np.array([2.0**40]))) == 2


def test_unlearning_problem_nothing():
    beta = 0.3
    n1 = 4

    def epsilon(Q, kept, leaving):
        retrained = theory.gibbs_measure(Q, kept, 1 / beta)
        learnt = theory.gibbs_measure(Q, kept + leaving, 1 / beta)
        return np.abs(np.log(learnt / retrained)).max()

    rng = np.random.default_rng(0)
    for _ in range(100):
        Q = rng.dirichlet(np.ones(5))
        kept = rng.integers(10, size=5)
        leaving = rng.integers(n1 + 1, size=5)
        assert epsilon(Q, kept, leaving) <= beta * n1
    tight = epsilon([0.999, 0.001], np.zeros(2), np.array([0, n1]))
    assert tight == approx(beta * n1, rel=1e-3)

    def log_tail(examples, cut):
        mean, precision = theory.gaussian_measure(
            np.ones((examples, 1)), np.zeros(examples), beta, 1
        )
        return stats.norm.logsf(cut, mean.item(), precision.item() ** -0.5)

    cuts = np.array([30, 100, 300])
    assert log_tail(1, cuts) - log_tail(2, cuts) == approx(beta * cuts**2, rel=1e-3)


def gradient(w, margins):
    return 5 * w - special.expit(-w * margins) @ margins


def hessian(w, margins):
    wrong = special.expit(-w * margins)
    return 5 + (wrong - wrong**2) @ margins**2


def test_unlearning_problem_steps():
    margins = np.append(np.linspace(-1.5, -0.5, 20), np.linspace(0.1, 2, 80))
    learnt = optimize.brentq(gradient, 0, 5, args=(margins,))
    w = learnt
    errors = {}
    for n1 in range(1, 21):
        leaving = margins[n1 - 1]
        kept = margins[n1:]
        step = -leaving * special.expit(-w * leaving) / hessian(w, kept)
        residual = gradient(w, margins[n1 - 1 :])
        w += step

        lipschitz = np.sum(np.abs(kept) ** 3) / (6 * np.sqrt(3))
        most_growth = lipschitz * step**2 / 2
        assert 0.45 * most_growth < abs(gradient(w, kept) - residual) <= most_growth

        retrained = optimize.brentq(gradient, 0, 5, args=(kept,))
        at_once = learnt - gradient(learnt, kept) / hessian(learnt, kept)
        errors[n1] = [retrained - at_once, retrained - w]

    assert errors[1] == approx([0.0007, 0.0007], abs=1e-4)
    assert errors[20] == approx([0.2122, 0.0183], abs=1e-4)
    slopes = np.log10(np.divide(errors[10], errors[1]))
    assert slopes == approx([2, 1.1], abs=0.05)


def recover_pair(G):
    """Return the two inputs whose features (1, x) have these summed products."""
    middle = G[0, 1:] / 2
    values, vectors = np.linalg.eigh(G[1:, 1:] / 2 - np.outer(middle, middle))
    half = np.sqrt(values[-1]) * vectors[:, -1]
    return sorted(np.rint([middle - half, middle + half]).tolist())


def test_unlearning_problem_batch():
    images, _ = load_dataset("digits")
    phi = np.column_stack([np.ones(3), images[:3]])
    pair = sorted(images[:2].tolist())
    assert recover_pair(scratch.learn_sums(phi[:2], np.ones(2)).G) == pair

    G, b = scratch.learn_sums(phi, np.array([1, 1, -1]))
    odd_one = (G[0] - np.sign(b[0]) * b) / 2
    assert odd_one == approx(phi[2])
    assert recover_pair(G - np.outer(odd_one, odd_one)) == pair

    true = scratch.learn_sums(phi, np.ones(3))
    for angle in 0.3, 1:
        turned = Rotation.from_rotvec(np.full(3, angle / np.sqrt(3))).as_matrix() @ phi
        other = scratch.learn_sums(turned, np.ones(3))
        assert turned[:, 0] == approx(1)
        assert np.abs(turned[:, None] - phi).max(axis=2).min() > 1
        assert np.allclose(other.G, true.G)
        assert np.allclose(other.b, true.b)
