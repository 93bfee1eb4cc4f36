"""What every renderer says about a run, worked out once."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from oracle.core.problem import Problem
from oracle.properties.records import STATUSES, Finding, Result, Status
from oracle.reports import evidence, saved
from oracle.reports.documents import Location
from oracle.reports.report import Report, blocks
from oracle.reports.snippet import assignments, code, snippet
from oracle.solvers.capabilities import options_used
from oracle.writing.strict_json import plain
from oracle.writing.text import one_line, plural, printable

MEANINGS: dict[Status, str] = {
    "pass": "proved right, within the tolerance",
    "fail": "wrong, and the solver did not say so",
    "error": "an exception, a crash or a time-out",
    "unconverged": "wrong, and the solver said so",
    "undecided": "could not be proved right or wrong",
    "skip": "not supported, so not tested",
}
SHORT_SNIPPET = 60  # Entries of X. A larger input is not printed where it cannot be folded away.
# The table of values in a message, as oracle.diagnosis.explain lays it out.
_TABLE = re.compile(r"\n +given +optimum\n(?:.*\n){0,40}? +objective .*(?:\n +\(the .* differ most\))?")


@dataclass(frozen=True, eq=False)
class Account:
    """One finding, as it is told. `file` is where its smallest input is saved, if it is."""

    report: Report
    finding: Finding
    results: tuple[Result, ...]
    file: Path | None

    @property
    def smallest(self) -> Result:
        return self.finding.smallest

    @property
    def cause(self) -> str:
        return one_line(self.finding.cause) or self.smallest.status

    @property
    def extent(self) -> str:
        families = dict.fromkeys(result.family for result in self.results)
        statuses = " or ".join(dict.fromkeys(result.status for result in self.results))
        return one_line(f"{statuses}: {plural(len(self.results), 'check')} in {', '.join(families)}")

    @property
    def blocking(self) -> bool:
        return any(map(blocks, self.results))

    @property
    def excuse(self) -> str:
        """Why this finding may be no news."""
        reasons = [self.report.expected_failures.get(result.id) for result in self.results]
        if known := [reason for reason in reasons if reason is not None]:
            share = "" if len(known) == len(reasons) else f" in {len(known)} of {len(reasons)} checks"
            return one_line(f"expected{share}: {'; '.join(dict.fromkeys(known))}", 400)
        return "" if self.blocking else "only on hard cases, where this does not stop a pass"

    @property
    def problem(self) -> Problem | None:
        return evidence.asked(self.smallest)

    @property
    def input(self) -> str:
        return "" if self.problem is None else describe(self.problem)

    @property
    def diagnosis(self) -> list[str]:
        sentences = evidence.sentences(self.smallest, "diagnosis")
        return [one_line(sentence, 1000).removeprefix("- ") for sentence in sentences]

    @property
    def message(self) -> str:
        """The result's message, without the parts that `diagnosis` and `values` give."""
        told = evidence.sentences(self.smallest, "diagnosis")
        lines = _TABLE.sub("", self.smallest.message).split("\n")
        return printable("\n".join(line for line in lines if line.strip() not in told)).strip()

    @property
    def output(self) -> str:
        return printable("\n".join(evidence.sentences(self.smallest, "output"))).strip()

    @property
    def values(self) -> tuple[list[evidence.Row], int]:
        return evidence.side_by_side(self.smallest)

    @property
    def snippet(self) -> str:
        return snippet(self.smallest, self.report.title)

    @property
    def code(self) -> str:
        return code(self.smallest)

    @property
    def data(self) -> str:
        return "" if self.problem is None else assignments(self.problem)

    @property
    def small(self) -> bool:
        return is_small(self.smallest)

    @property
    def replay(self) -> str:
        return "" if self.file is None else saved.replay_command(self.file, self.report.target)


def accounts(report: Report, folder: Location | None) -> list[Account]:
    """The findings, gravest first: those that stop a pass, and of them those that the solver did not own up to."""
    files = {} if folder is None else saved.failure_files(report, folder)
    by_id = {result.id: result for result in report.results}
    told = []
    for finding in report.findings:
        results = tuple(by_id[name] for name in finding.ids if name in by_id) or (finding.smallest,)
        told.append(Account(report, finding, results, files.get(finding)))
    return sorted(told, key=lambda account: (not account.blocking, account.smallest.status not in ("fail", "error")))


def is_small(result: Result) -> bool:
    """Whether its input is short enough to print as code."""
    problem = evidence.asked(result)
    return problem is not None and problem.n * problem.p <= SHORT_SNIPPET


def describe(problem: Problem) -> str:
    options = [name for name in options_used(problem) if name != "alpha"]
    if not problem.intercept and problem.family != "cox":
        options.append("no intercept")
    sizes = f"n={problem.n}, p={problem.p}, lambda={problem.lam:.6g}, alpha={problem.alpha:.6g}"
    return ", ".join([problem.family, sizes, *options])


def verdict(report: Report) -> str:
    if not report.complete:
        return "incomplete"
    return "passed" if report.passed else "not passed"


def explanation(report: Report) -> str:
    """One sentence under the verdict. A pass says what it covers."""
    if not report.passed:
        return one_line(report.reason[0].upper() + report.reason[1:], 400) + "."
    families = dict.fromkeys(result.family for result in report.results if result.status == "pass")
    scope = f" This is a selection ({report.selection}), not the whole suite." if report.selection else ""
    return one_line(f"{plural(report.counts['pass'], 'check')} passed, in {', '.join(families)}.{scope}", 400)


def tally(results: Iterable[Result]) -> str:
    counts = Counter(result.status for result in results)
    return ", ".join(f"{counts[status]:,} {status}" for status in STATUSES if counts[status]) or "no checks"


def excess(result: Result) -> str:
    if result.excess is None:
        return ""
    low, high = result.excess
    return f"≤ {high:.1e}" if result.status == "pass" else f"{low:.1e} to {high:.1e}"


def skip_reasons(report: Report) -> list[tuple[str, int]]:
    skips = (result for result in report.results if result.status == "skip")
    return Counter(one_line(result.message) or "no reason given" for result in skips).most_common()


def remarks(report: Report) -> list[str]:
    """What is worth knowing about the checks that are not failures."""
    passes = [result for result in report.results if result.status == "pass"]
    noted = Counter(result.message for result in passes if result.cause and result.message)
    lines = [f"In {plural(count, 'check')}, {message}." for message, count in noted.most_common(3)]
    if tolerated := [r for r in report.results if r.status not in ("pass", "skip") and not blocks(r)]:
        lines.append(f"On hard cases, where it does not stop a pass: {tally(tolerated)}.")
    if stale := [result.id for result in passes if result.id in report.expected_failures]:
        lines.append(f"{plural(len(stale), 'check')} passed but had been expected to fail: {', '.join(stale)}")
    return [one_line(line, 400) for line in lines]


def particulars(report: Report) -> list[tuple[str, str]]:
    """What someone needs to know to repeat the run."""
    facts = {
        "Solver": report.title,
        "Settings": ", ".join(f"{name}={value}" for name, value in plain(report.settings).items()),
        "Suite version": report.suite_version,
        "Selection": report.selection,
        "Environment": ", ".join(f"{name} {version}" for name, version in report.environment.items()),
        "Date": report.date,
        "Duration": f"{report.seconds:.1f} s" if report.seconds else "",
    }
    return [(name, one_line(value, 2000)) for name, value in facts.items() if value]
