"""The objective, stated directly to cvxpy. Its answers have no exact zeros, and are evidence rather than proof.

Here coefficients are p x K and linear predictors n x K, with K = 1 for a single response.
"""

import warnings
from collections.abc import Mapping
from dataclasses import dataclass
from operator import eq, ge, le
from typing import Any, TypeAlias

import cvxpy as cp
import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse, special

from oracle.core.arithmetic import Array
from oracle.core.errors import NotConverged
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.witnesses.risk_sets import risk_sets
from oracle.witnesses.units import Units, natural_units, rows

Expression: TypeAlias = Any

TIGHT = {"solver": "CLARABEL", "tol_gap_abs": 1e-10, "tol_gap_rel": 1e-10, "tol_feas": 1e-10, "max_iter": 500}
TIGHT["max_step_fraction"] = 0.9  # At the default of 0.99 Clarabel often stalls short of these tolerances.
SHORTER_STEPS = (0.8, 0.7, 0.6, 0.5)  # Whether it still stalls turns on the last bits, so another route may not.
NEWTON_STEPS, HALVINGS = 50, 40
NEWTON_GAIN = 1e-10  # A probit step that promises less than this is the last.


@dataclass(frozen=True, eq=False)
class Testimony(Solution):
    """A Solution with cvxpy's own `status`. It has `converged` only if that is "optimal"."""

    status: str = cp.OPTIMAL


def solve(problem: Problem, settings: Mapping[str, Any] = TIGHT) -> Testimony:
    """cvxpy's answer, or NotConverged if it has none. `settings` are the arguments of `cvxpy.Problem.solve`."""
    require_minimiser(problem)
    program = _Program(problem, natural_units(problem), settings)
    if problem.family == "probit":
        status = _newton(program)
    else:
        status = program.minimise(_loss(problem, program.units.y, program.eta))
    coef, intercept = program.answer()
    return Testimony(coef, intercept, objective(problem, coef, intercept), status == cp.OPTIMAL, status)


def objective(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0) -> float:
    """The value of this witness's statement of the objective, bounds ignored."""
    X, y, w, offset, t = rows(problem)
    b, b0 = problem.answer(coef, intercept)
    b = b.reshape(problem.p, -1)
    eta = offset + b0 + X @ b
    loss = _probit(y, eta, w)[0] if problem.family == "probit" else _loss(problem, y / t, cp.Constant(eta / t)).value
    return float(loss + _penalty(problem, problem.scale, cp.Constant(b / t)).value)


def _loss(problem: Problem, y: Array, eta: Expression) -> Expression:
    w = problem.weights[problem.weights > 0, None] / problem.weights.sum()
    match problem.family, problem.power:
        case "gaussian" | "mgaussian", _:
            return cp.sum_squares(cp.multiply(np.sqrt(w), y - eta)) / 2
        case "cox", _:
            return _cox(problem, eta[:, 0])
        case "binomial", _:
            losses = cp.logistic(eta) - cp.multiply(y, eta)
        case "poisson", _:
            losses = cp.exp(eta) - cp.multiply(y, eta)
        case "gamma", _:
            losses = cp.exp(np.log(y) - eta) + eta
        case "tweedie", float(power):
            falling = cp.exp(cp.multiply((1 - power) * (y > 0), eta))  # Where y = 0, keep its cone from growing.
            losses = cp.multiply(y, falling) / (power - 1) + cp.exp((2 - power) * eta) / (2 - power)
        case _:
            normaliser = cp.log_sum_exp(eta, axis=1, keepdims=True)
            losses = cp.multiply(y.sum(axis=1, keepdims=True), normaliser)
            losses -= cp.sum(cp.multiply(y, eta), axis=1, keepdims=True)
    return cp.sum(cp.multiply(w, losses))


def _cox(problem: Problem, eta: Expression) -> Expression:
    weights, place = problem.weights, np.cumsum(problem.weights > 0) - 1
    terms = [cp.Constant(0.0)]
    for at_risk, failing in risk_sets(problem):
        shares = np.arange(len(failing)) / len(failing) if problem.ties == "efron" else np.zeros(1)
        for removed in shares:
            remaining = weights[at_risk] * (1 - removed * np.isin(at_risk, failing))
            terms.append(weights[failing].sum() / len(shares) * cp.log_sum_exp(eta[place[at_risk]] + np.log(remaining)))
        terms.append(-weights[failing] @ eta[place[failing]])
    return cp.sum(cp.hstack(terms)) / weights.sum()


