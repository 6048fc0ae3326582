"""Train a small two-layer network to tell disparity from dots, then measure its units beside macaque V1."""

import matplotlib.pyplot as plt
import numpy as np
import torch
from torch import nn

import analysis

SIZE_PX, UNITS, STEPS = 16, 32, 300
DISPARITIES_PX = np.arange(-4, 5)


class TwoLayers(nn.Module):
    """Binocular filters whose rectified outputs are pooled over the patch, and then mixed."""

    def __init__(self):
        super().__init__()
        self.filters = nn.Conv2d(2, 24, kernel_size=7)
        self.mixing = nn.Linear(24, UNITS)

    def forward(self, patches):  # grey levels (n, eye, y, x)
        pooled = self.filters(patches / 127.5 - 1).relu().square().mean((2, 3))
        return nn.functional.softplus(self.mixing(pooled))  # (n, unit)


torch.manual_seed(0)
network, readout = TwoLayers(), nn.Linear(UNITS, len(DISPARITIES_PX))
optimiser = torch.optim.Adam([*network.parameters(), *readout.parameters()], lr=0.01)
dots = analysis.StimulusSettings(dot_size_px=2, trials=10)
labels = torch.arange(len(DISPARITIES_PX)).repeat_interleave(dots.trials)
for step in range(STEPS):
    patches = torch.from_numpy(analysis.stimuli.random_dots(SIZE_PX, DISPARITIES_PX, dots, seed=step))
    loss = nn.functional.cross_entropy(readout(network(patches.flatten(0, 1))), labels)
    optimiser.zero_grad()
    loss.backward()
    optimiser.step()

stimuli = analysis.StimulusSettings(dot_size_px=2, disparity_range_px=8, trials=300, noise_trials=20_000)
measured = analysis.measure(network, SIZE_PX, stimuli)
comparison = analysis.compare_tuning(measured, "V1")
print(measured.to_frame()["tuning_class"].value_counts())
print(comparison)

figure, axes = plt.subplots(1, 3, figsize=(10, 3), layout="constrained")
analysis.plot_comparison(comparison, axes, label="network")
figure.savefig("figure.pdf")
plt.show()
