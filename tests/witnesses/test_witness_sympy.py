"""What sympy derives from the losses, against what the reference and the families have typed in."""

import doctest
import subprocess
import sys
from itertools import product

import mpmath
import numpy as np
import pytest
import sympy as sp
from numpy.testing import assert_allclose
from scipy.optimize import minimize

import oracle
from oracle import Problem
from oracle.reference import coordinate_update
from oracle.reference.model import working_response
from oracle.witnesses import closed_forms
from oracle.witnesses import sympy as formulas
from oracle.witnesses.sympy import A, alpha, c, eta, lam, power, u, y

COUNTS = (0.0, 0.25, 1.0, 40.0)
SHARES = (0.0, 0.25, 0.875, 1.0)
RESPONSES = {"gaussian": (-2.0, 0.0, 3.5), "binomial": SHARES, "probit": SHARES, "gamma": COUNTS[1:]}
ETAS = (-25.0, -6.0, -0.75, 0.0, 0.5, 3.0, 25.0)
SINGLE = [*((family, None) for family in formulas.LOSSES if family != "tweedie"), ("tweedie", 1.5), ("tweedie", 1.1)]
every_single = pytest.mark.parametrize(("family", "p"), SINGLE)
TINY_X = [[1.0], [0.0], [2.0], [-1.0], [3.0], [1.0]]
TINY_COX = [[0, 2, 1], [0, 2, 1], [1, 2, 0], [2, 3, 1], [0, 4, 0], [1, 2, 1]]
COUPLED = {
    "multinomial": {"family": "multinomial", "y": [0, 1, 2, 1, 0, 2]},
    "proportions": {"family": "multinomial", "y": [[0.25, 0.75], [1, 0], [0.5, 0.5]] * 2},
    "mgaussian": {"family": "mgaussian", "y": np.arange(12).reshape(6, 2) % 5, "response_scale": [2, 0.5]},
    "breslow": {"family": "cox", "y": np.array(TINY_COX)[:, 1:]},
    "efron": {"family": "cox", "y": np.array(TINY_COX)[:, 1:], "ties": "efron"},
    "start-stop-strata": {"family": "cox", "y": TINY_COX, "ties": "efron", "strata": [0, 0, 0, 0, 0, 1]},
}


def evaluate(expression, p, ys, second, symbol=eta):
    """In 200 digits, because the derived formulas take no care over cancellation."""
    function = sp.lambdify([y, symbol, power], expression, "mpmath", cse=True)
    with mpmath.workdps(200):
        return np.array([float(function(*map(mpmath.mpf, (a, b, p or 0)))) for a, b in zip(ys, second, strict=True)])


def grid(family, p, etas=ETAS):
    ys, etas = np.array(list(product(RESPONSES.get(family, COUNTS), etas))).T
    return Problem(np.ones((len(ys), 1)), ys, 1.0, family=family, power=p).sample.loss, ys, etas


def coupled(name):
    """The problem, its loss, symbols laid out as the loss takes them, and sympy's mean loss in those."""
    problem = Problem(TINY_X, lam=1.0, weights=[1, 3, 0.5, 2, 1, 4], **COUPLED[name])
    symbols = sp.symarray("eta", problem.offset.shape, real=True)
    return problem.sample.loss, symbols.T, closed_forms.mean_loss(problem, symbols)


@pytest.mark.parametrize("module", [formulas, closed_forms])
def test_doctests(module):
    results = doctest.testmod(module)
    assert results.attempted > results.failed == 0


@pytest.mark.parametrize(("name", "other"), [("cvxpy", "sympy"), ("closed_forms", "cvxpy")])
def test_one_witness_does_not_load_the_other(name, other):
    script = f"import sys, oracle; oracle.witnesses.{name}.solve; sys.exit({other!r} in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_unknown_names():
    assert not hasattr(oracle.witnesses, "glmnet")
    with pytest.raises(oracle.InputError, match="'cox'"):
        formulas.gradient("cox")
    with pytest.raises(oracle.InputError, match="no conjugate"):
        formulas.conjugate("probit")


def test_the_coordinate_update():
    for point in product((0.5, 3), (-2, -0.5, -0.25, 0, 0.25, 0.5, 1.75), (0, 0.5, 2), (0, 0.25, 1)):
        exact = formulas.coordinate_update().xreplace(
            dict(zip((A, c, lam, alpha), map(sp.Rational, point), strict=True))
        )
        curvature, association, strength, mix = point  # Dyadic, so that only the last division rounds.
        assert coordinate_update(curvature, association, strength * mix, strength * (1 - mix)) == float(exact)


def test_the_limits_of_the_coordinate_update():
    update, excess = formulas.coordinate_update(), sp.Symbol("excess", positive=True)
    for sign in (1, -1):
        assert sp.simplify(update.subs(alpha, 1).subs(c, sign * (lam + excess))) == sign * excess / A
        assert sp.simplify(update.subs(alpha, 0).subs(c, sign * excess)) == sign * excess / (A + lam)
        assert sp.simplify(update.subs(lam, 0).subs(c, sign * excess)) == sign * excess / A


@every_single
def test_each_loss_and_its_derivatives(family, p):
    loss, ys, etas = grid(family, p)
    derived = formulas.loss(family), formulas.gradient(family), formulas.curvature(family)
    for ours, expression in zip(loss.pointwise(ys, etas), derived, strict=True):
        assert_allclose(ours, evaluate(expression, p, ys, etas), rtol=1e-10)


@every_single
def test_the_working_response_and_weights(family, p):
    loss, ys, etas = grid(family, p, ETAS[1:-1])
    z, w = working_response(loss, etas)
    assert_allclose(z - etas, evaluate(formulas.working_response(family) - eta, p, ys, etas), rtol=1e-12)
    assert_allclose(w * len(ys), evaluate(formulas.curvature(family), p, ys, etas), rtol=1e-12)


