"""Real data sets that come inside installed packages, and toy problems. Nothing is downloaded."""

from typing import Any

import numpy as np

from olkcore._base.checks import Array, check_choice, check_number, seed_error
from olkcore._base.extras import import_extra

#: The options that scikit-learn's loader of each set is given.
_FROM_SKLEARN: dict[str, dict[str, Any]] = {
    "breast_cancer": {},
    "diabetes": {"scaled": False},
    "digits": {},
    "wine": {},
}
_FROM_RIVER = {
    "bananas": "Bananas",
    "phishing": "Phishing",
    "segments": "ImageSegments",
    "shuttle": "Shuttle",
}

#: What :func:`load_dataset` knows. ``diabetes`` is a regression problem; ``bananas`` is synthetic.
NAMES = tuple(sorted(_FROM_SKLEARN | _FROM_RIVER))


def load_dataset(name: str, *, as_frame: bool = False) -> tuple[Any, Any]:
    """Return ``X, y`` for a bundled data set, unscaled and in its stored order.

    Parameters
    ----------
    name : str
        scikit-learn carries ``"breast_cancer"``, ``"diabetes"``, ``"digits"`` and ``"wine"``.
        The ``river`` extra brings ``"bananas"``, ``"phishing"``, ``"segments"`` and ``"shuttle"``.
    as_frame : bool
        Return a DataFrame and a Series instead of arrays.

    Examples
    --------
    >>> X, y = load_dataset("breast_cancer")
    >>> X.shape
    (569, 30)
    """
    check_choice("name", name, NAMES)
    if name in _FROM_SKLEARN:
        from sklearn import datasets  # here, so that the toy problems need only NumPy

        load = getattr(datasets, f"load_{name}")
        return load(return_X_y=True, as_frame=as_frame, **_FROM_SKLEARN[name])
    import pandas as pd

    stream = getattr(import_extra("river.datasets", "river"), _FROM_RIVER[name])()
    rows, labels = zip(*stream, strict=True)
    X = pd.DataFrame(list(rows), dtype=float)
    y = pd.Series(labels, name="target")
    if y.dtype == bool:
        y = y.astype(int)
    if as_frame:
        return X, y
    return np.ascontiguousarray(X), np.array(y.tolist())


def make_gaussians(
    n_samples: int,
    *,
    n_features: int = 2,
    distance: float = 3.0,
    correlation: float = 0.0,
    positive: float = 0.5,
    random_state: Any = None,
) -> tuple[Array, Array]:
    """Draw two Gaussian classes, labelled ±1, whose means differ along the first axis.

    Every feature has variance 1 within a class, every pair has the given ``correlation``,
    the means are ``distance`` apart, and a row is positive with probability ``positive``.

    Examples
    --------
    >>> X, y = make_gaussians(100, random_state=0)
    >>> X.shape, sorted(set(y.tolist()))
    ((100, 2), [-1, 1])
    """
    check_number("correlation", correlation, 0, 1)
    check_number("positive", positive, 0, 1)
    rng = _generator(random_state)
    y = np.where(rng.random(n_samples) < positive, 1, -1)
    X = np.sqrt(1 - correlation) * rng.standard_normal((n_samples, n_features))
    X += np.sqrt(correlation) * rng.standard_normal((n_samples, 1))
    X[:, 0] += y * distance / 2
    return X, y


def make_spirals(n_samples: int, *, random_state: Any = None) -> tuple[Array, Array]:
    """Draw noisy points on two arms, labelled ±1, that curl around each other in the plane.

    Examples
    --------
    >>> X, y = make_spirals(100, random_state=0)
    >>> X.shape, sorted(set(y.tolist()))
    ((100, 2), [-1, 1])
    """
    rng = _generator(random_state)
    y = np.where(rng.random(n_samples) < 0.5, 1, -1)
    radius = np.sqrt(rng.uniform(0.1, 5, n_samples))
    arm = radius * np.array([np.cos(2.8 * radius), np.sin(2.8 * radius)])
    return (y * arm).T + 0.22 * rng.standard_normal((n_samples, 2)), y


def flip_labels(y: Any, rate: float, *, random_state: Any = None) -> tuple[Array, Array]:
    """Give a share ``rate`` of the rows another class. Return the labels and a mask of those rows.

    Examples
    --------
    >>> noisy, flipped = flip_labels([1, 1, -1, -1], 0.25, random_state=0)
    >>> int(flipped.sum()), int((noisy != [1, 1, -1, -1]).sum())
    (1, 1)
    """
    check_number("rate", rate, 0, 1)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise ValueError(f"Flipping needs two classes, but y has only {classes.tolist()}.")
    rng = _generator(random_state)
    flipped = rng.permutation(len(codes)) < round(rate * len(codes))
    codes[flipped] += rng.integers(1, len(classes), flipped.sum())
    return classes[codes % len(classes)], flipped


def _generator(random_state: Any) -> "np.random.Generator":
    """Read a seed as NumPy does, and accept those that only scikit-learn would."""
    if random_state is np.random:
        random_state = np.random.get_bit_generator()
    elif isinstance(random_state, np.random.RandomState):  # NumPy takes one only from version 2.2
        random_state = random_state._bit_generator
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError):
        raise seed_error(random_state) from None
