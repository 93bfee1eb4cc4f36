"""Show many failures with one cause as one finding."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from oracle.properties.records import Finding, Result

WHOLE_FAMILY = 0.75  # Of its checks. Even a solver that ignores the family gets a few right, such as null models.


def explanations(failure: Result) -> set[str]:
    """Its cause, and any others that would give the same answer."""
    return {failure.cause, *failure.evidence.get("causes", ())}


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
