"""cvxpy's statement of each objective against ours, and its answers against both solvers'."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from witness_cases import every_case, every_family

import oracle
from oracle.fixtures.cases import case
from oracle.judge import null_scale
from oracle.witnesses import cvxpy as witness

GAP = 1e-8  # Of S. Clarabel stops at 1e-10, measured in its own way.
COEF = 2e-4  # An error in a coefficient is about the square root of the error in the objective.


def assert_agrees(problem, said, best):
    assert (said.converged, said.status) == (True, "optimal")
    assert -1e-12 <= (said.objective - best.objective) / null_scale(problem) <= GAP


@every_case
def test_states_the_same_objective(family, name):
    problem = case(family, name).problem
    rng = np.random.default_rng(0)
    coef, intercept = rng.normal(0, 0.3, problem.coef_shape), rng.normal(size=problem.coef_shape[1:])
    assert problem.objective(coef, intercept) == pytest.approx(witness.objective(problem, coef, intercept), rel=1e-13)


@every_case
def test_finds_what_both_solvers_find(family, name):
    problem = case(family, name).problem
    said = witness.solve(problem)
    lower, upper = problem.box
    assert np.all((lower <= said.coef.T) & (upper >= said.coef.T))
    assert np.shape(said.intercept) == problem.coef_shape[1:]
    unique = np.diff if family == "multinomial" else np.asarray  # Classes can shift together.
    for best in (oracle.reference.fit(problem), oracle.solve(problem)):
        assert_agrees(problem, said, best)
        assert_allclose(unique(said.coef), unique(best.coef), rtol=0, atol=COEF)
        assert_allclose(unique(said.intercept), unique(best.intercept), rtol=0, atol=COEF)


@every_family
@pytest.mark.parametrize("name", ["mixed-units", "large-means+standardize"])
def test_is_not_troubled_by_the_units_of_X(family, name):
    problem = case(family, name).problem
    assert_agrees(problem, witness.solve(problem), oracle.reference.fit(problem))


@pytest.mark.parametrize("family", ["gaussian", "poisson", "gamma", "tweedie", "mgaussian"])
@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_is_not_troubled_by_the_units_of_y(family, unit):
    problem = case(family, "basic+offset").problem
    problem = problem.replace(y=problem.y * unit)
    problem = problem.replace(lam=oracle.lambda_max(problem) / 5)
    assert_agrees(problem, witness.solve(problem), oracle.reference.fit(problem))


@every_family
def test_sparse(family):
    problem = case(family, "basic+zero-weights+standardize").problem
    assert_agrees(problem, witness.solve(problem.replace(X=sparse.csr_array(problem.X))), oracle.solve(problem))


@pytest.mark.parametrize("family", ["poisson", "probit"])
def test_passes_on_a_starved_solvers_status(family):
    said = witness.solve(case(family, "basic").problem, {"solver": "CLARABEL", "max_iter": 2})
    assert (said.converged, said.status) == (False, "user_limit")


def test_says_when_it_runs_out_of_newton_steps(monkeypatch):
    monkeypatch.setattr(witness, "NEWTON_STEPS", 1)
    assert not witness.solve(case("probit", "basic").problem).converged


def test_raises_when_cvxpy_has_no_answer():
    with pytest.raises(oracle.NotConverged, match="cvxpy has no answer"):
        witness.solve(case("poisson", "basic").problem, {"solver": "OSQP"})  # It has no exponential cone.


def test_no_minimiser():
    with pytest.raises(oracle.NoMinimiser):
        witness.solve(oracle.Problem([[1], [2]], [0, 1], 0.0, family="binomial"))
