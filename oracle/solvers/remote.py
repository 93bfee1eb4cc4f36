"""A Solver that is another program, spoken to by the JSON-lines protocol."""

import os
import shlex
import threading
import weakref
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar

from oracle.core.design import is_sparse
from oracle.core.errors import InputError
from oracle.solvers import protocol
from oracle.solvers.capabilities import capabilities
from oracle.solvers.contract import Reply, Request, Solver, SolverError
from oracle.solvers.entry_points import EntryPoint, request_of
from oracle.solvers.protocol import Message
from oracle.solvers.remote_process import Child
from oracle.solvers.signatures import OPTIONS, REQUIRED

START_SECONDS = 60.0  # For a program to start, perhaps compiling itself, and describe its solver.

T = TypeVar("T")


class Connection:
    """Starts the program when it is needed, and again after any breach of the protocol. A copy starts its own."""

    def __init__(self, words: Sequence[str], folder: str | None = None) -> None:
        self.words, self.folder = tuple(words), folder or os.getcwd()
        self._child: Child | None = None
        self._sent = 0
        self._turn = threading.RLock()

    def __reduce__(self) -> tuple[Any, ...]:
        return Connection, (self.words, self.folder)

    def ask(self, request: Request, options: Sequence[str]) -> Reply:
        message = protocol.write_request(request, options)
        reply, chatter = self.exchange(message, partial(protocol.read_reply, request=request))
        return replace(reply, output=_joined(chatter, reply.output))

    def exchange(self, message: Message, read: Callable[[Message], T], seconds: float | None = None) -> tuple[T, str]:
        """What `read` makes of the reply, and the chatter on standard error that came with it."""
        with self._turn:
            child = self._running()
            try:
                result = read(self._reply(child, message, seconds))
            except InputError as error:
                raise SolverError(f"the reply is malformed: {error}", "malformed reply", _chatter(child)) from None
            except SolverError as error:
                raise SolverError(str(error), error.cause, _joined(_chatter(child), error.output)) from None
            return result, _chatter(child)

    def _reply(self, child: Child, message: Message, seconds: float | None) -> Message:
        self._sent += 1
        line = protocol.to_line({"protocol": protocol.VERSION, "id": self._sent} | message)
        try:
            reply = protocol.from_line(child.exchange(line, seconds))
            if reply.get("id") != self._sent:  # Or one stray line would pair every later answer with the wrong problem.
                raise InputError("it must repeat the request's id, and be the only reply to it")
        except BaseException:
            self.close(gently=False)
            raise
        return reply

    def _running(self) -> Child:
        if self._child is None or self._child.parent != os.getpid():
            try:
                self._child = Child(self.words, self.folder)
            except OSError as error:
                raise SolverError(f"{self.words[0]!r} cannot be run: {error.strerror}", "cannot be run") from None
            self._at_exit = weakref.finalize(self, self._child.stop)
        return self._child

    def close(self, gently: bool = True) -> None:
        child, self._child = self._child, None
        if child and self._at_exit.detach():
            child.stop(gently)


@dataclass(frozen=True)
class RemoteEntry(EntryPoint):
    """The suite hands its whole Request to `ask`, so that the arrays are laid out on the far side."""

    connection: Connection

    def ask(self, request: Request) -> Reply:
        return self.connection.ask(request, self.options)

    def __call__(self, *by_position: Any, **by_name: Any) -> Any:
        arguments = self.bind(*by_position, **by_name)
        return self.ask(request_of(self.entry, arguments, "csc" if is_sparse(arguments["X"]) else "plain")).value

    def close(self) -> None:
        self.connection.close()


def command_solver(command: str | Sequence[str]) -> Solver:
    """Runs the command once, to ask what it supports. Text is split into words as a shell would, but none is used."""
    try:
        words = shlex.split(command) if isinstance(command, str) else [os.fspath(word) for word in command]
    except ValueError as error:
        raise InputError(f"the command {command!r:.200} cannot be split into words: {error}") from None
    if not words:
        raise InputError("the command is empty")
    return described(words, shlex.join(words))


def described(words: Sequence[str], label: str) -> Solver:
    connection = Connection(words)
    try:
        solver, _ = connection.exchange({"call": "describe"}, partial(_read_description, connection), START_SECONDS)
    except SolverError as error:
        raise InputError(_joined(f"{label}: {error}", error.output)) from None
    finally:
        connection.close()
    return replace(solver, name=solver.name or label)


def _read_description(connection: Connection, message: Message) -> Solver:
    if error := protocol.optional(message, "error", str, ""):
        raise SolverError(error)
    if message.get("protocol") != protocol.VERSION:
        raise InputError(f'it must have "protocol": {protocol.VERSION}, the only version that this release speaks')
    calls = protocol.optional(message, "calls", dict, {})
    if "fit" not in calls or calls.keys() - REQUIRED.keys():
        raise InputError(f"calls must have fit, and nothing but {', '.join(REQUIRED)}")
    entries: dict[str, Any] = {entry: RemoteEntry(entry, _options(calls, entry), connection) for entry in calls}
    solver = Solver(
        **entries,
        name=protocol.optional(message, "name", str, ""),
        version=protocol.optional(message, "version", str, ""),
        families=protocol.names(message, "families") or None,
        sparse=protocol.optional(message, "sparse", bool, False),
        float32=protocol.optional(message, "float32", bool, False),
        settings=protocol.optional(message, "settings", dict, {}),
    )
    capabilities(solver)  # Checks the families.
    return solver


def _options(calls: Message, entry: Any) -> tuple[str, ...]:
    known = (*OPTIONS, "start") if "lam" in REQUIRED[entry] else OPTIONS
    options = [name for name in dict.fromkeys(protocol.names(calls, entry)) if name not in REQUIRED[entry]]
    if unknown := [name for name in options if name not in known]:
        raise InputError(f"{entry} takes {unknown[0]!r:.60}, which is not one of {', '.join(known)}")
    return tuple(options)


def _chatter(child: Child) -> str:
    return child.chatter.decode(errors="replace").strip()


def _joined(*texts: str) -> str:
    return "\n".join(filter(None, texts))
