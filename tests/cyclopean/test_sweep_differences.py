"""The comparison of conditions, on runs whose results are written down."""

from pathlib import Path
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from analysis.figures import plot_sweep
from capture import InputError
from cyclopean.sweeping.conditions import comparisons, patch_groups
from cyclopean.sweeping.differences import paired_differences
from cyclopean.sweeping.plan import expand
from cyclopean.sweeping.summaries import Summary
from cyclopean.sweeping.tables import read_sweep, read_table, run_labels, write_cells, write_differences

NAN = np.nan
T_2_DEGREES = 4.302653  # from a printed table


def planned(seeds=(0, 1, 2), recordings=("a",), **grid):
    return expand({"recordings": list(recordings), "seeds": list(seeds), "grid": grid}, Path())


def made(row=None, **columns):
    return SimpleNamespace(row=row or {}, cell_table=lambda: pd.DataFrame(columns))


@pytest.fixture
def written(tmp_path):
    def table(runs, results, write=write_differences):
        """A result of None is a run that failed."""
        finished = {run.name: result for run, result in zip(runs, results, strict=True) if result}
        write(runs, finished, tmp_path / "table.csv")
        return read_table(tmp_path / "table.csv")

    return table


def test_any_number_in_a_row_gets_its_difference_paired_by_seed(written):
    values = [10, 20, 30, 11, 22, 33]
    rows = [{"novel": value, "converged": True, "verdict": "good", "undefined": None} for value in values]
    (found,) = written(planned(cells=[4, 6]), map(made, rows)).drop(columns="note").to_dict("records")
    margin = T_2_DEGREES / np.sqrt(3)
    assert found == {
        "recording": "a",
        "cells": 6,
        "setting": "cells",
        "baseline": "4",
        "measure": "novel",
        "mean": 22,
        "baseline_mean": 20,
        "difference": 2,
        "low": pytest.approx(2 - margin, abs=1e-5),
        "high": pytest.approx(2 + margin, abs=1e-5),
        "seeds": 3,
    }


@pytest.mark.parametrize("seeds", [2, 3, 8])
def test_the_interval_holds_the_true_difference_95_times_in_100(seeds):
    shared, first, second = np.random.default_rng(0).normal(size=(3, seeds, 4000))
    found = paired_differences(pd.DataFrame(5 * shared + first), pd.DataFrame(5 * shared + 2 * second + 1))
    assert ((found["low"] <= 1) & (found["high"] >= 1)).mean() == pytest.approx(0.95, abs=0.012)


def test_a_seed_counts_only_where_both_runs_have_the_measure_and_one_gives_no_interval(written):
    baseline = [made(x=[1]), None, made(x=[100]), made(x=[NAN])]
    changed = [made(x=[3]), made(x=[100]), made(x=[NAN]), made(x=[100])]
    (found,) = written(planned(range(4), cells=[4, 6]), baseline + changed).itertuples()
    assert (found.baseline_mean, found.mean, found.difference, found.seeds) == (1, 3, 2, 1)
    assert np.isnan([found.low, found.high]).all()


def test_a_seed_that_is_planned_twice_counts_once(written):
    results = [made(x=[value]) for value in (1, 1, 3, 3)]
    (found,) = written(planned([7, 7], cells=[4, 6]), results).itertuples()
    assert found.seeds == 1 and np.isnan(found.low)


def test_conditions_are_compared_within_a_recording_where_one_setting_differs():
    def name(condition):
        return condition[0].recording.name + "".join(map(str, condition[0].varied.values()))

    found = comparisons(planned([0], "ab", cells=[4, 2, 3], subunits=[1, 2]))
    pairs = [f"{each.setting} {name(each.baseline)} {name(each.changed)}" for each in found]
    assert len(pairs) == 18
    assert [pair for pair in pairs if " a" in pair] == [
        *("cells a41 a21", "cells a41 a31", "cells a21 a31"),
        *("cells a42 a22", "cells a42 a32", "cells a22 a32"),
        *("subunits a41 a42", "subunits a21 a22", "subunits a31 a32"),
    ]


def test_the_values_of_a_long_axis_are_compared_with_the_first_alone():
    assert len(list(comparisons(planned(cells=list(range(2, 14)))))) == 66
    found = comparisons(planned(cells=list(range(2, 15))))
    assert [each.baseline[0].varied["cells"] for each in found] == [2] * 12


