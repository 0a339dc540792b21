r"""Random Fourier features, learning the width, combining experts, and the regret bounds.

The symbols are the book's. ``nu`` is the inverse width :math:`\nu = 1/\sigma`, which Han and
Liao call :math:`\gamma`; scikit-learn's ``gamma`` is :math:`\nu^2/2`. ``Omega`` has one
standard normal frequency in each of its :math:`D/2` rows. Labels are ±1.

A function whose name begins with ``paper_`` evaluates a formula as printed in the appendix of
Han and Liao (2017). Chapter 5 shows that some of these fail for the algorithm here.

References
----------
Rahimi and Recht (2007), Random features for large-scale kernel machines, NIPS 20.

Han and Liao (2017), Stochastic online kernel selection with instantaneous loss in random
feature space, ICONIP, LNCS 10634.

De Rooij, van Erven, Grünwald and Koolen (2014), Follow the leader if you can, hedge if you
must, JMLR 15.
"""

import numpy as np

from olkcore._base.checks import Array, check_signs


def gaussian_kernel(X: Array, Z: Array, nu: float) -> Array:
    r"""Return the kernel between each row of X and each row of Z.

    .. math:: k(x, z) = \exp(-\nu^2 \|x - z\|^2 / 2)

    Examples
    --------
    >>> gaussian_kernel(np.zeros((1, 2)), np.ones((1, 2)), nu=1.0).round(3).tolist()
    [[0.368]]
    """
    X = np.asarray(X, dtype=np.float64)
    Z = np.asarray(Z, dtype=np.float64)
    if X.ndim != 2 or Z.ndim != 2 or X.shape[1] != Z.shape[1]:
        raise ValueError(
            f"X and Z must be matrices with equally many columns, not {X.shape} and {Z.shape}."
        )
    # Expanding the square into a matrix product would lose digits far from the origin.
    exponent = np.zeros((len(X), len(Z)))
    for x_column, z_column in zip(X.T, Z.T.copy(), strict=True):
        exponent += np.subtract.outer(x_column, z_column) ** 2
    exponent *= -(nu**2) / 2
    return np.exp(exponent)


def fourier_features(x: Array, Omega: Array, nu: float) -> Array:
    r"""Return the features of an input, or of each row of a matrix of inputs.

    .. math:: \phi(x, \nu) = \sqrt{2/D}\,[\cos(\nu\Omega x);\ \sin(\nu\Omega x)]

    Examples
    --------
    >>> fourier_features(np.zeros(1), np.ones((1, 1)), nu=1.0).tolist()
    [1.0, 0.0]
    """
    phase = nu * (x @ Omega.T)
    waves = [np.cos(phase), np.sin(phase)]
    return np.concatenate(waves, axis=-1) / np.sqrt(len(Omega))


def width_derivative(w: Array, x: Array, Omega: Array, nu: float) -> float:
    r"""Return the derivative of the score with respect to the inverse width.

    .. math::

        \frac{\partial f}{\partial \nu} = \sqrt{2/D} \sum_j (\omega_j \cdot x)
        \bigl(w^s_j \cos(\nu\,\omega_j \cdot x) - w^c_j \sin(\nu\,\omega_j \cdot x)\bigr)
    """
    cos, sin = fourier_features(x, Omega, nu).reshape(2, -1)
    w_cos, w_sin = w.reshape(2, -1)
    return float((w_sin * cos - w_cos * sin) @ (Omega @ x))


def oks_step(
    w: Array, nu: float, x: Array, y: float, Omega: Array, eta: float, eta_nu: float
) -> tuple[Array, float]:
    r"""Return the weights and the inverse width after one round.

    If the margin is below 1, both descend the hinge loss from their old values:

    .. math::

        w' = w + \eta\, y\, \phi(x, \nu), \qquad
        \nu' = \nu + \eta_\nu\, y\, \partial f / \partial \nu

    Han and Liao's proof has one step size, :math:`\eta_\nu = \eta`. The hinge loss and the
    form of the phase are our reconstruction from that proof.

    Examples
    --------
    >>> w, nu = oks_step(np.array([0.0, 1.0]), 0.0, np.ones(1), 1, np.ones((1, 1)), 0.5, 0.1)
    >>> w.tolist(), nu
    ([0.5, 1.0], 0.1)
    """
    check_signs(y)
    phi = fourier_features(x, Omega, nu)
    if y * (w @ phi) >= 1:
        return w, nu
    slope = width_derivative(w, x, Omega, nu)
    return w + eta * y * phi, nu + eta_nu * y * slope


