"""Causes that are read off the KKT equations rather than looked up. Each takes a guess and yields variants of it."""

from collections.abc import Iterator

import numpy as np

from oracle.core.arithmetic import Array, Mask
from oracle.diagnosis.guess import Departure, Guess

STANDS_OUT = 30.0  # A coordinate is singled out when it could gain this many times more than the others.
LISTED = 5


def strengths(guess: Guess, negligible: float) -> Iterator[Guess]:
    """The l1 and l2 that best satisfy  -gradient_j = l1 v_j s_j sign(b_j) + l2 v_j s_j^2 b_j  on the free b_j."""
    coef, (gradient, curvature) = guess.point.slope.coef, guess.model
    free = guess.free(negligible) & (curvature > 0)
    if not free.any():
        yield from _emptying_strength(guess)
        return
    unit_l1, unit_l2 = guess.but(l1=1.0, l2=1.0).strengths
    terms = (-gradient, unit_l1 * coef / guess.size(coef), unit_l2 * coef)
    pull, lasso, ridge = ((term / np.sqrt(curvature))[free] for term in terms)
    stated = guess.l1 * lasso + guess.l2 * ridge
    if stated.any():
        (ratio,) = _nonnegative_fit(pull, stated)
        departure = Departure("other-strengths", f"The whole penalty was {ratio:.6g} times the stated one")
        yield guess.times(ratio, ratio).but(fitted=1).noting(departure)
    if guess.l1 and guess.l2:
        yield _having(guess, _nonnegative_fit(pull - guess.l2 * ridge, lasso)[0], guess.l2, fitted=1)
    yield _having(guess, guess.l1, _nonnegative_fit(pull - guess.l1 * lasso, ridge)[0], fitted=1)
    l1, l2 = _nonnegative_fit(pull, lasso, ridge)
    yield _having(guess, l1, l2, fitted=2)


def _nonnegative_fit(target: Array, *columns: Array) -> list[float]:
    matrix = np.column_stack(columns)
    sizes = np.linalg.norm(matrix, axis=0)
    if not (np.isfinite(target).all() and np.isfinite(sizes).all() and sizes.all()):
        return [0.0] * len(columns)
    shares = np.linalg.lstsq(matrix / sizes, target, rcond=None)[0]
    shares[shares < 1e-9 * np.linalg.norm(target)] = 0.0  # Negative, or only rounding.
    return [float(value) for value in shares / sizes]


def _having(guess: Guess, l1: float, l2: float, fitted: int) -> Guess:
    parts = (("L1", l1, guess.l1), ("L2", l2, guess.l2))
    what = " and ".join(f"the {part} strength was {new:.6g}, not {old:.6g}" for part, new, old in parts if new != old)
    gain = _ratio(l1, guess.l1) * guess.gain[0], _ratio(l2, guess.l2) * guess.gain[1]
    return guess.but(l1=l1, l2=l2, gain=gain, fitted=fitted).noting(Departure("other-strengths", f"In effect, {what}"))


def _ratio(new: float, old: float) -> float:
    if old:
        return new / old
    return np.inf if new else 1.0


def _emptying_strength(guess: Guess) -> Iterator[Guess]:
    """With no equation to go on, the least l1 that holds the zeros at zero."""
    unit_l1 = guess.but(l1=1.0).strengths[0]
    if (penalised := unit_l1 > 0).any():
        l1 = float(np.max(guess.size(guess.model[0])[:, penalised] / unit_l1[penalised]))
        what = f"Any L1 strength of {l1:.6g} or more holds the coefficients at 0; the stated one is {guess.l1:.6g}"
        yield guess.but(l1=l1, fitted=1).noting(Departure("other-strengths", what, "check how lam is scaled"))


def frozen(guess: Guess, negligible: float) -> Iterator[Guess]:
    """The coordinates at 0 that break their conditions while the rest meet theirs."""
    zero = np.count_nonzero(guess.point.slope.coef, axis=0) == 0
    held = zero & (guess.gains > STANDS_OUT * guess.gains[~zero].max(initial=0.0) + negligible)
    if held.any():
        yield _holding(guess, held, 0.0)


def stuck(guess: Guess, negligible: float) -> Iterator[Guess]:
    """One coordinate that is alone in breaking its condition, away from 0."""
    held = guess.gains * STANDS_OUT > guess.gains.max() + negligible
    if held.sum() == 1 and guess.point.coef.ndim == 1 and (value := float(guess.point.coef[held][0])):
        # The coordinate that was updated last meets its condition in any case, so that equation is no evidence.
        yield _holding(guess, held, value).but(fitted=1)


def _holding(guess: Guess, held: Mask, value: float) -> Guess:
    columns = np.flatnonzero(held)
    names = ", ".join(f"coef[{j}]" for j in columns[:LISTED])
    names += f" and {len(columns) - LISTED} more" if len(columns) > LISTED else ""
    departure = Departure(
        "frozen-coordinate",
        f"{names} stayed at {value:.6g}, and the rest were fitted around that",
        "update every coordinate, and test the KKT conditions of all columns before stopping",
    )
    lower, upper = (np.where(held, value, side) for side in (guess.lower, guess.upper))
    return guess.but(lower=lower, upper=upper).noting(departure)


def intercepts(guess: Guess, negligible: float) -> Iterator[Guess]:
    """An intercept that does not suit coefficients which are otherwise in order."""
    if guess.intercept != "free" or not guess.point.intercept.any():
        return
    fixed = Departure(
        "intercept-frozen",
        "The coefficients were fitted around an intercept that was held fixed, bounded, or penalised in its own way",
        "update the intercept, without a penalty, in every sweep",
    )
    yield guess.but(intercept="held").noting(fixed)
    if not guess.departures or guess.gains.max() * STANDS_OUT < guess.shortfall + negligible:
        stale = Departure(
            "intercept-wrong",
            "The intercept does not belong to the coefficients: it is stale, or that of centred columns",
            "recompute the intercept from the final coefficients and the weighted column means",
        )
        yield guess.but(point=guess.point.refitted, solves=False).noting(stale)
