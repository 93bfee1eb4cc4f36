"""Our fast solver. It has no tolerance to set."""

from typing import Any

from oracle import fast
from oracle.adapters.case import Case, adapter
from oracle.adapters.own import EVERY_INPUT, EVERY_OPTION, answer_of, means, start_of
from oracle.solvers.contract import Answer, Solver


def fit(case: Case) -> Answer:
    return answer_of(fast.descend(case.problem, start_of(case)))


def path(case: Case) -> list[Answer]:
    return [answer_of(solution) for solution in fast.path(case.problem, case.lambdas)]


def predict(case: Case) -> Any:
    return means(case.problem, fast.descend(case.problem))


def lambda_max(case: Case) -> float:
    return fast.lambda_max(case.problem)


def solver(defaults: bool) -> Solver:
    functions = {"fit": fit, "path": path, "predict": predict, "lambda_max": lambda_max}
    return adapter(functions, (*EVERY_OPTION, "start"), {}, **EVERY_INPUT)
