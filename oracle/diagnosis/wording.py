"""A guess in plain words: what differs, and which settings would make the two sides agree."""

import numpy as np

from oracle.conventions.rules import from_strengths
from oracle.core.problem import Problem
from oracle.diagnosis.guess import Guess

SETTINGS = ("family", "intercept", "standardize", "power", "grouped", "ties")
UNTESTED = "With so few non-zero coefficients many other accounts would fit as well, so this is weak evidence"


def approximate(before: float, after: float) -> str:
    change = f"from {before:.2g} to" if before < np.inf else "to"
    return f"This fits only approximately: it cuts the excess {change} {after:.2g}, as a loose stop would allow"


def explanation(stated: Problem, guess: Guess, solved: Problem | None, doubt: str = "") -> str:
    sentences = [departure.what for departure in guess.departures]
    if doubt:
        sentences.append(doubt)
    if solved is not None and (settings := _changed_settings(stated, solved)):
        sentences.append(f"That is the problem with {settings}")
    sentences.append(f"To solve the stated problem, {'; and '.join(_remedies(stated, guess))}")
    return ". ".join(sentences) + "."


def _changed_settings(stated: Problem, solved: Problem) -> str:
    """The changes as arguments of Problem, if they take no new arrays."""
    arrays = ("weights", "offset", "penalty_factor", "lower", "upper", "y", "strata", "response_scale")
    if solved.sample.squares != stated.sample.squares:
        return ""
    if not all(np.array_equal(getattr(stated, name), getattr(solved, name)) for name in arrays):
        return ""
    settings = {name: getattr(solved, name) for name in SETTINGS}
    changes = [f"{name}={value!r}" for name, value in settings.items() if value != getattr(stated, name)]
    if not np.allclose([solved.lam, solved.alpha], [stated.lam, stated.alpha], rtol=1e-12, atol=0):
        changes.insert(0, f"lam={solved.lam:.9g}, alpha={solved.alpha:.9g}")
    return ", ".join(changes)


def _remedies(stated: Problem, guess: Guess) -> list[str]:
    remedies = [departure.remedy for departure in guess.departures if departure.remedy]
    if len(remedies) == len(guess.departures):
        return remedies
    if not all(0 < gain < np.inf for gain in guess.gain):
        return [*remedies, "check how the solver splits lam between the two terms of the penalty"]
    l1, l2 = stated.lam * stated.alpha, stated.lam * (1 - stated.alpha)
    lam, alpha = from_strengths(l1 / guess.gain[0], l2 / guess.gain[1])
    return [*remedies, f"give this solver lam={lam:.9g}, alpha={alpha:.9g}"]
