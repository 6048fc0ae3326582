"""Every entrant in one form: what it does without labels, and then how it learns from them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np
import torch
from torch import Tensor

from capture import PatchSet
from capture.support import random_generator

from ..curriculum.schedules import Curriculum
from . import supervised, unsupervised
from .networks import Network
from .readout import Scorer, estimate_px, fit_readout, soft_targets
from .task import REACH_PX, Labelled

SGBM_BLOCKS_PX = (3, 5, 9)
SGBM_LOWEST_PX, SGBM_SEARCHED_PX = -REACH_PX - 4, 32
SGBM_STEP_COST, SGBM_JUMP_COST = 8, 32  # for each pixel of the block, as OpenCV advises
SGBM_UNITS_A_PX = 16

BATCH = 256
ENERGIES: WeakKeyDictionary[Labelled, Tensor] = WeakKeyDictionary()

Predictor = Callable[[Any], np.ndarray]  # from features to disparities in pixels


class Prepared(NamedTuple):
    """A method after all that it does without labels."""

    encode: Callable[[Labelled], Any]  # gives the features
    fit: Callable[[Any, np.ndarray], Predictor]  # takes features and their disparities


class Method(NamedTuple):
    """An entrant: unsupervised, supervised or classical."""

    kind: str
    prepare: Callable[..., Prepared]  # from a seed and one of the options
    options: list[dict[str, Any]]


@dataclass(frozen=True)
class Classifier:
    """A `Predictor` that chooses among whole pixels, with the network that it comes from, if any."""

    scorer: Scorer
    network: Network | None = None

    def __call__(self, features: Tensor) -> np.ndarray:
        return estimate_px(self.scorer(features).detach()) - REACH_PX


def fit_linear(features: Tensor, disparity_px: np.ndarray) -> Predictor:
    """Learn the disparity with the shared read-out."""
    return Classifier(fit_readout(features, soft_targets(disparity_px)))


def fit_network(
    fit: Callable[[Tensor, Tensor], supervised.Trained], features: Tensor, disparity_px: np.ndarray
) -> Predictor:
    """Learn the disparity with the network that `fit` trains."""
    scorer, network = fit(features, soft_targets(disparity_px))
    return Classifier(scorer, network.requires_grad_(False))


def without_labels(make: Callable[..., unsupervised.Encoder], seed: int, **options: Any) -> Prepared:
    """Features that are learned from the footage, behind the shared read-out."""
    encoder = make(seed, **options)
    return Prepared(lambda items: in_batches(encoder, items.patches), fit_linear)


def in_batches(encoder: unsupervised.Encoder, patches: np.ndarray) -> Tensor:
    """An encoder's features (item, ...), with no more patches at a time than stay in the cache."""
    return torch.cat([encoder(batch) for batch in np.split(patches, range(BATCH, len(patches), BATCH))])


def energies_of(items: Labelled) -> Tensor:
    """What all the curriculum models see. It is kept for as long as the items are."""
    if items not in ENERGIES:
        ENERGIES[items] = in_batches(
            lambda batch: supervised.phase_energies(torch.tensor(batch).float()), items.patches
        )
    return ENERGIES[items]


def curriculum_model(curriculum: Curriculum, size_px: int, seed: int, **options: Any) -> Prepared:
    """Fixed energy filters, behind a network that meets their bands in stages."""
    fit = partial(supervised.fit_curriculum, curriculum, size_px, rng=random_generator(seed), **options)
    return Prepared(energies_of, partial(fit_network, fit))


def labelled_cells(learned: unsupervised.Learned, seed: int, **options: Any) -> Prepared:
    """Energy cells that learn from labels, behind the preprocessing that the stability cells have."""
    preprocessing = learned.population(seed, max_steps=0).preprocessing
    fit = partial(supervised.fit_cells, preprocessing, learned.cells, rng=random_generator(seed), **options)
    return Prepared(lambda items: in_batches(preprocessing, items.patches), partial(fit_network, fit))


def sgbm(seed: int, block: int) -> Prepared:
    """OpenCV's semi-global matcher, which alone sees the margin, since its search needs it."""
    matcher = cv2.StereoSGBM.create(
        minDisparity=SGBM_LOWEST_PX,
        numDisparities=SGBM_SEARCHED_PX,
        blockSize=block,
        P1=SGBM_STEP_COST * block**2,
        P2=SGBM_JUMP_COST * block**2,
        disp12MaxDiff=-1,
        mode=cv2.STEREO_SGBM_MODE_HH4,
    )

    def match(items: Labelled) -> np.ndarray:
        height, width = items.wide.shape[2:]
        centres = [matcher.compute(left, right)[height // 2, width // 2] for left, right in items.wide]
        return (np.array(centres) / SGBM_UNITS_A_PX).clip(-REACH_PX, REACH_PX)

    def ignore_labels(features: np.ndarray, disparity_px: np.ndarray) -> Predictor:
        return np.asarray  # the features are already the answers

    return Prepared(match, ignore_labels)


def methods(patches: PatchSet, cells: int, glances: PatchSet | None = None) -> dict[str, Method]:
    """All the entrants by name, each with `cells` cells or features where it has a choice.

    The second layer enters only if there are `glances` for it to learn from.
    """
    learned = unsupervised.Learned(patches, cells, glances)
    entrants = {}
    for name, (make, options) in unsupervised.entrants(learned).items():
        entrants[name] = Method("unsupervised", partial(without_labels, make), options)
    for name, curriculum in supervised.CURRICULA.items():
        prepare = partial(curriculum_model, curriculum, patches.size_px)
        entrants[name] = Method("supervised", prepare, supervised.OPTIONS)
    entrants["supervised"] = Method("supervised", partial(labelled_cells, learned), supervised.OPTIONS)
    entrants["sgbm"] = Method("classical", sgbm, [{"block": block} for block in SGBM_BLOCKS_PX])
    return entrants
