"""The public names. Removing one breaks users' programs, and belongs in the changelog."""

import dataclasses
import importlib
import inspect
import subprocess
import sys
from pathlib import Path

import pytest

PUBLIC = {
    "capture": """
        BoardFit Calibration CameraSettings Finding FootageSettings InputError Inspection LiveRig
        NoCameraError PatchOrigin PatchSet PatchSettings Recording StereoFrame StereoSource World
        WorldSettings calibrate extract inspect list_cameras open_footage read_calibration record
        write_footage
    """,
    "stability": """
        Objective Population Preprocessing QuadraticFeatures SecondLayer Slowness Sparseness Stability Terms
        TrainSettings TrainingRun UnitSettings load objective train train_quadratic_features train_units
        unit_patches
    """,
    "analysis": """
        Contest ContestSettings CurriculumSettings FeatureSettings FeatureStability GallerySettings
        Measurements Neurons Preview ReplicationSettings ResponseMaps StimulusSettings TuningComparison
        analyze compare_tuning curriculum disparity_map feature_stability load_network load_scenes
        macaque_neurons measure plot_cell plot_comparison plot_contest plot_coverage plot_disparities
        plot_disparity plot_features plot_gallery plot_inspection plot_population plot_training
        read_neurons response_maps run_contest save_figure scene_tuning stimuli write_table
    """,
    "cyclopean": """
        Run SweepTables compare curriculum learn read_sweep replicate sweep
    """,
}


@pytest.mark.parametrize("package", PUBLIC)
def test_public_names_are_pinned_and_documented(package):
    module = importlib.import_module(package)
    manual = (Path(__file__).parents[1] / "docs/python.md").read_text(encoding="utf-8")
    assert sorted(module.__all__) == PUBLIC[package].split()
    for name in module.__all__:
        assert getattr(module, name).__doc__, name
        assert f"`{name}" in manual, name


@pytest.mark.parametrize("package", PUBLIC)
def test_public_functions_describe_every_parameter(package):
    module, undescribed = importlib.import_module(package), []
    for name in module.__all__:
        value = getattr(module, name)
        if inspect.isfunction(value) or dataclasses.is_dataclass(value):
            headings = [line for line in inspect.getdoc(value).splitlines() if not line.startswith(" ")]
            described = {word.lstrip("*") for line in headings for word in line.split(" : ")[0].split(", ")}
            undescribed += [
                f"{name}({each})" for each in inspect.signature(value).parameters if each not in described
            ]
    assert not undescribed


def test_a_study_needs_no_import_of_its_own():
    script = "import analysis; assert analysis.curriculum.run_curriculum and analysis.curriculum.SCHEDULES"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
