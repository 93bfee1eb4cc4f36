"""Guards that change the problem, and off-by-one errors."""

import numpy as np
from faulty.faults.registry import best_without, fault, scaled_by, strengths
from faulty.honest import best

from oracle.core.design import dense


@fault()
def small_columns_dropped(problem, *_):
    return best_without(problem, np.mean(dense(problem.X) ** 2, axis=0) < 1e-8)


@fault()
def small_weights_floored(problem, *_):
    return best(problem, weights=np.maximum(problem.weights, 1e-6 * (problem.weights > 0)))


@fault()
def factors_capped(problem, *_):
    return best(problem, penalty_factor=np.minimum(problem.penalty_factor, 4))


@fault()
def offset_clipped(problem, *_):
    return best(problem, offset=np.clip(problem.offset, -2.5, 2.5))


@fault()
def ridge_floored(problem, *_):
    l2 = max(problem.lam * (1 - problem.alpha), 0.01 * (problem.alpha < 1))
    return best(problem, **strengths(problem.lam * problem.alpha, l2))


@fault()
def intercept_never_negative(problem, *_):
    coef, intercept = best(problem)
    return (coef, intercept) if intercept >= 0 else best(problem, intercept=False)


@fault()
def first_coefficient_never_negative(problem, *_):
    return best_without(problem, (np.arange(problem.p) == 0) & (best(problem)[0] < 0))


@fault()
def last_column_skipped(problem, *_):
    return best_without(problem, np.arange(problem.p) == problem.p - 1)


@fault("labels-flipped", family="binomial")
def first_label_is_the_positive_class(problem, *_):
    return best(problem, y=problem.y if problem.y[0] else 1 - problem.y)


@fault()
def variance_in_one_pass(problem, *_):
    X, w = dense(problem.X), problem.weights / problem.weights.sum()
    return best(problem, **scaled_by(problem, np.sqrt(np.abs(w @ X**2 - (w @ X) ** 2))))


@fault()
def data_kept_in_float32(problem, *_):
    return best(problem, X=dense(problem.X).astype(np.float32), y=problem.y.astype(np.float32))
