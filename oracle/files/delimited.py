"""CSV and TSV as people save them. The first lines show the layout, and Arrow reads the table."""

import csv
import gzip
import re
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import compute
from pyarrow import csv as arrow_csv

from oracle.core.errors import InputError
from oracle.files.layout import Layout, clean, find_delimiter, find_layout
from oracle.files.names import counts_from, listing
from oracle.files.numerals import TEXT, Cells, decimal_mark, is_number, is_text
from oracle.files.table import Dialect, Table, placeholders

BLANK = re.compile(r'[\s,;|]*|(""[\t,;|])+""\s*|```\w*\s*')  # Nothing but delimiters, or the fence of pasted text.
WORD = re.compile(r'"[^"]*"|\S+')
BLOCK = 2**28  # Bytes that Arrow parses at once. Each block costs a little for every column.


@dataclass(frozen=True)
class Sheet:
    """The lines of a file that are not blank, with their numbers."""

    source: str
    lines: list[str]
    numbers: list[int]
    delimiter: str
    layout: Layout

    @property
    def notes(self) -> list[str]:
        titles = [f"{title!r:.60}" for title in self.layout.titles]
        return [f"skipped above the table: {listing(titles)}"] if titles else []


def read_delimited(path: Path, dialect: Dialect) -> Table:
    """A table of data, whose first row names its columns."""
    sheet = read_sheet(path, dialect)
    first, names, notes = sheet.layout.first, sheet.layout.names, sheet.notes
    if dialect.header is None and all(map(is_number, first.filled)) and not counts_from(first.filled, 0):
        raise InputError(
            f"{path}, line {first.number}: the header holds only numbers ({listing(names)}). If the file has no "
            f"header, add --no-header and call its columns V1 to V{len(names)}; if those are names, add --header"
        )
    headless = dialect.header is False
    start = first.start if headless else first.stop
    raw = read_columns(sheet, start)
    columns = [_numbers_or_text(column) for column in raw]
    decimal = decimal_mark(str(path), filter(is_text, columns), dialect.decimal)
    if decimal == ",":
        notes.append("read with a decimal comma")
        columns = [as_text(text) if _has_point(text) else cells for cells, text in zip(columns, raw, strict=True)]
    one_line_each = len(columns[0]) == len(sheet.lines) - start
    lines = np.array(sheet.numbers[start:]) if one_line_each else None
    if headless:
        names = placeholders(len(names))
    return Table(str(path), names, columns, notes, lines, decimal)


def read_sheet(path: Path, dialect: Dialect) -> Sheet:
    numbered = {number: line for number, line in enumerate(_read_lines(path, dialect), 1) if not BLANK.fullmatch(line)}
    if not numbered:
        raise InputError(f"{path} is empty")
    numbers, lines = list(numbered), list(numbered.values())
    try:
        if (delimiter := find_delimiter(lines)) is None:
            delimiter, lines = "\t", ["\t".join(WORD.findall(line)) + "\n" for line in lines]
        return Sheet(str(path), lines, numbers, delimiter, find_layout(str(path), lines, numbers, delimiter))
    except csv.Error as error:
        raise InputError(f"{path} is not a table ({error}): is a quotation mark left open?") from None


def read_columns(sheet: Sheet, start: int) -> list[Any]:
    """The rows from sheet.lines[start] on, as Arrow columns of text."""
    ragged = []

    def refuse(row: Any) -> str:
        ragged.append(row)
        return "error"

    names = placeholders(len(sheet.layout.names))
    try:
        table = arrow_csv.read_csv(
            pa.py_buffer("".join([*sheet.lines[start:], "\n"]).encode(errors="replace")),
            arrow_csv.ReadOptions(column_names=names, block_size=BLOCK, use_threads=False),
            arrow_csv.ParseOptions(delimiter=sheet.delimiter, newlines_in_values=True, invalid_row_handler=refuse),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid as error:
        if not ragged:
            raise InputError(f"{sheet.source} is not a table: {error}") from None
        row = ragged[0]
        raise InputError(
            f"{sheet.source}, line {sheet.numbers[start + row.number - 1]}: the table has {len(names)} columns, "
            f"but this line has {row.actual_columns}: {row.text.expandtabs(1)!r:.80}"
        ) from None
    if table.num_rows and (last := table.columns[-1][-1].as_py()).endswith("\n"):
        raise InputError(f"{sheet.source}, row {table.num_rows}: a quotation mark is left open: {last!r:.60}")
    return list(table.columns)


def as_text(column: Any) -> Cells:
    return np.array([clean(cell) for cell in column.to_pylist()], TEXT)


def _read_lines(path: Path, dialect: Dialect) -> list[str]:
    opener: Any = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding=dialect.encoding) as file:
            return list(file)
    except LookupError:
        raise InputError(f"--encoding: {dialect.encoding!r} is not a text encoding") from None
    except UnicodeError as error:
        raise InputError(
            f"{path} is not {dialect.encoding.removesuffix('-sig')} text ({error}). "
            "Save it as UTF-8, or name its encoding, as in --encoding cp1252 or --encoding utf-16"
        ) from None
    except (EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is not a whole gzip file: {error}") from None


def _numbers_or_text(column: Any) -> Cells:
    """Arrow's cast rounds correctly, and unlike its `to_numpy`, DLPack does not load pandas."""
    try:
        return np.from_dlpack(compute.ascii_trim_whitespace(column).cast(pa.float64()).combine_chunks())
    except pa.ArrowInvalid:
        return as_text(column)


def _has_point(column: Any) -> bool:
    return bool(compute.any(compute.match_substring(column, ".")).as_py())
