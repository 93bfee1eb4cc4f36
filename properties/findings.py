"""Show many failures with one cause as one finding, with the smallest input that still shows it."""

import time
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oracle.properties.records import Finding, Result
from oracle.properties.runner import Session
from oracle.properties.shrink import explanations, shrink
from oracle.solvers.contract import CRASHED, TIMED_OUT

SECONDS_EACH, SECONDS_IN_ALL = 8.0, 30.0  # For shrinking. Only a slow or badly broken solver reaches them.
WHOLE_FAMILY = 0.75  # Of its checks. Even a solver that ignores the family gets a few right, such as null models.

_NOT_REPEATED = "This input alone does not crash a new worker: an earlier call may have corrupted its memory."


def group(failures: Iterable[Result]) -> list[Finding]:
    """The commonest cause first. An answer that has several explanations goes with the one that explains the most."""
    findings, left = [], list(failures)
    while left:
        votes = Counter(cause for failure in left for cause in explanations(failure))
        cause = max(dict.fromkeys(failure.cause for failure in left), key=votes.__getitem__)
        sharing = [failure for failure in left if cause in explanations(failure)]
        left = [failure for failure in left if cause not in explanations(failure)]
        clearest = min((failure for failure in sharing if failure.cause == cause), key=_complexity)
        findings.append(Finding(cause, tuple(failure.id for failure in sharing), clearest))
    return findings


def _complexity(failure: Result) -> tuple[object, ...]:
    """Shrinking starts best from an ordinary, unambiguous, plain and small case."""
    entries = failure.check.problem.n * failure.check.problem.p if failure.check else 0
    return failure.hard, len(explanations(failure)), failure.kind != "optimal", failure.family != "gaussian", entries


class Shrinker:
    """Shrinks the failures of one run, within one allowance of time."""

    def __init__(self) -> None:
        self._seconds = SECONDS_IN_ALL

    def steps(self, failure: Result, session: Session) -> Iterator[Result]:
        """Ever better examples of this failure. Whoever is interrupted keeps the last."""
        started, seconds = time.monotonic(), min(SECONDS_EACH, self._seconds)
        too_slow = failure.cause == TIMED_OUT and session.isolated.limit > seconds / 2
        if failure.check is None or failure.status == "undecided" or session.dead or too_slow:
            return
        if failure.cause == CRASHED and session.job.isolate:
            session.close()
            if session.run(failure.check).cause != CRASHED:
                yield replace(failure, message=f"{failure.message}\n{_NOT_REPEATED}")
                return
        yield from shrink(failure, session.run, seconds)
        self._seconds -= time.monotonic() - started


def with_family_hints(findings: Iterable[Finding], results: Sequence[Result]) -> Iterator[Finding]:
    """A `family` parameter claims every family. Say so to a solver that fits some and fails others wholesale."""
    asked = Counter(result.family for result in results if result.status != "skip")
    failed = Counter(result.family for result in results if result.status in ("fail", "error"))
    unfit = [family for family in asked if failed[family] >= max(5, WHOLE_FAMILY * asked[family])]
    fitted = tuple(family for family in asked if family not in unfit)
    hint = (
        f"Nearly every check of {', '.join(unfit)} failed. To decline a family, raise oracle.Unsupported for it, "
        f"or certify oracle.Solver(fit, families={fitted})."
    )
    for finding in findings:
        if fitted and finding.smallest.family in unfit:
            yield replace(finding, smallest=replace(finding.smallest, message=f"{finding.smallest.message}\n{hint}"))
        else:
            yield finding
