"""The verdict on a population, from tables written by hand."""

import numpy as np
import pytest

from analysis.measures.verdict import judge


def table(**first_cells):
    """60 good cells, evenly spread over orientations, but for the values given to the first ones."""
    columns = {
        "orientation_deg": np.arange(60) % 6 * 30.0,
        "ocular_dominance": np.zeros(60),
        "orientation_selectivity": np.ones(60),
        "f2_f0": np.zeros(60),
    }
    for name, values in first_cells.items():
        columns[name][: len(values)] = values
    return columns


def test_good_cells_are_called_good():
    verdict = judge(table(ocular_dominance=[0.6, -0.6], orientation_selectivity=[0.3], f2_f0=[0.24]))
    assert (verdict.good, verdict.faults) == (1, [])
    assert str(verdict).startswith("These cells are good: 100%")


@pytest.mark.parametrize(
    ("spoilt", "good", "fault"),
    [
        ({"ocular_dominance": [-0.61] * 30}, 0.5, "50% are not binocular"),
        ({"orientation_selectivity": [0.29] * 30}, 0.5, "50% are not oriented"),
        ({"orientation_deg": [np.nan] * 30}, 0.5, "50% are not oriented"),
        ({"f2_f0": [0.25] * 30}, 0.5, "50% are not invariant to phase"),
        ({"orientation_deg": [5, 175] * 30}, 0.2, "80% crowd into the same orientations"),
    ],
)
def test_each_fault_is_named(spoilt, good, fault):
    verdict = judge(table(**spoilt))
    assert (verdict.good, verdict.faults) == (pytest.approx(good), [fault])
    assert str(verdict).startswith(f"These cells are poor: {fault}.") and verdict.record()["poor"]


def test_cells_are_poor_once_under_seven_in_ten_are_good():
    assert [judge(table(f2_f0=[1] * count)).is_poor for count in (18, 19)] == [False, True]


def test_the_worst_fault_comes_first_and_slight_ones_are_passed_over():
    verdict = judge(table(ocular_dominance=[1] * 12, f2_f0=[1] * 30, orientation_selectivity=[0] * 3))
    assert verdict.faults == ["45% are not invariant to phase", "20% are not binocular"]


def test_a_few_cells_need_not_be_even():
    few = {name: column[:3] for name, column in table(orientation_deg=[0, 0, 90]).items()}
    assert judge(few).good == 1
