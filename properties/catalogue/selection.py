"""Name checks by their ids."""

from collections.abc import Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from warnings import warn

from oracle.core.errors import InputError
from oracle.properties.records import Check


def selected(checks: Sequence[Check], patterns: Sequence[str]) -> list[Check]:
    """Those whose ids contain any of the patterns, which may have wildcards. A whole id selects only itself."""
    ids = {check.id for check in checks}
    chosen: set[str] = set()
    for pattern in patterns:
        matches = {pattern} if pattern in ids else set(_matching(ids, f"*{pattern}*"))
        if not matches:
            raise InputError(f"no check has {pattern!r:.80} in its id. Ids look like {checks[0].id}")
        chosen |= matches
    return [check for check in checks if check.id in chosen]


def expectations(checks: Sequence[Check], expected_failures: Mapping[str, str] | None) -> dict[str, str]:
    """The reason for each id that is expected to fail. A pattern must match the whole id."""
    if expected_failures is None:
        return {}
    if not isinstance(expected_failures, Mapping):
        raise InputError("expected_failures must map each id, or pattern of ids, to a reason")
    reasons: dict[str, str] = {}
    for pattern, reason in expected_failures.items():
        if not (isinstance(pattern, str) and isinstance(reason, str) and reason.strip()):
            raise InputError(f"the expected failure {pattern!r:.80} must be an id or a pattern, with a reason")
        matches = _matching((check.id for check in checks), pattern)
        if not matches:
            warn(f"the expected failure {pattern!r} matches no check. Ids look like {checks[0].id}", stacklevel=3)
        reasons |= dict.fromkeys(matches, reason)
    return reasons


def _matching(ids: Iterable[str], pattern: str) -> list[str]:
    return [name for name in ids if fnmatchcase(name, pattern)]
