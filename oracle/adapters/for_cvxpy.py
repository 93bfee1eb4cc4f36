"""cvxpy with Clarabel, on the objective as our witness states and scales it."""

from oracle.adapters.case import Case, adapter, no_answer
from oracle.adapters.own import EVERY_INPUT, EVERY_OPTION
from oracle.core.errors import NotConverged
from oracle.solvers.contract import Answer, Solver
from oracle.witnesses import cvxpy as witness


def fit(case: Case) -> Answer:
    try:
        said = witness.solve(case.problem, {"solver": "CLARABEL"} | case.controls)
    except NotConverged as error:
        return no_answer(case, str(error))
    return Answer(said.coef, said.intercept, said.converged, f"status {said.status}")


def solver(defaults: bool) -> Solver:
    return adapter({"fit": fit}, EVERY_OPTION, {} if defaults else dict(witness.TIGHT), **EVERY_INPUT)
