"""A block of numbers with labels above it, beside it, both or neither: a file of coefficients, before its meaning."""

import json
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from oracle.core import inputs
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.files import formats, numerals, terms
from oracle.files.data import UNNAMED
from oracle.files.delimited import Sheet, as_text, read_columns, read_sheet
from oracle.files.names import Names, counts_from
from oracle.files.numerals import TEXT, Cells, is_number
from oracle.files.table import Dialect, Table, placeholders

LABEL_HEADING = re.compile(r"(term|feature|variable|predictor|name|index|class)s?", re.IGNORECASE)
SPARSE_ZERO = "."  # As R prints a sparse matrix.


@dataclass(frozen=True, eq=False)
class Grid:
    """`numerals` holds the numbers as they were written, which shows how they were rounded."""

    numerals: Cells
    rows: list[str] | None
    columns: list[str] | None
    notes: list[str]

    @property
    def values(self) -> Array:
        return np.asarray(self.numerals.astype(float))

    def transposed(self) -> "Grid":
        return Grid(self.numerals.T, self.columns, self.rows, self.notes)

    def without_row(self, i: int) -> "Grid":
        rows = self.rows and self.rows[:i] + self.rows[i + 1 :]
        return replace(self, numerals=self.numerals[np.arange(len(self.numerals)) != i], rows=rows)


def read_grid(path: Path, dialect: Dialect, predictors: Names) -> Grid:
    extension = formats.suffix(path)
    if extension in (".npy", ".npz"):
        arrays = formats.read_arrays(path)
        return _from_records(path, [{"coef": arrays[""]} if "" in arrays else arrays], None, len(predictors.names))
    if extension == ".json":
        return _from_json(path, len(predictors.names))
    if extension in formats.PARQUET:
        table = formats.read_parquet(path)
        return _from_table(replace(table, columns=[_written(cells) for cells in table.columns]), True, predictors)
    sheet = read_sheet(path, dialect)
    first, names = sheet.layout.first, sheet.layout.names
    columns = [as_text(column) for column in read_columns(sheet, first.stop)]
    if not (headed := _has_header(sheet, columns, predictors)):
        columns = [np.concatenate([np.array([cell], TEXT), below]) for cell, below in zip(names, columns, strict=True)]
    lines = np.array(sheet.numbers[first.stop if headed else first.start :])
    decimal = numerals.decimal_mark(str(path), columns, dialect.decimal)
    table = Table(str(path), names if headed else [""] * len(names), columns, sheet.notes, lines, decimal)
    return _from_table(table, headed, predictors)


def _is_value(cell: str) -> bool:
    return is_number(cell) or numerals.is_missing(cell)


def _has_header(sheet: Sheet, below: list[Cells], predictors: Names) -> bool:
    corner, *rest = names = sheet.layout.names
    if not all(map(_is_value, rest)) or (rest and not corner) or not (rest or _is_value(corner)):
        return True
    if not len(below[0]):
        return False
    if not is_number(corner):  # Either a term and its coefficients, or a heading and numbers that name the columns.
        if terms.is_term(corner, predictors) or terms.is_lambda(corner, predictors):
            return is_number(below[0][0]) and len(rest) > 1 and all(map(predictors.matches, rest))
        return counts_from(rest, 0) or bool(LABEL_HEADING.fullmatch(corner))
    # pandas heads unnamed columns 0, 1, ..., and never writes a float as a bare whole number.
    numbered = counts_from(names, 0) or all(map(predictors.matches, names))
    return numbered and not any(np.strings.isdigit(cells).any() for cells in below)


def _labels_rows(table: Table, j: int, headed: bool, predictors: Names) -> bool:
    name, cells = table.names[j], table.columns[j].tolist()
    if terms.is_lambda(name, predictors) or (predictors.matches(name) and any(map(_is_value, cells))):
        return False
    if len(table.names) > 1 and 2 * sum(map(_is_value, cells)) <= len(cells) and not all(map(_is_value, cells)):
        return not any(re.search(r"\d[.,]\d", cell) and not predictors.matches(cell) for cell in cells) or j == 0
    if j == len(table.names) - 1 or j > 1:
        return False
    if headed and (UNNAMED.fullmatch(name) or LABEL_HEADING.fullmatch(name)):
        return True
    return j == 0 and len(cells) > 1 and (counts_from(cells, 0, 1) or all(map(predictors.matches, cells[1:])))


