"""The scoreboard as Markdown: the counts, the confirmed faults, and the accuracy at each library's defaults."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import median

from scoreboard_faults import FAULTS, Fault

from oracle.properties.records import Result
from oracle.reports import Report, blocks
from oracle.reports.scoreboard import COLUMNS, cautions, entries

Runs = Mapping[str, Report]
LISTED_IDS = 5


def summary(tight: Runs, loose: Runs) -> str:
    runs = list(tight.values())
    first = runs[0]
    versions = ", ".join(f"{name} {version}" for name, version in first.environment.items())
    sections = [
        "# Scoreboard",
        "Written by `python benchmarks/scoreboard.py`. [How to read it](../docs/scoreboard.md).",
        f"Suite {first.suite_version}, {len(first.results):,} checks, on {first.date[:10]}: {versions}.",
        _table(COLUMNS, (entry.cells for entry in entries(runs))),
        *cautions(runs),
        "## Defects",
        _faults(tight, documented=False),
        "## Documented limitations",
        _faults(tight, documented=True),
        "## Failures with no snippet",
        _unconfirmed(tight),
        "## At the libraries' defaults",
        _table(("solver", "family", "fits", "within 1e-8", "median excess", "worst"), map(_accuracy, loose.values())),
    ]
    return "\n\n".join(sections) + "\n"


def _table(headings: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [headings, ["---"] * len(headings), *rows]
    return "\n".join(f"| {' | '.join(map(str, line))} |" for line in lines)


def _fault_of(name: str, result: Result) -> Fault | None:
    if result.status in ("pass", "skip"):
        return None
    return next((fault for fault in FAULTS if fault.explains(name, result)), None)


def _faults(runs: Runs, documented: bool) -> str:
    rows = []
    for name, report in runs.items():
        found = [_fault_of(name, result) for result in report.results]
        for fault in FAULTS:
            if fault in found and fault.documented == documented:
                link = f"[{fault.snippet}](../docs/examples/faults/{fault.snippet})"
                rows.append((report.title, fault.description, found.count(fault), link))
    return _table(("solver", "what happens", "checks", "snippet"), rows)


def _unconfirmed(runs: Runs) -> str:
    rows = []
    for name, report in runs.items():
        if ids := [f"`{result.id}`" for result in report.results if blocks(result) and not _fault_of(name, result)]:
            rows.append((report.title, len(ids), ", ".join(ids[:LISTED_IDS])))
    return _table(("solver", "checks", "such as"), rows) if rows else "None."


def _accuracy(report: Report) -> tuple[object, ...]:
    """Of the answers to ordinary cases, by the proved upper bound on each excess."""
    judged = [result for result in report.results if result.excess and not result.hard]
    excesses = [result.excess[1] for result in judged]
    share = sum(result.status == "pass" for result in judged) / len(judged)
    figures = f"{share:.0%}", f"{median(excesses):.0e}", f"{max(excesses):.0e}"
    return report.title, judged[0].family, len(judged), *figures
