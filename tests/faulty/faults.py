"""Solvers with one fault each, drawn from the kinds that real libraries have had."""

from dataclasses import dataclass

import numpy as np
from faulty.honest import EVERYTHING, best, grid_from, means, on_problems, soft_threshold, steps
from scipy import sparse

from oracle import Answer, Solver, fast
from oracle.conventions.rules import response_spread
from oracle.properties.trials.entries import KINDS
from oracle.solvers.forms import dense
from oracle.solvers.signatures import OPTIONS


@dataclass(frozen=True)
class Fault:
    """`cause` is what the suite should blame. It is None where the fault has no name that could be expected."""

    name: str
    solver: Solver
    cause: str | None
    convention: bool  # Whether it is a right answer to another problem.
    kind: str | None  # The only kind of check that can see it, if its fit is right.


FAULTS = {}


def fault(cause=None, *, entry="fit", family="gaussian", raw=False, convention=False):
    """Register a function of a Problem, or of the `raw` arguments, as the one faulty entry point of a solver."""

    def register(function, name=None):
        name = name or function.__name__.replace("_", "-")
        entries = {"fit": EVERYTHING.fit, entry: function if raw else on_problems(function)}
        solver = Solver(
            **entries, name=name, families=(family,), options=(*OPTIONS, "start"), sparse=True, float32=True
        )
        FAULTS[name] = Fault(name, solver, cause, convention, KINDS.get(entry))
        return function

    return register


def convention(name, cause, changes, family="gaussian"):
    """Register a solver that solves the problem with `changes(problem)` made to it."""
    fault(cause, family=family, convention=True)(lambda problem, *_: best(problem, **changes(problem)), name)


def strengths(l1, l2):
    return {"lam": l1 + l2, "alpha": l1 / (l1 + l2)} if l1 + l2 else {}


def best_without(problem, dropped):
    return best(problem, lower=np.where(dropped, 0, problem.lower), upper=np.where(dropped, 0, problem.upper))


def scaled_by(problem, scale):
    """The changes that make `standardize` use this scale, where penalty factors can."""
    if not problem.standardize or not problem.scale.all() or 0 < problem.alpha < 1:
        return {}
    ratio = scale / problem.scale
    return {"penalty_factor": problem.penalty_factor * ratio ** (2 - round(problem.alpha))}


def sweeps(problem, count, update):
    """Gaussian coordinate descent on centred data, with update(z, curvature, l1, l2) for each coefficient."""
    X, w = dense(problem.X), problem.weights / problem.weights.sum()
    x_mean, target = w @ X * problem.intercept, problem.y - problem.offset
    X, coef = X - x_mean, np.zeros(problem.p)
    curvature, (lower, upper) = w @ X**2, problem.box
    for _ in range(count):
        for j in np.flatnonzero(curvature > 1e-20):
            z = (w * X[:, j]) @ (target - X @ coef) + curvature[j] * coef[j]
            coef[j] = np.clip(update(z, curvature[j], problem.l1[j], problem.l2[j]), lower[j], upper[j])
    return coef, (w @ target - x_mean @ coef) * problem.intercept


def exact_update(z, curvature, l1, l2):
    return soft_threshold(z, l1) / (curvature + l2)


# The objective.
convention("summed-loss", "summed-loss", lambda P: {"lam": P.lam / P.weights.sum()})
convention("missing-half", "loss-missing-half", lambda P: {"lam": P.lam / 2})
convention("lambda-off-by-a-thousandth", "other-strengths", lambda P: {"lam": P.lam * 1.001})
convention("binomial-lambda-off-by-a-thousandth", "other-strengths", lambda P: {"lam": P.lam * 0.999}, "binomial")
convention("ridge-without-half", "ridge-missing-half", lambda P: strengths(P.lam * P.alpha, 2 * P.lam * (1 - P.alpha)))
convention("alpha-reversed", "alpha-reversed", lambda P: {"alpha": 1 - P.alpha})
convention("lambda-and-alpha-swapped", "lambda-alpha-swapped", lambda P: {"lam": P.alpha, "alpha": min(P.lam, 1.0)})
convention("deviance-for-loss", "loss-missing-half", lambda P: {"lam": P.lam / 2}, "poisson")
convention("intercept-missing", "intercept-missing", lambda P: {"intercept": False})
convention("intercept-always-fitted", "intercept-fitted", lambda P: {"intercept": True})
convention("always-standardises", "standardized", lambda P: {"standardize": bool(P.lower.max() <= 0 <= P.upper.min())})
convention("never-standardises", "not-standardized", lambda P: {"standardize": False})
convention("sd-with-n-minus-1", "standardized-n-1", lambda P: scaled_by(P, P.scale * np.sqrt(P.n / max(P.n - 1, 1))))
convention("sd-unweighted", "standardized-unweighted", lambda P: scaled_by(P, dense(P.X).std(axis=0)))
convention("weights-ignored", "weights-ignored", lambda P: {"weights": None})
convention("weights-not-normalised", "weights-not-normalised", lambda P: {"lam": P.lam / P.weights.mean()})
convention("offset-ignored", "offset-ignored", lambda P: {"offset": None}, "poisson")
convention("offset-lost-with-weights", "offset-ignored", lambda P: {"offset": None} if np.ptp(P.weights) else {})
convention("bounds-ignored", "bounds-ignored", lambda P: {"lower": None, "upper": None})
convention("factors-rescaled", "factors-rescaled", lambda P: {"lam": P.lam / (P.penalty_factor.mean() or 1)})
convention("factors-ignored", "factors-ignored", lambda P: {"penalty_factor": None})
convention("labels-flipped", "labels-flipped", lambda P: {"y": 1 - P.y}, "binomial")
convention("logit-for-probit", "other-link", lambda P: {"family": "binomial"}, "probit")
convention("group-penalty-ignored", "other-grouping", lambda P: {"grouped": False}, "multinomial")
convention("breslow-for-efron", "other-ties", lambda P: {"ties": "breslow"}, "cox")
convention("strata-ignored", "strata-ignored", lambda P: {"strata": None}, "cox")


