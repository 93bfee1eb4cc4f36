"""A verdict in words that stand alone."""

import numpy as np
from numpy.typing import ArrayLike

from oracle import fast, judge
from oracle.core import kkt
from oracle.core.arithmetic import Array
from oracle.core.errors import NotConverged
from oracle.core.inputs import place
from oracle.core.problem import Problem
from oracle.diagnosis.cause import UNEXPLAINED, Cause
from oracle.diagnosis.search import causes

HEADLINES = {"pass": "optimal", "fail": "not optimal", "undecided": "undecided, so not proved optimal"}
NOTABLE = 1e-4  # A violation this much smaller than the worst is not worth a line.
SHOWN_VIOLATIONS = 3
SHOWN_CAUSES = 3
SHOWN_COEFFICIENTS = 10


def assert_optimal(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> None:
    """Raise an AssertionError that explains itself, unless the answer is proved to be within `tol` of optimal."""
    __tracebackhide__ = True  # pytest then shows the caller's line.
    verdict = judge.check(problem, coef, intercept, tol)
    if not verdict:
        raise AssertionError(explain(problem, coef, intercept, verdict))


def explain(problem: Problem, coef: ArrayLike, intercept: ArrayLike, verdict: judge.Verdict) -> str:
    """The `discrepancy`, and then its diagnosis."""
    found = causes(problem, coef, intercept, verdict) if verdict.status == "fail" else []
    return "\n  ".join([discrepancy(problem, coef, intercept, verdict), *describe(found)])


def discrepancy(problem: Problem, coef: ArrayLike, intercept: ArrayLike, verdict: judge.Verdict) -> str:
    """How far off the answer is, which conditions it breaks, and what the optimum is."""
    lines = [f"{HEADLINES[verdict.status]}: {verdict.reason}"]
    if not verdict:
        b, b0 = problem.answer(coef, intercept)
        broken = kkt.violations(problem, b, b0, most=SHOWN_VIOLATIONS)
        lines += [violation.text for violation in broken if violation.size >= NOTABLE * broken[0].size]
        lines += _beside_optimum(problem, b, b0)
    return "\n  ".join(lines)


def describe(found: list[Cause]) -> list[str]:
    """A diagnosis as lines of text. It says so if no cause, or more than one, fits."""
    if len(found) > 1:
        heading = f"several causes ({len(found)}) explain it, and this answer cannot tell them apart; likeliest first:"
        return [heading, *(f"- {cause}" for cause in found[:SHOWN_CAUSES])]
    if found == [UNEXPLAINED]:
        return [f"nothing explains it: {found[0].explanation}"]
    return [f"likely cause: {cause}" for cause in found]


def _beside_optimum(problem: Problem, coef: Array, intercept: Array) -> list[str]:
    """The answer and the optimum side by side: every coefficient if they are few, else those that differ most."""
    try:
        optimum = fast.solve(problem)
    except NotConverged:
        return ["the optimum itself could not be computed in double precision"]
    rows = [("", "given", "optimum")]
    for name, given, best in (("intercept", intercept, np.asarray(optimum.intercept)), ("coef", coef, optimum.coef)):
        if name == "intercept" and not problem.intercept and not intercept.any():
            continue
        distance = np.nan_to_num(np.abs(given - best), nan=np.inf).ravel()
        for flat in np.sort(np.argsort(-distance, kind="stable")[:SHOWN_COEFFICIENTS]):
            index = np.unravel_index(flat, given.shape) if given.ndim else ()
            rows.append((place(name, index), f"{given[index]:.8g}", f"{best[index]:.8g}"))
    rows.append(("objective", f"{problem.objective(coef, intercept):.10g}", f"{optimum.objective:.10g}"))
    lines = [f"{name:<14}{given:>18}{best:>18}" for name, given, best in rows]
    if coef.size > SHOWN_COEFFICIENTS:
        lines.append(f"(the {SHOWN_COEFFICIENTS} of {coef.size} coefficients that differ most)")
    return lines
