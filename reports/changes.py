"""What changed between two runs of one solver."""

from dataclasses import dataclass

from oracle.properties.records import Result
from oracle.reports.report import Report, blocks
from oracle.writing.text import one_line, plural

REGRESSED, LOST, FIXED, HIDDEN, GAINED, ALTERED = HEADINGS = (
    "Regressions",
    "Passes lost",  # Now skipped, given up on or absent: nothing vouches for these any more.
    "Fixes",
    "Failures no longer tested",
    "New passes",
    "Failures of another kind",
)


@dataclass(frozen=True)
class Change:
    id: str
    before: str
    after: str
    cause: str


@dataclass(frozen=True, eq=False)
class Changes:
    before: Report
    after: Report
    groups: dict[str, list[Change]]  # By heading, gravest first, without the empty ones.

    @property
    def worse(self) -> bool:
        """Whether CI should stop. A run that was cut short cannot show that nothing got worse."""
        verdict_lost = self.before.passed and not self.after.passed
        return REGRESSED in self.groups or LOST in self.groups or verdict_lost or not self.after.complete

    @property
    def verdict(self) -> str:
        counts = ", ".join(f"{heading.lower()}: {len(group):,}" for heading, group in self.groups.items())
        return f"{'Worse' if self.worse else 'No worse'} than before ({counts or 'no check changed'})."

    @property
    def cautions(self) -> list[str]:
        """Differences between the runs that may explain a change, other than the solver's code."""
        before, after = self.before, self.after
        pairs = {"suite version": (before.suite_version, after.suite_version)}
        pairs["selection"] = before.selection or "the whole suite", after.selection or "the whole suite"
        for name in {**before.settings, **after.settings}:
            pairs[f"setting {name}"] = str(before.settings.get(name, "unset")), str(after.settings.get(name, "unset"))
        lines = [f"The {name} differs: {old}, then {new}." for name, (old, new) in pairs.items() if old != new]
        runs = {"earlier": before, "later": after}
        lines += [f"The {name} run ended early: {run.stopped}." for name, run in runs.items() if run.stopped]
        if before.passed and not after.passed:
            lines.append(f"The later run no longer passes: {after.reason}.")
        if standing := len({r.id for r in before.failures} & {r.id for r in after.failures}):
            lines.append(f"{plural(standing, 'check')} failed in both runs.")
        return [one_line(line, 400) for line in lines]


def changes(before: Report, after: Report) -> Changes:
    earlier, later = ({result.id: result for result in run.results} for run in (before, after))
    groups: dict[str, list[Change]] = {heading: [] for heading in HEADINGS}
    for name in later | earlier:
        old, new = earlier.get(name), later.get(name)
        if heading := _heading(old, new):
            groups[heading].append(Change(name, _status(old), _status(new), _cause(new)))
    return Changes(before, after, {heading: group for heading, group in groups.items() if group})


def _status(result: Result | None) -> str:
    return "absent" if result is None else result.status


def _cause(result: Result | None) -> str:
    if result is None:
        return ""
    return one_line(result.message if result.status == "skip" else result.cause, 80)


def _heading(old: Result | None, new: Result | None) -> str | None:
    if _status(old) == _status(new):
        return None
    failed, fails = (result is not None and blocks(result) for result in (old, new))
    if fails:
        return ALTERED if failed else REGRESSED
    if _status(old) == "pass":
        return LOST
    if _status(new) == "pass":
        return FIXED if failed else GAINED
    if failed:
        return HIDDEN if _status(new) in ("skip", "absent") else ALTERED
    return None