@fault("glmnet-y-scaling", convention=True)
def y_scaled_as_in_glmnet(problem, *_):
    spread = float(response_spread(problem.y, problem.weights, problem.offset, problem.intercept)) or 1.0
    return best(problem, **strengths(problem.lam * problem.alpha, problem.lam * (1 - problem.alpha) / spread))


@fault("intercept-penalised", convention=True)
def intercept_penalised(problem, *_):
    if not problem.intercept or problem.standardize:
        return best(problem)
    X = np.column_stack([dense(problem.X), np.ones(problem.n)])
    extended = {"penalty_factor": 1.0, "lower": -np.inf, "upper": np.inf}
    extended = {name: np.append(getattr(problem, name), value) for name, value in extended.items()}
    coef, _ = best(problem, X=X, intercept=False, **extended)
    return coef[:-1], coef[-1]


@fault("standardized-coefficients", convention=True)
def left_on_the_standardised_scale(problem, *_):
    coef, intercept = best(problem)
    return coef * problem.scale, intercept


# Side steps.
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


# The method.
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


# Guards and off-by-one errors.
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


# Routes and state.
@fault()
def last_block_of_rows_dropped(problem, *_):
    return best(problem, weights=problem.weights * (np.arange(problem.n) < 1024))


@fault()
def last_block_of_columns_dropped(problem, *_):
    return best_without(problem, np.arange(problem.p) >= 512)


@fault("summed-loss")
def summed_loss_for_tall_data(problem, *_):
    return best(problem, lam=problem.lam / (problem.n if problem.n > 50 else 1))


@fault("one-sweep")
def shortcut_stops_after_one_sweep(problem, *_):
    return best(problem) if problem.standardize or problem.offset.any() else sweeps(problem, 1, exact_update)


@fault()
def dense_route_leaves_the_intercept_centred(problem, *_):
    coef, intercept = best(problem)
    X = dense(problem.X)
    return coef, intercept + X.mean(axis=0) @ coef * (problem.intercept and X.all())


def honest_on(X, y, arguments, **changes):
    return EVERYTHING.fit(X, y, **arguments | changes)


@fault("wrong with fortran input", raw=True)
def assumes_c_order(X, y, **arguments):
    return honest_on(X if sparse.issparse(X) else X.ravel(order="K").reshape(X.shape), y, arguments)


@fault("wrong with view input", raw=True)
def ignores_strides(X, y, **arguments):
    return honest_on(X, y if y.base is None else y.base[: len(y)], arguments)


@fault("wrong with integer input", raw=True)
def coefficients_in_the_dtype_of_x(X, y, **arguments):
    coef, intercept = honest_on(X, y, arguments)
    return coef.astype(X.dtype), intercept


@fault("wrong with float32 input", raw=True)
def float32_route_is_sloppy(X, y, **arguments):
    coef, intercept = honest_on(X, y, arguments)
    return coef + (X.dtype == np.float32) * 0.03 * np.cos(np.arange(len(coef))), intercept


@fault(raw=True)
def needs_writeable_input(X, y, **arguments):
    y += 0
    return honest_on(X, y, arguments)


@fault("weights-ignored", raw=True)
def sparse_route_without_weights(X, y, **arguments):
    return honest_on(X, y, arguments, **({"weights": None} if sparse.issparse(X) else {}))


@fault("wrong with sparse input", raw=True)
def duplicate_entries_not_added(X, y, **arguments):
    if sparse.issparse(X):
        entries, X = X.tocoo(), np.zeros(X.shape)
        X[entries.row, entries.col] = entries.data
    return honest_on(X, y, arguments)


@fault("inputs overwritten", raw=True)
def normalises_weights_in_place(X, y, **arguments):
    weights = arguments["weights"]
    if weights.flags.writeable and weights.dtype == float:
        weights /= weights.mean()
    return honest_on(X, y, arguments)


@fault("frozen-coordinate")
def start_kept_on_a_zero_column(problem, start=0.0):
    coef, intercept = best(problem)
    return np.where(dense(problem.X).any(axis=0), coef, start), intercept


@fault("wrong after a warm start")
def residual_not_updated_for_the_start(problem, start=None):
    return best(problem) if start is None else best(problem, y=problem.y + problem.X @ start)


_LAST = {}


@fault()
def design_cached_by_y(problem, *_):
    key = problem.y.tobytes(), problem.p
    X = _LAST.get(key, problem.X)
    _LAST.clear()
    _LAST[key] = problem.X
    return best(problem, X=X, standardize=problem.standardize and X is problem.X)


# The other entry points.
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
