"""Noise that is independent in each eye and at each time, as a retina's is.

A cell that takes the difference between the eyes keeps all of their noise and little of their signal, so
noise turns troughs of disparity tuning into peaks. It is added to the samples once, before training, and so
costs the closed form nothing. Trained cells have none.
"""

import torch
from torch import Tensor

NOW = 0


def noise_sds(chunk: Tensor, basis: Tensor, scales: int, strength: float) -> Tensor:
    """The noise's SD in each input, from some inputs (input, time, sample) behind a basis (component, y, x).

    Within a scale it grows with the square of each component's gain. That keeps the weakest components,
    which whitening amplifies most, from speckling the fields. Its overall size is `strength`
    times that of the eyes' difference, so that a narrow rig is not drowned where a wide one hardly notices.
    """
    left, right = chunk[:, NOW].float().reshape(2, scales, -1)
    difference = ((left - right).square().mean(1, keepdim=True) / 2).sqrt()
    squared_gains = basis.float().flatten(1).square().sum(1).view(scales, -1)
    profile = squared_gains / squared_gains.square().mean(1, keepdim=True).sqrt()
    return (strength * difference * profile).flatten().repeat(2)


def with_noise(chunk: Tensor, sds: Tensor, generator: torch.Generator) -> Tensor:
    """Inputs (input, time, sample), with Gaussian noise of these SDs (input,) added."""
    noise = torch.randn(chunk.shape, generator=generator).to(sds)
    return torch.addcmul(chunk.float(), noise, sds[:, None, None]).to(chunk.dtype)