@every_single
def test_the_link_and_the_saturated_loss(family, p):
    loss, ys, _ = grid(family, p, [0.0])
    inside = ~np.logical_or(*loss.escapes())
    links = evaluate(formulas.link(family), p, ys[inside], ys[inside])
    assert_allclose(loss.link(ys[inside]), links, rtol=1e-14)
    assert_allclose(loss.mean(links), ys[inside], rtol=1e-14)
    least = formulas.saturated(family).subs(power, sp.nsimplify(p or 0))
    limits = [float(sp.limit(least, y, sp.Rational(value), "-" if value == 1 else "+")) for value in ys]
    assert_allclose(loss.least(ys), limits, rtol=1e-14)
    assert loss.saturated() == pytest.approx(np.mean(limits), rel=1e-14)


@pytest.mark.parametrize(("family", "p"), [pair for pair in SINGLE if pair not in [("probit", None), ("tweedie", 1.1)]])
def test_the_conjugate_is_tight_at_our_gradient(family, p):
    # L(eta) + L*(u) >= u eta, with equality only where u is the gradient at eta.
    loss, ys, etas = grid(family, p, ETAS[1:-1])
    value, slope, _ = loss.pointwise(ys, etas)
    conjugate = evaluate(formulas.conjugate(family), p, ys, slope, u)
    assert_allclose(value + conjugate, slope * etas, rtol=1e-10, atol=1e-12)
    for shift in (-0.5, 0.5):
        assert np.all(loss.pointwise(ys, etas + shift)[0] + conjugate > slope * (etas + shift))


def test_the_third_derivative_is_at_most_the_second():
    """A proof: L'' - L''' and L'' + L''' are built from terms that cannot be negative."""
    size, odds, ratio = sp.Symbol("size", nonnegative=True), *sp.symbols("odds ratio", positive=True)
    for family, sign in product(("gaussian", "binomial", "poisson", "gamma", "tweedie"), (1, -1)):
        second = formulas.curvature(family)
        room = (second + sign * second.diff(eta)).subs(y, size)
        if family == "binomial":
            room = sp.factor(room.subs(eta, sp.log(odds)))
        terms = sp.collect(sp.expand(room), size, evaluate=False).values() if family == "tweedie" else [room]
        assert all(sp.factor(sp.simplify(t).subs(power, 1 + ratio / (1 + ratio))).is_nonnegative for t in terms)


def test_the_third_derivative_of_probit_is_at_most_eta_plus_one_times_the_second():
    # Both are linear in y, so its ends are enough. This is a grid, not a proof.
    ys, etas = np.array(list(product((0, 1), np.arange(-16, 16.1, 0.25)))).T
    second = formulas.curvature("probit")
    assert np.all(abs(evaluate(second.diff(eta) / second, None, ys, etas)) <= abs(etas) + 1)


@pytest.mark.parametrize(("family", "p"), SINGLE[1:])
def test_the_judges_inequality_holds_as_far_as_a_loss_says_it_reaches(family, p):
    loss, ys, etas = grid(family, p, (-6.0, -2.0, 0.0, 1.0, 6.0))
    value, slope, curvature = loss.pointwise(ys, etas)
    for side, d in product((1, -1), np.geomspace(0.05, 10, 8)):
        step = side * np.array([loss.reach(abs(at)) for at in etas])
        floor = value + (slope + curvature * step) * side * d - curvature * step**2
        assert np.all(evaluate(formulas.loss(family), p, ys, etas + side * d) >= floor - 1e-14 * abs(floor))


@pytest.mark.parametrize("name", COUPLED)
def test_the_derivatives_of_a_coupled_loss(name):
    loss, symbols, expression = coupled(name)
    flat, point = list(symbols.flat), np.random.default_rng(1).normal(size=symbols.shape)
    gradient = [expression.diff(symbol) for symbol in flat]
    derived = sp.lambdify(flat, [expression, gradient, [[g.diff(symbol) for symbol in flat] for g in gradient]])
    value, slopes, hessian = derived(*point.flat)
    at = loss.expand(point)
    assert at.value == pytest.approx(value, rel=1e-14)
    assert_allclose(at.gradient.ravel(), slopes, atol=1e-14)
    axes = np.eye(len(flat)).reshape(-1, *symbols.shape)
    assert_allclose(at.hessian_times(axes).reshape(len(flat), -1), hessian, atol=1e-14)


@pytest.mark.parametrize("name", [name for name in COUPLED if name != "mgaussian"])
def test_a_coupled_loss_bends_no_faster_than_the_spread_of_the_direction(name):
    # |f'''| <= (max d - min d) f'' along eta + t d, as for any sum of log-sum-exp terms.
    _, symbols, expression = coupled(name)
    t, rng = sp.Symbol("t"), np.random.default_rng(2)
    point, d = (rng.integers(-8, 9, symbols.size) / 4 for _ in range(2))
    along = expression.xreplace({s: a + t * b for s, a, b in zip(symbols.flat, point, d, strict=True)})
    second, third = sp.lambdify(t, [along.diff(t, 2), along.diff(t, 3)])(np.linspace(-2, 2, 21))
    assert np.all(abs(third) <= np.ptp(d) * second)


@pytest.mark.parametrize("name", COUPLED)
def test_the_saturated_value_of_a_coupled_loss_is_its_infimum(name):
    loss, symbols, expression = coupled(name)
    flat = list(symbols.flat)
    function = sp.lambdify([flat], [expression, [expression.diff(symbol) for symbol in flat]])
    least = minimize(function, np.zeros(len(flat)), jac=True, tol=1e-10).fun
    assert loss.saturated() == pytest.approx(least, abs=1e-7)
