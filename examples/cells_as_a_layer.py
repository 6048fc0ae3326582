"""Use cells.npz as a fixed first layer, and train a head to tell near dots from far ones."""

import torch
from torch import nn

import stability

cells = stability.Population.load("cells.npz")
torch.manual_seed(0)
model = nn.Sequential(cells, nn.BatchNorm1d(len(cells)), nn.Linear(len(cells), 2))
optimiser = torch.optim.Adam(model.parameters(), 0.03)

for _ in range(60):
    left, near = 255 * torch.rand(128, 40, 40), torch.randint(2, (128,))
    right = torch.where(near[:, None, None] == 1, left.roll(-2, -1), left.roll(2, -1))
    scores = model(torch.stack([left, right], 1))
    optimiser.zero_grad()
    nn.functional.cross_entropy(scores, near).backward()
    optimiser.step()
print(f"{(scores.argmax(1) == near).float().mean():.0%} right")
