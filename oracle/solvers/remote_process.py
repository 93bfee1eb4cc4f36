"""A child process that answers a line with a line, and that cannot outlive us."""

import os
import selectors
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import ExitStack, suppress
from typing import IO, cast

from oracle.solvers.contract import CRASHED, TIMED_OUT, SolverError

LONGEST_REPLY = 64 * 2**20  # Bytes. The catalogue's longest is under a hundredth of this.
LONGEST_CHATTER = 4000  # Bytes kept from the end of standard error, for each call.
GRACE = 1.0  # Seconds that a child is given to exit by itself.
CHUNK = 2**20  # As much as a pipe holds.

# The guard leads the child's process group. Its input closes when we end, however we end, and it then kills the group.
GUARD = (sys.executable, "-I", "-S", "-c", "import os; os.read(0, 1); os.killpg(0, 9)")


class Child:
    def __init__(self, words: Sequence[str], folder: str) -> None:
        self.parent = os.getpid()
        self.chatter = b""
        self._unread = bytearray()
        pipe = subprocess.PIPE
        with ExitStack() as stack:
            self._guard = stack.enter_context(subprocess.Popen(GUARD, stdin=pipe, process_group=0))
            process = subprocess.Popen(words, 0, None, pipe, pipe, pipe, cwd=folder, process_group=self._guard.pid)
            self._process = stack.enter_context(process)
            self._resources = stack.pop_all()
        self._stdin, self._stdout, self._stderr = (
            cast(IO[bytes], stream) for stream in (process.stdin, process.stdout, process.stderr)
        )
        for stream in self._stdin, self._stdout, self._stderr:
            os.set_blocking(stream.fileno(), False)

    def exchange(self, line: bytes, seconds: float | None = None) -> bytes:
        """All three pipes are served at once, so that none can fill and stall the child."""
        self.chatter = b""
        unsent, answered = memoryview(line), b"\n" in self._unread
        deadline = None if seconds is None else time.monotonic() + seconds
        with selectors.DefaultSelector() as pipes:
            pipes.register(self._stdin, selectors.EVENT_WRITE)
            pipes.register(self._stdout, selectors.EVENT_READ)
            pipes.register(self._stderr, selectors.EVENT_READ)
            while not answered:
                left = None if deadline is None else deadline - time.monotonic()
                if left is not None and left <= 0:
                    raise SolverError(f"no reply came in {seconds:g} s. Is standard output flushed?", TIMED_OUT)
                for key, _ in pipes.select(left):
                    if key.fileobj is self._stdout:
                        answered = self._read()
                    elif key.fileobj is self._stderr:
                        if not self._overhear():
                            pipes.unregister(self._stderr)
                    elif not (unsent := self._write(unsent)):
                        pipes.unregister(self._stdin)
        self._overhear()
        reply, _, self._unread = self._unread.partition(b"\n")
        return bytes(reply)

    def _write(self, unsent: memoryview) -> memoryview:
        try:
            return unsent[self._stdin.write(unsent) or 0 :]
        except BrokenPipeError:  # It has stopped reading. Its output will tell us why.
            return unsent[:0]

    def _read(self) -> bool:
        """Whether a whole line has now come."""
        chunk = self._stdout.read(CHUNK)
        if not chunk:
            raise self._ended()
        self._unread += chunk
        if len(self._unread) > LONGEST_REPLY:
            raise SolverError(f"the reply is longer than the limit of {LONGEST_REPLY >> 20} MiB", "oversized reply")
        return b"\n" in chunk

    def _overhear(self) -> bool:
        """Whether standard error had anything to read."""
        chunk = self._stderr.read(CHUNK) or b""
        self.chatter = (self.chatter + chunk)[-LONGEST_CHATTER:]
        return bool(chunk)

    def _ended(self) -> SolverError:
        status = self._wait()
        self._overhear()
        if status is None:
            how = "closed its standard output"
        elif status < 0:
            how = f"was killed by signal {-status} ({signal.strsignal(-status)})"
        else:
            how = f"exited with status {status}"
        return SolverError(f"the solver {how} before it finished a line of reply", CRASHED)

    def _wait(self) -> int | None:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(GRACE)
        return self._process.returncode

    def stop(self, gently: bool = True) -> None:
        if self.parent != os.getpid():  # A fork inherits this object, but not the child.
            return
        with self._resources:
            try:
                self._stdin.close()
                if gently:
                    self._wait()
            finally:
                os.killpg(self._guard.pid, signal.SIGKILL)
                self._process.kill()  # It may have left the group.
