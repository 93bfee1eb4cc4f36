"""A verdict in words that stand alone."""

import numpy as np
from numpy.typing import ArrayLike

from oracle import fast, judge
from oracle.core import kkt
from oracle.core.arithmetic import Array
from oracle.core.errors import NotConverged
from oracle.core.inputs import place
from oracle.core.problem import Problem
from oracle.diagnosis.cause import Cause
from oracle.diagnosis.search import diagnose

SHOWN_VIOLATIONS = 3
SHOWN_CAUSES = 3
SHOWN_COEFFICIENTS = 10


def assert_optimal(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> None:
    """Raise an AssertionError that explains itself, unless the answer is proved to be within `tol` of optimal."""
    __tracebackhide__ = True  # pytest then shows the caller's line.
    verdict = judge.check(problem, coef, intercept, tol)
    if not verdict:
        raise AssertionError(explain(problem, coef, intercept, verdict))


def explain(problem: Problem, coef: ArrayLike, intercept: ArrayLike, verdict: "judge.Verdict") -> str:
    """How far off the answer is, which conditions it breaks, what the optimum is, and why they differ."""
    if verdict:
        return _headline(verdict)
    b, b0 = problem.answer(coef, intercept)
    lines = [violation.text for violation in kkt.violations(problem, b, b0)[:SHOWN_VIOLATIONS]]
    lines += _beside_optimum(problem, b, b0)
    if verdict.status == "fail":
        lines += describe(diagnose(problem, b, b0, verdict.tol))
    return "\n  ".join([_headline(verdict), *lines])


def describe(causes: list[Cause]) -> list[str]:
    """The diagnosis of an answer that failed, as lines of text. It says so if no cause, or more than one, fits."""
    if not causes:
        return ["nothing explains it: no known convention or mistake makes this answer optimal"]
    if len(causes) == 1:
        return [f"likely cause: {causes[0]}"]
    heading = f"several causes explain it ({len(causes)}), and this one answer cannot tell them apart; likeliest first:"
    return [heading, *(f"- {cause}" for cause in causes[:SHOWN_CAUSES])]


def _headline(verdict: "judge.Verdict") -> str:
    low, high = verdict.excess
    allowed = f"(in units of the null loss; allowed {verdict.tol:.2g})"
    if verdict.status == "pass":
        return f"optimal: the objective is at most {high:.2g} above the optimum {allowed}"
    if verdict.status == "undecided":
        return f"undecided: the objective is between {low:.2g} and {high:.2g} above the optimum {allowed}: {verdict.reason}"
    if low == np.inf:
        return f"not optimal: {verdict.reason}"
    return f"not optimal: the objective is at least {low:.3g} above the optimum {allowed}"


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
