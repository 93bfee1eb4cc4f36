"""A run as plain text."""

from oracle.reports.documents import Location
from oracle.reports.report import Report
from oracle.reports.text import one_line


def summary(report: Report, folder: Location | None = None, *, colour: bool = False) -> str:
    return one_line(f"{report!r} {report.reason}")
