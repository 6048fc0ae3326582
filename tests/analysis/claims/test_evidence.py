import numpy as np
import pytest
from cell_tables import evidence

NOTHING = {"value": None, "interval": None}


def mean_of(*seeds):
    return evidence([{"x": np.array(cells, float)} for cells in seeds]).estimate(lambda table: table["x"])


def test_cells_are_pooled_and_blanks_do_not_count():
    assert mean_of([0] * 30 + [np.nan] * 5, [1] * 10).value == 0.25


def test_the_condition_and_the_statistic_are_those_asked_for():
    both = evidence([{"x": np.arange(10.0)}], [{"x": np.arange(20.0)}])
    assert both.estimate(lambda table: table["x"], np.max).value == 9
    assert both.estimate(lambda table: table["x"], np.max, random=True).value == 19


def test_ten_cells_a_seed_must_count():
    assert mean_of([1] * 15, [1] * 5).summary() == {"value": 1, "interval": (1, 1)}
    assert mean_of([1] * 15, [1] * 4 + [np.nan]).summary() == NOTHING
    assert mean_of().summary() == NOTHING


def test_one_seed_gives_no_interval():
    assert mean_of([2] * 10).summary() == {"value": 2, "interval": None}


def test_seeds_are_resampled():
    values, counts = np.unique(mean_of([0] * 10, [1] * 10).draws, return_counts=True)
    assert values.tolist() == [0, 0.5, 1]
    assert counts == pytest.approx([250, 500, 250], abs=50)


def test_cells_are_resampled_with_the_binomial_spread():
    estimate = mean_of([0, 1] * 25, [0] * 25 + [1] * 25)
    assert estimate.interval == pytest.approx((0.4, 0.6), abs=0.015)


def test_a_draw_of_only_empty_seeds_is_undefined():
    assert np.isnan(mean_of([1] * 20, []).draws).mean() == pytest.approx(1 / 4, abs=0.05)
    assert mean_of([1] * 15, [1] * 15, []).interval == (1, 1)  # 1 draw in 27


def test_the_same_seed_draws_the_same():
    first, second = (mean_of(range(10), range(12)).draws for _ in range(2))
    assert np.array_equal(first, second)
