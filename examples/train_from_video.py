"""Learn cells from two video files: python train_from_video.py left.mp4 right.mp4

With no files, it films the synthetic world.
"""

import sys

import analysis
import capture
import stability

if sys.argv[1:]:
    footage = capture.open_footage(*sys.argv[1:])
else:
    footage = capture.World(capture.WorldSettings(frames=50, width_px=480, height_px=360, speed=2)).footage()

patches = capture.extract(footage, capture.PatchSettings(samples=30_000))
cells = stability.train(patches)
print(patches, cells, cells.run.held_out, sep="\n")

cells.save("cells.npz")
analysis.save_figure(analysis.plot_gallery(cells), "gallery.png")
