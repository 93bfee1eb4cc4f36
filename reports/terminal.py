"""A run as plain text: the findings, the skips, and last, where the eye rests, the verdict."""

from pathlib import Path
from textwrap import indent

from oracle.reports import saved
from oracle.reports.accounts import Account, accounts, explanation, remarks, skip_reasons, tally, verdict
from oracle.reports.documents import Location
from oracle.reports.report import Report
from oracle.writing.text import clipped, one_line, plural, table

TOLD_IN_FULL, LISTED, SKIP_REASONS = 3, 20, 5
_BOLD, _GREEN, _RED = "1", "1;32", "1;31"


def summary(report: Report, folder: Location | None = None, *, colour: bool = False) -> str:
    """Given the folder that the run was written to, it also has the replay commands and the page's path."""

    def paint(text: str, style: str) -> str:
        return f"\x1b[{style}m{text}\x1b[0m" if colour else text

    told, blocks = accounts(report, folder), []
    for number, account in enumerate(told[:LISTED], start=1):
        heading = paint(f"Finding {number} of {len(told)}: {account.cause}", _BOLD) + f"  ({account.extent})"
        details = _details(account, in_full=number <= TOLD_IN_FULL and account.blocking, with_snippet=number == 1)
        blocks.append(f"{heading}\n{indent(details, '  ')}")
    if len(told) > LISTED:
        blocks.append(f"... and {plural(len(told) - LISTED, 'more finding')}.")
    blocks += ["\n".join(remarks(report)), _skips(report)]

    seconds = f" in {report.seconds:.1f} s" if report.seconds else ""
    suite = f" (suite {one_line(report.suite_version)})" if report.suite_version else ""
    ending = [
        paint(f"{verdict(report).upper()}: {one_line(report.title)}", _GREEN if report.passed else _RED),
        f"  {explanation(report)}",
        f"  {tally(report.results)}{seconds}{suite}",
    ]
    if folder is not None and (page := Path(folder, saved.PAGE_FILE)).exists():
        ending.append(f"  report: {one_line(str(page), 1000)}")
    return "\n\n".join(filter(None, [*blocks, "\n".join(ending)]))


def _details(account: Account, *, in_full: bool, with_snippet: bool) -> str:
    lines = [account.excuse, one_line(account.smallest.id) + (f"  ({account.input})" if account.input else "")]
    if in_full:
        lines += [clipped(account.message, 20), *account.diagnosis]
        if with_snippet and account.small:
            lines.append(f"\nFor a bug report:\n\n{indent(account.code, '    ')}\n")
        else:
            lines.append(_values(account))
    else:
        lines.append(one_line(" ".join(account.diagnosis) or account.message))
    lines.append(f"replay: {account.replay}" if account.replay else "")
    return "\n".join(filter(None, lines))


def _values(account: Account) -> str:
    rows, others = account.values
    if not rows:
        return ""
    cells = [("", "returned", "expected"), *((row.name, row.given, row.expected) for row in rows)]
    return indent(table(cells) + (f"\n... and {others:,} more" if others else ""), "  ")


def _skips(report: Report) -> str:
    reasons = skip_reasons(report)
    if not reasons:
        return ""
    lines = [f"{count:7,}  {reason}" for reason, count in reasons[:SKIP_REASONS]]
    if others := reasons[SKIP_REASONS:]:
        lines.append(f"{sum(count for _, count in others):7,}  for {plural(len(others), 'other reason')}")
    return "\n".join(["Skipped:", *lines])
