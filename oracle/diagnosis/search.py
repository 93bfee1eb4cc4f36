"""Find the problem for which an answer is optimal."""

from numpy.typing import ArrayLike

from oracle import judge
from oracle.conventions import glmnet
from oracle.core.problem import Problem
from oracle.diagnosis.cause import Cause


def diagnose(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> list[Cause]:
    """The causes that explain why this answer is not optimal, likeliest first."""
    if judge.check(problem, coef, intercept, tol) or glmnet.obstacle(problem) or not problem.penalty_factor.any():
        return []
    solved = glmnet.solved(problem)
    cause = Cause("glmnet", solved, "This answer is optimal under glmnet's conventions.")
    return [cause] if judge.check(solved, coef, intercept, tol) else []
