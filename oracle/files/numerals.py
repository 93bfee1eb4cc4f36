"""Numbers as text: their value, their decimal mark, and how many digits they kept."""

import re
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from oracle.core.arithmetic import Array, Mask
from oracle.core.errors import InputError

Cells: TypeAlias = Any  # A numpy array of numbers, or of TEXT.
TEXT = np.dtype(object)  # Python strings: StringDType garbles long cells in numpy 2.0 to 2.3.

NUMBER = re.compile(r"[+\-\u2212]?((\d+[.,]?\d*|[.,]\d+)(e[+-]?\d+)?|inf(inity)?|nan)", re.IGNORECASE)
_WITH_COMMA = re.compile(r"[+\-\u2212]?\d*,\d+(e[+-]?\d+)?", re.IGNORECASE)
_MAYBE_THOUSANDS = re.compile(r"[+\-\u2212]?[1-9]\d{0,2},\d{3}")
_MISSING = ("", "na", "n/a", "#n/a", "<na>", "nan", "null", "?", ".")


def is_text(cells: Cells) -> bool:
    return bool(cells.dtype == TEXT)


def is_number(cell: str) -> bool:
    return NUMBER.fullmatch(cell) is not None


def is_missing(cell: str) -> bool:
    return cell.casefold() in _MISSING


def decimal_mark(source: str, columns: Iterable[Cells], stated: str | None) -> str:
    """A comma if some cell can only be read with one. If every comma might group thousands, the user must say."""
    doubtful = None
    for cells in columns:
        for cell in (cell for cell in cells.tolist() if "," in cell):
            if _MAYBE_THOUSANDS.fullmatch(cell):
                doubtful = doubtful or cell
            elif _WITH_COMMA.fullmatch(cell):
                return ","
    if doubtful and stated is None:
        raise InputError(
            f"{source}: the comma in {doubtful!r} could be a decimal mark or a thousands separator. "
            "For a decimal mark add --decimal ','; otherwise save the file without thousands separators"
        )
    return stated if doubtful and stated else "."


def normalised(cells: Cells, decimal: str) -> Cells:
    """The text as Python reads numbers. Under a decimal comma, a point is made unreadable: it may group thousands."""
    swaps = str.maketrans({"\N{MINUS SIGN}": "-", "_": "!"} | ({".": "!", ",": "."} if decimal == "," else {}))
    return np.array([cell.translate(swaps) for cell in cells.ravel().tolist()], TEXT).reshape(cells.shape)


def parse(cells: Cells, decimal: str) -> tuple[Array, Mask]:
    """The nearest doubles, and which cells are numbers at all."""
    if not is_text(cells):
        return cells.astype(float, copy=False), np.ones(cells.shape, bool)
    cells = normalised(cells, decimal)
    try:
        return cells.astype(float), np.ones(cells.shape, bool)
    except ValueError:
        readable = np.array([is_number(cell) and "," not in cell for cell in cells.ravel()]).reshape(cells.shape)
        return np.where(readable, cells, "nan").astype(float), readable


def complaint(cell: Any, decimal: str) -> str:
    """Why a cell is not a finite number."""
    text = str(cell)
    if is_missing(text):
        return f"the value is missing ({text or 'empty'})"
    if re.fullmatch(r"[+-]?inf(inity)?", text, re.IGNORECASE):
        return f"the value is {text}, but must be finite"
    if re.fullmatch(r"[+-]?\d[\d.,'\s]*", text):
        return f"{text!r:.60} is not a number with the file's decimal mark {decimal!r} and no thousands separators"
    return f"{text!r:.60} is not a number"
