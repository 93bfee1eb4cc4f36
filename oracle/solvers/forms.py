"""Equivalent ways to hand a solver the same numbers."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Matrix
from oracle.core.design import dense

DENSE_FORMS = ("plain", "fortran", "view", "read-only", "integer", "float32")
UNTIDY_FORMS = ("unsorted", "duplicates", "explicit-zeros")  # Valid, but not in scipy's canonical format.
SPARSE_FORMS = ("csc", "csr", *UNTIDY_FORMS)
FORMS = (*DENSE_FORMS, *SPARSE_FORMS)
DTYPES = {"integer": np.int64, "float32": np.float32}

_DATA = ("X", "y", "weights", "offset")


def is_exact(values: Array, dtype: Any) -> bool:
    """Whether `dtype` holds every one of the values."""
    with np.errstate(all="ignore"):
        return bool(np.array_equal(values.astype(dtype), values))


def arrange(name: str, values: Matrix, form: str) -> Any:
    """A fresh copy of one argument in this form. Its values never change: what a dtype cannot hold stays as it is."""
    array = np.array(dense(values), order="F" if form == "fortran" else "C")
    if form == "view":
        return _strided(array)
    if form == "read-only":
        array.flags.writeable = False
    elif form in DTYPES and name in _DATA and array.dtype == float and is_exact(array, DTYPES[form]):
        return array.astype(DTYPES[form])
    elif form in SPARSE_FORMS and name == "X":
        return _SPARSE[form](array)
    return array


def _strided(array: Any) -> Any:
    """Every other cell of a larger array, whose other cells spoil the fit of a solver that ignores strides."""
    backing = np.full([2 * length for length in array.shape], 777, dtype=array.dtype)
    view = backing[(slice(1, None, 2),) * array.ndim]
    view[...] = array
    return view


def _by_columns(X: Array, entries: Callable[[Array], tuple[Any, Any]]) -> Matrix:
    """A CSC array that stores exactly the rows and values that `entries` lists for each column."""
    from scipy import sparse

    rows, values = zip(*(entries(column) for column in X.T), strict=True)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csc_array((np.concatenate(values), np.concatenate(rows).astype(np.int32), starts), shape=X.shape)


def _in_order(column: Array) -> tuple[Any, Any]:
    rows = np.flatnonzero(column)
    return rows, column[rows]


def _backwards(column: Array) -> tuple[Any, Any]:
    rows = np.flatnonzero(column)[::-1]
    return rows, column[rows]


def _in_halves(column: Array) -> tuple[Any, Any]:
    rows = np.repeat(np.flatnonzero(column), 2)
    return rows, column[rows] / 2


def _with_zeros(column: Array) -> tuple[Any, Any]:
    rows = np.flatnonzero((column != 0) | (np.arange(len(column)) % 2 == 0))
    return rows, column[rows]


_SPARSE: dict[str, Callable[[Array], Matrix]] = {
    "csc": partial(_by_columns, entries=_in_order),
    "csr": lambda X: _by_columns(X, _in_order).tocsr(),
    "unsorted": partial(_by_columns, entries=_backwards),
    "duplicates": partial(_by_columns, entries=_in_halves),
    "explicit-zeros": partial(_by_columns, entries=_with_zeros),
}
