"""The reference solver on whole problems: its answers, its iterates and what it claims."""

import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from witness_cases import every_case, every_family

import oracle
from oracle import Problem, reference
from oracle.fixtures.cases import case
from oracle.reference import irls
from oracle.reference.model import Model


def is_optimal(problem, solution):
    return solution.converged and oracle.check(problem, solution.coef, solution.intercept)


def falls(values):
    return all(after <= before + 1e-13 * (1 + abs(before)) for before, after in pairwise(values))


@every_case
def test_is_proved_optimal_and_agrees_with_solve(family, name):
    problem = case(family, name).problem
    solution, fast = reference.fit(problem), oracle.solve(problem)
    assert is_optimal(problem, solution)
    assert solution.objective == pytest.approx(problem.objective(solution.coef, solution.intercept), rel=1e-13)
    if family == "multinomial" and not problem.l1.all():  # An unpenalised row can shift as a whole.
        assert_allclose(np.diff(solution.coef), np.diff(fast.coef), rtol=0, atol=1e-9)
        return
    assert_allclose(solution.coef, fast.coef, rtol=0, atol=1e-9)
    assert_allclose(solution.intercept, fast.intercept, rtol=0, atol=1e-9)
    for special in (0, *problem.box):  # Zeros and bounds are exact.
        assert_array_equal(special == solution.coef.T, special == fast.coef.T)


@every_case
def test_each_outer_step_lowers_P_and_each_update_lowers_Q(family, name):
    problem = case(family, name).problem
    start = np.resize([0.5, -0.3, 0.0, 0.2], problem.coef_shape), -2.0
    steps = reference.iterates(problem, start)
    assert falls([problem.objective(step.coef, step.intercept) for step in steps])
    assert [step.converged for step in steps] == [False] * (len(steps) - 1) + [True]
    assert 1 < len(steps) < 30
    assert steps[-1].objective == pytest.approx(reference.fit(problem).objective, rel=1e-12)

    updates = reference.iterates(problem, start, per="coordinate")
    assert updates[0].objective == steps[0].objective > updates[-1].objective
    assert falls([update.objective for update in updates])
    assert not any(update.converged for update in updates)
    assert all((old.coef != new.coef).reshape(problem.p, -1).any(axis=1).sum() <= 1 for old, new in pairwise(updates))
    if family in ("gaussian", "mgaussian"):
        assert_allclose([u.objective for u in updates], [problem.objective(u.coef, u.intercept) for u in updates])


@every_family
def test_sweeps_alone_reach_the_optimum(family, monkeypatch):
    problem = case(family, "basic+mixed+weights+bounds").problem
    monkeypatch.setattr(irls, "shortcut", lambda Q, beta: beta)
    assert is_optimal(problem, reference.fit(problem))


@every_family
def test_the_shortcut_copes_with_uncentred_collinear_columns(family):
    problem = case(family, "collinear+no-intercept").problem
    problem = problem.replace(X=problem.X + 20)
    assert is_optimal(problem, reference.fit(problem, max_steps=25))


@pytest.mark.parametrize("name", ["very-wide", "very-wide+bounds", "very-wide+grouped", "very-wide+grouped+bounds"])
def test_the_shortcut_copes_with_more_free_coefficients_than_rows(name):
    problem = case("mgaussian" if "grouped" in name else "gaussian", name).problem.replace(lam=1e-3)
    assert is_optimal(problem, reference.fit(problem, max_steps=25))


def test_a_full_step_can_raise_P_and_the_line_search_does_not():
    model = Model(Problem([[1.0], [-1.0]], [0.6, 0.4], 0.0, family="binomial", intercept=False))
    Q = model.approximate(np.array([0.0, 5.0]))
    target = Q.origin.copy()
    list(Q.sweeps(target))
    assert Q.change(Q.origin, target) < 0 < model.objective(target) - model.objective(Q.origin)
    assert model.objective(irls.line_search(model, Q, target)) < model.objective(Q.origin)


