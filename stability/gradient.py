"""The objective and its gradient in closed form, exact over any number of chunks.

The objective sees the activities only through their first and second moments. One pass over
the chunks sums those; the slope at each activity is then linear in the activities, and a second
pass carries it back to the weights. Samples lie along the last axis, so that every elementwise
step runs over long rows that stay in the processor's cache.
"""

from collections.abc import Sequence

import torch
from torch import Tensor

from .formula import ENERGY_FLOOR, VARIANCE_FLOOR, Terms

KEPT_BYTES = 2**24  # drives past this would leave the cache, so they are computed twice instead


def respond(weights: Tensor, chunk: Tensor) -> tuple[Tensor, Tensor]:
    """Drives (subunit, cell, time, sample) and activities (cell, time, sample)."""
    drive = (weights.flatten(0, 1) @ chunk.flatten(1)).view(*weights.shape[:2], *chunk.shape[1:])
    energy = torch.addcmul(drive.new_full((), ENERGY_FLOOR), drive[0], drive[0])
    for subunit in drive[1:]:
        energy.addcmul_(subunit, subunit)
    return drive, energy.sqrt_()


def terms_and_gradient(weights: Tensor, chunks: Sequence[Tensor], weight: float) -> tuple[Terms, Tensor]:
    """The terms, and the loss's gradient, for weights (subunit, cell, input).

    Each chunk is (input, time, sample), in the precision that the products are to use.
    """
    cells, count = weights.shape[1], 0
    fast = chunks[0].dtype
    fast_weights = weights.to(fast)
    sums, squares = weights.new_zeros(2, cells, 2)
    cross, products = weights.new_zeros(cells), weights.new_zeros(cells, cells)
    kept, room, origin = [], KEPT_BYTES, None
    for chunk in chunks:
        drive, active = respond(fast_weights, chunk)
        if origin is None:  # moments about a rough mean lose no digits to cancellation
            origin = active.mean((1, 2), keepdim=True)
        shifted = active.to(weights.dtype, copy=True).sub_(origin)
        count += chunk.shape[-1]
        sums += shifted.sum(2)
        squares += torch.linalg.vector_norm(shifted, dim=2).square_()
        cross += torch.linalg.vecdot(shifted[:, 0], shifted[:, 1])
        now = shifted[:, 0].to(fast)
        products += now @ now.T
        if (room := room - drive.nbytes - active.nbytes) >= 0:
            kept.append((drive, active))
    assert origin is not None

    mean = sums / count
    second = squares / count
    variance = (second - mean.square()).clamp_min(0) + VARIANCE_FLOOR
    spread = variance.prod(1).sqrt()
    change = (second.sum(1) - 2 * cross / count) / spread
    scale = torch.outer(variance[:, 0], variance[:, 0]).sqrt()
    correlation = ((products / count - torch.outer(mean[:, 0], mean[:, 0])) / scale).fill_diagonal_(0)
    terms = Terms(-change.mean(), -correlation.square().sum() / (cells - 1) ** 2)

    # count * dloss/dA = pull * (A - A at the other time) - push * (A - mean) + mixing @ (A - mean),
    # where only the first time is mixed.
    pull = (2 / cells / spread)[:, None]
    push = change[:, None] / cells / variance
    strength = 4 * weight / (cells - 1) ** 2
    mixing = (strength * correlation / scale).to(fast)
    push[:, 0] += strength * correlation.square().sum(1) / variance[:, 0]
    offset = push * mean
    offset[:, 0] -= mixing.to(mean.dtype) @ mean[:, 0]
    pull, push, offset = pull.to(fast), -push[..., None].to(fast), offset[..., None].to(fast)

    gradient = torch.zeros_like(weights).flatten(0, 1)
    for index, chunk in enumerate(chunks):
        drive, active = kept[index] if index < len(kept) else respond(fast_weights, chunk)
        shifted = active - origin
        slope = (shifted * push).add_(offset)
        step = (active[:, 0] - active[:, 1]).mul_(pull)
        slope[:, 0].add_(step).add_(mixing @ shifted[:, 0])
        slope[:, 1].sub_(step)
        gradient += drive.mul_(slope.div_(active)).view(len(gradient), -1) @ chunk.flatten(1).T
    return terms, gradient.view_as(weights) / count
