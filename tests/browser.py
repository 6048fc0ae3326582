"""Pages in a real browser, with no network."""

import csv
import io
import os
import shutil
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

import pytest
from playwright.sync_api import sync_playwright

CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")
PHONE = {"width": 390, "height": 800}


@contextmanager
def chromium():
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("needs Chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@contextmanager
def opened(browser, path):
    """The page, which must raise no error and ask for no other file."""
    page, problems, requests = browser.new_page(offline=True), [], set()
    page.set_default_timeout(15_000)
    page.on("pageerror", lambda error: problems.append(error))
    page.on("request", lambda request: requests.add(request.url))
    page.goto(path.as_uri())
    yield page
    page.close()
    assert not problems
    assert {url.split("#")[0] for url in requests if not url.startswith(("data:", "blob:"))} == {
        path.as_uri()
    }


def download(page, file):
    """The text that a file's button saves."""
    with page.expect_download() as saving:
        page.get_by_title(f"Download {file}", exact=True).click()
    assert saving.value.suggested_filename == file
    return Path(saving.value.path()).read_bytes().decode()


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))


def words_in(svg):
    return [node.text for node in ElementTree.fromstring(svg).iter("{http://www.w3.org/2000/svg}text")]


def fits_a_phone(page):
    """Nothing sticks out, and no figure is shrunk until its text is lost."""
    page.set_viewport_size(PHONE)
    page.wait_for_function("[...document.images].every((image) => image.naturalWidth > 0)")
    shrunk = (
        "[...document.querySelectorAll('.wide img')].some((image) => image.width < image.naturalWidth - 1)"
    )
    return page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"] and not page.evaluate(
        shrunk
    )


def check_study(folder):
    """What every study's report owes its reader. Returns the text above its contents."""
    with chromium() as browser, opened(browser, folder / "report.html") as page:
        links = page.eval_on_selector_all("#contents a", "links => links.map((link) => link.hash)")
        assert len(links) == page.locator("h2").count() >= 2
        page.click(f"#contents a[href='{links[-1]}']")
        assert page.evaluate("scrollY") > 0
        figures = page.eval_on_selector_all("figure", "figures => figures.map((each) => each.dataset.file)")
        assert sorted(figures) == sorted(path.name for path in folder.glob("*.svg"))
        assert download(page, figures[-1]) == (folder / figures[-1]).read_bytes().decode()
        assert page.locator("table:not([data-file])").count() == 0
        table = page.locator("table").first
        assert len(rows_of(download(page, table.get_attribute("data-file")))) == table.locator("tr").count()
        assert fits_a_phone(page)
        return " ".join(page.locator("main > :has(~ #contents)").all_inner_texts())
