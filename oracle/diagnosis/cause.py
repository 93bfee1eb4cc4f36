"""What a diagnosis is made of."""

from dataclasses import dataclass, field

from oracle.core.arithmetic import Array
from oracle.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Cause:
    """One reason why an answer is not optimal. docs/diagnosis.md lists the names; " + " joins those that act together.

    `problem` is what was really solved, or None if the fault lies in the method. `answer` is (coef, intercept) for that
    problem: as given, unless stating it took a column of ones or rescaled columns. `confirmed` is False when the answer
    only comes near what the cause predicts, as after a loose stop.
    """

    name: str
    problem: Problem | None = field(repr=False)
    explanation: str
    confirmed: bool = True
    answer: tuple[Array, Array] | None = field(default=None, repr=False)

    def __str__(self) -> str:
        return f"{self.name}: {self.explanation}"


STOPPED_EARLY = Cause(
    "stopped-early",
    None,
    "This looks like the right problem, stopped before its optimum. "
    "Tighten the solver's tolerance, or raise its limit on iterations. "
    "If that changes nothing, the fault is a small one of another kind.",
    confirmed=False,
)
UNEXPLAINED = Cause(
    "unexplained",
    None,
    "No known convention or mistake, nor any two together, makes this answer optimal or nearly so. "
    "Check that both sides have the same data and column order, and that the solver ran to convergence.",
    confirmed=False,
)
UNDECIDED = Cause("undecided", None, "The answer was not proved wrong, so no cause was sought.", confirmed=False)
NOT_FINITE = Cause("not-finite", None, "The answer holds NaN or infinity: look for overflow or a division by zero.")
