"""The matrix X, seen only through products and a few columns, wherever and however it is stored."""

import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import pairwise, product
from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Indices, Matrix
from oracle.core.errors import InputError

TILE = 2**17  # Entries in a tile: its temporaries stay in cache.
TILE_ROWS = 2**13  # Short sums have small rounding errors.
GATHER_LIMIT = 2**29  # Entries (4 GiB) that may be pulled out of a matrix that is not in memory.


def is_sparse(matrix: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")  # No one holds a sparse matrix without having imported it.
    return sparse is not None and bool(sparse.issparse(matrix))


def dense(matrix: Matrix) -> Any:
    return matrix.toarray() if is_sparse(matrix) else np.asarray(matrix)


def is_dask(matrix: Any) -> bool:
    return hasattr(matrix, "to_delayed") and hasattr(matrix, "chunks")


def _bands(edges: Iterable[int]) -> list[slice]:
    return [slice(int(start), int(stop)) for start, stop in pairwise(edges)]


def _part(values: Array | None, index: slice | Indices) -> Array | None:
    return None if values is None else values[..., index]


def _shifted(tile: Matrix, shift: Array | None) -> Matrix:
    """The tile in double precision, with `shift` taken off each stored entry of each column."""
    tile = tile.astype(float, copy=False)
    if shift is None:
        return tile
    if not is_sparse(tile):
        return tile - shift
    tile = tile.tocsc(copy=True)
    tile.data -= np.repeat(shift, np.diff(tile.indptr))
    return tile


def _on_floats(function: Callable[..., Any], tile: Matrix, by_row: Any, by_column: Any, shift: Array | None) -> Any:
    with np.errstate(all="ignore"):
        return function(_shifted(tile, shift), by_row, by_column)


@dataclass(frozen=True, eq=False)
class Design:
    """The rows `rows` (all, if None) of an array, memmap, Dask array, or canonical CSC or CSR array.

    Rows and columns run along the last axis of every argument and result, and leading axes are batches.
    `shift` is taken off each column, a tile at a time. It must be 0 for a sparse column that is not stored in full.
    """

    matrix: Matrix
    rows: Indices | None = None
    shift: Array | None = None

    @property
    def shape(self) -> tuple[int, int]:
        n, p = self.matrix.shape
        return (n if self.rows is None else len(self.rows)), p

    @cached_property
    def sparse(self) -> bool:
        return is_sparse(self.matrix)

    @cached_property
    def direct(self) -> bool:
        """Whether one library call can take the whole matrix without copying it."""
        X = self.matrix
        whole = self.sparse or (isinstance(X, np.ndarray) and X.dtype == np.float64 and X.flags.forc)
        return whole and self.shift is None

    @property
    def in_memory(self) -> bool:
        return not (isinstance(self.matrix, np.memmap) or is_dask(self.matrix))

    @cached_property
    def grid(self) -> tuple[list[slice], list[slice]]:
        """The bands of rows and of columns that cut the matrix into tiles along its storage order."""
        X = self.matrix
        n, p = X.shape
        if is_dask(X):
            return _bands(np.cumsum([0, *X.chunks[0]])), _bands(np.cumsum([0, *X.chunks[1]]))
        if self.sparse:
            pieces = 1 + X.nnz // (2 * TILE)
            height, width = (n, -(-p // pieces)) if X.format == "csc" else (-(-n // pieces), p)
        else:
            height = min(n, TILE_ROWS) if X.strides[0] < X.strides[1] else min(TILE // max(p, 1) + 1, TILE_ROWS)
            width = TILE // height + 1
        return _bands([*range(0, n, height), n]), _bands([*range(0, p, max(width, 1)), p])

    @cached_property
    def depth(self) -> int:
        """The most additions that any term goes through in `over_rows`."""
        if self.sparse and self.matrix.format == "csc":
            return int(np.diff(self.matrix.indptr).max(initial=0))
        bands = self.grid[0]
        return int(max(band.stop - band.start for band in bands)) + len(bands)

    def tiles(self, function: Callable[..., Any], by_row: Any = None, by_column: Any = None) -> Iterable[Any]:
        """(rows, columns, function(tile, its part of by_row, its part of by_column)), in one pass over the matrix."""
        X, cells = self.matrix, list(product(*self.grid))
        task = partial(_on_floats, function)
        parts = [(_part(by_row, r), _part(by_column, c), _part(self.shift, c)) for r, c in cells]
        results: Iterable[Any]
        if is_dask(X):
            import dask

            blocks = X.to_delayed().ravel()
            results = dask.compute(*(dask.delayed(task)(b, *part) for b, part in zip(blocks, parts, strict=True)))
        else:
            results = (task(X if len(cells) == 1 else X[cell], *part) for cell, part in zip(cells, parts, strict=True))
        return ((*cell, result) for cell, result in zip(cells, results, strict=True))

    def over_rows(self, function: Callable[..., Any], by_row: Array, by_column: Any = None) -> Array:
        """Add up, for each column, what `function` gives on each tile. Rows left out get by_row = 0."""
        total = None
        for _, columns, result in self.tiles(function, self._all_rows(by_row), by_column):
            if total is None:
                total = np.zeros((*result.shape[:-1], self.shape[1]))
            total[..., columns] += result
        return np.zeros((*by_row.shape[:-1], 0)) if total is None else total

    def over_columns(self, function: Callable[..., Any], by_column: Array) -> Array:
        """Add up, for each row, what `function` gives on each tile."""
        total = np.zeros((*by_column.shape[:-1], self.matrix.shape[0]))
        for rows, _, result in self.tiles(function, None, by_column):
            total[..., rows] += result
        return self._kept_rows(total)

    def dot(self, coef: Array) -> Array:
        """X b, for coef of shape (p,) or (K, p)."""
        if self.direct:
            return self._kept_rows(coef @ self.matrix.T)
        return self.over_columns(lambda tile, _, b: b @ tile.T, coef)

    def tdot(self, residual: Array) -> Array:
        """X' r, for a residual of shape (n,) or (K, n)."""
        if self.direct:
            return np.asarray(self._all_rows(residual) @ self.matrix)
        return self.over_rows(lambda tile, r, _: r @ tile, residual)

    def columns(self, which: Indices) -> Matrix:
        """A fresh float64 copy of these columns: CSC if X is sparse, else dense."""
        X = self.matrix
        if self.sparse:
            block = X[:, which].tocsc()
        elif not self.in_memory and X.shape[0] * len(which) > GATHER_LIMIT:
            raise InputError(f"this fit needs {len(which)} columns of X in memory at once, which is over 4 GiB")
        elif is_dask(X):
            block = np.array(X[:, which].compute() if len(which) else np.empty((X.shape[0], 0)), dtype=float)
        else:
            X = np.asarray(X)
            block = X.take(which, axis=1) if X.flags.c_contiguous else X[:, which]
        block = _shifted(block, _part(self.shift, which))
        return block if self.rows is None else block[self.rows]

    def _all_rows(self, values: Array) -> Array:
        if self.rows is None:
            return values
        full = np.zeros((*values.shape[:-1], self.matrix.shape[0]))
        full[..., self.rows] = values
        return full

    def _kept_rows(self, values: Array) -> Array:
        return values if self.rows is None else values[..., self.rows]
