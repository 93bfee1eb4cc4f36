"""The record of one check as it runs: what the solver was asked, and what was wrong with its answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from oracle import diagnosis, fast, judge
from oracle.core.existence import require_minimiser
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.diagnosis.cause import NOT_FINITE, UNEXPLAINED
from oracle.properties.laws import Inapplicable
from oracle.properties.records import Check, Result, Status
from oracle.solvers.capabilities import Capabilities
from oracle.solvers.contract import Answer, Ask, Request

WRONG = "wrong answer"  # The cause, until a diagnosis gives a better one.

_SEVERITY: dict[Status, int] = {"pass": 0, "skip": 1, "undecided": 2, "unconverged": 3, "error": 4, "fail": 5}


@dataclass(frozen=True)
class Variation:
    """How a request differed from a plain fit, and the cause to give if nothing else explains a wrong answer."""

    text: str
    cause: str = WRONG


@dataclass(frozen=True, eq=False)
class Judged:
    problem: Problem
    answer: Answer
    verdict: judge.Verdict


@dataclass(frozen=True, eq=False)
class Remark:
    status: Status
    cause: str
    message: str
    evidence: Mapping[str, Any] = field(default_factory=dict)
    judged: Judged | None = None  # The answer at fault. Explaining it costs time, so only the gravest is explained.


class Examination:
    def __init__(self, check: Check, capabilities: Capabilities, ask: Ask) -> None:
        self.check, self.capabilities, self._ask = check, capabilities, ask
        self.tol = check.tol
        self.evidence: dict[str, Any] = {}
        self._remarks: list[Remark] = []
        self._excesses: list[tuple[float, float]] = []
        self._changed: dict[str, None] = {}
        self._output: dict[str, None] = {}
        self._latest = check.problem

    def require(self, request: Request) -> None:
        """Skip the check unless the solver can take this request, and it has a right answer."""
        if reason := self.capabilities.refusal(request):
            raise Inapplicable(reason)
        require_minimiser(request.problem)

    def ask(self, request: Request) -> Any:
        self.require(request)
        self._latest = request.problem
        reply = self._ask(request)
        self._changed |= dict.fromkeys(reply.changed)
        self._output[reply.output] = None
        return reply.value

    def fit(self, problem: Problem, variation: Variation | None = None) -> bool:
        """Whether a plain fit is optimal."""
        return self.judge(problem, self.ask(Request(problem)), variation)

    def judge(self, problem: Problem, answer: Answer, variation: Variation | None = None) -> bool:
        """Whether the answer is optimal. If it is not, that goes on the record."""
        verdict = judge.check(problem, answer.coef, answer.intercept, self.tol)
        self._excesses.append(verdict.excess)
        if verdict:
            if answer.converged is False:
                self.remark("pass", "false alarm", "the answer is optimal, but the solver said it had not converged")
            return True
        status: Status
        if verdict.status == "undecided":
            status, cause = "undecided", "undecided"
        elif answer.converged is False:
            status, cause = "unconverged", "did not converge"
        elif not is_finite(answer):
            status, cause = "fail", NOT_FINITE.name
        else:
            status, cause = "fail", variation.cause if variation else WRONG
        self._output[answer.message] = None
        context = variation.text if variation else ""
        self._remarks.append(Remark(status, cause, context, judged=Judged(problem, answer, verdict)))
        return False

    def remark(self, status: Status, cause: str, message: str, **evidence: Any) -> None:
        self._remarks.append(Remark(status, cause, message, evidence))

    def result(self, diagnose: bool) -> Result:
        # Among equals the latest wins: a trial ends with the plainest request that goes wrong.
        remarks = self._remarks[::-1]
        if changed := ", ".join(self._changed):
            remarks.append(Remark("fail", "inputs overwritten", f"the solver overwrote the caller's {changed}"))
        gravest = max(remarks, key=lambda remark: _SEVERITY[remark.status], default=Remark("pass", "", ""))
        if gravest.judged:
            gravest = _explained(gravest, gravest.judged, diagnose and gravest.status == "fail")
        settled = gravest.status in ("pass", "skip")
        output = "" if settled else "\n".join(filter(None, self._output))
        check, skipped = self.check, gravest.status == "skip"
        asked = gravest.judged.problem if gravest.judged else self._latest
        return Result(
            check.id,
            gravest.status,
            check.kind,
            check.problem.family,
            check.hard,
            check.features,
            message=gravest.message,
            cause=gravest.cause,
            excess=None if skipped else max(self._excesses, default=None, key=lambda excess: excess[1]),
            tol=None if skipped else self.tol,
            evidence=self.evidence | ({"output": output} if output else {}) | dict(gravest.evidence),
            check=None if settled else check,
            asked=None if settled or asked is check.problem else asked,
        )


def is_finite(answer: Answer) -> bool:
    return bool(np.isfinite(answer.coef).all() and np.isfinite(answer.intercept).all())


def as_json(answer: Answer | Solution) -> dict[str, Any]:
    return {"coef": np.asarray(answer.coef).tolist(), "intercept": np.asarray(answer.intercept).tolist()}


def _explained(remark: Remark, judged: Judged, diagnose: bool) -> Remark:
    problem, answer, verdict = judged.problem, judged.answer, judged.verdict
    lines = [diagnosis.discrepancy(problem, answer.coef, answer.intercept, verdict)]
    if answer.converged is not None:
        lines.append(f"the solver said that it had {'converged' if answer.converged else 'not converged'}")
    evidence: dict[str, Any] = {"given": as_json(answer)}
    if (optimum := fast.descend(problem)).converged:
        evidence["expected"] = as_json(optimum)
    cause = remark.cause
    if diagnose:
        causes = diagnosis.causes(problem, answer.coef, answer.intercept, verdict)
        evidence["diagnosis"] = diagnosis.describe(causes)
        lines += evidence["diagnosis"]
        evidence["causes"] = _candidates(remark.cause, causes)
        cause = evidence["causes"][0]
    message = "\n".join(filter(None, [remark.message, "\n  ".join(lines)]))
    return replace(remark, cause=cause, message=message, evidence=evidence)


def _candidates(observed: str, causes: list[diagnosis.Cause]) -> list[str]:
    """The names under which a failure may be grouped with others, best first. Only a proof outranks what was seen."""
    names = [cause.name for cause in causes]
    if causes[0].confirmed:
        names += [] if observed == WRONG else [observed]
    else:
        names = [*names, UNEXPLAINED.name] if observed == WRONG else [observed]
    return list(dict.fromkeys(names))
