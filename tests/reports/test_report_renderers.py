import re
from dataclasses import replace
from html.parser import HTMLParser
from xml.etree import ElementTree

import numpy as np
import pytest
from markdown_it import MarkdownIt
from report_samples import HOSTILE, failing_run, hostile_run, results, run_of

import oracle
from oracle import reports
from oracle.reports import plots, scoreboard
from oracle.reports.changes import changes

SVG = "{http://www.w3.org/2000/svg}"
UNPRINTABLE = re.compile("[\x00\x1b\x9b\r\u202e\ud800\uffff]")


class Page(HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.attributes, self.text = set(), [], ""
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)
        self.attributes += attributes

    def handle_data(self, data):
        self.text += data


def from_markdown(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)


@pytest.mark.parametrize("render", [reports.summary, reports.to_markdown, reports.to_html])
def test_a_report_gives_the_cause_the_values_the_replay_and_the_skips(render):
    run = failing_run()
    text = render(run, "my runs")
    text = Page(text).text if render is reports.to_html else text
    smallest = next(finding.smallest for finding in run.findings if finding.smallest.status == "fail")
    assert "not passed" in text.lower()
    assert "RuntimeError: no counts" in text
    assert smallest.cause in text
    assert "likely cause" in text.lower()
    assert f"n={smallest.check.problem.n}" in text
    assert not re.search("given +optimum", text.split("Snippet")[0])  # The values are given once.
    for side in ("given", "expected"):
        assert f"{smallest.evidence[side]['intercept']:.8g}"[:-1] in text
    assert re.search(r"enet-oracle replay 'my runs/failures/[\w-]+\.json' report_samples:heavy_handed", text)
    assert "fit has no offset parameter" in text


def test_the_matrix_counts_passes_failures_and_skips():
    made = results(3, features=("weights",)) + results(1, "fail", features=("weights", "offset"))
    made += results(2, "skip", features=("weights",)) + results(4, "skip", "cox", features=("offset",))
    text = reports.to_markdown(reports.Report("s", made))
    assert "| feature | gaussian | cox |" in text
    assert "| weights | **3/4** (2) | |\n| offset | **0/1** | (4) |" in text


def test_the_terminal_stays_short_however_much_goes_wrong():
    made = [replace(r, cause=r.id, message="words\n" * 1000) for r in results(500, "error")]
    text = reports.summary(reports.Report("s", tuple(made)))
    assert len(text.splitlines()) < 200
    assert "480 more findings" in text


def test_a_silent_fault_is_told_before_a_commoner_one_that_the_solver_admits():
    made = results(9, "unconverged", cause="slow") + results(1, "fail", cause="silent")
    assert reports.summary(reports.Report("s", made)).startswith("Finding 1 of 2: silent")


def test_colour_is_only_used_on_request():
    assert "\x1b" not in reports.summary(failing_run())
    assert "\x1b[1;31mNOT PASSED" in reports.summary(failing_run(), colour=True)


def hostile_documents():
    run, other = hostile_run(), replace(hostile_run(), results=hostile_run().results[1:], settings={})
    yield reports.to_html(run, HOSTILE)
    yield from_markdown(reports.to_markdown(run, HOSTILE))
    for changed in (None, changes(other, run)):
        yield scoreboard.to_html([other, run], changed)
        yield from_markdown(scoreboard.to_markdown([other, run], changed))
    yield scoreboard.to_svg([run])
    yield plots.path_plot([1], [[1]], names=[HOSTILE], title=HOSTILE)


def test_a_solvers_words_stay_text_in_pages():
    for source in hostile_documents():
        page = Page(source)
        assert "<script>window.hit" in page.text
        assert not page.tags & {"script", "img"}
        assert all(value.startswith(("#", "data:")) for name, value in page.attributes if name in ("href", "src"))
        assert "<strong>b</strong>" not in source
        assert not UNPRINTABLE.search(source)


def test_a_solvers_words_stay_text_on_a_terminal_and_in_xml():
    run = hostile_run()
    for text in (reports.summary(run, HOSTILE), scoreboard.to_text([run, run], changes(failing_run(), run))):
        assert "<script>" in text
        assert not UNPRINTABLE.search(text)
    root = ElementTree.fromstring(reports.to_junit(run).encode())
    assert r"\x00\x1b[2J" in root.find(".//system-err").text
    assert ElementTree.fromstring(scoreboard.to_svg([run]).encode()).find(".//script") is None


