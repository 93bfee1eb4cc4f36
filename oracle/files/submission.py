"""Complete a file's fits with what the user states beside it: their lambdas, and perhaps their intercepts."""

from dataclasses import dataclass, replace

import numpy as np

from oracle.core.errors import InputError
from oracle.files.coefficients import Fit
from oracle.files.model import Model
from oracle.files.terms import stacked
from oracle.writing.text import plural

SAME_LAMBDA = 1e-5  # Relative. A heading may give lambda to six digits only.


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
            f"{source} holds {plural(len(fits), 'fit')}, but --lam has {plural(len(stated), 'value')}. "
            "Give one lambda for each fit, or choose one fit with --column"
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
            reason = "it has its own" if model.has_intercept else "the model has none"
            notes.append(f"--intercept-value is not used: {reason}")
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
        replace(fit, terms=stacked(fit.terms[1:], intercept), has_intercept=True)
        for fit, intercept in zip(fits, np.reshape(stated, shape), strict=True)
    ]
