"""The verdicts of `enet-oracle check`, as text and as JSON."""

import re
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from oracle import diagnosis, judge
from oracle.cli.data_output import term_name, terms_table, wrapped
from oracle.core import kkt
from oracle.files.judging import Ruling
from oracle.files.model import Model
from oracle.files.submission import Submission
from oracle.writing.text import one_line, table

FAR = 0.01  # Of the largest term: a fit that passes and is this far from the optimum needs a word.
ENTRY = re.compile(r"\b(coef|intercept)\[(\d+)(?:, (\d+))?\]")


def text(model: Model, by_file: list[list[Ruling]], in_full: bool) -> list[str]:
    rulings = [ruling for file in by_file for ruling in file]
    if len({ruling.lam for ruling in rulings}) > 1:
        return [paragraph for file in by_file for paragraph in _path(model, file, in_full)] + _best_paths(by_file)
    ranked = _ranked(rulings)
    paragraphs = [_verdict(model, ruling) for ruling in ranked] + [_beside_optimum(model, ranked, in_full)]
    if len(ranked) > 1:
        paragraphs += [_ranking(ranked), "\n".join(wrapped(line) for line in _differences(model, ranked))]
    return paragraphs


def record(model: Model, submissions: list[Submission], rulings: list[Ruling]) -> dict[str, Any]:
    statuses = {ruling.verdict.status for ruling in rulings}
    rivals = _by_lambda(rulings)
    return {
        "status": next(status for status in ("fail", "undecided", "pass") if status in statuses),
        "tol": rulings[0].verdict.tol,
        "files": [{"file": submission.source, "notes": submission.notes} for submission in submissions],
        "fits": [_fit_record(model, ruling, rivals[ruling.lam].index(ruling) + 1) for ruling in rulings],
        "differences": [line for ranked in rivals.values() for line in _differences(model, ranked)],
    }


def _fit_record(model: Model, ruling: Ruling, rank: int) -> dict[str, Any]:
    causes = [
        {"name": cause.name, "explanation": _named(model, cause.explanation), "confirmed": cause.confirmed}
        for cause in ruling.causes
    ]
    return {
        "file": ruling.fit.source,
        "column": ruling.fit.heading or None,
        "lam": ruling.lam,
        "status": ruling.verdict.status,
        "excess": ruling.verdict.excess,
        "reason": _named(model, ruling.verdict.reason),
        "rank": rank,
        "rounding": ruling.rounding,
        "causes": causes,
        "better_convention": ruling.elsewhere and (ruling.elsewhere[0] or "textbook"),
        "intercept": ruling.terms[0],
        "coef": ruling.terms[1:],
        "objective": ruling.objective,
        "optimum": {"intercept": ruling.optimum[0], "coef": ruling.optimum[1:], "objective": ruling.best.objective},
    }


def _ranked(rulings: list[Ruling]) -> list[Ruling]:
    return sorted(rulings, key=lambda ruling: ruling.rank)


def _by_lambda(rulings: list[Ruling]) -> dict[float, list[Ruling]]:
    """The fits at each lambda, best first."""
    rivals = defaultdict(list)
    for ruling in _ranked(rulings):
        rivals[ruling.lam].append(ruling)
    return rivals


def _label(ruling: Ruling) -> str:
    return one_line(f"{ruling.fit.source} [{ruling.fit.heading}]" if ruling.fit.heading else ruling.fit.source)


def _named(model: Model, sentence: str) -> str:
    """The sentence with the data's own names in place of coef[3] and intercept[1]."""

    def name(match: re.Match[str]) -> str:
        index = [int(number) for number in match.groups()[1:] if number]
        if match[1] == "intercept":
            return one_line(term_name(model, [0, *index]))
        column, *output = index
        is_intercept = column == model.data.X.shape[1]  # A penalised intercept is one more column.
        return one_line(term_name(model, [0 if is_intercept else column + 1, *output]))

    return ENTRY.sub(name, sentence)


def _verdict(model: Model, ruling: Ruling) -> str:
    verdict, lines = ruling.verdict, [ruling.verdict.reason]
    if ruling.rounding:
        lines.append(
            f"Rounding explains it: these numbers are an optimal answer rounded to {ruling.rounding}. "
            "Nothing here shows a fault in the solver. For a verdict on it, save the coefficients in full."
        )
    elif ruling.causes:
        lines += diagnosis.describe(ruling.causes)
        if ruling.allowed:
            lines += [broken.text for broken in kkt.violations(ruling.problem, *model.answer(ruling.terms), most=1)]
        lines += _elsewhere(ruling)
    body = [wrapped(_named(model, line), "  ") for line in lines]
    return "\n".join([f"{verdict.status.upper()}  {_label(ruling)}", *body])


def _elsewhere(ruling: Ruling) -> list[str]:
    if ruling.elsewhere is None:
        return []
    name, verdict = ruling.elsewhere
    how = "without --convention" if name is None else f"with --convention {name}"
    if verdict:
        return [f"It passes {how}."]
    return [f"It nearly passes {how}: the excess falls to about {verdict.excess[0]:.1e}."]


