"""Judge the fits that were read from files, and work out why those that fail do."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from oracle import diagnosis, fast, judge
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.diagnosis.point import best_intercept
from oracle.files.coefficients import Fit
from oracle.files.model import Model
from oracle.files.rounding import aligned_intercept, rounded_from_optimal
from oracle.files.terms import stacked

DISTINCT_CONVENTIONS = (None, "glmnet", "sklearn", "sklearn-liblinear", "statsmodels")
FAR_BETTER, LOOSE = 1e3, 1e-4  # A failure under another convention is mentioned if it is this much smaller, and small.


@dataclass(frozen=True, eq=False)
class Ruling:
    """`terms` is the fit as judged, with an intercept supplied if it had none. `optimum` has the same layout.

    `rounding` names the rounding that explains a failure, if one does. `elsewhere` is another convention (None for
    the textbook problem) under which the same settings suit the answer far better, with the verdict there.
    """

    fit: Fit
    lam: float
    problem: Problem
    terms: Array
    verdict: judge.Verdict
    objective: float
    optimum: Array
    best: Solution
    rounding: str | None = None
    causes: list[diagnosis.Cause] = field(default_factory=list)
    elsewhere: tuple[str | None, judge.Verdict] | None = None

    @property
    def allowed(self) -> bool:
        """Whether the answer is finite and within the bounds."""
        return self.verdict.excess[0] < np.inf

    @cached_property
    def rank(self) -> tuple[bool, float]:
        """Sorts the best answer first. One that is out of bounds comes last, whatever its objective."""
        return not self.allowed, np.nan_to_num(self.objective, nan=np.inf)

    @property
    def distance(self) -> Array:
        return np.asarray(np.nan_to_num(np.abs(self.terms - self.optimum), nan=np.inf, posinf=np.inf))


def judge_fits(model: Model, fits: list[tuple[Fit, float]], tol: float) -> list[Ruling]:
    """Rule on one file's fits. Along a path, only the worst failure is diagnosed."""
    rulings: list[Ruling] = []
    for fit, lam in fits:
        rulings.append(_rule(model, fit, lam, tol, rulings[-1].best if rulings else None))
    failures = [ruling for ruling in rulings if ruling.verdict.status == "fail" and not ruling.rounding]
    if len({ruling.lam for ruling in rulings}) > 1:
        failures = sorted(failures, key=lambda ruling: ruling.verdict.excess[0])[-1:]
    return [_diagnosed(model, ruling) if ruling in failures else ruling for ruling in rulings]


def _rule(model: Model, fit: Fit, lam: float, tol: float, near: Solution | None) -> Ruling:
    problem, supplied = model.at(lam), not fit.has_intercept
    terms = _with_best_intercept(problem, fit.terms) if supplied else fit.terms
    answer = model.answer(terms)
    verdict = judge.check(problem, *answer, tol)
    best = fast.descend(problem, None if near is None else (near.coef, near.intercept))
    optimum = model.terms(best.coef, aligned_intercept(problem, best, answer[1]))
    ruling = Ruling(fit, lam, problem, terms, verdict, problem.objective(*answer), optimum, best)
    if verdict.status == "fail" and fit.precision and np.isfinite(terms).all():
        judged = stacked(*answer)
        for way, radius in fit.precision.radii(judged).items():
            if rounded_from_optimal(problem, judged, radius, best, tol, free_intercept=supplied):
                return replace(ruling, rounding=way)
    return ruling


def _with_best_intercept(problem: Problem, terms: Array) -> Array:
    """Where no intercept is best, the terms stay as they are, and the judge says why."""
    intercept = best_intercept(problem, terms[1:]) if problem.intercept else None
    return terms if intercept is None else stacked(terms[1:], intercept)


def _diagnosed(model: Model, ruling: Ruling) -> Ruling:
    """Before the solver is blamed, try the other ways to read a file that left something unsaid."""
    for name, problem, terms, words in _other_readings(ruling):
        if _passes(problem, terms, ruling.verdict.tol):
            return replace(ruling, causes=[diagnosis.Cause(name, None, f"The answer is optimal if {words}.")])
    causes = diagnosis.causes(ruling.problem, *model.answer(ruling.terms), ruling.verdict)
    return replace(ruling, causes=causes, elsewhere=_better_convention(model, ruling))


def _other_readings(ruling: Ruling) -> Iterator[tuple[str, Problem, Array, str]]:
    problem, fit = ruling.problem, ruling.fit
    if problem.intercept and not fit.has_intercept:
        words = "the model has no intercept: add --no-intercept"
        yield "no-intercept", problem.replace(intercept=False), fit.terms, words
    if not (fit.has_intercept and fit.by_position and len(fit.terms) == problem.p + 1):
        return
    rolled = np.roll(fit.terms, 1, axis=0)
    yield "intercept-last", problem, rolled, "its last number is the intercept: add --intercept-last"
    if problem.sample.design.sparse:  # svmlight does not record a first or last column that is all zeros.
        for terms, end, options in ((rolled, "last", "--features"), (fit.terms, "first", "--index-base 0 --features")):
            if not terms[0].any():
                words = f"it has no intercept and the data's {end} column is empty: add {options} {problem.p + 1}"
                yield "empty-column", problem, _with_best_intercept(problem, terms), words


def _better_convention(model: Model, ruling: Ruling) -> tuple[str | None, judge.Verdict] | None:
    enough = min(ruling.verdict.excess[0] / FAR_BETTER, LOOSE)
    for name in DISTINCT_CONVENTIONS:
        other = replace(model, convention=name)
        try:
            if name == model.convention or _same_penalty(problem := other.at(ruling.lam), ruling.problem):
                continue
            verdict = judge.check(problem, *other.answer(ruling.terms), ruling.verdict.tol)
        except InputError:  # That library cannot take these settings.
            continue
        if verdict or (verdict.status == "fail" and verdict.excess[0] < enough):
            return name, verdict
    return None


def _same_penalty(one: Problem, other: Problem) -> bool:
    return np.array_equal(one.l1, other.l1) and np.array_equal(one.l2, other.l2)


def _passes(problem: Problem, terms: Array, tol: float) -> bool:
    try:
        return bool(judge.check(problem, terms[1:], terms[0], tol))
    except InputError:
        return False