def outcomes(report):
    suite = ElementTree.fromstring(reports.to_junit(report)).find("testsuite")
    found = {case.get("name"): case[0].tag if len(case) else "passed" for case in suite.iter("testcase")}
    tags = list(found.values())
    totals = [len(tags), *map(tags.count, ("failure", "error", "skipped"))]
    assert [int(suite.get(name)) for name in ("tests", "failures", "errors", "skipped")] == totals
    return found


def test_junit_agrees_with_the_verdict():
    statuses = ("pass", "fail", "error", "unconverged", "undecided", "skip")
    run = run_of({status: status for status in statuses})
    assert list(outcomes(run).values()) == ["passed", "failure", "error", "failure", "failure", "skipped"]
    hard = replace(run, results=tuple(replace(result, hard=True) for result in run.results))
    assert list(outcomes(hard).values()) == ["passed", "failure", "error", "skipped", "skipped", "skipped"]
    assert outcomes(run_of({"a": "skip"})) == {"a": "skipped", "certification": "failure"}
    assert outcomes(run_of({"a": "pass"}, stopped="interrupted")) == {"a": "passed", "certification": "error"}


def test_junit_holds_expected_failures_strictly():
    run = run_of({"a": "fail", "b": "pass"}, expected_failures={"a": "known", "b": "known"})
    assert outcomes(run) == {"a": "skipped", "b": "failure"}


def test_a_run_with_no_results_renders(tmp_path):
    empty = reports.Report("", ())
    assert "No check passed" in reports.write(empty, tmp_path).read_text()
    assert "not passed" in scoreboard.to_html([empty])


def test_accuracy_puts_wrong_answers_above_the_tolerance_and_right_ones_below():
    made = results(5000, excess=(0, 1e-12), tol=1e-8) + results(1, "fail", excess=(1e-7, np.inf), tol=1e-8)
    root = ElementTree.fromstring(plots.accuracy_plot(made))
    dots = [dot for dot in root.iter(f"{SVG}circle") if len(dot)]
    heights = {dot.get("class"): float(dot.get("cy")) for dot in dots}
    assert heights["dot fail"] < float(root.find(f"{SVG}line[@class='rule']").get("y1")) < heights["dot pass"]
    assert len(dots) < 1000


def test_rings_lie_on_the_true_path_only_where_the_solver_is_right():
    root = ElementTree.fromstring(plots.path_plot([0.1, 1, 0.01], [[1], [0], [2]], given=[[1], [0], [1]]))
    line = [tuple(map(float, point.split(","))) for point in root.find(f".//{SVG}polyline").get("points").split()]
    rings = [(float(ring.get("cx")), float(ring.get("cy"))) for ring in root.iter(f"{SVG}circle")]
    assert rings == [line[0], line[1], (line[2][0], line[1][1])]
    assert line[1][0] == pytest.approx((line[0][0] + line[2][0]) / 2)  # Lambda is on a log scale.
    assert line[0][1] > line[1][1] > line[2][1]


@pytest.mark.parametrize(
    ("lambdas", "coefs", "given", "lines"),
    [
        ([1, 0], [[0, 0], [1, 0]], None, 1),
        ([1], [[0.0]], None, 0),
        ([2, 1], [[0], [0]], [[np.nan], [np.inf]], 1),
        ([1e99, 1e-300], [[5e-324], [0]], None, 1),
        ([1 + 1e-15, 1], [[1e99], [-1e99]], None, 1),
        ([2, 1], np.ones((2, 3, 2)), None, 6),
        ([2, 1], np.ones((2, 5000)), None, plots.MOST_LINES),
    ],
)
def test_awkward_paths_are_drawn(lambdas, coefs, given, lines):
    source = plots.path_plot(lambdas, coefs, given=given)
    assert len(ElementTree.fromstring(source).findall(f".//{SVG}polyline")) == lines
    assert not re.search(r"\b(nan|inf)\b", source)


def test_long_names_keep_the_ends_that_tell_them_apart():
    names = [f"systolic_blood_pressure_at_rest [{label}]" for label in ("versicolor", "virginica")]
    root = ElementTree.fromstring(plots.path_plot([1], [[1, 2]], names=names))
    labels = {text.text for text in root.iter(f"{SVG}text")}
    assert {"systolic_bloo…[versicolor]", "systolic_bloo… [virginica]"} <= labels


def test_a_path_of_the_wrong_shape_is_refused():
    with pytest.raises(oracle.InputError, match="each of 2 lambdas"):
        plots.path_plot([2, 1], [[1.0]])
    with pytest.raises(oracle.InputError, match="2 names for 1"):
        plots.path_plot([1], [[1.0]], names=["a", "b"])
