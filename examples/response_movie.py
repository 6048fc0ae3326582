"""Show cells.npz a stereo movie, and write some of the cells' responses as an animation."""

import numpy as np

import analysis
import capture

footage = capture.World(capture.WorldSettings(frames=20)).footage()  # or the path of your own
maps = analysis.response_maps("cells.npz", footage)
print(maps)

spread = np.nanstd(maps.responses, axis=(0, 2, 3))  # the axes are (frame, unit, row, column)
maps.save_animation("responses.gif", units=np.argsort(-spread)[:5])
