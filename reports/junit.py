"""A run as JUnit XML. It has a failure or an error exactly when something unexpected stands in the way of a pass."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from oracle.properties.records import Result
from oracle.reports import evidence
from oracle.reports.accounts import particulars
from oracle.reports.report import Report, blocks
from oracle.writing.text import one_line, printable


def to_junit(report: Report) -> str:
    root = Element("testsuites", name="enet-oracle")
    suite = SubElement(root, "testsuite", name=one_line(report.title))
    properties = SubElement(suite, "properties")
    for name, value in particulars(report):
        SubElement(properties, "property", name=name, value=value)
    suite.extend(_case(result, report.expected_failures.get(result.id)) for result in report.results)
    if not report.complete or not (report.passed or report.failures):  # No one check is to blame.
        whole = SubElement(suite, "testcase", classname="enet-oracle", name="certification", time="0")
        SubElement(whole, "failure" if report.complete else "error", message=one_line(report.reason))
    for name, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(name, str(len(suite.findall(f".//{tag}"))))
    suite.set("time", f"{report.seconds:.3f}")
    indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'


def _case(result: Result, expected: str | None) -> Element:
    group = one_line(f"enet-oracle.{result.kind}.{result.family}")
    case = Element("testcase", classname=group, name=printable(result.id), time=f"{result.seconds:.3f}")
    if outcome := _outcome(result, expected):
        tag, message = outcome
        detail = SubElement(case, tag, type=result.status, message=one_line(message))
        detail.text = None if result.status == "skip" else printable(result.message)
    if output := evidence.sentences(result, "output"):
        SubElement(case, "system-err").text = printable("\n".join(output))
    return case


def _outcome(result: Result, expected: str | None) -> tuple[str, str] | None:
    """The element and message, as pytest would give them. Expected failures are strict."""
    if result.status == "pass":
        return None if expected is None else ("failure", f"passed, but was expected to fail: {expected}")
    if result.status == "skip":
        return "skipped", result.message
    if expected is not None:
        return "skipped", f"expected failure: {expected}"
    if not blocks(result):
        return "skipped", f"{result.status} on a hard case"
    return "error" if result.status == "error" else "failure", result.cause or result.message
