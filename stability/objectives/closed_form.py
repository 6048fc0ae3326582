"""The formula and its gradient in closed form, exact over any number of chunks.

The objective sees the activities only through their first and second moments. One pass over
the chunks sums those; the slope at each activity is then linear in the activities, and a second
pass carries it back to the weights. Samples lie along the last axis, so that every elementwise
step runs over long rows that stay in the processor's cache.

The cores share the chunks in blocks, whose sums are added in order, however many cores there are.
Chunks are in the precision that the matrix products use, and sums in that of the weights.
"""

from collections.abc import Sequence
from itertools import zip_longest
from operator import add
from typing import NamedTuple

import torch
from torch import Tensor

from ..model.products import product
from ..model.response import ENERGY_FLOOR
from ..model.threads import blocks_of, map_tensors
from .terms import VARIANCE_FLOOR, Terms

KEPT_BYTES = 2**27  # responses past this are computed twice, to save memory
ORIGIN_SAMPLES = 64
NOW, LATER = 0, 1


class Response(NamedTuple):
    drive: Tensor  # (subunit, cell, time, sample)
    active: Tensor  # (cell, time, sample)


def respond(weights: Tensor, chunk: Tensor) -> Response:
    """`model.response.activity` for one chunk, with no array made that is not kept."""
    drive = product(weights.flatten(0, 1), chunk.flatten(1)).view(*weights.shape[:2], *chunk.shape[1:])
    energy = torch.addcmul(drive.new_full((), ENERGY_FLOOR), drive[0], drive[0])
    for subunit in drive[1:]:
        energy.addcmul_(subunit, subunit)
    return Response(drive, energy.sqrt_())


def back_to_weights(slope_over_activity: Tensor, drive: Tensor, chunk: Tensor) -> Tensor:
    """One chunk's part (subunit * cell, input) of a gradient. It uses up `drive`.

    An activity's slope along a subunit's drive is that drive over the activity.
    """
    return product(drive.mul_(slope_over_activity).flatten(2).flatten(0, 1), chunk.flatten(1).T)


class Moments(NamedTuple):
    """Sums over some samples, taken about a rough mean so that no digits are lost to cancellation."""

    samples: int
    sums: Tensor  # (cell, time)
    squares: Tensor  # (cell, time)
    across_time: Tensor  # (cell,)
    across_cells: Tensor  # (cell, cell), at the first time

    def plus(self, other: "Moments") -> "Moments":
        return Moments(*map(add, self, other))


def moments_of(active: Tensor, origin: Tensor, dtype: torch.dtype) -> Moments:
    """Of activities (cell, time, sample) about the rough mean `origin`."""
    shifted = active.to(dtype, copy=True).sub_(origin)
    now = shifted[:, NOW].to(active.dtype)
    return Moments(
        samples=active.shape[-1],
        sums=shifted.sum(2),
        squares=torch.linalg.vector_norm(shifted, dim=2).square_(),
        across_time=torch.linalg.vecdot(shifted[:, NOW], shifted[:, LATER]),
        across_cells=product(now, now.T).to(dtype),
    )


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
    mean = moments.sums / moments.samples
    mean_square = moments.squares / moments.samples
    variance = (mean_square - mean.square()).clamp_min(0) + VARIANCE_FLOOR
    spread = variance.prod(1).sqrt()
    change = (mean_square.sum(1) - 2 * moments.across_time / moments.samples) / spread
    scale = torch.outer(variance[:, NOW], variance[:, NOW]).sqrt()
    covariance = moments.across_cells / moments.samples - torch.outer(mean[:, NOW], mean[:, NOW])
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
        slope[:, NOW].add_(pulled).add_(product(self.mixing, shifted[:, NOW]))
        slope[:, LATER].sub_(pulled)
        return slope


def rough_mean(weights: Tensor, chunk: Tensor) -> Tensor:
    """Each cell's mean activity (cell, 1, 1) over a few samples from all through a chunk."""
    stride = max(chunk.shape[-1] // ORIGIN_SAMPLES, 1)
    return respond(weights, chunk[..., ::stride]).active.mean((1, 2), keepdim=True)


def sum_moments(
    weights: Tensor, chunks: Sequence[Tensor], origin: Tensor, dtype: torch.dtype
) -> tuple[Moments, list[Response]]:
    """The first pass. Also returns the responses to as many of the first blocks as are worth keeping."""

    def first_pass(block: Tensor) -> tuple[Moments, Response]:
        response = respond(weights, block)
        return moments_of(response.active, origin, dtype), response

    total, kept, room_bytes = None, [], KEPT_BYTES
    for moments, response in map_tensors(first_pass, blocks_of(chunks), weights.device):
        total = moments if total is None else total.plus(moments)
        room_bytes -= response.drive.nbytes + response.active.nbytes
        if room_bytes >= 0:
            kept.append(response)
    assert total
    return total, kept


def terms_and_gradient(
    weights: Tensor, chunks: Sequence[Tensor], decorrelation_weight: float
) -> tuple[Terms, Tensor]:
    """The terms, and the loss's gradient, for weights (subunit, cell, input).

    Each chunk is (input, time, sample). The gradient is shaped like the weights.
    """
    first = chunks[0]
    fast_weights = weights.to(first.dtype)
    origin = rough_mean(fast_weights, first)
    moments, kept = sum_moments(fast_weights, chunks, origin, weights.dtype)
    found = statistics_of(moments)
    slope = Slope(found, origin, decorrelation_weight)

    def second_pass(block_and_response: tuple[Tensor, Response | None]) -> Tensor:
        block, response = block_and_response
        drive, active = response or respond(fast_weights, block)
        return back_to_weights(slope.at(active).div_(active), drive, block)

    gradient = torch.zeros_like(weights).flatten(0, 1)
    for part in map_tensors(second_pass, zip_longest(blocks_of(chunks), kept), weights.device):
        gradient += part
    return found.terms, gradient.view_as(weights) / moments.samples
