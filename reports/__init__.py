"""Results as data, and their renderers."""

from oracle.reports.folder import require_writable, write
from oracle.reports.report import Report, blocks
from oracle.reports.saved import Failure, load, load_failure, replay_command, save_failure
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
    "write",
]
