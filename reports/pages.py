"""Fill the HTML and Markdown templates. In both, whatever is put in is escaped unless a filter says otherwise."""

import base64
import html
import re
from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from oracle.core.errors import InputError
from oracle.properties.records import Result
from oracle.reports import accounts, evidence, matrix, plots, saved
from oracle.reports.documents import Location
from oracle.reports.report import Report, blocks
from oracle.writing.text import clipped, one_line, plural, printable

_MARKDOWN_SYNTAX = re.compile(r"[\\`*\[\]|~$#@]|(?<![^\W_])_|_(?![^\W_])|:(?=//)|(?<=www)\.")


class Markdown(str):
    """Text that is already Markdown."""


def to_html(report: Report, folder: Location | None = None) -> str:
    """One page that needs no other file and no network. `folder` is where the run's failures are saved."""
    told = accounts.accounts(report, folder)
    numbers = {result: number for number, account in enumerate(told, 1) for result in account.results}
    return render(
        "report.html.jinja",
        report=report,
        told=told,
        first_finding=lambda cell: min((numbers[result] for result in cell if result in numbers), default=None),
        accuracy=plots.accuracy_plot(report.results),
        path=_path(report),
    )


def to_markdown(report: Report, folder: Location | None = None) -> str:
    return render("report.md.jinja", report=report, told=accounts.accounts(report, folder))


def render(template: str, **context: Any) -> str:
    return _environment(".html" in template).get_template(template).render(context)


@cache
def _environment(is_html: bool) -> Environment:
    environment = Environment(
        loader=PackageLoader("oracle.reports"),
        autoescape=is_html,
        finalize=_for_html if is_html else _for_markdown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals |= {"accounts": accounts, "matrix": matrix, "plural": plural}
    environment.filters |= {"fenced": _fenced, "download": _download, "one_line": one_line, "clipped": clipped}
    environment.filters["number"] = "{:,}".format
    return environment


def _for_html(value: Any) -> str:
    return value if isinstance(value, Markup) else printable(str(value))


def _for_markdown(value: Any) -> str:
    if isinstance(value, Markdown):
        return value
    return _MARKDOWN_SYNTAX.sub(r"\\\g<0>", html.escape(one_line(str(value), 2000), quote=False))


def _fenced(text: str, language: str = "text") -> Markdown:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
    return Markdown(f"{fence}{language}\n{printable(text)}\n{fence}")


def _download(account: accounts.Account) -> str:
    """The saved failure as a link, so that the page alone is enough to replay it."""
    report = account.report
    text = saved.failure_json(account.smallest, report.solver, report.version, report.target)
    return f"data:application/json;base64,{base64.b64encode(text.encode()).decode()}"


def _path(report: Report) -> tuple[Result, str] | None:
    """The most telling path in the run, and its picture: a wrong one if there is any, and then the longest."""
    fields = ("lambdas", "given", "expected")
    paths = {result: evidence.arrays(result.evidence.get("path"), *fields) for result in report.results}
    whole = [result for result, path in paths.items() if len(path) == len(fields)]
    for result in sorted(whole, key=lambda result: (not blocks(result), result.hard, -paths[result]["lambdas"].size)):
        path = paths[result]
        try:
            return result, plots.path_plot(path["lambdas"], path["expected"], given=path["given"], title=result.id)
        except InputError:  # The solver's path has another shape than the true one.
            continue
    return None
