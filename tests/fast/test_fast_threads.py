from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import ThreadpoolController, threadpool_limits

import oracle
from oracle.fast.threads import with_few_threads

X = np.random.default_rng(0).normal(size=(200, 30))
PROBLEM = oracle.Problem(X, X[:, 0], 0.1)


def threads(_=None):
    return {pool["num_threads"] for pool in ThreadpoolController().select(threading_layer="pthreads").info()}


def test_a_fit_has_one_thread_and_gives_the_rest_back():
    if not threads():
        pytest.skip("this BLAS has no thread pool of its own")
    with threadpool_limits(2):
        before = threads()
        assert with_few_threads(threads)(PROBLEM) == {1}
        with ThreadPoolExecutor(4) as executor:
            list(executor.map(oracle.solve, [PROBLEM] * 40))
        with pytest.raises(oracle.InputError):
            oracle.path(PROBLEM, [-1])
        assert threads() == before
