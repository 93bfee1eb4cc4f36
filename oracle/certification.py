"""Certify a solver on the catalogue, hunt beyond it, and run a saved failure again."""

import math
import time
from collections.abc import Callable, Generator, Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any, TypeAlias
from warnings import warn

from tqdm import tqdm

from oracle import adapters
from oracle.core import inputs
from oracle.core.errors import InputError
from oracle.properties.catalogue import SUITE_VERSION, catalogue
from oracle.properties.catalogue.selection import expectations, selected
from oracle.properties.findings import group, with_family_hints
from oracle.properties.records import Check, Finding, Result
from oracle.properties.running import parallel
from oracle.properties.running.explore import drawn_checks
from oracle.properties.running.session import Session, job_for
from oracle.properties.running.shrink import Shrinker
from oracle.reports import Report, blocks
from oracle.solvers import naming
from oracle.solvers.capabilities import as_solver
from oracle.solvers.contract import Solver

# A function, a Solver, an adapter's name, "package.module:fit" or "file.py:fit".
SolverLike: TypeAlias = Callable[..., Any] | Solver | str


@dataclass(frozen=True, eq=False)
class Subject:
    """A solver, and the words that name it on a command line."""

    solver: Solver
    target: tuple[str, ...]

    def blank_report(self) -> Report:
        solver = self.solver
        return Report(
            naming.name_of(solver),
            (),
            version=str(solver.version),
            target=self.target,
            settings=solver.settings,
            suite_version=str(SUITE_VERSION),
        )


def subject_of(solver: SolverLike | Subject) -> Subject:
    if isinstance(solver, Subject):
        return solver
    if not isinstance(solver, str):
        return Subject(as_solver(solver), naming.target_of(solver))
    if ":" not in solver and "." not in solver:
        return Subject(adapters.load(solver), (solver,))
    found = naming.imported(solver)
    return Subject(replace(found, name=found.name or solver), (solver,))


def certify(
    solver: SolverLike | Subject,
    *,
    isolate: bool = True,
    timeout: float | None = None,
    executor: Executor | None = None,
    select: str | Sequence[str] | None = None,
    expected_failures: Mapping[str, str] | None = None,
    shrink: bool = True,
) -> Report:
    """Run the conformance suite. After Ctrl-C it returns the results so far, in a report that has not passed.

    - `isolate=False` runs the solver in this process, for debuggers. It then has no time limit.
    - `timeout` is in seconds for each call. By default it is 40, and less once a call has run out of time.
    - `select` keeps the checks whose ids contain one of these patterns.
    - `expected_failures` maps ids or patterns to reasons. Such failures are labelled, and still do not pass.
    - `shrink=False` leaves each finding with an input from the catalogue.
    """
    subject = subject_of(solver)
    patterns = [select] if isinstance(select, str) else list(select or ())
    session = Session(job_for(subject.solver, isolate=isolate, timeout=timeout))
    with closing(session):
        session.start()
        checks = selected(catalogue(), patterns) if patterns else catalogue()
        expected = expectations(catalogue(), expected_failures)
        report = _run(subject, session, checks, len(checks), executor, shrink)
    if surprises := [result.id for result in report.results if result.id in expected and result.status == "pass"]:
        warn(f"expected to fail, but passed: {', '.join(surprises):.300}", stacklevel=2)
    return replace(report, expected_failures=expected, selection=" or ".join(patterns))


def explore(
    solver: SolverLike | Subject,
    seconds: float | None = None,
    *,
    examples: int | None = None,
    seed: int = 0,
    isolate: bool = True,
    timeout: float | None = None,
    executor: Executor | None = None,
    shrink: bool = True,
) -> Report:
    """Run checks drawn by Hypothesis for `seconds`, or until `examples` are done. With neither, for a minute.

    One seed gives one sequence of checks, on any executor. The other arguments are those of `certify`.
    """
    if seconds is None:
        seconds = 60.0 if examples is None else math.inf
    if inputs.scalar("seconds", seconds, high=math.inf) == 0:
        raise InputError("seconds is 0, but must be positive")
    if examples is not None and not (isinstance(examples, int) and examples > 0):
        raise InputError(f"examples is {examples!r:.60}, but must be a positive whole number")
    subject = subject_of(solver)
    session = Session(job_for(subject.solver, isolate=isolate, timeout=timeout))

    def checks() -> Generator[Check, None, None]:  # Lazy: the session must meet the solver first.
        with closing(drawn_checks(session.job.capabilities, seed)) as drawn:
            yield from islice(drawn, examples)

    with closing(session), closing(checks()) as stream:
        report = _run(subject, session, stream, examples, executor, shrink, seconds)
    return replace(report, selection=f"explore, seed {seed}")


def replay(check: Check, solver: SolverLike | Subject, *, isolate: bool = True, timeout: float | None = None) -> Report:
    """Run one check, such as `oracle.reports.load_failure(file).check`, just as it is."""
    subject = subject_of(solver)
    with closing(Session(job_for(subject.solver, isolate=isolate, timeout=timeout))) as session:
        report = _run(subject, session, [check], 1, executor=None, shrink=False)
    return replace(report, selection=f"replay of {check.id}")


def _run(
    subject: Subject,
    session: Session,
    checks: Iterable[Check],
    total: int | None,
    executor: Executor | None,
    shrink: bool,
    seconds: float = math.inf,
) -> Report:
    if executor is not None and not hasattr(executor, "submit"):
        raise InputError(f"executor is {executor!r:.60}, but must be a concurrent.futures.Executor")
    started = time.monotonic()
    results: list[Result] = []
    findings: list[Finding] = []
    try:
        session.meet()
        with closing(parallel.results(session, checks, executor)) as stream:
            _collect(results, stream, total, seconds)
        findings = group(filter(blocks, results))
        if shrink:
            _shrink(findings, session)
    except KeyboardInterrupt:
        session.stopped = "interrupted"
        findings = findings or group(filter(blocks, results))
    return replace(
        subject.blank_report(),
        results=tuple(results),
        findings=tuple(with_family_hints(findings, results)),
        stopped=session.stopped,
        seconds=time.monotonic() - started,
    )


def _collect(results: list[Result], stream: Iterable[Result], total: int | None, seconds: float) -> None:
    """In place, like `_shrink`, so that Ctrl-C loses nothing. The clock starts once everything has loaded."""
    deadline = math.inf
    for result in _progress(stream, "checking", total):
        results.append(result)
        deadline = min(deadline, time.monotonic() + seconds)
        if time.monotonic() > deadline:
            return


def _shrink(findings: list[Finding], session: Session) -> None:
    shrinker = Shrinker()
    for position in _progress(range(len(findings)), "shrinking", len(findings)):
        for smaller in shrinker.steps(findings[position].smallest, session):
            findings[position] = replace(findings[position], smallest=smaller)


def _progress(items: Iterable[Any], label: str, total: int | None) -> Iterable[Any]:
    """A bar on standard error, if that is a terminal and the work takes over a second."""
    bar: Iterable[Any] = tqdm(items, label, total, disable=None, leave=False, delay=1.0, unit="")
    return bar
