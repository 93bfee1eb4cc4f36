"""What the adapters of our own solvers share. They take a Problem as it is."""

from typing import Any

import numpy as np

from oracle.adapters.case import Case
from oracle.core.arithmetic import Array
from oracle.core.families import FAMILIES
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.solvers.contract import Answer
from oracle.solvers.signatures import OPTIONS

EVERY_OPTION = tuple(name for name in OPTIONS if name != "family")
EVERY_INPUT: dict[str, Any] = {"families": tuple(FAMILIES), "sparse": True, "float32": True}


def start_of(case: Case) -> tuple[Array, Array] | None:
    return None if case.start is None else (case.start, np.zeros(case.problem.coef_shape[1:]))


def answer_of(solution: Solution) -> Answer:
    return Answer(solution.coef, solution.intercept, solution.converged)


def means(problem: Problem, solution: Solution) -> Array:
    eta = problem.linear_predictor(solution.coef, solution.intercept)
    return FAMILIES[problem.family].mean(eta.T).T
