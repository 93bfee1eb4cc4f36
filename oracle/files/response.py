"""The response of each family, from numbers or labels."""

from typing import Any

import numpy as np

from oracle.core.arithmetic import Array
from oracle.core.errors import InputError
from oracle.files import numerals
from oracle.files.names import Names, folded, listing
from oracle.files.table import Table


def read_response(
    table: Table, which: list[int], family: str, positive: str | None, notes: list[str]
) -> tuple[Any, list[str]]:
    """y as Problem takes it, and the names of its classes or responses if there are several."""
    names = [table.names[j] for j in which]
    if family == "cox":
        if len(which) not in (2, 3):
            raise InputError("cox needs --response TIME,STATUS or --response START,STOP,STATUS")
        times = [table.numbers(j) for j in which[:-1]]
        return np.array([*times, _indicator(table, which[-1], positive, notes)]).T, []
    if family in ("binomial", "probit") and len(which) == 1:
        return _indicator(table, which[0], positive, notes), []
    if positive is not None:
        raise InputError(f"--positive is for one column of two labels under binomial, probit or cox, not for {family}")
    if family == "multinomial" and len(which) == 1:
        classes, codes = table.levels(which[0])
        return codes, classes
    if family in ("multinomial", "mgaussian"):
        return table.values(which).reshape(table.n, -1), names
    if len(which) > 1 and family not in ("binomial", "probit"):
        raise InputError(f"{family} takes one response, but --response names {listing(names)}: see --family")
    if len(which) == 1:
        return table.numbers(which[0], advice=". For class labels, use --family binomial or multinomial"), []
    return table.values(which), []  # Counts of failures and successes, as glmnet takes them.


def _indicator(table: Table, j: int, positive: str | None, notes: list[str]) -> Array:
    """Numbers from 0 to 1 as they are. Of any other two labels the later is 1, as in R and scikit-learn."""
    name, cells = table.names[j], table.cells(j)
    values, readable = numerals.parse(cells, table.decimal)
    if positive is None and cells.dtype != bool and ((values >= 0) & (values <= 1)).all():
        return values
    if cells.dtype == bool:
        labels, codes = ["False", "True"], cells.astype(np.intp)
    else:
        labels, codes = table.levels(j)
    if len(labels) != 2:
        if readable.mean() > 0.5 and len(labels) > 2:
            return table.numbers(j)  # Either this or Problem names the first cell at fault.
        rarest = int(np.argmax(codes == np.argmin(np.bincount(codes))))
        raise InputError(
            f"{table.place(rarest, j)}: there must be two labels, but there are {len(labels)}: {listing(labels)}"
        )
    order = sorted((0, 1), key=lambda k: folded(labels[k])) if not readable.all() else [0, 1]
    one = order[1] if positive is None else Names(labels, f"the labels of {name!r}").find(positive, "--positive")
    notes.append(f"in {name}, {labels[one]!r} is 1 and {labels[1 - one]!r} is 0 (--positive chooses)")
    return np.where(codes == one, 1.0, 0.0)
