"""Rank the visual features of the synthetic world by how slowly they change."""

import analysis
import capture

footage = capture.World(capture.WorldSettings(frames=44, width_px=320, height_px=240)).footage()
found = analysis.feature_stability(footage)
print(found)
analysis.save_figure(analysis.plot_features(found), "features.png")