@every_family
@pytest.mark.parametrize("size", [-1e3, -30, 10, 1e3])
def test_recovers_from_a_wild_start(family, size):
    problem = case(family, "one-column+mixed").problem
    coef = size * np.resize([1.0, 0.0, -1.0], problem.coef_shape)
    assert is_optimal(problem, reference.fit(problem, (coef, size)))


@every_family
def test_a_start_is_used_and_left_unchanged(family):
    problem = case(family, "basic+offset+response-scale" if family == "mgaussian" else "basic+offset").problem
    best = reference.fit(problem)
    coef = best.coef.copy()
    coef.flags.writeable = False
    (again,) = reference.iterates(problem, (coef, best.intercept), tol=1e-11)
    assert_allclose(again.coef, best.coef, rtol=1e-15)


@every_family
def test_a_starved_run_says_so(family):
    problem = case(family, "very-wide").problem
    assert [step.converged for step in reference.iterates(problem, max_steps=1)] == [False, False]
    assert not reference.fit(problem, max_steps=0).converged
    assert not reference.path(problem, [problem.lam], max_steps=1)[0].converged


@pytest.mark.parametrize("unit", [2.0**-40, 2.0**40])
def test_the_stopping_rule_has_no_units(unit):
    problem = case("gaussian", "very-wide").problem
    units = np.resize([unit, 1, 1 / unit], problem.p)
    rescaled = problem.replace(X=problem.X * units, y=problem.y * unit, lam=problem.lam * unit, penalty_factor=units)
    for tol in (1e-1, 1e-2, 1e-12):
        plain, scaled = reference.iterates(problem, tol=tol), reference.iterates(rescaled, tol=tol)
        assert len(plain) == len(scaled)
        assert_allclose(scaled[-1].coef * units / unit, plain[-1].coef, rtol=1e-9)


@pytest.mark.parametrize(
    ("problem", "gain", "S"),
    [
        (Problem([[-3], [3]], [1, 5], lam=3), 1 / 2, 2),
        (Problem([[-3], [3]], [11, 15], lam=6, alpha=0.5, offset=10), 3 / 8, 2),
        (Problem([[-1], [1]], [0, 2], lam=0.5, family="poisson", offset=3), 1 / 8, np.log(2)),
    ],
)
def test_tol_bounds_the_root_of_the_share_of_S_that_one_update_could_gain(problem, gain, S):
    assert reference.fit(problem, tol=1.001 * np.sqrt(gain / S), max_steps=0).converged
    assert not reference.fit(problem, tol=0.999 * np.sqrt(gain / S), max_steps=0).converged


@pytest.mark.parametrize("unit", [1e-30, 1e30])
def test_the_line_search_has_no_units(unit):
    problem = case("poisson", "basic").problem
    rescaled = problem.replace(y=problem.y * unit, lam=problem.lam * unit)
    plain = reference.iterates(problem, (np.zeros(5), -3.0))
    scaled = reference.iterates(rescaled, (np.zeros(5), np.log(unit) - 3))
    assert_allclose([step.coef for step in scaled], [step.coef for step in plain], atol=1e-9)


@every_family
@pytest.mark.parametrize("name", ["mixed-units", "large-means", "basic+extreme-weights", "wide+tiny-lambda"])
def test_hard_data(family, name):
    problem = case(family, name).problem
    assert is_optimal(problem, reference.fit(problem))


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("mean", [1e6, 1e9, 1e12, 1e15])
def test_a_spread_lost_beside_its_mean_is_never_a_silent_wrong_answer(mean, intercept):
    problem = case("gaussian", "basic+zero-lambda").problem
    problem = problem.replace(X=problem.X + mean, intercept=intercept)
    solution = reference.fit(problem)
    assert not solution.converged or is_optimal(problem, solution)


def test_a_poor_cold_start_does_not_loosen_the_tolerance():
    problem = case("poisson", "basic").problem
    problem = problem.replace(offset=np.resize([0.0, -200.0], problem.n), y=problem.y * np.resize([1, 0], problem.n))
    assert is_optimal(problem, reference.fit(problem))


def test_overflow_is_reported_as_not_converged():
    problem = Problem([[1.0], [2.0]], [1, 2], 0.1, family="poisson", lower=1e3, intercept=False)
    assert not reference.fit(problem).converged


