"""The weight-shared network and its conjugate gradients, for many networks at once.

Weights are (network, 129), inputs (network, input, group, item), and targets (network, item).
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import elementwise

INPUTS, HIDDEN = 30, 4
WEIGHTS = INPUTS * HIDDEN + 2 * HIDDEN + 1
START_RANGE = 0.1
FIRST_STEP = 0.01
LINE_TOLERANCE = 0.01


def hidden_drive(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """(network, hidden, group, item)."""
    incoming = weights[:, : INPUTS * HIDDEN].reshape(-1, HIDDEN, INPUTS)
    drive = incoming @ inputs.reshape(*inputs.shape[:2], -1) + weights[:, INPUTS * HIDDEN : -HIDDEN - 1, None]
    return drive.reshape(-1, HIDDEN, *inputs.shape[2:])


def logistic(drive: np.ndarray) -> np.ndarray:
    """Through tanh, which numpy vectorises; scipy's `expit` is several times slower."""
    values = np.tanh(0.5 * drive)
    values += 1
    values *= 0.5
    return values


def read_out(weights: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    return np.einsum("nh,nhi->ni", weights[:, -HIDDEN - 1 : -1], hidden.sum(2)) + weights[:, -1:]


def predict(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    return read_out(weights, logistic(hidden_drive(weights, inputs)))


def gradient(weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Of half the summed squared error."""
    hidden = logistic(hidden_drive(weights, inputs))
    error = read_out(weights, hidden) - targets
    back = (hidden * (1 - hidden) * weights[:, -HIDDEN - 1 : -1, None, None] * error[:, None, None]).reshape(
        len(weights), HIDDEN, -1
    )
    incoming = back @ inputs.reshape(*inputs.shape[:2], -1).mT
    outgoing = np.einsum("ni,nhi->nh", error, hidden.sum(2))
    return np.hstack([incoming.reshape(len(weights), -1), back.sum(2), outgoing, error.sum(1, keepdims=True)])


def line_minimum(
    weights: np.ndarray, direction: np.ndarray, inputs: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The weights at the nearest minimum of the error along each direction."""
    direction = direction / np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), 1e-30)
    # The hidden drive is linear along a line, so the search needs no further matrix product.
    drive, slope = hidden_drive(weights, inputs), hidden_drive(direction, inputs)

    def error(steps: np.ndarray, networks: np.ndarray) -> np.ndarray:
        at, step = networks.ravel().astype(int), steps.ravel().astype(weights.dtype)
        moved = slope[at]
        moved *= step[:, None, None, None]
        moved += drive[at]
        misses = read_out(weights[at] + step[:, None] * direction[at], logistic(moved)) - targets[at]
        return np.square(misses, dtype=float).sum(1).reshape(steps.shape)

    everyone = (np.arange(len(weights)),)
    bracket = elementwise.bracket_minimum(
        error, FIRST_STEP, xl0=0, xr0=4 * FIRST_STEP, factor=3, args=everyone, maxiter=10
    )
    found = elementwise.find_minimum(
        error, bracket.bracket, args=everyone, tolerances={"xrtol": LINE_TOLERANCE}, maxiter=15
    )
    return weights + (np.nan_to_num(found.x)[:, None] * direction).astype(weights.dtype)


def conjugate_gradients(
    weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray, iterations: int
) -> Iterator[np.ndarray]:
    """Polak-Ribiere, started afresh. Yields the weights after each line minimisation."""
    direction, before = np.zeros_like(weights), np.zeros_like(weights)
    for _ in range(iterations):
        slope = gradient(weights, inputs, targets)
        size = np.vecdot(before, before)
        carry = np.vecdot(slope - before, slope) / np.where(size > 0, size, np.inf)
        direction, before = carry[:, None] * direction - slope, slope
        yield (weights := line_minimum(weights, direction, inputs, targets))
