"""A run, or one failure, as a file that every later release can open."""

import re
import shlex
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from oracle.core.errors import InputError
from oracle.core.storage import write_text
from oracle.properties.records import Check, Finding, Result
from oracle.reports import documents
from oracle.reports.documents import Location, take, take_list
from oracle.reports.encoding import decode_result, encode_result
from oracle.reports.report import Report
from oracle.writing.strict_json import plain
from oracle.writing.text import printable

REPORT_FILE, PAGE_FILE, FAILURES_FOLDER = "report.json", "report.html", "failures"
_TEXT_FIELDS = ("solver", "version", "suite_version", "selection", "stopped", "date")


@dataclass(frozen=True, eq=False)
class Failure:
    """A result with its input, and the solver that gave it. `target` comes from a file: show it, never run it."""

    check: Check
    result: Result
    solver: str = ""
    version: str = ""
    target: tuple[str, ...] = ()


def to_json(report: Report) -> str:
    # These three are for scripts: `load` works them out afresh.
    body = {"passed": report.passed, "reason": report.reason, "counts": report.counts}
    body |= {name: plain(value) for name, value in vars(report).items() if name not in ("findings", "results")}
    body["findings"] = [
        {"cause": finding.cause, "ids": list(finding.ids), "smallest": encode_result(finding.smallest)}
        for finding in report.findings
    ]
    body["results"] = [encode_result(result) for result in report.results]
    return documents.dumps("report", body)


def load(path: Location) -> Report:
    """Open a saved run, given its JSON file or the folder that holds it."""
    return documents.load(report_file(path), "report", _decode_report)


def report_file(path: Location) -> Path:
    return Path(path, REPORT_FILE) if Path(path).is_dir() else Path(path)


def _decode_report(record: Any) -> Report:
    return Report(
        results=tuple(map(decode_result, take(record, "results", list))),
        findings=tuple(map(_decode_finding, take(record, "findings", list))),
        target=take_list(record, "target", str),
        settings=take(record, "settings", dict),
        environment=_take_texts(record, "environment"),
        expected_failures=_take_texts(record, "expected_failures"),
        seconds=float(take(record, "seconds", int | float)),
        **{name: take(record, name, str) for name in _TEXT_FIELDS},
    )


def _take_texts(record: Any, name: str) -> dict[str, str]:
    texts = take(record, name, dict)
    return {key: take(texts, key, str) for key in texts}


def _decode_finding(record: Any) -> Finding:
    return Finding(
        take(record, "cause", str), take_list(record, "ids", str), decode_result(take(record, "smallest", dict))
    )


def save_failure(
    result: Result, path: Location, *, solver: str = "", version: str = "", target: tuple[str, ...] = ()
) -> Path:
    return write_text(path, failure_json(result, solver, version, target))


def failure_json(result: Result, solver: str, version: str, target: tuple[str, ...]) -> str:
    if result.check is None:
        raise InputError(f"the result of {result.id!r} kept no input, so it cannot be saved for replay")
    body = {"solver": solver, "version": version, "target": list(target), "result": encode_result(result)}
    return documents.dumps("failure", body)


def load_failure(path: Location) -> Failure:
    return documents.load(path, "failure", _decode_failure)


def _decode_failure(record: Any) -> Failure:
    result = decode_result(take(record, "result", dict))
    if result.check is None:
        raise InputError("it holds no input")
    solver, version = take(record, "solver", str), take(record, "version", str)
    return Failure(result.check, result, solver, version, take_list(record, "target", str))


def file_stem(check_id: str) -> str:
    """A name that is safe in any file system and shell, whatever the id holds."""
    return "-".join(re.findall("[a-z0-9]+", check_id.lower()))[:100] or "failure"


def failure_files(report: Report, folder: Location) -> dict[Finding, Path]:
    """Where `write` saves each finding that has an input."""
    files: dict[Finding, Path] = {}
    for finding in report.findings:
        if finding.smallest.check is not None:
            stem = file_stem(finding.smallest.id)
            earlier = sum(file_stem(other.smallest.id) == stem for other in files)
            files[finding] = Path(folder, FAILURES_FOLDER, f"{stem}_{earlier + 1}.json" if earlier else f"{stem}.json")
    return files


def replay_command(file: Location, target: tuple[str, ...] = ()) -> str:
    """The shell command that runs a saved failure again. SOLVER stands in where the solver has no name there."""
    path = f"./{file}" if str(file).startswith("-") else str(file)
    return printable(shlex.join(["enet-oracle", "replay", path, *(target or ("SOLVER",))]))
