"""The walk through a moment's sites, on strips whose every site has a known fate."""

import copy

import numpy as np
import pytest
from planted_sites import in_order, moment_of, noise, sampler_of, sites_of, strip, survey_of

from capture.patches import searching
from capture.patches.selection import Fate


def places(records):
    """The numbers of a strip's sites."""
    return (records["x_px"] // 2).tolist()


def tally(sampler):
    return {fate.name: count for fate, count in zip(Fate, sampler.fates, strict=True) if count}


def batch_sizes(monkeypatch, name):
    """A list that fills with the number of sites in each call of one of the rule's tests."""
    sizes, judge = [], getattr(searching, name)

    def counting(values, *others):
        sizes.append(len(values))
        return judge(values, *others)

    monkeypatch.setattr(searching, name, counting)
    return sizes


def test_sites_are_every_second_corner_that_the_left_eye_has_lit():
    lit = np.full((2, 11, 14), 255, np.uint8)
    lit[0, :, 0] = 0
    sampler = sampler_of(survey_of(noise(5, 11, 14), lit=lit, lag=2))
    assert sorted(sites_of(sampler).tolist()) == [[0, 2], [0, 4], [0, 6], [2, 2], [2, 4], [2, 6]]
    assert sampler.starts.tolist() == [0, 1, 2]
    assert (sampler.cuts, sampler.moments_tried, sampler.pass_share, tally(sampler)) == (0, 0, 0, {})


def test_a_picture_too_small_for_a_patch_has_no_moments():
    sampler = sampler_of(survey_of(noise(3, 7, 20)))
    assert (len(sites_of(sampler)), len(sampler.starts)) == (0, 0)


def test_the_seed_shuffles_the_sites_and_gives_each_moment_its_own_start():
    survey = survey_of(strip(5, frames=60))
    first, again, other = (sampler_of(survey, seed) for seed in (0, 0, 1))
    assert sites_of(first).tolist() == sites_of(again).tolist() != sites_of(other).tolist()
    assert set(first.first_site) == {0, 1, 2, 3, 4}
    assert set(sampler_of(survey_of(strip(1, frames=60))).first_site) == {0}


def test_a_moment_goes_once_round_the_sites_from_its_start():
    survey = survey_of(strip(6))
    sampler, moment = in_order(survey), moment_of(survey, 1)
    sampler.first_site[1] = 4
    assert [places(sampler.sample(moment, 4)[1]) for _ in range(3)] == [[4, 5, 0, 1], [2, 3], []]
    assert sampler.visited.tolist() == sampler.kept.tolist() == [0, 6, 0, 0]


def test_sites_after_the_last_one_needed_are_left_for_later():
    survey = survey_of(strip(10))
    sampler, moment = in_order(survey), moment_of(survey, moving=[1, 4, 5, 8])
    assert places(sampler.sample(moment, 3)[1]) == [1, 4, 5]
    assert (sampler.visited[0], tally(sampler)) == (6, {"KEPT": 3, "SLOW": 3})
    assert places(sampler.sample(moment, 3)[1]) == [8]
    assert (sampler.visited[0], tally(sampler)) == (10, {"KEPT": 4, "SLOW": 6})


def test_a_record_tells_where_when_and_how_well():
    left = noise(5, 12, 30)
    right = np.roll(left, -4, axis=2)
    survey = survey_of(left, right, disparities_px=[3], lag=2)
    pixels, records = sampler_of(survey).sample(moment_of(survey, 1, moving=[5]), 9)
    assert sorted(records["y_px"]) == [0, 2, 4]
    for sample, record in zip(pixels, records):
        assert record.item() == pytest.approx((0, 1, 1 / 25, 10, record["y_px"], 3, 1, 1, 1, 0, 0), abs=1e-4)
        rows = slice(record["y_px"], record["y_px"] + 8)
        assert np.array_equal(sample[:, 0], left[[1, 3], rows, 10:18])
        assert np.array_equal(sample[:, 1], right[[1, 3], rows, 7:15])


@pytest.mark.parametrize(("vergence_px", "kept"), [(3, [2, 3, 4, 5]), (-2, [0, 1, 2, 3, 4])])
def test_vergence_can_take_the_right_patch_out_of_the_frame(vergence_px, kept):
    survey = survey_of(strip(6), disparities_px=[vergence_px])
    sampler = in_order(survey, condition="random")
    assert places(sampler.sample(moment_of(survey), 6)[1]) == kept
    assert tally(sampler) == {"KEPT": len(kept), "OUTSIDE": 6 - len(kept)}


def test_each_failure_is_tallied_at_its_own_site():
    left = strip(24)
    left[..., 16:24] = 100  # site 8
    right = left.copy()
    right[..., 24:32] = noise(8, 8, seed=1)  # site 12
    lit = np.full((2, *left.shape[1:]), 255, np.uint8)
    lit[1, :, 32] = 0  # sites 13 to 16
    survey = survey_of(left, right, lit=lit)
    moment = moment_of(survey, moving=[3, 8, 12, 16, 20])
    moment.flow_px[4, [4, 6], 0] = np.nan, 9  # sites 0 and 1
    sampler = in_order(survey)
    assert places(sampler.sample(moment, 2)[1]) == [3, 20]
    assert tally(sampler) == {
        "KEPT": 2,
        "LOST": 1,
        "FAST": 1,
        "SLOW": 14,
        "OUTSIDE": 1,
        "FLAT": 1,
        "UNMATCHED": 1,
    }


@pytest.mark.parametrize(("min_contrast", "count"), [(9.9, 5), (10.1, 0)])
def test_min_contrast_is_an_sd_in_grey_levels(min_contrast, count):
    stripes = np.full_like(strip(5), 100)
    stripes[:, ::2] = 120
    survey = survey_of(stripes)
    assert len(sampler_of(survey, min_contrast=min_contrast).sample(moment_of(survey), 5)[1]) == count


def test_the_random_condition_measures_the_match_and_ignores_it():
    survey = survey_of(strip(9), strip(9, seed=1))
    _, records = in_order(survey, condition="random").sample(moment_of(survey), 5)
    assert places(records) == [0, 1, 2, 3, 4]
    assert (records["confidence"] != 0).all() and records["confidence"].max() < 0.7


def test_a_cut_gives_nothing_and_a_quota_of_none_tries_nothing():
    survey = survey_of(strip(5))
    sampler = in_order(survey)
    for moment, quota in ((moment_of(survey, 1, is_cut=True), 3), (moment_of(survey, 2), 0)):
        pixels, records = sampler.sample(moment, quota)
        assert (pixels.shape, records.shape) == ((0, 2, 2, 8, 8), (0,))
    assert sampler.is_cut.tolist() == [False, True, False, False]
    assert (sampler.cuts, sampler.moments_tried) == (1, 0)


def test_a_moment_tries_at_most_a_hundred_sites_a_sample():
    survey = survey_of(strip(400))
    sampler, moment = in_order(survey), moment_of(survey, moving=[100])
    assert places(sampler.sample(moment, 1)[1]) == []
    assert sampler.visited[0] == 100
    assert places(sampler.sample(moment, 1)[1]) == [100]
    assert places(sampler.sample(moment, 2)[1]) == []
    assert sampler.visited[0] == 301


@pytest.mark.parametrize(
    ("passing", "visits"),
    [
        (5, [600]),  # under 1 in 100 of the first 4 * 25 + 500, so it gives up
        (6, [600, 1900]),  # just 1 in 100, so it goes on to the limit of 100 * 25
        (17, [600, 354, 554, 867]),  # each is 16 + 1.2 * the 8 missing * sites so far / 17
        (25, [600]),
    ],
)
def test_further_visits_follow_the_pass_rate(monkeypatch, passing, visits):
    sizes = batch_sizes(monkeypatch, "judge_motion")
    survey = survey_of(strip(3000, frames=2))
    _, records = in_order(survey).sample(moment_of(survey, moving=slice(passing)), 25)
    assert (len(records), sizes) == (passing, visits)


def test_further_visits_find_just_what_is_missing():
    survey = survey_of(strip(1500, frames=2))
    _, records = in_order(survey).sample(moment_of(survey, moving=slice(0, None, 50)), 20)
    assert places(records) == list(range(0, 1000, 50))


@pytest.mark.parametrize(("quota", "batches"), [(1, [9]), (50, [65]), (192, [192]), (242, [192, 65])])
def test_little_more_is_matched_than_is_needed(monkeypatch, quota, batches):
    sizes = batch_sizes(monkeypatch, "judge_match")
    survey = survey_of(strip(400, frames=2))
    _, records = in_order(survey).sample(moment_of(survey), quota)
    assert (places(records), sizes) == (list(range(quota)), batches)


def test_matching_goes_on_past_failures_until_the_candidates_end(monkeypatch):
    sizes = batch_sizes(monkeypatch, "judge_match")
    survey = survey_of(strip(25), strip(25, seed=1))
    sampler = in_order(survey)
    assert places(sampler.sample(moment_of(survey), 1)[1]) == []
    assert (sizes, tally(sampler)) == ([9, 9, 7], {"UNMATCHED": 25})


def test_the_pass_share_weighs_moments_alike_and_a_cut_as_none():
    survey = survey_of(strip(10, frames=7))
    sampler = in_order(survey)
    sampler.try_sites(moment_of(survey, 0, moving=[0, 1, 2, 9]), 4)
    sampler.try_sites(moment_of(survey, 1, moving=[0, 9]), 1000)
    sampler.try_sites(moment_of(survey, 2, is_cut=True), 4)
    sampler.try_sites(moment_of(survey, 3), 1)
    assert sampler.visited.tolist() == [4, 10, 0, 1, 0, 0, 0]
    assert (sampler.cuts, sampler.moments_tried) == (1, 3)
    assert sampler.pass_share == pytest.approx((3 / 4 + 2 / 10 + 0 + 1) / 4)


def test_a_restored_sampler_carries_on_alike():
    survey = survey_of(strip(40))
    first, second = (sampler_of(survey, jitter_px=2) for _ in range(2))
    moment = moment_of(survey, moving=slice(0, None, 2))
    first.sample(moment, 5)
    first.sample(moment_of(survey, 1, is_cut=True), 5)
    second.restore(copy.deepcopy(first.state()))
    assert first.sample(moment, 9)[1].tolist() == second.sample(moment, 9)[1].tolist()
    assert (tally(first), first.pass_share, first.cuts) == (tally(second), second.pass_share, second.cuts)


def test_moments_follow_the_recording_and_the_recipe():
    survey = survey_of(noise(1, 32, 32).repeat(6, axis=0), lag=2)
    moments = list(sampler_of(survey, recipe="poster").moments(np.array([0, 3])))
    assert [(each.now.number, each.later.number, each.disparity_px) for each in moments] == [
        (0, 2, None),
        (3, 5, None),
    ]
