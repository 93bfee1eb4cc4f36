"""The solver's entry points."""

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.errors import InputError, NotConverged
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.fast.simple import fit

Start = tuple[ArrayLike, ArrayLike]


def _run(problem, start, null=False):
    with np.errstate(all="ignore"):
        coef, intercept, converged, gradient, collapsed = fit(problem, start, null)
    if not problem.sample.loss.quadratic and (collapsed or not converged):
        from oracle.core.existence import require_minimiser

        require_minimiser(problem.replace(lam=1.0) if null else problem)
    return Solution(coef, intercept, problem.objective(coef, intercept), converged), gradient


def descend(problem: Problem, start: Start | None = None) -> Solution:
    return _run(problem, start)[0]


def solve(problem: Problem, start: Start | None = None) -> Solution:
    solution = descend(problem, start)
    if not solution.converged:
        raise NotConverged(f"solve could not reach the optimum of {problem}")
    return solution


def path(problem: Problem, lambdas: ArrayLike) -> list[Solution]:
    values = inputs.floats("lambdas", lambdas)
    if values.ndim != 1:
        raise InputError(f"lambdas has shape {values.shape}, but must be a list of numbers")
    return [solve(problem.replace(lam=lam)) for lam in values]


def null_fit(problem: Problem) -> Solution:
    return _run(problem, None, True)[0]


def lambda_max(problem: Problem) -> float:
    null, g = _run(problem, None, True)
    lower, upper = (side[:, None] for side in problem.box)
    b = null.coef.reshape(g.shape)
    g = np.where(np.where(g > 0, b <= lower, b >= upper), 0.0, g)
    size = np.linalg.norm(g, axis=1) if problem.grouped else np.abs(g).max(axis=1)
    pulled = (size > 0) & (problem.penalty_factor > 0)
    with np.errstate(divide="ignore"):
        return float(np.max(size[pulled] / problem.replace(lam=1.0).l1[pulled], initial=0.0))
