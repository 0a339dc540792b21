"""Late labels, against a plain loop and against river."""

import numpy as np
import pandas as pd
import pytest
from river import evaluate, metrics
from scipy import sparse
from sklearn.base import clone
from sklearn.linear_model import SGDClassifier

from olkcore import (
    OKSClassifier,
    OnlineKernelClassifier,
    PAClassifier,
    PAmClassifier,
    as_river,
    progressive_score,
)
from olkcore._base.training import start_training
from olkcore.stream.delay import Batch, play, with_delay

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4)).cumsum(axis=0) % 3 - 1.5
SIGNAL = X[:, 0] + X[:, 1] + 0.3 * RNG.normal(size=300)
TWO = np.where(SIGNAL > 0, "yes", "no")
THREE = np.where((np.arange(300) > 150) & (X[:, 2] > 0.5), "late", TWO)
WEIGHTS = RNG.integers(0, 4, 300).astype(float)
MODELS = [
    PAClassifier(average=True),
    PAmClassifier(class_weight={"yes": 2}),
    OKSClassifier(20, random_state=0),
    OnlineKernelClassifier(16, random_state=0),
    OnlineKernelClassifier(16, half_life=50, random_state=0),
]


def the_scores(y_true, pred_decision, sample_weight=None):
    return pred_decision


def plain_loop(model, X, y, delay, weights):
    model = clone(model).partial_fit(X[:1], y[:1], np.unique(y), sample_weight=[0])
    scores = []
    for t in range(len(y)):
        scores.append(model.decision_function(X[[t]])[0])
        if t >= delay:
            due = [t - delay]
            model.partial_fit(X[due], y[due], sample_weight=weights[due])
    return np.array(scores)


@pytest.mark.parametrize("delay", [0, 1, 7, 100, 299, 10**9])
@pytest.mark.parametrize("y", [TWO, THREE], ids=["two", "three"])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_scores_are_those_of_a_plain_loop(model, y, delay):
    expected = plain_loop(model, X, y, delay, np.ones(300))
    for rows in X, sparse.csr_array(X):
        scores = progressive_score(model, rows, y, metric=the_scores, delay=delay)
        np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_an_absent_row_does_not_count_towards_the_delay(model):
    kept = WEIGHTS > 0
    expected = plain_loop(model, X[kept], TWO[kept], 5, WEIGHTS[kept])
    scores = progressive_score(model, X, TWO, metric=the_scores, delay=5, sample_weight=WEIGHTS)
    np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("size", [1, 4, 11, 12, 300])
@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_the_size_of_a_batch_does_not_matter(model, size):
    whole = Batch(X, THREE, np.ones(300))
    batches = [whole[start : start + size] for start in range(0, 300, size)]
    training = start_training(clone(model), np.unique(THREE), afresh=False)
    scores = np.concatenate([play(training, rounds) for rounds in with_delay(batches, 11)])
    expected = progressive_score(model, X, THREE, metric=the_scores, delay=11)
    np.testing.assert_allclose(scores, expected, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("delay", [0, 1, 20])
@pytest.mark.parametrize("model", [PAClassifier(), MODELS[-1]], ids=repr)
def test_river_agrees_when_its_delay_is_one_more(model, delay):
    started = clone(model).fit(X[:20], TWO[:20])  # river skips a row that has no prediction
    ours = progressive_score(started, X[20:], TWO[20:], delay=delay)
    stream = [(dict(enumerate(row)), label) for row, label in zip(X[20:], TWO[20:], strict=True)]
    theirs = evaluate.progressive_val_score(
        stream, as_river(started), metrics.Accuracy(), delay=delay + 1
    )
    assert ours == pytest.approx(theirs.get())


@pytest.mark.filterwarnings("error")
def test_scikit_learn_waits_as_long():
    frame = pd.DataFrame(X, columns=list("abcd"))
    options = {"metric": the_scores, "delay": 9, "sample_weight": WEIGHTS > 0}
    ours = PAClassifier(C=0.1, fit_intercept=False)
    theirs = SGDClassifier(penalty=None, learning_rate="pa1", eta0=0.1, fit_intercept=False)
    np.testing.assert_allclose(
        progressive_score(theirs, frame, THREE, **options),
        progressive_score(ours, frame, THREE, **options),
    )


@pytest.mark.parametrize("delay", [-1, 1.5, None, "3", True])
def test_a_bad_delay_is_named(delay):
    with pytest.raises(ValueError, match="delay must be an integer >= 0"):
        progressive_score(PAClassifier(), X, TWO, delay=delay)
