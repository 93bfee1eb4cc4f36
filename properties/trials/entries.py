"""The trials of a solver's optional entry points: its lambda_max, grid, path, predictions and iterates."""

import math
from collections.abc import Sequence
from itertools import combinations, pairwise
from typing import Any

import numpy as np

from oracle import fast, judge
from oracle.core.arithmetic import Array
from oracle.core.errors import InputError, NotConverged
from oracle.core.families.base import SingleLoss
from oracle.core.problem import Problem
from oracle.diagnosis.cause import NOT_FINITE
from oracle.properties.laws import Inapplicable
from oracle.properties.trials.examination import Examination, as_json, is_finite
from oracle.properties.trials.fits import finite_lambda_max, in_form, judge_path, lambdas_for
from oracle.solvers.contract import Entry, Request, Unsupported

ROUNDING = 1e-13  # Relative error allowed for our own sums in double precision.
BLUNTEST = 0.1  # A lambda_max that the tolerance fixes no better than this is not worth comparing.

# The kind of check that tries each entry point.
KINDS: dict[Entry, str] = {
    "lambda_max": "lambda-max",
    "grid": "grid",
    "path": "path",
    "predict": "predict",
    "iterates": "descent",
}

# What the top of a grid tends to leave out.
_OMISSIONS: dict[str, dict[str, Any]] = {
    "the weights": {"weights": None},
    "the offset": {"offset": None},
    "the bounds": {"lower": None, "upper": None},
    "the penalty factors": {"penalty_factor": None},
    "standardisation": {"standardize": False},
    "the intercept": {"intercept": False},
    "alpha": {"alpha": 1.0},
}


def lambda_max(exam: Examination, problem: Problem, form: str = "plain") -> None:
    request = Request(problem, "lambda_max", form)
    exam.require(request)
    top, slack = _threshold(problem, exam.tol)
    _compare_top(exam, problem, exam.ask(request), top, slack, "lambda_max")


def grid(exam: Examination, problem: Problem, form: str = "plain") -> None:
    request = Request(problem, "grid", form)
    exam.require(request)
    top, slack = _threshold(problem, exam.tol)
    lambdas = exam.ask(request)
    if len(lambdas) and np.isfinite(lambdas).all() and lambdas[-1] >= 0 and (np.diff(lambdas) < 0).all():
        _compare_top(exam, problem, float(lambdas[0]), top, slack, "the first lambda of the grid")
    else:
        shown = np.array2string(lambdas, precision=4, threshold=6)
        message = f"the grid is {shown}, but must fall from lambda_max = {top:.8g} and stay finite and not negative"
        _report_value(exam, "malformed grid", message, [], lambdas.tolist(), top)


def path(exam: Examination, problem: Problem, multiples: Sequence[float], form: str = "plain") -> None:
    lambdas = lambdas_for(problem, multiples)
    answers = exam.ask(Request(problem, "path", form, extra={"lambdas": lambdas}))
    if len(answers) != len(lambdas):
        admitted = any(answer.converged is False for answer in answers)
        message = f"the path has {len(answers)} answers for {len(lambdas)} lambdas"
        exam.remark("unconverged" if admitted else "fail", "path of the wrong length", message)
    elif not judge_path(exam, problem, lambdas, answers, "wrong on a path"):
        _fit_is_wrong(exam, problem, form)


def predict(exam: Examination, problem: Problem, form: str = "plain") -> None:
    given = exam.ask(Request(problem, "predict", form))
    optimum = fast.solve(problem)
    eta = problem.linear_predictor(optimum.coef, optimum.intercept)
    expected = _means(problem, eta)
    if _divergence(problem, given, expected, eta) <= 2 * exam.tol or _fit_is_wrong(exam, problem, form):
        return
    errors = np.nan_to_num(np.abs(given - expected), nan=np.inf).reshape(problem.n, -1).max(axis=1)
    row = int(np.argmax(np.where(problem.weights > 0, errors, -1.0)))
    message = f"the predicted mean of row {row} is {given[row]}, but at the optimum it is {expected[row]}"
    slips = {"are the linear predictor": eta, "leave out the offset": _means(problem, eta - problem.offset)}
    close = [name for name, slip in slips.items() if np.abs(given - slip).max() < errors[row] / 100]
    cause = f"predictions {close[0]}" if close else "wrong predictions"
    notes = [f"likely cause: the {cause}"] if close else []
    _report_value(exam, cause, message, notes, given.tolist(), expected.tolist())


