"""Hard traits at sizes where Arb is slow or out of reach, so that a needless detour shows as `undecided`."""

import dask.array as da
import numpy as np
import pytest
from scipy import sparse

import oracle
from oracle.judge import attempts, points
from oracle.judge.kernel.block import Block


@pytest.fixture
def without_arb(monkeypatch):
    monkeypatch.setattr(points, "PRECISE_ENTRIES", -1)


def data(n, p):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, p))
    return X, X[:, :3] @ [1, -1, 0.5] + rng.normal(size=n), rng


def assert_decided(problem, tol=1e-8):
    solution = oracle.solve(problem)
    assert oracle.check(problem, solution.coef, solution.intercept, tol).status == "pass"
    assert oracle.check(problem, solution.coef * 0.99, solution.intercept, tol).status == "fail"


def test_small_columns_are_screened_beside_huge_ones(without_arb, monkeypatch):
    X, y, rng = data(100, 1500)
    monkeypatch.setattr(attempts, "RETRIES", 2)
    assert_decided(oracle.Problem((X + 1e6) * 10.0 ** rng.integers(-8, 9, 1500), y, 0.2, standardize=True))


def test_wide_ridge_in_double_precision(without_arb):
    X, y, _ = data(30, 5000)
    assert_decided(oracle.Problem(X, y, 50, alpha=0), tol=1e-10)


def test_a_tight_tolerance_needs_no_polish():
    X, y, _ = data(20, 2000)  # Too many columns for a linear system in Arb.
    assert_decided(oracle.Problem(X, y, 50, alpha=0), tol=1e-20)


@pytest.mark.parametrize("store", [np.asarray, sparse.csr_array, sparse.csc_array, da.from_array])
@pytest.mark.parametrize("noise_columns", [0, 60])
def test_huge_means_however_x_is_stored(store, noise_columns, without_arb):
    X, y, rng = data(2000, 4 + noise_columns)
    X[:, :2] += 1e7
    X[:, 3] = 5 * (rng.random(2000) < 0.99)  # Looks constant, but is not stored in full.
    assert_decided(oracle.Problem(store(X), y + X[:, 3], 0.1, weights=rng.integers(3, size=2000)))


def test_huge_means_in_a_cox_model(without_arb):
    X, y, _ = data(300, 5)
    assert_decided(oracle.Problem(X + 1e7, np.c_[y, np.ones(300)], 0.01, family="cox"))


@pytest.mark.parametrize(("family", "tol"), [("gaussian", 1e-8), ("poisson", 1e-16)])
def test_interpolation_needs_no_dual_point(family, tol, monkeypatch):
    X, y, _ = data(15, 300)
    monkeypatch.setattr(attempts, "certificate", None)
    assert_decided(oracle.Problem(X, np.exp(y), 0, family=family), tol)


def test_a_penalty_far_below_the_polished_points_error():
    X, y, _ = data(20, 3)
    assert_decided(oracle.Problem(X, y, 1e-300, alpha=0.5))


@pytest.mark.parametrize("family", ["gaussian", "binomial", "multinomial"])
def test_prove_takes_large_hessians_in_double_precision(family, monkeypatch):
    X, y, _ = data(60, 20)
    problem = oracle.Problem(X, y if family == "gaussian" else y > 0, 0.01, 0.5, family)
    with monkeypatch.context() as patch:
        patch.setattr("oracle.judge.kernel.uniqueness.FEW", np.inf)
        in_arb = oracle.prove(problem)
    arithmetics, curvature = set(), Block.curvature
    monkeypatch.setattr(Block, "curvature", lambda block, *args: arithmetics.add(block.ar) or curvature(block, *args))
    proof = oracle.prove(problem)
    assert arithmetics == {attempts.BALLS}
    assert (proof.lower.tolist(), proof.upper.tolist()) == (in_arb.lower.tolist(), in_arb.upper.tolist())
