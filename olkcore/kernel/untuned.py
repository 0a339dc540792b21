"""A kernel classifier with nothing to tune."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from olkcore._base.checks import Array, check_number
from olkcore._base.estimator import Saved
from olkcore._base.inputs import Rows, dense, generator
from olkcore._base.labels import class_codes, n_problems
from olkcore._base.memory import require_memory
from olkcore._base.online import OnlineClassifier, State
from olkcore.kernel._untuned import storage, vote
from olkcore.kernel._untuned.learner import Learner, spread_classes
from olkcore.kernel._untuned.sample import Block
from olkcore.kernel._untuned.sizes import Sizes

#: The labels of this many rows, at most, are remembered for ``label_delay``.
LONGEST_DELAY = 10**6


class OnlineKernelClassifier(OnlineClassifier):
    r"""A classifier that takes raw columns, in one pass, with nothing to tune.

    Columns may have any units, heavy tails, constant values and gaps: NaN means missing.
    Two *kernel experts* estimate each class's probability by ridge regression on *landmarks*
    :math:`l_j`, which are rows of the stream:

    .. math::

        f(x) = w \cdot \phi(x), \qquad \phi(x) = [1, k(x, l_1), \dots, k(x, l_D)],

        w = \Big(\lambda K + \sum_t c_t \phi_t \phi_t^\top\Big)^{-1} \sum_t c_t y_t \phi_t.

    Here :math:`y_t` is 1 for the class and 0 for the rest, :math:`c_t` is the row's weight and
    :math:`K` is the landmarks' Gram matrix. One expert's Gaussian kernel is wide, and treats the
    columns alike. The other's has a learnt width for each column, and so ignores noise. The third
    expert is a *forest* of 128 boosted trees, whose leaves keep running sums as well. A logistic
    regression on the experts' past predictions gives the probabilities.

    The widths, :math:`\lambda`, the landmarks and the trees' cuts are chosen on a random sample of
    the stream, which favours hard rows and rare classes. The widths change only for a lower
    leave-one-out error. Once the stream has outgrown the sample, an expert gives way only to one
    that predicts held-out rows better.

    Parameters
    ----------
    n_components : int, default=512
        The most landmarks :math:`D` of an expert; it has about one for every 16 rows until then,
        and 128 from the start. The sample holds :math:`8D` rows, rounded up to a power of two and
        at least 512. Time a row grows as :math:`D^2`.
    half_life : float, optional
        For a drifting stream: a row's weight halves with every ``half_life`` later rows. The
        previous row's label then joins the vote, and counts as far as it has proved useful.
        The model is solved and reviewed more often, which is a few times slower. By default
        nothing is forgotten.
    label_delay : int or None, default=0
        How many later rows are predicted before a row's label arrives, up to a million. The last
        label's vote is then earned at that distance. None gives it no vote, which suits a delay
        that varies, or a model that will predict many rows without learning. It matters only
        with ``half_life``.
    class_weight : dict, optional
        A weight for each label's rows, which multiplies ``sample_weight``. Only the ratios
        of weights matter.
    random_state : int, RandomState, Generator or None, default=None
        Seeds the sample and the trees.

    Attributes
    ----------
    gamma_ : float
        The learnt width, as scikit-learn's kernel coefficient. With :math:`z` the :math:`d`
        columns once squashed and standardised, and :math:`a` their importances, the second
        expert's kernel is :math:`\exp(-\gamma d \sum_i a_i (z_i - z'_i)^2)`. The default of
        ``SVC`` on standardised columns is :math:`\gamma = 1/d`.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's relevance: its share of that kernel's squared distances. They sum to 1.
        Trust which columns lead, and not their order or the small values: another seed moves
        them (see :doc:`benchmarks`). Of several columns that say the same thing, one may take all
        the credit, and the trees may use a column that the kernel ignores.
    classes_ : ndarray of shape (n_classes,)
    n_features_in_ : int
    feature_names_in_ : ndarray of str
        Only when the columns of ``X`` had names.

    Notes
    -----
    Rows are learnt in blocks, at fixed places in the stream. The latest rows wait for their
    block to fill: under an eighth of all rows (a fifth before row 512), by default fewer than
    2,048, and never much of one class. On a long stream, rows that were predicted with confidence
    are thinned out at random, and those that remain weigh more. Rows that are sorted by label cost
    more time, and some accuracy.

    **The model, and any file that it is saved to, contains rows of the training data**: the
    sample, the landmarks and those that wait. Sparse rows are stored dense. For many thousands
    of sparse columns, as in text, use :class:`~olkcore.PAClassifier`.

    References
    ----------
    Williams and Seeger (2001), Using the Nyström method to speed up kernel machines, NIPS 13.

    Friedman (2001), Greedy function approximation: a gradient boosting machine, Annals of
    Statistics 29(5).

    Duffield, Lund and Thorup (2007), Priority sampling for estimation of arbitrary subset
    sums, Journal of the ACM 54(6).

    Radhakrishnan, Beaglehole, Pandit and Belkin (2024), Mechanism for feature learning in
    neural networks and backpropagation-free machine learning models, Science 383.

    Examples
    --------
    Two rings in the first two columns, and three columns of noise in much larger units.

    >>> from sklearn.datasets import make_circles
    >>> X, y = make_circles(600, noise=0.1, factor=0.4, random_state=0)
    >>> X = np.hstack([X, np.random.default_rng(0).normal(0, 1000, (600, 3))])
    >>> model = OnlineKernelClassifier(random_state=0).fit(X[:400], y[:400])
    >>> model.score(X[400:], y[400:]) > 0.95
    True
    >>> (model.feature_importances_ > 0.1).tolist()
    [True, True, False, False, False]
    """

    _structural = ("n_components",)
    _allow_nan = True

    def __init__(
        self,
        n_components: int = 512,
        *,
        half_life: float | None = None,
        label_delay: int | None = 0,
        class_weight: Any = None,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.half_life = half_life
        self.label_delay = label_delay
        self.class_weight = class_weight
        self.random_state = random_state

    @property
    def gamma_(self) -> float:
        check_is_fitted(self)
        return float(self._state["relevance"].sum() / (2 * self.n_features_in_))

    @property
    def feature_importances_(self) -> Array:
        check_is_fitted(self)
        d = self.n_features_in_
        kernels = storage.unpack(self._state).kernels
        parts = np.bincount(kernels.columns.owners, kernels.relevance)
        return parts / parts.sum() if parts.any() else np.full(d, 1 / d)

    def predict_proba(self, X: Any) -> Array:
        """Return each row's probability of each class, in the order of ``classes_``."""
        scores = self.decision_function(X)
        if scores.ndim == 1:
            scores = np.column_stack([np.zeros_like(scores), scores])[:, : len(self.classes_)]
        return softmax(scores, axis=1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.poor_score = False  # it solves for its weights, so one pass is enough
        return tags

    def _check_parameters(self) -> None:
        check_number("n_components", self.n_components, 1, integer=True)
        if self.half_life is not None:
            check_number("half_life", self.half_life, 1)
        if self.label_delay is not None:
            check_number("label_delay", self.label_delay, 0, LONGEST_DELAY, integer=True)

    def _sizes(self) -> Sizes:
        return Sizes(int(self.n_components), self.half_life)

    def _new_state(self, n_features: int, n_problems: int) -> State:
        n_classes = max(2, n_problems)
        size = self._sizes().largest_block
        require_memory(
            8 * size * (16 * n_features + 120 * n_classes + 4 * int(self.n_components)),
            f"Learning {n_features:,} columns and {n_classes:,} classes with "
            f"n_components={self.n_components}",
            "Lower n_components, or reduce the columns first, by hashing or with TruncatedSVD. "
            "On wide sparse data, a linear model such as PAClassifier is often enough.",
        )
        rng = generator(self.random_state)
        return storage.pack(Learner.blank(n_features, n_classes)) | {
            "seed": np.array(int.from_bytes(rng.bytes(7), "little")),
            "n_rows": np.array(0),
            "n_waiting": np.array(0),
            "previous": np.array([-1]),  # the labels of the last rows that are not waiting
            "waiting_rows": np.zeros((size, n_features)),
            "waiting_labels": np.zeros(size, dtype=np.int64),
            "waiting_weights": np.zeros(size),
            "waiting_opinions": np.zeros((size, n_classes, vote.N_VOTERS)),
        }

    def _restore(self, saved: Saved) -> None:
        super()._restore(saved)
        if "forest_cuts" not in self._state:
            self._state = storage.add_forest(self._state)

    def _check_state(self) -> None:
        blank = type(self)(
            self._structure["n_components"],
            half_life=self.half_life,
            label_delay=self.label_delay,
            random_state=0,
        )
        blank._check_parameters()
        expected = blank._new_state(self.n_features_in_, n_problems(len(self.classes_)))
        storage.check(self._state, expected, Sizes(int(blank.n_components)))

    def _mirror(self, state: State) -> State:
        return _move_classes(state, np.array([1, 0]), 2)

    def _with_classes(self, classes: Array) -> State:
        if len(classes) == 2:
            return super()._with_classes(classes)
        places = class_codes(classes, self.classes_)
        if len(places) == 1:  # a lone class has an unused partner
            places = np.append(places, (places[0] + 1) % len(classes))
        return _move_classes(self._state, places, len(classes))

    def _learn(self, X: Rows, signs: Array, weights: Array, scores: Array, revisit: bool) -> None:
        labels = signs.argmax(axis=1) if signs.shape[1] > 1 else (signs[:, 0] > 0).astype(np.int64)
        start = 0
        while start < len(labels):
            n_rows = int(self._state["n_rows"])
            size = self._sizes().block(n_rows)
            room = size - n_rows % size
            part = slice(start, start + room)
            if n_urgent := self._until_urgent(labels[part], weights[part]):
                part = slice(start, start + n_urgent)
                room = int(np.count_nonzero(weights[part]))
            scores[part] = self._take(dense(X[part]), labels[part], weights[part], room)
            start = part.stop

    def _until_urgent(self, labels: Array, weights: Array) -> int:
        """Count the rows until much of some class would be waiting, or return 0 if none would.

        The block ends early there. Otherwise the last class of a sorted file might never be learnt.
        """
        state = self._state
        n_waiting = int(self._state["n_waiting"])
        labels = np.append(state["waiting_labels"][:n_waiting], labels)
        weights = np.append(state["waiting_weights"][:n_waiting], weights)
        enough = state["sample_totals"] / 2
        ends = []
        for label in np.flatnonzero(np.bincount(labels, weights, len(enough)) > enough):
            rows = np.flatnonzero((labels == label) & (weights > 0))
            ends += rows[3:][np.cumsum(weights[rows])[3:] > enough[label]][:1].tolist()
        return max(1, min(ends) + 1 - n_waiting) if ends else 0

    def _take(self, X: Array, labels: Array, weights: Array, room: int) -> Array:
        """Score rows and add them to the block, learning it if they fill its remaining ``room``.

        The state is replaced in one assignment. Until then only unused space is written to.
        """
        state = self._state
        live = weights > 0
        learner = storage.unpack(state)
        start = int(state["n_waiting"])
        n_live = int(live.sum())
        stop = start + n_live
        n_rows = int(state["n_rows"]) + n_live
        for key, array in ("rows", X), ("labels", labels), ("weights", weights):
            state[f"waiting_{key}"][start:stop] = array[live]
        places = start + np.cumsum(live) - live  # how many rows wait when each one comes
        opinions = learner.consult(X)
        opinions[..., vote.PREVIOUS] = self._previous(places)
        scores = _combine(opinions, learner)
        if self.label_delay:  # the record must show the label that would have been at hand
            opinions[..., vote.PREVIOUS] = self._previous(places - self.label_delay)
        state["waiting_opinions"][start:stop] = opinions[live]
        if n_live < room:
            self._state = state | {"n_rows": np.array(n_rows), "n_waiting": np.array(stop)}
            return scores

        fading = 0.5 ** (np.arange(stop, -1, -1) / float(self.half_life or np.inf))
        block = Block(
            state["waiting_rows"][:stop],
            state["waiting_labels"][:stop],
            state["waiting_weights"][:stop] * fading[1:],
            np.arange(n_rows - stop, n_rows) + 1,
            state["waiting_opinions"][:stop],
        )
        updated = learner.learn(block, fading[0], self._sizes(), int(state["seed"]))
        previous = np.append(state["previous"], block.labels)[-1 - (self.label_delay or 0) :]
        counts = {"n_rows": np.array(n_rows), "n_waiting": np.array(0), "previous": previous}
        self._state = state | storage.pack(updated) | counts
        return scores

    def _previous(self, places: Array) -> Array:
        """Return the vote of the label before each place in the block: 1 for its class, else 0."""
        state = self._state
        n_classes = len(state["sample_totals"])
        if self.half_life is None or self.label_delay is None:
            return np.zeros((len(places), n_classes))
        history = np.concatenate([[-1], state["previous"], state["waiting_labels"]])
        labels = history[np.maximum(len(state["previous"]) + places, 0)]
        return labels[:, None] == np.arange(n_classes)

    def _scores(self, X: Rows) -> Array:
        learner = storage.unpack(self._state)
        previous = self._previous(self._state["n_waiting"].reshape(1))
        scores = []
        for start in range(0, X.shape[0], 1024):
            opinions = learner.consult(dense(X[start : start + 1024]))
            opinions[..., vote.PREVIOUS] = previous
            scores.append(_combine(opinions, learner))
        return np.concatenate(scores)


def _combine(opinions: Array, learner: Learner) -> Array:
    """Return a score for each class, or the log-odds of the second of two."""
    logits = vote.logits(opinions, learner.votes)
    return logits if logits.shape[1] > 2 else logits[:, 1:] - logits[:, :1]


def _move_classes(state: State, places: Array, n_classes: int) -> State:
    moved = storage.pack(storage.unpack(state).with_classes(places, n_classes))
    moved["waiting_labels"] = places[state["waiting_labels"]]
    moved["waiting_opinions"] = spread_classes(places, n_classes, state["waiting_opinions"], 1)
    moved["previous"] = np.append(places, -1)[state["previous"]]
    return state | moved