def hedge_shares(losses: Array, rate: float) -> Array:
    r"""Return Hedge's shares in each round. Each expert has a column of losses.

    .. math:: P_{t,i} \propto \exp(-\beta S_{t-1,i})

    Examples
    --------
    >>> hedge_shares(np.array([[0.0, 2.0], [0.0, 2.0]]), rate=np.log(2)).round(3).tolist()
    [[0.5, 0.5], [0.8, 0.2]]
    """
    totals = losses.cumsum(axis=0) - losses  # before each round
    behind = totals - totals.min(axis=1, keepdims=True)  # so that a leader's term is 1
    shares = np.exp(-rate * behind)
    return shares / shares.sum(axis=1, keepdims=True)


def hedge(scores: Array, y: Array) -> Array:
    r"""Return Hedge's combined score in each round, given a column of scores for each expert.

    Scores are clipped to [-1, 1]. An expert's share is proportional to :math:`e^{-\beta S}`,
    where :math:`S` is its total hinge loss so far and :math:`\beta = \sqrt{2 \ln N / T}`.
    """
    check_signs(y)
    T, N = scores.shape
    clipped = np.clip(scores, -1, 1)
    shares = hedge_shares(1 - y[:, None] * clipped, np.sqrt(2 * np.log(N) / T))
    return (shares * clipped).sum(axis=1)


def adahedge_mix(totals: Array, gap: float) -> tuple[Array, float]:
    r"""Return AdaHedge's shares, and the soft minimum of the experts' total losses.

    ``gap`` is the cumulative mixability gap :math:`\Gamma`, and the rate is
    :math:`\beta = \ln N / \Gamma`. With total losses :math:`S_i`, the shares are
    proportional to :math:`e^{-\beta S_i}`, and the soft minimum is
    :math:`-\ln(\sum_i e^{-\beta S_i} / N) / \beta`.
    """
    N = len(totals)
    least = totals.min()
    if gap == 0 or N == 1:  # the leaders share alike
        leaders = totals == least
        return leaders / leaders.sum(), least
    rate = np.log(N) / gap
    shares = np.exp(-rate * (totals - least))
    return shares / shares.sum(), least - np.log(shares.sum() / N) / rate


def adahedge_step(totals: Array, gap: float, losses: Array) -> tuple[Array, float]:
    """Return the totals and the cumulative mixability gap after a round.

    The latter grows by the mixture's loss minus the rise in the soft minimum.
    """
    shares, before = adahedge_mix(totals, gap)
    _, after = adahedge_mix(totals + losses, gap)
    excess = shares @ losses - (after - before)
    return totals + losses, gap + max(0.0, excess)


def adahedge(scores: Array, y: Array) -> Array:
    """Return AdaHedge's combined score in each round, given a column for each expert.

    Scores are clipped to [-1, 1], where the hinge loss is linear and at most 2.

    Examples
    --------
    >>> adahedge(np.array([[0.5, -0.5], [-0.5, 0.5]]), np.array([1, 1])).round(3).tolist()
    [0.0, -0.3]
    """
    check_signs(y)
    totals = np.zeros(scores.shape[1])
    gap = 0.0
    combined = np.empty(len(y))
    for t, clipped in enumerate(np.clip(scores, -1, 1)):
        shares, _ = adahedge_mix(totals, gap)
        combined[t] = shares @ clipped
        totals, gap = adahedge_step(totals, gap, 1 - y[t] * clipped)
    return combined


def kernel_error_bound(D: int, delta: float, n_pairs: int = 1) -> float:
    r"""Bound the error of :math:`\phi(x) \cdot \phi(x')` on all of some fixed pairs of points.

    By Hoeffding's inequality, with probability :math:`1 - \delta` no error exceeds

    .. math:: \sqrt{4 \ln(2\, n_\text{pairs} / \delta) / D}
    """
    return np.sqrt(4 * np.log(2 * n_pairs / delta) / D)


