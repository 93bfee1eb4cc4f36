"""A failure as a few lines of Python for a bug report. They need numpy, and nothing of ours."""

from oracle.properties.records import Result
from oracle.reports.text import printable


def snippet(result: Result, solver: str = "") -> str:
    lines = [f"# {line}" for line in printable(f"{solver} {result.id}\n{result.message}").splitlines()]
    return "\n".join(lines)
