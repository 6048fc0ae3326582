"""The examples run as they are."""

import re
import runpy
from pathlib import Path

import matplotlib.pyplot as plt
import mjpeg
import pytest
from clips import film, write_pair

EXAMPLES = Path(__file__).parents[1] / "examples"
EXPECTED = {
    "train_from_video": "100 cells of 2 subunits",
    "record_cameras": "pairs of 320x240",
    "gallery_in_your_figure": None,  # it only draws
    "network_beside_v1": "Distance from macaque V1: 0.",
    "phase_and_position": "hybrid",
    "response_movie": r"ResponseMaps\(20 frames, 30 units",
    "rank_features": "colour",
    "own_curriculum": "'model': 'M2M'",
    "own_objective": "'loss': 0.",
    "own_patches": "16 cells of 2 subunits, 24x24 px",
    "cells_as_a_layer": r"\b(9[5-9]|100)% right",
}


def test_every_example_is_listed():
    assert {path.stem for path in EXAMPLES.glob("*.py")} == set(EXPECTED)


@pytest.mark.parametrize("name", EXPECTED)
def test_example(name, population, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    with mjpeg.cameras(film(colour=True, frames=14)) as (left, right, _):
        arguments = [left, right] if name == "record_cameras" else []
        if name == "train_from_video":
            arguments = [str(path) for path in write_pair(tmp_path, film())]
        else:
            population.save("cells.npz")
        monkeypatch.setattr("sys.argv", [name, *arguments])
        runpy.run_path(str(EXAMPLES / f"{name}.py"))
    if EXPECTED[name]:
        assert re.search(EXPECTED[name], capsys.readouterr().out)
    else:
        fields, tuning = plt.gcf().axes[:2]
        assert fields.images and [len(line.get_ydata()) for line in tuning.lines] == [33] * 3
        assert (tmp_path / "figure.pdf").read_bytes().startswith(b"%PDF")
    plt.close("all")
