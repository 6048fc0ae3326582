import numpy as np
import pytest
from cell_tables import evidence
from scipy import stats

from analysis.claims.rules import emptiest_bin_share, span_octaves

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


def test_a_mean_gets_students_interval_of_the_seeds_means():
    means = [0.2, 0.5, 1.1]
    expected = stats.ttest_1samp(means, 0).confidence_interval()
    assert mean_of(*[[mean - 1, mean + 1] * 5 for mean in means]).interval == pytest.approx(expected)


def test_a_difference_is_paired_by_seed():
    first, second = [1, 5, 9], [1.5, 5.25, 9.75]
    estimates = [mean_of(*[[mean] * 10 for mean in means]) for means in (first, second)]
    expected = stats.ttest_rel(second, first).confidence_interval()
    assert estimates[1].minus(estimates[0]).interval == pytest.approx(expected)


def test_a_condition_that_was_not_run_leaves_no_difference():
    control = evidence([{"x": np.arange(10.0)}] * 3)
    estimates = [control.estimate(lambda table: table["x"], random=random) for random in (False, True)]
    assert estimates[0].minus(estimates[1]).summary() == NOTHING


def test_cells_that_are_all_of_one_seed_give_no_interval():
    assert mean_of([1] * 20, []).summary() == {"value": 1, "interval": None}
    assert mean_of([1] * 15, [1] * 15, []).interval == (1, 1)


# One run's cells, their statistic, and its true value.
SIMULATED = {
    "a mean that shifts from run to run": (
        lambda rng: rng.normal() + rng.normal(size=rng.integers(60, 100)),
        np.mean,
        0,
    ),
    "a share": (lambda rng: rng.binomial(1, 0.4, rng.integers(20, 40)), np.mean, 0.4),
    "a span": (lambda rng: 2 ** rng.normal(size=90), span_octaves, 2 * stats.norm.ppf(0.95)),
    "the emptiest bin, at its bar": (
        lambda rng: 30 * rng.choice(6, 90, p=[1 / 24] + [23 / 120] * 5),
        emptiest_bin_share,
        1 / 24,
    ),
}


@pytest.mark.parametrize("seeds", [3, 5])
@pytest.mark.parametrize("case", SIMULATED)
def test_the_interval_holds_the_truth_95_times_in_100(case, seeds):
    run, statistic, truth = SIMULATED[case]
    rng, covered = np.random.default_rng(0), []
    for _ in range(1000):
        runs = evidence([{"x": run(rng)} for _ in range(seeds)])
        low, high = runs.estimate(lambda table: table["x"], statistic).interval
        covered.append(low <= truth <= high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)
