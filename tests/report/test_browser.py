import os
import shutil

import polars as pl
import pytest
from playwright.sync_api import expect, sync_playwright

import plaudit

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
# In CI a missing browser is a failure, not a skip.
pytestmark = pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
HOSTILE = "<script>window.ran=1</script><img src=x onerror='window.ran=1'>"


@pytest.fixture(scope="module")
def report(demo, tmp_path_factory):
    # Escaped as an export would hold it, so that the reader keeps it as the customer's text.
    written = "$1 &lt;script&gt;"
    reviews = demo.with_columns(
        pl.col("hotel_id").replace("Station Inn", HOSTILE),
        text=pl.col("text").str.replace_all("(noise|hear|walls|conditioning)", written),
    )
    folder = tmp_path_factory.mktemp("report") / "out"
    plaudit.analyze(reviews, output=folder, by="traveller")
    return (folder / "report.html").as_uri()


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def page(browser, report):
    page, complaints, requests = browser.new_page(), [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda request: requests.append(request.url))
    page.goto(report)
    yield page
    assert (complaints, requests) == ([], [report])
    page.close()


def test_the_picker_shows_a_place_and_goes_back(page):
    picker, lead = page.locator("[data-test=picker]"), page.locator("[data-test=lead]")
    overall = lead.inner_text()
    picker.select_option(label=page.locator("option", has_text="Garden Court").inner_text())
    expect(lead).to_have_text("Fix first: breakfast.")
    picker.select_option(index=0)
    expect(lead).to_have_text(overall)


def test_markup_in_a_name_or_a_review_shows_as_text(page):
    page.keyboard.press("Tab")
    page.keyboard.press("ArrowDown")  # the hostile name sorts first
    expect(page.locator("[data-test=place]")).to_have_text(HOSTILE)
    expect(page.locator("[data-test=fix]").first).to_contain_text("<script>")
    assert page.evaluate("window.ran") is None
    assert page.locator("img").count() == 0


def test_it_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360


def test_it_reads_without_javascript(browser, report):
    page = browser.new_context(java_script_enabled=False).new_page()
    page.goto(report)
    assert page.locator("[data-test=fix]").count() == 5
    assert page.locator("[data-test=picker]").is_hidden()
