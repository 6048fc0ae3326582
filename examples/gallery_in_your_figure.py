"""Put the six best-tuned cells of cells.npz in a figure of your own."""

import matplotlib.pyplot as plt
import numpy as np

import analysis

measured = analysis.measure("cells.npz")
best = np.argsort(-measured["ddi"])[:6]

figure, (fields, tuning) = plt.subplots(1, 2, figsize=(9, 3.2), layout="constrained")
analysis.plot_gallery("cells.npz", best, analysis.GallerySettings(columns=3, colormap="gray"), ax=fields)
dots = measured.stereograms
for cell in best[:3]:
    tuning.plot(dots.disparities_px, dots.correlated[cell] / dots.uncorrelated[cell], label=f"cell {cell}")
tuning.set(xlabel="Disparity (px)", ylabel="Response / uncorrelated")
tuning.legend()
figure.savefig("figure.pdf")
