"""Arrays as users give them."""

import numpy as np

from .messages import InputError


def as_numbers(given: object, name: str) -> np.ndarray:
    """An array, a tensor or nested lists as an array of real numbers. `name` begins the error if not."""
    try:
        array = np.asarray(given)
    except (ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"{name} must be an array of numbers: {error}") from error
    if array.dtype.kind not in "fiu":
        held = array.dtype if isinstance(given, np.ndarray) else type(given).__name__
        raise InputError(f"{name} must be an array of real numbers, not {held}.")
    return array
