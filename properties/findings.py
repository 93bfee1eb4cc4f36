"""Show many failures with one cause as one finding, with the smallest input that still shows it."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oracle.properties.records import Finding, Result
from oracle.properties.runner import Session
from oracle.properties.shrink import shrink, size
from oracle.solvers.contract import CRASHED, TIMED_OUT

SECONDS_EACH, SECONDS_IN_ALL = 8.0, 30.0  # For shrinking. Only a slow or badly broken solver reaches them.
WHOLE_FAMILY = 0.75  # Of its checks. Even a solver that ignores the family gets a few right, such as null models.

_NOT_REPEATED = "This input alone does not crash a new worker: an earlier call may have corrupted its memory."


def group(failures: Iterable[Result]) -> list[Finding]:
    """The commonest cause first. Each starts from an ordinary, plain and small case, if it has one."""
    by_cause = defaultdict(list)
    for failure in failures:
        by_cause[failure.cause].append(failure)
    findings = [
        Finding(cause, tuple(failure.id for failure in sharing), min(sharing, key=_complexity))
        for cause, sharing in by_cause.items()
    ]
    return sorted(findings, key=lambda finding: -len(finding.ids))


def _complexity(failure: Result) -> tuple[object, ...]:
    entries = size(failure.check.problem) if failure.check else ()
    return failure.hard, failure.kind != "optimal", failure.family != "gaussian", entries


class Shrinker:
    """Shrinks the failures of one run, within one allowance of time."""

    def __init__(self, session: Session) -> None:
        self._session = session
        self._seconds = SECONDS_IN_ALL

    def steps(self, failure: Result) -> Iterator[Result]:
        """Ever better examples of this failure. Whoever is interrupted keeps the last."""
        session, started = self._session, time.monotonic()
        seconds = min(SECONDS_EACH, self._seconds)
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
