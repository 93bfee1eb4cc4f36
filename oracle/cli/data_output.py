"""What check, solve, lambda-max and path print about the data and the problem, as text and as JSON."""

import json
import textwrap
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from oracle import conventions
from oracle.core.arithmetic import Array
from oracle.core.solution import Solution
from oracle.core.storage import write_text
from oracle.files.coefficients import as_csv
from oracle.files.model import Model
from oracle.files.names import listing
from oracle.files.terms import INTERCEPT
from oracle.writing.strict_json import plain
from oracle.writing.text import one_line, plural, printable, table

MOST_ROWS, WIDTH = 40, 110
ROLES = {"y": "response", "X": "predictors", "weights": "weights", "offset": "offset", "strata": "strata"}


def show(*paragraphs: str) -> None:
    print(printable("\n\n".join(filter(None, paragraphs))))


def show_json(model: Model, result: dict[str, Any]) -> None:
    data = model.data
    read = {"file": data.table.source, "rows": data.table.n}
    read |= {word: data.names(role) for role, word in ROLES.items() if role != "X"} | {"notes": data.notes}
    problem = {"family": model.unit.family, "alpha": model.options.get("alpha", 1.0), "convention": model.convention}
    problem |= {"intercept": model.has_intercept, "standardize": model.unit.standardize}
    names = {"predictors": data.names("X"), "outputs": data.outputs}
    print(json.dumps(plain({"data": read, "problem": problem} | names | result), allow_nan=False))


def entry(label: str, text: str, notes: Iterable[str] = ()) -> str:
    """A line of the heading, with its notes below it."""
    return "\n".join([f"{label:<11}{one_line(text, 400)}", *(wrapped(note, " " * 11) for note in notes)])


def wrapped(text: str, indent: str = "") -> str:
    options: dict[str, Any] = {"break_long_words": False, "break_on_hyphens": False}
    return textwrap.fill(one_line(text, 2000), WIDTH, initial_indent=indent, subsequent_indent=indent + "  ", **options)


def heading(model: Model, lambdas: Sequence[float] = ()) -> str:
    """What was read, and which problem it was taken to pose."""
    data, unit = model.data, model.unit
    roles = [f"{word}: {listing(data.names(role))}" for role, word in ROLES.items() if data.columns[role]]
    if unit.family == "multinomial":
        roles.append(f"classes: {listing(data.outputs)}")
    size = f"{data.table.source}: {plural(data.table.n, 'row')}, {plural(data.X.shape[1], 'predictor')}"
    settings = [unit.family, *_lambdas(sorted(set(lambdas))), f"alpha = {model.options.get('alpha', 1):g}"]
    settings += [f"{name} = {value}" for name in ("power", "ties") if (value := getattr(unit, name))]
    settings += ["intercept" if model.has_intercept else "no intercept"]
    settings += ["standardised" if unit.standardize else "not standardised", *["grouped"] * unit.grouped]
    settings += [f"with --{name.replace('_', '-')}" for name, value in model.options.items() if np.ndim(value)]
    library = model.convention
    meaning = [f"as {library} means it: {conventions.convention(library).summary}"] if library else []
    return entry("data", size, roles + data.notes) + "\n" + entry("problem", ", ".join(settings), meaning)


def _lambdas(lambdas: Sequence[float]) -> list[str]:
    if len(lambdas) > 1:
        return [f"{len(lambdas)} lambdas from {lambdas[-1]:.6g} to {lambdas[0]:.6g}"]
    return [f"lambda = {lam:.15g}" for lam in lambdas]


def term_name(model: Model, index: Sequence[int]) -> str:
    """The name of an entry of a fit's terms, in which the intercept comes first."""
    data, (j, *output) = model.data, index
    name = data.table.names[data.columns["X"][j - 1]] if j else INTERCEPT
    return f"{name} [{data.outputs[output[0]]}]" if output else name


def terms_table(model: Model, columns: Sequence[tuple[str, Array]], interest: Array, which: str, in_full: bool) -> str:
    """Fits side by side. Of many terms, only those of most `interest` are shown, and `which` says what that means."""
    first = 0 if model.has_intercept else interest[0].size
    shown = np.arange(first, interest.size)
    footer = ""
    if len(shown) > MOST_ROWS and not in_full:
        ranked = shown[np.argsort(-interest.ravel()[shown], kind="stable")[:MOST_ROWS]]
        ranked = np.sort(ranked[interest.ravel()[ranked] > 0])
        footer, shown = f"\n({len(ranked)} of {len(shown):,} terms, {which}; --all shows the rest)", ranked
    rows = [["", *(title for title, _ in columns)]]
    for index in zip(*np.unravel_index(shown, interest.shape), strict=True):
        rows.append([term_name(model, index), *(f"{values[index] + 0:.8g}" for _, values in columns)])
    return table(rows) + footer


def fit_record(model: Model, lam: float, solution: Solution) -> dict[str, Any]:
    terms = model.terms(solution.coef, solution.intercept)
    return {"lam": lam, "intercept": terms[0], "coef": terms[1:], "objective": solution.objective}


def save_fits(path: Path | None, model: Model, lambdas: Sequence[float], fits: Sequence[Array]) -> str:
    if path is None:
        return ""
    return f"wrote {write_text(path, as_csv(model.data, lambdas, fits, model.has_intercept))}"


def save_plot(
    path: Path | None, model: Model, lambdas: Sequence[float], fits: Sequence[Array], given: Sequence[Array] = ()
) -> str:
    if path is None:
        return ""
    from oracle.reports.plots import path_plot  # Slow to import, and seldom needed.

    names = [term_name(model, index) for index in np.ndindex(fits[0].shape)][fits[0][0].size :]
    picture = path_plot(
        lambdas,
        [terms[1:].ravel() for terms in fits],
        names=names,
        given=[terms[1:].ravel() for terms in given] or None,
        title=f"Coefficient path of {Path(model.data.table.source).name}" + " (rings: as given)" * bool(given),
    )
    return f"wrote {write_text(path, picture)}"
