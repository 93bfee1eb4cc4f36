"""Judge the fits that were read from files, and work out why those that fail do."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from oracle import diagnosis, fast, judge
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.core.solution import Solution
from oracle.files.coefficients import Fit
from oracle.files.model import Model
from oracle.files.rounding import aligned_intercept, rounded_from_optimal

SAME_LAMBDA = 1e-5  # Relative. A heading may give lambda to six digits only.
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

    @cached_property
    def rank(self) -> tuple[bool, float]:
        """Sorts the best answer first. One that is out of bounds comes last, whatever its objective."""
        return self.verdict.excess[0] == np.inf, np.nan_to_num(self.objective, nan=np.inf)

    @property
    def distance(self) -> Array:
        return np.asarray(np.nan_to_num(np.abs(self.terms - self.optimum), nan=np.inf, posinf=np.inf))


@dataclass(frozen=True)
class Submission:
    """One file's fits, each with its lambda, and notes on what was assumed."""

    source: str
    fits: list[tuple[Fit, float]]
    notes: list[str]


def submit(
    fits: list[Fit], notes: list[str], model: Model, lambdas: list[float] | None, intercepts: list[float] | None
) -> Submission:
    notes = list(notes)
    complete = _with_lambdas(_with_intercept(fits, intercepts, model, notes), lambdas, model, notes)
    return Submission(fits[0].source, complete, notes)


def _with_lambdas(
    fits: list[Fit], stated: list[float] | None, model: Model, notes: list[str]
) -> list[tuple[Fit, float]]:
    """Pair one file's fits with the lambdas that the user states, or else with those in the file."""
    source, own = fits[0].source, [fit.lam for fit in fits if fit.lam is not None]
    labelled = len(own) == len(fits)
    if stated is None and labelled:
        notes.append("lambda is read from the file")
        return list(zip(fits, own, strict=True))
    if stated is None and model.convention == "glmnet" and 1 < len(fits) <= 100 and fits[0].heading.endswith("s0"):
        notes.append("the lambdas are taken to be glmnet's default sequence (else use --lam)")
        return list(zip(fits, model.grid(100, None), strict=False))
    if stated is None:
        raise InputError(f"{source} does not say which lambda {'each fit' if fits[1:] else 'it'} is for: give --lam")
    if len(stated) == len(fits):
        if labelled and not np.allclose(own, stated, rtol=SAME_LAMBDA, atol=0):
            notes.append("the file names a different lambda, but --lam is used")
        return list(zip(fits, stated, strict=True))
    if not labelled:
        raise InputError(
            f"{source} holds {len(fits)} {'fits' if fits[1:] else 'fit'}, but --lam has {len(stated)} "
            f"{'values' if stated[1:] else 'value'}. Give one lambda for each fit, or choose one fit with --column"
        )
    nearest = [int(np.argmin(np.abs(np.array(own) - lam))) for lam in stated]
    for lam, i in zip(stated, nearest, strict=True):
        if not np.isclose(own[i], lam, rtol=SAME_LAMBDA, atol=0):
            raise InputError(f"{source} has no fit at lambda = {lam:g}: the nearest is at {own[i]!r}")
    notes.append(f"--lam chooses {len(stated)} of the file's {len(fits)} fits")
    return [(fits[i], own[i]) for i in nearest]


def _with_intercept(fits: list[Fit], stated: list[float] | None, model: Model, notes: list[str]) -> list[Fit]:
    """One file's fits, with the intercepts that the user states if the file has none."""
    source, shape = fits[0].source, (len(fits), *fits[0].terms.shape[1:])
    if fits[0].has_intercept or not model.has_intercept:
        if stated is not None:
            notes.append(
                "--intercept-value is not used: " + ("it has its own" if model.has_intercept else "the model has none")
            )
        return fits
    if stated is None:
        if model.penalised_intercept:
            raise InputError(f"{source} has no intercept, which is penalised here: give it with --intercept-value")
        notes.append("it has no intercept, so the best one for its coefficients is used (else use --intercept-value)")
        return fits
    if len(stated) != np.prod(shape):
        raise InputError(f"--intercept-value has {len(stated)} values, but {source} needs {np.prod(shape)}")
    notes.append("the intercept is from --intercept-value")
    return [
        replace(fit, terms=np.concatenate([intercept[None], fit.terms[1:]]), has_intercept=True)
        for fit, intercept in zip(fits, np.reshape(stated, shape), strict=True)
    ]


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
    problem, terms = model.at(lam), fit.terms.copy()
    if supplied := problem.intercept and not fit.has_intercept:
        terms[0] = _best_intercept(problem, terms[1:])
    answer = model.answer(terms)
    verdict = judge.check(problem, *answer, tol)
    best = fast.descend(problem, None if near is None else (near.coef, near.intercept))
    optimum = model.terms(best.coef, aligned_intercept(problem, best, answer[1]))
    ruling = Ruling(fit, lam, problem, terms, verdict, problem.objective(*answer), optimum, best)
    if verdict.status == "fail" and fit.precision and np.isfinite(terms).all():
        stacked = np.concatenate([answer[1][None], answer[0]])
        for way, radius in fit.precision.radii(stacked).items():
            if rounded_from_optimal(problem, stacked, radius, best, tol, free_intercept=supplied):
                return replace(ruling, rounding=way)
    return ruling


def _best_intercept(problem: Problem, coef: Array) -> float | Array:
    """The intercept that is optimal for these coefficients: a fit with them held in the offset."""
    with np.errstate(all="ignore"):
        offset = problem.linear_predictor(coef)
    unbounded = dict.fromkeys(("penalty_factor", "lower", "upper"))
    try:
        held = problem.replace(X=np.zeros((problem.n, 1)), offset=offset, lam=1.0, standardize=False, **unbounded)
        return fast.descend(held).intercept
    except InputError:  # The coefficients are not finite, or no intercept is optimal. The judge reports either.
        return 0.0


def _diagnosed(model: Model, ruling: Ruling) -> Ruling:
    """Before the solver is blamed, try the other way to read a file that left its intercept unclear."""
    problem, fit, tol = ruling.problem, ruling.fit, ruling.verdict.tol
    if (
        problem.intercept
        and not fit.has_intercept
        and _passes(without := problem.replace(intercept=False), fit.terms, tol)
    ):
        words = "The answer is optimal for the model with no intercept. To check that model, add --no-intercept."
        return replace(ruling, causes=[diagnosis.Cause("no-intercept", without, words)])
    if fit.has_intercept and fit.by_position and _passes(problem, np.roll(fit.terms, 1, axis=0), tol):
        words = "The answer is optimal if its last number is the intercept. To read it so, add --intercept-last."
        return replace(ruling, causes=[diagnosis.Cause("intercept-last", None, words)])
    causes = diagnosis.causes(problem, *model.answer(ruling.terms), ruling.verdict)
    return replace(ruling, causes=causes, elsewhere=_better_convention(model, ruling))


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
