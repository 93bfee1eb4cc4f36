"""The named ways in which a solver's problem differs from the stated one."""

from oracle.diagnosis.guess import Guess
from oracle.diagnosis.mistakes import columns, loss, strengths, terms
from oracle.diagnosis.mistakes.table import Guesses

# Two mistakes are applied in this order, since each may depend on those before it.
MISTAKES = loss.MISTAKES | columns.MISTAKES | terms.MISTAKES | strengths.MISTAKES


def singles(stated: Guess) -> list[Guess]:
    return [guess for known in MISTAKES.values() for guess in known.apply(stated)]


def pairs(firsts: list[Guess]) -> Guesses:
    order = list(MISTAKES)
    for first in firsts:
        for name in order[order.index(first.name) + 1 :]:
            yield from MISTAKES[name].apply(first)


def as_glmnet(stated: Guess) -> Guesses:
    """All of glmnet's conventions at once, where that is more than a pair."""
    guess = stated
    for name in ("standardized", "factors-rescaled", "glmnet-y-scaling"):
        guess = next(iter(MISTAKES[name].apply(guess)), guess)
    if len(guess.departures) > 2:
        yield guess
