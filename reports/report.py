"""One run of checks on one solver, and the rule that says whether it passed."""

import platform
from collections import Counter
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field
from datetime import UTC, datetime
from importlib import metadata
from typing import Any

from oracle.properties.findings import group
from oracle.properties.records import DECLINED, STATUSES, Finding, Result, Status
from oracle.writing.text import plural

FEWEST_PASSES = 20  # Of the whole suite. The narrowest signature, fit(X, y, lam), is offered several times as many.
LEAST_SHARE = 0.1  # Of the checks that it was asked in its best family. Below this it is picking its questions.


def environment() -> dict[str, str]:
    """The versions that a run depends on, besides the solver's."""
    versions = {name: metadata.version(name) for name in ("enet-oracle", "numpy", "scipy", "python-flint")}
    return versions | {"python": platform.python_version(), "platform": f"{platform.system()} {platform.machine()}"}


def blocks(result: Result) -> bool:
    """Whether this result stops a run from passing. On a hard case a solver may give up, if it says so."""
    return result.status in ("fail", "error") or (result.status in ("unconverged", "undecided") and not result.hard)


@dataclass(frozen=True, eq=False, repr=False)
class Report:
    """Truthy only if it passed. An expected failure is still a failure: it is labelled, and certifies nothing."""

    solver: str
    results: tuple[Result, ...]
    _: KW_ONLY
    version: str = ""
    target: tuple[str, ...] = ()  # The words that name the solver on a command line, if any can.
    settings: Mapping[str, Any] = field(default_factory=dict)
    environment: Mapping[str, str] = field(default_factory=environment)
    suite_version: str = ""
    findings: tuple[Finding, ...] = ()
    expected_failures: Mapping[str, str] = field(default_factory=dict)  # The reason for each id.
    selection: str = ""  # How the checks were chosen, if they are not the whole suite.
    stopped: str = ""  # Why the run ended early, if it did.
    seconds: float = 0.0
    date: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))

    def __post_init__(self) -> None:
        """Every failure belongs to a finding, so that no renderer can leave one out, even of a run cut short."""
        covered = {name for finding in self.findings for name in finding.ids}
        others = group(result for result in self.failures if result.id not in covered)
        object.__setattr__(self, "findings", (*self.findings, *others))

    @property
    def title(self) -> str:
        return f"{self.solver} {self.version}".strip()

    @property
    def counts(self) -> dict[Status, int]:
        tally = Counter(result.status for result in self.results)
        return {status: tally[status] for status in STATUSES}

    @property
    def failures(self) -> tuple[Result, ...]:
        """The results that stop it from passing."""
        return tuple(filter(blocks, self.results))

    @property
    def complete(self) -> bool:
        return not self.stopped

    @property
    def passed(self) -> bool:
        return not self.reason

    @property
    def reason(self) -> str:
        """Why it has not passed, or nothing if it has."""
        reasons = [f"the run ended early ({self.stopped})"] if self.stopped else []
        tally = Counter(result.status for result in self.failures)
        phrases: dict[Status, str] = {
            "fail": plural(tally["fail"], "wrong answer"),
            "error": plural(tally["error"], "error"),
            "unconverged": plural(tally["unconverged"], "ordinary case") + " unconverged",
            "undecided": plural(tally["undecided"], "ordinary case") + " undecided",
        }
        reasons += [phrase for status, phrase in phrases.items() if tally[status]]
        return ", ".join(reasons) or self._too_few_passes()

    def _too_few_passes(self) -> str:
        passes = Counter(result.family for result in self.results if result.status == "pass")
        declined = Counter(r.family for r in self.results if r.status == "skip" and r.cause == DECLINED)
        if not passes:
            return "no check passed, so nothing is certified"
        if not self.selection and passes.total() < FEWEST_PASSES:
            return f"only {plural(passes.total(), 'check')} passed, and certification needs {FEWEST_PASSES}"
        if all(count < LEAST_SHARE * (count + declined[family]) for family, count in passes.items()):
            return f"the solver declined over {1 - LEAST_SHARE:.0%} of the checks that it was asked, in every family"
        return ""

    def __bool__(self) -> bool:
        return self.passed

    def __repr__(self) -> str:
        verdict = "passed" if self.passed else "not passed"
        counts = "".join(f", {count} {status}" for status, count in self.counts.items() if count)
        return f"<Report of {self.title!r}: {verdict}{counts}>"

    def __str__(self) -> str:
        from oracle.reports.terminal import summary

        return summary(self)
