"""The transform that each pair gets before its patches are cut: that of training, or none."""

from collections.abc import Iterator

import numpy as np

from capture import InputError, PatchSettings, StereoSource
from capture.support import Progress
from capture.survey import Stretch, Survey, take_survey
from capture.vision import Geometry, RowModel, resize

NO_BORDER = np.full((1, 1), 255, np.uint8)


def survey_as_in_training(source: StereoSource, settings: PatchSettings, progress: Progress) -> Survey:
    """The scale, row alignment and exposure that `extract` would find, in bounded memory."""
    survey = take_survey(source, settings, progress, hold=False)
    if not len(survey.disparities_px):
        raise InputError(
            f"{source.name}: the eyes share too few features to be aligned. "
            "For stimuli of your own, such as anticorrelated stereograms, give align=False."
        )
    return survey


def recorded_shapes(source: StereoSource) -> Iterator[tuple[range, tuple[int, ...]]]:
    """Runs of pairs, each with the shape (y, x) of its frames. Photographs may differ in size."""
    if source.stills:
        for pair in source:
            yield range(pair.number, pair.number + 1), pair.left.shape
    else:
        yield range(len(source)), (source.height, source.width)


def survey_as_given(source: StereoSource, settings: PatchSettings, progress: Progress) -> Survey:
    """A plan that leaves every pixel as it is, but for a scale that is set."""
    source = source.settled(progress)
    scale = settings.scale or 1
    stretches = []
    for pairs, shape in recorded_shapes(source):
        height, width = resize(np.zeros(shape, np.uint8), scale).shape  # as OpenCV rounds them
        geometry = Geometry(scale, (height, width), RowModel(), gains=(1, 1), lit=(NO_BORDER, NO_BORDER))
        stretches.append(Stretch(pairs, geometry, row_errors_px=np.empty((2, 0)), disparities_px=np.empty(0)))
    return Survey(source, tuple(stretches), lag=0, flows_px=np.empty((0, 2)), findings=source.findings)
