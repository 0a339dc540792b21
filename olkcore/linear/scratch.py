r"""A whole pass of PA and of PAm, written to be read.

``X`` has a row for each round, and ``y`` holds the labels, :math:`\pm 1`. For an intercept, pass
:func:`~olkcore.linear.theory.with_ones` of the inputs. A pass returns its *path*: the weights
:math:`w_1 = 0, w_2, \dots, w_{T+1}`, so that ``W[t]`` has learnt ``t`` examples.

In :func:`pa` and :func:`pam`, several streams can run side by side, in little more time than one.
Give ``X`` the shape (rounds, streams, features) and ``y`` the shape (rounds, streams). If each
column of ``orders`` is a permutation, ``pa(X[orders], y[orders])[-1]`` holds the final weights of
each order. PA's ``C`` and PAm's ``rho`` may then have an entry for each stream.
"""

from collections.abc import Iterable

import numpy as np

from olkcore._base.checks import Array, check_choice, check_signs
from olkcore.linear.theory import step_size

__all__ = [
    "averages",
    "best_in_hindsight",
    "class_moments",
    "margins",
    "ogd",
    "pa",
    "pam",
    "proximal_models",
    "sparse_pam",
]


def pa(X: Array, y: Array, C: Array | float = 1.0, variant: str = "I") -> Array:
    """Return the weights of Passive-Aggressive before each round, and after the last.

    References
    ----------
    Crammer et al. (2006), JMLR 7, section 3.

    Examples
    --------
    >>> pa(np.array([[1.0, 0.0], [0.0, 2.0]]), np.array([1, -1])).tolist()
    [[0.0, 0.0], [1.0, 0.0], [1.0, -0.5]]
    """
    w = np.zeros(X.shape[1:])
    path = [w]
    for yx, norm2 in zip(_signed(X, y), _squared_norms(X), strict=True):
        loss = np.maximum(0.0, 1.0 - np.vecdot(w, yx))
        alpha = step_size(loss, norm2, C, variant)
        w = w + alpha[..., None] * yx
        path.append(w)
    return np.array(path)


def ogd(X: Array, y: Array, steps: Array, radius: float = np.inf) -> Array:
    """Return the weights of online gradient descent on the hinge loss.

    ``steps`` holds each round's step size. The weights are kept
    within ``radius`` of zero.

    Examples
    --------
    >>> X, y = np.ones((3, 1)), np.array([1, 1, -1])
    >>> ogd(X, y, np.full(3, 0.75), radius=1.0).ravel().tolist()
    [0.0, 0.75, 1.0, 0.25]
    """
    w = np.zeros(X.shape[1])
    path = [w]
    for yx, eta in zip(_signed(X, y), steps, strict=True):
        if w @ yx < 1:  # the subgradient is -yx, and otherwise 0
            w = w + eta * yx
        length = np.linalg.norm(w)
        if length > radius:
            w = w * radius / length
        path.append(w)
    return np.array(path)


def pam(
    X: Array, y: Array, rho: Array | float, C: float = 1.0, variant: str = "I", kind: str = "mean"
) -> Array:
    """Return the weights of PAm before each round, and after the last.

    The last feature must be the constant 1. ``kind`` names the proximal model.

    References
    ----------
    Tsai (2011), master's thesis; Lee, Tseng and Chen (2015), slides of a talk.

    Examples
    --------
    >>> X = np.array([[1.0, 2.0, 1.0], [-1.0, 0.0, 1.0]])
    >>> pam(X, np.array([1, -1]), rho=0.5, C=0.125)[-1].tolist()
    [1.125, 1.25, -0.875]
    """
    pulls = np.asarray(rho)[..., None] * proximal_models(X, y, kind)
    w = np.zeros(X.shape[1:])
    path = [w]
    for yx, norm2, pull in zip(_signed(X, y), _squared_norms(X), pulls, strict=True):
        active = np.vecdot(w, yx) < 1 - 1e-9  # a loss that is more than rounding error
        z = w + active[..., None] * pull
        loss = np.maximum(0.0, 1.0 - np.vecdot(z, yx))
        alpha = step_size(loss, norm2, C, variant)
        w = z + alpha[..., None] * yx
        path.append(w)
    return np.array(path)


def sparse_pam(
    inputs: Iterable[tuple[Array, Array]], y: Array, d: int, rho: float, C: float = 1.0
) -> Array:
    """Return the last weights of PAm-I, with no intercept, on sparse inputs.

    An input is a pair: the distinct positions of its non-zero features,
    and their values. A round touches only those of the ``d`` positions.

    Examples
    --------
    >>> inputs = [(np.array([j]), np.array([2.0])) for j in (0, 2)]
    >>> sparse_pam(inputs, np.array([1, -1]), d=3, rho=0.125).tolist()
    [0.75, 0.0, -0.5]
    """
    check_signs(y)
    v = np.zeros(d)  # the weights are v + a @ s
    s = np.zeros((2, d))  # the sums of the classes -1 and +1
    n = np.zeros(2)
    a = np.zeros(2)
    for (at, x), label in zip(inputs, y, strict=True):
        k = int(label > 0)
        s[k, at] += x
        n[k] += 1
        v[at] -= a[k] * x  # so that the weights stay put
        active = label * (v[at] + a @ s[:, at]) @ x < 1 - 1e-9
        if active and n.all():
            a += rho * np.array([-1, 1]) / n  # the move to the anchor
        loss = np.maximum(0.0, 1.0 - label * (v[at] + a @ s[:, at]) @ x)
        v[at] += step_size(loss, _squared_norms(x), C) * label * x
    return v + a @ s


