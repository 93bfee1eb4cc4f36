"""The judge proves each of the solver's answers optimal, on ordinary and hard problems of every family."""

import numpy as np
import pytest
from fast_problems import random_problem

import oracle
from oracle.core.families import FAMILIES
from oracle.fast import null_fit


def assert_proved(problem, fit, tol=1e-11):
    verdict = oracle.check(problem, fit.coef, fit.intercept, tol=tol)
    assert verdict.status == "pass", verdict
    assert (problem.lower <= fit.coef.T).all()
    assert (problem.upper >= fit.coef.T).all()


def threshold_or_one(problem):
    threshold = oracle.lambda_max(problem)
    return threshold if 0 < threshold < np.inf else 1.0


@pytest.mark.parametrize("seed", range(45))
def test_ordinary_problems(seed):
    problem = random_problem(seed, hard=False)
    problem = problem.replace(lam=threshold_or_one(problem) * (0.3, 0.01)[seed % 2])
    fit = oracle.solve(problem)
    assert_proved(problem, fit, tol=1e-13 if seed % 9 == 0 else 1e-11)
    assert fit.objective == pytest.approx(problem.objective(fit.coef, fit.intercept), rel=1e-12)


def solve_hard_problems(seeds):
    solved = 0
    for seed in seeds:
        problem = random_problem(seed, hard=True)
        try:
            problem = problem.replace(lam=threshold_or_one(problem) * (0.3, 1e-2, 1e-4, 0.9)[seed % 4])
        except oracle.NoMinimiser:
            continue
        assert_proved(problem, oracle.solve(problem), tol=1e-9)
        solved += 1
    assert solved > len(seeds) / 2


@pytest.mark.parametrize("first", range(0, 90, 18))
def test_hard_problems(first):
    solve_hard_problems(range(first, first + 18))


@pytest.mark.slow
def test_many_more_hard_problems():
    solve_hard_problems(range(1000, 1600))


@pytest.mark.parametrize("seed", range(100, 145))
def test_lambda_max_is_where_the_null_fit_stops_being_optimal(seed):
    problem = random_problem(seed, hard=False).replace(alpha=(1.0, 0.4)[seed % 2])
    threshold, penalised = oracle.lambda_max(problem), problem.penalty_factor > 0
    null = null_fit(problem).coef[penalised]
    below = oracle.solve(problem.replace(lam=threshold / 2))
    for start in (None, (below.coef, below.intercept)):
        assert np.array_equal(oracle.solve(problem.replace(lam=threshold), start).coef[penalised], null)
    just_below = oracle.solve(problem.replace(lam=threshold * (1 - 1e-9)))
    assert np.array_equal(just_below.coef[penalised], null) == (threshold == 0)


@pytest.mark.parametrize("family", FAMILIES)
@pytest.mark.parametrize("shape", [(60, 8), (30, 70)])
def test_a_path_holds_the_optimum_at_each_lambda_in_the_order_given(family, shape):
    problem = random_problem(7, hard=False, family=family, shape=shape).replace(alpha=0.8)
    lambdas = threshold_or_one(problem) * np.random.default_rng(0).permutation([2, 1, *np.geomspace(0.9, 0.01, 8), 0.9])
    for lam, fit in zip(lambdas, oracle.path(problem, lambdas), strict=True):
        alone = oracle.solve(problem.replace(lam=lam))
        assert np.array_equal(fit.coef != 0, alone.coef != 0)
        assert fit.coef == pytest.approx(alone.coef, abs=1e-10)
        assert fit.intercept == pytest.approx(alone.intercept, abs=1e-10)
        assert fit.objective == pytest.approx(alone.objective, rel=1e-12)


@pytest.mark.parametrize(
    ("family", "shape", "alpha", "ratio"),
    [
        ("gaussian", (30, 300), 0.0, 1.0),  # Solved through n x n matrices.
        ("binomial", (30, 400), 0.005, 0.01),
        ("gaussian", (350, 450), 1.0, 0.001),  # Conjugate gradients, and then an updated factor.
        ("gaussian", (50, 300), 1.0, 1e-6),  # The support fills the rank.
        ("mgaussian", (60, 200), 1.0, 0.02),  # Solved through the Gram matrix that the responses share.
    ],
)
def test_large_supports(family, shape, alpha, ratio):
    rng = np.random.default_rng(0)
    X = rng.normal(size=shape)
    y = X[:, 0] + rng.normal(size=len(X))
    responses = {"gaussian": y, "binomial": y > 0, "mgaussian": np.column_stack([y, y**2, X[:, 1]])}
    problem = oracle.Problem(X, responses[family], 1.0, alpha, family)
    problem = problem.replace(lam=ratio * threshold_or_one(problem))
    assert_proved(problem, oracle.solve(problem))
