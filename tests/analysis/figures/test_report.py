import csv
import os
import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import planted
import pytest
from playwright.sync_api import sync_playwright

from analysis import analyze
from analysis.figures.pages import write_page
from capture import PatchSet
from stability.model import read_cells

STORED = Path(__file__).parents[2] / "stored/cells-v1.npz"
NAME = '=1+1</script><img src=x onerror="document.title=1">'
CHROMIUM = shutil.which("chromium") or shutil.which("google-chrome")


@pytest.fixture(scope="module")
def results(population, tmp_path_factory):
    (origin,) = population.run.patches
    origin = replace(origin, recordings=(replace(origin.recordings[0], name=NAME),))
    cells = replace(population.as_cell_file(), run=replace(population.run, patches=(origin,)))
    folder = tmp_path_factory.mktemp("report")
    return folder, analyze(cells, folder)


def test_a_name_like_a_formula_stays_text_in_the_table(results):
    with (results[0] / "cells.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["cell"] for row in rows] == [str(cell) for cell in range(30)]
    assert rows[0]["footage"] == f"'{NAME}"


@pytest.mark.skipif(not CHROMIUM and not os.environ.get("CI"), reason="needs Chromium")
def test_the_report_works_offline_in_a_browser(results, patches):
    folder, measured = results
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        page, problems, requests = browser.new_page(offline=True), [], []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("request", lambda request: requests.append(request.url))
        page.goto((folder / "report.html").as_uri())
        assert NAME in page.title() and NAME in page.inner_text("#methods")
        assert "16,000 samples" in page.inner_text("#methods")

        near_share = np.mean(patches.records["disparity_px"] > 0)
        assert f"{near_share:.0%} of the samples are near" in page.inner_text("main")
        assert page.title().startswith("30 cells from") and "macaque V2" in page.inner_text("#comparisons")

        def shown():
            return [int(text) for text in page.locator("#gallery b").all_inner_texts()]

        page.select_option("#sort", "ddi")
        assert shown() == np.argsort(measured["ddi"]).tolist()
        page.select_option("#filter", "disparity_class=phase")
        assert sorted(shown()) == np.flatnonzero(measured["disparity_class"] == "phase").tolist()
        page.locator("#gallery button").first.click()
        assert page.inner_text("#cell-title") == f"Cell {shown()[0]}"
        assert page.locator("#detail polyline").count() == 7
        assert measured["nearest_neuron"][shown()[0]] in page.inner_text("#curves")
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
        "curves.csv",
        "neurons.svg",
        "gallery.pdf",
        "population.svg",
        "report.html",
    }


def page_text(folder, template, **values):
    write_page(template, folder / "page.html", **values)
    return " ".join((folder / "page.html").read_text(encoding="utf-8").split())


def methods(folder, **changes):
    run = replace(read_cells(STORED).run, **changes)
    summary = {"position_share_kept": None}
    return page_text(folder, "methods.html", run=run, summary=summary, shape=(2, 2, 2, 16, 16))


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({}, "From random weights, we maximised the temporal stability of the activities plus 3 times"),
        ({"start": "a digest"}, "Continuing from earlier cells, we maximised"),
        ({"objective": "isa"}, "we minimised the mean activity under orthonormal subunits"),
        ({"objective": "sfa"}, "we minimised the mean squared change of the whitened activities (slow"),
        ({"objective": "custom"}, "we minimised a loss of our own,"),
    ],
)
def test_the_methods_say_how_the_cells_were_trained(tmp_path, changes, sentence):
    assert sentence in methods(tmp_path, **changes)


def test_nothing_is_claimed_of_a_users_own_arrays(tmp_path):
    own = PatchSet.from_arrays(np.zeros((500, 2, 2, 16, 16), np.uint8), name="mine").origin
    extracted, supplied = methods(tmp_path), methods(tmp_path, patches=(own,))
    for claim in ("was verged", "places that moved", "Rows were aligned,", "We drew", " condition."):
        assert claim in extracted and claim not in supplied
    assert "We used 500 samples" in supplied and "mine were supplied as arrays" in supplied

    assert "are near" not in extracted  # which version 1 did not record
    mixed = methods(tmp_path, patches=(own, *read_cells(STORED).run.patches))
    assert "Rows were aligned in the samples that were cut from footage" in mixed
    footage = page_text(tmp_path, "footage.html", recordings=own.recordings)
    assert "mine was not inspected" in footage and "None" not in footage


def test_the_footage_table_takes_recordings_or_their_records(tmp_path):
    (recording,) = read_cells(STORED).recordings
    typed = page_text(tmp_path, "footage.html", recordings=[recording])
    assert "<td>tiny.mkv<td>12<td>160\N{MULTIPLICATION SIGN}120" in typed
    assert page_text(tmp_path, "footage.html", recordings=[recording.record()]) == typed
