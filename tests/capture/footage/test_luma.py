"""The short way to a grey frame gives what FFmpeg's converter gives."""

import av
import numpy as np
import pytest

from capture.footage.luma import LUMA_FORMATS, grey_from_luma, has_plain_luma


@pytest.mark.parametrize("pixel_format", LUMA_FORMATS)
@pytest.mark.parametrize("width", [64, 75])
def test_luma_is_stretched_as_ffmpeg_stretches_it(pixel_format, width):
    frame = av.VideoFrame(width, 33, pixel_format)
    for plane in frame.planes:
        plane.update(np.random.default_rng(0).bytes(plane.buffer_size))
    assert has_plain_luma(frame)
    assert np.array_equal(grey_from_luma(frame), frame.to_ndarray(format="gray"))
    frame.color_range = av.video.reformatter.ColorRange.JPEG
    assert not has_plain_luma(frame)
