"""Write a run, in every format, to one folder."""

from pathlib import Path

from oracle.core.storage import write_text
from oracle.reports import saved
from oracle.reports.documents import Location
from oracle.reports.report import Report


def require_writable(folder: Location) -> None:
    Path(folder).mkdir(parents=True, exist_ok=True)


def write(report: Report, folder: Location) -> Path:
    write_text(Path(folder, saved.REPORT_FILE), saved.to_json(report))
    for finding, file in saved.failure_files(report, folder).items():
        saved.save_failure(finding.smallest, file, solver=report.solver, version=report.version, target=report.target)
    return Path(folder, "report.html")
