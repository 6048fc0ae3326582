import cv2
import numpy as np
import pytest

from capture import FootageSettings, InputError, World, WorldSettings
from capture.world.render import cast

SMALL = {"width_px": 320, "height_px": 240, "noise": 0}


def test_the_defaults_are_the_posters():
    settings = WorldSettings()
    assert (settings.width_px, settings.height_px) == (752, 583)
    assert (settings.rate_hz, settings.baseline_m) == (25, 0.048)


def test_the_seed_decides_every_pixel():
    first, again, other = (World(WorldSettings(width_px=96, height_px=64), s).image(3, 1) for s in (5, 5, 6))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)


def test_a_parallel_rig_has_the_textbook_disparity():
    world = World(WorldSettings(**SMALL, baseline_m=0.1))
    horizontal, vertical = world.disparity_px(4)
    nearness = cast(world.scene, world.rig, world.rig.pose(4, 0)).nearness
    focal_px = 160 / np.tan(np.radians(30))
    assert horizontal == pytest.approx(focal_px * 0.1 * nearness, abs=1e-3)
    assert abs(vertical).max() < 1e-3
    assert horizontal.max() > 5 * horizontal.min() > 0


def test_toeing_in_subtracts_the_vergence_angle():
    parallel, toed = (
        World(WorldSettings(**SMALL, baseline_m=0, vergence_deg=v)).disparity_px(0) for v in (0, 4)
    )
    assert abs(parallel).max() < 1e-3
    assert toed[0, 120, 160] == pytest.approx(-160 / np.tan(np.radians(30)) * np.tan(np.radians(4)), rel=0.01)


@pytest.mark.parametrize("rig", [{}, {"vergence_deg": 6, "distortion": -0.25, "tilt_deg": 2, "roll_deg": 3}])
def test_true_disparity_maps_one_eye_onto_the_other(rig):
    world = World(WorldSettings(**SMALL, **rig), 2)
    left, right = world.image(7, 0).astype(float), world.image(7, 1)
    x, y = np.mgrid[:240, :320][::-1].astype(np.float32) - world.disparity_px(7)

    def error(dx):
        return np.median(abs(cv2.remap(right, x + dx, y, cv2.INTER_CUBIC) - left).mean(2)[40:-40, 40:-40])

    assert error(0) < 2
    assert error(0) < min(error(-0.25), error(0.25))


def test_sensor_noise_has_its_stated_size():
    clean, noisy = (World(WorldSettings(**SMALL | {"noise": sd})).image(0, 0).astype(float) for sd in (0, 4))
    assert (noisy - clean).std((0, 1)) == pytest.approx([4] * 3, rel=0.05)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([3], "must be a WorldSettings, not int"),
        ([{"frames": 5}], "must be a WorldSettings, not dict"),
        ([FootageSettings()], "must be a WorldSettings, not FootageSettings"),
        ([None, -1], "seed must be a whole number"),
    ],
)
def test_a_world_names_a_wrong_argument(arguments, cause):
    with pytest.raises(InputError, match=cause):
        World(*arguments)


@pytest.mark.parametrize("frame", [-1, 10, 1.5, "0", None, [0, 1]])
def test_only_frames_of_the_movie_have_a_disparity(frame):
    with pytest.raises(InputError, match="frame must be a whole number from 0 to 9"):
        World(WorldSettings(**SMALL, frames=10)).disparity_px(frame)


def test_there_is_no_third_eye():
    world = World(WorldSettings(**SMALL, frames=10))
    assert world.image(np.int64(9), 1).shape == (240, 320, 3)
    with pytest.raises(InputError, match="eye must be a whole number from 0 to 1"):
        world.image(0, 2)
