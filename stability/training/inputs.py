"""From patch sets to the preprocessed chunks that training runs over."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import IO, NamedTuple

import numpy as np
import torch
from torch import Tensor

from capture import PatchSet
from capture.support import Progress, silent

from ..model.preprocessing import Preprocessing
from ..model.products import product
from ..model.threads import map_tensors
from ..model.window import gaussian_window
from ..settings import TrainSettings
from .chunks import Chunks
from .devices import RESIDENT_BYTES, Place, product_dtype
from .holdout import split_by_time
from .noise import noise_sds, with_noise
from .scales import joined, window_sds_px
from .whitening import fit_basis

CHUNK_SAMPLES = 2048
BLOCKS_A_CHUNK = 8  # each small enough to stay in the cache
BASIS_SAMPLES = 3000
# A chunk's blocks are each in order of time, so a shift by this share of the chunk pairs a sample
# with one from another block and another time.
SHUFFLE_SHARE = 9 / 16
RIGHT_EYE = LATER = 1
PROCESSOR = Place(torch.device("cpu"), RESIDENT_BYTES)


class Mirror(NamedTuple):
    """One way to flip the world."""

    left_right: bool
    top_bottom: bool

    def flip(self, images: Tensor) -> Tensor:
        """Images (..., y, x) as this mirror shows them."""
        return images.flip([-1] * self.left_right + [-2] * self.top_bottom)


MIRRORS = (Mirror(False, False), Mirror(True, False), Mirror(False, True), Mirror(True, True))


def take(patch_sets: Sequence[PatchSet], samples: np.ndarray) -> Tensor:
    """Pixels (sample, time, eye, y, x) of ascending samples, numbered through all the sets."""
    firsts = np.cumsum([0, *map(len, patch_sets)])
    parts = np.split(samples, np.searchsorted(samples, firsts[1:-1]))
    pixels = [
        patches.take(part - first) for patches, part, first in zip(patch_sets, parts, firsts) if len(part)
    ]
    return torch.from_numpy(pixels[0] if len(pixels) == 1 else np.concatenate(pixels))


def generator_from(rng: np.random.Generator) -> torch.Generator:
    return torch.Generator().manual_seed(int(rng.integers(2**63)))


def fit_preprocessing(
    patch_sets: Sequence[PatchSet], training: np.ndarray, settings: TrainSettings, rng: np.random.Generator
) -> Preprocessing:
    """Fit the whitening to both eyes of some of the samples that the mask `training` marks."""
    assert settings.window and settings.components and settings.scales and settings.dropped is not None
    chosen = np.sort(rng.permutation(np.flatnonzero(training))[:BASIS_SAMPLES])
    eyes = take(patch_sets, chosen)[:, 0].flatten(0, 1)
    if settings.mirror:
        eyes = torch.cat([mirror.flip(eyes[turn :: len(MIRRORS)]) for turn, mirror in enumerate(MIRRORS)])
    size_px = patch_sets[0].size_px
    sds_px = window_sds_px(settings.window * size_px, settings.scales)
    generator = generator_from(rng)
    bases = []
    for sd_px in sds_px:
        window = gaussian_window(size_px, sd_px, torch)
        equalise = bool(settings.contrast_gain)
        bases.append(fit_basis(eyes, window, settings.components, settings.dropped, equalise, generator))
    one_window_sd_px = sds_px[0] if settings.scales == 1 else None
    return Preprocessing(joined(bases), one_window_sd_px, bool(settings.contrast_gain))


def whiten_in_mirror(pixels: Tensor, preprocessing: Preprocessing, mirror: Mirror) -> Tensor:
    """Components (..., eye, component) of patches (..., eye, y, x), as they would be in a mirrored world.

    It is quicker to flip the basis than the pixels. A world flipped left to right also swaps the
    eyes: either change alone would negate the disparity.
    """
    components = Preprocessing(mirror.flip(preprocessing.basis)).whiten(pixels, product)
    return components.flip(-2) if mirror.left_right else components


def shuffle_for_control(inputs: Tensor, shuffle: str) -> None:
    """Give each sample of inputs (eye, component, time, sample) another's right eye or second time."""
    shift = int(inputs.shape[-1] * SHUFFLE_SHARE)
    if shuffle == "eyes":
        inputs[RIGHT_EYE] = inputs[RIGHT_EYE].roll(shift, -1)
    elif shuffle == "time":
        inputs[:, :, LATER] = inputs[:, :, LATER].roll(shift, -1)


