"""Exact rational linear algebra, for the questions that rounding cannot answer: is this exactly zero?"""

from typing import Any

import numpy as np
from flint import fmpq, fmpq_mat

from oracle.core.arithmetic import Indices, Matrix

rationals = np.frompyfunc(lambda x: fmpq(*float(x).as_integer_ratio()), 1, 1)


def apply(sparse: Matrix, x: Any) -> Any:
    """A sparse matrix times each vector along the last axis of an array of Python objects."""
    sparse = sparse.tocsr()
    filled = np.flatnonzero(np.diff(sparse.indptr))
    result = np.zeros((*x.shape[:-1], sparse.shape[0]), dtype=object)
    if len(filled):
        terms = x[..., sparse.indices] * sparse.data.astype(int).astype(object)
        result[..., filled] = np.add.reduceat(terms, sparse.indptr[filled], axis=-1)
    return result


def margins_of(margins: Matrix, columns: Any, responses: Indices) -> Any:
    """Row m holds the margins of the direction that adds columns[m] to the linear predictor of responses[m]."""
    count, n = columns.shape
    directions = np.zeros((count, margins.shape[1] // n, n), dtype=object)
    directions[np.arange(count), responses] = columns
    return apply(margins, directions.reshape(count, -1))


def relations(vectors: Any) -> tuple[Indices, Any]:
    """The first rows of `vectors` that form a basis of them all, and C such that vectors = C' vectors[basis]."""
    count, length = vectors.shape
    matrix = fmpq_mat(count, length, vectors.ravel().tolist())
    reduced, rank = (matrix * matrix.transpose() if length > count else matrix.transpose()).rref()
    combinations = np.array(reduced.entries(), dtype=object).reshape(-1, count)[:rank]
    return np.argmax(combinations != 0, axis=1), combinations
