"""Find columns by the names that people and programs write for them."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Sequence

from oracle.core.errors import InputError

SHOWN = 8


def listing(names: Sequence[str]) -> str:
    """The names, or the first and last few of many."""
    shown = names if len(names) <= SHOWN else [*names[: SHOWN - 2], "...", *names[-2:]]
    return ", ".join(name or "''" for name in shown)


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def as_r_spells_it(name: str) -> str:
    """What is left of a name after read.csv or model.matrix: 'dose (mg)' becomes 'dose..mg.' and '2nd' 'x2nd'."""
    name = folded(name).strip("`")
    return ("" if re.match(r"[^\W\d_]|\.(?!\d)", name) else "x") + re.sub(r"\W", ".", name)


def counts_from(labels: Sequence[str], *starts: int) -> bool:
    """Whether the labels are consecutive whole numbers from one of `starts`."""
    return any(all(label == str(start + i) for i, label in enumerate(labels)) for start in starts)


class Names:
    """An index that prefers an exact match, then ignores case and spaces, then allows for R's changes."""

    def __init__(self, names: Sequence[str], what: str) -> None:
        self.names, self.what = names, what
        self._indexes: dict[Callable[[str], str], dict[str, list[int]]] = {}

    def matches(self, name: str) -> list[int]:
        # R would spell a column called 2 as X2, but a bare 2 is never its spelling of a column called X2.
        for spelling in (str,) if name.isdigit() else (str, folded, as_r_spells_it):
            if found := self._index(spelling).get(spelling(name)):
                return found
        return []

    def find(self, name: str, asker: str) -> int:
        found = self.matches(name.strip())
        if len(found) > 1:
            raise InputError(f"{asker}: {name!r} could be any of {listing([self.names[j] for j in found])}")
        if not found:
            close = difflib.get_close_matches(name, self.names[:10_000], n=1)
            hint = f"did you mean {close[0]!r}?" if close else f"they are {listing(self.names)}"
            raise InputError(f"{asker}: {name!r:.60} is not among {self.what}: {hint}")
        return found[0]

    def _index(self, spelling: Callable[[str], str]) -> dict[str, list[int]]:
        if spelling not in self._indexes:
            index = self._indexes[spelling] = defaultdict(list)
            for j, name in enumerate(self.names):
                index[spelling(name)].append(j)
        return self._indexes[spelling]
