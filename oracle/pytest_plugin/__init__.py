"""The pytest plugin. Every pytest run loads this module, so it imports the rest only once a check is in sight."""

import sys
from collections.abc import Generator
from typing import TYPE_CHECKING, Any

import pytest

if TYPE_CHECKING:
    from oracle.pytest_plugin.ledger import Ledger
    from oracle.pytest_plugin.suite import CheckTest

_LEDGER: "pytest.StashKey[Ledger]" = pytest.StashKey()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("oracle", "enet-oracle conformance suite")
    group.addoption(
        "--oracle-solver",
        metavar="SOLVER",
        action="append",
        default=[],
        help="add the suite's checks for pkg.module:fit, file.py:fit or an adapter; may be repeated",
    )
    group.addoption("--oracle-report", metavar="FOLDER", help="write the conformance report to this folder")
    group.addoption("--oracle-timeout", metavar="SECONDS", type=float, help="time limit for each call of a solver")
    group.addoption("--oracle-no-isolate", action="store_true", help="run solvers in this process, as --pdb needs")


def pytest_configure(config: pytest.Config) -> None:
    if config.getoption("oracle_report") and not config.getoption("help"):
        _ledger(config).require_writable()
    config.pluginmanager.register(_Listener(config))


@pytest.hookimpl(tryfirst=True)  # Before -k and --deselect.
def pytest_collection_modifyitems(session: pytest.Session, config: pytest.Config, items: list[pytest.Item]) -> None:
    if targets := config.getoption("oracle_solver"):
        from oracle.pytest_plugin.suite import collect

        items.extend(collect(session, targets))


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> None:
    if test := _check_test(item):
        test.suite.configure(item)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    if report.when == "call" and (test := _check_test(item)):
        vars(report)["oracle_record"] = test.suite.take_record()
    return report


def _check_test(item: pytest.Item) -> "CheckTest | None":
    support = sys.modules.get("oracle.pytest_plugin.suite")
    check = item.callspec.params.get("check") if hasattr(item, "callspec") else None
    return check if support and isinstance(check, support.CheckTest) else None


class _Listener:
    """Under xdist, the records that ride on test reports are all that the controller sees of the checks."""

    def __init__(self, config: pytest.Config) -> None:
        self.config = config

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if (record := vars(report).get("oracle_record")) and not hasattr(self.config, "workerinput"):
            _ledger(self.config).add(record, report.duration)

    def pytest_sessionfinish(self, session: pytest.Session) -> None:
        if _LEDGER in self.config.stash:
            _ledger(self.config).conclude(session)

    def pytest_terminal_summary(self, terminalreporter: Any) -> None:
        if _LEDGER in self.config.stash:
            _ledger(self.config).show(terminalreporter)


def _ledger(config: pytest.Config) -> "Ledger":
    if _LEDGER not in config.stash:
        from oracle.pytest_plugin.ledger import Ledger

        config.stash[_LEDGER] = Ledger(config)
    return config.stash[_LEDGER]
