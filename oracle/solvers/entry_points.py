"""Entry points whose parameters are data, as those of adapters and remote solvers are."""

from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

from oracle.core.problem import Problem
from oracle.solvers.contract import Entry, Request
from oracle.solvers.signatures import REQUIRED

EXTRAS = ("start", "lambdas")  # The arguments that are not Problem's.


@dataclass(frozen=True)
class EntryPoint:
    """Shows `inspect` a parameter for each of its options. One that a caller leaves out keeps Problem's default."""

    entry: Entry
    options: tuple[str, ...]

    @property
    def __signature__(self) -> Signature:
        required = [Parameter(name, Parameter.POSITIONAL_OR_KEYWORD) for name in REQUIRED[self.entry]]
        return Signature(required + [Parameter(name, Parameter.KEYWORD_ONLY, default=None) for name in self.options])

    def bind(self, *by_position: Any, **by_name: Any) -> dict[str, Any]:
        arguments = self.__signature__.bind(*by_position, **by_name).arguments
        return {name: value for name, value in arguments.items() if value is not None}


def request_of(entry: Entry, arguments: dict[str, Any], form: str = "plain") -> Request:
    """The request that these arguments make. Where the entry point takes no lam, the Problem's is 1."""
    stated: dict[str, Any] = {"lam": 1.0} | {name: value for name, value in arguments.items() if name not in EXTRAS}
    extra = {name: value for name, value in arguments.items() if name in EXTRAS}
    return Request(Problem(**stated), entry, form, extra)
