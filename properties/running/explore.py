"""An endless, repeatable stream of checks drawn by Hypothesis.

They are drawn in a worker of their own. Hypothesis mixes in constants from whichever modules are loaded, and keeps
files in the current folder: there it can do neither to the caller.
"""

from collections.abc import Generator
from dataclasses import replace
from itertools import count
from tempfile import TemporaryDirectory

from oracle.properties.records import Check
from oracle.solvers.capabilities import Capabilities
from oracle.solvers.parcel import Parcel
from oracle.solvers.worker import LOADING_LIMIT, Worker

ROUND = 100  # Checks drawn at once. Hypothesis starts each round small, so much shorter rounds would stay small.


def drawn_checks(capabilities: Capabilities, seed: int) -> Generator[Check, None, None]:
    numbers = count(1)
    with TemporaryDirectory(prefix="enet-oracle-") as home:
        worker = Worker(_draw, Parcel((capabilities, home)))
        try:
            for turn in count():
                checks, _ = worker.apply(f"{seed}/{turn}", LOADING_LIMIT)
                yield from (replace(check, id=f"{check.id}-{next(numbers)}") for check in checks)
        finally:
            worker.close()


def _draw(subject: tuple[Capabilities, str], seed: str) -> list[Check]:
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir

    capabilities, home = subject
    set_hypothesis_home_dir(home)
    from oracle.properties import strategies

    drawn: list[Check] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=ROUND,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategies.checks(capabilities))
    def keep(check: Check) -> None:
        drawn.append(check)

    keep()
    return drawn
