"""A failure as a few lines of Python for a bug report. They need numpy, and nothing of ours.

The snippet states the objective afresh, so that its reader can see which answer is lower without trusting us.
"""

import textwrap
from typing import Any

import numpy as np

from oracle.core.design import dense
from oracle.core.problem import Problem
from oracle.properties.records import Result
from oracle.reports.evidence import Values, asked, expected, given, is_answer, objective
from oracle.solvers.capabilities import options_used
from oracle.writing.text import printable

MOST_ENTRIES = 100_000  # Of X. Nobody reads more, and a sparse X could not be written out.

_FORMS = {
    "fortran": "np.asfortranarray(X)",
    "view": "each array as a strided view of a larger one",
    "read-only": "read-only arrays",
    "integer": "the data as np.int64, where they are whole numbers",
    "float32": "the data as np.float32",
    "csc": "scipy.sparse.csc_array(X)",
    "csr": "scipy.sparse.csr_array(X)",
    "unsorted": "X as a csc_array with each column's row indices in falling order",
    "duplicates": "X as a csc_array that stores each entry twice, halved",
    "explicit-zeros": "X as a csc_array that also stores some of its zeros",
}
_LOSSES = {
    "gaussian": "(y - eta) ** 2 / 2",
    "binomial": "np.logaddexp(0, eta) - y * eta",
    "poisson": "np.exp(eta) - y * eta",
    "gamma": "y * np.exp(-eta) + eta",
    "tweedie": "y * np.exp((1 - power) * eta) / (power - 1) + np.exp((2 - power) * eta) / (2 - power)",
    "probit": "-y * log_ndtr(eta) - (1 - y) * log_ndtr(-eta)",
    "multinomial": "np.sum({shares} * (np.logaddexp.reduce(eta, axis=1)[:, None] - eta), axis=1)",
    "mgaussian": "np.sum(((y - eta){scaled}) ** 2, axis=1) / 2",
}
_COX = """\
w, stop, event = {weights}, y[:, -2], (y[:, -1] == 1){counted}
loss = np.zeros(len(y))
for i in np.flatnonzero(event):
    at_risk = (stop >= stop[i]){started}{stratum}
    tied = at_risk & event & (stop == stop[i])
    risk = w * np.exp(eta - eta[at_risk].max())
    loss[i] = np.log(risk[at_risk].sum(){efron}) + eta[at_risk].max()
    loss[i] = loss[i] * w[tied].mean() / w[i] - eta[i]"""


def snippet(result: Result, solver: str = "") -> str:
    """What went wrong, as comments, and then the code that shows it."""
    heading = _comment(f"{solver}: {result.id}" if solver else result.id)
    return "\n".join(filter(None, [heading, _comment(result.message), code(result)]))


def code(result: Result) -> str:
    """The input, the solver's answer and the right one, and the objective at each."""
    if (problem := asked(result)) is None:
        return ""
    if problem.n * problem.p > MOST_ENTRIES:
        return f"# X is {problem.n:,} x {problem.p:,}, too large to print: attach the saved failure."
    imports = "import numpy as np" + ("\nfrom scipy.special import log_ndtr" if problem.family == "probit" else "")
    sides = {"returned": given(result), "expected": expected(result)}
    answers = {name: values for name, values in sides.items() if values}
    blocks = [imports, assignments(problem) + _form(result)]
    blocks.append("\n".join(_assignment(name, values) for name, values in answers.items()))
    if comparable := [name for name, values in answers.items() if is_answer(problem, values)]:
        blocks.append(_objective_source(problem))
        values = {name: objective(problem, answers[name]) for name in comparable}
        blocks.append("\n".join(f'print("{name}:", objective(*{name}))  # {values[name]:.12g}' for name in values))
    return "\n\n".join(filter(None, blocks))


def _comment(text: str) -> str:
    # The space before a colon or an equals sign keeps "coding: ..." from being read as the file's encoding.
    lines = printable(text).replace("coding:", "coding :").replace("coding=", "coding =").splitlines()
    return "\n".join(f"# {part}" for line in lines for part in textwrap.wrap(line, 110, break_on_hyphens=False))


def _literal(value: Any) -> str:
    """Python for exactly these numbers."""
    if isinstance(value, np.ndarray):
        return f"np.array({_literal(value.tolist())})" if value.ndim else _literal(value.item())
    if isinstance(value, list):
        nested = value and isinstance(value[0], list)
        line = ", ".join(map(_literal, value))
        return f"[{line}]" if not nested or len(line) < 36 else "[\n    " + ",\n    ".join(map(_literal, value)) + "\n]"
    if isinstance(value, float):
        return repr(float(value)).replace("inf", "np.inf").replace("nan", "np.nan")
    return ascii(value)


def assignments(problem: Problem) -> str:
    arguments = {"X": dense(problem.X).astype(float), "y": problem.y, "lam": problem.lam, "alpha": problem.alpha}
    arguments |= {name: getattr(problem, name) for name in options_used(problem)}
    arguments |= {"family": problem.family, "fit_intercept": problem.intercept}
    return "\n".join(f"{name} = {_literal(value)}" for name, value in arguments.items())


def _form(result: Result) -> str:
    form = str(result.check.arguments.get("form")) if result.check else ""
    return f"\n# The check passes {_FORMS[form]}." if form in _FORMS else ""


def _assignment(name: str, values: Values) -> str:
    if "coef" not in values:
        return f"{name} = {_literal(values['value'])}"
    return f"{name} = {_literal(values['coef'])}, {_literal(values.get('intercept', 0.0))}"


def _objective_source(problem: Problem) -> str:
    used = options_used(problem)
    weighted = ", weights=weights" if "weights" in used else ""
    scaled = " / response_scale" if "response_scale" in used else ""
    lines = ["eta = X @ coef + intercept" + (" + offset" if "offset" in used else "")]
    if problem.family == "cox":
        lines.append(_cox_loss(problem, used))
    else:
        shares = "y" if problem.classes is None else "np.eye(coef.shape[1])[y]"
        lines.append("loss = " + _LOSSES[problem.family].format(shares=shares, scaled=scaled))
    if problem.grouped:
        lines.append(f"size = np.linalg.norm(coef{scaled}, axis=1)")
    else:
        lines.append(f"size = np.abs(coef{scaled})" + (".T" if len(problem.coef_shape) > 1 else ""))
    if problem.standardize:
        lines.append(f"variance = np.average((X - np.average(X, axis=0{weighted})) ** 2, axis=0{weighted})")
        lines.append("size = size * np.sqrt(variance)")
    penalty = "alpha * size + (1 - alpha) * size**2 / 2"
    lines.append(f"penalty = penalty_factor * ({penalty})" if "penalty_factor" in used else f"penalty = {penalty}")
    lines.append(f"return np.average(loss{weighted}) + lam * penalty.sum()")
    bounds = "  # To be minimised within the bounds." if {"lower", "upper"} & set(used) else ""
    return f"def objective(coef, intercept):{bounds}\n" + textwrap.indent("\n".join(lines), "    ")


def _cox_loss(problem: Problem, used: list[str]) -> str:
    return _COX.format(
        weights="weights" if "weights" in used else "np.ones(len(y))",
        counted=" & (weights > 0)" if "weights" in used else "",
        started=" & (y[:, 0] < stop[i])" if problem.y.shape[1] == 3 else "",
        stratum=" & (strata == strata[i])" if "strata" in used else "",
        efron=" - tied[:i].sum() * risk[tied].mean()" if problem.ties == "efron" else "",
    )
