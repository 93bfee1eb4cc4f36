"""A named mistake, and the table that a module lists its own in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from oracle.core.errors import InputError
from oracle.diagnosis.guess import Departure, Guess

Guesses: TypeAlias = Iterator[Guess]
Edit: TypeAlias = Callable[[Guess], Guesses]


@dataclass(frozen=True)
class Mistake:
    """`edit` yields the versions of a guess that make the mistake, and none where it would change nothing."""

    departure: Departure
    edit: Edit

    def apply(self, guess: Guess) -> list[Guess]:
        try:
            return [edited.noting(self.departure) for edited in self.edit(guess)]
        except InputError:  # The mistake leads to no valid problem.
            return []


class Mistakes(dict[str, Mistake]):
    def add(self, name: str, what: str, remedy: str | None = None) -> Callable[[Edit], Edit]:
        """A decorator that lists an edit under this name."""

        def register(edit: Edit) -> Edit:
            self[name] = Mistake(Departure(name, what, remedy), edit)
            return edit

        return register
