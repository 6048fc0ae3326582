"""Patches and training problems that take milliseconds."""

import functools

import numpy as np
import torch
from scipy.ndimage import gaussian_filter

from capture import PatchSet
from stability import TrainSettings
from stability.training.chunks import Chunks

SIZE_PX = 8
QUICK = TrainSettings(cells=3, components=6, dropped=1, max_steps=5, precision="float32", device="cpu")


def pixels(samples=300, seed=0):
    """Smooth textures of many contrasts, at a disparity of 1 px, that move down by 1 px."""
    rng = np.random.default_rng(seed)
    texture = gaussian_filter(rng.normal(size=(samples, SIZE_PX + 1, SIZE_PX + 1)), (0, 0.8, 0.8))
    texture = 128 + texture * rng.uniform(10, 80, (samples, 1, 1))
    views = [[texture[:, t : t + SIZE_PX, e : e + SIZE_PX] for e in (0, 1)] for t in (0, 1)]
    return np.moveaxis(np.array(views), 2, 0).clip(0, 255).round().astype(np.uint8)


@functools.cache
def patches(samples=300, seed=0, recipe="default"):
    return PatchSet.from_arrays(pixels(samples, seed), recipe=recipe)


def chunks_of(inputs, size=2048):
    chunks = Chunks()
    for chunk in inputs.split(size, 2):
        chunks.append(chunk)
    return chunks


def normal(*shape, seed=0, dtype=torch.float64):
    return torch.randn(*shape, generator=torch.Generator().manual_seed(seed), dtype=dtype)
