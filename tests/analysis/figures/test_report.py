import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import planted
import pytest

from analysis import StimulusSettings, analyze, measure
from analysis.figures.pages import write_page
from analysis.measures.meanings import GROUPS
from capture import PatchSet
from stability.model import read_cells

STORED = Path(__file__).parents[2] / "stored/cells-v1.npz"


def test_every_column_has_a_plain_name(population):
    measured = measure(population, stimuli=StimulusSettings(trials=20, deg_per_px=0.1))
    described = [name for meanings in GROUPS.values() for name in meanings]
    assert sorted(described) == sorted(name for name in measured if not re.match(r"cell|subunit\d", name))


@pytest.mark.parametrize("filters", [planted.cell()[None, :1, :, 5:-5], np.zeros((2, 2, 2, 8, 8), int)])
def test_filters_alone_are_enough(tmp_path, filters):
    np.savez(tmp_path / "theirs.npz", filters=filters)
    analyze(tmp_path / "theirs.npz", tmp_path / "out")
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "cells.csv",
        "curves.csv",
        "neurons.svg",
        "gallery.pdf",
        "population.svg",
        "report.html",
    }


def page_text(folder, template, **values):
    write_page(template, folder / "page.html", **values)
    return " ".join((folder / "page.html").read_text(encoding="utf-8").split())


def methods(folder, **changes):
    run = replace(read_cells(STORED).run, **changes)
    summary = {"position_share_kept": None}
    return page_text(folder, "methods.html", run=run, summary=summary, shape=(2, 2, 2, 16, 16))


@pytest.mark.parametrize(
    ("changes", "sentence"),
    [
        ({}, "From random weights, we maximised the temporal stability of the activities plus 3 times"),
        ({"start": "a digest"}, "Continuing from earlier cells, we maximised"),
        ({"objective": "isa"}, "we minimised the mean activity under orthonormal subunits"),
        ({"objective": "sfa"}, "we minimised the mean squared change of the whitened activities (slow"),
        ({"objective": "custom"}, "we minimised a loss of our own,"),
    ],
)
def test_the_methods_say_how_the_cells_were_trained(tmp_path, changes, sentence):
    assert sentence in methods(tmp_path, **changes)


def test_nothing_is_claimed_of_a_users_own_arrays(tmp_path):
    own = PatchSet.from_arrays(np.zeros((500, 2, 2, 16, 16), np.uint8), name="mine").origin
    extracted, supplied = methods(tmp_path), methods(tmp_path, patches=(own,))
    for claim in ("were verged", "places that moved", "Rows were aligned,", "We drew", " condition."):
        assert claim in extracted and claim not in supplied
    assert "We used 500 samples" in supplied and "mine were supplied as arrays" in supplied

    assert "are near" not in extracted  # which version 1 did not record
    mixed = methods(tmp_path, patches=(own, *read_cells(STORED).run.patches))
    assert "Rows were aligned in the samples that were cut from footage" in mixed
    footage = page_text(tmp_path, "footage.html", recordings=own.recordings)
    assert "mine was not inspected" in footage and "None" not in footage


def test_the_footage_table_takes_recordings_or_their_records(tmp_path):
    (recording,) = read_cells(STORED).recordings
    typed = page_text(tmp_path, "footage.html", recordings=[recording])
    assert "<td>tiny.mkv<td>12<td>160\N{MULTIPLICATION SIGN}120" in typed
    assert page_text(tmp_path, "footage.html", recordings=[recording.record()]) == typed
