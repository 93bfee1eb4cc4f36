"""Problems, checks and results as plain JSON: the one form that reports, saved failures and test vectors share."""

from typing import Any

import numpy as np

from oracle.core.design import is_sparse
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.properties.records import STATUSES, Check, Result
from oracle.reports.documents import take, take_list
from oracle.writing.strict_json import numbers, plain

LONGEST_SIDE = 10**7  # Of a sparse X, whose shape costs the file nothing to overstate.
TEXT_EVIDENCE = ("diagnosis", "output")  # In these, "NaN" is a word.


def encode_problem(problem: Problem) -> dict[str, Any]:
    """Problem's own arguments, without those that were left out."""
    X = problem.X
    if is_sparse(X):
        entries = X.tocoo()
        X = {"shape": X.shape, "rows": entries.row, "columns": entries.col, "values": entries.data}
    else:
        X = np.asarray(X)
    return {name: plain(value) for name, value in (problem.given | {"X": X}).items() if value is not None}


def decode_problem(record: Any) -> Problem:
    X = take(record, "X", list | dict)
    bounds = {name: numbers(record[name]) for name in ("lower", "upper") if name in record}
    try:
        return Problem(**record | bounds | {"X": _decode_sparse(X) if isinstance(X, dict) else X})
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"a problem is not valid: {error}") from None


def _decode_sparse(record: Any) -> Any:
    from scipy import sparse

    shape = take_list(record, "shape", int)
    if max(shape) > LONGEST_SIDE:
        raise InputError(f"X has shape {shape}, but may have at most {LONGEST_SIDE:,} rows or columns")
    rows, columns = (np.array(take_list(record, name, int), np.intp) for name in ("rows", "columns"))
    return sparse.coo_array((np.array(take(record, "values", list), float), (rows, columns)), shape=shape)


def encode_check(check: Check) -> dict[str, Any]:
    record = {name: plain(value) for name, value in vars(check).items() if name != "problem"}
    return record | {"problem": encode_problem(check.problem)}


def decode_check(record: Any) -> Check:
    return Check(
        id=take(record, "id", str),
        kind=take(record, "kind", str),
        problem=decode_problem(take(record, "problem", dict)),
        hard=take(record, "hard", bool),
        features=take_list(record, "features", str),
        arguments=numbers(take(record, "arguments", dict)),
    )


def encode_result(result: Result) -> dict[str, Any]:
    record = {name: plain(value) for name, value in vars(result).items() if name not in ("check", "asked")}
    record["asked"] = None if result.asked is None else encode_problem(result.asked)
    return record | {"check": None if result.check is None else encode_check(result.check)}


def decode_result(record: Any) -> Result:
    status, check = take(record, "status", str), take(record, "check", dict | None)
    if status not in STATUSES:
        raise InputError(f"{status!r:.60} is not a status")
    evidence, asked = take(record, "evidence", dict), take(record, "asked", dict | None)
    tol = take(record, "tol", int | float | None)
    return Result(
        id=take(record, "id", str),
        status=status,
        kind=take(record, "kind", str),
        family=take(record, "family", str),
        hard=take(record, "hard", bool),
        features=take_list(record, "features", str),
        message=take(record, "message", str),
        cause=take(record, "cause", str),
        excess=_decode_excess(numbers(take(record, "excess", list | None))),
        tol=None if tol is None else float(tol),
        evidence={name: value if name in TEXT_EVIDENCE else numbers(value) for name, value in evidence.items()},
        seconds=float(take(record, "seconds", int | float)),
        check=None if check is None else decode_check(check),
        asked=None if asked is None else decode_problem(asked),
    )


def _decode_excess(excess: Any) -> tuple[float, float] | None:
    match excess:
        case None:
            return None
        case [int() | float() as low, int() | float() as high]:
            return float(low), float(high)
    raise InputError(f"the field 'excess' is {excess!r:.60}, but must be two numbers")
