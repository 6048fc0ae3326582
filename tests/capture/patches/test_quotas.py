"""How samples are divided among recordings and moments, and what is said when there are too few."""

import copy
import itertools

import numpy as np
import pytest
from planted_sites import noise, sampler_of, small, strip, survey_of

from capture import InputError
from capture.patches.quotas import Quotas, moments_to_visit, quota_for
from capture.patches.sampling import Sampler
from capture.patches.selection import Fate
from capture.patches.shortfall import commonest_failures, explain_shortfall
from capture.patches.supply import first_shares

CUT = -1


class Stock(Sampler):
    """Each moment, from pair 10 on, holds a given number of samples or is a cut."""

    def __init__(self, stock):
        super().__init__(survey_of(strip(1, frames=len(stock) + 11)), small(), np.random.default_rng(0))
        self.starts, self.stock, self.asked = self.starts[10:], stock, []

    def moments(self, starts):
        return iter(starts.tolist())

    def find(self, moment, quota):
        return moment, quota

    def enter(self, find):
        moment, quota = find
        place = moment - 10
        self.asked.append((place, quota))
        self.is_cut[moment] = self.stock[place] == CUT
        count = 0 if self.is_cut[moment] else min(quota, self.stock[place] - self.kept[moment])
        self.visited[moment] += not self.is_cut[moment]
        self.kept[moment] += count
        self.fates[Fate.KEPT] += count
        return np.zeros(count), np.full(count, place)


def drawn(quotas):
    """The moment of each sample."""
    return [place for _, records in itertools.islice(quotas, 1000) for place in records.tolist()]


@pytest.mark.parametrize(
    ("needed", "samples", "available", "count"),
    [
        (50_000, 50_000, 9000, 500),  # 100 samples a moment
        (50_001, 50_001, 9000, 501),
        (50_000, 50_000, 902, 300),  # but only every third moment
        (50_000, 50_000, 30, 100),  # and yet 100 moments at least
        (500, 500, 9000, 100),
        (51, 500, 9000, 11),  # or, later on, their part of the 100
    ],
)
def test_how_many_moments_a_round_visits(needed, samples, available, count):
    assert moments_to_visit(needed, samples, available) == count


@pytest.mark.parametrize(
    ("step", "found", "quota"),
    [(0, 0, 3), (1, 3, 2), (2, 5, 3), (3, 8, 2), (1, 0, 5), (2, 2, 6), (3, 0, 6), (3, 10, 0)],
)
def test_a_moment_makes_up_for_earlier_ones_up_to_twice_its_share(step, found, quota):
    assert quota_for(step, 4, 10, found) == quota


def test_rounding_never_asks_for_more_than_is_needed():
    assert 29 / 7 * 7 > 29
    assert quota_for(6, 7, 29, 25) == 4


def test_ample_moments_give_equal_shares_in_one_round():
    quotas = Quotas(Stock([99] * 4), 10)
    assert drawn(quotas) == [0, 0, 0, 1, 1, 2, 2, 2, 3, 3]
    assert (quotas.rounds, quotas.done, quotas.barren.any()) == (1, 10, False)


def test_moments_are_evenly_spaced():
    assert drawn(Quotas(Stock([9] * 300), 100)) == list(range(1, 300, 3))


def test_a_further_round_leaves_out_the_barren_moments():
    sampler = Stock([99, 0, 99, 99, 1])
    quotas = Quotas(sampler, 20)
    assert len(drawn(quotas)) == 20
    assert sampler.asked == [(0, 4), (1, 4), (2, 4), (2, 4), (3, 4), (4, 4), (0, 1), (2, 1), (3, 1)]
    assert quotas.barren.tolist() == [False, True, False, False, True]


def test_a_further_round_for_few_samples_visits_few_moments():
    sampler = Stock([99] * 99 + [0])
    assert len(drawn(Quotas(sampler, 200))) == 200
    assert sampler.asked[100:] == [(49, 2)]


def test_it_stops_when_every_moment_is_barren():
    quotas = Quotas(Stock([2, 1]), 1000)
    assert drawn(quotas) == [0, 0, 1]
    assert quotas.rounds == 1


