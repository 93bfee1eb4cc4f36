"""Give each column of a table its role. No column is dropped, or made a predictor, without a word."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from oracle.core.arithmetic import Matrix
from oracle.core.errors import InputError
from oracle.files import numerals
from oracle.files.names import Names, listing
from oracle.files.response import read_response
from oracle.files.table import TRUTHS, Table

UNNAMED = re.compile(r"|Unnamed: \d+|\.\.\.\d+")  # As R, pandas and readr leave the heading of row names.
IDENTIFIER = re.compile(r"(?i:(.*[\W_])?(id|idx|index)|row[\W_]?(names?|no|num|number)?|obs|#)|.*[a-z](ID|Id)")
ROLE_NAMES = re.compile(r"(sample[\W_]?)?weights|sample[\W_]?weight|wts?|w|offset|strat(a|um)|fold[\W_]?(id)?")
SUMMARY = re.compile(r"(grand |sub)?totals?:?|sum:?|mean:?|average:?", re.IGNORECASE)
FEWEST_SUMMED = 3  # Rows. Among fewer, one is too easily the sum of the others by chance.


@dataclass(frozen=True)
class Roles:
    """Columns by name. Those with no role are the predictors, unless `predictors` lists them."""

    response: Sequence[str] = ()
    weights: Sequence[str] = ()
    offset: Sequence[str] = ()
    strata: Sequence[str] = ()
    ignore: Sequence[str] = ()
    keep: Sequence[str] = ()
    predictors: Sequence[str] = ()
    positive: str | None = None


@dataclass(frozen=True, eq=False)
class Data:
    """`arrays` holds weights, offset and strata. `columns` says where they, X and y are in the table.

    `outputs` names the K classes or responses of a family that has several.
    """

    table: Table
    X: Matrix
    y: Any
    arrays: dict[str, Any]
    columns: dict[str, list[int]]
    outputs: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def names(self, role: str) -> list[str]:
        return [self.table.names[j] for j in self.columns[role]]

    @cached_property
    def predictors(self) -> Names:
        return Names(self.names("X"), "the predictors")

    def locate(self, message: str) -> str:
        """An error about an array, such as 'y[3] is -1.0, but...', in the file's own rows and names."""
        if not (match := re.match(r"(\w+)\[(\d+)(?:, (\d+))?\]", message)):
            return message
        role, i, rest = match[1], int(match[2]), message[match.end() :]
        if role in self.columns:
            return self.table.place(i, self.columns[role][int(match[3] or 0)]) + rest
        if role in ("lower", "upper", "penalty_factor"):
            return f"--{role.replace('_', '-')} for {self.names('X')[i]!r}{rest}"
        return message


def select(table: Table, roles: Roles, family: str) -> Data:
    if not table.n:
        raise InputError(f"{table.source} has no rows of data")
    if repeated := [name for name, count in Counter(table.names).items() if name and count > 1]:
        raise InputError(f"{table.source} has more than one column called {repeated[0]!r}: rename or delete one")
    columns = _named_columns(table, roles)
    notes = list(table.notes)
    if not columns["X"]:
        columns["X"] = _other_columns(table, columns, table.find(roles.keep, "--keep"), notes)
    taken = {j for role, which in columns.items() if role != "ignore" for j in which}
    if unused := [name for j, name in enumerate(table.names) if j not in taken and not UNNAMED.fullmatch(name)]:
        notes.append(f"not used: {listing(unused)}")
    _refuse_summary_row(table)
    X = table.matrix(columns["X"], advice=". Code that column as numbers, or leave it out with --ignore")
    y, outputs = read_response(table, columns["y"], family, roles.positive, notes)
    arrays: dict[str, Any] = {role: table.values(columns[role]) for role in ("weights", "offset") if columns[role]}
    if columns["strata"]:
        codes = np.array([table.levels(j)[1] for j in columns["strata"]])
        arrays["strata"] = np.unique(codes, axis=1, return_inverse=True)[1].ravel()
    data = Data(table, X, y, arrays, columns, outputs, notes)
    return replace(data, notes=notes + _doubts(data))


