"""What the optimiser can minimise. Weights are (subunit, cell, input), and chunks (input, time, sample)."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from capture import InputError

from ..model.response import activity

Loss = Callable[[Tensor, Tensor], Tensor]
"""A loss of the activities (sample, cell) at the two times."""

WITHIN_A_CELL = (0, 2)  # the axes of the weights


class Objective(ABC):
    """What `train` minimises. A subclass needs only `loss`; the rest are there to be refined.

    Attributes
    ----------
    terms
        The names of the values that `evaluate` gives. The last is the loss.
    variance_floor
        Steps are longer in the directions in which the inputs vary less, down to this share of the
        mean variance. With a low floor, noise alone drifts cells toward the difference between the
        eyes, and controls that are shuffled in time come out tuned.

    Examples
    --------
    >>> class SmallChange(Objective):
    ...     def loss(self, now, later):
    ...         return ((now - later).abs().mean(0) / now.std(0)).mean()
    """

    terms: tuple[str, ...] = ("loss",)
    variance_floor = 0.6

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        # An inherited closed form belongs to the inherited loss, and would ignore a new one.
        if "loss" in vars(cls) and "evaluate" not in vars(cls):
            cls.evaluate = Objective.evaluate  # type: ignore[method-assign]
            cls.terms = Objective.terms

    def __repr__(self) -> str:
        values = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"{type(self).__qualname__}({values})"

    @abstractmethod
    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        """One number to minimise, from the activities (sample, cell) at the two times."""

    def evaluate(self, weights: Tensor, chunks: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """The values of `terms` and the loss's gradient. This form takes it from `loss`, by autograd.

        Parameters
        ----------
        weights
            Shaped (subunit, cell, input).
        chunks
            The preprocessed samples, each chunk shaped (input, time, sample).

        Returns
        -------
        values, gradient
            Shaped (term,), and like `weights`.
        """
        with torch.enable_grad():
            weights = weights.detach().requires_grad_()
            drives = (torch.einsum("sci,itn->tnsc", weights, chunk.to(weights.dtype)) for chunk in chunks)
            now, later = torch.cat([activity(drive, 2) for drive in drives], 1)
            loss = checked_loss(self.loss(now, later))
            (gradient,) = torch.autograd.grad(loss, weights)
        return loss.detach()[None], gradient

    def constrain(self, weights: Tensor) -> Tensor:
        """The nearest allowed weights: cells of unit size, so that a step means the same throughout."""
        return weights / weights.square().sum(WITHIN_A_CELL, keepdim=True).sqrt()

    def along_constraint(self, weights: Tensor, gradient: Tensor) -> Tensor:
        """The gradient, less the part that `constrain` would undo."""
        outward = (weights * gradient).sum(WITHIN_A_CELL, keepdim=True)
        return gradient - weights * outward

    def regroup(self, weights: Tensor, chunk: Tensor) -> Tensor | None:
        """An orthogonal remixing of all the subunits that helps, if this objective has a use for one."""
        return None


def checked_loss(loss: object) -> Tensor:
    """What a user's loss returned, if it can be minimised."""
    if not isinstance(loss, Tensor) or not loss.requires_grad:
        raise InputError("The loss must be a tensor that is computed from the activities by torch.")
    if loss.ndim:
        raise InputError(f"The loss must be one number, not a tensor shaped {tuple(loss.shape)}.")
    return loss


class FromFunction(Objective):
    """A user's loss that is a plain function."""

    def __init__(self, function: Loss) -> None:
        self.function = function

    def __repr__(self) -> str:
        return getattr(self.function, "__qualname__", type(self.function).__qualname__)

    def loss(self, now: Tensor, later: Tensor) -> Tensor:
        return self.function(now, later)
