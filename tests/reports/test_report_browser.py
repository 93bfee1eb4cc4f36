import shutil

import pytest
from report_samples import failing_run, hostile_run

from oracle import reports
from oracle.reports import scoreboard

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def browser():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        flags = ["--disable-gpu", "--disable-quic", "--disable-background-networking"]
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=flags)


@pytest.fixture
def visit(browser):
    """Opens a file offline. The page may ask for nothing else, and the browser may have no complaint."""
    extras = []

    def open_page(file, width=1200, scheme="light"):
        page = browser.new_page(viewport={"width": width, "height": 900}, color_scheme=scheme, offline=True)
        page.on("request", lambda request: request.url == file.as_uri() or extras.append(request.url))
        page.on("console", lambda message: extras.append(message.text))
        page.goto(file.as_uri())
        return page

    yield open_page
    assert not extras


def test_the_page_opens_with_the_verdict_and_the_findings(visit, tmp_path):
    page = visit(reports.write(failing_run(), tmp_path))
    assert page.inner_text("h1").split() == ["Not", "passed", "heavy", "2.0"]
    sections = ("h1", "#finding-1", "#coverage", "#accuracy + p + div svg", "#path + p + div svg")
    tops = [page.locator(section).bounding_box()["y"] for section in sections]
    assert tops == sorted(tops)
    assert tops[1] < 900
    assert page.locator(".matrix td.skip").first.is_visible()
    page.locator(".matrix a").first.click()
    assert page.locator("article:target").is_visible()


def test_the_page_alone_gives_the_snippet_and_the_saved_failure(visit, tmp_path):
    page, smallest = visit(reports.write(failing_run(), tmp_path)), failing_run().findings[0].smallest
    page.get_by_text("Snippet for a bug report").first.click()
    assert page.locator("details[open] pre").inner_text() == reports.snippet(smallest, "heavy 2.0")
    with page.expect_download() as download:
        page.get_by_text("download the saved failure").first.click()
    assert reports.load_failure(download.value.path()).check.id == smallest.check.id


@pytest.mark.parametrize("make", [failing_run, hostile_run])
def test_pages_fit_a_phone_and_run_nothing(make, visit, tmp_path):
    (board := tmp_path / "board.html").write_text(scoreboard.to_html([make(), make()]), encoding="utf-8")
    for file in (reports.write(make(), tmp_path), board):
        page = visit(file, width=360)
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("window.hit") is None
        assert page.locator("script, img").count() == 0


def test_the_page_follows_dark_mode(visit, tmp_path):
    file = reports.write(failing_run(), tmp_path)
    red = "Number(getComputedStyle(document.querySelector('{}')).{}.match(/\\d+/)[0])".format
    for scheme in ("light", "dark"):
        page = visit(file, scheme=scheme)
        for paper, ink in (
            (red("body", "backgroundColor"), red("body", "color")),
            (red(".paper", "fill"), red(".strong", "fill")),
        ):
            contrast = page.evaluate(paper) - page.evaluate(ink)
            assert contrast > 150 if scheme == "light" else contrast < -150
