"""The public names. Removing one breaks users' programs, and belongs in the changelog."""

import importlib
from pathlib import Path

import pytest

PUBLIC = {
    "capture": """
        BoardFit Calibration CameraSettings Finding FootageSettings InputError Inspection LiveRig
        NoCameraError PatchSet PatchSettings StereoFrame StereoSource World WorldSettings calibrate
        extract inspect list_cameras open_footage read_calibration record write_footage
    """,
    "stability": """
        Population Terms TrainSettings objective train
    """,
    "analysis": """
        Contest ContestSettings CurriculumSettings FeatureSettings FeatureStability GallerySettings
        Measurements Preview ReplicationSettings analyze disparity_map feature_stability load_scenes
        measure plot_contest plot_coverage plot_disparity plot_features plot_gallery plot_inspection
        plot_population plot_training run_contest save_figure
    """,
    "cyclopean": """
        Run compare curriculum learn replicate sweep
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
