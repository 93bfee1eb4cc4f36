"""Hypothesis runs each law on the reference solver, and compares the coefficients themselves."""

from itertools import pairwise

import numpy as np
import pytest
from hypothesis import HealthCheck, assume, given, reject, settings
from hypothesis import strategies as st

import oracle
from oracle import reference
from oracle.core import kkt
from oracle.core.families import FAMILIES
from oracle.fixtures.cases import case
from oracle.properties.laws import LAWS, Inapplicable
from oracle.properties.strategies import problems

QUICK = settings(
    max_examples=12, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
AMOUNTS = st.sampled_from([2.0, 0.3, 7.0])

# Most drawn problems would not meet these laws' conditions.
PREPARED = {
    "alpha-at-zero-lambda": lambda problem: problem.replace(lam=0.0),
    "duplicate-columns": lambda problem: problem.replace(alpha=0.5),
    "integer-weights": lambda problem: problem.replace(
        weights=np.floor(problem.weights) + np.arange(problem.n) % 2 + 1
    ),
    "standardize-by-hand": lambda problem: problem.replace(standardize=True),
}
FAMILIES_FOR = {"shift-y": ["gaussian", "mgaussian"], "offset-in-y": ["gaussian", "mgaussian"]}


def fitted(problem, start=None):
    try:
        solution = reference.fit(problem, start)
    except oracle.NoMinimiser:
        reject()
    assert solution.converged
    return solution


def is_unique(problem):
    """A ridge term on every coefficient makes the objective strictly convex in them."""
    return bool((problem.l2 > 0).all())


def assert_law(twin, problem):
    first, second = fitted(problem), fitted(twin.problem)
    coef, intercept = twin.carry(first.coef, np.asarray(first.intercept))
    oracle.assert_optimal(twin.problem, coef, intercept, tol=1e-11)
    oracle.assert_optimal(twin.problem, second.coef, second.intercept, tol=1e-11)
    if is_unique(twin.problem):
        np.testing.assert_allclose(second.coef, coef, atol=1e-7)


@pytest.mark.parametrize("name", LAWS)
@QUICK
@given(data=st.data(), amount=AMOUNTS)
def test_the_reference_obeys(name, data, amount):
    problem = data.draw(problems(FAMILIES_FOR.get(name, list(FAMILIES)), max_rows=8, max_columns=3))
    problem = PREPARED.get(name, lambda same: same)(problem)
    try:
        twin = LAWS[name](problem, amount)
    except Inapplicable:
        reject()
    assert_law(twin, problem)


@pytest.mark.parametrize("family", FAMILIES)
def test_every_law_holds_with_every_option_in_play(family):
    own = {"cox": "+strata+start-stop", "multinomial": "+grouped", "mgaussian": "+response-scale"}.get(family, "")
    for rest in ("mixed+standardize", "ridge"):
        problem = case(family, f"basic+{rest}+integer-weights+offset+factors+bounds{own}").problem
        optimum = oracle.solve(problem)
        for name, law in LAWS.items():
            try:
                twin = law(problem, 3.0)
            except Inapplicable:
                continue
            carried = twin.carry(optimum.coef, np.asarray(optimum.intercept))
            assert oracle.check(twin.problem, *carried, tol=1e-11), name


@pytest.mark.parametrize(
    ("name", "family", "options"),
    [
        ("scale-column", "gaussian", "mixed"),
        ("scale-y", "poisson", "lasso+no-intercept"),
        ("shift-x", "gaussian", "lasso+no-intercept"),
        ("integer-weights", "cox", "lasso+integer-weights+efron"),
        ("integer-weights", "gaussian", "lasso+weights"),
        ("duplicate-columns", "gaussian", "lasso"),
        ("offset-in-y", "binomial", "lasso+offset"),
    ],
)
def test_a_law_declines_where_it_is_false(name, family, options):
    with pytest.raises(Inapplicable):
        LAWS[name](case(family, f"basic+{options}").problem, 2.0)


@QUICK
@given(problems())
def test_the_kkt_conditions_hold(problem):
    solution = fitted(problem)
    assert all(
        violation.size < 1e-8
        for violation in kkt.violations(problem, *problem.answer(solution.coef, solution.intercept))
    )


@pytest.mark.parametrize("per", ["step", "coordinate"])
@QUICK
@given(problem=problems())
def test_descent_is_monotone(per, problem):
    """Each outer step lowers P, and each coordinate update lowers Q."""
    values = [iterate.objective for iterate in reference.iterates(problem, per=per)]
    assert all(after <= before + 1e-12 * (1 + abs(before)) for before, after in pairwise(values))


@QUICK
@given(problems())
def test_zero_at_lambda_max_and_not_just_below(problem):
    top = oracle.lambda_max(problem)
    assume(1e-6 < top < np.inf)
    penalised = problem.penalty_factor > 0
    assert not fitted(problem.replace(lam=top * (1 + 1e-9))).coef[penalised].any()
    assert fitted(problem.replace(lam=top * 0.999)).coef[penalised].any()


@QUICK
@given(problems(), st.floats(-1, 1))
def test_warm_equals_cold(problem, level):
    cold, warm = fitted(problem), fitted(problem, (np.full(problem.coef_shape, level), -level))
    assert warm.objective == pytest.approx(cold.objective, abs=1e-10)
    if is_unique(problem):
        np.testing.assert_allclose(warm.coef, cold.coef, atol=1e-7)
