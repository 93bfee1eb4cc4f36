"""Named columns, from whichever kind of file, that can say where a bad cell is."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from oracle.core.arithmetic import Array, Indices, Matrix
from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.files import numerals
from oracle.files.names import Names
from oracle.files.numerals import Cells

TRUTHS = {"false": 0.0, "true": 1.0}


@dataclass(frozen=True)
class Dialect:
    """What a user may say about a file's form. None leaves it to be read from the file."""

    format: str | None = None
    encoding: str = "utf-8-sig"
    decimal: str | None = None
    header: bool | None = None
    features: int | None = None  # These two are for svmlight, which records neither.
    index_base: int | None = None


@dataclass(frozen=True, eq=False)
class Table:
    """`names` runs over `columns`, then over the columns of `block`: predictors that the file holds as one matrix."""

    source: str
    names: list[str]
    columns: list[Cells]
    notes: list[str] = field(default_factory=list)
    lines: Indices | None = None  # Each row's line in a text file.
    decimal: str = "."
    block: Matrix = None
    groups: dict[str, list[int]] = field(default_factory=dict)  # Names that stand for several columns.

    @property
    def n(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def index(self) -> Names:
        return Names(self.names, f"the columns of {self.source}")

    def find(self, wanted: Sequence[str], option: str) -> list[int]:
        """The columns that an option names. A comma separates names, unless it is part of one."""
        found = []
        for text in wanted:
            for name in [text] if "," not in text or self.index.matches(text) else text.split(","):
                found += self.groups.get(name) or [self.index.find(name, option)]
        return found

    def place(self, row: int, j: int) -> str:
        line = "" if self.lines is None else f" (line {self.lines[row]})"
        column = repr(self.names[j]) if self.names[j] else j + 1
        return f"{self.source}, row {row + 1}{line}, column {column}"

    def cells(self, j: int) -> Cells:
        if j < len(self.columns):
            return self.columns[j]
        return dense(self.block[:, [j - len(self.columns)]]).ravel()

    def numbers(self, j: int, advice: str = "") -> Array:
        """Column j as finite floats. `advice` is for a column that holds no number at all."""
        cells = self.cells(j)
        values, readable = numerals.parse(cells, self.decimal)
        if (finite := np.isfinite(values)).all():
            return values
        if not readable.any() and cells[0].casefold() in TRUTHS:
            values = np.array([TRUTHS.get(cell.casefold(), np.nan) for cell in cells])
            if (finite := np.isfinite(values)).all():
                return values
        row = int(np.argmin(finite))
        fault = numerals.complaint(cells[row], self.decimal)
        is_text = not (readable.any() or numerals.is_missing(cells[row]))
        raise InputError(f"{self.place(row, j)}: {fault}{advice if is_text else ''}")

    def values(self, which: list[int]) -> Array:
        """One column as a vector, or several as a dense matrix."""
        return self.numbers(which[0]) if len(which) == 1 else np.column_stack([self.numbers(j) for j in which])

    def matrix(self, which: list[int], advice: str = "") -> Matrix:
        if self.block is None or min(which) < len(self.columns):
            return np.array([self.numbers(j, advice) for j in which]).T
        inside = np.array(which) - len(self.columns)
        return self.block if np.array_equal(inside, np.arange(self.block.shape[1])) else self.block[:, inside]

    def levels(self, j: int) -> tuple[list[str], Indices]:
        """The sorted distinct labels of column j, and each row's position among them."""
        cells = self.cells(j)
        if not numerals.is_text(cells) or numerals.parse(cells, self.decimal)[1].all():
            values, codes = np.unique(self.numbers(j), return_inverse=True)
            return [f"{value:.15g}" for value in values], codes
        labels, codes = np.unique(cells, return_inverse=True)
        if missing := [code for code, label in enumerate(labels) if numerals.is_missing(label)]:
            row = int(np.argmax(np.isin(codes, missing)))
            raise InputError(f"{self.place(row, j)}: {numerals.complaint(cells[row], self.decimal)}")
        return labels.tolist(), codes


def placeholders(count: int) -> list[str]:
    """Names for columns that have none, as R gives them."""
    return [f"V{j + 1}" for j in range(count)]
