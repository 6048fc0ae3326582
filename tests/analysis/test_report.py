import csv
import json
import os
import shutil

import numpy as np
import planted
import pytest
from playwright.sync_api import sync_playwright

from analysis import analyze
from stability import Population

NAME = '=1+1</script><img src=x onerror="document.title=1">'
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def results(population, tmp_path_factory):
    provenance = json.loads(json.dumps(population.provenance))
    provenance["patches"][0]["recordings"][0]["name"] = NAME
    folder = tmp_path_factory.mktemp("report")
    return folder, analyze(Population(population.filters, population.basis, provenance), folder)


def test_a_hostile_name_stays_text_in_the_table(results):
    with (results[0] / "cells.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["cell"] for row in rows] == [str(cell) for cell in range(30)]
    assert rows[0]["footage"] == f"'{NAME}"


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_the_report_works_offline_in_a_browser(results):
    folder, measured = results
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, problems, requests = browser.new_page(offline=True), [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        assert NAME in page.title() and NAME in page.inner_text("#methods")
        assert "16,000 samples" in page.inner_text("#methods")

        def shown():
            return [int(text) for text in page.locator("#gallery b").all_inner_texts()]

        page.select_option("#sort", "ddi")
        assert shown() == np.argsort(measured["ddi"]).tolist()
        page.select_option("#filter", "disparity_class=phase")
        assert sorted(shown()) == np.flatnonzero(measured["disparity_class"] == "phase").tolist()
        page.locator("#gallery button").first.click()
        assert page.inner_text("#cell-title") == f"Cell {shown()[0]}"
        assert page.locator("#detail polyline").count() == 6
        page.wait_for_function("[...document.images].every((image) => image.naturalWidth > 0)")
        browser.close()
    assert not problems and [url for url in requests if not url.startswith("data:")] == [
        (folder / "report.html").as_uri()
    ]


@pytest.mark.parametrize("filters", [planted.cell()[None, :1, :, 5:-5], np.zeros((2, 2, 2, 8, 8), int)])
def test_filters_alone_are_enough(tmp_path, filters):
    np.savez(tmp_path / "theirs.npz", filters=filters)
    analyze(tmp_path / "theirs.npz", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "cells.csv",
        "gallery.pdf",
        "population.svg",
        "report.html",
    }
