"""The habits of estimators in scikit-learn's style."""

from collections.abc import Callable
from typing import Any

import numpy as np

from oracle.adapters.case import Case
from oracle.solvers.contract import Answer


def answer_of(model: Any, case: Case, converged: bool = True) -> Answer:
    """They keep a row of coefficients for each response. Unless they warn, they claim to have converged."""
    return Answer(np.array(model.coef_).T.reshape(case.problem.coef_shape), np.array(model.intercept_), converged)


def started(model: Any, case: Case, *, rows: bool = False) -> Any:
    """The model as an earlier fit would have left it. `coef_` is its own state, so it gets a copy."""
    if case.start is not None:
        coef = np.array(case.start.T, dtype=np.float32 if case.X.dtype == np.float32 else float)
        model.warm_start = True
        model.coef_ = np.atleast_2d(coef) if rows else coef
        model.intercept_ = np.zeros(model.coef_.shape[:-1], coef.dtype)
    return model


def refits(build: Callable[[Case], Any], strength: str, case: Case, **fit_arguments: Any) -> list[Answer]:
    """A path by their documented route: one estimator with warm_start, fitted again as its strength changes."""
    model, answers = build(case), []
    model.warm_start = True
    for lam in case.lambdas:
        setattr(model, strength, getattr(build(case.at(lam)), strength))
        answers.append(answer_of(model.fit(case.X, case.y, **fit_arguments), case))
    return answers


def one_fold(case: Case) -> list[tuple[Any, Any]]:
    """A `cv` that suits any number of rows, for when only an estimator's grid is wanted."""
    rows = np.arange(case.problem.n)
    return [(rows, rows)]