def test_it_stops_after_six_rounds():
    sampler = Stock([0] * 1000)
    sampler.fates[Fate.SLOW] = 1
    assert drawn(Quotas(sampler, 100)) == []
    assert len(sampler.asked) == 600


def test_over_three_cuts_for_each_usable_step_is_a_jumble():
    assert len(drawn(Quotas(Stock([99] * 2 + [CUT] * 6), 16))) == 16
    assert len(drawn(Quotas(Stock([99] * 2 + [CUT] * 7), 18))) == 4


@pytest.mark.parametrize("batches", [2, 5, 6])
def test_restored_quotas_carry_on_alike(batches):
    first, second = (Quotas(Stock([99, 0, 99, 99, 1]), 30) for _ in range(2))
    running = iter(first)
    list(itertools.islice(running, batches))
    second.restore(copy.deepcopy(first.state()))
    assert drawn(second) == drawn(running) != []
    assert (second.rounds, second.sampler.kept.tolist()) == (2, first.sampler.kept.tolist())


def test_quotas_that_were_met_carry_on_when_more_are_asked_for():
    first, second = Quotas(Stock([9] * 4), 8), Quotas(Stock([9] * 4), 20)
    assert len(drawn(first)) == 8
    second.restore(copy.deepcopy(first.state()))
    assert drawn(second) == [0, 0, 0, 1, 1, 1, 2, 2, 2, 3, 3, 3]


@pytest.mark.parametrize(
    ("counts", "text"),
    [
        ({"KEPT": 100}, "all passed"),
        ({"KEPT": 98, "LOST": 2}, "all passed"),
        ({"KEPT": 974, "LOST": 26}, "3% were too blank or too fast to follow (try a smaller --scale)"),
        ({"FAST": 7}, "100% moved too far (try a smaller --scale or --lag)"),
        (
            {"SLOW": 3, "FAST": 1, "OUTSIDE": 6},
            "60% lay outside an eye's view and 30% hardly moved (try a longer --lag)",
        ),
        (
            {"KEPT": 5, "FLAT": 3, "UNMATCHED": 2},
            "30% had too little contrast (try a lower --min-contrast) and "
            "20% did not match between the eyes (try a lower --threshold)",
        ),
    ],
)
def test_the_two_commonest_failures_are_named(counts, text):
    assert commonest_failures(np.array([counts.get(fate.name, 0) for fate in Fate])) == text


def test_footage_with_no_sites_or_moments_says_so():
    def reason(survey):
        return explain_shortfall(sampler_of(survey))

    black = survey_of(strip(3), lit=np.zeros((2, 8, 12), np.uint8))
    assert reason(black) == "The footage is black. Check the lens caps and the exposure."
    assert reason(survey_of(noise(3, 7, 9))) == "No patch of 8 px fits in the picture. Use a smaller --size."
    assert (
        reason(survey_of(strip(3), lag=4)) == "No two frames lie 4 apart without a gap. Use a shorter --lag."
    )


@pytest.mark.parametrize(
    ("stock", "reason"),
    [
        ([600, 600, CUT], "Of the places tried, all passed"),
        ([1200, CUT], "Most steps look like cuts: the frames are blank, out of order or very fast"),
    ],
)
def test_cuts_are_blamed_once_they_are_half_of_the_steps(stock, reason):
    sampler = Stock(stock)
    assert len(drawn(Quotas(sampler, 5000))) == 1200
    assert explain_shortfall(sampler) == f"{reason}."


@pytest.mark.parametrize(("samples", "counts"), [(3, [1, 1, 1]), (103, [21, 31, 51]), (10, [2, 3, 5])])
def test_recordings_share_by_length_and_each_gives_one(samples, counts):
    sources = [survey_of(strip(1, frames)).source for frames in (2, 3, 5)]
    assert first_shares(sources, samples) == counts
    with pytest.raises(InputError, match=r"^3 recordings need at least as many --samples\.$"):
        first_shares(sources, 2)
