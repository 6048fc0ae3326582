"""From patch sets to the whitened chunks that training runs over."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from capture import PatchSet

from .settings import TrainSettings
from .whitening import contrast

CHUNK = 2048
TIME_BLOCKS, HELD_OUT = 20, (5, 14)
BASIS_SAMPLES = 3000


def split_by_time(patches: PatchSet) -> tuple[np.ndarray, np.ndarray]:
    """Masks of the training and the held-out samples, which share no frame.

    Neighbouring frames are near copies, so whole blocks of time are held out.
    """
    training, held_out = np.ones(len(patches), bool), np.zeros(len(patches), bool)
    for index, recording in enumerate(patches.provenance["recordings"]):
        own = patches.records["recording"] == index
        frames = patches.records["frame"]
        if not own.any():
            continue
        edges = np.quantile(frames[own], np.linspace(0, 1, TIME_BLOCKS + 1))
        for block in HELD_OUT:
            inside = own & (frames >= edges[block]) & (frames < edges[block + 1])
            if inside.any():
                lag = recording["lag"]
                held_out |= inside
                training &= ~(
                    own & (frames >= frames[inside].min() - lag) & (frames <= frames[inside].max() + lag)
                )
    if training.mean() < 0.6 or held_out.sum() < 2:  # the footage is too short to spare any
        return np.ones_like(training), np.zeros_like(held_out)
    return training, held_out


def mirrored(images: Tensor, variant: int) -> Tensor:
    """Images (..., y, x) flipped left to right if bit 0 is set, and top to bottom if bit 1 is."""
    return images.flip([dim for bit, dim in ((1, -1), (2, -2)) if variant & bit])


def take(patch_sets: Sequence[PatchSet], samples: np.ndarray) -> Tensor:
    """Pixels (sample, time, eye, y, x) of ascending samples, numbered through all the sets."""
    firsts = np.cumsum([0, *map(len, patch_sets)])
    parts = np.split(samples, np.searchsorted(samples, firsts[1:-1]))
    pixels = [
        patches.take(part - first) for patches, part, first in zip(patch_sets, parts, firsts) if len(part)
    ]
    return torch.from_numpy(pixels[0] if len(pixels) == 1 else np.concatenate(pixels))


def basis_sample(
    patch_sets: Sequence[PatchSet], training: np.ndarray, mirror: bool, rng: np.random.Generator
) -> Tensor:
    """Single-eye patches (patch, y, x) to fit the whitening to."""
    chosen = np.sort(rng.permutation(np.flatnonzero(training))[:BASIS_SAMPLES])
    images = take(patch_sets, chosen)[:, 0].flatten(0, 1)
    return torch.cat([mirrored(images[variant::4], variant) for variant in range(4)]) if mirror else images


def project(pixels: Tensor, basis: Tensor, variant: int) -> Tensor:
    """Components (component, ..., eye) of patches (..., eye, y, x), mirrored as `variant` says.

    Mirroring flips the basis, not the pixels. A world flipped left to right also swaps the
    eyes: either change alone would negate the disparity.
    """
    rows = pixels.flatten(-2).to(basis)
    rows -= rows[..., rows.shape[-1] // 2, None].clone()  # exact, and leaves rounding little to act on
    components = (rows @ mirrored(basis, variant).flatten(1).T).movedim(-1, 0)
    return components.flip(-1) if variant & 1 else components


def make_chunk(
    patch_sets: Sequence[PatchSet], samples: np.ndarray, basis: Tensor, settings: TrainSettings
) -> Tensor:
    """The inputs (input, time, sample) for these samples, which come in random order."""
    blocks = enumerate(np.array_split(samples, 8))  # small enough to stay in the cache
    projected = [
        project(take(patch_sets, np.sort(block)), basis, n % 4 * bool(settings.mirror))
        for n, block in blocks
        if len(block)
    ]
    inputs = torch.cat(
        [block.permute(3, 0, 2, 1) for block in projected], 3
    ).float()  # (eye, component, time, sample)
    # Blocks are in order of time, so this shift brings samples from another block and another time.
    shift = len(samples) * 9 // 16
    if settings.shuffle == "eyes":
        inputs[1] = inputs[1].roll(shift, -1)
    elif settings.shuffle == "time":
        inputs[:, :, 1] = inputs[:, :, 1].roll(shift, -1)
    inputs = inputs.flatten(0, 1)
    return (inputs / contrast(inputs, 0) if settings.contrast_gain else inputs).to(basis.dtype).contiguous()


def deal(members: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The chosen samples, dealt at random into near-equal chunks."""
    order = rng.permutation(np.flatnonzero(members))
    return np.array_split(order, max(1, round(len(order) / CHUNK))) if len(order) else []
