"""scikit-learn's LogisticRegression with saga, its only solver for a mixed penalty."""

from typing import Any

from oracle import conventions
from oracle.adapters import logistic
from oracle.adapters.case import Case, adapter
from oracle.adapters.estimators import answer_of, refits, started
from oracle.solvers.contract import Answer, Solver

TIGHT = {"tol": 1e-10, "max_iter": 20_000}


def estimator(case: Case) -> Any:
    return logistic.estimator(case, "saga", conventions.settings("sklearn-saga", case.problem) | case.scaled())


def fitted(case: Case) -> Any:
    return started(estimator(case), case, rows=True).fit(case.X, case.y, sample_weight=case.weights)


def fit(case: Case) -> Answer:
    return answer_of(fitted(case), case)


def predict(case: Case) -> Any:
    return logistic.probabilities(fitted(case), case)


def path(case: Case) -> list[Answer]:
    return refits(estimator, "C", case, sample_weight=case.weights)


def solver(defaults: bool) -> Solver:
    return adapter(
        {"fit": fit, "path": path, "predict": predict},
        ("alpha", "weights", "intercept", "start"),
        {} if defaults else TIGHT,
        families=("binomial", "multinomial"),
        sparse=True,
        float32=True,
    )
