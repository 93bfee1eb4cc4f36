"""What callers of solve, path and lambda_max may rely on, beyond a low objective."""

import tracemalloc

import numpy as np
import pytest
from fast_problems import random_problem
from scipy import sparse

import oracle
from oracle.core.design import Design
from oracle.core.families import FAMILIES
from oracle.fast import descend, fits, null_fit

X = np.array([[1.0, 2], [2, 1], [3, 4], [4, 3], [5, 7], [6, 4]])
Y = np.array([1.0, 3, 2, 6, 5, 9])


def regression(n=200, p=400):
    rng = np.random.default_rng(1)
    X = rng.normal(size=(n, p))
    return oracle.Problem(X, X[:, :5].sum(axis=1) + rng.normal(size=n), 0.3)


@pytest.mark.parametrize("family", ["gaussian", "binomial", "poisson"])
def test_coefficients_are_near_machine_precision(family):
    problem = random_problem(4, hard=False, family=family, shape=(80, 8))
    problem = oracle.Problem(problem.X, problem.y, 0.01, 0.5, family)
    enclosure = oracle.prove(problem)
    assert oracle.solve(problem).coef == pytest.approx(enclosure.lower, abs=1e-13)


def test_huge_means_cost_no_digits():
    plain = oracle.solve(oracle.Problem(X, Y, 0.1))
    assert oracle.solve(oracle.Problem(X + 1e6, Y + 1e9, 0.1)).coef == pytest.approx(plain.coef, rel=1e-13)


def test_duplicate_columns_share_a_coefficient_under_any_ridge():
    coef = oracle.solve(oracle.Problem(X[:, [0, 1, 0]], Y, 0.1, alpha=0.99)).coef
    assert coef[0] == pytest.approx(coef[2], rel=1e-11)
    assert coef[0] > 0


def test_dependent_columns_without_a_penalty_get_modest_coefficients():
    fit = oracle.solve(oracle.Problem(np.column_stack([X, X.sum(axis=1), np.ones(6), np.zeros(6)]), Y, 0.0))
    assert fit.objective == pytest.approx(oracle.solve(oracle.Problem(X, Y, 0.0)).objective, rel=1e-12)
    assert np.abs(fit.coef).max() < 10


def test_an_exact_fit_to_wide_data_uses_no_more_columns_than_rows():
    fit = oracle.solve(regression(50, 500).replace(lam=0))
    assert fit.objective < 1e-28
    assert np.count_nonzero(fit.coef) <= 50


def test_coefficients_lie_exactly_on_their_bounds():
    problem = oracle.Problem(X, np.c_[Y, 2 * Y], 0.01, family="mgaussian", upper=0.1, response_scale=[0.3, 7.0])
    assert (oracle.solve(problem).coef == 0.1).all()


def test_lambda_max_honours_bounds_and_ridge():
    problem = oracle.Problem(X, Y, 1.0)
    assert oracle.lambda_max(problem) == pytest.approx(25 / 6, rel=1e-15)
    assert oracle.lambda_max(problem.replace(upper=0)) == 0
    assert oracle.lambda_max(problem.replace(alpha=0)) == np.inf
    assert oracle.lambda_max(problem.replace(alpha=0, y=np.full(6, 0.1))) == 0
    assert oracle.lambda_max(problem.replace(penalty_factor=0)) == 0


def test_bounds_that_exclude_zero_make_the_nearest_bound_the_null_fit():
    problem = oracle.Problem(X[:, :1], Y, 1.0, alpha=0, lower=0.5)
    assert null_fit(problem).coef == [0.5]
    assert oracle.lambda_max(problem) == pytest.approx((25 / 6 - 0.5 * X[:, 0].var()) / 0.5)


def test_multinomial_rows_that_nothing_pins_down_sum_to_zero():
    fit = oracle.solve(oracle.Problem(X, [0, 1, 2, 0, 1, 2], 0.05, family="multinomial", penalty_factor=[0, 1]))
    assert fit.coef[0].any()
    assert [fit.intercept.sum(), fit.coef[0].sum()] == pytest.approx([0, 0], abs=1e-14)


@pytest.mark.parametrize(
    ("y", "options"),
    [
        ([0, 0, 0, 1, 1, 1], {"family": "binomial", "lam": 0}),
        ([0, 0, 0, 1, 1, 1], {"family": "probit", "penalty_factor": [0, 1]}),
        ([0, 0, 0, 0.5, 1, 1], {"family": "binomial", "penalty_factor": [0, 1]}),  # One row lies on the boundary.
        ([1] * 6, {"family": "binomial"}),
        ([0] * 6, {"family": "poisson"}),
        ([0, 0, 0, 0, 0, 3], {"family": "tweedie", "penalty_factor": [0, 1]}),
        ([0, 0, 1, 2, 1, 2], {"family": "multinomial", "penalty_factor": [0, 1]}),
        (np.c_[X[:, 0], np.ones(6)], {"family": "cox", "penalty_factor": [0, 1]}),
    ],
)
def test_a_problem_without_a_minimiser_is_never_solved(y, options):
    problem = oracle.Problem(X, y, **{"lam": 0.1} | options)
    with pytest.raises(oracle.NoMinimiser):
        oracle.solve(problem)
    with pytest.raises(oracle.NoMinimiser):
        oracle.path(problem, problem.lam * np.geomspace(1, 0.1, 10))


