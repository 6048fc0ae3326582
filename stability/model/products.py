"""The matrix product that training spends its time in."""

import torch
from torch import Tensor


def product(first: Tensor, second: Tensor) -> Tensor:
    """`first @ second`, with no gradient. On a processor, numpy's BLAS is up to twice as quick as torch's."""
    if first.is_cpu and first.dtype != torch.bfloat16:
        return torch.from_numpy(first.detach().numpy() @ second.detach().numpy())
    return first @ second