def test_each_kind_of_column_is_summarised_in_its_own_way():
    cells = {
        "cell": [0, 1, 2],
        "new_measure": [1, 2, NAN],
        "ocular_dominance": [0.5, -0.5, 0.3],
        "grating_orientation_deg": [15, 165, NAN],
        "eye_orientation_difference_deg": [10, 80, NAN],
        "phase_disparity_rad": [3, -3, NAN],
        "phase_disparity_se_rad": [1, 7, NAN],
        "tuning_polarity": ["peak", "trough", "trough"],
        "tuning_class": ["near", "far", None],
        "nearest_neuron": ["a", "b", "c"],
        "all_blank": NAN,
        "synthetic": True,
        "fields_estimated": False,
    }
    assert Summary({}, pd.DataFrame(cells)).values == pytest.approx(
        {
            "mean_new_measure": 1.5,
            "mean_ocular_dominance": 0.1,
            "mean_abs_ocular_dominance": 1.3 / 3,
            "mean_cos2_grating_orientation_deg": np.sqrt(3) / 2,
            "mean_sin2_grating_orientation_deg": 0,
            "mean_eye_orientation_difference_deg": 45,
            "mean_cos_phase_disparity_rad": np.cos(3),
            "mean_sin_phase_disparity_rad": 0,
            "mean_phase_disparity_se_rad": 4,
            "share_tuning_polarity_peak": 1 / 3,
            "share_tuning_polarity_trough": 2 / 3,
            "share_tuning_class_near": 0.5,
            "share_tuning_class_far": 0.5,
        }
    )


def test_a_class_that_a_run_lacks_has_no_share_unless_no_cell_is_classed(written):
    classes = [["near", "near"], [NAN, NAN], ["near", "far"], ["far", "far"]]
    found = written(planned([0, 1], cells=[4, 6]), [made(tuning_class=each) for each in classes])
    assert found[["measure", "difference", "seeds"]].to_numpy().tolist() == [
        ["share_tuning_class_near", -0.5, 1],
        ["share_tuning_class_far", 0.5, 1],
    ]


SCORES = ["held_out_stability", "held_out_loss", "training_loss"]


@pytest.mark.parametrize(
    ("grid", "withheld"),
    [
        ({"condition": ["confidence", "random"]}, SCORES),
        ({"lag": [1, 2]}, SCORES),
        ({"shuffle": ["none", "time"]}, SCORES),
        ({"mirror": [True, False]}, SCORES),
        ({"decorrelation": [1, 3]}, SCORES[1:]),
        ({"objective": ["stability", "isa"]}, SCORES[1:]),
        ({"subunits": [1, 2]}, []),
    ],
)
def test_scores_are_compared_only_on_the_same_patches_and_by_the_same_formula(written, grid, withheld):
    runs = planned([0, 1], **grid)
    results = [made(dict.fromkeys([*SCORES, "tuned_share"], value)) for value in (1, 2, 4, 8)]
    found = written(runs, results).set_index("measure")
    assert found["note"].dropna().index.tolist() == withheld
    assert found.loc[withheld, "mean":"high"].isna().all(axis=None)
    assert set(found["difference"].drop(withheld)) == {4.5}
    assert patch_groups(runs) == ([0, 0, 1, 1] if withheld == SCORES else [0] * 4)


def test_two_recordings_never_share_patches():
    assert patch_groups(planned([0], "ab")) == [0, 1]


def test_runs_with_other_columns_are_pooled_and_names_stay_text(written):
    results = [made(x=[-1, 2]), made(y=[3], x=[4]), None, made(x=[5])]
    found = written(planned([0], ["007", "NA", "failed", "-x"]), results, write_cells)
    assert list(found) == ["run", "recording", "seed", "x", "y"]
    assert found.fillna(0).drop(columns="seed").to_numpy().tolist() == [
        ["run-0", "007", -1, 0],
        ["run-0", "007", 2, 0],
        ["run-1", "NA", 4, 3],
        ["run-3", "-x", 5, 0],
    ]


def test_a_folder_that_is_no_sweep_is_named(tmp_path):
    with pytest.raises(InputError, match=r"has no sweep\.csv"):
        read_sweep(tmp_path)
    (tmp_path / "sweep.csv").touch()
    with pytest.raises(InputError, match="cannot be read as a table"):
        read_sweep(tmp_path)


def dots(runs, column, values):
    """The dots of each line, in each panel that has any."""
    rows = [
        {**run_labels(run), "patch_group": group, "status": "ok", column: value}
        for run, group, value in zip(runs, patch_groups(runs), values, strict=True)
    ]
    axes = plot_sweep(rows, list(runs[0].varied)).axes
    names = [label.get_text() for label in axes[0].get_yticklabels()]
    return {
        (ax.get_xlabel().split("\n")[0], names[line.get_ydata()[0]]): list(line.get_xdata())
        for ax in axes
        for line in ax.lines
        if line.get_marker() == "o"
    }


def test_the_figure_shows_ocular_dominance_across_any_conditions():
    assert dots(planned([0, 1], lag=[1, 2]), "mean_ocular_dominance", [1, 2, 3, 4]) == {
        ("Mean ocular dominance", "lag 1"): [1, 2],
        ("Mean ocular dominance", "lag 2"): [3, 4],
    }


def test_the_figure_shows_stability_only_against_runs_on_the_same_patches():
    assert dots(planned([0, 1], lag=[1, 2]), "held_out_stability", [1, 2, 3, 4]) == {}
    runs = planned([0, 1], cells=[4, 6], lag=[1, 2])
    assert dots(runs, "held_out_stability", [10, 20, 300, 400, 11, 22, None, 404]) == {
        ("Held-out stability,", "cells 6, lag 1"): [1, 2],
        ("Held-out stability,", "cells 6, lag 2"): [4],
    }
