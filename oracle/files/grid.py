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
from oracle.files.names import Names, counts_from, listing
from oracle.files.numerals import TEXT, Cells, is_number
from oracle.files.table import Dialect, Table, placeholders

LABEL_HEADING = re.compile(r"(term|feature|variable|predictor|name|index|class)s?", re.IGNORECASE)
SPARSE_ZERO = "."  # As R prints a sparse matrix.
SAMPLED = 20  # Cells that show whether a column holds text.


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
    return _from_sheet(read_sheet(path, dialect), dialect, predictors)


def _from_sheet(sheet: Sheet, dialect: Dialect, predictors: Names) -> Grid:
    top = sheet.layout.first
    below = map(as_text, read_columns(sheet, top.stop))
    filled = [(cell, cells) for cell, cells in zip(sheet.layout.names, below, strict=True) if cell or any(cells)]
    names, columns = [cell for cell, _ in filled], [cells for _, cells in filled]
    if not filled:
        raise InputError(f"{sheet.source} holds no numbers")
    if not (headed := _has_header(names, columns, predictors)):
        names, columns = [""] * len(names), [np.concatenate([np.array([cell], TEXT), cells]) for cell, cells in filled]
    lines = np.array(sheet.numbers[top.stop if headed else top.start :])
    decimal = numerals.decimal_mark(sheet.source, columns, dialect.decimal)
    return _from_table(Table(sheet.source, names, columns, sheet.notes, lines, decimal), headed, predictors)


def _is_value(cell: str) -> bool:
    return is_number(cell) or numerals.is_missing(cell)


def _mostly_text(cells: Cells) -> bool:
    return 2 * sum(not _is_value(cell) for cell in cells[:SAMPLED]) > len(cells[:SAMPLED])


def _has_header(first: list[str], below: list[Cells], predictors: Names) -> bool:
    corner, *rest = first
    if any(not _is_value(cell) and not _mostly_text(cells) for cell, cells in zip(rest, below[1:], strict=True)):
        return True
    if not len(below[0]):
        return not (rest or _is_value(corner))
    if is_number(corner):  # pandas heads unnamed columns 0, 1, ..., and never writes a float as a bare whole number.
        numbered = counts_from(first, 0) or all(map(predictors.matches, first))
        return numbered and not any(cell.isdigit() for cells in below for cell in cells)
    if not rest:
        return not _is_value(corner)
    if terms.is_term(corner, predictors) or terms.is_lambda(corner, predictors):
        return is_number(below[0][0]) and len(rest) > 1 and all(map(predictors.matches, rest))
    # A word before numbers heads a column, unless it is the name of a term that we do not know.
    return not (corner and _mostly_text(below[0])) or counts_from(rest, 0) or bool(LABEL_HEADING.fullmatch(corner))


def _labels_rows(table: Table, j: int, headed: bool, predictors: Names) -> bool:
    """Whether column j holds names or an index, not coefficients."""
    name, cells = table.names[j], table.columns[j]
    is_heading = bool(UNNAMED.fullmatch(name) or LABEL_HEADING.fullmatch(name))
    if len(table.names) == 1:
        return False
    if terms.is_lambda(name, predictors) or terms.is_term(name, predictors):
        return is_heading and _mostly_text(cells)
    if _mostly_text(cells):
        return True
    if j > 1 or j == len(table.names) - 1:
        return False
    if headed and is_heading:
        return True
    is_index = counts_from(cells.tolist(), 0, 1) or all(map(predictors.matches, cells[1:]))
    return j == 0 and len(cells) > 1 and is_index and not predictors.matches(name)


def _from_table(table: Table, headed: bool, predictors: Names) -> Grid:
    every = range(len(table.names))
    labels = {j: table.columns[j].tolist() for j in every if _labels_rows(table, j, headed, predictors)}
    numeric = [j for j in every if j not in labels]
    if not (table.n and numeric):
        raise InputError(f"{table.source} holds no numbers")
    written = np.stack([table.columns[j] for j in numeric], axis=1)
    written[written == SPARSE_ZERO] = "0"
    values, readable = numerals.parse(written, table.decimal)
    if not readable.all():
        row, k = np.argwhere(~readable)[0]
        raise InputError(f"{table.place(row, numeric[k])}: {numerals.complaint(written[row, k], table.decimal)}")
    notes = list(table.notes)
    if not np.isfinite(values).all():
        row, k = np.argwhere(~np.isfinite(values))[0]
        notes.append(f"{table.place(row, numeric[k])} is {written[row, k]}")
    terms_in = {j: sum(terms.is_term(label, predictors) for label in cells) for j, cells in labels.items()}
    naming = max((j for j in labels if terms_in[j] or j < numeric[0]), key=terms_in.__getitem__, default=None)
    if unused := [table.names[j] for j in labels if j != naming and table.names[j]]:
        notes.append(f"not used: {listing(unused)}")
    headings = [table.names[j] for j in numeric] if headed else None
    rows = None if naming is None else labels[naming]
    return Grid(numerals.normalised(written, table.decimal), rows, headings, notes)


def _written(array: Any) -> Cells:
    """Numbers from a binary file, in the shortest text that gives the same doubles."""
    return (array.astype(float) if array.dtype.kind == "f" else array).astype(str).astype(TEXT)


def _from_json(path: Path, p: int) -> Grid:
    try:
        document = json.loads(path.read_bytes(), parse_int=float)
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
    blocks: list[Array] = []
    headings = []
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
