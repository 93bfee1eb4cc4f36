"""Write a run, in every format, to one folder."""

import re
import tempfile
from pathlib import Path

from oracle.core.errors import InputError
from oracle.core.storage import write_text
from oracle.reports import saved
from oracle.reports.documents import Location
from oracle.reports.junit import to_junit
from oracle.reports.pages import to_html, to_markdown
from oracle.reports.report import Report

# Each file, and words near its start by which we know that we wrote it.
_SIGNATURES = {
    saved.REPORT_FILE: b'"enet-oracle report"',
    saved.PAGE_FILE: b'<meta name="generator" content="enet-oracle">',
    "report.md": b"<!-- Written by enet-oracle. -->",
    "junit.xml": b'<testsuites name="enet-oracle">',
}
_FAILURE_SIGNATURE = b'"enet-oracle failure"'


def require_writable(folder: Location) -> None:
    """Make the folder, and refuse it if a report would replace someone else's files. Call this before a long run."""
    try:
        Path(folder).mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        cause = "it is a file, not a folder" if Path(folder).is_file() else error.strerror
        raise InputError(f"a report cannot be written to {folder}: {cause}") from None
    for name, signature in _SIGNATURES.items():
        _require_ours(Path(folder, name), signature)
    if Path(folder, saved.FAILURES_FOLDER).is_file():
        raise InputError(f"a report cannot be written to {folder}: it has a file named {saved.FAILURES_FOLDER}")


def write(report: Report, folder: Location) -> Path:
    """Replace the folder's report and saved failures with this run's, and return the path of the HTML page."""
    require_writable(folder)
    files = saved.failure_files(report, folder)
    for file in files.values():
        _require_ours(file, _FAILURE_SIGNATURE)
    write_text(Path(folder, saved.REPORT_FILE), saved.to_json(report))
    for file in Path(folder, saved.FAILURES_FOLDER).glob("*.json"):
        if _left_by_a_run(file):
            file.unlink()
    for finding, file in files.items():
        saved.save_failure(finding.smallest, file, solver=report.solver, version=report.version, target=report.target)
    write_text(Path(folder, "junit.xml"), to_junit(report))
    write_text(Path(folder, "report.md"), to_markdown(report, folder))
    return write_text(Path(folder, saved.PAGE_FILE), to_html(report, folder))


def _is_ours(file: Path, signature: bytes) -> bool:
    if not file.is_file():
        return False
    with file.open("rb") as stream:
        return signature in stream.read(400)


def _require_ours(file: Path, signature: bytes) -> None:
    if file.exists() and not _is_ours(file, signature):
        raise InputError(f"{file} was not written by enet-oracle and would be replaced: choose another folder")


def _left_by_a_run(file: Path) -> bool:
    """Whether it is a saved failure under the name that `write` gives it. One that its owner renamed is theirs."""
    try:
        stem = saved.file_stem(saved.load_failure(file).result.id) if file.is_file() else None
    except InputError:
        return False
    return re.sub(r"_\d+$", "", file.stem) == stem
