"""Where to train, and in what precision."""

import torch

from capture import InputError


def choose_device(name: str) -> torch.device:
    """`auto` takes a CUDA card if there is one. A laptop's shared GPU is used only when named."""
    if name == "auto":
        return torch.device("cuda" if torch.cuda.is_available() else "cpu")
    try:
        return torch.zeros(1, device=name).cpu().to(name).device
    except (RuntimeError, AssertionError, ImportError) as error:
        raise InputError(f"The device {name!r} is not available to this torch. Use --device cpu.") from error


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
