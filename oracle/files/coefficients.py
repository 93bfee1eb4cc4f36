"""Read and write files of coefficients: one fit or a whole path, with terms down the rows or along them."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.design import is_sparse
from oracle.core.errors import InputError
from oracle.files import terms
from oracle.files.data import Data
from oracle.files.grid import Grid, read_grid
from oracle.files.names import Names, counts_from, listing
from oracle.files.numerals import is_number
from oracle.files.rounding import Precision
from oracle.files.table import Dialect

LAMBDA_HEADING = re.compile(r"(?:^|[\s.])(?:s|lam|lambda) ?= ?([\d.]+(?:e[+-]?\d+)?)$", re.IGNORECASE)
STEP_SUFFIX = re.compile(r"[\s.](s\d+|s[.=][\d.e+-]+|lambda[.=].*)$")  # After a class's name, in a path.


@dataclass(frozen=True)
class Reading:
    """What a user may say about a file of coefficients."""

    dialect: Dialect
    column: str | None = None
    intercept_last: bool = False
    omitted_zero: bool = False


@dataclass(frozen=True, eq=False)
class Fit:
    """`terms` is the intercept, or 0 if the file has none, and then the coefficients: (1 + p,) or (1 + p, K)."""

    source: str
    heading: str
    terms: Array
    has_intercept: bool
    by_position: bool
    lam: float | None
    precision: Precision | None


def read_fits(path: Path, data: Data, reading: Reading) -> tuple[list[Fit], list[str]]:
    """The fits in a file, and notes on how it was read."""
    predictors, outputs = data.predictors, Names(data.outputs, "the classes or responses")
    grid = _terms_down(str(path), read_grid(path, reading.dialect, predictors), predictors, outputs)
    grid, lambdas = _take_lambdas(grid, predictors)
    found = _match_terms(str(path), grid, data, reading)
    headings = grid.columns or [f"column {j + 1}" for j in range(grid.numerals.shape[1])]
    chosen = list(range(len(headings)))
    if reading.column is not None and len(headings) > 1:
        chosen = [Names(headings, f"the fits in {path}").find(reading.column, "--column")]
    notes = [f"matched {found.how}", *grid.notes]
    groups = _group_outputs(str(path), headings, chosen, outputs, notes) if data.outputs else chosen
    values = np.zeros((1 + len(predictors.names), len(headings)))
    values[found.places] = grid.values
    written, has_intercept = grid.numerals[:, chosen], 0 in found.places
    precision = Precision.of_fits(written[found.places == 0], written[found.places > 0])
    positional = found.how != terms.BY_NAME
    fits = []
    for group in groups:
        j = int(np.ravel(group)[0])
        heading = headings[j] if len(groups) > 1 else ""
        fits.append(Fit(str(path), heading, values[:, group], has_intercept, positional, lambdas[j], precision))
    return fits, notes


def _match_terms(source: str, grid: Grid, data: Data, reading: Reading) -> terms.Terms:
    options = {"intercept_last": reading.intercept_last, "omitted_zero": reading.omitted_zero}
    try:
        return terms.match_terms(source, grid.rows, len(grid.numerals), data.predictors, **options)
    except InputError as error:
        if not is_sparse(data.X):
            raise
        raise InputError(
            f"{error}. If the data's first or last columns are empty, see --index-base and --features"
        ) from None


class _Evidence(NamedTuple):
    """The signs that a grid has one term to a row, the weightiest first."""

    own_names: bool  # Some row has a predictor's name.
    plausible: bool  # It has the right shape, or a row such as (Intercept) that cannot be a numbered fit.
    named_rows: int
    classes_above: bool


def _terms_down(source: str, grid: Grid, predictors: Names, outputs: Names) -> Grid:
    """The grid with one term to a row. Names decide, or else only one way round has the right shape."""
    p, K = len(predictors.names), len(outputs.names) or 1

    def evidence(way: Grid) -> _Evidence:
        rows, columns = way.rows or [], way.columns or []
        named = [label for label in rows if terms.is_term(label, predictors) or terms.is_lambda(label, predictors)]
        has_shape = len(way.numerals) in (p, p + 1) and way.numerals.shape[1] % K == 0
        return _Evidence(
            own_names=any(predictors.matches(label) for label in rows if not label.isdigit()),
            plausible=has_shape or any(not re.search(r"\d", name) for name in named),
            named_rows=len(named),
            classes_above=bool(columns) and not counts_from(columns, 0) and all(map(outputs.matches, columns)),
        )

    down, along = evidence(grid), evidence(grid.transposed())
    if down == along and down.plausible and grid.numerals.size > 1:
        rows, columns = grid.numerals.shape
        raise InputError(
            f"{source} has {rows} rows and {columns} columns, so the {p} predictors could run either way: name them"
        )
    is_row = not (down.plausible or along.plausible) and len(grid.numerals) == 1
    return grid.transposed() if along > down or (along == down and is_row) else grid


def _take_lambdas(grid: Grid, predictors: Names) -> tuple[Grid, list[float | None]]:
    """Each column's lambda, from a row of that name or from its heading, and the grid without such a row."""
    for i, label in enumerate(grid.rows or []):
        if terms.is_lambda(label, predictors):
            return grid.without_row(i), grid.values[i].tolist()
    headings = grid.columns or [""] * grid.numerals.shape[1]
    if all(is_number(heading) and "," not in heading for heading in headings) and not all(map(str.isdigit, headings)):
        return grid, [float(heading) for heading in headings]
    matches = [LAMBDA_HEADING.search(heading) for heading in headings]
    return grid, [float(match[1]) if match and is_number(match[1]) else None for match in matches]


def _group_outputs(
    source: str, headings: list[str], chosen: list[int], outputs: Names, notes: list[str]
) -> list[list[int]]:
    """For each fit, its columns in the order of the classes or responses."""
    K = len(outputs.names)
    if len(chosen) % K:
        raise InputError(
            f"{source} has {len(chosen)} sets of coefficients, but a fit needs one for each of {listing(outputs.names)}"
        )
    named = [outputs.matches(heading) or outputs.matches(STEP_SUFFIX.sub("", heading)) for heading in headings]
    by_output = [[j for j in chosen if named[j] == [k]] for k in range(K)]
    if all(len(columns) * K == len(chosen) for columns in by_output):
        return [list(group) for group in zip(*by_output, strict=True)]
    notes.append(f"taken to be in the order {listing(outputs.names)}")
    runs = [chosen[start : start + K] for start in range(0, len(chosen), K)]
    if all(len({headings[j] for j in run}) == 1 for run in runs):
        return runs
    return [chosen[step :: len(runs)] for step in range(len(runs))]  # R binds one class's whole path after another's.


def as_csv(data: Data, lambdas: Sequence[float], fits: Sequence[Array], has_intercept: bool) -> str:
    """One row for each term and one column for each lambda, in a form that `read_fits`, R and pandas all read."""
    outputs = [f"{name} " for name in data.outputs] or [""]
    rows = zip([terms.INTERCEPT, *data.names("X")], np.column_stack(fits).tolist(), strict=True)
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC)
    writer.writerow(["term", *(f"{output}lambda={float(lam)!r}" for lam in lambdas for output in outputs)])
    writer.writerows([name, *values] for i, (name, values) in enumerate(rows) if i or has_intercept)
    return text.getvalue()
