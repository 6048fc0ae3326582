"""Train on patches that you cut yourself: here, from one photograph pair that the eyes drift over."""

import numpy as np
from skimage import color, data

import capture
import stability

SIZE_PX, DRIFT_PX, SAMPLES = 24, 3, 10_000

left, right, disparity_px = data.stereo_motorcycle()
left, right = 255 * color.rgb2gray(left), 255 * color.rgb2gray(right)
height, width = left.shape

rng = np.random.default_rng(0)
samples = []
while len(samples) < SAMPLES:
    y, x = rng.integers([DRIFT_PX, 80], [height - SIZE_PX - DRIFT_PX, width - SIZE_PX - DRIFT_PX])
    vergence_px = disparity_px[y + SIZE_PX // 2, x + SIZE_PX // 2] + rng.uniform(-2, 2)
    if np.isfinite(vergence_px):
        down, across = rng.integers(-DRIFT_PX, DRIFT_PX + 1, 2)
        corners = [(y, x), (y + down, x + across)]  # at the two times
        eyes = [(left, 0), (right, round(vergence_px))]
        samples.append(
            [[eye[y:, x - shift :][:SIZE_PX, :SIZE_PX] for eye, shift in eyes] for y, x in corners]
        )

patches = capture.PatchSet.from_arrays(samples, name="motorcycle")  # (sample, time, eye, y, x)
cells = stability.train(patches, stability.TrainSettings(cells=16, components=40))
print(patches, cells, sep="\n")