def make_chunk(
    patch_sets: Sequence[PatchSet], samples: np.ndarray, preprocessing: Preprocessing, settings: TrainSettings
) -> Tensor:
    """The inputs (input, time, sample) for these samples, which come in random order."""
    mirrors = MIRRORS if settings.mirror else MIRRORS[:1]
    blocks = []
    for turn, block in enumerate(np.array_split(samples, BLOCKS_A_CHUNK)):
        if len(block):
            pixels = take(patch_sets, np.sort(block))
            components = whiten_in_mirror(pixels, preprocessing, mirrors[turn % len(mirrors)])
            blocks.append(components.permute(2, 3, 1, 0))  # (eye, component, time, sample)
    inputs = torch.cat(blocks, 3).float()
    shuffle_for_control(inputs, settings.shuffle)
    inputs = inputs.flatten(0, 1)
    inputs = inputs / preprocessing.divisor(inputs, 0)
    return inputs.to(preprocessing.basis.dtype).contiguous()


def deal(members: np.ndarray, rng: np.random.Generator) -> list[np.ndarray]:
    """The samples that the mask `members` marks, dealt at random into near-equal chunks."""
    order = rng.permutation(np.flatnonzero(members))
    if not len(order):
        return []
    return np.array_split(order, max(1, round(len(order) / CHUNK_SAMPLES)))


def noise_adder(
    patch_sets: Sequence[PatchSet],
    training: np.ndarray,
    preprocessing: Preprocessing,
    settings: TrainSettings,
    rng: np.random.Generator,
) -> Callable[[Tensor], Tensor]:
    """What gives a chunk its noise. Unshuffled samples set its size, so that a control gets the same."""
    if not settings.noise:
        return lambda chunk: chunk
    some = make_chunk(patch_sets, deal(training, rng)[0], preprocessing, replace(settings, shuffle="none"))
    sds = noise_sds(some, preprocessing.basis, settings.scales or 1, settings.noise)
    return partial(with_noise, sds=sds, generator=generator_from(rng))


class Prepared(NamedTuple):
    """The samples as the optimiser takes them, and the preprocessing that made them so."""

    preprocessing: Preprocessing
    training: Chunks
    held_out: Chunks


def prepare(
    patch_sets: Sequence[PatchSet],
    settings: TrainSettings,
    rng: np.random.Generator,
    preprocessing: Preprocessing | None = None,
    spill: IO[bytes] | None = None,
    progress: Progress = silent,
    place: Place = PROCESSOR,
) -> Prepared:
    """Preprocess all the samples under resolved settings, by `preprocessing` or by one fitted here.

    Those that do not fit the `place` go to the file `spill`, if there is one.
    """
    training, held_out = np.hstack([split_by_time(patches) for patches in patch_sets])
    if preprocessing is None:
        preprocessing = fit_preprocessing(patch_sets, training, settings, rng)
    device = place.device
    fast_basis = preprocessing.basis.to(device, product_dtype(settings.precision, device))
    fast = Preprocessing(fast_basis, contrast_gain=bool(preprocessing.contrast_gain))

    add_noise = noise_adder(patch_sets, training, fast, settings, rng)
    make = partial(make_chunk, patch_sets, preprocessing=fast, settings=settings)

    prepared = Prepared(preprocessing, Chunks(), Chunks())
    free_bytes, done = place.room_bytes, 0
    for chunks, members in ((prepared.training, training), (prepared.held_out, held_out)):
        for clean in map_tensors(make, deal(members, rng), device):
            chunk = add_noise(clean)
            free_bytes -= chunk.nbytes
            chunks.append(chunk, spill if free_bytes < 0 else None)
            done += chunk.shape[-1]
            progress("Whitening", done, len(training))
    return prepared
