"""`inspect` says "ready" only of footage that will give good cells."""

import cv2
import numpy as np
import pytest
from clips import FOOTAGE, film, needs_shared, source_of

from capture import FootageSettings, PatchSettings, inspect, open_footage
from cyclopean.cli.wording import readiness_line


def each_frame(change, eyes):
    return np.array([[change(frame) for frame in eye] for eye in eyes])


def panning():
    """One pair that slides sideways, by 5 px a frame."""
    return np.stack([film()[:, 0, :, x : x + 260] for x in range(0, 50, 5)], axis=1)


def fenced():
    return each_frame(lambda frame: cv2.blur(frame, (1, 61)) // 2 + frame // 16, film()[:, :8])


@pytest.mark.parametrize(
    ("eyes", "settings", "cause"),
    [
        (lambda: film()[:, :8], {}, None),
        (panning, {}, None),
        (panning, {"eye_movements": "none"}, "scant-motion"),
        (
            lambda: each_frame(lambda frame: cv2.GaussianBlur(frame, (0, 0), 2.5), film()[:, :8]),
            {"scale": 1},
            "soft",
        ),
        (lambda: film()[:, :8], {"samples": 9_000_000}, "shortfall"),
        (lambda: film()[:, :8], {"threshold": 1}, "shortfall"),
        (fenced, {}, "one-orientation"),
        (lambda: film()[[0, 0], :8], {}, "identical"),
    ],
)
def test_the_cause_of_poor_cells_is_named(eyes, settings, cause):
    summary = inspect(source_of(eyes()), PatchSettings(**settings)).summary()
    assert summary["ready"] == (cause is None) == (readiness_line(summary) == "Ready to learn from.")
    if cause:
        assert cause in readiness_line(summary) and cause in [each["code"] for each in summary["findings"]]


def test_eyes_that_the_user_keeps_swapped_are_not_ready():
    swapped = source_of(film()[::-1, :8])
    assert inspect(swapped).causes == []
    assert inspect(open_footage(swapped, settings=FootageSettings(swap_eyes=False))).causes == ["swapped"]


@needs_shared
@pytest.mark.parametrize("name", ["teabox", "still-room", "middlebury"])
def test_good_footage_is_ready(name):
    assert inspect(FOOTAGE / name).causes == []
