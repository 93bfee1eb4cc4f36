"""Run checks on one solver, and know when to give up on it."""

import math
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import zip_longest
from uuid import uuid4

from oracle.core import inputs
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.properties.catalogue import catalogue
from oracle.properties.records import Check, Result
from oracle.properties.trials import run_check
from oracle.solvers.calling import call
from oracle.solvers.capabilities import Capabilities, capabilities, probe
from oracle.solvers.contract import CRASHED, TIMED_OUT, Reply, Request, Solver, SolverError
from oracle.solvers.isolation import SHORT_LIMIT, Isolated
from oracle.solvers.parcel import Parcel
from oracle.solvers.remote import RemoteEntry

LONGEST_TIMEOUT = 1e6  # Seconds. It stands for no limit.

# Giving up goes by counts, not by the clock, so that a run stops at the same check on every machine and executor.
PROBES = {TIMED_OUT: 3, CRASHED: 12}  # A solver that fails this often before its first answer is taken to be dead.
FEWEST_DEATHS = 10  # A solver that has answered is allowed at least this many hangs and crashes...
LOST_SECONDS = 120.0  # ...and as many more as would waste about this long,
RESTART_SECONDS = 0.5  # counting this much for each new worker.


@dataclass(frozen=True, eq=False)
class Job:
    """All that another process needs to run checks on the solver."""

    solver: Parcel
    capabilities: Capabilities
    isolate: bool
    timeout: float | None
    token: str = field(default_factory=lambda: uuid4().hex)


def job_for(solver: Solver, *, isolate: bool, timeout: float | None) -> Job:
    if timeout is not None:
        timeout = min(inputs.scalar("timeout", timeout, high=math.inf), LONGEST_TIMEOUT)
        if timeout == 0:
            raise InputError("timeout is 0, but must be a positive number of seconds")
    return Job(Parcel(solver), capabilities(solver), inputs.flag("isolate", isolate), timeout)


class Runner:
    """Runs checks one at a time. Only the solver is in the worker: it cannot reach the judge's memory."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self.isolated = Isolated(job.solver, job.timeout)  # It starts no process until it is called.
        self._seconds = 0.0

    def ask(self, request: Request) -> Reply:
        if self.job.isolate:
            self.isolated.start().load()  # Imports are not the solver's time.
        started = time.perf_counter()
        try:
            return self.isolated(request) if self.job.isolate else call(self.job.solver.content, request)
        finally:
            self._seconds += time.perf_counter() - started

    def run(self, check: Check) -> Result:
        self._seconds = 0.0
        result = run_check(check, self.job.capabilities, self.ask)
        return replace(result, seconds=self._seconds)

    def close(self) -> None:
        self.isolated.close()
        if not self.job.isolate and isinstance(fit := self.job.solver.content.fit, RemoteEntry):
            fit.close()


class Session(Runner):
    """The runner at the head of a run. It meets the solver first, and counts the hangs and crashes."""

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.dead = False  # Whether it hung or crashed at every first try.
        self.stopped = ""  # Why no more checks should be run.
        self._deaths: list[str] = []

    def start(self) -> None:
        """Let the worker load while the catalogue is built."""
        if self.job.isolate:
            self.isolated.start()

    def meet(self) -> None:
        """Learn whether the solver answers at all, and whether it fits an intercept."""
        self.start()
        causes: list[str] = []

        def ask(request: Request) -> Reply:
            try:
                return self.ask(request)
            except SolverError as error:
                causes.append(error.cause)
                raise

        def problems() -> Iterator[Problem]:
            for problem in _varied_problems():
                self.dead = any(causes.count(cause) >= most for cause, most in PROBES.items())
                if self.dead:
                    return
                yield problem

        self.job = replace(self.job, capabilities=probe(self.job.capabilities, ask, problems()))

    def note(self, result: Result) -> None:
        """Take each result in the order of the checks, wherever it was computed."""
        if result.status == "pass":
            self.dead = False
        if result.cause not in PROBES:
            return
        self._deaths.append(result.cause)
        limit = self.job.timeout or SHORT_LIMIT
        lost = RESTART_SECONDS * len(self._deaths) + limit * self._deaths.count(TIMED_OUT)
        if self.dead:
            self.stopped = "the solver hung or crashed on every input tried"
        elif len(self._deaths) >= FEWEST_DEATHS and lost >= LOST_SECONDS:
            self.stopped = f"the solver hung or crashed {len(self._deaths)} times"


def _varied_problems() -> Iterator[Problem]:
    """The catalogue's ordinary fits, taking the families in turn."""
    by_family = defaultdict(list)
    for check in catalogue():
        if check.kind == "optimal" and not check.hard:
            by_family[check.problem.family].append(check.problem)
    for problems in zip_longest(*by_family.values()):
        yield from filter(None, problems)