def class_moments(X: Array, member: Array) -> tuple[Array, Array, Array]:
    """Return a class's count, mean and variance after each round, from running sums.

    ``member`` says which examples belong to the class. The mean is zero before its first example,
    and the variance, which is the unbiased one, before its second. Welford's recurrence keeps
    it accurate when the mean is large.

    Examples
    --------
    >>> X, member = np.array([[1.0], [9.0], [5.0]]), np.array([True, False, True])
    >>> [moment.ravel().tolist() for moment in class_moments(X, member)]
    [[1, 1, 2], [1.0, 1.0, 3.0], [0.0, 0.0, 8.0]]
    """
    member = member[..., None]
    count = np.cumsum(member, axis=0)
    mean = np.cumsum(member * X, axis=0) / np.maximum(count, 1)
    mean_before = np.concatenate([mean[:1], mean[:-1]])
    squares = np.cumsum(member * (X - mean_before) * (X - mean), axis=0)
    return count, mean, squares / np.maximum(count - 1, 1)


def proximal_models(X: Array, y: Array, kind: str = "mean") -> Array:
    """Return the proximal model of each round, or zeros while it is undefined.

    The last feature must be the constant 1. Each model is
    :func:`~olkcore.linear.theory.proximal_model` of the examples up to and including that round's.

    Examples
    --------
    >>> X = np.array([[1.0, 2.0, 1.0], [-1.0, 0.0, 1.0]])
    >>> proximal_models(X, np.array([1, -1])).tolist()
    [[0.0, 0.0, 0.0], [2.0, 2.0, -2.0]]
    """
    check_choice("kind", kind, ("mean", "qlda"))
    check_signs(y)
    if np.any(X[..., -1] != 1):
        raise ValueError("The last feature of X must be the constant 1. Pass with_ones(X).")
    n_plus, m_plus, s_plus = class_moments(X[..., :-1], y > 0)
    n_minus, m_minus, s_minus = class_moments(X[..., :-1], y < 0)
    p = m_plus - m_minus
    fewest = np.minimum(n_plus, n_minus)
    defined = fewest >= 1
    if kind == "qlda":
        spread = s_plus + s_minus
        varies = spread.sum(axis=-1) > 1e-24 * np.vecdot(p, p)  # by more than rounding
        defined = (fewest >= 2) & varies[..., None]
        floor = 0.01 * spread.mean(axis=-1, keepdims=True)
        p = p / np.where(defined, spread + floor, 1.0)
    intercept = -np.vecdot(p, m_plus + m_minus) / 2
    return np.where(defined, np.concatenate([p, intercept[..., None]], axis=-1), 0.0)


def averages(W: Array) -> Array:
    """Return the path of the averaged learner, in which round t counts t times.

    Each entry is :func:`~olkcore.linear.theory.averaged` of the path so far.

    Examples
    --------
    >>> averages(np.array([[0.0], [3.0], [6.0]])).tolist()
    [[0.0], [3.0], [5.0]]
    """
    t = np.arange(len(W), dtype=float)
    sums = np.cumsum(t * W.T, axis=-1)  # transposed, so that the rounds come last
    return (sums / np.maximum(np.cumsum(t), 1)).T


def margins(W: Array, X: Array, y: Array) -> Array:
    """Return each example's margin under the weights that met it. Zero or less is a mistake.

    Examples
    --------
    >>> X, y = np.array([[1.0], [2.0]]), np.array([1, -1])
    >>> margins(pa(X, y), X, y).tolist()
    [0.0, -2.0]
    """
    check_signs(y)
    return y * np.vecdot(W[:-1], X)


def best_in_hindsight(X: Array, y: Array, n_steps: int = 100) -> Array:
    """Return weights with nearly the least total hinge loss on one stream.

    Each step replaces every hinge by the parabola that lies above it and touches it at the
    current margin, and minimises their sum. :func:`~olkcore.linear.hindsight.best_fixed` is
    exact, but needs SciPy.

    References
    ----------
    Groenen, Nalbantov and Bioch (2008), SVM-Maj, doi:10.1007/s11634-008-0020-9.

    Examples
    --------
    >>> best_in_hindsight(np.array([[2.0], [4.0], [1.0]]), np.array([1, 1, -1])).round(3).tolist()
    [0.5]
    """
    signed = _signed(X, y)
    u = np.zeros(X.shape[1])
    for _ in range(n_steps):
        from_corner = np.maximum(np.abs(1 - signed @ u), 1e-8)
        weighted = signed.T / from_corner
        u = np.linalg.lstsq(weighted @ signed, weighted @ (1 + from_corner))[0]
    return u


def _signed(X: Array, y: Array) -> Array:
    """Return each input multiplied by its label."""
    if y.shape != X.shape[:-1]:
        raise ValueError(f"y must hold -1 or +1 for each row of X, whose shape is {X.shape}.")
    check_signs(y)
    return y[..., None] * X


def _squared_norms(X: Array) -> Array:
    """Return each input's squared norm. The floor keeps the step on an input of zeros finite."""
    return np.maximum(np.vecdot(X, X), 1e-220)