def weights_bound(norm_u: float, eta: float, n_active: float) -> float:
    r"""Bound the regret to weights u that use the learner's own widths, whatever those are.

    .. math:: \mathsf A \le \|u\|^2 / (2\eta) + \eta\, T_\text{active} / 2

    A round is active if its margin is below 1.
    """
    return norm_u**2 / (2 * eta) + eta * n_active / 2


def projection_sizes(X: Array, Omega: Array) -> Array:
    r"""Return how fast each example's features move with the inverse width.

    .. math:: b = \|\partial \phi / \partial \nu\| = \sqrt{2/D}\, \|\Omega x\|
    """
    return np.sqrt(np.mean((X @ Omega.T) ** 2, axis=-1))


def projection_bound(norm_x: Array | float, D: int, T: int, delta: float) -> Array | float:
    r"""Bound :func:`projection_sizes` for T inputs at once, all independent of Omega.

    With probability :math:`1 - \delta`, every

    .. math:: b_t \le \|x_t\| \bigl(1 + \sqrt{4 \ln(T/\delta) / D}\bigr)
    """
    return norm_x * (1 + np.sqrt(4 * np.log(T / delta) / D))


def gradient_bound(norm_w: Array | float, X: Array, Omega: Array) -> Array:
    r"""Bound the loss's derivative with respect to the inverse width, for each example.

    .. math:: |\partial \ell_t / \partial \nu| \le \|w_t\|\, b_t
    """
    return norm_w * projection_sizes(X, Omega)


def drift_bound(norm_u: float, X: Array, Omega: Array, nus: Array, nu: float) -> float:
    r"""Bound what weights u lose by using the widths ``nus`` instead of the fixed ``nu``.

    .. math:: \mathsf B \le \|u\| \sum_t b_t\, |\nu_t - \nu|

    Add :func:`weights_bound` for the regret to the fixed pair :math:`(u, \nu)`.
    """
    return norm_u * float(projection_sizes(X, Omega) @ np.abs(nus - nu))


def linearised_bound(nu_1: float, nu: float, eta_nu: float, gradients: Array) -> float:
    r"""Bound the width's linearised regret, where :math:`\ell'_t` are the ``gradients`` it used.

    .. math::

        \sum_t \ell'_t\, (\nu_t - \nu) \le
        \frac{(\nu_1 - \nu)^2}{2\eta_\nu} + \frac{\eta_\nu}{2} \sum_t \ell_t'^2
    """
    return (nu_1 - nu) ** 2 / (2 * eta_nu) + eta_nu * (gradients @ gradients) / 2


def curvature_bound(norm_w: Array, X: Array, Omega: Array, nus: Array, nu: float) -> float:
    r"""Bound what the lack of convexity adds to :func:`linearised_bound`.

    The sum of the two bounds :math:`\sum_t \ell_t(w_t, \nu_t) - \ell_t(w_t, \nu)`. This one is

    .. math::

        \frac12 \sum_t \|w_t\| \sqrt{\frac2D \sum_j (\omega_j \cdot x_t)^4}\; (\nu_t - \nu)^2
    """
    curvature = norm_w * np.sqrt(np.mean((X @ Omega.T) ** 4, axis=1))
    return curvature @ (nus - nu) ** 2 / 2


def hedge_bound(T: int, N: int) -> float:
    r"""Bound the regret of :func:`hedge` to the best of N experts: :math:`\sqrt{2T \ln N}`."""
    return np.sqrt(2 * T * np.log(N))


def adahedge_bound(T: int, N: int) -> float:
    r"""Bound the regret of :func:`adahedge` to the best expert: :math:`2\sqrt{T \ln N} + 4`."""
    return 2 * np.sqrt(T * np.log(N)) + 4


def grid_bound(norm_u: float, eta: float, T: int, N: int) -> float:
    """Bound the regret of AdaHedge over N fixed widths to weights u at any one of those widths.

    This is :func:`weights_bound` plus :func:`adahedge_bound`.
    """
    return weights_bound(norm_u, eta, T) + adahedge_bound(T, N)