def _from_table(table: Table, headed: bool, predictors: Names) -> Grid:
    filled = [j for j, name in enumerate(table.names) if name or any(table.columns[j])]
    table = replace(table, names=[table.names[j] for j in filled], columns=[table.columns[j] for j in filled])
    labelling = [j for j in range(len(filled)) if _labels_rows(table, j, headed, predictors)]
    numeric = [j for j in range(len(filled)) if j not in labelling]
    if not (table.n and numeric):
        raise InputError(f"{table.source} holds no numbers")
    notes, columns = list(table.notes), []
    for j in numeric:
        cells = np.where(table.columns[j] == SPARSE_ZERO, "0", table.columns[j])
        values, readable = numerals.parse(cells, table.decimal)
        if not readable.all():
            row = int(np.argmin(readable))
            raise InputError(f"{table.place(row, j)}: {numerals.complaint(cells[row], table.decimal)}")
        if not np.isfinite(values).all():
            row = int(np.argmin(np.isfinite(values)))
            notes.append(f"{table.place(row, j)} is {cells[row]}")
        columns.append(numerals.normalised(cells, table.decimal))
    candidates = [table.columns[j].tolist() for j in labelling]
    rows = max(candidates, key=lambda labels: sum(terms.is_term(label, predictors) for label in labels), default=None)
    return Grid(np.stack(columns, axis=1), rows, [table.names[j] for j in numeric] if headed else None, notes)


def _written(array: Any) -> Cells:
    """Numbers from a binary file, in the shortest text that gives the same doubles."""
    return (array.astype(float) if array.dtype.kind == "f" else array).astype(TEXT)


def _from_json(path: Path, p: int) -> Grid:
    try:
        document = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None
    match document:
        case {"fits": [_, *_] as fits, "predictors": list(names)} if all(isinstance(fit, dict) for fit in fits):
            return _from_records(path, fits, names, p)
        case {"predictors": list(names)}:
            return _from_records(path, [document], names, p)
    return _from_records(path, [document if isinstance(document, dict) else {"coef": document}], None, p)


def _from_records(path: Path, records: list[Mapping[str, Any]], names: list[str] | None, p: int) -> Grid:
    """Fits that are stored as `coef`, and perhaps `intercept` and `lam`."""
    blocks, headings = [], []
    for record in records:
        fields = {key.rstrip("_"): value for key, value in record.items()}
        if "coef" not in fields:
            raise InputError(f"{path} must hold 'coef', and may hold 'intercept' and 'lam'")
        coef = inputs.floats(f"{path}: coef", fields["coef"])
        if coef.ndim not in (1, 2) or not coef.size:
            raise InputError(f"{path}: coef has shape {coef.shape}, but must be a vector or a matrix")
        block = coef.reshape(len(coef), -1)
        if fields.keys().isdisjoint({"intercept", "lam"}) and len(records) == 1:
            return Grid(_written(block), None, None, [])
        block = block.T if len(block) != p and block.shape[1] == p else block
        rows = placeholders(len(block)) if names is None else [str(name) for name in names]
        for key, label in (("intercept", terms.INTERCEPT), ("lam", "lambda")):
            if key in fields:
                given = inputs.floats(f"{path}: {key}", fields[key]).squeeze()
                row = inputs.filled(f"{path}: {key}", given, 0.0, block.shape[1:], "one for each column of coef")
                block, rows = np.vstack([row, block]), [label, *rows]
        if len(block) != len(rows) or (blocks and block.shape != blocks[0].shape):
            raise InputError(f"{path}: each fit must have one coefficient for each of the file's predictors")
        blocks.append(block)
        headings += [f"fit {len(blocks)}"] * block.shape[1]
    return Grid(_written(np.hstack(blocks)), rows, headings, [])