def _beside_optimum(model: Model, rulings: list[Ruling], in_full: bool) -> str:
    first = rulings[0]
    title = "optimum" if first.best.converged else "best found"
    if len(rulings) == 1:
        columns = [("given", first.terms), (title, first.optimum), ("difference", _rough(first.terms - first.optimum))]
    else:
        columns = [*((_label(ruling), ruling.terms) for ruling in rulings), (title, first.optimum)]
    distance = np.max([ruling.distance for ruling in rulings], axis=0)
    lines = terms_table(model, columns, distance, "those that differ most", in_full)
    far = FAR * np.abs(first.optimum).max()
    if far > 0 and any(ruling.verdict and ruling.distance[1:].max() > far for ruling in rulings):
        lines += "\nA fit can pass and still differ this much only if the optimum is not unique, or nearly so."
    return lines


def _rough(values: Any) -> Any:
    """To two digits, which is all that a difference needs."""
    return np.vectorize(lambda value: float(f"{value:.1e}"))(values)


def _excess(ruling: Ruling) -> str:
    low, high = ruling.verdict.excess
    return {"pass": f"<= {high:.1e}", "fail": f">= {low:.1e}"}.get(ruling.verdict.status, f"{low:.0e} to {high:.0e}")


def _why(ruling: Ruling) -> str:
    return "rounding" if ruling.rounding else next((cause.name for cause in ruling.causes), "")


def _ranking(ranked: list[Ruling]) -> str:
    rows = [("rank", "fit", "verdict", "cause", "excess", "objective")]
    for rank, ruling in enumerate(ranked, 1):
        status, objective = ruling.verdict.status, f"{ruling.objective:.12g}"
        rows.append((str(rank), _label(ruling), status, _why(ruling), _excess(ruling), objective))
    return table(rows, left=4)


def _differences(model: Model, ranked: list[Ruling]) -> list[str]:
    """How each fit differs from the best one."""
    return [_difference(model, ranked[0], other) for other in ranked[1:]]


def _difference(model: Model, best: Ruling, other: Ruling) -> str:
    pair = f"{_label(best)} and {_label(other)}"
    if not other.allowed:
        return f"{_label(other)} is not an allowed answer: {_named(model, other.verdict.reason)}."
    gaps = np.abs(best.terms - other.terms)
    if not gaps.any():
        return f"{pair} are the same."
    where = term_name(model, [int(i) for i in np.unravel_index(np.argmax(gaps), gaps.shape)])
    apart = f"{pair} differ by up to {gaps.max():.2g}, at {one_line(where)}."
    if best.verdict and other.verdict:
        return f"{apart} Both are optimal to within the tolerance."
    lead = (other.objective - best.objective) / judge.null_scale(best.problem)
    reasons = [f"{_label(ruling)}: {_why(ruling)}" for ruling in (best, other) if _why(ruling)]
    because = f" The difference comes from {'; '.join(reasons)}." if reasons else ""
    return f"{apart} The first has the lower objective, by {lead:.2g} of the null model's loss.{because}"


def _path(model: Model, rulings: list[Ruling], in_full: bool) -> list[str]:
    rows: list[tuple[str, ...]] = [
        ("verdict", "cause", "lambda", "excess", "non-zero", "in optimum", "largest difference")
    ]
    for ruling in rulings:
        counts = [str(np.count_nonzero(terms[1:])) for terms in (ruling.terms, ruling.optimum)]
        figures = f"{ruling.lam:.6g}", _excess(ruling), *counts, f"{ruling.distance.max():.1e}"
        rows.append((ruling.verdict.status, _why(ruling), *figures))
    tally = Counter(ruling.verdict.status for ruling in rulings)
    summary = f"{one_line(rulings[0].fit.source)}: " + ", ".join(f"{count} {status}" for status, count in tally.items())
    if rounded := sum(bool(ruling.rounding) for ruling in rulings):
        summary += f". Rounding explains {rounded} of the failures"
    paragraphs = [table(rows, left=2), summary + "."]
    if unproved := [ruling for ruling in rulings if not ruling.verdict]:
        worst = max(unproved, key=lambda ruling: (bool(ruling.causes), ruling.verdict.excess[0]))
        heading = f"The worst is at lambda = {worst.lam:.15g}:\n"
        paragraphs += [heading + _verdict(model, worst), _beside_optimum(model, [worst], in_full)]
    return paragraphs


def _best_paths(by_file: list[list[Ruling]]) -> list[str]:
    """Several paths, ranked by their worst point."""
    if len(by_file) == 1:
        return []
    rows = [("rank", "path", "cause", "passes", "worst excess")]
    worst = [max(file, key=lambda ruling: (ruling.verdict.excess[0], ruling.verdict.excess[1])) for file in by_file]
    for rank, i in enumerate(sorted(range(len(worst)), key=lambda i: worst[i].verdict.excess), 1):
        passes = f"{sum(bool(ruling.verdict) for ruling in by_file[i])} of {len(by_file[i])}"
        rows.append((str(rank), worst[i].fit.source, _why(worst[i]), passes, _excess(worst[i])))
    return [table(rows, left=3)]
