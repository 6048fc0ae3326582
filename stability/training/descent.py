"""Descend on a sample that grows, until the exact objective over all samples stops improving."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from capture import InputError

from ..objectives.base import WITHIN_A_CELL, Objective
from .chunks import Chunks
from .scales import Wiring


class Stage(NamedTuple):
    chunks: int | None  # in each step; None takes them all
    step_size: float  # as a share of a cell's size
    steps: int  # between checks of the loss


STAGES = (Stage(1, 0.5, 22), Stage(2, 0.3, 11), Stage(4, 0.12, 5), Stage(None, 0.04, 1))
FIRST_GENTLE_STAGE = 2  # the steps before it are long enough to forget where they began
MOMENTUM, MEMORY = 0.85, 0.99  # how much of the mean gradient, and of its power, each step keeps
COVARIANCE_CHUNKS = 5
TINY = 1e-20
TENSORS = ("position", "velocity", "power")


def joint_whitening(chunks: Chunks, floor: float, wiring: Wiring | None = None) -> Tensor:
    """The eyes are whitened apart, and still correlate. Steps that allow for it converge sooner.

    Returns a symmetric matrix (input, input). Variances count as at least `floor` times their mean.
    It mixes no inputs of different scales.
    """
    inputs = torch.cat([chunk[:, 0] for chunk in chunks[:COVARIANCE_CHUNKS]], 1).float()
    may_mix = wiring.same_scale if wiring else True
    covariance = (inputs @ inputs.T / inputs.shape[1]).cpu() * may_mix
    variances, axes = torch.linalg.eigh(covariance)
    scales = variances.clamp_min(floor * variances.mean() + TINY).rsqrt()
    return (axes * scales @ axes.T * may_mix).to(inputs.device)


class Descent:
    """Adam (Kingma and Ba 2015), with one step length for each cell. Iterate over it to take steps.

    A step never waits for the device; only the checks between runs of steps do.

    Parameters
    ----------
    start
        Weights (subunit, cell, input).
    chunks, objective
        What to minimise, and on which samples.
    tolerance
        A stage ends when the loss falls by a smaller share than this between two checks.
    first_stage
        An index of `STAGES`.
    wiring
        Which inputs each cell may weigh, if not all of them.
    """

    def __init__(
        self,
        start: Tensor,
        chunks: Chunks,
        objective: Objective,
        tolerance: float,
        first_stage: int = 0,
        wiring: Wiring | None = None,
    ) -> None:
        self.chunks, self.objective, self.tolerance = chunks, objective, tolerance
        self.whitening = joint_whitening(chunks, objective.variance_floor, wiring)
        self.connected = wiring.connected.to(self.whitening) if wiring else None
        # The position is the weights as they act on jointly whitened inputs.
        self.position = self._allowed(start.to(self.whitening) @ torch.linalg.inv(self.whitening))
        self.velocity = torch.zeros_like(self.position)
        self.power = self.position.new_zeros(1, start.shape[1], 1)
        self.history: list[Tensor] = []
        self.stage = first_stage
        self.steps_since_check = 0
        self.next_chunk = 0
        self.previous_loss = math.inf

    @property
    def weights(self) -> Tensor:
        """The present weights (subunit, cell, input)."""
        return self.position @ self.whitening

    @property
    def converged(self) -> bool:
        return self.stage == len(STAGES)

    def _wired(self, weights: Tensor) -> Tensor:
        """Weights, or their gradient, with nothing between a cell and the inputs of other scales."""
        return weights if self.connected is None else weights * self.connected

    def _allowed(self, position: Tensor) -> Tensor:
        return self._wired(self.objective.constrain(self._wired(position)))

    def _next_sample(self) -> Chunks:
        count = STAGES[self.stage].chunks
        if count is None or count >= len(self.chunks):
            return self.chunks
        sample = self.chunks.cycled(self.next_chunk, count)
        self.next_chunk += count
        return sample

    def _step_size(self) -> float:
        """The stage's, corrected for averages that began at zero."""
        steps = len(self.history)
        return STAGES[self.stage].step_size * math.sqrt(1 - MEMORY**steps) / (1 - MOMENTUM**steps)

    def step(self) -> None:
        terms, gradient = self.objective.evaluate(self.weights, self._next_sample())
        gradient = self.objective.along_constraint(self.position, self._wired(gradient @ self.whitening))
        self.history.append(terms)
        self.velocity.lerp_(gradient, 1 - MOMENTUM)
        self.power.lerp_(gradient.square().sum(WITHIN_A_CELL, keepdim=True), 1 - MEMORY)
        move = self._step_size() * self.velocity / (self.power.sqrt() + TINY)
        self.position = self._allowed(self.position - move)
        self.steps_since_check += 1

    def _regroup(self) -> None:
        mixing = self.objective.regroup(self.weights, self.chunks[0])
        if mixing is not None:
            self.position = (mixing @ self.position.flatten(0, 1)).view_as(self.position)
            self.velocity = (mixing @ self.velocity.flatten(0, 1)).view_as(self.velocity)

    def check(self) -> None:
        """Move on to the next stage once the loss has stopped falling."""
        recent = torch.stack(self.history[-self.steps_since_check :])
        loss = float(recent[:, -1].mean())
        if not math.isfinite(loss):
            raise InputError(f"The loss became {loss} by step {len(self.history)}. Check the objective.")
        if self.stage == 0 and self.connected is None:  # a subunit cannot move to another scale
            self._regroup()
        if self.previous_loss - loss <= self.tolerance * abs(loss):
            self.stage += 1
            self.previous_loss = math.inf
        else:
            self.previous_loss = loss
        self.steps_since_check = 0

    def __iter__(self) -> Iterator[int]:
        while not self.converged:
            self.step()
            if self.steps_since_check == STAGES[self.stage].steps:
                self.check()
            yield len(self.history)

    def curves(self) -> np.ndarray:
        """The objective's terms (step, term), each on that step's sample."""
        if not self.history:
            return np.empty((0, len(self.objective.terms)))
        return torch.stack(self.history).numpy(force=True)

    def state(self) -> dict[str, Any]:
        """All that `restore` needs to carry on exactly."""
        return {
            **{name: getattr(self, name).numpy(force=True) for name in TENSORS},
            "history": self.curves(),
            "counts": [self.stage, self.steps_since_check, self.next_chunk, self.previous_loss],
        }

    def restore(self, state: dict[str, Any]) -> None:
        for name in TENSORS:
            setattr(self, name, torch.from_numpy(state[name]).to(self.whitening))
        self.history = list(torch.from_numpy(state["history"]).to(self.whitening))
        self.stage, self.steps_since_check, self.next_chunk, self.previous_loss = state["counts"]
