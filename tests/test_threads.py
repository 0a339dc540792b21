"""Learning keeps BLAS on one thread, and leaves the user's setting as it was."""

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from olkcore import OnlineKernelClassifier, suspect_scores
from olkcore._base.threads import OneThread
from olkcore.datasets import make_gaussians
from olkcore.kernel._untuned import expert


def most_threads():
    """Other tests load a solver whose own BLAS is built for one thread."""
    return max(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


@pytest.fixture(autouse=True)
def three_threads():
    with threadpool_limits(3, user_api="blas"):
        yield


@pytest.mark.parametrize("learn", [OnlineKernelClassifier().fit, suspect_scores])
def test_the_experts_are_solved_on_one_thread(learn, monkeypatch):
    seen = set()
    factor = expert._factor
    monkeypatch.setattr(
        expert, "_factor", lambda normal: seen.add(most_threads()) or factor(normal)
    )
    learn(*make_gaussians(40, random_state=0))
    assert seen == {1}
    assert most_threads() == 3


def test_the_limit_lasts_until_the_last_caller_has_left():
    limit = OneThread()
    limit.__enter__()
    with limit:
        limit.__exit__()  # as when the first of two threads is the first to finish
        assert most_threads() == 1
    assert most_threads() == 3


def test_an_error_lifts_the_limit():
    with pytest.raises(np.linalg.LinAlgError), OneThread():
        np.linalg.inv(np.zeros((2, 2)))
    assert most_threads() == 3
