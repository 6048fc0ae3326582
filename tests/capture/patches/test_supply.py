"""Several recordings: all are checked first, and they make up for each other."""

import numpy as np
import pytest
from clips import film, source_of

from capture import InputError, PatchSettings, extract
from capture.patches.supply import divide

SETTINGS = PatchSettings(samples=3000, eye_movements="none")


def scant():
    """A recording with few sites: a strip just taller than a patch, of which little passes."""
    return source_of(film(seed=2)[:, :12, 100:142, :120])


def test_shares_add_up_and_follow_the_lengths():
    rng = np.random.default_rng(0)
    for samples, lengths in zip(rng.integers(0, 999, 50), rng.integers(1, 99, (50, 5))):
        shares = divide(samples, lengths)
        assert sum(shares) == samples and abs(shares - samples * lengths / lengths.sum()).max() < 1


def test_every_refusal_is_named_before_anything_is_extracted():
    stages = set()
    left, right = film()[:, :12]
    footage = [source_of([left, right]), source_of([left, left]), source_of(film()[:, [0] * 12])]
    with pytest.raises(InputError, match=r"\[identical\]\n.*\[still\]"):
        extract(footage, SETTINGS, progress=lambda stage, *_: stages.add(stage))
    assert stages and "Extracting" not in stages


@pytest.mark.parametrize("short", [0, 1])
def test_a_shortfall_is_made_up_by_the_other(short):
    footage = [source_of(film()[:, :12])]
    footage.insert(short, scant())
    patches = extract(footage, SETTINGS)
    counts = np.bincount(patches.records["recording"]).tolist()
    assert sum(counts) == 3000 and 0 < counts[short] < 1000
    assert [found.samples for found in patches.recordings] == counts
    assert ["shortfall" in dict(found.findings) for found in patches.recordings] == [short == 0, short == 1]
    assert len(np.unique(patches.records[["recording", "frame", "x_px", "y_px"]])) == 3000


def test_if_all_fall_short_each_says_why():
    with pytest.raises(InputError, match=r"^Only [\d,]+ of 3,000 samples.*(\narrays: Of the places.*){2}$"):
        extract([scant(), scant()], SETTINGS)
