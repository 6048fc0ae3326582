"""All randomness comes from a seed that is passed in."""

from numbers import Integral
from typing import Any

from .messages import InputError


def checked_seed(seed: object) -> int:
    """A seed as a plain `int`, which unlike numpy's integers can be stored as JSON."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    return int(seed)


def random_generator(seed: int, *purpose: int) -> Any:
    """An independent numpy generator for each purpose under one seed."""
    import numpy as np  # not at the top, so that --help stays instant

    return np.random.default_rng([checked_seed(seed), *purpose])
