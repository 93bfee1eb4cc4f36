"""What a diagnosis is made of."""

from dataclasses import dataclass, field

from oracle.core.problem import Problem


@dataclass(frozen=True, eq=False)
class Cause:
    """One reason why an answer is not optimal. docs/diagnosis.md lists the names; " + " joins those of a pair.

    `problem` is what was really solved, or None if the fault lies in the method. `confirmed` is False when the answer
    is only near that problem's optimum, as after a loose stop.
    """

    name: str
    problem: Problem | None = field(repr=False)
    explanation: str
    confirmed: bool = True

    def __str__(self) -> str:
        return f"{self.name}: {self.explanation}"