def test_cox_ignores_the_means_of_the_columns():
    problem = case("cox", "counts").problem
    assert_allclose(reference.fit(problem.replace(X=problem.X + 1e9)).coef, reference.fit(problem).coef, atol=1e-12)


def test_the_cold_start_of_several_responses_is_the_null_model():
    problem = case("mgaussian", "basic+offset+weights+response-scale+huge-lambda").problem
    assert reference.fit(problem, max_steps=0).converged


def test_a_response_scale_leaves_a_coefficient_exactly_on_its_bound():
    assert 1 / 49 * 49 != 1
    problem = Problem([[-1], [1]], [[0], [9]], 0.0, family="mgaussian", upper=1, response_scale=49)
    assert reference.fit(problem).coef == 1


def test_cox_with_a_column_that_is_constant_within_strata():
    problem = case("cox", "basic+strata+zero-lambda").problem
    problem = problem.replace(X=np.column_stack([problem.X, problem.strata * 0.3]))
    assert is_optimal(problem, reference.fit(problem))


@pytest.mark.parametrize("family", ["gaussian", "poisson", "mgaussian"])
def test_a_constant_response_needs_no_coefficient(family):
    solution = reference.fit(case(family, "basic+constant-response+weights+zero-lambda").problem)
    assert solution.converged
    assert not solution.coef.any()


@every_family
def test_a_path_equals_cold_fits_in_the_order_given(family):
    problem = case(family, "basic+mixed+weights").problem
    top = oracle.lambda_max(problem)
    lambdas = [top, top / 50, top * 0.999, top / 4]
    solutions = reference.path(problem, iter(lambdas))
    assert [solution.coef.any() for solution in solutions] == [False, True, True, True]
    for lam, solution in zip(lambdas, solutions, strict=True):
        assert_allclose(solution.coef, reference.fit(problem.replace(lam=lam)).coef, rtol=0, atol=1e-9)


def test_a_path_is_warm_started():
    problem = case("binomial", "basic").problem
    assert [s.converged for s in reference.path(problem, [problem.lam] * 5, max_steps=2)][::4] == [False, True]


@every_family
@pytest.mark.parametrize("kind", [sparse.csc_array, sparse.csr_matrix])
def test_sparse_equals_dense(family, kind):
    problem = case(family, "basic+standardize+zero-weights").problem
    assert_allclose(reference.fit(problem.replace(X=kind(problem.X))).coef, reference.fit(problem).coef, atol=1e-10)


@pytest.mark.parametrize(("y", "lam", "family"), [([0, 0, 1], 0.0, "binomial"), ([0, 0, 0], 1.0, "poisson")])
def test_no_minimiser(y, lam, family):
    with pytest.raises(oracle.NoMinimiser):
        reference.fit(Problem([[1], [2], [3]], y, lam, family=family))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": np.zeros(2)}, "start must be a pair"),
        ({"start": ([0, 0, 0], 0)}, "coef has shape"),
        ({"start": ([0, np.nan], 0)}, r"start's coef\[1\] is nan"),
        ({"start": ([0, 0], np.inf)}, "start's intercept is inf"),
        ({"tol": -1}, "tol is -1"),
        ({"max_steps": -1}, "max_steps is -1"),
        ({"per": "sweep"}, "per is 'sweep'"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(oracle.InputError, match=message):
        reference.iterates(Problem([[1, 2], [3, 5]], [1, 2], 0.1), **arguments)


def test_refuses_a_matrix_too_large_to_hold_densely():
    with pytest.raises(oracle.InputError, match=r"4e\+08 entries.*use oracle.solve"):
        reference.fit(Problem(sparse.eye_array(10_000), np.ones((10_000, 2)), 0.1, family="mgaussian"))


def test_uses_no_other_solver_or_witness():
    script = "import sys, oracle; oracle.reference.fit(oracle.Problem([[1], [2]], [1, 3], 0.1)); print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout.split()
    assert "oracle.reference" in loaded
    assert not {"oracle.fast", "oracle.judge", "cvxpy", "sympy"} & set(loaded)