def test_an_ordinary_fit_does_not_pay_for_the_question_of_existence(monkeypatch):
    monkeypatch.setattr(fits, "require_minimiser", lambda problem: pytest.fail("it was asked"))
    assert oracle.solve(oracle.Problem(X, [0, 1, 0, 1, 1, 0], 0.0, family="binomial")).converged


def test_running_out_of_iterations_is_never_silent(monkeypatch):
    monkeypatch.setattr(fits, "USUAL_ITERATIONS", 1)
    monkeypatch.setattr(fits, "MOST_ITERATIONS", 1)
    problem = oracle.Problem(X, Y, 0.1, family="poisson")
    with pytest.raises(oracle.NotConverged):
        oracle.solve(problem)
    best = descend(problem)
    assert not best.converged
    assert best.objective < problem.objective([0, 0], np.log(Y.mean()))


@pytest.mark.parametrize("offset", [60, 500])
def test_offsets_that_start_far_up_an_exponential(offset):
    problem = oracle.Problem(X, Y, 0.1, family="poisson", offset=offset * X[:, 0] / 6, penalty_factor=[0, 1])
    plain = oracle.solve(problem.replace(offset=None))
    assert oracle.solve(problem).coef == pytest.approx(plain.coef - [offset / 6, 0], abs=1e-11)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("value", [np.nan, np.inf, 1e200, -30.0, 1e-10])
def test_any_start_leads_to_the_optimum(family, value):
    problem = random_problem(3, hard=False, family=family, shape=(40, 6)).replace(lam=0.02, alpha=0.5)
    warm = oracle.solve(problem, (np.full(problem.coef_shape, value), value))
    assert warm.coef == pytest.approx(oracle.solve(problem).coef, abs=1e-10)


@pytest.mark.parametrize("blur", [1e-10, 10.0])
def test_a_dense_start_fetches_few_columns(monkeypatch, blur):
    problem, fetched, columns = regression(), [], Design.columns
    fit = oracle.solve(problem)
    monkeypatch.setattr(Design, "columns", lambda self, which: fetched.extend(which) or columns(self, which))
    assert oracle.solve(problem, (fit.coef + blur, fit.intercept)).coef == pytest.approx(fit.coef, abs=1e-13)
    assert len(fetched) < 50


@pytest.mark.parametrize("lambdas", [[1, -1], [np.nan], [np.inf], 0.5, [[1.0]], ["a"]])
def test_bad_lambdas_are_named(lambdas):
    with pytest.raises(oracle.InputError, match="lambdas"):
        oracle.path(oracle.Problem(X, Y, 1.0), lambdas)


def test_a_bad_start_is_named():
    with pytest.raises(oracle.InputError, match="start"):
        oracle.solve(oracle.Problem(X, Y, 1.0), np.zeros(2))


def test_an_empty_path():
    assert oracle.path(oracle.Problem(X, Y, 1.0), []) == []


@pytest.mark.parametrize("family", FAMILIES)
def test_sparse_input_gives_the_dense_answer(family):
    problem = random_problem(5, hard=False, family=family, shape=(200, 100))
    thin = problem.X * (np.random.default_rng(0).random((200, 100)) < 0.1)
    thin[:, 0] = problem.X[:, 0] + 1e6
    dense = oracle.Problem(thin, problem.y, 1.0, 0.7, family, standardize=True)
    dense = dense.replace(lam=oracle.lambda_max(dense) / 10)
    fit = oracle.solve(dense.replace(X=sparse.csr_array(thin)))
    assert fit.coef == pytest.approx(oracle.solve(dense).coef, abs=1e-8)


def test_sparse_columns_are_never_made_dense():
    rng = np.random.default_rng(0)
    thin = sparse.csc_array(
        (rng.normal(size=20_000), rng.integers([[50_000], [1000]], size=(2, 20_000))), (50_000, 1000)
    )
    problem = oracle.Problem(thin, rng.normal(size=50_000), 0.003, standardize=True)
    tracemalloc.start()
    fit = oracle.solve(problem)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * 50_000 * np.count_nonzero(fit.coef) / 5
    assert oracle.check(problem, fit.coef, fit.intercept)


def test_data_on_disk_or_in_chunks_gives_the_same_answer(tmp_path):
    import dask.array

    problem = regression()
    np.save(tmp_path / "X.npy", problem.X)
    for stored in (np.load(tmp_path / "X.npy", mmap_mode="r"), dask.array.from_array(problem.X, chunks=(100, 200))):
        assert oracle.lambda_max(problem.replace(X=stored)) == pytest.approx(oracle.lambda_max(problem), rel=1e-14)
        assert oracle.solve(problem.replace(X=stored)).coef == pytest.approx(oracle.solve(problem).coef, abs=1e-13)


@pytest.mark.parametrize("seed", range(6))
def test_inexact_steps_do_not_zigzag_for_ever_on_a_wide_elastic_net(seed):
    rng = np.random.default_rng(seed)
    wide = rng.normal(size=(100, 1000)) + rng.normal(size=(100, 1))
    problem = oracle.Problem(wide, rng.poisson(np.exp(wide[:, 0] / 2)), 1, 0.5, "poisson")
    problem = problem.replace(lam=1e-5 * oracle.lambda_max(problem))
    fit = oracle.solve(problem)
    assert oracle.check(problem, fit.coef, fit.intercept)
