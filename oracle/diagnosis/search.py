"""Find the problem for which an answer is optimal.

Among hundreds of guesses some will lower the excess by luck. So each kind of guess carries odds against it, and is
believed only if it beats every simpler account by more than luck could. docs/diagnosis.md gives the rule.
"""

import heapq
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

import numpy as np
from numpy.typing import ArrayLike

from oracle import judge
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.diagnosis import fitted, methods, mistakes, wording
from oracle.diagnosis.cause import NOT_FINITE, STOPPED_EARLY, UNDECIDED, UNEXPLAINED, Cause
from oracle.diagnosis.guess import Guess
from oracle.diagnosis.posing import pose
from oracle.diagnosis.stopping import LOOSE, stopped_early

TIGHT = 1e-8  # An excess that tight solvers reach: once a cause does, no more elaborate one is sought.
EXACT = 1e-13  # An excess that is only rounding, which luck does not reach.
NEGLIGIBLE = 1e-11  # A coefficient with less effect than this on the loss may stand for 0.
SCREEN_SLACK = 5.0  # Screening works with rough curvatures.
MOST_CHECKED = 6  # Of each kind of guess.
RIVAL = 10.0  # Causes whose excess is this close to the best are listed with it.
SINGLE, FROZEN, PAIR, FITTED, COMPOUND = 3e2, 1e3, 1e4, 1e4, 1e6  # The odds against each kind of guess.
SECOND_NUMBER = 30.0  # The further odds against fitting two numbers rather than one.

Fitter = Callable[[Guess, float], Iterator[Guess]]


