"""Results as data, and their renderers."""

from oracle.reports.folder import require_writable, write
from oracle.reports.junit import to_junit
from oracle.reports.pages import to_html, to_markdown
from oracle.reports.report import Report, blocks
from oracle.reports.saved import Failure, load, load_failure, replay_command, save_failure, to_json
from oracle.reports.snippet import snippet
from oracle.reports.terminal import summary

__all__ = [
    "Failure",
    "Report",
    "blocks",
    "load",
    "load_failure",
    "replay_command",
    "require_writable",
    "save_failure",
    "snippet",
    "summary",
    "to_html",
    "to_json",
    "to_junit",
    "to_markdown",
    "write",
]
