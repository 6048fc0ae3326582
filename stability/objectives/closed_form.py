"""The formula and its gradient in closed form, exact over any number of chunks.

The objective sees the activities only through their first and second moments. One pass over
the chunks sums those; the slope at each activity is then linear in the activities, and a second
pass carries it back to the weights. Samples lie along the last axis, so that every elementwise
step runs over long rows that stay in the processor's cache.

Chunks are in the precision that the matrix products use, and sums in that of the weights.
"""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.response import ENERGY_FLOOR
from .terms import VARIANCE_FLOOR, Terms

KEPT_BYTES = 2**24  # responses past this would leave the cache, so they are computed twice instead
NOW, LATER = 0, 1


class Response(NamedTuple):
    drive: Tensor  # (subunit, cell, time, sample)
    active: Tensor  # (cell, time, sample)


def respond(weights: Tensor, chunk: Tensor) -> Response:
    """`model.response.activity` for one chunk, with no array made that is not kept."""
    drive = (weights.flatten(0, 1) @ chunk.flatten(1)).view(*weights.shape[:2], *chunk.shape[1:])
    energy = torch.addcmul(drive.new_full((), ENERGY_FLOOR), drive[0], drive[0])
    for subunit in drive[1:]:
        energy.addcmul_(subunit, subunit)
    return Response(drive, energy.sqrt_())


def back_to_weights(slope_over_activity: Tensor, drive: Tensor, chunk: Tensor) -> Tensor:
    """One chunk's part (subunit * cell, input) of a gradient. It uses up `drive`.

    An activity's slope along a subunit's drive is that drive over the activity.
    """
    return drive.mul_(slope_over_activity).flatten(2).flatten(0, 1) @ chunk.flatten(1).T


class Moments:
    """Sums over the samples, taken about a rough mean so that no digits are lost to cancellation."""

    def __init__(self, first_active: Tensor, like: Tensor) -> None:
        cells = len(first_active)
        self.origin = first_active.mean((1, 2), keepdim=True)
        self.count = 0
        self.sums = like.new_zeros(cells, 2)  # (cell, time)
        self.squares = like.new_zeros(cells, 2)
        self.across_time = like.new_zeros(cells)
        self.across_cells = like.new_zeros(cells, cells)  # at the first time

    def add(self, active: Tensor) -> None:
        shifted = active.to(self.sums.dtype, copy=True).sub_(self.origin)
        self.count += active.shape[-1]
        self.sums += shifted.sum(2)
        self.squares += torch.linalg.vector_norm(shifted, dim=2).square_()
        self.across_time += torch.linalg.vecdot(shifted[:, NOW], shifted[:, LATER])
        now = shifted[:, NOW].to(active.dtype)
        self.across_cells += now @ now.T


class Statistics(NamedTuple):
    """The quantities of the formula."""

    mean: Tensor  # (cell, time), less the origin
    variance: Tensor  # (cell, time)
    spread: Tensor  # (cell,): the product of the two times' standard deviations
    change: Tensor  # (cell,): the mean squared change, over the spread
    scale: Tensor  # (cell, cell): the product of two cells' standard deviations
    correlation: Tensor  # (cell, cell), with zeros on the diagonal

    @property
    def terms(self) -> Terms:
        cells = len(self.change)
        return Terms(-self.change.mean(), -self.correlation.square().sum() / (cells - 1) ** 2)


def statistics_of(moments: Moments) -> Statistics:
    mean = moments.sums / moments.count
    mean_square = moments.squares / moments.count
    variance = (mean_square - mean.square()).clamp_min(0) + VARIANCE_FLOOR
    spread = variance.prod(1).sqrt()
    change = (mean_square.sum(1) - 2 * moments.across_time / moments.count) / spread
    scale = torch.outer(variance[:, NOW], variance[:, NOW]).sqrt()
    covariance = moments.across_cells / moments.count - torch.outer(mean[:, NOW], mean[:, NOW])
    correlation = (covariance / scale).fill_diagonal_(0)
    return Statistics(mean, variance, spread, change, scale, correlation)


class Slope:
    """The loss's slope at each activity A, times the number of samples:

        pull * (A - A at the other time) - push * (A - mean) + mixing @ (A - mean)

    The first part draws the two times together, and the second rewards variance. The third drives
    correlated cells apart, and acts only at the first time.
    """

    def __init__(self, found: Statistics, origin: Tensor, decorrelation_weight: float) -> None:
        cells, fast = len(found.change), origin.dtype
        strength = 4 * decorrelation_weight / (cells - 1) ** 2
        mixing = (strength * found.correlation / found.scale).to(fast)
        push = found.change[:, None] / cells / found.variance
        push[:, NOW] += strength * found.correlation.square().sum(1) / found.variance[:, NOW]
        # The parts that hold the mean are the same for every sample.
        offset = push * found.mean
        offset[:, NOW] -= mixing.to(offset.dtype) @ found.mean[:, NOW]

        self.origin, self.mixing = origin, mixing
        self.pull = (2 / cells / found.spread)[:, None].to(fast)
        self.minus_push = -push[..., None].to(fast)
        self.offset = offset[..., None].to(fast)

    def at(self, active: Tensor) -> Tensor:
        """For activities (cell, time, sample), and shaped like them."""
        shifted = active - self.origin
        slope = (shifted * self.minus_push).add_(self.offset)
        pulled = (active[:, NOW] - active[:, LATER]).mul_(self.pull)
        slope[:, NOW].add_(pulled).add_(self.mixing @ shifted[:, NOW])
        slope[:, LATER].sub_(pulled)
        return slope


def sum_moments(
    weights: Tensor, fast_weights: Tensor, chunks: Sequence[Tensor]
) -> tuple[Moments, list[Response]]:
    """The first pass. Also returns the responses to as many of the first chunks as are worth keeping."""
    moments, kept, room_bytes = None, [], KEPT_BYTES
    for chunk in chunks:
        response = respond(fast_weights, chunk)
        moments = moments or Moments(response.active, like=weights)
        moments.add(response.active)
        room_bytes -= response.drive.nbytes + response.active.nbytes
        if room_bytes >= 0:
            kept.append(response)
    assert moments
    return moments, kept


def terms_and_gradient(
    weights: Tensor, chunks: Sequence[Tensor], decorrelation_weight: float
) -> tuple[Terms, Tensor]:
    """The terms, and the loss's gradient, for weights (subunit, cell, input).

    Each chunk is (input, time, sample). The gradient is shaped like the weights.
    """
    fast_weights = weights.to(chunks[0].dtype)
    moments, kept = sum_moments(weights, fast_weights, chunks)
    found = statistics_of(moments)
    slope = Slope(found, moments.origin, decorrelation_weight)

    gradient = torch.zeros_like(weights).flatten(0, 1)
    for index, chunk in enumerate(chunks):
        drive, active = kept[index] if index < len(kept) else respond(fast_weights, chunk)
        gradient += back_to_weights(slope.at(active).div_(active), drive, chunk)
    return found.terms, gradient.view_as(weights) / moments.count
