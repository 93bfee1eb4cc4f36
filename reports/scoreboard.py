"""Several runs side by side, and for two runs of one solver, what changed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median
from xml.etree.ElementTree import Element

from oracle.properties.records import STATUSES, Result
from oracle.reports import accounts, matrix, pages, svg
from oracle.reports.changes import Changes
from oracle.reports.report import Report
from oracle.writing.text import one_line, plural, table

COLUMNS = ("solver", "verdict", *STATUSES, "findings", "median excess")
LISTED_CHANGES = 30  # Under each heading, on a terminal.
WIDTH, ROW, TOP, BAR_START, BAR_END = 860, 26, 74, 316, 636
RIGHT_EDGES = {"passed": 730, "findings": 786, "skipped": 844}


@dataclass(frozen=True, eq=False)
class Entry:
    label: str
    report: Report

    @property
    def cells(self) -> tuple[str, ...]:
        """One for each of COLUMNS."""
        counts = (f"{count:,}" for count in self.report.counts.values())
        return self.label, accounts.verdict(self.report), *counts, str(len(self.findings)), self.accuracy

    @property
    def findings(self) -> list[accounts.Account]:
        return accounts.accounts(self.report, None)

    @property
    def accuracy(self) -> str:
        """A proved upper bound on the median excess of its answers to ordinary cases."""
        excesses = [result.excess[1] for result in self.report.results if result.excess and not result.hard]
        return f"{median(excesses):.0e}" if excesses else "-"

    @property
    def by_family(self) -> dict[str, list[Result]]:
        results = self.report.results
        return {family: [r for r in results if r.family == family] for family in matrix.families(results)}


def entries(reports: Sequence[Report]) -> list[Entry]:
    """Runs with one title are numbered in the order given."""
    titles = [one_line(report.title, 60) for report in reports]
    repeated = {title for title, count in Counter(titles).items() if count > 1}
    return [
        Entry(f"{title} (run {titles[: i + 1].count(title)})" if title in repeated else title, report)
        for i, (title, report) in enumerate(zip(titles, reports, strict=True))
    ]


def cautions(reports: Sequence[Report]) -> list[str]:
    """Why the counts may not be comparable."""
    board = entries(reports)
    lines = [
        f"{entry.label} ran only a selection: {entry.report.selection}." for entry in board if entry.report.selection
    ]
    lines += [f"{entry.label} ended early: {entry.report.stopped}." for entry in board if entry.report.stopped]
    if len({report.suite_version for report in reports}) > 1:
        versions = ", ".join(f"{entry.label} ran {entry.report.suite_version}" for entry in board)
        lines.append(f"The suite versions differ: {versions}.")
    return [one_line(line, 1000) for line in lines]


def to_text(reports: Sequence[Report], changes: Changes | None = None) -> str:
    blocks = [table([COLUMNS, *(entry.cells for entry in entries(reports))], left=2)]
    if changes is None:
        return "\n\n".join(filter(None, [*blocks, "\n".join(cautions(reports))])) + "\n"
    for heading, group in changes.groups.items():
        rows = [
            ("", change.id, f"{change.before} -> {change.after}", change.cause) for change in group[:LISTED_CHANGES]
        ]
        rest = f"\n  ... and {len(group) - len(rows):,} more" if len(group) > len(rows) else ""
        blocks.append(f"{heading} ({len(group):,}):\n{table(rows, left=4)}{rest}")
    return "\n\n".join([*blocks, "\n".join([*changes.cautions, changes.verdict])]) + "\n"


def to_markdown(reports: Sequence[Report], changes: Changes | None = None) -> str:
    return _render("scoreboard.md.jinja", reports, changes)


def to_html(reports: Sequence[Report], changes: Changes | None = None) -> str:
    return _render("scoreboard.html.jinja", reports, changes)


def _render(template: str, reports: Sequence[Report], changes: Changes | None) -> str:
    return pages.render(
        template,
        columns=COLUMNS,
        board=entries(reports),
        families=matrix.families(result for report in reports for result in report.results),
        picture=to_svg(reports),
        changes=changes,
        cautions=cautions(reports) if changes is None else changes.cautions,
    )


def to_svg(reports: Sequence[Report]) -> str:
    """One bar for each run, as long as the number of checks that it took."""
    board = entries(reports)
    longest = max((matrix.score(report.results)[1] for report in reports), default=0)
    x = svg.Axis(0, longest or 1, 0, BAR_END - BAR_START)
    parts = [svg.label("enet-oracle scoreboard", 16, 22, style="strong"), *svg.legend(STATUSES[:-1], BAR_START, 22)]
    headings = {"solver": 16, "verdict": 230, "checks run": BAR_START}
    parts += [svg.label(text, left, TOP - ROW + 4) for text, left in headings.items()]
    parts += [svg.label(text, right, TOP - ROW + 4, "end") for text, right in RIGHT_EDGES.items()]
    for row, entry in enumerate(board):
        parts += _row(entry, x, TOP + ROW * row)
    bottom = TOP + ROW * len(board)
    notes = [one_line(line, 130) for line in cautions(reports)]
    parts += [svg.label(note, 16, bottom + 18 * line) for line, note in enumerate(notes)]
    return svg.picture(f"Scoreboard of {plural(len(board), 'solver')}", WIDTH, bottom + 18 * len(notes), parts)


def _row(entry: Entry, x: svg.Axis, y: float) -> list[Element]:
    report = entry.report
    passes, tested, skips = matrix.score(report.results)
    parts = [
        svg.element("line", "grid", x1=16, x2=WIDTH - 16, y1=y - ROW / 2, y2=y - ROW / 2),
        svg.label(one_line(entry.label, 28), 16, y, style="strong"),
        svg.label(accounts.verdict(report), 230, y, style=f"name {'pass' if report.passed else 'fail'}"),
    ]
    figures = f"{passes:,}/{tested:,}", str(len(report.findings)), f"{skips:,}"
    parts += [svg.label(text, right, y, "end") for text, right in zip(figures, RIGHT_EDGES.values(), strict=True)]
    left: float = BAR_START
    for status, count in report.counts.items():
        if count and status != "skip":
            width = max(x(count), 3)  # One failure in thousands must still show.
            tip = svg.tooltip(f"{count:,} {status}")
            parts.append(svg.element("rect", f"dot {status}", tip, x=left, y=y - 7, width=width, height=14))
            left += width
    return parts