def diagnose(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> list[Cause]:
    """The causes that explain why this answer is not optimal, likeliest first.

    An optimal answer has none. If nothing explains the answer, the one cause is named "unexplained".
    """
    return causes(problem, coef, intercept, judge.check(problem, coef, intercept, tol))


def causes(problem: Problem, coef: ArrayLike, intercept: ArrayLike, verdict: judge.Verdict) -> list[Cause]:
    """`diagnose`, for an answer that has been checked already."""
    if verdict.status != "fail":
        return [] if verdict else [UNDECIDED]
    b, b0 = problem.answer(coef, intercept)
    if not (np.isfinite(b).all() and np.isfinite(b0).all()):
        return [NOT_FINITE]
    with np.errstate(all="ignore"):
        search = Search(Guess.stated(problem, b, b0), verdict.tol, verdict.excess[0], judge.null_scale(problem))
        return search.causes() or [UNEXPLAINED]


@dataclass(frozen=True)
class Suspect:
    """A cause that has survived screening."""

    cause: Cause
    excess: float  # What the cause leaves unexplained.
    handicap: float = 1.0

    @property
    def residue(self) -> float:
        return max(self.excess, EXACT) * self.handicap


@dataclass
class Search:
    """Every excess here is in units of `scale`, the stated problem's S."""

    stated: Guess
    tol: float
    excess: float
    scale: float
    suspects: list[Suspect] = field(default_factory=list)

    @property
    def tight(self) -> float:
        return min(self.tol, TIGHT)

    def causes(self) -> list[Cause]:
        stated = self.stated
        if not stated.point.coef[stated.factor > 0].any() and (emptied := self.untested(fitted.strengths)):
            # Zeros fit any penalty that is large enough, so they are no evidence for a particular one.
            return emptied + self.settled(next(self.rounds())) + self.untested(fitted.frozen)
        for suspects in self.rounds():
            if settled := self.settled(suspects):
                return settled
            self.suspects += suspects
        untested = [] if self.suspects else self.untested(fitted.strengths) + self.untested(fitted.frozen)
        if stopped_early(stated, self.excess, self.scale):
            self.suspects.append(Suspect(STOPPED_EARLY, self.excess))
        ranked = sorted(self.suspects, key=lambda suspect: suspect.residue)
        return untested + [suspect.cause for suspect in ranked if suspect.residue <= RIVAL * ranked[0].residue]

    def settled(self, suspects: list[Suspect]) -> list[Cause]:
        return [suspect.cause for suspect in suspects if suspect.excess <= self.tight]

    def rounds(self) -> Iterator[list[Suspect]]:
        """What each kind of guess finds, simplest first."""
        stated = self.stated
        singles = mistakes.singles(stated)
        yield self.weigh(singles, SINGLE)
        starts = methods.starts(stated.point)
        rounding = self.scale * self.tight
        yield self.repeated(chain(methods.repeats(stated, starts, rounding), methods.clipped(stated, rounding)))
        yield self.weigh(self.tested(fitted.frozen, [stated]), FROZEN)
        if self.excess > LOOSE:  # A loose stop on two correlated columns also leaves all the error in one of them.
            yield self.weigh(self.tested(fitted.stuck, [stated]), FITTED)
        yield self.weigh(chain(mistakes.pairs(singles), mistakes.as_glmnet(stated)), PAIR)
        yield self.weigh(self.tested(fitted.strengths, [stated]), FITTED)
        yield self.weigh(fitted.intercepts(stated, NEGLIGIBLE * self.scale), FITTED)
        beyond_strengths = [guess for guess in singles if not _only_rescales(guess, stated)]
        yield self.weigh(self.tested(fitted.strengths, beyond_strengths), COMPOUND)
        yield self.weigh(chain(*(self.tested(fit, singles) for fit in (fitted.frozen, fitted.intercepts))), COMPOUND)
        same_loss = (guess for guess in singles if guess.point is stated.point)
        yield self.repeated(fault for guess in same_loss for fault in methods.repeats(guess, starts, rounding))

    def equations(self, guess: Guess) -> int:
        """How many KKT equations are left to test the guess, after those that were spent on fitting it."""
        return int(guess.free(NEGLIGIBLE * self.scale).sum()) - guess.fitted

    def tested(self, fitter: Fitter, guesses: list[Guess]) -> Iterator[Guess]:
        """The fits that have an equation to spare."""
        fits = (fit for guess in guesses for fit in fitter(guess, NEGLIGIBLE * self.scale))
        return (fit for fit in fits if self.equations(fit) > 0)

    def untested(self, fitter: Fitter) -> list[Cause]:
        """The first fit that has no equation to spare, and so would have suited almost any answer."""
        for fit in fitter(self.stated, NEGLIGIBLE * self.scale):
            if self.equations(fit) <= 0 and (suspect := self.confirm(fit, self.tight, doubt=wording.UNTESTED)):
                return [suspect.cause]
        return []

    def handicap(self, guess: Guess, odds: float) -> float:
        """Luck cuts the excess R-fold with chance R^(-d/2) in d equations. A solver's error fills about 3 of them."""
        odds *= SECOND_NUMBER if guess.fitted > 1 else 1.0
        return float(odds ** (2 / min(max(self.equations(guess), 1), 3)))

    def allowance(self, handicap: float) -> float:
        """The most excess that a guess may leave, if it is to beat every account so far."""
        best = min([self.excess, *(suspect.residue for suspect in self.suspects)])
        return min(max(best / handicap, EXACT), LOOSE, self.excess / 2)

    def may_reach(self, guess: Guess, excess: float) -> bool:
        return guess.shortfall <= SCREEN_SLACK * self.scale * excess

    def weigh(self, guesses: Iterable[Guess], odds: float) -> list[Suspect]:
        """Screen the guesses in floats, and put the most promising to the judge."""
        widest = self.allowance(1.0)
        survivors = (guess for guess in guesses if self.may_reach(guess, widest))

        def promise(guess: Guess) -> tuple[float, float]:
            residue = max(guess.shortfall / self.scale, EXACT) * self.handicap(guess, odds)
            return residue, abs(guess.l1 - self.stated.l1)  # Among guesses that fit equally well, the mildest is first.

        found: dict[str, Suspect] = {}
        for guess in heapq.nsmallest(MOST_CHECKED, survivors, key=promise):
            handicap = self.handicap(guess, odds)
            allowed = min(self.allowance(handicap), widest)
            if guess.name not in found and (suspect := self.confirm(guess, allowed, handicap)):
                found[guess.name] = suspect
                widest = min(widest, RIVAL * max(suspect.excess, EXACT))
        return list(found.values())

    def confirm(self, guess: Guess, allowed: float, handicap: float = 1.0, doubt: str = "") -> Suspect | None:
        """The guess as a suspect, if `check` leaves it at most the `allowed` excess."""
        # Coefficients that hardly move the fit are nearly optimal for every heavy penalty.
        allowed = min(allowed, max(guess.effects.sum() / self.scale / RIVAL**2, self.tight))
        if not self.may_reach(guess, allowed):
            return None
        try:
            solved, coef, intercept = pose(guess)
            low, high = judge.check(solved, coef, intercept, self.tight).excess
        except InputError:  # The guess has no minimiser, or cannot be stated.
            return None
        excess, confirmed = min(max(low, guess.shortfall / self.scale), high), high <= self.tol
        if excess > allowed or not (confirmed or low > self.tol):
            return None
        problem, answer = (solved, (coef, intercept)) if guess.solves else (None, None)
        doubt = doubt if confirmed else wording.approximate(self.excess, excess)
        words = wording.explanation(self.stated.data, guess, problem, doubt)
        return Suspect(Cause(guess.name, problem, words, confirmed, answer), excess, handicap)

    def repeated(self, faults: Iterable[Guess]) -> list[Suspect]:
        """Faults of method, which repeating them has confirmed."""
        words = {fault.name: wording.explanation(self.stated.data, fault, None) for fault in faults}
        return [Suspect(Cause(name, None, explanation), 0.0) for name, explanation in words.items()]


def _only_rescales(guess: Guess, stated: Guess) -> bool:
    """Whether other strengths would cover this mistake."""
    return (guess.l1, guess.l2, guess.gain, guess.correction) != (stated.l1, stated.l2, stated.gain, stated.correction)
