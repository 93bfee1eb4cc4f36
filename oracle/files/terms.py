"""Match the labels in a file of coefficients to the predictors and the intercept."""

import re
from dataclasses import dataclass

import numpy as np

from oracle.core.arithmetic import Array, Indices
from oracle.core.errors import InputError
from oracle.files.names import Names, counts_from, listing

INTERCEPT, BY_NAME = "(Intercept)", "by name"
_INTERCEPT = re.compile(r"x?[\W_]*(intercept|const|constant|cons|bias)[\W_]*|(a|b|beta)_?0", re.IGNORECASE)
_LAMBDA = re.compile(r"lam|lambdas?", re.IGNORECASE)
_NUMBERED = re.compile(r"(?:v|x|f|column|feature)?[ _]?(\d{1,9})", re.IGNORECASE)


@dataclass(frozen=True)
class Terms:
    """For each row of a file, its place in (intercept, predictor 1, ..., predictor p), and how that was found."""

    places: Indices
    how: str


def stacked(coef: Array, intercept: Array | float) -> Array:
    """A fit's terms as one array, (1 + p,) or (1 + p, K), with the intercept first."""
    return np.concatenate([np.broadcast_to(intercept, (1, *coef.shape[1:])), coef])


def is_lambda(label: str, predictors: Names) -> bool:
    return bool(_LAMBDA.fullmatch(label)) and not predictors.matches(label)


def is_term(label: str, predictors: Names) -> bool:
    """Whether the label names a term. Bare numbers do not count: they may as well number the fits."""
    return not label.isdigit() and bool(
        predictors.matches(label) or _INTERCEPT.fullmatch(label) or _NUMBERED.fullmatch(label)
    )


def match_terms(
    source: str, labels: list[str] | None, count: int, predictors: Names, *, intercept_last: bool, omitted_zero: bool
) -> Terms:
    p = len(predictors.names)
    if labels is None:
        return _by_position(source, count, p, intercept_last)
    at = _intercept_row(labels, predictors)
    rest = [label for i, label in enumerate(labels) if i != at]
    named = [predictors.matches(label) for label in rest]
    order = None if all(named) else _numbering(rest, named)
    if order is None:
        terms = Terms(_by_name(source, rest, predictors, omitted_zero) + 1, BY_NAME)
    elif at is None:
        numbered = _by_position(source, len(rest), p, intercept_last)
        terms = Terms(numbered.places[order], numbered.how)
    elif len(rest) == p:
        terms = Terms(order + 1, "by position")
    else:
        raise InputError(f"{source} has an intercept and {len(rest)} coefficients, but there are {p} predictors")
    return terms if at is None else Terms(np.insert(terms.places, at, 0), terms.how)


def _intercept_row(labels: list[str], predictors: Names) -> int | None:
    """A predictor may have an intercept's name. R's glmnet then lists that name twice, the intercept first."""
    for i, label in enumerate(labels):
        is_intercept = _INTERCEPT.fullmatch(label) or (i == 0 and not label)
        if is_intercept and (not predictors.matches(label) or labels.count(label) > 1):
            return i
    return None


def _numbering(labels: list[str], named: list[list[int]]) -> Indices | None:
    """The position that each label stands for, if they only count from 0 or 1, as in V1, V2, ... or 0, 1, ..."""
    numbers = [str(int(match[1])) for label in labels if (match := _NUMBERED.fullmatch(label))]
    if len(numbers) < len(labels) or not counts_from(sorted(numbers, key=int), 0, 1):
        return None
    if any(found and not label.isdigit() for label, found in zip(labels, named, strict=True)):
        return None  # x1 may then be the predictor of that name, or the first one.
    positions = np.array(numbers, dtype=np.intp)
    return np.asarray(positions - positions.min())


def _by_position(source: str, count: int, p: int, intercept_last: bool) -> Terms:
    if count == p:
        return Terms(np.arange(p) + 1, "by position")
    if count != p + 1:
        raise InputError(
            f"{source} has {count} unnamed coefficients, but the data has {p} predictors, so there must be "
            f"{p} or, with an intercept, {p + 1}"
        )
    if intercept_last:
        return Terms(np.roll(np.arange(count), -1), "by position, the intercept last")
    return Terms(np.arange(count), "by position, the intercept first (else use --intercept-last)")


def _by_name(source: str, labels: list[str], predictors: Names, omitted_zero: bool) -> Indices:
    found = np.array([predictors.find(label, source) for label in labels], dtype=np.intp)
    times = np.bincount(found, minlength=len(predictors.names))
    if times.max() > 1:
        raise InputError(f"{source} has more than one coefficient for {predictors.names[int(np.argmax(times))]!r}")
    if not omitted_zero and (absent := [predictors.names[j] for j in np.flatnonzero(times == 0).tolist()]):
        raise InputError(
            f"{source} has no coefficient for {listing(absent)}. If that was not in the model, leave it out with "
            "--ignore; if the file lists only what is not zero, add --omitted-zero"
        )
    return found
