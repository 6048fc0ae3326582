"""The short way to a grey frame gives what FFmpeg's converter gives."""

import av
import numpy as np
import pytest

from capture.footage.luma import LUMA_FORMATS, grey_from_luma, has_plain_luma


@pytest.mark.parametrize("pixel_format", LUMA_FORMATS)
@pytest.mark.parametrize(("width", "space"), [(64, 2), (75, 5), (64, 6)])
def test_luma_is_stretched_as_ffmpeg_stretches_it(pixel_format, width, space):
    frame = av.VideoFrame(width, 33, pixel_format)
    frame.colorspace = space
    for plane in frame.planes:
        plane.update(np.random.default_rng(0).bytes(plane.buffer_size))
    assert has_plain_luma(frame)
    assert np.array_equal(grey_from_luma(frame), frame.to_ndarray(format="gray"))
    frame.colorspace = av.video.reformatter.Colorspace.ITU709
    assert not has_plain_luma(frame)
    frame.colorspace = space
    frame.color_range = av.video.reformatter.ColorRange.JPEG
    assert not has_plain_luma(frame)
