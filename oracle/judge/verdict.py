"""`check`: try ever more careful proofs until one decides."""

import math
from contextlib import closing
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.stacking import stacked
from oracle.judge import points
from oracle.judge.attempts import attempts
from oracle.judge.kernel.balls import EPS
from oracle.judge.scale import null_scale

LARGEST_OVERSTEP = 1e-6  # Relative. Single precision rounds by less.


@dataclass(frozen=True)
class Verdict:
    """`excess` contains (P(answer) - P*) / S. `reason` says in words why the status is what it is."""

    status: Literal["pass", "fail", "undecided"]
    excess: tuple[float, float]
    tol: float
    reason: str

    def __bool__(self) -> bool:
        return self.status == "pass"

    def __str__(self) -> str:
        return f"{self.status}: {self.reason}"


def check(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> Verdict:
    """Prove that the answer's objective is within tol * S of the optimum, or that it is not.

    Raises NoMinimiser if there is no optimum. docs/proof.md defines S and gives the argument.
    """
    if not isinstance(problem, Problem):
        raise InputError(f"problem is of type {type(problem).__name__}, but must be an oracle.Problem(X, y, lam, ...)")
    tol = inputs.scalar("tol", tol)
    given = stacked(*problem.answer(coef, intercept))
    low, high = 0.0, math.inf
    with np.errstate(all="ignore"):
        answer = points.feasible(problem, given)
        if flaw := _flaw(problem, given, answer, tol):
            require_minimiser(problem)
            return Verdict("fail", (math.inf, math.inf), tol, flaw)
        with closing(attempts(problem, answer)) as enclosures:
            for at_least, at_most in enclosures:
                low, high = max(low, at_least), min(high, at_most)
                if high <= tol:
                    return Verdict("pass", (low, high), tol, _reason(f"at most {high:.2e}", tol))
                if low > tol:
                    return Verdict("fail", (low, high), tol, _reason(f"at least {low:.2e}", tol))
    return Verdict("undecided", (low, high), tol, _reason(f"between {low:.2e} and {high:.2e}", tol))


def _reason(amount: str, tol: float) -> str:
    return f"the objective is {amount} above the optimum, in units of the null model's loss; allowed {tol:g}"


def _flaw(problem: Problem, given: Array, clipped: Array, tol: float) -> str:
    """Why the answer has no finite objective, if it has none."""
    wrong = ~np.isfinite(given)
    if not wrong.any() and (given != clipped).any():
        wrong = abs(given - clipped) > _allowed_overstep(problem, clipped, tol)
    if not wrong.any():
        return ""
    *response, j = at = tuple(map(int, np.argwhere(wrong)[0]))
    name = f"coef{[j - 1, *response]}" if j else "the intercept"
    if not np.isfinite(given[at]):
        rule = "is not a finite number"
    elif j == 0:
        rule = "must be 0, as the problem has no intercept"
    elif problem.scale[j - 1] == 0:
        rule = "must be 0, as its column is constant and standardize is on"
    else:
        rule = f"is beyond its bound of {clipped[at]:.9g}"
    return f"{name} = {given[at]:.9g} {rule}"


def _allowed_overstep(problem: Problem, bound: Array, tol: float) -> Array:
    """A share tol of the bound, or of the least coefficient that would move the fit by one unit or cost S."""
    moments, scale = problem.sample.moments, null_scale(problem)
    column_size = np.append(1.0, np.sqrt(moments.variance + moments.mean**2))
    fit_unit = math.sqrt(2 * scale) if problem.sample.family.quadratic else 1.0
    moves_fit = fit_unit / np.where(column_size > 0, column_size, 1.0)
    costs_scale = np.append(np.inf, np.minimum(scale / abs(problem.l1), np.sqrt(2 * scale / abs(problem.l2))))
    natural = np.minimum(moves_fit, costs_scale)
    if problem.response_scale is not None:
        natural = natural * problem.response_scale[:, None]
    allowed: Array = min(max(tol, 4 * EPS), LARGEST_OVERSTEP) * np.maximum(abs(bound), natural)
    return allowed
