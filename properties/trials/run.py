"""Run one check on a solver. Each kind of check has a trial, which is sound for any problem put into it."""

from collections.abc import Callable
from functools import cache, partial
from inspect import Signature, signature

from oracle.core.errors import InputError, NoMinimiser, NotConverged
from oracle.properties.laws import LAWS, Inapplicable
from oracle.properties.records import DECLINED, Check, Result
from oracle.properties.trials import entries, fits
from oracle.properties.trials.examination import Examination
from oracle.solvers.capabilities import Capabilities
from oracle.solvers.contract import Ask, SolverError, Unsupported

# Each takes the examination, the check's problem, and the check's arguments by name.
TRIALS: dict[str, Callable[..., object]] = {
    "optimal": fits.optimal,
    "closed-form": fits.witnessed,
    "glmnet": fits.witnessed,
    "threshold": fits.threshold,
    "sweep": fits.sweep,
    "form": fits.in_form,
    "refit": fits.refit,
    "warm-start": fits.warm_start,
    **{f"law-{name}": partial(fits.obeys, law) for name, law in LAWS.items()},
    "lambda-max": entries.lambda_max,
    "grid": entries.grid,
    "path": entries.path,
    "predict": entries.predict,
    "descent": entries.descent,
}


def run_check(check: Check, capabilities: Capabilities, ask: Ask, *, diagnose: bool = True) -> Result:
    """The result of one check. Without `diagnose` the status is the same, and a failure's cause is less exact."""
    if check.kind not in TRIALS:
        raise InputError(f"{check.kind!r:.60} is not a kind of check that this release of enet-oracle knows")
    exam = Examination(check, capabilities, ask)
    try:
        _signature(check.kind).bind(exam, check.problem, **check.arguments)
    except TypeError as error:
        raise InputError(f"the arguments of check {check.id!r:.80} do not suit its kind: {error}") from None
    try:
        TRIALS[check.kind](exam, check.problem, **check.arguments)
    except Inapplicable as reason:
        exam.remark("skip", "not applicable", str(reason))
    except NoMinimiser as reason:
        exam.remark("skip", "no minimiser", str(reason))
    except Unsupported as reason:
        exam.remark("skip", DECLINED, str(reason))
    except SolverError as error:
        exam.remark("error", error.cause, str(error), output=error.output)
    except NotConverged as limit:
        exam.remark("undecided", "undecided", f"the oracle could not find the right answer: {limit}")
    return exam.result(diagnose)


@cache
def _signature(kind: str) -> Signature:
    return signature(TRIALS[kind])
