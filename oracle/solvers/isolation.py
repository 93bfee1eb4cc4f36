"""Reach a solver in a reused worker process."""

import time
from dataclasses import replace

from oracle.solvers.calling import call
from oracle.solvers.contract import LONGEST_TEXT, TIMED_OUT, Reply, Request, Solver, SolverError, Unsupported
from oracle.solvers.parcel import Parcel
from oracle.solvers.worker import Worker

PATIENT_LIMIT = 40.0  # Seconds for one call, unless the user sets a limit. It leaves room to compile.
SHORT_LIMIT = 3.0  # Once a call has run out of time the verdict is known, and later ones get this...
SLOWEST_MULTIPLE = 10  # ...or this many times the slowest answer so far.


class Isolated:
    """An Ask whose solver can hang, crash or exit at the cost of one SolverError."""

    def __init__(self, solver: Parcel, timeout: float | None) -> None:
        self._solver, self._timeout = solver, timeout
        self._worker: Worker | None = None
        self._slowest, self._has_hung = 0.0, False

    @property
    def limit(self) -> float:
        if self._timeout is not None:
            return self._timeout
        if not self._has_hung:
            return PATIENT_LIMIT
        return min(PATIENT_LIMIT, max(SHORT_LIMIT, SLOWEST_MULTIPLE * self._slowest))

    def start(self) -> Worker:
        """The worker, which loads in the background if it is new."""
        if self._worker is None:
            self._worker = Worker(_outcome, self._solver)
        return self._worker

    def __call__(self, request: Request) -> Reply:
        worker = self.start()
        try:
            worker.load()
            started = time.monotonic()
            outcome, printed = worker.apply(request, self.limit)
        except BaseException as error:  # After Ctrl-C too, the worker is in no state to take another request.
            self.close()
            if isinstance(error, SolverError) and error.cause == TIMED_OUT:
                if self._timeout is None and self.limit < PATIENT_LIMIT:
                    error.args = (f"{error} (the limit was {PATIENT_LIMIT:g} s until an earlier call ran out of it)",)
                self._has_hung = True
            raise
        self._slowest = max(self._slowest, time.monotonic() - started)
        if isinstance(outcome, Unsupported):
            raise outcome
        output = f"{printed}\n{outcome.output}".strip()[-LONGEST_TEXT:]
        if isinstance(outcome, SolverError):
            raise SolverError(str(outcome), outcome.cause, output)
        reply: Reply = replace(outcome, output=output)
        return reply

    def close(self) -> None:
        worker, self._worker = self._worker, None
        if worker is not None:
            worker.close()


def _outcome(solver: Solver, request: Request) -> Reply | Unsupported | SolverError:
    """Only our own types go back, so that the judge's process never loads the solver's."""
    try:
        return call(solver, request)
    except Unsupported as refusal:
        return Unsupported(str(refusal))
    except SolverError as error:
        return SolverError(str(error), error.cause, error.output)
