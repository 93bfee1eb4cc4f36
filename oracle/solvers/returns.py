"""Turn what an entry point returned into private arrays of the right shapes, or say what is wrong with it."""

from collections.abc import Iterable
from typing import Any

import numpy as np

from oracle.core import inputs
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.solvers.contract import Answer, Reply, Request


def reply(returned: Any, request: Request) -> Reply:
    """Raises InputError if `returned` is not what the entry point promises."""
    problem = request.problem
    match request.entry:
        case "fit":
            answer = _as_answer(returned, problem)
            return Reply(_shaped(answer, problem), has_intercept=answer.intercept is not None)
        case "path" | "iterates":
            return Reply([_shaped(_as_answer(item, problem), problem) for item in _sequence(returned)])
        case "lambda_max":
            return Reply(float(inputs.shaped("lambda_max", inputs.floats("lambda_max", returned), (), "one number")))
        case "grid":
            grid = inputs.floats("grid", returned)
            return Reply(inputs.shaped("grid", grid, (grid.size,), "a list of lambdas"))
        case "predict":
            means = inputs.floats("predictions", returned)
            return Reply(inputs.shaped("predictions", means, problem.offset.shape, "one for each row of X"))


def _sequence(returned: Any) -> Iterable[Any]:
    if not isinstance(returned, Iterable):
        raise InputError(f"it is {returned!r:.60}, but must be a sequence of answers")
    return returned


def _as_answer(returned: Any, problem: Problem) -> Answer:
    if isinstance(returned, Answer):
        return returned
    if isinstance(returned, Solution):
        return Answer(returned.coef, returned.intercept, returned.converged)
    if _is_pair(returned, problem):
        return Answer(*returned)
    if (isinstance(returned, tuple | list | float) or hasattr(returned, "__array__")) and not _is_mixed(returned):
        return Answer(returned)
    raise InputError(f"it is {returned!r:.60}, but must be coef, (coef, intercept) or an oracle.Answer")


def _is_pair(returned: Any, problem: Problem) -> bool:
    """With two columns, a list of coefficients has two items too, but each has one dimension fewer than coef."""
    if not isinstance(returned, tuple | list) or len(returned) != 2:
        return False
    could_be_coef = inputs.real_array("coef", returned[0]).ndim >= len(problem.coef_shape)
    return could_be_coef or problem.p == 1


def _is_mixed(returned: Any) -> bool:
    """Whether it is a tuple of unlike things, such as (intercept, coef) or (coef, intercept, n_iter)."""
    return isinstance(returned, tuple) and len({getattr(item, "ndim", 0) for item in returned}) > 1


def _shaped(answer: Answer, problem: Problem) -> Answer:
    unseen = answer.intercept is None or problem.family == "cox"  # The partial likelihood does not see an intercept.
    coef, intercept = problem.answer(answer.coef, 0.0 if unseen else answer.intercept)
    converged = None if answer.converged is None else inputs.flag("converged", answer.converged)
    return Answer(coef, intercept if np.ndim(intercept) else float(intercept), converged, str(answer.message))
