"""A process that computes `function(subject, argument)` for one argument after another, and can always be killed.

loky starts it: a fresh interpreter that shares no memory with the judge and does not run `__main__` again.
"""

import faulthandler
import multiprocessing
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
import traceback
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from multiprocessing.util import Finalize
from pathlib import Path
from typing import Any

from loky.backend import get_context
from loky.backend.utils import kill_process_tree

from oracle.core.errors import InputError
from oracle.solvers.contract import CRASHED, LONGEST_TEXT, TIMED_OUT, SolverError
from oracle.solvers.parcel import WAY_OUT, Parcel

LOADING_LIMIT = 300.0  # Seconds for the imports, which do not count towards the time limit of any call.
LARGEST_LOG = 2**20  # Bytes of chatter on disk.
GLANCE = 0.05  # Seconds between looks at a silent worker. Its children may hold the pipe open after it has died.

_STARTING = threading.Lock()


class Worker:
    """After a SolverError it is of no further use."""

    def __init__(self, function: Callable[[Any, Any], Any], subject: Parcel) -> None:
        self._unsent: bytes | None = pickle.dumps((function, subject))
        context = get_context("loky")
        self._pipe, far_pipe = context.Pipe()
        far_lifeline, lifeline = context.Pipe(duplex=False)
        descriptor, name = tempfile.mkstemp(prefix="enet-oracle-", suffix=".log")
        os.close(descriptor)
        self._log = Path(name)
        self._process = context.Process(target=_serve, args=(far_pipe, far_lifeline, self._log))
        _start(self._process)
        far_pipe.close()
        far_lifeline.close()
        # This also runs if the worker is forgotten, and at exit before multiprocessing waits for its children.
        self.close = Finalize(self, _kill, (self._process, lifeline, self._log), exitpriority=10)

    def load(self) -> None:
        """Wait until the subject is ready. A failure here says nothing about the solver's answers."""
        if self._unsent is not None:
            try:
                failure, _ = self._exchange(self._unsent, LOADING_LIMIT)
            except SolverError as error:
                failure = f"{error}\n{error.output}"
            if failure:
                self.close()
                raise InputError(f"the solver cannot be loaded in a worker process ({failure}). {WAY_OUT}")
            self._unsent = None

    def apply(self, argument: Any, seconds: float) -> tuple[Any, str]:
        """The function's value, and what it printed."""
        self.load()
        return self._exchange((argument, seconds), seconds)

    def _exchange(self, message: Any, seconds: float) -> tuple[Any, str]:
        deadline = time.monotonic() + seconds
        with suppress(Exception):  # A dying process may close the pipe, or fill it with anything.
            self._pipe.send(message)
            while not self._pipe.poll(GLANCE) and self._process.is_alive() and time.monotonic() < deadline:
                if self._log.stat().st_size > LARGEST_LOG:
                    self._take_output()
            if self._pipe.poll():
                return self._pipe.recv(), self._take_output()
        raise self._post_mortem(deadline, seconds)

    def _post_mortem(self, deadline: float, seconds: float) -> SolverError:
        late = time.monotonic() >= deadline
        if not late and self._process.is_alive():
            self._process.join(1.0)  # The pipe closes just before the exit code is known.
        code, output = self._process.exitcode, self._take_output()
        self.close()
        if late and code is None:
            return SolverError(f"the solver gave no answer within {seconds:.3g} s", TIMED_OUT, output)
        return SolverError(f"the solver's process {_fate(code)}", CRASHED, output)

    def _take_output(self) -> str:
        with suppress(FileNotFoundError), self._log.open("r+b") as log:
            if size := log.seek(0, os.SEEK_END):
                log.seek(max(0, size - LONGEST_TEXT))
                tail = log.read(LONGEST_TEXT)
                log.truncate(0)
                return tail.decode(errors="replace").strip()
        return ""


def _start(process: Any) -> None:
    """Dask's workers are daemons, which multiprocessing forbids children lest they be orphaned. Ours cannot be."""
    parent = multiprocessing.current_process()
    with _STARTING:
        daemon, parent.daemon = parent.daemon, False
        try:
            process.start()
        finally:
            parent.daemon = daemon


def _fate(code: int | None) -> str:
    if code is None:
        return "stopped answering"
    return f"exited with code {code}" if code >= 0 else f"was killed by signal {-code} ({signal.strsignal(-code)})"


def _kill(process: Any, lifeline: Connection, log: Path) -> None:
    if process.is_alive():
        kill_process_tree(process)
    if os.name == "posix":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)  # The children of a worker that has crashed are in no tree.
    lifeline.close()
    log.unlink(missing_ok=True)


def _serve(pipe: Connection, lifeline: Connection, log: Path) -> None:
    """The worker's whole life."""
    _detach(lifeline, log)
    try:
        function, parcel = pickle.loads(pipe.recv())
        subject = parcel.content
    except Exception as error:
        pipe.send(traceback.format_exception_only(error)[0].strip())
        return
    pipe.send(None)
    while True:
        argument, seconds = pipe.recv()
        faulthandler.dump_traceback_later(0.9 * seconds, file=2)  # The report then shows where it hung.
        value = function(subject, argument)
        faulthandler.cancel_dump_traceback_later()
        pipe.send(value)


def _detach(lifeline: Connection, log: Path) -> None:
    """Leave the terminal to the parent, and arrange to die with it, however it ends and whatever we are doing."""
    descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
    os.dup2(descriptor, 1)
    os.dup2(descriptor, 2)
    sys.stdout = sys.stderr  # Which is written line by line, so that a crash loses nothing.
    faulthandler.enable(file=2)
    if os.name == "posix":
        os.setsid()
        # A thread could not do this while C code holds the interpreter. `kill 0` reaches the whole process group.
        subprocess.Popen(["/bin/sh", "-c", 'read line; rm -f "$0"; kill -9 0', log], stdin=lifeline.fileno())
