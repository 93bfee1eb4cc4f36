"""scikit-learn's LassoLars."""

from typing import Any

import numpy as np
from sklearn.linear_model import LassoLars

from oracle.adapters.case import Case, adapter
from oracle.adapters.estimators import answer_of
from oracle.solvers.contract import Answer, Solver

TIGHT = {"max_iter": 100_000}  # LARS has no tolerance, only a limit on its steps.


def fitted(case: Case) -> Any:
    model = LassoLars(case.problem.lam, fit_intercept=case.problem.intercept, positive=case.positive, **case.controls)
    return model.fit(case.X, case.y)


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    return fitted(case).predict(case.X)


def lambda_max(case: Case) -> Any:
    return fitted(case.at(0.0)).alphas_[0]


def path(case: Case) -> list[Answer]:
    """It gives the knots, between which the lasso's coefficients are linear in lambda."""
    problem, model = case.problem, fitted(case.at(min(case.lambdas)))
    coefs = np.transpose([np.interp(case.lambdas, model.alphas_[::-1], knots[::-1]) for knots in model.coef_path_])
    intercepts = model.intercept_ + problem.intercept * (model.coef_ - coefs) @ problem.sample.moments.mean
    return [Answer(coef, intercept, converged=True) for coef, intercept in zip(coefs, intercepts, strict=True)]


def solver(defaults: bool) -> Solver:
    functions = {"fit": fit, "lambda_max": lambda_max, "path": path, "predict": predict}
    return adapter(functions, ("intercept", "lower"), {} if defaults else TIGHT, float32=True)
