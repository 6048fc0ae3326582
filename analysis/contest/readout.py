"""The read-out that all populations share: a linear softmax over whole-pixel disparities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from .task import REACH_PX

CLASSES_PX = torch.arange(-REACH_PX, REACH_PX + 1.0)
LABEL_BLUR_PX = 0.6  # lets a label teach its neighbours, which matters when labels are few
PENALTIES = (0.3, 3.0, 30.0)
HELD_OUT = 0.2
ACTIVITY_FLOOR, SPREAD_FLOOR = 1e-12, 1e-6  # keep divisors from being 0

Scorer = Callable[[Tensor], Tensor]  # from features (item, ...) to log-odds (item, class)


def soft_targets(disparity_px: np.ndarray) -> Tensor:
    """For each label, a narrow Gaussian over the classes: (item, class)."""
    distance_px = torch.tensor(disparity_px).float()[:, None] - CLASSES_PX
    return torch.softmax(-0.5 * (distance_px / LABEL_BLUR_PX) ** 2, 1)


def estimate_px(scores: Tensor) -> np.ndarray:
    """From log-odds (item, disparity) on a grid of whole pixels: the mean place of the likeliest three."""
    probabilities = functional.pad(scores.softmax(-1), (1, 1))
    triples = probabilities.unfold(-1, 3, 1)
    best = triples.sum(-1).argmax(-1)
    below, at, above = triples[torch.arange(len(best)), best].unbind(-1)
    return (best + (above - below) / (below + at + above)).numpy(force=True)


def within_1px(estimates_px: np.ndarray, truths_px: np.ndarray) -> float:
    """The share of estimates that are right to 1 px. NaN is a miss."""
    return float(np.mean(abs(estimates_px - truths_px) <= 1))


def normalised(activities: Tensor) -> Tensor:
    """Each cell's share of the population's activity, which does not depend on contrast."""
    return activities / (activities.mean(-1, keepdim=True) + ACTIVITY_FLOOR)


def held_out_count(items: int) -> int:
    """How many of the labels, from the first on, are kept back to judge a fit."""
    return max(1, round(HELD_OUT * items))


def softmax_regression(features: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """Weights (feature + 1, class), with the bias last, under a penalty on their squares."""
    inputs = functional.pad(features, (0, 1), value=1)
    weights = torch.zeros(inputs.shape[1], targets.shape[1])

    def cost() -> Tensor:
        log_p = (inputs @ weights).log_softmax(1)
        weights.grad = (inputs.T @ (log_p.exp() - targets) + penalty * weights) / len(inputs)
        log_likelihood = (targets * log_p).sum()
        return (penalty / 2 * weights.square().sum() - log_likelihood) / len(inputs)

    optimiser = torch.optim.LBFGS(
        [weights], max_iter=60, history_size=8, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    )
    optimiser.step(cost)
    return weights


@dataclass(frozen=True)
class Readout:
    """A `Scorer` that standardises each feature, and then weighs them."""

    mean: Tensor
    spread: Tensor
    weights: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        standardised = (features - self.mean) / self.spread
        return standardised @ self.weights[:-1] + self.weights[-1]


def fit_readout(features: Tensor, targets: Tensor) -> Readout:
    """The penalty is chosen on a fifth of the labels, and the fit then uses them all."""
    mean = features.mean(0)
    spread = features.std(0) + SPREAD_FLOOR
    held = held_out_count(len(features))

    def fit_from(first: int, penalty: float) -> Readout:
        standardised = (features[first:] - mean) / spread
        return Readout(mean, spread, softmax_regression(standardised, targets[first:], penalty))

    def held_out_loss(penalty: float) -> float:
        readout = fit_from(held, penalty)
        return float(functional.cross_entropy(readout(features[:held]), targets[:held]))

    return fit_from(0, min(PENALTIES, key=held_out_loss))
