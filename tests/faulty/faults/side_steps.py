"""Faults in the steps around the fit: weights, offsets, bounds and the families' own options."""

import numpy as np
from faulty.faults.registry import fault
from faulty.honest import best


@fault("intercept-wrong")
def intercept_from_unweighted_means(problem, *_):
    coef, _ = best(problem)
    return coef, np.mean(problem.y - problem.linear_predictor(coef)) * problem.intercept


@fault("weights-squared")
def weights_squared(problem, *_):
    return best(problem, weights=problem.weights**2)


@fault()
def zero_weights_floored(problem, *_):
    return best(problem, weights=np.maximum(problem.weights, 0.01 * problem.weights.max() * (problem.weights == 0)))


@fault(family="poisson")
def offset_taken_for_exposure(problem, *_):
    return best(problem, offset=np.expm1(np.minimum(problem.offset, 2)))


@fault("bounds-clipped")
def bounds_by_clipping(problem, *_):
    coef, intercept = best(problem, lower=None, upper=None)
    return np.clip(coef, problem.lower, problem.upper), intercept


@fault()
def bounds_on_the_standardised_scale(problem, *_):
    scale = np.where(problem.scale > 0, problem.scale, 1.0)
    return best(problem, lower=problem.lower / scale, upper=problem.upper / scale)


@fault(family="mgaussian")
def grouped_bounds_by_clipping(problem, *_):
    if not problem.grouped:
        return best(problem)
    coef, intercept = best(problem, lower=None, upper=None)
    return np.clip(coef.T, problem.lower, problem.upper).T, intercept


@fault(family="multinomial")
def unpenalised_columns_centred_past_their_bounds(problem, *_):
    coef, intercept = best(problem)
    return coef - coef.mean(axis=1, keepdims=True) * (problem.penalty_factor == 0)[:, None], intercept


@fault(family="cox")
def censored_rows_leave_before_tied_events(problem, *_):
    y = problem.y.copy()
    y[:, -2] -= 1e-6 * (y[:, -1] == 0)
    return best(problem, y=y)


@fault(family="cox")
def late_entry_ignored(problem, *_):
    return best(problem, y=problem.y[:, -2:])


@fault("power-ignored", family="tweedie")
def tweedie_power_ignored(problem, *_):
    return best(problem, power=1.5)


@fault(family="binomial")
def proportions_rounded(problem, *_):
    return best(problem, y=np.round(problem.y))
