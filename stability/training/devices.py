"""Where to train, and in what precision."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import torch

from capture import InputError

RESIDENT_BYTES = 2**29  # of samples, on any device but a card


class Place(NamedTuple):
    """A run's device, and how much of its memory the run's samples may take."""

    device: torch.device
    room_bytes: int


TAKEN: list[Place] = []  # by the runs that are now on a card, in this process
TAKING = threading.Lock()


def choose_device(name: str) -> torch.device:
    """`auto` takes a CUDA card if there is one. A laptop's shared GPU is used only when named."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} is not available to this torch. Use --device cpu.") from error


def least_busy_card() -> torch.device:
    """The card that has the fewest of our runs, counting on from the current one."""
    first, count = torch.cuda.current_device(), torch.cuda.device_count()
    cards = [torch.device("cuda", (first + step) % count) for step in range(count)]
    return min(cards, key=[place.device for place in TAKEN].count)


@contextmanager
def place_for(name: str, wanted_bytes: int) -> Iterator[Place]:
    """A place for one run. On a card, it takes at most half of what the other runs have left."""
    device = choose_device(name)
    if device.type != "cuda":
        yield Place(device, RESIDENT_BYTES)
        return
    with TAKING:
        device = least_busy_card() if name in ("auto", "cuda") else device
        free_bytes, _ = torch.cuda.mem_get_info(device)
        promised_bytes = sum(place.room_bytes for place in TAKEN if place.device == device)
        place = Place(device, min(wanted_bytes, max(free_bytes - promised_bytes, 0) // 2))
        TAKEN.append(place)
    try:
        yield place
    finally:
        with TAKING:
            TAKEN.remove(place)


def is_quick_at_bfloat16(device: torch.device) -> bool:
    """Without instructions for it, bfloat16 is emulated and slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    capabilities = torch.cpu.get_capabilities()
    has_instructions = any(capabilities.get(name) for name in ("avx512_bf16", "amx_bf16"))
    return device.type == "cpu" and has_instructions and torch.backends.mkldnn.is_available()


def product_dtype(precision: str, device: torch.device) -> torch.dtype:
    """The type of the matrix products, for the setting `precision`."""
    if precision != "auto":
        return getattr(torch, precision)
    return torch.bfloat16 if is_quick_at_bfloat16(device) else torch.float32
