"""statsmodels' fit_regularized. An intercept is a first column of ones, with no penalty."""

from typing import Any

import numpy as np
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS

from oracle import conventions
from oracle.adapters.case import Case, adapter, decline
from oracle.adapters.statsmodels_families import family_of
from oracle.solvers.contract import Answer, Solver

TIGHT = {"maxiter": 1000, "cnvrg_tol": 1e-10, "zero_tol": 1e-20}


def model_of(case: Case) -> Any:
    problem, y = case.problem, case.y
    X = np.column_stack([np.ones(problem.n, case.X.dtype), case.X]) if problem.intercept else case.X
    if problem.family == "gaussian":
        decline(case.offset is not None, "OLS and WLS take no offset")
        return OLS(y, X) if case.weights is None else WLS(y, X, case.weights)
    if problem.family != "cox":
        return GLM(y, X, family_of(problem), offset=case.offset, var_weights=case.weights)
    decline(case.weights is not None, "PHReg takes no weights")
    entry = np.nextafter(y[:, 0], np.inf, dtype=float) if y.shape[1] == 3 else None  # It is at risk from entry itself.
    return PHReg(y[:, -2], X, y[:, -1], entry, problem.strata, case.offset, problem.ties)


def fitted(case: Case) -> Any:
    start = np.append(0.0, case.start) if case.start is not None and case.problem.intercept else case.start
    settings = conventions.settings("statsmodels", case.problem) | case.scaled()
    return model_of(case).fit_regularized(start_params=start, **settings)


def fit(case: Case) -> Answer:
    result, first = fitted(case), int(case.problem.intercept)
    converged = getattr(result, "converged", None)  # WLS and the ridge fits have no such flag.
    return Answer(result.params[first:], result.params[:first].sum(), None if converged is None else bool(converged))


def predict(case: Case) -> Any:
    decline(case.problem.family == "cox", "a regularised PHReg makes no predictions")
    return fitted(case).fittedvalues


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "predict": predict},
        ("alpha", "weights", "offset", "intercept", "penalty_factor", "power", "strata", "ties", "start"),
        {} if defaults else TIGHT,
        families=("gaussian", "binomial", "poisson", "gamma", "tweedie", "probit", "cox"),
        float32=True,
    )
