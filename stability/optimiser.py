"""Descend on a sample that grows, until the exact objective over all samples stops improving."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from capture import InputError

from .chunks import Chunks
from .objectives import Objective


class Stage(NamedTuple):
    chunks: int | None  # in each step; None takes them all
    step_size: float  # as a share of a cell's size
    steps: int  # between checks of the loss


STAGES = (Stage(1, 0.5, 22), Stage(2, 0.3, 11), Stage(4, 0.12, 5), Stage(None, 0.04, 1))
MOMENTUM, MEMORY = 0.85, 0.99
COVARIANCE_CHUNKS = 5


def joint_whitening(chunks: Chunks, floor: float) -> Tensor:
    """The eyes are whitened apart, and still correlate. Steps that allow for it converge sooner."""
    inputs = torch.cat([chunk[:, 0] for chunk in chunks[:COVARIANCE_CHUNKS]], 1).float()
    variances, axes = torch.linalg.eigh((inputs @ inputs.T / inputs.shape[1]).cpu())
    scales = variances.clamp_min(floor * variances.mean() + 1e-20).rsqrt()
    return (axes * scales @ axes.T).to(inputs.device)


class Descent:
    """Momentum, with each cell's step scaled by its recent gradients. Iterate over it to take steps.

    A step never waits for the device; only the checks between runs of steps do.
    """

    def __init__(self, start: Tensor, chunks: Chunks, objective: Objective, tolerance: float) -> None:
        self.chunks, self.objective, self.tolerance = chunks, objective, tolerance
        self.whitening = joint_whitening(chunks, objective.variance_floor)
        self.position = objective.constrain(start.to(self.whitening) @ torch.linalg.inv(self.whitening))
        self.velocity = torch.zeros_like(self.position)
        self.power = self.position.new_zeros(1, start.shape[1], 1)
        self.history: list[Tensor] = []
        self.stage = self.since_check = self.cursor = 0
        self.previous_loss = math.inf

    @property
    def weights(self) -> Tensor:
        return self.position @ self.whitening

    @property
    def converged(self) -> bool:
        return self.stage == len(STAGES)

    def step(self) -> None:
        stage, sample = STAGES[self.stage], self.chunks
        if stage.chunks and stage.chunks < len(sample):
            sample = sample.cycled(self.cursor, stage.chunks)
            self.cursor += stage.chunks
        terms, gradient = self.objective.evaluate(self.weights, sample)
        gradient = self.objective.along_constraint(self.position, gradient @ self.whitening)
        self.history.append(terms)
        self.velocity.lerp_(gradient, 1 - MOMENTUM)
        self.power.lerp_(gradient.square().sum((0, 2), keepdim=True), 1 - MEMORY)
        steps = len(self.history)
        size = stage.step_size * math.sqrt(1 - MEMORY**steps) / (1 - MOMENTUM**steps)
        self.position = self.objective.constrain(
            self.position - size * self.velocity / (self.power.sqrt() + 1e-20)
        )
        self.since_check += 1

    def check(self) -> None:
        """Move on to the next stage once the loss has stopped falling."""
        loss = float(torch.stack(self.history[-self.since_check :])[:, -1].mean())
        if not math.isfinite(loss):
            raise InputError(f"The loss became {loss} by step {len(self.history)}. Check the objective.")
        if self.stage == 0 and (mixing := self.objective.regroup(self.weights, self.chunks[0])) is not None:
            self.position, self.velocity = (
                (mixing @ each.flatten(0, 1)).view_as(each) for each in (self.position, self.velocity)
            )
        if self.previous_loss - loss <= self.tolerance * abs(loss):
            self.stage, loss = self.stage + 1, math.inf
        self.previous_loss, self.since_check = loss, 0

    def __iter__(self) -> Iterator[int]:
        while not self.converged:
            self.step()
            if self.since_check == STAGES[self.stage].steps:
                self.check()
            yield len(self.history)

    def curves(self) -> np.ndarray:
        """(step, term), each on that step's sample."""
        return (
            torch.stack(self.history).numpy(force=True)
            if self.history
            else np.empty((0, len(self.objective.terms)))
        )

    def state(self) -> dict[str, Any]:
        tensors = {name: getattr(self, name).numpy(force=True) for name in ("position", "velocity", "power")}
        return {
            **tensors,
            "history": self.curves(),
            "counts": [self.stage, self.since_check, self.cursor, self.previous_loss],
        }

    def restore(self, state: dict[str, Any]) -> None:
        self.position, self.velocity, self.power, history = (
            torch.from_numpy(state[name]).to(self.position)
            for name in ("position", "velocity", "power", "history")
        )
        self.history = list(history)
        self.stage, self.since_check, self.cursor, self.previous_loss = state["counts"]
