"""Time to come within 1% of the loss that full-batch autograd L-BFGS ends on, from the same start.

Usage: python benchmarks/trainer.py PATCHES
"""

import math
import sys
import time
from collections.abc import Iterator
from itertools import islice

import plain
import torch

from capture import PatchSet
from capture.support import random_generator
from stability import Stability, TrainSettings
from stability.model import torch_on_one_thread
from stability.model.products import product
from stability.objectives.closed_form import terms_and_gradient
from stability.training.arguments import resolve
from stability.training.chunks import Chunks
from stability.training.descent import Descent
from stability.training.devices import product_dtype
from stability.training.inputs import prepare
from stability.training.trainer import first_weights

CHECK_EVERY = 15

patch_sets, rng = [PatchSet.load(sys.argv[1])], random_generator(0)
settings = resolve(patch_sets, TrainSettings(precision="float32", device="cpu"))
preprocessing, chunks, _ = prepare(patch_sets, settings, rng)
start = Stability(0).constrain(first_weights(preprocessing, settings, rng, None, None))
inputs, weight = torch.cat(list(chunks), 2).permute(1, 2, 0).contiguous(), settings.decorrelation


def adam(rate: float, batch: int, steps: int) -> Iterator[torch.Tensor]:
    weights = start.clone().requires_grad_()
    optimiser = torch.optim.Adam([weights], rate, betas=(0.9, 0.99))
    schedule = torch.optim.lr_scheduler.CosineAnnealingLR(optimiser, steps)
    batches = [part.contiguous() for part in inputs.tensor_split(inputs.shape[1] // batch, 1)]
    for step in range(steps):
        optimiser.zero_grad()
        plain.loss(batches[step % len(batches)], weights, weight).backward()
        optimiser.step()
        schedule.step()
        yield weights.detach()


def ours(chunks: Chunks) -> Iterator[torch.Tensor]:
    descent = Descent(start, chunks, Stability(weight), settings.tolerance)
    for _ in descent:
        yield descent.weights


def seconds_to(target: float, steps: Iterator[torch.Tensor]) -> float:
    """The clock stops while the exact loss is checked."""
    total_s = 0.0
    while True:
        start_s = time.perf_counter()
        taken = list(islice(steps, CHECK_EVERY))
        total_s += time.perf_counter() - start_s
        if not taken:
            return math.inf
        if terms_and_gradient(taken[-1], chunks, weight)[0].loss(weight) <= target:
            return total_s


def product_rate(dtype: torch.dtype) -> float:
    """Floating-point operations a second in a large square product."""
    square, times_s = torch.randn(2048, 2048).to(dtype), []
    for _ in range(6):
        start_s = time.perf_counter()
        product(square, square)
        times_s.append(time.perf_counter() - start_s)
    return 2 * 2048**3 / min(times_s)


next(adam(0.01, 1024, 1))  # pays for torch.optim's imports outside the timings
history, began_s = [], time.perf_counter()
plain.lbfgs(inputs, start, weight, lambda loss: history.append((time.perf_counter() - began_s, loss)))
target = 1.01 * min(loss for _, loss in history)
lbfgs_s = next(seconds for seconds, loss in history if loss <= target)
grid = [
    (rate, batch, seen // batch) for rate in (0.02, 0.06) for batch in (2048, 4096) for seen in (2**20, 2**22)
]
adam_s, best = min((seconds_to(target, adam(*choice)), choice) for choice in grid)
print(f"Target loss {target:.4f}. L-BFGS: {lbfgs_s:.1f} s (all {history[-1][0]:.1f} s)")
print(f"Adam, best of {len(grid)} (rate, batch, steps = {best}): {adam_s:.1f} s")

subunits, cells, width = start.shape
operations = inputs.shape[1] * (8 * subunits * cells * width + 4 * cells**2)
for dtype in dict.fromkeys([product_dtype("auto", torch.device("cpu")), torch.float32]):
    fast = Chunks()
    for chunk in chunks:
        fast.append(chunk.to(dtype))
    with torch_on_one_thread():  # as `train` is, which spreads the work itself
        ours_s = seconds_to(target, ours(fast))
        began_s = time.perf_counter()
        for chunk in [*fast] * 5:
            terms_and_gradient(start, [chunk], weight)
        rate = 5 * operations / (time.perf_counter() - began_s)
    print(
        f"{dtype}: {ours_s:.2f} s, {lbfgs_s / ours_s:.1f}x L-BFGS, {adam_s / ours_s:.1f}x Adam; "
        f"{rate / 1e9:.0f} GFLOP/s, {rate / product_rate(dtype):.0%} of the matrix-product rate"
    )
