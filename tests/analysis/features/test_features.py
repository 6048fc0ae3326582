import numpy as np
import planted
import pytest
from clips import film, source_of

from analysis import FeatureSettings, feature_stability
from analysis.features.maps import mean_disparity, monocular_features, pooled
from analysis.features.measurement import summarise
from analysis.features.stability_index import index_and_correlation, moments
from capture import InputError, PatchSettings, World, WorldSettings


def index(maps):
    return float(index_and_correlation(moments(maps[:-1], maps[1:]))[0])


def test_an_autoregressive_feature_has_its_known_index():
    rng = np.random.default_rng(0)
    maps = rng.normal(size=(20, 11, 12, 12, 2))
    for frame in range(1, 11):
        maps[:, frame] = 0.8 * maps[:, frame - 1] + 0.6 * maps[:, frame]
    found = summarise([{"disparity": 5 + 3 * block} for block in maps], FeatureSettings(), 0, [], [])
    low, high = found.index["disparity"].interval
    assert low < -2 * (1 - 0.8) < high < low + 0.04
    assert found.by_lag["disparity"][0] == pytest.approx(0.8**found.lags, abs=0.03)
    assert found.by_distance["disparity"][0] == pytest.approx(0, abs=0.04)


def test_orientation_is_circular():
    def orientation(degrees):
        image = 128 + 100 * planted.field(np.radians(90 - degrees), 0.1, 0, sd_px=99)
        return monocular_features(image.astype(np.uint8), 40)["orientation"][0, 0]

    assert np.linalg.norm(orientation(1) - orientation(179)) < 0.1
    assert np.degrees(np.arctan2(*orientation(30)[::-1])) / 2 == pytest.approx(30, abs=1.5)


@pytest.mark.parametrize("rig", [{}, {"baseline_m": 0.15, "speed": 3}])
def test_each_estimator_is_as_slow_as_the_truth(rig):
    noisy, clean = (World(WorldSettings(noise=noise, **rig), 3) for noise in (2, 0))
    measured, true = [], []
    for frame in range(3):
        left, right = (noisy.image(frame, eye) for eye in (0, 1))
        truth_px = clean.disparity_px(frame)[0]
        grey = [image.mean(2).astype(np.uint8) for image in (left, right)]
        disparity = mean_disparity(*grey, (0, float(truth_px.max())), 40)
        measured.append(monocular_features(left, 40) | {"disparity": disparity})
        true.append(
            monocular_features(clean.image(frame, 0), 40)
            | {"disparity": pooled(truth_px, 40) + 0 * disparity}
        )
    assert np.nanmedian(abs(measured[0]["disparity"] - true[0]["disparity"])) < 0.5
    for name in true[0]:
        estimate, truth = (index(np.array([frame[name] for frame in frames])) for frames in (measured, true))
        assert estimate == pytest.approx(truth, rel=0.1, abs=0.005), name


def test_colour_is_absent_from_grey_footage_however_it_is_stored():
    grey = film()[:, :14]
    assert "colour" in feature_stability(source_of(film(colour=True, frames=14))).index
    assert "colour" not in feature_stability(source_of(np.stack([grey] * 3, -1))).index


def test_a_cut_does_not_make_features_look_fast():
    whole = feature_stability(source_of(film()))
    cut = feature_stability(
        source_of(np.concatenate([film()[:, :27], film(seed=2)[:, :1], film()[:, 28:]], 1))
    )
    assert cut.index["luminance"].value == pytest.approx(whole.index["luminance"].value, rel=0.2)


def test_the_index_and_correlation_of_a_small_case():
    first, second = np.array([[0.0], [2], [np.nan]]), np.array([[5.0], [1], [9]])
    assert index_and_correlation(moments(first, second)) == pytest.approx((-(25 + 1) / 2 / (1 * 2), -1))


@pytest.mark.parametrize(("blocks", "has_interval"), [(3, False), (4, True)])
def test_an_interval_needs_four_blocks(blocks, has_interval):
    maps = np.random.default_rng(0).normal(size=(blocks, 3, 4, 4, 1))
    found = summarise([{"disparity": block} for block in maps], FeatureSettings(), 0, [], [])
    assert bool(found.index["disparity"].interval) == has_interval


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"settings": PatchSettings()}, "FeatureSettings"),
        ({"seed": 0.5}, "seed"),
        ({"footage": np.zeros((2, 9, 9))}, "path"),
        ({"footage": "absent.mkv"}, "does not exist"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        feature_stability(**{"footage": source_of(film())} | mistake)
