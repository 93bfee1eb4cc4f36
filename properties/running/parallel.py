"""Run checks here or on any concurrent.futures executor, with the same results in the same order."""

import threading
from collections import deque
from collections.abc import Generator, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError, Executor, Future
from contextlib import closing, contextmanager
from itertools import islice

from oracle.properties.records import Check, Result
from oracle.properties.running.session import Job, Runner, Session

BATCH = 16  # Checks in one task.
TASKS_AHEAD = 32
LINGER = 3.0  # Seconds that an idle worker waits for another task, in a process that we cannot tell of the run's end.


def results(session: Session, checks: Iterable[Check], executor: Executor | None) -> Generator[Result, None, None]:
    """One for each check, unless the session gives up. Close it, if it is left unfinished."""
    if executor is None or session.dead:
        stream = (session.run(check) for check in checks)
    else:
        stream = _on_executor(session.job, iter(checks), executor)
    with closing(stream):
        for result in stream:
            session.note(result)
            yield result
            if session.stopped:
                return


def _on_executor(job: Job, checks: Iterator[Check], executor: Executor) -> Generator[Result, None, None]:
    pending: deque[Future[list[Result]]] = deque()
    try:
        while batch := list(islice(checks, BATCH)):
            pending.append(executor.submit(_run_batch, job, batch))
            while pending and (len(pending) >= TASKS_AHEAD or pending[0].done()):
                yield from pending.popleft().result()
        while pending:
            yield from pending.popleft().result()
    finally:
        for future in pending:
            future.cancel()
        _POOL.dismiss(job)


def _run_batch(job: Job, checks: Sequence[Check]) -> list[Result]:
    with _POOL.runner(job) as runner:
        done = []
        for check in checks:
            if job.token in _POOL.dismissed:
                raise CancelledError
            done.append(runner.run(check))
        return done


class _Pool:
    """The runners in this process. Tasks reuse them, since a new worker must import and compile the solver again."""

    def __init__(self) -> None:
        self.dismissed: set[str] = set()
        self._lock = threading.Lock()
        self._runners: dict[Runner, threading.Timer | None] = {}  # An idle one has a timer, which retires it.

    @contextmanager
    def runner(self, job: Job) -> Iterator[Runner]:
        with self._lock:
            idle = (each for each, timer in self._runners.items() if timer and each.job.token == job.token)
            runner = next(idle, None) or Runner(job)
            if timer := self._runners.get(runner):
                timer.cancel()
            self._runners[runner] = None
        try:
            yield runner
        finally:
            timer = threading.Timer(0 if job.token in self.dismissed else LINGER, self._retire, [runner])
            timer.daemon = True
            with self._lock:
                self._runners[runner] = timer
            timer.start()

    def dismiss(self, job: Job) -> None:
        """End this job's workers now, the busy ones too."""
        with self._lock:
            self.dismissed.add(job.token)
            runners = [runner for runner in self._runners if runner.job.token == job.token]
        for runner in runners:
            runner.close()

    def _retire(self, runner: Runner) -> None:
        with self._lock:
            if self._runners.get(runner) is threading.current_thread():  # Unless a task took it at the last moment.
                del self._runners[runner]
                runner.close()


_POOL = _Pool()
