"""Solvers whose fit is right, and whose lambda_max, grid, path, predictions or iterates are not."""

import numpy as np
from faulty.faults.registry import fault
from faulty.honest import best, grid_from, means, steps

from oracle import fast


def _top_without(name, entry, **changes):
    def top(problem):
        value = fast.lambda_max(problem.replace(**changes))
        return grid_from(value) if entry == "grid" else value

    fault(f"lambda_max ignores the {name}", entry=entry)(
        top, f"{entry}-without-{name}".replace("_", "-").replace(" ", "-")
    )


_top_without("weights", "grid", weights=None)
_top_without("offset", "grid", offset=None)
_top_without("bounds", "lambda_max", lower=None, upper=None)
_top_without("penalty factors", "lambda_max", penalty_factor=None)


@fault("wrong lambda_max", entry="lambda_max")
def lambda_max_off_by_a_thousandth(problem):
    return fast.lambda_max(problem) * 1.001


@fault("malformed grid", entry="grid")
def grid_rising(problem):
    return grid_from(fast.lambda_max(problem))[::-1]


@fault("path of the wrong length", entry="path")
def path_ends_near_a_perfect_fit(problem, lambdas):
    loss, null = problem.replace(lam=0.0).objective, fast.null_fit(problem)
    return [s for s in fast.path(problem, lambdas) if loss(s.coef, s.intercept) > 1e-3 * null.objective]


@fault(entry="path")
def path_interpolated(problem, lambdas):
    pairs = zip(fast.path(problem, lambdas * 1.05), fast.path(problem, lambdas * 0.95), strict=True)
    return [((a.coef + b.coef) / 2, (a.intercept + b.intercept) / 2) for a, b in pairs]


@fault("predictions leave out the offset", entry="predict", family="poisson")
def predictions_without_the_offset(problem):
    return means(problem, offset=None)


@fault("predictions are the linear predictor", entry="predict", family="gamma")
def predictions_on_the_link_scale(problem):
    return problem.linear_predictor(*best(problem))


@fault("wrong predictions", entry="predict", family="multinomial")
def probabilities_not_normalised(problem):
    return np.exp(problem.linear_predictor(*best(problem)))


@fault("objective rises", entry="iterates", family="binomial")
def steps_overshoot(problem):
    *early, (coef, intercept) = steps(problem)
    return [*early, (1.2 * coef, 1.2 * intercept), (coef, intercept)]
