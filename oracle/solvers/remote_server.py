"""The far side of the JSON-lines protocol, for a solver written in Python."""

import os
import sys
from collections.abc import Callable

from oracle.core.errors import InputError
from oracle.solvers import protocol
from oracle.solvers.calling import call
from oracle.solvers.capabilities import capabilities
from oracle.solvers.contract import Solver, SolverError, Unsupported
from oracle.solvers.protocol import Message
from oracle.solvers.signatures import REQUIRED


def serve(load: Callable[[], Solver]) -> None:
    """Answer requests until standard input closes. Whatever the library prints goes to standard error."""
    with os.fdopen(os.dup(1), "wb") as replies:
        os.dup2(2, 1)
        solver = None
        for line in sys.stdin.buffer:
            message = protocol.from_line(line)
            try:
                solver = solver or load()
                reply = _description(solver) if message["call"] == "describe" else _reply(solver, message)
            except InputError as error:
                reply = {"error": str(error)}
            sys.stdout.flush()
            replies.write(protocol.to_line({"id": int(message["id"])} | reply))
            replies.flush()


def _description(solver: Solver) -> Message:
    able = capabilities(solver)
    return {
        "protocol": protocol.VERSION,
        "calls": {entry: sorted(taken - set(REQUIRED[entry])) for entry, taken in able.parameters.items()},
        "families": able.families,
        "settings": dict(solver.settings),
    } | {name: getattr(solver, name) for name in ("name", "version", "sparse", "float32")}


def _reply(solver: Solver, message: Message) -> Message:
    try:
        return protocol.write_reply(call(solver, protocol.read_request(message)))
    except Unsupported as reason:
        return {"unsupported": str(reason)}
    except SolverError as error:
        return {"error": str(error), "cause": error.cause, "output": error.output}
