"""Our readable solver. Its defaults are already tight."""

from typing import Any

from oracle import reference
from oracle.adapters.case import Case, adapter
from oracle.adapters.own import EVERY_INPUT, EVERY_OPTION, answer_of, means, start_of
from oracle.solvers.contract import Answer, Solver


def fit(case: Case) -> Answer:
    return answer_of(reference.fit(case.problem, start_of(case)))


def path(case: Case) -> list[Answer]:
    return [answer_of(solution) for solution in reference.path(case.problem, case.lambdas)]


def predict(case: Case) -> Any:
    return means(case.problem, reference.fit(case.problem))


def iterates(case: Case) -> list[Answer]:
    return [answer_of(solution) for solution in reference.iterates(case.problem)]


def solver(defaults: bool) -> Solver:
    functions = {"fit": fit, "path": path, "predict": predict, "iterates": iterates}
    return adapter(functions, (*EVERY_OPTION, "start"), {}, **EVERY_INPUT)