def _penalty(problem: Problem, s: Array, b: Expression) -> Expression:
    """Terms of weight zero are left out: their cones would have no bounded solution."""
    lasso = problem.lam * problem.alpha * problem.penalty_factor * s
    ridge = problem.lam * (1 - problem.alpha) * problem.penalty_factor * s**2
    total = cp.Constant(0.0)
    if (kinked := np.flatnonzero(lasso)).size:
        total += lasso[kinked] @ cp.norm(b[kinked], 2 if problem.grouped else 1, axis=1)
    if ridge.any():
        total += cp.sum_squares(cp.multiply(np.sqrt(ridge)[:, None], b)) / 2
    return total


class _Program:
    """The variables, linear predictor, penalty and bounds of a problem, in its natural units."""

    def __init__(self, problem: Problem, units: Units, settings: Mapping[str, Any]) -> None:
        self.problem, self.units, self.settings = problem, units, settings
        n, K = units.offset.shape
        self.b = cp.Variable((problem.p, K))
        self.b0 = cp.Variable((1, K)) if problem.intercept else cp.Constant(np.zeros((1, K)))
        self.eta = units.offset + sparse.csc_array(np.ones((n, 1))) @ self.b0 + units.X @ self.b
        self.penalty = _penalty(problem, problem.scale * units.column, self.b) / units.objective
        self.lower, self.upper = (bound[:, None] / units.coef for bound in problem.box)

    def minimise(self, loss: Expression) -> str:
        fixed = self.lower == self.upper
        below, above = np.isfinite(self.lower) & ~fixed, np.isfinite(self.upper) & ~fixed
        rules = [(eq, fixed, self.lower), (ge, below, self.lower), (le, above, self.upper)]
        constraints = [holds(self.b[where], bound[where]) for holds, where, bound in rules if where.any()]
        program = cp.Problem(cp.Minimize(loss + self.penalty), constraints)
        status = _run(program, self.settings)
        for fraction in SHORTER_STEPS if "max_step_fraction" in self.settings else ():
            if status == cp.OPTIMAL_INACCURATE:
                status = _run(program, {**self.settings, "max_step_fraction": fraction, "warm_start": False})
        return status

    def answer(self) -> tuple[Array, float | Array]:
        problem, units = self.problem, self.units
        lower, upper = problem.box
        coef = np.clip(self.b.value * units.coef, lower[:, None], upper[:, None])
        intercept = (units.shift + units.spread * self.b0.value[0] - units.centre @ coef) * problem.intercept
        return coef.reshape(problem.coef_shape), intercept if len(problem.coef_shape) == 2 else intercept.item()


def _run(program: Any, settings: Mapping[str, Any]) -> str:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Solution may be inaccurate")  # The status says so.
        try:
            program.solve(**settings)
        except cp.SolverError as error:
            raise NotConverged(f"cvxpy has no answer: {error}") from error
    if program.status not in cp.settings.SOLUTION_PRESENT:
        raise NotConverged(f"cvxpy has no answer: its status is {program.status}")
    return str(program.status)


def _probit(y: Array, eta: Array, w: Array) -> tuple[float, Array, Array]:
    """The mean probit loss, and its first two derivatives in each eta."""
    loss, slope, curvature = 0.0, np.zeros_like(eta), np.zeros_like(eta)
    for share, sign in ((w[:, None] * y, 1), (w[:, None] * (1 - y), -1)):
        hazard = np.sqrt(2 / np.pi) / special.erfcx(-sign * eta / np.sqrt(2))
        loss -= np.sum(share * special.log_ndtr(sign * eta))
        slope -= share * sign * hazard
        curvature += share * hazard * (hazard + sign * eta)
    return loss, slope, curvature


def _newton(program: _Program) -> str:
    """log Phi has no exact conic form, so cvxpy minimises a sequence of quadratic approximations to the probit loss."""
    y, w = program.units.y, rows(program.problem).w
    variables = program.eta.variables()
    for variable in variables:
        variable.value = np.zeros(variable.shape)
    program.b.value = np.clip(program.b.value, program.lower, program.upper)
    for _ in range(NEWTON_STEPS):
        before, eta, penalty = [variable.value for variable in variables], program.eta.value, program.penalty.value
        loss, slope, curvature = _probit(y, eta, w)
        step = program.eta - eta
        quadratic = cp.sum(cp.multiply(slope, step)) + cp.sum_squares(cp.multiply(np.sqrt(curvature), step)) / 2
        status = program.minimise(quadratic)
        if penalty - program.penalty.value - quadratic.value <= NEWTON_GAIN:
            return status
        for _ in range(HALVINGS):
            if _probit(y, program.eta.value, w)[0] + program.penalty.value < loss + penalty:
                break
            for variable, old in zip(variables, before, strict=True):
                variable.value = (variable.value + old) / 2
    return str(cp.USER_LIMIT)
