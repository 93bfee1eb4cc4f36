import dask.array as da
import numpy as np
import pytest
from distributed import Client, LocalCluster
from scipy import sparse

import oracle

rng = np.random.default_rng(0)
X = (rng.normal(size=(1500, 200)) + np.linspace(0, 50, 200)).astype(np.float32)
y = 1.0 * (X[:, :3] @ [1, -1, 0.5] + rng.normal(size=1500) > 0)
OPTIONS = {"family": "binomial", "standardize": True, "weights": rng.integers(4, size=1500)}


def assert_same_verdicts(stored):
    in_memory, problem = (oracle.Problem(matrix, y, 0.05, **OPTIONS) for matrix in (X, stored))
    solution = oracle.solve(in_memory)
    assert oracle.lambda_max(problem) == pytest.approx(oracle.lambda_max(in_memory), rel=1e-11)
    assert oracle.check(problem, solution.coef, solution.intercept)
    for wrong in (solution.coef * 0.9, solution.coef * (np.arange(200) > 0), solution.coef + 1e-5):
        ours, theirs = (oracle.check(p, wrong, solution.intercept) for p in (problem, in_memory))
        assert ours.status == "fail"
        assert ours.excess[0] == pytest.approx(theirs.excess[0], rel=1e-3)


@pytest.mark.parametrize("order", "CF")
def test_a_memmap_is_judged_in_place(tmp_path, order):
    np.save(tmp_path / "X.npy", np.asarray(X, order=order))
    stored = np.load(tmp_path / "X.npy", mmap_mode="r")
    assert_same_verdicts(stored)


def test_a_dask_array_on_a_local_cluster():
    settings = {
        "n_workers": 1,
        "processes": False,
        "protocol": "tcp",
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with LocalCluster(**settings) as cluster, Client(cluster):
        assert_same_verdicts(da.from_array(X, chunks=(800, 150)))


def test_a_missing_value_in_a_dask_array_is_located():
    spoilt = X.copy()
    spoilt[900, 160] = np.nan
    with pytest.raises(oracle.InputError, match=r"X\[900, 160\] is nan"):
        oracle.Problem(da.from_array(spoilt, chunks=(800, 150)), y, 0.1)


def test_a_sparse_matrix_too_large_to_densify():
    n = 200_000
    wide = sparse.csr_array(
        (rng.normal(size=3 * n), (np.arange(3 * n) // 3, rng.integers(n, size=3 * n))), shape=(n, n)
    )
    problem = oracle.Problem(wide, wide[:, :5] @ np.full(5, 20.0) + rng.normal(size=n), 1.0, standardize=True)
    problem = problem.replace(lam=oracle.lambda_max(problem) / 2)
    solution = oracle.solve(problem)
    assert oracle.check(problem, solution.coef, solution.intercept)
    assert oracle.check(problem, solution.coef / 2, solution.intercept).status == "fail"
