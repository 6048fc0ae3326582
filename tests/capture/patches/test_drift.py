"""Eye movements: which sites drift, and how."""

from types import SimpleNamespace

import numpy as np
import pytest
from clips import film, source_of
from planted_sites import moment_of, noise, sampler_of, survey_of

from capture import InputError, PatchSettings, extract
from capture.patches.array_files import drifts_of
from capture.patches.drift import DriftPlan, axis_of, moves_usefully, runs_along_stripes
from capture.vision.orientation import Texture, alignment, measure_texture

SETTINGS = PatchSettings()
STILL, HORIZONTAL, OBLIQUE, VERTICAL, FAST, LOST = (0, 0), (5, 0), (4, -4), (0, 5), (30, 0), (np.inf, np.inf)


def plan_for(flows, scale=1):
    """`flows` counts the places with each flow."""
    flows_px = np.repeat(np.reshape(list(flows), (-1, 2)), list(flows.values()), axis=0)
    return DriftPlan.of(SimpleNamespace(flows_px=flows_px, scale=scale), SETTINGS)


def stripes(angle_deg):
    y, x = np.mgrid[:64, :64]
    across = x * np.cos(np.radians(angle_deg)) + y * np.sin(np.radians(angle_deg))
    return (128 + 100 * np.sin(0.5 * across)).astype(np.uint8)


def test_axes_are_thirds_of_a_quadrant():
    angles_rad = np.radians([0, 29, 31, 59, 61, 90, 149, 151, 270])
    vectors = np.c_[np.cos(angles_rad), np.sin(angles_rad)]
    assert axis_of(vectors).tolist() == [0, 0, 1, 1, 2, 2, 1, 0, 2]


def test_useful_motion_runs_from_the_shortest_drift_to_the_top_of_the_band():
    useful = moves_usefully(np.array([np.nan, 1.99, 2, 12, 12.01]), SETTINGS)
    assert useful.tolist() == [False, False, True, True, False]


@pytest.mark.parametrize(
    ("flows", "own_shares", "is_ample"),
    [
        ({HORIZONTAL: 4, OBLIQUE: 3, VERTICAL: 3}, [0.4, 0.3, 0.3], True),
        ({HORIZONTAL: 9, VERTICAL: 1}, [0.5, 0, 0.1], True),
        ({STILL: 9, VERTICAL: 1}, [0, 0, 0.1], False),
        ({FAST: 3, LOST: 3, OBLIQUE: 2, VERTICAL: 2}, [0, 0.5, 0.5], True),  # the fast ones are passed over
        ({FAST: 8, VERTICAL: 2}, [0, 0, 0.2], False),  # and here they drift
        ({STILL: 0}, [0, 0, 0], False),
    ],
)
def test_drift_makes_up_what_is_lacking(flows, own_shares, is_ample):
    plan = plan_for(flows)
    assert (plan.own_shares.tolist(), plan.is_ample) == (pytest.approx(own_shares), is_ample)
    assert plan.simulated_share == pytest.approx(1 - sum(own_shares))


def test_the_plan_is_made_at_the_scale_of_the_patches():
    assert plan_for({FAST: 1}, scale=0.25).own_shares.tolist() == [0.5, 0, 0]


def test_motion_that_is_too_common_is_kept_by_chance():
    flow_px = np.repeat([HORIZONTAL, VERTICAL, STILL, (np.nan, np.nan)], 2000, axis=0)
    plan = plan_for({HORIZONTAL: 8, VERTICAL: 2})
    kept = plan.keeps_own_motion(flow_px, SETTINGS, np.random.default_rng(0))
    assert kept.reshape(4, -1).mean(1) == pytest.approx([0.5 / 0.8, 1, 0, 0], abs=0.03)


@pytest.mark.parametrize(
    ("flows", "shares"), [({STILL: 1}, [1 / 3] * 3), ({HORIZONTAL: 5, OBLIQUE: 1}, [0, 1 / 3, 2 / 3])]
)
def test_drifts_are_2_to_8_px_and_favour_the_axes_that_lack_motion(flows, shares):
    drifts_px = plan_for(flows).draw(9000, SETTINGS, np.random.default_rng(0))
    lengths_px = np.linalg.norm(drifts_px, axis=1)
    assert (lengths_px.min(), lengths_px.max()) == (2, 8)
    assert lengths_px.mean() == pytest.approx(5, abs=0.3) and abs(drifts_px.mean(0)).max() < 0.15
    assert np.bincount(axis_of(drifts_px)) / 9000 == pytest.approx(shares, abs=0.02)


@pytest.mark.parametrize("angle_deg", [0, 25, 90, 140])
def test_motion_within_30_degrees_of_pure_stripes_runs_along_them(angle_deg):
    maps = measure_texture(stripes(angle_deg), 6, (32, 32))
    texture = Texture(*(each[16, 16] for each in maps))
    headings_rad = np.radians(angle_deg + 90 + np.array([0, 27, -27, 180, 33, -33, 90]))
    along = runs_along_stripes(5 * np.c_[np.cos(headings_rad), np.sin(headings_rad)], texture)
    assert along.tolist() == [True] * 4 + [False] * 3


def test_no_motion_runs_along_a_texture_with_no_orientation():
    maps = measure_texture(noise(64, 64), 12, (32, 32))
    assert not runs_along_stripes(
        np.array([HORIZONTAL, OBLIQUE, VERTICAL]), Texture(*(each[16, 16] for each in maps))
    ).any()


def test_alignment_is_one_for_parallel_stripes_and_none_for_crossed_ones():
    assert alignment(np.array([stripes(30), stripes(30) // 4])) == pytest.approx(1, abs=0.01)
    assert alignment(np.array([stripes(30), stripes(120) // 4])) == pytest.approx(0, abs=0.01)


@pytest.mark.parametrize(("orientation_rad", "share"), [(0, 0), (np.pi / 2, 1)])
def test_a_site_that_moves_along_its_stripes_drifts_instead(orientation_rad, share):
    survey = survey_of(noise(2, 30, 30), flows_px=[(1, 0), (1, 1), (0, 1)])
    texture = Texture(np.full((30, 30), orientation_rad), np.ones((30, 30)), np.ones((30, 30), bool))
    moment = moment_of(survey)._replace(texture=texture)
    _, records = sampler_of(survey, eye_movements="auto").sample(moment, 50)
    assert len(records) == 50 and drifts_of(records).any(1).mean() == share


def test_sites_that_come_round_again_drift():
    survey = survey_of(noise(2, 12, 12), flows_px=[(1, 0), (1, 1), (0, 1)])
    _, records = sampler_of(survey, eye_movements="auto").sample(moment_of(survey), 40)
    assert drifts_of(records).any(1).tolist() == [False] * 9 + [True] * 31
    assert records["motion_px"].tolist() == [1] * 9 + [0] * 31


def test_each_mode_simulates_what_it_says():
    def simulated(eyes, **settings):
        return extract(source_of(eyes), PatchSettings(samples=500, **settings)).origin.simulated_share

    moving, still = film()[:, :12], film()[:, [0] * 4]
    assert simulated(moving, eye_movements="none") == simulated(moving, recipe="poster") == 0
    assert 0 < simulated(moving) < 0.6
    assert simulated(moving, eye_movements="only") == simulated(still) == 1
    with pytest.raises(InputError, match="still"):
        simulated(still, eye_movements="none")
