"""Which runs `replicate` makes and where each goes, with stand-ins that report how they were called."""

from types import SimpleNamespace

import numpy as np
import pytest
from cell_tables import LOPSIDED, table
from clips import film, source_of

import cyclopean
from analysis import ContestSettings, ReplicationSettings
from analysis.claims import report, runs
from capture import InputError, Recording
from capture.support import silent

DISPARITIES_PX = {
    ("poster", "confidence"): [5, 0.1, 2, -9],
    ("default", "confidence"): [-1, -1, 0, 7],
    ("poster", "random"): [0],
    ("default", "random"): [0],
}


@pytest.fixture
def stand_ins(monkeypatch):
    def extract(sources, settings, seed, progress):
        return SimpleNamespace(
            cut=(settings.recipe, settings.condition, settings.samples, seed),
            records={"disparity_px": np.array(DISPARITIES_PX[settings.recipe, settings.condition])},
            recordings=(Recording(name=settings.recipe),),
        )

    def train(patches, settings, seed, progress):
        return *patches.cut, settings.cells, settings.shuffle, settings.max_steps > 0, seed

    def measure(run, seed, progress):
        columns = LOPSIDED if "random" in run else {}
        return SimpleNamespace(table=table(**columns) | {"run": run})

    for stand_in in (extract, train, measure):
        monkeypatch.setattr(runs, stand_in.__name__, stand_in)


@pytest.fixture
def groups(stand_ins):
    return runs.gather_evidence([], ReplicationSettings(seeds=2, samples=300, cells=7), 4, silent)[0]


def expected(recipe, condition, shuffle="none", trained=True):
    return [(recipe, condition, 300, seed, 7, shuffle, trained, seed) for seed in (4, 5)]


def made(tables):
    return [each["run"] for each in tables]


@pytest.mark.parametrize("recipe", ["poster", "default"])
def test_each_recipe_runs_in_both_conditions(groups, recipe):
    assert made(groups[recipe].confidence) == expected(recipe, "confidence")
    assert made(groups[recipe].random) == expected(recipe, "random")


def test_each_control_spoils_the_posters_training_in_its_own_way(groups):
    assert made(groups["untrained"].confidence) == expected("poster", "confidence", trained=False)
    assert made(groups["eyes shuffled"].confidence) == expected("poster", "confidence", "eyes")
    assert made(groups["time shuffled"].confidence) == expected("poster", "confidence", "time")


def test_the_lean_is_near_less_far_among_each_groups_own_patches(groups):
    found = {name: (group.lean, group.patches_are_adapted) for name, group in groups.items()}
    assert found.pop("default") == (-0.25, True)
    assert set(found.values()) == {(0.5, False)}


def test_the_verdicts_reach_the_summary_and_the_report(stand_ins, monkeypatch, tmp_path):
    monkeypatch.setattr(report, "save_figure", lambda figure, path: path.touch())  # drawing is slow
    footage = source_of(film(frames=8))
    summary = cyclopean.replicate(footage, tmp_path, ReplicationSettings(seeds=2))
    assert summary["patch_lean"] == 0.5
    assert [claim["verdict"] for claim in summary["claims"][5:8]] == ["holds"] * 3
    assert list(summary["claims"][1]["beside"]) == ["default", "untrained", "eyes shuffled", "time shuffled"]
    assert "outnumber far ones by +50%" in (tmp_path / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        ({"settings": ContestSettings()}, "ReplicationSettings"),
        ({"seed": -1}, "seed"),
        ({"footage": np.zeros((2, 9, 9))}, "path"),
        ({"footage": []}, "No footage"),
        ({"output": 3}, "path"),
    ],
)
def test_mistakes_are_named(tmp_path, mistake, cause):
    with pytest.raises(InputError, match=cause):
        cyclopean.replicate(**{"footage": None, "output": tmp_path} | mistake)
