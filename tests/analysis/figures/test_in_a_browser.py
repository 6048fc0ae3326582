"""The report, as a reader works in it."""

from dataclasses import replace

import numpy as np
import pypdfium2
import pytest
from browser import PHONE, chromium, download, fits_a_phone, opened, rows_of, words_in

from analysis import StimulusSettings, analyze
from capture import Finding
from stability import TrainSettings, train

NAME = '=1+1</script><img src=x onerror="document.title=1">'
FINDING = Finding("offset", "The right eye starts 3 frames late.")
UNTUNED = 4


@pytest.fixture(scope="module")
def results(population, tmp_path_factory):
    (origin,) = population.run.patches
    origin = replace(origin, recordings=(replace(origin.recordings[0], name=NAME, findings=(FINDING,)),))
    cells = population.as_cell_file()
    filters = cells.filters.copy()
    filters[UNTUNED, :, 1] = 0
    folder = tmp_path_factory.mktemp("report")
    return folder, analyze(replace(cells, filters=filters, run=replace(cells.run, patches=(origin,))), folder)


@pytest.fixture(scope="module")
def browser():
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser, results):
    with opened(browser, results[0] / "report.html") as page:
        yield page


@pytest.fixture
def measured(results):
    return results[1]


def shown(page):
    return [int(text) for text in page.locator("#gallery b").all_inner_texts()]


def open_cell(page):
    return int(page.inner_text("#cell-title").split()[1]) if page.is_visible("#detail") else None


def state(page):
    return (
        open_cell(page),
        shown(page),
        [page.input_value(f"#{name}") for name in ("sort", "order", "show", "r2")],
    )


def visit(page, fragment):
    page.goto(f"{page.url.split('#')[0]}#{fragment}")


def test_the_address_holds_the_cell_and_the_choices_and_back_and_reload_work(page, browser, results):
    states = [state(page)]
    for act in (
        lambda: page.select_option("#sort", "ddi"),
        lambda: page.select_option("#show", "tuned"),
        lambda: (page.fill("#r2", "0.8"), page.press("#r2", "Enter")),
        lambda: page.locator("#gallery button").nth(1).click(),
    ):
        act()
        states.append(state(page))
        assert states[-1] != states[-2]
    assert page.url.endswith(f"#cell={shown(page)[1]}&sort=ddi&order=down&show=tuned&r2=0.8")
    with opened(browser, results[0] / "report.html") as other:
        other.goto(page.url)
        assert state(other) == states[-1]
    page.reload()
    assert state(page) == states[-1]
    for earlier in reversed(states[:-1]):
        page.go_back()
        assert state(page) == earlier


def test_a_wrong_address_gives_the_plain_page_and_a_section_keeps_the_choices(page):
    plain = state(page)
    visit(page, "cell=30&sort=constructor&show=<b>&r2=many&view=x")
    assert state(page) == plain
    visit(page, "sort=ddi")
    chosen = state(page)
    page.click("#contents >> text=Training")
    assert state(page) == chosen != plain and page.evaluate("scrollY") > 1000


