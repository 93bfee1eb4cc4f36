"""Correct solvers: one that takes everything, for the faults to spoil, and some that a user might write."""

from dataclasses import replace

import numpy as np
from scipy.special import expit

from oracle import Answer, Problem, Solver, fast
from oracle.properties.trials import run_check
from oracle.solvers.calling import call
from oracle.solvers.capabilities import capabilities
from oracle.solvers.signatures import OPTIONS


def on_problems(function):
    """An entry point that hands `function` a Problem, and `start` or `lambdas` if there is one."""

    def entry(X, y, lam=1.0, start=None, lambdas=None, **options):
        extra = [value for value in (start, lambdas) if value is not None]
        return function(Problem(X, y, lam, **options), *extra)

    return entry


def best(problem, *_start, **changes):
    solution = fast.descend(problem.replace(**changes))
    return solution.coef, solution.intercept


def means(problem, **changes):
    eta = problem.replace(**changes).linear_predictor(*best(problem))
    return problem.sample.family.mean(eta.T).T


def grid_from(top):
    return top * 0.5 ** np.arange(5)


def steps(problem):
    """Along a straight line to the minimiser, a convex function never rises."""
    coef, intercept = best(problem)
    return [(share * coef, share * intercept) for share in (0.0, 0.5, 0.9, 1.0)]


EVERYTHING = Solver(
    on_problems(best),
    options=(*OPTIONS, "start"),
    sparse=True,
    float32=True,
    lambda_max=on_problems(fast.lambda_max),
    grid=on_problems(lambda problem: grid_from(fast.lambda_max(problem))),
    path=on_problems(fast.path),
    predict=on_problems(means),
    iterates=on_problems(steps),
)


def soft_threshold(z, t):
    return np.sign(z) * np.maximum(np.abs(z) - t, 0)


def textbook_descent(X, y, lam, alpha, weights, intercept):
    """The intercept is one more coordinate, and nothing is centred."""
    w, residual = weights / weights.sum(), y.astype(float)
    coef, level, curvature = np.zeros(X.shape[1]), 0.0, w @ X**2
    for _ in range(1000):
        before = residual.copy()
        if intercept:
            level, residual = level + w @ residual, residual - w @ residual
        for j in np.flatnonzero(curvature):
            z = (w * X[:, j]) @ residual + curvature[j] * coef[j]
            new = soft_threshold(z, lam * alpha) / (curvature[j] + lam * (1 - alpha))
            residual -= (new - coef[j]) * X[:, j]
            coef[j] = new
        if np.abs(residual - before).max() <= 1e-9 * y.std():
            return Answer(coef, level, converged=True)
    return Answer(coef, level, converged=False)


def proximal_gradient(X, y, lam, alpha, family, intercept):
    """A fixed step, a fixed budget, and no acceleration."""
    A = np.column_stack([X, np.full(len(y), float(intercept))])
    penalised, beta = np.append(np.ones(X.shape[1]), 0.0), np.zeros(A.shape[1])
    mean, steepest = (expit, 0.25) if family == "binomial" else (lambda eta: eta, 1.0)
    step = len(y) / (steepest * np.linalg.norm(A, 2) ** 2)
    for _ in range(5000):
        z = beta - step * A.T @ (mean(A @ beta) - y) / len(y)
        beta, before = (
            soft_threshold(z, step * lam * alpha * penalised) / (1 + step * lam * (1 - alpha) * penalised),
            beta,
        )
        if np.array_equal(beta, before) or np.abs(beta - before).max() < 1e-10 * np.abs(beta).max():
            break
    return Answer(beta[:-1], beta[-1], converged=False)


def examine(solver, checks, *, diagnose=False, intercept=True):
    """Each check's result, in this process."""
    declared = replace(capabilities(solver), intercept=intercept)
    return (run_check(check, declared, lambda request: call(solver, request), diagnose=diagnose) for check in checks)


def plain_cvxpy(X, y, lam, alpha, family, weights, intercept, lower):
    """The objective as it is written, with no rescaling. It returns no exact zeros."""
    import cvxpy as cp

    coef, level = cp.Variable(X.shape[1]), cp.Variable() if intercept else cp.Constant(0.0)
    eta = X @ coef + level
    if family == "gaussian":
        losses = cp.square(y - eta) / 2
    else:
        losses = (cp.logistic(eta) if family == "binomial" else cp.exp(eta)) - cp.multiply(y, eta)
    penalty = lam * (alpha * cp.norm1(coef) + (1 - alpha) * cp.sum_squares(coef) / 2)
    bounds = [coef[j] >= lower[j] for j in np.flatnonzero(np.isfinite(lower))]
    model = cp.Problem(cp.Minimize(weights @ losses / weights.sum() + penalty), bounds)
    try:
        model.solve(cp.CLARABEL, tol_gap_abs=1e-11, tol_gap_rel=1e-11, tol_feas=1e-11)
    except cp.SolverError:
        return Answer(np.zeros(X.shape[1]), 0.0, converged=False)
    if coef.value is None:
        return Answer(np.zeros(X.shape[1]), 0.0, converged=False)
    return Answer(coef.value, level.value, converged=model.status == cp.OPTIMAL)
