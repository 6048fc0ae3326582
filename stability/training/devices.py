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


def product_dtype(precision: str, device: torch.device) -> torch.dtype:
    """Without instructions for it, bfloat16 is emulated and slower than float32."""
    if precision != "auto":
        return getattr(torch, precision)
    if device.type == "cuda":
        quick = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        capable = any(torch.cpu.get_capabilities().get(name) for name in ("avx512_bf16", "amx_bf16"))
        quick = device.type == "cpu" and capable and torch.backends.mkldnn.is_available()
    return torch.bfloat16 if quick else torch.float32
