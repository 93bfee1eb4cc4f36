"""Gather the results of a pytest run into reports, and hold the run to the same rule as `certify`."""

import json
from collections import defaultdict
from dataclasses import replace
from pathlib import Path
from typing import Any

import pytest

from oracle import reports
from oracle.core.errors import InputError
from oracle.properties.catalogue import catalogue
from oracle.properties.findings import group, with_family_hints
from oracle.reports import Report, saved
from oracle.reports.encoding import decode_result

SELECTION = "chosen by pytest"


class Ledger:
    def __init__(self, config: pytest.Config) -> None:
        folder = config.getoption("oracle_report")
        self._folder = None if folder is None else Path(config.invocation_params.dir, folder)
        self._records: dict[str, list[dict[str, Any]]] = defaultdict(list)
        self._summaries: list[str] = []

    def require_writable(self) -> None:
        assert self._folder is not None
        try:
            reports.require_writable(self._folder)
        except InputError as error:
            raise pytest.UsageError(f"--oracle-report: {error}") from None

    def add(self, text: str, seconds: float) -> None:
        record = json.loads(text)
        self._records[record["key"]].append(record | {"seconds": seconds})

    def conclude(self, session: pytest.Session) -> None:
        cut_short = session.exitstatus == pytest.ExitCode.INTERRUPTED or session.shouldfail or session.shouldstop
        for key, records in self._records.items():
            report = _report(records, "pytest stopped" if cut_short else "")
            folder = self._folder
            if folder is not None:
                folder = folder / saved.file_stem(key) if len(self._records) > 1 else folder
                reports.write(report, folder)
            self._summaries.append(reports.summary(report, folder))
            if session.exitstatus == pytest.ExitCode.OK and _certifies_too_little(report):
                session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def show(self, terminal: Any) -> None:
        for summary in self._summaries:
            terminal.section("enet-oracle")
            terminal.write_line(summary)


def _report(records: list[dict[str, Any]], cut_short: str) -> Report:
    header = next(record["header"] for record in records if "header" in record)
    by_id = {record["result"]["id"]: decode_result(record["result"]) for record in records}
    results = tuple(by_id[check.id] for check in catalogue() if check.id in by_id)
    shrunk = {record["smallest"]["cause"]: record["smallest"] for record in reversed(records) if "smallest" in record}
    findings = [
        replace(finding, smallest=decode_result(shrunk[finding.cause])) if finding.cause in shrunk else finding
        for finding in group(filter(reports.blocks, results))
    ]
    partial = len(results) < len(catalogue())
    stopped = next((record["stopped"] for record in records if record["stopped"]), cut_short if partial else "")
    return replace(
        Report(**header),
        target=tuple(header["target"]),
        results=results,
        findings=tuple(with_family_hints(findings, results)),
        selection=SELECTION if partial and not stopped else "",
        stopped=stopped,
        seconds=sum(record["seconds"] for record in records),
    )


def _certifies_too_little(report: Report) -> bool:
    """Each failure has had its own test, and may have been expected. What is left must still amount to a pass."""
    if report.selection and report.failures and report.complete:
        return False  # Someone is working on an expected failure.
    return not replace(report, results=tuple(result for result in report.results if not reports.blocks(result))).passed
