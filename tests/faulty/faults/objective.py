"""Right answers to another problem."""

import numpy as np
from faulty.faults.registry import convention, fault, scaled_by, strengths
from faulty.honest import best

from oracle.conventions.rules import response_spread
from oracle.core.design import dense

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
