"""Results by feature and family: where a solver is right, where it is wrong, and what was never tested."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import TypeAlias

from oracle.core.families import FAMILIES
from oracle.properties.records import Result, Status
from oracle.reports.report import blocks

Row: TypeAlias = tuple[str, dict[str, list[Result]]]  # A name, and the results in each family.


def families(results: Iterable[Result]) -> list[str]:
    present = {result.family for result in results}
    return [family for family in FAMILIES if family in present] + sorted(present - FAMILIES.keys())


def by_feature(results: Iterable[Result]) -> list[Row]:
    return _matrix(results, lambda result: result.features)


def by_kind(results: Iterable[Result]) -> list[Row]:
    return _matrix(results, lambda result: (result.kind,))


def _matrix(results: Iterable[Result], rows: Callable[[Result], Iterable[str]]) -> list[Row]:
    """The rows with the most checks come first."""
    matrix: dict[str, dict[str, list[Result]]] = defaultdict(lambda: defaultdict(list))
    for result in results:
        for row in dict.fromkeys(rows(result)):
            matrix[row][result.family].append(result)
    return sorted(matrix.items(), key=lambda row: -sum(map(len, row[1].values())))


def gravest(cell: Sequence[Result]) -> Status:
    """The status that colours a cell. Skips colour it only if nothing in it was tested."""
    present = {result.status for result in [*filter(blocks, cell)] or cell}
    order: tuple[Status, ...] = ("fail", "error", "unconverged", "undecided", "pass", "skip")
    return next(status for status in order if status in present)


def score(cell: Sequence[Result]) -> tuple[int, int, int]:
    """How many passed, were tested and were skipped."""
    counts = Counter(result.status for result in cell)
    return counts["pass"], len(cell) - counts["skip"], counts["skip"]
