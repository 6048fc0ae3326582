"""Scene statistics, on pictures whose disparities are planted."""

import cv2
import numpy as np
import pandas as pd
import pytest
from clips import film, source_of

import analysis
from cyclopean.cli import run

ZOOM = 1.02


def planted(seed, horizontal_px, vertical_px=0.0, zoom=1.0):
    """Two planes, the lower 4 px nearer, seen by a right eye that is shifted and zoomed about the centre."""
    coarse = np.random.default_rng(seed).integers(0, 256, (80, 107), np.uint8)
    left = cv2.resize(coarse, (320, 240), interpolation=cv2.INTER_CUBIC)
    y, x = np.mgrid[:240, :320].astype(np.float32)
    from_x = x + horizontal_px + 4 * (y >= 120).astype(np.float32)
    from_y = (y - 119.5) * zoom + 119.5 + vertical_px
    return left, cv2.remap(left, from_x, from_y, cv2.INTER_CUBIC, borderMode=cv2.BORDER_REFLECT)


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder, output = tmp_path_factory.mktemp("stills"), tmp_path_factory.mktemp("results") / "features"
    for number, pair in enumerate([planted(0, 5, 3), planted(1, 12, -2), planted(2, 2, zoom=ZOOM)]):
        for eye, image in zip(("left", "right"), pair):
            cv2.imwrite(str(folder / f"{eye}{number}.png"), image)
    assert run(["features", str(folder), "-o", str(output)]) == 0
    return output


def rows_of(results, photograph, direction):
    table = pd.read_csv(results / "disparities.csv")
    return table[(table.photograph == photograph) & (table.direction == direction)].set_index("ring")


@pytest.mark.parametrize(
    ("name", "horizontal_px", "vertical_px"), [("left0.png", 5, 3), ("left1.png", 12, -2)]
)
def test_each_photograph_has_its_planted_disparities(results, name, horizontal_px, vertical_px):
    horizontal, vertical = (rows_of(results, name, way).loc[0] for way in ("horizontal", "vertical"))
    assert [horizontal.p25_px, horizontal.p75_px] == pytest.approx(
        [horizontal_px, horizontal_px + 4], abs=0.3
    )
    assert [vertical.p5_px, vertical.p95_px] == pytest.approx([vertical_px] * 2, abs=0.3)


def test_vertical_disparity_from_a_zoom_grows_with_eccentricity(results):
    rings = rows_of(results, "left2.png", "vertical").loc[1:3]
    # Over a whole ring, the mean of y squared is a quarter of the sum of its squared radii.
    sd_of_y_px = np.hypot(rings.eccentricity_from_px, rings.eccentricity_to_px) / 2
    assert rings.sd_px.tolist() == pytest.approx(((ZOOM - 1) * sd_of_y_px).tolist(), abs=0.15)


def test_stills_have_correlations_over_distance_and_none_over_time(results):
    text = (results / "features.csv").read_text()
    assert "distance" in text and "lag" not in text
    assert all((results / f"{name}.png").stat().st_size for name in ("features", "disparities"))


def test_a_movie_is_one_scene():
    found = analysis.feature_stability(source_of(film()[:, :12]))
    table = found.disparities()
    whole = table[table.ring == 0].set_index("direction")
    assert table.photograph.isna().all() and table.synthetic.nunique() == 1
    _, median_px, _ = found.recordings[0].disparity_px
    assert whole.p50_px.tolist() == [pytest.approx(median_px, abs=1.5), pytest.approx(0, abs=0.1)]
