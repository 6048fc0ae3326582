"""The read-out that all populations share: a linear softmax over whole-pixel disparities."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from .scenes import REACH_PX

CLASSES_PX = torch.arange(-REACH_PX, REACH_PX + 1.0)
LABEL_BLUR_PX = 0.6  # lets a label teach its neighbours, which matters when labels are few
PENALTIES = (0.3, 3.0, 30.0)
HELD_OUT = 0.2


def soft_targets(disparity_px: np.ndarray) -> Tensor:
    return torch.softmax(
        -0.5 * ((torch.tensor(disparity_px).float()[:, None] - CLASSES_PX) / LABEL_BLUR_PX) ** 2, 1
    )


def estimate_px(scores: Tensor) -> np.ndarray:
    """From log-odds (..., disparity) on a grid of whole pixels: the mean place of the likeliest three."""
    padded = torch.nn.functional.pad(scores.softmax(-1), (1, 1)).unfold(-1, 3, 1)
    best = padded.sum(-1).argmax(-1)
    below, at, above = padded.gather(-2, best[..., None, None].expand(*best.shape, 1, 3))[..., 0, :].unbind(
        -1
    )
    return (best + (above - below) / (below + at + above)).numpy(force=True)


def within_1px(estimates_px: np.ndarray, truths_px: np.ndarray) -> float:
    return float(np.mean(abs(estimates_px - truths_px) <= 1))


def normalised(activities: Tensor) -> Tensor:
    """Each cell's share of the population's activity, which does not depend on contrast."""
    return activities / (activities.mean(-1, keepdim=True) + 1e-12)


def standardiser(features: Tensor) -> Callable[[Tensor], Tensor]:
    mean, spread = features.mean(0), features.std(0) + 1e-6
    return lambda values: (values - mean) / spread


def softmax_regression(features: Tensor, targets: Tensor, penalty: float) -> Tensor:
    """Weights (feature + 1, class), with the bias last."""
    inputs = torch.nn.functional.pad(features, (0, 1), value=1)
    weights = torch.zeros(inputs.shape[1], targets.shape[1])

    def cost() -> Tensor:
        log_p = (inputs @ weights).log_softmax(1)
        weights.grad = (inputs.T @ (log_p.exp() - targets) + penalty * weights) / len(inputs)
        return (penalty / 2 * weights.square().sum() - (targets * log_p).sum()) / len(inputs)

    torch.optim.LBFGS(
        [weights], max_iter=60, history_size=8, tolerance_change=1e-5, line_search_fn="strong_wolfe"
    ).step(cost)
    return weights


@dataclass(frozen=True)
class Readout:
    standardise: Callable[[Tensor], Tensor]
    weights: Tensor

    def __call__(self, features: Tensor) -> Tensor:
        return self.standardise(features) @ self.weights[:-1] + self.weights[-1]


def fit_readout(features: Tensor, targets: Tensor) -> Readout:
    """The penalty is chosen on a fifth of the labels, and the fit then uses them all."""
    standardise, split = standardiser(features), max(1, round(HELD_OUT * len(features)))

    def held_out_loss(penalty: float) -> float:
        readout = Readout(
            standardise, softmax_regression(standardise(features[split:]), targets[split:], penalty)
        )
        return float(torch.nn.functional.cross_entropy(readout(features[:split]), targets[:split]))

    return Readout(
        standardise, softmax_regression(standardise(features), targets, min(PENALTIES, key=held_out_loss))
    )