def _named_columns(table: Table, roles: Roles) -> dict[str, list[int]]:
    if not roles.response and not (table.groups.get("y") or table.index.matches("y")):
        raise InputError(f"name the response with --response: the columns of {table.source} are {listing(table.names)}")
    options = {"y": "response", "X": "predictors"} | {role: role for role in ("weights", "offset", "strata", "ignore")}
    roles = replace(roles, response=roles.response or ["y"])
    columns = {role: table.find(getattr(roles, option), f"--{option}") for role, option in options.items()}
    owners: dict[int, str] = {}
    for role, which in columns.items():
        for j in which:
            if j in owners:
                raise InputError(f"{table.names[j]!r} is named by --{owners[j]} and again by --{options[role]}")
            owners[j] = options[role]
    if len(columns["weights"]) > 1:
        raise InputError(f"--weights takes one column, but names {len(columns['weights'])}")
    return columns


def _other_columns(table: Table, columns: dict[str, list[int]], kept: list[int], notes: list[str]) -> list[int]:
    """The columns with no role, less row names and empty space."""
    taken = {j for which in columns.values() for j in which}
    if table.block is not None:
        others = [j for j in range(len(table.columns), len(table.names)) if j not in taken]
    else:
        free = [j for j in range(len(table.names)) if j not in taken]
        others = [j for j in free if j in kept or _is_predictor(table, j, notes)]
    if not others:
        raise InputError(f"{table.source} has no column left to be a predictor: its columns are {listing(table.names)}")
    return others


def _is_predictor(table: Table, j: int, notes: list[str]) -> bool:
    name, cells = table.names[j], table.cells(j)
    if UNNAMED.fullmatch(name):
        if numerals.is_text(cells) and not any(cells):
            notes.append(f"skipped column {j + 1}, which has no name and no values")
        elif all(map(UNNAMED.fullmatch, table.names[:j])) and _could_label_rows(table, j):
            notes.append(f"column {j + 1} has no name of its own and is taken for row names")
        else:
            raise InputError(f"{table.source}: column {j + 1} holds values but has no name. Name it, or delete it")
        return False
    if IDENTIFIER.fullmatch(name) and _could_label_rows(table, j) and len(np.unique(cells)) == table.n:
        raise InputError(
            f"{table.source}: the column {name!r} looks like a row identifier. "
            f"Leave it out with --ignore {name!r}, or make it a predictor with --keep {name!r}"
        )
    return True


def _could_label_rows(table: Table, j: int) -> bool:
    values, readable = numerals.parse(table.cells(j), table.decimal)
    return not readable.all() or bool((values == np.round(values)).all())


def _refuse_summary_row(table: Table) -> None:
    """A label such as 'Total' in the last row only, even in a column that is not used."""
    for j, cells in enumerate(table.columns):
        if numerals.is_text(cells) and SUMMARY.fullmatch(cells[-1]) and np.sum(cells == cells[-1]) == 1:
            raise InputError(f"{table.place(table.n - 1, j)}: {cells[-1]!r} marks a summary, not data. Delete that row")


def _doubts(data: Data) -> list[str]:
    """What is used as given, but may not be what the user meant."""
    X, n = data.X, data.table.n
    if data.table.block is not None:
        return []
    names, notes = data.names("X"), []
    if truths := [data.table.names[j] for j in data.columns["X"] if _holds_truths(data.table.cells(j))]:
        notes.append(f"in {listing(truths)}, true is 1 and false is 0")
    if roles := [name for name in names if ROLE_NAMES.fullmatch(name.casefold())]:
        notes.append(f"used as predictors, whatever their names suggest: {listing(roles)}")
    if n > FEWEST_SUMMED:
        counting = np.isin(X[0], (0, 1)) & (X[-1] - X[0] == n - 1)
        for j in np.flatnonzero(counting):
            if (np.diff(X[:, j]) == 1).all():
                notes.append(f"the predictor {names[j]} counts the rows: if it only labels them, use --ignore")
        if X[-1].any() and np.allclose(X[:-1].sum(axis=0), X[-1], rtol=1e-6, atol=0):
            notes.append("the last row is the sum of the others: if it holds totals, delete it")
    return notes


def _holds_truths(cells: numerals.Cells) -> bool:
    return bool(cells.dtype == bool or (numerals.is_text(cells) and cells[0].casefold() in TRUTHS))