def descent(exam: Examination, problem: Problem) -> None:
    """No step may raise the objective, from the first iterate that is within the bounds."""
    iterates = exam.ask(Request(problem, "iterates"))
    if not iterates:
        exam.remark("fail", "no iterates", "iterates returned nothing")
        return
    scale = judge.null_scale(problem)
    values = [problem.objective(answer.coef, answer.intercept) for answer in iterates]
    for step, (before, after) in enumerate(pairwise(values), start=1):
        earlier = iterates[step - 1].coef.T
        outside = np.any((earlier < problem.box[0]) | (earlier > problem.box[1]))
        if not outside and not after <= before + exam.tol * scale + ROUNDING * abs(before):
            message = f"step {step} of {len(values) - 1} raised the objective from {before:.12g} to {after:.12g}"
            exam.remark("fail", "objective rises", message, given=as_json(iterates[step]))
            return
    if not is_finite(iterates[-1]):  # A lone iterate has no step to show this.
        exam.remark("fail", NOT_FINITE.name, "the last iterate holds NaN or infinity", given=as_json(iterates[-1]))


def _fit_is_wrong(exam: Examination, problem: Problem, form: str) -> bool:
    """If it is, that goes on the record, and explains whatever else is wrong."""
    if exam.capabilities.refusal(Request(problem, form=form)):
        return False
    try:
        return not in_form(exam, problem, form)
    except Unsupported:  # A fit that was declined explains nothing.
        return False


def _report_value(exam: Examination, cause: str, message: str, notes: list[str], given: Any, expected: Any) -> None:
    evidence = {"given": {"value": given}, "expected": {"value": expected}, "diagnosis": notes}
    exam.remark("fail", cause, "\n  ".join([message, *notes]), **evidence)


def _means(problem: Problem, eta: Array) -> Array:
    with np.errstate(over="ignore"):
        return problem.sample.family.mean(eta.T).T


def _threshold(problem: Problem, tol: float) -> tuple[float, float]:
    """lambda_max, and the relative error in it that is no worse than an excess of `tol`.

    Below lambda_max the null model's excess grows with the square of the distance. Halfway down gives the rate.
    """
    top, null = finite_lambda_max(problem), fast.null_fit(problem)
    halfway = judge.check(problem.replace(lam=top / 2), null.coef, null.intercept, tol).excess[0]
    if halfway * BLUNTEST**2 <= tol:
        raise Inapplicable("the columns say so little about y that the tolerance does not fix lambda_max")
    return top, math.sqrt(tol / halfway)


def _compare_top(exam: Examination, problem: Problem, given: float, top: float, slack: float, name: str) -> None:
    if abs(given - top) <= slack * top:
        return
    message = f"{name} is {given:.8g}, but the smallest lambda with every penalised coefficient at zero is {top:.8g}"
    cause, notes = "wrong lambda_max", []
    if omitted := _omitted(problem, given, slack):
        cause = f"lambda_max ignores {omitted}"
        notes = [f"likely cause: it is the lambda_max of the problem without {omitted}"]
    _report_value(exam, cause, message, notes, given, top)


def _omitted(problem: Problem, given: float, slack: float) -> str | None:
    """One or two options without which `given` would be lambda_max."""
    for names in (*combinations(_OMISSIONS, 1), *combinations(_OMISSIONS, 2)):
        changes = {option: value for name in names for option, value in _OMISSIONS[name].items()}
        try:
            if math.isclose(fast.lambda_max(problem.replace(**changes)), given, rel_tol=slack):
                return " and ".join(names)
        except (InputError, NotConverged):
            continue
    return None


def _divergence(problem: Problem, given: Array, expected: Array, eta: Array) -> float:
    """How far the loss at the given means lies above its tangent at the optimum, in units of S.

    By convexity this is at most the excess of any answer that has those means. It is NaN if they are not means at all.
    """
    sample, rows = problem.sample, problem.weights > 0
    given, expected, eta = given[rows].T, expected[rows].T, eta[rows].T
    with np.errstate(all="ignore"):
        if issubclass(sample.family, SingleLoss):
            implied = sample.family.link(given)
        else:
            implied = given if sample.family.quadratic else np.log(given)
        if not np.allclose(sample.family.mean(implied), given, rtol=1e-6, atol=0):
            return math.nan
        saturated = np.isinf(implied) & np.isclose(given, expected, rtol=0, atol=ROUNDING)  # Rounded to 0 or 1.
        implied = np.where(saturated, eta, implied)
        best = sample.loss.expand(eta)
        rise = sample.loss.expand(implied).value - best.value - np.sum(best.gradient * (implied - eta))
    return float(rise - ROUNDING * abs(best.value)) / judge.null_scale(problem)
