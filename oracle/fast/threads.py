"""Keep BLAS's threads from slowing a fit down.

The numpy and scipy wheels each bring a BLAS with its own pool of threads, which spin while they wait. A fit goes back
and forth between the two, so each pool would hold up the other. Only numpy's products with a large X gain from threads.
"""

import threading
from collections import Counter
from collections.abc import Callable
from functools import cache, wraps
from pathlib import Path
from typing import Any, Concatenate, ParamSpec, TypeVar

from oracle.core.problem import Problem

TINY = 2_000  # Entries of X below which no call is large enough to be threaded.
LARGE = 2_000_000  # From here on, numpy keeps its threads.

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_LOCK = threading.Lock()
_holders: Counter[Any] = Counter()  # The limit belongs to the process, so the last fit to finish lifts it.
_usual: dict[Any, int] = {}


@cache
def _pools(large: bool) -> list[Any]:
    if large:
        return [pool for pool in _pools(False) if {"scipy", "scipy.libs"} & set(Path(pool.filepath).parts[-3:])]
    from threadpoolctl import ThreadpoolController

    # An OpenMP limit belongs to one thread, and OpenMP's pool is shared between libraries anyway.
    return list(ThreadpoolController().select(threading_layer="pthreads").lib_controllers)


def with_few_threads(
    fit: Callable[Concatenate[Problem, Arguments], Result],
) -> Callable[Concatenate[Problem, Arguments], Result]:
    @wraps(fit)
    def limited(problem: Problem, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if (size := problem.n * problem.p) < TINY:
            return fit(problem, *args, **kwargs)
        with _LOCK:
            pools = _pools(size >= LARGE)
            for pool in pools:
                if not _holders[pool]:
                    _usual[pool] = pool.get_num_threads()
                    pool.set_num_threads(1)
                _holders[pool] += 1
        try:
            return fit(problem, *args, **kwargs)
        finally:
            with _LOCK:
                for pool in pools:
                    _holders[pool] -= 1
                    if not _holders[pool]:
                        pool.set_num_threads(_usual[pool])

    return limited  # type: ignore[return-value]
