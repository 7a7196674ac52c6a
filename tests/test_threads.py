"""`n_jobs` alone sets how many threads a fit uses, and the user's own setting comes back."""

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from fsrepro import FisherScore, load_dataset
from fsrepro.threads import one_native_thread


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def three_threads():
    with threadpool_limits(3, "blas"):
        yield


def test_a_fit_has_one_blas_thread_and_even_a_failed_one_gives_the_rest_back():
    class Failing(FisherScore):
        def _score(self, table, labels):
            raise RuntimeError(f"threads: {blas_threads()}")

    with pytest.raises(RuntimeError, match=r"threads: \{1\}"):
        Failing().fit(*load_dataset("wine"))
    assert blas_threads() == {3}


def test_the_limit_outlasts_the_first_of_two_overlapping_fits():
    first, second = one_native_thread(), one_native_thread()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    during = blas_threads()
    second.__exit__(None, None, None)
    assert (during, blas_threads()) == ({1}, {3})
