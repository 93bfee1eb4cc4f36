"""Faults in the method itself."""

import numpy as np
from faulty.faults.registry import best_without, exact_update, fault, strengths, sweeps
from faulty.honest import best, soft_threshold

from oracle import Answer, fast
from oracle.core.design import dense


@fault("ridge-uses-lambda")
def denominator_with_all_of_lambda(problem, *_):
    return sweeps(problem, 60, lambda z, curvature, l1, l2: soft_threshold(z, l1) / (curvature + l1 + l2))


@fault("ridge-missing")
def denominator_without_ridge(problem, *_):
    return best(problem, **({"lam": 0.0} if problem.alpha == 0 else strengths(problem.lam * problem.alpha, 0.0)))


@fault("one-sweep")
def one_sweep(problem, *_):
    return sweeps(problem, 1, exact_update)


@fault("stopped-early")
def claims_convergence_after_twenty_sweeps(problem, *_):
    return Answer(*sweeps(problem, 20, exact_update), converged=True)


@fault("frozen-coordinate")
def coordinates_frozen_at_zero(problem, *_):
    return best_without(problem, sweeps(problem, 2, exact_update)[0] == 0)


@fault()
def small_coefficients_set_to_zero(problem, *_):
    coef, intercept = best(problem)
    return coef * (np.abs(coef) > 1e-4), intercept


@fault()
def null_too_soon(problem, *_):
    top = fast.lambda_max(problem)
    return best(problem, lam=top if 0.98 * top < problem.lam < top else problem.lam)


@fault()
def at_most_n_coefficients(problem, *_):
    coef, intercept = best(problem)
    coef[np.argsort(-np.abs(coef))[problem.n :]] = 0
    return coef, intercept


@fault()
def duplicate_columns_dropped(problem, *_):
    first = np.unique(dense(problem.X), axis=1, return_index=True)[1]
    return best_without(problem, ~np.isin(np.arange(problem.p), first))


@fault()
def duplicate_rows_dropped(problem, *_):
    first = np.unique(np.column_stack([dense(problem.X), problem.y]), axis=0, return_index=True)[1]
    return best(problem, weights=problem.weights * np.isin(np.arange(problem.n), first))


@fault("not-finite")
def divides_by_a_zero_column(problem, *_):
    coef, intercept = best(problem)
    return np.where(dense(problem.X).any(axis=0), coef, np.nan), intercept


@fault()
def divides_by_the_spread_of_y(problem, *_):
    1 / float(problem.y.std())
    return best(problem)


@fault(family="poisson")
def linear_predictor_capped(problem, *_):
    return best(problem, y=np.minimum(problem.y, np.exp(10)))
