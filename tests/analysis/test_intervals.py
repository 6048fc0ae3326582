import numpy as np
import pytest

from analysis.intervals import RESAMPLES, Estimate, no_estimate

RAMP = np.linspace(0, 1, 1000)


def test_the_interval_is_the_middle_95_percent():
    estimate = Estimate(0.4, RAMP[::-1])
    assert RESAMPLES == 1000
    assert estimate.interval == estimate.bounds == pytest.approx((0.025, 0.975))
    assert estimate.summary() == {"value": 0.4, "interval": estimate.interval}
    assert repr(estimate) == "0.400 [0.025, 0.975]"


@pytest.mark.parametrize("blank", [np.nan, np.inf])
def test_nine_draws_in_ten_must_be_defined(blank):
    def with_defined(count):
        return Estimate(0.5, np.r_[np.linspace(0, 1, count), np.full(1000 - count, blank)])

    assert with_defined(900).interval == pytest.approx((0.025, 0.975))
    assert with_defined(899).interval is None


def test_a_difference_is_taken_draw_by_draw():
    difference = Estimate(5, RAMP + 3).minus(Estimate(1, RAMP))
    assert difference.value == 4
    assert difference.interval == pytest.approx((3, 3))


def test_no_estimate_stays_none_through_a_difference():
    nothing = Estimate(1, RAMP).minus(no_estimate())
    assert nothing.summary() == no_estimate().summary() == {"value": None, "interval": None}
    assert repr(nothing) == "nan [nan, nan]"
