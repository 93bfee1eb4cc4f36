"""Exact answers to small problems. Every float in a Problem is taken as the rational number that it is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy as sp

from oracle.core.design import dense
from oracle.core.errors import InputError, Unprovable
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.witnesses import sympy as formulas
from oracle.witnesses.risk_sets import risk_sets
from oracle.witnesses.sympy import Coefficient, Expr

MOST_CASES = 3**7  # Patterns of signs and bounds among columns that are not orthogonal to one another.
DEEPEST_ROOT = 8  # The float 1.2 has denominator 2^52, and sympy would never finish taking that root exactly.
DIGITS = 30  # Enough that rounding again, to a double, gives the nearest one.


@dataclass(frozen=True)
class ExactSolution:
    """sympy numbers: rationals, with square roots under `standardize`."""

    coef: tuple[Expr, ...]
    intercept: Expr
    objective: Expr

    def rounded(self) -> Solution:
        intercept, objective, *coef = (float(sp.N(x, DIGITS)) for x in (self.intercept, self.objective, *self.coef))
        return Solution(np.array(coef), intercept, objective)


def solve(problem: Problem) -> ExactSolution:
    """The minimiser of a Gaussian problem with any options, or Unprovable if it may not be unique.

    Orthogonal designs and ridge may have any number of columns. Otherwise there may be about seven.

    >>> solve(Problem([[1, 1], [-1, 0], [0, -1]], [2, -1, 0], lam=0.25, alpha=0.5))
    ExactSolution(coef=(295/297, 79/297), intercept=1/3, objective=1933/7128)
    """
    if problem.family != "gaussian":
        raise InputError(f"family is {problem.family!r}, but only a gaussian problem has a minimiser in closed form")
    return _minimise(problem, _unknowns(problem))


def lambda_max(problem: Problem) -> Expr:
    """The least lambda at which every penalised coefficient is zero, or `sympy.oo` if there is none.

    The null model must have a closed form. Outside the Gaussian family that means no unpenalised column, and no
    offset that varies beside an intercept.

    >>> lambda_max(Problem([[0], [1], [3]], [0, 1, 1], lam=1, family="binomial"))
    4/9
    """
    unknowns, s, v = _unknowns(problem), _scale(problem), _exact(problem.penalty_factor)
    if any(v[j] and not b.lower <= 0 <= b.upper for j, b in enumerate(unknowns)):
        raise InputError("the bounds keep a penalised coefficient from zero")
    eta = np.array(sp.symarray("eta", problem.offset.shape, real=True))
    loss, null = mean_loss(problem, eta), dict(zip(eta.flat, _null_predictor(problem).flat, strict=True))
    # Never `simplify` these: it takes e^(p / q) for a polynomial of degree p, and a float's p can crash the process.
    slopes = np.array([loss.diff(symbol).xreplace(null) for symbol in eta.flat]).reshape(problem.n, -1)
    associations = -_exact(dense(problem.X)).T @ slopes * _response_scale(problem)
    thresholds = [sp.S.Zero]
    for j, b in enumerate(unknowns):
        pulls = [c for c in associations[j] if (c.is_positive and b.upper > 0) or (c.is_negative and b.lower < 0)]
        if not pulls or not v[j]:
            continue
        if problem.alpha == 0:
            return sp.oo
        for c in [sp.sqrt(sum(c**2 for c in pulls))] if problem.grouped else pulls:
            values = {formulas.c: c / (v[j] * s[j]), formulas.alpha: sp.Rational(problem.alpha)}
            thresholds.append(formulas.lambda_max().xreplace(values))
    return max(thresholds, key=lambda threshold: sp.N(threshold, DIGITS))


def mean_loss(problem: Problem, eta: Any) -> Expr:
    """The mean loss of any family, for an array of expressions with the shape of `problem.offset`."""
    weights, eta = _exact(problem.weights), np.array(eta, dtype=object)
    if problem.family == "cox":
        return _partial_likelihood(problem, weights, eta) / sum(weights)
    kept = problem.weights > 0
    losses = [_row_loss(problem, y, row) for y, row in zip(_exact(problem.sample.y), eta[kept], strict=True)]
    return sp.Add(*(weights[kept] / sum(weights) * losses))


def _row_loss(problem: Problem, y: Any, eta: Any) -> Expr:
    if problem.family == "multinomial":
        return sum(y) * sp.log(sum(map(sp.exp, eta))) - y @ eta
    if problem.family == "mgaussian":
        return sum(((y - eta) / _response_scale(problem)) ** 2) / 2
    power = sp.Rational(problem.power or 0)
    if power.q > DEEPEST_ROOT:
        power = sp.Float(power, 2 * DIGITS)
    return formulas.loss(problem.family).xreplace({formulas.y: y, formulas.eta: eta, formulas.power: power})


def _partial_likelihood(problem: Problem, weights: Any, eta: Any) -> Expr:
    risk, terms = weights * [sp.exp(x) for x in eta], []
    for at_risk, failing in risk_sets(problem):
        for k, row in enumerate(failing):
            removed = sp.Rational(k, len(failing)) if problem.ties == "efron" else 0
            remaining = sum(risk[at_risk]) - removed * sum(risk[failing])
            terms.append(sum(weights[failing]) / len(failing) * sp.log(remaining) - weights[row] * eta[row])
    return sp.Add(*terms)


def _minimise(problem: Problem, unknowns: Sequence[Coefficient]) -> ExactSolution:
    symbols, b0 = [b.symbol for b in unknowns], sp.Dummy("b0", real=True)
    ring, intercept, *coef = sp.ring([b0, *symbols], sp.QQ)  # Polynomial arithmetic is far quicker than `expand`.
    row_loss = sp.Poly(formulas.loss("gaussian"), formulas.eta)
    eta = _exact(problem.offset) + _exact(dense(problem.X)) @ np.array(coef, dtype=object)
    smooth = ring.zero
    for w, y, row in zip(_shares(problem), _exact(problem.y), eta, strict=True):
        for (degree,), factor in row_loss.terms():
            smooth += w * factor.xreplace({formulas.y: y}) * (intercept + row) ** degree
    l2 = sp.Rational(problem.lam) * (1 - sp.Rational(problem.alpha)) * _exact(problem.penalty_factor)
    smooth += sum(weight * s**2 / 2 * b**2 for weight, s, b in zip(l2, _scale(problem), coef, strict=True))
    best_b0 = sp.solve(smooth.diff(intercept).as_expr(), b0)[0] if problem.intercept else sp.S.Zero
    smooth = smooth.compose(intercept, ring(best_b0))

    hessian = sp.Matrix([[smooth.diff(row).diff(column).as_expr() for column in coef] for row in coef])
    values: dict[Expr, Expr] = {}
    for block in hessian.connected_components():  # Orthogonal columns can be solved for apart.
        values |= _minimise_block(smooth.as_expr(), [unknowns[j] for j in block], hessian[block, block])
    objective = smooth.as_expr().xreplace(values) + sum(b.l1 * abs(values[b.symbol]) for b in unknowns)
    return ExactSolution(tuple(values[b] for b in symbols), sp.expand(best_b0.xreplace(values)), sp.expand(objective))


def _minimise_block(smooth: Expr, unknowns: Sequence[Coefficient], hessian: Any) -> dict[Expr, Expr]:
    if (cases := math.prod(len(b.pieces()) for b in unknowns)) > MOST_CASES:
        raise InputError(f"{len(unknowns)} correlated columns give {cases} cases to try, but the limit is {MOST_CASES}")
    symbols = [b.symbol for b in unknowns]
    for regime in formulas.regimes(smooth, unknowns):
        if regime.condition:
            level = sorted({symbols.index(symbol) for symbol, rate in regime.rates if rate == 0})
            if hessian[level, level].to_DM().rank() == len(level):  # Every move rises, at first or second order.
                return dict(zip(symbols, regime.point, strict=True))
            break
    raise Unprovable("the columns in play are linearly dependent, so the minimiser may not be unique")


def _null_predictor(problem: Problem) -> Any:
    """The linear predictor at the optimum with every penalised coefficient at zero."""
    offset, unknowns = _exact(problem.offset), _unknowns(problem)
    if problem.family == "gaussian":
        held = [Coefficient(b.symbol, 0, sp.S.Zero, sp.S.Zero) for b in unknowns]
        null = _minimise(problem, [held[j] if problem.penalty_factor[j] else b for j, b in enumerate(unknowns)])
        return offset + null.intercept + _exact(dense(problem.X)) @ np.array(null.coef)
    if not problem.penalty_factor.all() or (problem.intercept and np.ptp(problem.offset, axis=0).any()):
        raise InputError(f"with unpenalised columns or an offset, this {problem.family} null model has no closed form")
    if not problem.intercept:
        return offset
    require_minimiser(problem.replace(lam=1.0))
    # The slope of each loss is linear in y, so the best constant is the link of the mean response.
    link = formulas.link({"multinomial": "poisson", "mgaussian": "gaussian"}.get(problem.family, problem.family))
    means = _shares(problem)[problem.weights > 0] @ _exact(problem.sample.y)
    return np.resize([link.xreplace({formulas.y: mean}) for mean in np.ravel(means)], offset.shape)


def _unknowns(problem: Problem) -> list[Coefficient]:
    s = _scale(problem)
    l1 = sp.Rational(problem.lam) * sp.Rational(problem.alpha) * _exact(problem.penalty_factor) * s
    lower, upper = (np.where(s == 0, sp.S.Zero, _exact(bound)) for bound in (problem.lower, problem.upper))
    return [Coefficient(sp.Dummy(f"b{j}", real=True), l1[j], lower[j], upper[j]) for j in range(problem.p)]


def _scale(problem: Problem) -> Any:
    if not problem.standardize:
        return _exact(np.ones(problem.p))
    w, X = _shares(problem), _exact(dense(problem.X))
    return np.array([sp.sqrt(variance) for variance in w @ (X - w @ X) ** 2])


def _shares(problem: Problem) -> Any:
    weights = _exact(problem.weights)
    return weights / sum(weights)


def _response_scale(problem: Problem) -> Any:
    return _exact(1.0 if problem.response_scale is None else problem.response_scale)


_exact = np.frompyfunc(lambda x: sp.Rational(x) if math.isfinite(x) else sp.sympify(x), 1, 1)
