"""Make a failing input small and round, for as long as it fails in the same way.

It works on the saved input, not on a seed, so fixed cases and explored ones shrink alike.
"""

import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeAlias

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.properties.findings import explanations
from oracle.properties.records import Check, Result
from oracle.properties.running.session import Session
from oracle.solvers.contract import CRASHED, TIMED_OUT

Changes: TypeAlias = dict[str, Any]  # Arguments for Problem.replace.

ATTEMPTS = 300
SECONDS_EACH, SECONDS_IN_ALL = 8.0, 30.0  # Only a slow or badly broken solver reaches them.
CLEAR_MARGIN = 100  # A failure that was far beyond the tolerance stays this far beyond it, so that it convinces.
FEW_ENTRIES = 40  # Up to this many in X, numbers are also rounded one at a time.

_PER_ROW = ("y", "weights", "offset", "strata")
_PER_COLUMN = ("penalty_factor", "lower", "upper")
_NUMBERS = ("lam", "alpha", "X", "y", "weights", "offset", *_PER_COLUMN, "response_scale")
_OPTIONAL = ("weights", "offset", *_PER_COLUMN, "response_scale", "strata", "ties", "grouped")
_PLAIN = dict.fromkeys(_OPTIONAL) | {"alpha": 1.0, "standardize": False}
_NOT_REPEATED = "This input alone does not crash a new worker: an earlier call may have corrupted its memory."


class Shrinker:
    """Shrinks the failures of one run, within one allowance of time."""

    def __init__(self) -> None:
        self._seconds = SECONDS_IN_ALL

    def steps(self, failure: Result, session: Session) -> Iterator[Result]:
        """Ever better examples of this failure. Whoever is interrupted keeps the last."""
        started, seconds = time.monotonic(), min(SECONDS_EACH, self._seconds)
        too_slow = failure.cause == TIMED_OUT and session.isolated.limit > seconds / 2
        if failure.check is None or failure.status == "undecided" or session.dead or too_slow:
            return
        if failure.cause == CRASHED and session.job.isolate:
            session.close()
            if session.run(failure.check).cause != CRASHED:
                yield replace(failure, message=f"{failure.message}\n{_NOT_REPEATED}")
                return
        yield from shrink(failure, session.run, seconds)
        self._seconds -= time.monotonic() - started


def shrink(failure: Result, run: Callable[[Check], Result], seconds: float) -> Iterator[Result]:
    """Ever smaller failures with the same status and cause. It stops after ATTEMPTS runs, or `seconds`."""
    if failure.check is None:
        return
    check, deadline = failure.check, time.monotonic() + seconds
    tried: set[str] = set()
    before = None
    while check is not before:
        before = check
        for moves in (_without_options, _rounded, _fewer_columns, _fewer_rows, _rounded_singly):
            position = 0  # After a success the moves are listed afresh, and we carry on from the same place.
            while changes := next(islice(moves(check.problem), position, None), None):
                if len(tried) >= ATTEMPTS or time.monotonic() > deadline:
                    return
                problem = _simpler(check.problem, changes, tried)
                if problem and _same_failure(result := run(replace(check, problem=problem)), failure):
                    check = replace(check, problem=problem)
                    yield result
                else:
                    position += 1


def _size(problem: Problem) -> tuple[int, int]:
    """The entries of X, then the characters that it takes to write the problem down."""
    return problem.n * problem.p, len(_written(problem))


def _written(problem: Problem) -> str:
    stated = {name: value for name, value in problem.given.items() if value is not None and value is not False}
    return str({name: dense(value).tolist() for name, value in stated.items() if name != "alpha" or value != 1})


def _simpler(problem: Problem, changes: Changes, tried: set[str]) -> Problem | None:
    try:
        changed = problem.replace(**changes)
    except InputError:
        return None
    written = _written(changed)
    if written in tried or _size(changed) >= _size(problem):
        return None
    tried.add(written)
    return changed


def _same_failure(result: Result, failure: Result) -> bool:
    if (result.status, result.cause) != (failure.status, failure.cause) or explanations(result) - explanations(failure):
        return False
    if not (result.excess and failure.excess and failure.tol) or failure.excess[0] <= failure.tol:
        return True
    return result.excess[0] >= min(failure.excess[0] / 2, CLEAR_MARGIN * failure.tol)


def _without_options(problem: Problem) -> Iterator[Changes]:
    for name, value in _PLAIN.items():
        yield {name: value}


def _fewer_rows(problem: Problem) -> Iterator[Changes]:
    for kept in _subsets(problem.n, fewest=2):
        yield {"X": dense(problem.X)[kept]} | _entries(problem, _PER_ROW, kept)


def _fewer_columns(problem: Problem) -> Iterator[Changes]:
    for kept in _subsets(problem.p, fewest=1):
        yield {"X": dense(problem.X)[:, kept]} | _entries(problem, _PER_COLUMN, kept)


def _entries(problem: Problem, names: tuple[str, ...], kept: Any) -> Changes:
    return {name: problem.given[name][kept] for name in names if np.ndim(problem.given[name])}


def _subsets(length: int, fewest: int) -> Iterator[Any]:
    """Positions to keep: a few from either end, then all but a half, a quarter, ..., one."""
    positions = np.arange(length)
    for few in (fewest + 2, fewest + 6):
        if 2 * few < length:
            yield from (positions[:few], positions[-few:])
    width = length // 2
    while width and length > fewest:
        if length - width >= fewest:
            yield from (np.delete(positions, slice(start, start + width)) for start in range(0, length, width))
        width //= 2


def _numbers(problem: Problem) -> dict[str, Array]:
    names = [name for name in _NUMBERS if name != "y" or problem.classes is None]
    return {name: dense(problem.given[name]) for name in names if problem.given[name] is not None}


def _rounded(problem: Problem) -> Iterator[Changes]:
    for name, values in _numbers(problem).items():
        if name not in ("lam", "alpha"):  # To round those to 0 would make it a different kind of problem.
            yield {name: np.round(values) + 0.0}
            yield {name: np.round(values, 1) + 0.0}
        yield from ({name: _significant(values, digits)} for digits in (1, 2, 3))


def _rounded_singly(problem: Problem) -> Iterator[Changes]:
    if problem.n * problem.p > FEW_ENTRIES:
        return
    for name, values in _numbers(problem).items():
        for rounded in (_significant(values, digits) for digits in (1, 2, 4)):
            for position in np.flatnonzero(rounded != values):
                changed = values.copy()
                changed.flat[position] = rounded.flat[position]
                yield {name: changed}


def _significant(values: Array, digits: int) -> Array:
    return np.reshape([float(f"{value:.{digits}g}") for value in values.flat], values.shape)
