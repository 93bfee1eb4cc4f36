"""A few columns of X, held in memory and centred as the rows of a dense or CSR matrix Z, and products with them."""

from typing import Any

import numpy as np

from oracle.core.arithmetic import Array, Indices, Matrix
from oracle.core.design import TILE, Design

SMALL = 2**14  # Entries. The columns of a sparse X this small are quicker to work on as dense rows.


def is_even(weights: Array) -> bool:
    return weights.ndim == 1 and weights.item(0) == weights.item(-1) and not np.count_nonzero(weights != weights[0])


def squares(Z: Matrix, weights: Array) -> Array:
    """The weighted sum of the squares of each row of Z, for each row of `weights`, flat."""
    if not isinstance(Z, np.ndarray):
        return np.ravel(type(Z)((Z.data**2, Z.indices, Z.indptr), shape=Z.shape) @ weights.T)
    if is_even(weights):
        return np.asarray(weights[0] * np.vecdot(Z, Z))
    batch = TILE // Z.shape[1] + 1
    return np.concatenate([np.square(Z[at : at + batch]) @ weights.T for at in range(0, len(Z) or 1, batch)]).ravel()


def scaled(Z: Matrix, by_row_of_X: Array) -> Matrix:
    """Z with each of its columns multiplied by a number."""
    if isinstance(Z, np.ndarray):
        return Z * by_row_of_X
    return type(Z)((Z.data * by_row_of_X[Z.indices], Z.indices, Z.indptr), shape=Z.shape)


def outer(root: Matrix) -> Array:
    product: Array = root.dot(root.T) if isinstance(root, np.ndarray) else (root @ root.T).toarray(order="C")
    return product


def products(Z: Matrix, weights: Array) -> Array:
    """Z diag(weights) Z'."""
    if is_even(weights):
        return np.asarray(weights[0] * outer(Z))
    if not isinstance(Z, np.ndarray) or Z.size <= 2 * TILE or len(Z) > 256:
        return outer(scaled(Z, np.sqrt(weights)))
    bands = [slice(at, at + TILE // len(Z)) for at in range(0, len(weights), TILE // len(Z))]  # Each stays in cache.
    return np.asarray(sum(outer(Z[:, band] * np.sqrt(weights[band])) for band in bands))


class Columns:
    """The rows of `matrix`, dense or CSR, are columns of X. Coefficients are flat, with `width` for each column."""

    def __init__(self, matrix: Matrix, width: int, shape: tuple[int, ...]) -> None:
        self.matrix, self.transpose = matrix, matrix.T
        self.width, self.shape = width, shape  # `shape` is that of a linear predictor.
        self.dense = isinstance(matrix, np.ndarray)

    def predict(self, x: Array) -> Array:
        """Z x."""
        if len(self.shape) == 1:
            eta: Array = self.transpose.dot(x) if self.dense else self.transpose @ x
            return eta
        return np.ascontiguousarray(x.reshape(-1, self.width).T @ self.matrix)

    def gradient(self, residual: Array) -> Array:
        """Z' r."""
        product: Array = self.matrix.dot(residual.T) if self.dense else self.matrix @ residual.T
        return product.ravel()

    def squares(self, weights: Array) -> Array:
        """The weighted sum of the squares of each column, for each row of `weights`."""
        return squares(self.matrix, weights)

    def take(self, rows: Indices) -> "Columns":
        return Columns(self.matrix[rows], self.width, self.shape)


class Store:
    """The intercept's column of ones, if any, and then the columns of X in the order in which they were added."""

    def __init__(self, design: Design, w: Array, *, intercept: bool, centre: bool) -> None:
        self.design, self.w, self.centre = design, w, centre
        self.sparse = design.sparse and design.shape[0] * design.shape[1] > SMALL
        self.matrix = self.buffer = np.ones((int(intercept), len(w)))

    def add(self, which: Indices) -> tuple[Array, Array]:
        """Append these columns. Return what was subtracted from each, and its weighted norm after that."""
        if self.sparse:
            return self._add_sparse(self.design.columns(which).T)
        count, total = len(self.matrix), len(self.matrix) + len(which)
        if total > len(self.buffer):  # Pages cost nothing until they are written, so spare room is free.
            self.buffer = np.empty((min(8 * total, self.design.shape[1] + 1), len(self.w)))
            self.buffer[:count] = self.matrix
        self.matrix, rows = self.buffer[:total], self.buffer[count:total]
        if self.design.direct and not self.design.sparse:  # A few at a time stay in cache.
            batch = max(TILE // len(self.w), 1 if self.design.matrix.flags.f_contiguous else 64)
        else:
            batch = len(which)
        means = np.empty(len(which))
        for at in range(0, len(which), batch):
            block = self.design.columns(which[at : at + batch]).T
            means[at : at + batch] = self._centred(
                block.toarray() if self.design.sparse else block, rows[at : at + batch]
            )
        return means, np.sqrt(squares(rows, self.w))

    def _centred(self, block: Array, out: Array) -> Array:
        """Any shift serves, as the intercept absorbs it. This one leaves a constant column exactly 0."""
        means = block.dot(self.w) if self.centre else np.zeros(len(block))
        if self.centre:
            np.copyto(means, block[:, 0], where=np.abs(means - block[:, 0]) <= 1e-13 * np.abs(means))
        width = block.shape[1] if block.flags.c_contiguous else max(64, 2**13 // len(block))
        for at in range(0, block.shape[1], width):  # Transposing is far quicker in bands that fit in cache.
            np.subtract(block[:, at : at + width], means[:, None], out=out[:, at : at + width])
        return means

    def _add_sparse(self, block: Any) -> tuple[Array, Array]:
        from scipy import sparse

        means, n = np.zeros(block.shape[0]), len(self.w)
        full = np.flatnonzero(np.diff(block.indptr) > n / 2)
        if self.centre and len(full):  # Only these can have means that dwarf their spread, and they have room to fill.
            rows = block[full].toarray()
            means[full] = self._centred(rows, rows)
            order = np.arange(len(means))
            order[full] = len(means) + np.arange(len(full))
            block = sparse.vstack([block, sparse.csr_array(rows)], format="csr")[order]
        self.matrix = sparse.vstack([sparse.csr_array(self.matrix), block], format="csr")
        return means, np.sqrt(squares(block, self.w))
