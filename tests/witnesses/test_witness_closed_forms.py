"""Exact answers against both solvers."""

from itertools import product

import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose, assert_array_equal
from scipy import linalg, sparse
from witness_cases import every_family

import oracle
from oracle import Problem
from oracle.fixtures.cases import case
from oracle.witnesses import closed_forms
from oracle.witnesses import sympy as formulas

HALF = sp.S.Half


def assert_both_solvers_find(problem, exact):
    exact = exact.rounded()
    for found in (oracle.reference.fit(problem), oracle.solve(problem)):
        assert_allclose(found.coef, exact.coef, rtol=0, atol=1e-10)
        assert_array_equal(found.coef[problem.l1 > 0] == 0, exact.coef[problem.l1 > 0] == 0)
        assert found.intercept == pytest.approx(exact.intercept, abs=1e-10)
        assert found.objective == pytest.approx(exact.objective, rel=1e-12, abs=1e-20)


@pytest.mark.parametrize("alpha", [0.0, 0.25, 1.0])
def test_an_orthogonal_design_is_one_coordinate_update_a_column(alpha):
    sizes, effects = np.arange(1, 16) / 4, np.arange(-7, 8) / 8
    X = linalg.hadamard(16)[:, 1:] * sizes
    problem = Problem(X + 2, X @ effects + 5, 0.75, alpha)
    exact = closed_forms.solve(problem)
    for b, size, effect in zip(exact.coef, map(sp.Rational, sizes), map(sp.Rational, effects), strict=True):
        values = {formulas.A: size**2, formulas.c: size**2 * effect}
        assert b == formulas.coordinate_update().subs(
            values | {formulas.lam: 3 * HALF**2, formulas.alpha: sp.Rational(alpha)}
        )
    assert_both_solvers_find(problem, exact)


def test_ridge():
    X, y = sp.Matrix([[1, 2, 0], [3, -1, 1]]), sp.Matrix([1, 4])
    problem = Problem(np.array(X, float), np.array(y, float), 0.5, 0.0, intercept=False)
    exact = closed_forms.solve(problem)
    assert exact.coef == tuple(b.subs(formulas.lam, HALF) for b in formulas.ridge(X.T * X / 2, X.T * y / 2))
    assert sp.Matrix(exact.coef) == (X.T * X + sp.eye(3)).solve(X.T * y)
    assert_both_solvers_find(problem, exact)


def test_two_correlated_predictors_in_every_pattern_of_signs():
    X = np.array([[1, 1]] * 3 + [[1, -1], [-1, 1]] + [[-1, -1]] * 3)
    seen = set()
    for effects, alpha in product(product((-2, -0.25, 0, 2), repeat=2), (HALF, sp.S.One)):
        y = X @ effects
        c1, c2 = map(sp.Rational, X.T @ y / 8)
        values = {formulas.rho: HALF, formulas.c1: c1, formulas.c2: c2, formulas.lam: HALF, formulas.alpha: alpha}
        expected = [b.xreplace(values) for b in formulas.two_predictors()]
        seen.add(tuple(map(sp.sign, expected)))
        assert_allclose(
            oracle.reference.fit(Problem(X, y, 0.5, float(alpha))).coef, np.array(expected, float), atol=1e-12
        )
    assert len(seen) == 9


@pytest.mark.parametrize("design", ["tiny-1", "tiny-2", "tiny-3"])
@pytest.mark.parametrize(
    "options",
    [
        "mixed+weights+offset+factors",
        "mixed+standardize+zero-weights+bounds",
        "mixed+no-intercept+bounds-exclude-zero",
        "unpenalised+mixed+non-negative",
        "small-lambda+non-positive+no-intercept",
    ],
)
def test_every_option(design, options):
    problem = case("gaussian", f"{design}+{options}").problem
    assert_both_solvers_find(problem, closed_forms.solve(problem))


@pytest.mark.parametrize("standardize", [False, True])
def test_a_constant_column_of_a_sparse_matrix(standardize):
    problem = Problem(sparse.csr_array([[3, 0], [3, 1], [3, 4]]), [1, 0, 5], 0.25, standardize=standardize)
    exact = closed_forms.solve(problem)
    assert exact.coef[0] == 0
    assert_both_solvers_find(problem, exact)


def test_the_lasso_can_be_unique_with_more_columns_than_rows():
    problem = Problem([[1, 2, 0.5], [0, 1, 3]], [1, 2], 0.25, intercept=False)
    assert_both_solvers_find(problem, closed_forms.solve(problem))


@pytest.mark.parametrize("lam", [0.0, 0.25])
def test_duplicate_columns_have_no_one_answer(lam):
    with pytest.raises(oracle.Unprovable, match="may not be unique"):
        closed_forms.solve(Problem([[1, 1], [2, 2], [4, 4]], [1, 2, 3], lam))


@pytest.mark.parametrize(
    ("function", "family", "name", "message"),
    [
        (closed_forms.solve, "poisson", "basic", "only a gaussian problem"),
        (closed_forms.solve, "gaussian", "chain", "6561 cases"),
        (closed_forms.lambda_max, "binomial", "basic+offset", "no closed form"),
        (closed_forms.lambda_max, "poisson", "basic+unpenalised", "no closed form"),
        (closed_forms.lambda_max, "gaussian", "basic+bounds-exclude-zero", "bounds keep"),
    ],
)
def test_refusals(function, family, name, message):
    with pytest.raises(oracle.InputError, match=message):
        function(case(family, name).problem)


def assert_is_the_threshold(problem):
    top, penalised = float(closed_forms.lambda_max(problem)), problem.penalty_factor > 0
    assert oracle.lambda_max(problem) == pytest.approx(top, rel=1e-11)
    if top > 0:
        above, below = (oracle.reference.fit(problem.replace(lam=top * (1 + gap))) for gap in (1e-9, -1e-9))
        assert not above.coef[penalised].any()
        assert below.coef[penalised].any()


@every_family
@pytest.mark.parametrize(
    "options", ["mixed+weights+factors", "standardize+non-negative", "no-intercept+offset+non-positive"]
)
def test_lambda_max(family, options):
    assert_is_the_threshold(case(family, f"tiny-1+{options}").problem)


@pytest.mark.parametrize(
    ("family", "name"),
    [
        ("gaussian", "tiny-1+unpenalised+offset+bounds+zero-weights"),
        ("tweedie", "basic+low-power+weights"),
        ("multinomial", "tiny-1+grouped+non-negative"),
        ("mgaussian", "tiny-1+response-scale"),
        ("mgaussian", "tiny-1+ungrouped+response-scale"),
        ("cox", "tiny-1+efron+start-stop+weights"),
    ],
)
def test_lambda_max_with_a_familys_own_options(family, name):
    assert_is_the_threshold(case(family, name).problem)


def test_no_lambda_makes_ridge_zero():
    assert closed_forms.lambda_max(case("gaussian", "tiny-1+ridge").problem) == sp.oo


def test_exactly_at_lambda_max_everything_is_zero():
    problem = Problem([[0, 1], [1, 1], [3, 0], [4, 2]], [0, 1, 1, 6], 1.0, 0.5)
    top = closed_forms.lambda_max(problem)
    assert top == sp.Rational(float(top))
    assert closed_forms.solve(problem.replace(lam=float(top))).coef == (0, 0)
    assert any(closed_forms.solve(problem.replace(lam=np.nextafter(float(top), 0))).coef)
