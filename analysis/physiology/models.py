"""Call a user's model: a torch module, or a function of arrays or of tensors."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain
from typing import Any

import numpy as np

from capture import InputError
from capture.support import as_numbers

Model = Callable[[Any], Any]
"""From float patches (n, eye, y, x) in grey levels, to responses (n, unit)."""

BATCH_VALUES = 2**21  # pixels in one call
MAX_UNITS = 1024
PROBES = 3  # patches in the first call; no other axis has this length by chance


def is_module(model: object) -> bool:
    """Whether it is a torch module. If torch has not been loaded, it cannot be one."""
    return "torch" in sys.modules and isinstance(model, sys.modules["torch"].nn.Module)


@contextmanager
def at_rest(model: Any) -> Iterator[None]:
    """Turn off gradients and, in a module, dropout and the like. Its modes are put back afterwards."""
    if "torch" not in sys.modules:
        yield
        return
    parts = list(model.modules()) if is_module(model) else []
    modes = [part.training for part in parts]
    try:
        for part in parts:
            part.training = False
        with sys.modules["torch"].no_grad():
            yield
    finally:
        for part, mode in zip(parts, modes):
            part.training = mode


def as_tensor_for(model: Any, patches: np.ndarray) -> Any:
    """Patches as a tensor, of the type and on the device of a module's weights."""
    import torch  # not at the top: linear filters are measured without it

    weights = chain(model.parameters(), model.buffers()) if is_module(model) else ()
    first = next((tensor for tensor in weights if tensor.is_floating_point()), torch.empty(0))
    return torch.from_numpy(patches).to(first)


class CheckedModel:
    """A model that takes and gives arrays, in batches, with an error that names what is wrong with it.

    Attributes
    ----------
    shape
        (y, x) of its patches.
    units
        How many responses it gives to each.
    """

    def __init__(self, model: Model, shape: tuple[int, ...]) -> None:
        self.model = model
        self.shape = shape
        self.takes_tensors = is_module(model)
        self.units = self._first_responses().shape[1]
        if not 0 < self.units <= MAX_UNITS:
            raise InputError(f"The model has {self.units:,} units. Choose 1 to {MAX_UNITS:,} of them.")

    def __call__(self, patches: np.ndarray) -> np.ndarray:
        """Responses (n, unit) to float32 patches (n, eye, y, x) in grey levels, which it may overwrite."""
        size = max(BATCH_VALUES // patches[0].size, 1)
        batches = (patches[start : start + size] for start in range(0, len(patches), size))
        return np.concatenate([checked_responses(self._call(batch), len(batch)) for batch in batches])

    def _call(self, patches: np.ndarray) -> Any:
        given = as_tensor_for(self.model, patches) if self.takes_tensors else patches
        with at_rest(self.model):
            return self.model(given)

    def _first_responses(self) -> np.ndarray:
        """Try the model on noise. A function that fails on an array is given tensors from then on."""
        noise = np.random.default_rng(0).uniform(0, 255, (PROBES, 2, *self.shape)).astype(np.float32)
        failures = []
        for takes_tensors in dict.fromkeys([self.takes_tensors, True]):
            self.takes_tensors = takes_tensors
            try:
                responses = self._call(noise.copy())
            except Exception as error:  # a model can fail in any way
                failures.append(f"As {'a tensor' if takes_tensors else 'an array'}: {error}")
                cause = error
            else:
                return checked_responses(responses, PROBES)
        problem = f"The model failed on patches shaped {noise.shape}. If it takes another size, give size_px."
        raise InputError("\n".join([problem, *failures])) from cause


def checked_responses(given: Any, count: int) -> np.ndarray:
    """What a model gave for `count` patches, as finite numbers (patch, unit)."""
    if hasattr(given, "detach"):
        given = given.detach().cpu().double().numpy()
    responses = as_numbers(given, "The model's responses").astype(float)
    if responses.ndim not in (1, 2) or len(responses) != count:
        raise InputError(
            f"For {count} patches, the model's responses must be shaped ({count}, unit); they are shaped "
            f"{responses.shape}. From a convolution's maps, take the middle of each."
        )
    if not np.isfinite(responses).all():
        raise InputError("Some of the model's responses are NaN or infinite. It must bear a blank patch too.")
    return responses if responses.ndim == 2 else responses[:, None]
