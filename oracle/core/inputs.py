"""Turn what callers pass into private, read-only arrays of floats, or say exactly what is wrong with it."""

import math
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Mask
from oracle.core.design import is_sparse
from oracle.core.errors import InputError

LARGEST = 1e100  # Squares and their sums must stay far from overflow.
ONE_LABEL = "one label for each row of X"


def place(name: str, index: tuple[Any, ...]) -> str:
    return f"{name}[{', '.join(str(i) for i in index)}]" if index else name


def require(holds: Mask, name: str, values: Any, rule: str) -> None:
    """Name the first entry of `values` that breaks the rule."""
    if not holds.all():
        index = np.unravel_index(np.argmin(holds), holds.shape)
        raise InputError(f"{place(name, index)} is {values[index]}, but {rule}")


def require_finite(name: str, values: Array) -> None:
    require(np.abs(values) <= LARGEST, name, values, f"{name} must be finite and at most {LARGEST:g} in size")


def real_array(name: str, value: Any) -> Any:
    """`value` as a numpy array of any real dtype, copied only if it must be."""
    if isinstance(value, np.ma.MaskedArray):
        value = np.ma.filled(value.astype(float), np.nan)
    try:
        array = value.toarray() if is_sparse(value) else np.asarray(value)
    except ValueError:
        lengths = [len(row) if hasattr(row, "__len__") else 1 for row in value]
        row = next((i for i, length in enumerate(lengths) if length != lengths[0]), None)
        detail = "" if row is None else f": {name}[{row}] has {lengths[row]} entries and {name}[0] has {lengths[0]}"
        raise InputError(f"{name} must be a rectangular array of numbers{detail}") from None
    if array.dtype.kind in "biuf":
        return array
    if array.dtype.kind in "mM":
        raise InputError(f"{name} holds dates or durations, but must hold real numbers")
    cells = np.asarray(value, dtype=object)  # Again from the source: one string makes numpy turn all into strings.
    if wrong := {kind for kind in set(map(type, cells.flat)) if not issubclass(kind, Real | Decimal | np.bool_)}:
        index, cell = next((index, cell) for index, cell in np.ndenumerate(cells) if type(cell) in wrong)
        raise InputError(f"{place(name, index)} is {cell!r:.60}, but {name} must hold real numbers")
    try:
        return cells.astype(float)
    except OverflowError:
        raise InputError(f"{name} holds a number too large for double precision") from None


def frozen(array: Any) -> Any:
    array.flags.writeable = False
    return array


def floats(name: str, value: Any) -> Array:
    copy: Array = frozen(real_array(name, value).astype(float))
    return copy


def shaped(name: str, values: Array, shape: tuple[int, ...], meaning: str) -> Array:
    """`values` in exactly this shape. A column may stand for a vector, as frames give one."""
    if values.shape == (*shape, 1):
        return values[..., 0]
    if values.shape != shape:
        raise InputError(f"{name} has shape {values.shape}, but must have shape {shape}: {meaning}")
    return values


def filled(name: str, values: Any, default: float, shape: tuple[int, ...], meaning: str) -> Array:
    """An optional argument in full: nothing means the default, and a scalar stands for every entry."""
    if values is None or values.ndim == 0:
        full: Array = frozen(np.full(shape, default if values is None else values))
        return full
    return shaped(name, values, shape, meaning)


def scalar(name: str, value: Any, low: float = 0.0, high: float = LARGEST) -> float:
    if not isinstance(value, float):
        array = real_array(name, value)
        if array.ndim:
            raise InputError(f"{name} must be one number, but has shape {array.shape}")
        value = array
    if not low <= (number := float(value)) <= high:
        raise InputError(f"{name} is {number}, but must be between {low:g} and {high:g}")
    return number


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, int | np.integer | np.bool_) or value not in (0, 1):
        raise InputError(f"{name} is {value!r:.60}, but must be True or False")
    return bool(value)


def labels(name: str, value: Any, n: int) -> tuple[Any, Any]:
    """The sorted distinct labels, and each row's position among them."""
    if type(value) is not np.ndarray or value.dtype.kind not in "biuUS":
        _require_labels(name, value, n)
    distinct, codes = np.unique(shaped(name, np.asarray(value), (n,), ONE_LABEL), return_inverse=True)
    return frozen(distinct), frozen(codes)


def _require_labels(name: str, value: Any, n: int) -> None:
    # Python objects, because numpy would turn a NaN among strings into the label "nan", and ignore a mask.
    source = value.tolist() if isinstance(value, np.ma.MaskedArray) else value
    cells = shaped(name, np.asarray(source, dtype=object), (n,), ONE_LABEL)
    text = np.array([isinstance(cell, str | bytes) for cell in cells])
    number = np.array([isinstance(cell, Real | np.bool_) and math.isfinite(cell) for cell in cells])
    require(text | number, name, cells, "a label must be text or a finite number")
    if text.any() and number.any():
        raise InputError(f"{name} mixes text and numbers as labels")
