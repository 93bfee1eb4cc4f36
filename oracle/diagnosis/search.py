"""Find the problem for which an answer is optimal.

Among hundreds of guesses some will lower the excess by luck. So each kind of guess carries odds against it, and is
believed only if it beats every simpler account by more than luck could. docs/diagnosis.md gives the rule.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from oracle import fast, judge
from oracle.core.errors import InputError
from oracle.core.problem import Problem
from oracle.diagnosis import fitted, mistakes, sweeps
from oracle.diagnosis.cause import Cause
from oracle.diagnosis.guess import Guess, pose
from oracle.diagnosis.wording import explanation

TIGHT = 1e-8  # An excess that tight solvers reach: once a cause does, no more elaborate one is sought.
EXACT = 1e-13  # An excess that is only rounding, which luck does not reach.
LOOSE = 1e-3  # The most excess that is put down to a loose tolerance.
NEGLIGIBLE = 1e-11  # A coefficient with less effect than this on the loss may stand for 0.
SCREEN_SLACK = 5.0  # Screening works with rough curvatures.
MOST_CHECKED = 6  # Of each kind of guess.
RIVAL = 10.0  # Approximate causes this close to the best are listed with it.
SINGLE, FROZEN, PAIR, STRENGTHS, COMPOUND = 3e2, 1e3, 1e4, 1e4, 1e6  # The odds against each kind.


@dataclass(frozen=True)
class Finding:
    cause: Cause
    residue: float  # The excess that the cause leaves, times its handicap.


@dataclass
class Search:
    """Every excess here is in units of `scale`, the stated problem's S."""

    problem: Problem
    tol: float
    excess: float
    scale: float
    findings: list[Finding] = field(default_factory=list)
    settled: bool = False

    @property
    def negligible(self) -> float:
        return NEGLIGIBLE * self.scale

    def equations(self, guess: Guess) -> int:
        """How many KKT equations are left to test the guess, after those that were spent on fitting it."""
        return int(guess.free(self.negligible).sum()) - guess.fitted

    def handicap(self, guess: Guess, odds: float) -> float:
        """Luck cuts the excess R-fold with chance R^(-d/2) in d equations. A solver's error fills about 3 of them."""
        return float(odds ** (2 / np.clip(self.equations(guess), 1, 3)))

    def allowance(self, handicap: float) -> float:
        """The most excess that a guess may leave, if it is to beat every account so far."""
        best = min([self.excess, *(finding.residue for finding in self.findings)])
        return min(max(best / handicap, EXACT), LOOSE, self.excess / 2)

    def weigh(self, guesses: Iterable[Guess], odds: float) -> list[Finding]:
        """Screen the guesses in floats, and put the most promising to the judge."""
        widest = SCREEN_SLACK * self.scale * self.allowance(odds ** (2 / 3))
        survivors = [guess for guess in guesses if guess.shortfall <= widest]
        survivors = [guess for guess in survivors if not guess.fitted or self.equations(guess) > 0]
        survivors.sort(key=lambda guess: (max(guess.shortfall / self.scale, EXACT) * _costs(guess), _reach(guess)))
        found: dict[str, Finding] = {}
        for guess in survivors[:MOST_CHECKED]:
            handicap = self.handicap(guess, odds * _costs(guess))
            allowed = self.allowance(handicap)
            if guess.name not in found and guess.shortfall <= SCREEN_SLACK * self.scale * allowed:
                if judged := self.judge(guess, allowed):
                    found[guess.name] = Finding(judged[0], max(judged[1], EXACT) * handicap)
                    self.settled |= judged[1] <= min(self.tol, TIGHT)
        return list(found.values())

    def judge(self, guess: Guess, allowed: float, doubt: str = "") -> tuple[Cause, float] | None:
        """The cause, and the excess that it leaves, if that is at most `allowed`."""
        try:
            solved, coef, intercept = pose(guess)
            verdict = judge.check(solved, coef, intercept, min(allowed, self.tol))
        except InputError:  # No minimiser, or a problem that cannot be stated.
            return None
        excess = verdict.excess[1] if verdict else verdict.excess[0]
        if verdict.status == "undecided" or excess > allowed:
            return None
        if not verdict:
            doubt = (
                f"This fits only approximately: it cuts the excess from {self.excess:.2g} to {excess:.2g}, "
                "and a loose stop would explain the rest"
            )
        if not guess.solves:
            return Cause(guess.name, None, explanation(self.problem, guess, None, doubt), bool(verdict)), excess
        words = explanation(self.problem, guess, solved, doubt)
        return Cause(guess.name, solved, words, bool(verdict), (coef, intercept)), excess

    def repeat(self, guesses: Iterable[Guess], starts: list[sweeps.Start]) -> list[Finding]:
        """The faults of method that give this answer."""
        allowed = self.scale * min(self.tol, TIGHT)
        faulty = {found.name: found for guess in guesses for found in sweeps.repeats(guess, starts, allowed)}
        self.settled |= bool(faulty)
        return [
            Finding(Cause(name, None, explanation(self.problem, found, None)), 0.0) for name, found in faulty.items()
        ]

    def rounds(self, stated: Guess) -> Iterator[list[Finding]]:
        """What each kind of guess finds, simplest first."""
        singles = mistakes.singles(stated)
        yield self.weigh(singles, SINGLE)
        starts = sweeps.starts(stated.point)
        yield self.repeat([stated], starts)
        yield self.weigh(fitted.frozen(stated, self.negligible), FROZEN)
        yield self.weigh([*mistakes.pairs(singles), *mistakes.as_glmnet(stated)], PAIR)
        yield self.weigh(fitted.strengths(stated, self.negligible), STRENGTHS)
        yield self.weigh(fitted.intercepts(stated, self.negligible), STRENGTHS)
        # Other strengths cover every mistake that only rescales the penalty.
        others = [guess for guess in singles if (guess.l1, guess.l2) == (stated.l1, stated.l2)]
        yield self.weigh((found for guess in others for found in fitted.strengths(guess, self.negligible)), COMPOUND)
        kinds = (fitted.frozen, fitted.intercepts)
        yield self.weigh(
            (found for guess in singles for kind in kinds for found in kind(guess, self.negligible)), COMPOUND
        )
        yield self.repeat((guess for guess in singles if guess.point is stated.point), starts)

    def untested(self, stated: Guess) -> list[Cause]:
        """Strengths that fit with no equation to spare, and so would have fitted almost any answer."""
        doubt = (
            "With so few non-zero coefficients, nearly any answer is optimal for some penalty, so this is weak evidence"
        )
        for guess in fitted.strengths(stated, self.negligible):
            if self.equations(guess) <= 0 and guess.shortfall <= SCREEN_SLACK * self.scale * self.tol:
                if judged := self.judge(guess, min(self.tol, TIGHT), doubt):
                    return [judged[0]]
        return []

    def stopped_early(self, stated: Guess) -> list[Cause]:
        """Whether the answer is near the optimum, or on the way there with its error where descent is slowest."""
        problem, coef = self.problem, stated.point.coef
        if self.excess > LOOSE:
            optimum = fast.descend(problem)
            progress = (fast.null_fit(problem.replace(lam=1.0)).objective - optimum.objective) / self.scale
            error = Guess.stated(problem, coef - optimum.coef, stated.point.intercept).point.slope.coef
            if_uncorrelated = np.sum((stated.model[1] + stated.strengths[1]) * error**2) / 2 / self.scale
            if not (self.excess < progress / 2 and self.excess < if_uncorrelated / 2):
                return []
        words = (
            "No other problem fits this answer, and it looks like one on the way to the right optimum. "
            "To get there, tighten the solver's tolerance or raise its limit on iterations."
        )
        return [Cause("stopped-early", None, words, confirmed=False)]


