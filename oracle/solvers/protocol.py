"""The JSON-lines protocol: each message, to and from our own records. docs/protocol.md is its manual."""

import json
import math
import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any, TypeAlias

import numpy as np

from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.solvers import returns
from oracle.solvers.contract import Answer, Reply, Request, SolverError, Unsupported
from oracle.solvers.entry_points import request_of
from oracle.solvers.forms import SPARSE_FORMS, arrange
from oracle.solvers.signatures import OPTIONS, REQUIRED
from oracle.writing.strict_json import plain

VERSION = 1
Message: TypeAlias = dict[str, Any]

_NOT_FINITE = {"NaN": math.nan, "Infinity": math.inf, "-Infinity": -math.inf, None: math.nan}
_NOT_NUMBERS = ("family", "ties", "intercept", "standardize", "grouped")
_KINDS = {str: "text", bool: "true or false", list: "a list", dict: "an object"}


def to_line(message: Message) -> bytes:
    """Python writes each double in the fewest digits that read back exactly."""
    return json.dumps(plain(message), allow_nan=False, separators=(",", ":")).encode() + b"\n"


def from_line(line: bytes) -> Message:
    try:
        message = json.loads(line, parse_int=float)
    except (ValueError, RecursionError):
        message = None
    if not isinstance(message, dict):
        shown = line[:100].decode(errors="replace").strip()
        raise InputError(f"{shown!r} is not a JSON object on one line. Anything but replies belongs on standard error")
    return message


def _numbers(name: str, value: Any, depth: int = 2) -> Any:
    if isinstance(value, float):
        return value
    if isinstance(value, list) and depth:
        return [_numbers(name, item, depth - 1) for item in value]
    if isinstance(value, str | None) and value in _NOT_FINITE:
        return _NOT_FINITE[value]
    raise InputError(f'{name} holds {json.dumps(value):.60}, but takes numbers, "NaN", "Infinity" and "-Infinity"')


def _required(message: Message, name: str) -> Any:
    if name not in message:
        raise InputError(f"it has no {name!r}, only {', '.join(map(repr, message)) or 'an empty object':.100}")
    return message[name]


def optional(message: Message, name: str, kind: type, default: Any) -> Any:
    value = message.get(name)
    if value is not None and not isinstance(value, kind):
        raise InputError(f"{name} is {json.dumps(value):.60}, but must be {_KINDS[kind]}")
    return default if value is None else value


def names(message: Message, name: str) -> tuple[str, ...]:
    values = optional(message, name, list, [])
    if not all(isinstance(value, str) for value in values):
        raise InputError(f"{name} is {json.dumps(values):.60}, but must be a list of names")
    return tuple(values)


def write_request(request: Request, options: Iterable[str]) -> Message:
    """Every option that the solver takes is sent in full, unless it has no meaning for this request."""
    problem = request.problem
    stated = {name: getattr(problem, name, None) for name in (*REQUIRED[request.entry], *options)}
    arguments = {name: value for name, value in stated.items() if value is not None}
    arguments |= {name: np.asarray(value, dtype=float) for name, value in request.extra.items()}
    arguments["X"] = dense(problem.X)
    if request.form in SPARSE_FORMS:
        X = arrange("X", problem.X, request.form)
        arguments["X"] = {name: getattr(X, name) for name in ("format", "shape", "indptr", "indices", "data")}
    return {"call": request.entry, "form": request.form, "family": problem.family} | arguments


def read_request(message: Message) -> Request:
    entry = message["call"]
    arguments = {name: message[name] for name in (*REQUIRED[entry], *OPTIONS, "start") if name in message}
    for name, value in arguments.items():
        if isinstance(value, dict):
            arguments[name] = _sparse(value)
        elif name not in _NOT_NUMBERS:
            arguments[name] = _numbers(name, value)
    return request_of(entry, arguments, message["form"])


def _sparse(X: Message) -> Any:
    from scipy import sparse

    indices, indptr, shape = (np.array(X[name], dtype=int) for name in ("indices", "indptr", "shape"))
    return getattr(sparse, f"{X['format']}_array")((X["data"], indices, indptr), shape=tuple(shape))


def write_reply(reply: Reply) -> Message:
    message: Message = {"changed": reply.changed, "output": reply.output}
    if isinstance(reply.value, Answer):
        return message | _write_answer(reply.value if reply.has_intercept else replace(reply.value, intercept=None))
    if isinstance(reply.value, list):
        return message | {"answers": [_write_answer(answer) for answer in reply.value]}
    return message | {"value": reply.value}


def _write_answer(answer: Answer) -> Message:
    return {name: value for name, value in vars(answer).items() if value is not None}


def read_reply(message: Message, request: Request) -> Reply:
    """Raises Unsupported or SolverError if the reply says so, and InputError if it is malformed."""
    output = optional(message, "output", str, "")
    if (reason := optional(message, "unsupported", str, None)) is not None:
        raise Unsupported(reason)
    if (error := optional(message, "error", str, None)) is not None:
        without_numbers = re.sub(r"[-+.\d]*\d(e[-+]?\d+)?", "N", error.partition("\n")[0])
        raise SolverError(error, optional(message, "cause", str, f"error: {without_numbers:.60}"), output)
    returned: Any
    if request.entry == "fit":
        returned = _read_answer(message)
    elif request.entry in ("path", "iterates"):
        _required(message, "answers")
        returned = [_read_answer(answer) for answer in optional(message, "answers", list, [])]
    else:
        returned = _numbers("value", _required(message, "value"))
    return replace(returns.reply(returned, request), changed=names(message, "changed"), output=output)


def _read_answer(message: Any) -> Answer:
    if not isinstance(message, dict):
        raise InputError(f"answers holds {json.dumps(message):.60}, but takes objects")
    return Answer(
        _numbers("coef", _required(message, "coef")),
        _numbers("intercept", message["intercept"], depth=1) if "intercept" in message else None,
        optional(message, "converged", bool, None),
        optional(message, "message", str, ""),
    )