def test_arrow_keys_step_through_the_cells_as_they_are_shown(page):
    page.select_option("#sort", "frequency_cpp")
    first, second, third = shown(page)[:3]
    page.locator("#gallery button").first.click()
    seen = []
    for key in ("ArrowLeft", "ArrowRight", "ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
        seen.append(open_cell(page))
    assert seen == [first, second, third, second] and f"#cell={second}&" in page.url
    page.click("#next")
    assert open_cell(page) == third
    page.keyboard.press("Escape")
    assert open_cell(page) is None and page.url.endswith("#sort=frequency_cpp")


def test_tables_curves_and_figures_can_be_taken_out(page, results, measured):
    for file in ("cells.csv", "curves.csv", "population.svg", "neurons.svg", "training.svg"):
        assert download(page, file) == (results[0] / file).read_bytes().decode()
    assert {str(cell) for cell in range(30)} <= set(words_in(download(page, "gallery.svg")))
    header, training, _ = rows_of(download(page, "training.csv"))
    scores = measured.cells.run.training
    assert float(training[header.index("Stability")]) == pytest.approx(scores["stability"], abs=1e-3)
    assert int(training[header.index("Samples")]) == scores["samples"]
    v1 = dict(zip(*rows_of(download(page, "neurons.csv"))[0:3:2]))
    assert float(v1["Distance from these cells"]) == pytest.approx(
        measured.beside_v1.distance.value, abs=0.006
    )
    assert " to " in v1["Distance from these cells, 95% interval"]

    visit(page, "cell=2")
    header, *points = rows_of(download(page, "cell-2-disparity.csv"))
    responses = [float(row[header.index("response")]) for row in points if row[1] == "correlated dots"]
    assert responses == pytest.approx(measured.stereograms.correlated[2], rel=1e-5)
    assert "anticorrelated" in words_in(download(page, "cell-2-disparity.svg"))


def test_all_cells_stand_in_a_table_that_sorts(page, measured):
    page.select_option("#view", "table")
    for expected in (np.argsort(-measured["ddi"]), np.argsort(measured["ddi"])):
        page.click("#cell-table >> text=Disparity discrimination index")
        assert [int(text) for text in page.locator("#cell-table tr + tr th").all_inner_texts()] == list(
            expected
        )
    values = page.locator("#cell-table td:first-of-type").all_inner_texts()
    assert list(map(float, values)) == pytest.approx(np.sort(measured["ddi"]), rel=0.01)


def test_a_cells_values_are_grouped_named_and_defined(page, measured):
    cell = int(np.nanargmax(measured["r_squared"]))
    visit(page, f"cell={cell}")
    assert page.locator("#values h4").count() == 6 and "_" not in page.inner_text("#values")
    row = page.locator("#values details", has_text="Spatial frequency")
    assert row.locator("b").inner_text() == f"{measured['frequency_cpp'][cell]:.3g} cycles/px"
    row.locator("summary").click()
    assert "How fine the stripes are. Column frequency_cpp." in row.inner_text()

    assert page.locator("#pictures .colour-bar").count() == page.locator("#pictures svg").count() == 5
    words = set(page.locator("#detail svg text").all_text_contents())
    assert {
        "Subunit",
        "Weight / largest",
        "Vertical disparity (px)",
        "Orientation (deg)",
        "Response",
    } <= words
    assert page.locator("#detail polyline").count() == 7
    assert measured["nearest_neuron"][cell] in page.inner_text("#curves")
    points = page.locator("#curves polyline").first.get_attribute("points").split()
    heights = [-float(point.split(",")[1]) for point in points]
    assert np.corrcoef(heights, measured.stereograms.correlated[cell])[0, 1] > 0.999


def test_the_most_tuned_cells_come_first_and_blanks_last(page, measured):
    page.select_option("#sort", "ddi")
    assert shown(page) == np.argsort(-measured["ddi"]).tolist()
    page.select_option("#order", "up")
    assert shown(page) == np.argsort(measured["ddi"]).tolist()
    page.select_option("#show", "tuned")
    assert UNTUNED not in shown(page)
    assert sorted(shown(page)) == np.flatnonzero(measured["tuning_class"] != "").tolist()
    page.select_option("#show", "disparity_class:phase")
    assert sorted(shown(page)) == np.flatnonzero(measured["disparity_class"] == "phase").tolist()
    blanks = np.flatnonzero(np.isnan(measured["preferred_disparity_px"])).tolist()
    for order in ("up", "down"):
        visit(page, f"sort=preferred_disparity_px&order={order}")
        assert shown(page)[-len(blanks) :] == blanks


def test_the_first_screen_says_whether_the_run_is_good(page, measured):
    expected = {
        "verdict": str(measured.verdict),
        "training": f"It converged in {measured.cells.run.steps} steps. The loss is",
        "footage": FINDING.message,
        "controls": "--shuffle eyes",
    }
    for name, words in expected.items():
        assert words in page.inner_text(f"#check-{name}")
    contents = page.locator("#contents").bounding_box()
    assert page.locator(".checks").bounding_box()["y"] < contents["y"] < page.viewport_size["height"]
    assert page.locator("#contents a").count() == page.locator("h2").count() == 7


def test_an_unfinished_control_says_so_first(patches, browser, tmp_path):
    control = train(patches, TrainSettings(cells=3, shuffle="eyes", max_steps=2))
    analyze(control, tmp_path, stimuli=StimulusSettings(trials=20))
    with opened(browser, tmp_path / "report.html") as page:
        doubts = " ".join(page.locator(".checks .doubt").all_inner_texts())
        assert all(words in doubts for words in ("are poor", "has not converged", "shuffled in eyes"))
        page.locator("#gallery button").first.click()
        assert "NaN" not in page.inner_html("#detail")


def test_a_phone_shows_all_of_it(page):
    assert fits_a_phone(page)
    visit(page, "view=table")
    assert fits_a_phone(page)
    visit(page, "cell=2")
    edges = page.eval_on_selector_all(
        "#detail *", "all => all.map((each) => each.getBoundingClientRect().right)"
    )
    assert max(edges) <= PHONE["width"] and page.locator("#curves svg").first.bounding_box()["width"] > 240


@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_an_open_cell_prints_on_one_sheet_with_its_numbers(page, measured, paper):
    visit(page, "cell=2")
    (sheet,) = pypdfium2.PdfDocument(page.pdf(format=paper))
    text = " ".join(sheet.get_textpage().get_text_bounded().split())
    assert "Cell 2" in text and f"Disparity discrimination index {measured['ddi'][2]:.3g}" in text
    assert "mismatch in frequency" in text and "Orientation (deg)" in text and "The population" not in text


def test_a_name_stays_text_on_the_page_and_in_its_tables(page, patches):
    assert page.title() == f"30 cells from {NAME}" and NAME in page.inner_text("#methods")
    for file in ("cells.csv", "footage.csv"):
        assert f"'{NAME}" in rows_of(download(page, file))[1]
    assert "16,000 samples" in page.inner_text("#methods") and "macaque V2" in page.inner_text("#comparisons")
    near_share = np.mean(patches.records["disparity_px"] > 0)
    assert f"{near_share:.0%} of the samples are near" in page.inner_text("main")