def _costs(guess: Guess) -> float:
    """The further odds against a guess that fits a second number."""
    return 30.0 if guess.fitted > 1 else 1.0


def _reach(guess: Guess) -> float:
    """Among guesses that fit equally well, as when every coefficient is 0, the mildest comes first."""
    return abs(guess.l1 - guess.data.lam * guess.data.alpha)


def diagnose(problem: Problem, coef: ArrayLike, intercept: ArrayLike = 0.0, tol: float = 1e-8) -> list[Cause]:
    """The causes that explain why this answer is not optimal, likeliest first.

    An optimal answer has none. If nothing explains the answer, the one cause is named "unexplained".
    """
    return causes(problem, coef, intercept, judge.check(problem, coef, intercept, tol))


def causes(problem: Problem, coef: ArrayLike, intercept: ArrayLike, verdict: judge.Verdict) -> list[Cause]:
    """`diagnose`, for an answer that has been checked already."""
    if verdict.status == "pass":
        return []
    if verdict.status == "undecided":
        return [Cause("undecided", None, "The answer could not be proved wrong, so no cause was sought.", False)]
    b, b0 = problem.answer(coef, intercept)
    if not (np.isfinite(b).all() and np.isfinite(b0).all()):
        return [Cause("not-finite", None, "The answer holds NaN or infinity: look for overflow or a division by zero.")]
    stated = Guess.stated(problem, b, b0)
    search = Search(problem, verdict.tol, verdict.excess[0], judge.null_scale(problem))
    with np.errstate(all="ignore"):
        for findings in search.rounds(stated):
            if search.settled:
                return [finding.cause for finding in findings if finding.cause.confirmed]
            search.findings += findings
        ranked = sorted(search.findings, key=lambda finding: finding.residue)
        found = [finding.cause for finding in ranked if finding.residue <= RIVAL * ranked[0].residue]
        found = found or [*search.untested(stated), *search.stopped_early(stated)]
    nothing = "No known convention or mistake, nor any two together, makes this answer optimal or nearly so."
    return found or [Cause("unexplained", None, nothing, confirmed=False)]
