"""How accurate a timed answer is, by formulas that share nothing with the solver."""

from typing import Any

import numpy as np

import oracle


def null_scale(problem: oracle.Problem) -> float:
    """Half the mean null deviance, which makes gaps free of units."""
    return float(oracle.solve(problem.replace(lam=1e50)).objective - problem.sample.loss.saturated())


def dual_bound(problem: oracle.Problem, coef: Any, intercept: Any) -> float:
    """The dual objective at the answer's own residual, made feasible in the usual way.

    The intercept is refitted, so that the residual sums to 0, and a lasso's residual is shrunk by a factor c. The
    term in (1 - c)^2 is the Gaussian one for every family; it is below 1e-20 wherever the gap is near the target.
    """
    loss, design = problem.sample.loss, problem.sample.design
    eta = problem.linear_predictor(coef, intercept).T
    at = loss.expand(eta)
    shifts = np.eye(eta.size // problem.n).reshape(-1, *eta.shape[:-1], 1) * np.ones(problem.n)
    for _ in range(2 * problem.intercept):
        hessian = at.hessian_times(shifts).sum(axis=-1).reshape(len(shifts), -1)
        step = np.linalg.lstsq(hessian, at.gradient.sum(axis=-1).ravel(), rcond=1e-10)[0]
        eta = eta - np.tensordot(step, shifts, 1)
        at = loss.expand(eta)
    gradient = design.tdot(at.gradient).T
    size = np.linalg.norm(gradient, axis=1) if problem.grouped else np.abs(gradient)
    l1, l2 = problem.lam * problem.alpha, problem.lam * (1 - problem.alpha)
    c = 1.0 if l2 else min(1.0, l1 / size.max())
    conjugate = np.sum(np.maximum(size - l1, 0) ** 2) / (2 * l2) if l2 else 0.0
    return float(at.value - c * np.vdot(gradient, coef) - conjugate - (1 - c) ** 2 * (at.value - loss.saturated()))
