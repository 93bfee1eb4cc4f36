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
