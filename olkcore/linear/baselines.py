"""PA's classical rivals, written to be read.

Each makes one pass over dense inputs ``X`` with labels ``y`` of ±1, starting from zero. It
returns the final weights, and the score that each example had before it was learnt. For an
intercept, pass :func:`~olkcore.linear.theory.with_ones` of the inputs.
"""

import numpy as np

from olkcore._base.checks import Array, check_signs

__all__ = ["adagrad", "arow", "confidence_weighted", "perceptron", "second_order_perceptron"]


def perceptron(X: Array, y: Array) -> tuple[Array, Array]:
    """Add each misclassified input to the weights, with its label as the sign.

    References
    ----------
    Rosenblatt (1958), Psychological Review 65.

    Examples
    --------
    >>> w, scores = perceptron(np.array([[1.0, 0.0], [1.0, 2.0]]), np.array([1, -1]))
    >>> w.tolist(), scores.tolist()
    ([0.0, -2.0], [0.0, 1.0])
    """
    check_signs(y)
    w = np.zeros(X.shape[1])
    scores = np.zeros(len(X))
    for t, x in enumerate(X):
        scores[t] = w @ x
        if y[t] * scores[t] <= 0:
            w += y[t] * x
    return w, scores


def second_order_perceptron(X: Array, y: Array, a: float = 1.0) -> tuple[Array, Array]:
    """Run the perceptron in coordinates that whiten the inputs it has misclassified.

    The weights are the ridge regression, with penalty ``a``, of those examples' labels. The
    paper also counts the current input when it whitens, which changes no score's sign.

    References
    ----------
    Cesa-Bianchi, Conconi and Gentile (2005), SIAM Journal on Computing 34.
    """
    check_signs(y)
    total = np.zeros(X.shape[1])
    scores = np.zeros(len(X))
    inverse = np.eye(X.shape[1]) / a
    for t, x in enumerate(X):
        direction = inverse @ x
        scores[t] = total @ direction
        if y[t] * scores[t] <= 0:
            total += y[t] * x
            inverse -= np.outer(direction, direction) / (1 + x @ direction)
    return inverse @ total, scores


def confidence_weighted(X: Array, y: Array, phi: float = 1.0) -> tuple[Array, Array]:
    """Keep a Gaussian over the weights, and make each margin ``phi`` standard deviations.

    This is CW in its exact convex form. To classify each example correctly with probability
    0.9, take ``phi = scipy.stats.norm.ppf(0.9)``.

    References
    ----------
    Crammer, Dredze and Pereira (2008), Advances in Neural Information Processing Systems 21.
    """
    check_signs(y)
    w = np.zeros(X.shape[1])
    scores = np.zeros(len(X))
    covariance = np.eye(X.shape[1])
    psi = 1 + phi**2 / 2
    zeta = 1 + phi**2
    for t, x in enumerate(X):
        scores[t] = w @ x
        direction = covariance @ x
        r = y[t] * scores[t]
        v = x @ direction
        if v > 1e-100 and r < phi * np.sqrt(v):  # wrong labels can shrink v to nothing
            alpha = (np.sqrt(r**2 * phi**4 / 4 + v * phi**2 * zeta) - r * psi) / (v * zeta)
            pushed = alpha * v * phi
            deviation = 2 * v / (pushed + np.sqrt(pushed**2 + 4 * v))
            w += alpha * y[t] * direction
            covariance -= alpha * phi / (deviation + pushed) * np.outer(direction, direction)
    return w, scores


def arow(X: Array, y: Array, r: float = 1.0) -> tuple[Array, Array]:
    """Keep a Gaussian over the weights, and treat each loss as a reading with noise ``r``.

    References
    ----------
    Crammer, Kulesza and Dredze (2009), Advances in Neural Information Processing Systems 22.
    """
    check_signs(y)
    w = np.zeros(X.shape[1])
    scores = np.zeros(len(X))
    covariance = np.eye(X.shape[1])
    for t, x in enumerate(X):
        scores[t] = w @ x
        if y[t] * scores[t] < 1:
            direction = covariance @ x
            gain = direction / (x @ direction + r)
            w += (y[t] - scores[t]) * gain
            covariance -= np.outer(gain, direction)
    return w, scores


def adagrad(X: Array, y: Array, eta: float = 1.0) -> tuple[Array, Array]:
    """Descend the hinge loss, each feature's step shrinking with its own past gradients.

    References
    ----------
    Duchi, Hazan and Singer (2011), Journal of Machine Learning Research 12.
    """
    check_signs(y)
    w = np.zeros(X.shape[1])
    scores = np.zeros(len(X))
    squares = np.zeros(X.shape[1])
    for t, x in enumerate(X):
        scores[t] = w @ x
        if y[t] * scores[t] < 1:
            squares += x**2
            w += eta * y[t] * x / (1e-8 + np.sqrt(squares))
    return w, scores
