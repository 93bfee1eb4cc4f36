"""Validate X in any of its forms, without changing it and without copying a large one."""

from typing import Any

import numpy as np

from oracle.core.arithmetic import Matrix
from oracle.core.design import Design, is_dask, is_sparse
from oracle.core.errors import InputError
from oracle.core.inputs import LARGEST, frozen, real_array

COPY_LIMIT = 2**19  # Stored entries. A larger X is borrowed: a copy would cost more than judging an answer does.


def as_matrix(X: Any) -> tuple[Matrix, float]:
    """X, read-only and in a form that `Design` takes, and the computed sum of its squares."""
    if not (is_sparse(X) or is_dask(X) or isinstance(X, np.memmap)):
        X = real_array("X", X)
    if X.dtype.kind not in "biuf":
        raise InputError(f"X has dtype {X.dtype}, but must hold real numbers")
    if is_dask(X) and np.isnan(X.shape).any():
        X = X.copy().compute_chunk_sizes()
    if X.ndim != 2 or 0 in X.shape:
        raise InputError(f"X has shape {X.shape}, but must be a matrix with at least one row and one column")
    if is_sparse(X):
        X = _canonical(X)
    elif not is_dask(X):
        with np.errstate(over="ignore"):  # Of a long double, which is then reported as infinite.
            X = frozen(np.array(X, dtype=float, order="K") if X.size <= COPY_LIMIT else X.view())
    design = Design(X)
    if design.direct:
        squares = _sum_of_squares(X.data if design.sparse else X)
    else:
        squares = sum(result for _, _, result in design.tiles(_sum_of_squares))
    if not squares <= LARGEST**2:  # One BLAS pass finds that something is wrong; only then do we look for where.
        found = [(r.start + bad[0], c.start + bad[1], bad[2]) for r, c, bad in design.tiles(_first_bad) if bad]
        if found:
            i, j, value = min(found)
            raise InputError(f"X[{i}, {j}] is {value}, but X must be finite and at most {LARGEST:g} in size")
    return X, squares


def _sum_of_squares(tile: Any, *_: None) -> float:
    flat = tile.ravel(order="K")
    return float(np.vdot(flat, flat))


def _first_bad(tile: Matrix, *_: None) -> tuple[int, int, float] | None:
    if is_sparse(tile):
        entries = tile.tocsr().tocoo()
        bad = ~(np.abs(entries.data) <= LARGEST)
        rows, columns = entries.row[bad], entries.col[bad]
    else:
        rows, columns = np.nonzero(~(np.abs(tile) <= LARGEST))
    return (int(rows[0]), int(columns[0]), float(tile[rows[0], columns[0]])) if len(rows) else None


def _canonical(X: Any) -> Matrix:
    """A CSC or CSR array of floats with sorted indices and no duplicates.

    It is built from X's raw arrays, because scipy's own conversions may sort and merge their argument in place.
    """
    from scipy import sparse

    if X.format in ("csc", "csr") and X.nnz > COPY_LIMIT:
        kind = sparse.csc_array if X.format == "csc" else sparse.csr_array
        X = kind((X.data.view(), X.indices.view(), X.indptr.view()), shape=X.shape)
        if X.has_canonical_format:
            return _frozen_sparse(X.astype(float, copy=False))
    entries = X.copy().tocoo()
    data = entries.data if X.dtype == bool else entries.data.astype(float)  # Duplicates add, and True + True is True.
    return _frozen_sparse(sparse.csc_array((data, (entries.row, entries.col)), shape=X.shape).astype(float))


def _frozen_sparse(X: Matrix) -> Matrix:
    for array in (X.data, X.indices, X.indptr):
        frozen(array)
    return X
