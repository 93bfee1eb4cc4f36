"""The conformance suite as pytest tests, one for each check."""

import json
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from types import ModuleType
from typing import Any

import pytest

from oracle import reports
from oracle.certification import SolverLike, subject_of
from oracle.core.errors import InputError
from oracle.properties.catalogue import catalogue
from oracle.properties.catalogue.selection import expectations
from oracle.properties.records import Check, Result
from oracle.properties.running.session import Session, job_for
from oracle.properties.running.shrink import Shrinker
from oracle.reports import saved
from oracle.reports.accounts import describe, is_small
from oracle.reports.encoding import encode_result
from oracle.writing.strict_json import plain
from oracle.writing.text import clipped, one_line, printable


def parametrize(
    solver: SolverLike,
    *,
    expected_failures: Mapping[str, str] | None = None,
    isolate: bool = True,
    timeout: float | None = None,
) -> pytest.MarkDecorator:
    """Give a test an argument, `check`, that runs one check when it is called.

        @oracle.parametrize(fit, expected_failures={"*/poisson/*offset*": "the offset is ignored"})
        def test_conformance(check):
            check()

    An expected failure that passes fails the test. The other arguments are those of `certify`.
    """
    expected = expectations(catalogue(), expected_failures)
    suite = Suite(solver, expected, isolate, timeout)

    def parameter(check: Check) -> Any:
        marks = [pytest.mark.xfail(reason=expected[check.id], strict=True)] if check.id in expected else []
        return pytest.param(CheckTest(suite, check), id=check.id, marks=marks)

    return pytest.mark.parametrize("check", [parameter(check) for check in catalogue()])


def collect(session: pytest.Session, targets: Sequence[str]) -> Iterator[pytest.Item]:
    """The tests that --oracle-solver adds: those of a test module that has no file."""
    for target in dict.fromkeys(targets):

        def test_conformance(check: CheckTest) -> None:
            check()

        try:
            test: Any = parametrize(target)(test_conformance)
        except InputError as error:
            raise pytest.UsageError(f"--oracle-solver: {error}") from None
        test.__test__ = True  # Whatever the project's python_functions are.
        label = "oracle" if len(targets) == 1 else f"oracle-{saved.file_stem(target)}"
        collector = pytest.Module.from_parent(session, path=Path(__file__), name=label, nodeid=label)
        collector.obj = ModuleType(label)
        collector.obj.test_conformance = test
        yield from session.genitems(collector)


class Suite:
    """One solver's checks in one process. Its worker starts with the first of them."""

    def __init__(self, solver: SolverLike, expected: Mapping[str, str], isolate: bool, timeout: float | None) -> None:
        subject = subject_of(solver)
        self._header = replace(subject.blank_report(), expected_failures=expected)
        self._session = Session(job_for(subject.solver, isolate=isolate, timeout=timeout))
        self._shrinker = Shrinker()
        self._key = ""  # The test function, by which the ledger tells solvers apart.
        self._met = False
        self._shrunk: set[str] = set()
        self._record: dict[str, Any] = {}

    def configure(self, item: pytest.Item) -> None:
        """The command line has the last word."""
        if self._key:
            return
        self._key = item.nodeid.partition("[")[0]
        job, options = self._session.job, item.config.option
        isolate = job.isolate and not options.oracle_no_isolate
        timeout = job.timeout if options.oracle_timeout is None else options.oracle_timeout
        self._session = Session(job_for(job.solver.content, isolate=isolate, timeout=timeout))
        item.config.add_cleanup(self._session.close)

    def run(self, check: Check) -> Result:
        session = self._session
        if session.stopped:
            pytest.skip(f"not run: {session.stopped}")
        try:
            if not self._met:
                self._met, self._record["header"] = True, plain(vars(self._header))
                session.meet()
            result = session.run(check)
            session.note(result)
        except InputError as error:
            session.stopped = "the solver cannot be run"
            family = check.problem.family
            result = Result(check.id, "error", check.kind, family, message=str(error), cause=session.stopped)
        self._record |= {"key": self._key, "result": encode_result(result), "stopped": session.stopped}
        return result

    def explain(self, failure: Result) -> str:
        """The first failure with each cause is shrunk, and shown as code."""
        if failure.check is None:
            return printable(failure.message)
        lines = [f"{failure.status}: {failure.id}  ({describe(failure.check.problem)})", failure.message]
        lines.append(clipped(failure.evidence.get("output", ""), 30))
        if failure.cause not in self._shrunk:
            self._shrunk.add(failure.cause)
            *_, smallest = failure, *self._shrinker.steps(failure, self._session)
            self._record["smallest"] = encode_result(smallest)
            if is_small(smallest):
                lines.append(f"\nThe smallest input found with this cause:\n\n{reports.snippet(smallest)}")
        return printable("\n".join(filter(None, lines)))

    def take_record(self) -> str | None:
        """What the ledger needs to know of the latest test, as JSON, which xdist can carry."""
        if "result" not in self._record:
            return None
        record, self._record = self._record, {}
        return json.dumps(record)


@dataclass(frozen=True, repr=False)
class CheckTest:
    suite: Suite
    check: Check

    @property
    def id(self) -> str:
        return self.check.id

    def __call__(self) -> None:
        result = self.suite.run(self.check)
        if reports.blocks(result):
            pytest.fail(self.suite.explain(result), pytrace=False)
        if result.status == "skip":
            pytest.skip(one_line(result.message))
        if result.status != "pass":
            pytest.skip(f"{result.status} on a hard case, which is allowed")

    def __repr__(self) -> str:
        return f"<check {self.id}>"
