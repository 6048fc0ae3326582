"""A camera that moves on its mount midway, and one whose contrast differs from the other's."""

import numpy as np
import pytest
from clips import film, source_of

from capture import PatchSettings, extract, inspect


def bumped(*bumps):
    """The right eye drops by some pixels from each (frame, pixels) on."""
    left, right = film().copy()
    for frame, drop_px in bumps:
        right[frame:] = np.roll(right[frame:], drop_px, axis=1)
    return source_of([left, right])


@pytest.mark.parametrize("bumps", [[], [(33, 5)], [(9, -2)], [(20, 4), (41, -4)]])
def test_each_bump_starts_a_stretch_with_its_own_alignment(bumps):
    survey = inspect(bumped(*bumps)).survey
    assert [stretch.pairs.start for stretch in survey.stretches] == [0] + [frame for frame, _ in bumps]
    assert all(np.median(abs(stretch.row_errors_px[1])) < 0.3 for stretch in survey.stretches)
    message = dict(survey.findings).get("bumped", "")
    assert bool(message) == bool(bumps) and all(f"{frame / 25:.2f} s" in message for frame, _ in bumps)


def test_samples_come_from_both_sides_of_a_bump_and_none_spans_it():
    records = extract(bumped((30, 5)), PatchSettings(samples=3000, lag=2, condition="random")).records
    assert not np.isin(records["frame"], [28, 29]).any()
    before, after = (records["confidence"][(records["frame"] >= 30) == side] for side in (False, True))
    assert len(after) > 1200 and np.median(after) == pytest.approx(np.median(before), abs=0.03)


def test_contrast_is_evened_out_where_it_parts_from_brightness():
    left, right = film()[:, :8]
    hazy = (0.5 * right + 0.5 * right.mean()).astype(np.uint8)
    survey = inspect(source_of([left, hazy])).survey
    assert survey.stretches[0].geometry.gains == pytest.approx((0.5, 1), abs=0.03)
    assert "left eye has" in dict(survey.findings)["exposure"]