def approximation_bound(norm_g: float, D: int) -> float:
    r"""Bound the expected error, at one point, of a kernel function's approximant.

    For :math:`g = \sum_i \alpha_i k(x_i, \cdot)` and :math:`u = \sum_i \alpha_i \phi(x_i)`,
    with the coefficients and the points independent of the frequencies,

    .. math:: \mathbb E\, |u \cdot \phi(x) - g(x)| \le \|g\|_{\mathcal H} \sqrt{2/D}
    """
    return norm_g * np.sqrt(2 / D)


def selection_bound(norm_g: float, T: int, N: int, D: int) -> float:
    r"""Bound the expected regret of AdaHedge over N fixed widths to a kernel function g.

    The function may use any one of the widths, and each expert's step is :math:`1/\sqrt T`.
    The stream must be independent of the frequencies.

    .. math::

        \mathbb E\,\mathrm{Reg}_T \le (\|g\|^2_{\mathcal H} + 1) \sqrt T / 2
        + 2 \sqrt{T \ln N} + 4 + T \|g\|_{\mathcal H} \sqrt{2/D}
    """
    learning = grid_bound(norm_g, 1 / np.sqrt(T), T, N)
    return learning + T * approximation_bound(norm_g, D)


def paper_bound_a(norm_u: float, eta: float, T: int, L2: float = 1.0) -> float:
    r"""Return the paper's bound on A, :math:`\|u\|^2/(2\eta) + \eta L_2^2 T/2`."""
    return norm_u**2 / (2 * eta) + eta * L2**2 * T / 2


def paper_bound_b(nu_star: float, eta: float, T: int, L1: float, nu_1: float = 0.0) -> float:
    r"""Return the paper's bound on B, :math:`(\nu_1 - \nu^*)^2/(2\eta) + \eta L_1^2 T/2`.

    The printed bound has no :math:`\nu_1`. Pass the true start to restore it.
    """
    return (nu_1 - nu_star) ** 2 / (2 * eta) + eta * L1**2 * T / 2


def paper_bound_c(epsilon: float, T: int, norm_1: float) -> float:
    r"""Return the paper's bound on C for the hinge loss, :math:`\varepsilon T \|\alpha\|_1`.

    It fails with at most :func:`paper_failure_probability`.
    """
    return epsilon * T * norm_1


def paper_failure_probability(epsilon: float, D: float, d: int, extent: float) -> float:
    r"""Return the paper's bound on the chance that the kernel is off by more than epsilon.

    .. math:: 2^8 (\text{extent} / \varepsilon)^2 \exp\bigl(-D \varepsilon^2 / (4(d + 2))\bigr)

    ``extent`` is the diameter of the data times the frequencies' root-mean-square length
    :math:`\nu\sqrt d`. A value above 1 promises nothing.
    """
    return 2**8 * (extent / epsilon) ** 2 * np.exp(-D * epsilon**2 / (4 * (d + 2)))


def paper_moment_bound(w_j: float, norm_x: float) -> float:
    r"""Return the paper's bound on :math:`\mathbb E\,|w_j\, \omega_j \cdot x|`.

    It is :math:`w_j^2 \|x\|^2 \sqrt{2/\pi}`. The true value has no squares.
    """
    return w_j**2 * norm_x**2 * np.sqrt(2 / np.pi)


def paper_gradient_bound(size: float, D: int, epsilon: float = 0.0) -> tuple[float, float]:
    r"""Return the paper's bound on the width's gradient, and the probability claimed for it.

    With ``size`` the largest :math:`\|w_t\|^2 \|x_t\|^2`, these are

    .. math::

        (1 + \varepsilon) \frac{2\,\text{size}}{\sqrt{\pi D}}, \qquad
        1 - \exp\Bigl(-\frac{2 \varepsilon^2\,\text{size}}{3} \sqrt{D / \pi}\Bigr)

    At :math:`\varepsilon = 0` the first is the paper's bound on the gradient's mean size.
    """
    bound = (1 + epsilon) * 2 * size / np.sqrt(np.pi * D)
    return bound, 1 - np.exp(-2 * epsilon**2 * size * np.sqrt(D / np.pi) / 3)
