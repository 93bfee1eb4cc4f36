"""The trials that need only `fit`."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from oracle import fast, judge
from oracle.core.arithmetic import Array
from oracle.core.design import dense
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.properties.laws import Inapplicable, Law
from oracle.properties.records import HARD_TOL
from oracle.properties.trials.examination import WRONG, Examination, Variation
from oracle.solvers.contract import Answer, Request
from oracle.solvers.forms import SPARSE_FORMS

SHOWN_COEFFICIENTS = 10
_DIGITS: Any = {"float_kind": "{:.8g}".format}


def optimal(exam: Examination, problem: Problem) -> None:
    exam.fit(problem)


def witnessed(exam: Examination, problem: Problem, witness: str, coef: Any, intercept: Any) -> None:
    """Optimality, where an independent witness has the answer too. The judge decides, and the witness is quoted."""
    answer = exam.ask(Request(problem))
    same_shape = np.shape(coef) == problem.coef_shape
    variation = None
    if same_shape and judge.check(problem, coef, intercept, exam.tol):  # Not if the problem has since been shrunk.
        variation = Variation(f"{witness} gives {_shown(coef, intercept)}")
    exam.judge(problem, answer, variation)


def obeys(law: Law, exam: Examination, problem: Problem, amount: float = 2.0) -> None:
    """Each answer is judged on its own problem, so two answers within tolerance never break a law."""
    exam.require(Request(problem))
    try:
        twin = law(problem, amount)
    except InputError as error:
        raise Inapplicable(f"the changed problem is not valid: {error}") from None
    exam.require(Request(twin.problem))
    answer = exam.ask(Request(problem))
    if exam.judge(problem, answer):
        implied = _shown(*twin.carry(*problem.answer(answer.coef, answer.intercept)))
        text = f"law: {twin.change}\nthe first answer is optimal and implies {implied}, but on the changed problem:"
        exam.fit(twin.problem, Variation(text))


def threshold(exam: Examination, problem: Problem) -> None:
    """Zero at lambda_max and not just below it, as far as the tolerance can tell."""
    exam.require(Request(problem))
    top = finite_lambda_max(problem)
    for multiple in (1.0, 0.99):
        lam = top * multiple
        exam.fit(problem.replace(lam=lam), Variation(f"at lambda = {lam:.17g}, {multiple:g} x lambda_max:"))


def sweep(exam: Examination, problem: Problem, multiples: Sequence[float]) -> None:
    """A separate fit at each of these multiples of lambda."""
    lambdas = lambdas_for(problem, multiples)
    answers = (exam.ask(Request(problem.replace(lam=lam))) for lam in lambdas)
    judge_path(exam, problem, lambdas, answers, WRONG)


def in_form(exam: Examination, problem: Problem, form: str) -> bool:
    """Whether the fit is optimal with the input in this form. If not, a plain fit shows if the form is to blame."""
    if form == "float32":
        exam.tol = HARD_TOL  # Like the ordinary tolerance, about the square root of the precision.
        exam.require(Request(problem))
        problem = _in_single_precision(problem)
    cause = f"wrong with {'sparse' if form in SPARSE_FORMS else form} input"
    answer = exam.ask(Request(problem, form=form))
    if exam.judge(problem, answer, Variation(f"with the input in {form} form:", cause)):
        return True
    exam.fit(problem)
    return False


def refit(exam: Examination, problem: Problem) -> None:
    """Nothing may be left over from one fit for the next, whether the data have the same shape or are the same."""
    other = problem.replace(X=dense(problem.X) * np.resize([-1.0, 0.5], problem.p), lam=problem.lam * 2)
    if exam.fit(problem):
        exam.fit(other, Variation("in a second fit, with the columns scaled by -1, 0.5, ... and lambda doubled:"))
        for when in ("after a fit to other data of the same shape", "twice in a row"):
            exam.fit(problem, Variation(f"the first fit was optimal, but not {when}:", "depends on earlier fits"))


def warm_start(exam: Examination, problem: Problem, start: str) -> None:
    exam.require(Request(problem, extra={"start": None}))
    coef = _start(problem, start)
    answer = exam.ask(Request(problem, extra={"start": coef}))
    if not exam.judge(problem, answer, Variation(f"from start = {_text(coef)}:", "wrong after a warm start")):
        exam.fit(problem)


def finite_lambda_max(problem: Problem) -> float:
    top = fast.lambda_max(problem)
    if not 0 < top < np.inf:
        raise Inapplicable(f"lambda_max is {top:g}")
    return top


def lambdas_for(problem: Problem, multiples: Sequence[float]) -> list[float]:
    if problem.lam == 0:
        raise Inapplicable("a path needs a positive lambda")
    return [problem.lam * multiple for multiple in multiples]


def judge_path(
    exam: Examination, problem: Problem, lambdas: list[float], answers: Iterable[Answer], cause: str
) -> bool:
    """Each answer is judged as it comes, so that a later refusal cannot hide a wrong one."""
    passes, given = [], []
    for lam, answer in zip(lambdas, answers, strict=True):
        variation = Variation(f"at lambda = {lam:.17g}, on a path:", cause)
        passes.append(exam.judge(problem.replace(lam=lam), answer, variation))
        given.append(answer.coef.tolist())
    if len(lambdas) > 1:
        expected = [solution.coef.tolist() for solution in fast.path(problem, lambdas)]
        exam.evidence["path"] = {"lambdas": lambdas, "given": given, "expected": expected}
    return all(passes)


def _start(problem: Problem, name: str) -> Array:
    """Coefficients within the bounds."""
    if name == "opposite":  # Wrong in sign, and not zero where the optimum is.
        best = fast.solve(problem).coef
        largest = np.maximum(np.abs(dense(problem.X)).max(axis=0), 1.0)
        coef = (0.25 / largest - best.T / 2).T
    else:
        multiple = {"optimum": 1.0, "sparser": 4.0, "denser": 0.25}[name]
        coef = fast.solve(problem.replace(lam=problem.lam * multiple)).coef
    return np.asarray(np.clip(coef.T, problem.lower, problem.upper).T)


def _in_single_precision(problem: Problem) -> Problem:
    """The nearest problem that float32 holds exactly."""
    arrays = {name: getattr(problem, name) for name in ("y", "weights", "offset", "lower", "upper")}
    with np.errstate(over="ignore"):
        rounded = {name: values.astype(np.float32) for name, values in (arrays | {"X": dense(problem.X)}).items()}
    try:
        return problem.replace(**rounded)
    except InputError as error:
        raise Inapplicable(f"the problem is not valid in float32: {error}") from None


def _shown(coef: Any, intercept: Any) -> str:
    return f"coef = {_text(coef)} and intercept = {_text(intercept)}"


def _text(values: Any) -> str:
    text = np.array2string(np.asarray(values), threshold=SHOWN_COEFFICIENTS, separator=", ", formatter=_DIGITS)
    return " ".join(text.split())
