"""The weight-shared network and its conjugate gradients, for many networks at once.

Weights are (network, 129), inputs (network, input, group, item), and targets (network, item).
"""

from collections.abc import Iterator

import numpy as np
from scipy.optimize import elementwise

INPUTS, HIDDEN = 30, 4
WEIGHTS = INPUTS * HIDDEN + 2 * HIDDEN + 1
START_RANGE = 0.1

# Where each kind of weight lies.
INCOMING = slice(0, INPUTS * HIDDEN)
HIDDEN_BIAS = slice(INCOMING.stop, INCOMING.stop + HIDDEN)
OUTGOING = slice(HIDDEN_BIAS.stop, HIDDEN_BIAS.stop + HIDDEN)
OUTPUT_BIAS = slice(OUTGOING.stop, WEIGHTS)

# The search along a line: steps grow until they enclose a minimum, which is then narrowed down.
FIRST_STEP, SECOND_STEP, STEP_GROWTH = 0.01, 0.04, 3
MAX_GROWTHS, MAX_NARROWINGS = 10, 15
LINE_TOLERANCE = 0.01
TINY = 1e-30  # keeps a divisor from being 0


def flat(values: np.ndarray) -> np.ndarray:
    """With the last two of four axes, group and item, as one."""
    return values.reshape(*values.shape[:2], -1)


def hidden_drive(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """(network, hidden, group, item)."""
    incoming = weights[:, INCOMING].reshape(-1, HIDDEN, INPUTS)
    drive = incoming @ flat(inputs) + weights[:, HIDDEN_BIAS, None]
    return drive.reshape(-1, HIDDEN, *inputs.shape[2:])


def logistic(drive: np.ndarray) -> np.ndarray:
    """Through tanh, which numpy vectorises; scipy's `expit` is several times slower."""
    values = np.tanh(0.5 * drive)
    values += 1
    values *= 0.5
    return values


def read_out(weights: np.ndarray, hidden: np.ndarray) -> np.ndarray:
    """The linear output (network, item). Every group has the same outgoing weights."""
    return np.einsum("nh,nhi->ni", weights[:, OUTGOING], hidden.sum(2)) + weights[:, OUTPUT_BIAS]


def predict(weights: np.ndarray, inputs: np.ndarray) -> np.ndarray:
    """Disparities (network, item), in pixels."""
    return read_out(weights, logistic(hidden_drive(weights, inputs)))


def gradient(weights: np.ndarray, inputs: np.ndarray, targets: np.ndarray) -> np.ndarray:
    """Of half the summed squared error, by backpropagation."""
    hidden = logistic(hidden_drive(weights, inputs))
    error = read_out(weights, hidden) - targets
    steepness = hidden * (1 - hidden)
    hidden_error = flat(steepness * weights[:, OUTGOING, None, None] * error[:, None, None])

    incoming = (hidden_error @ flat(inputs).mT).reshape(len(weights), -1)
    hidden_bias = hidden_error.sum(2)
    outgoing = np.einsum("ni,nhi->nh", error, hidden.sum(2))
    output_bias = error.sum(1, keepdims=True)
    return np.hstack([incoming, hidden_bias, outgoing, output_bias])


def line_minimum(
    weights: np.ndarray, direction: np.ndarray, inputs: np.ndarray, targets: np.ndarray
) -> np.ndarray:
    """The weights at the nearest minimum of the error along each direction."""
    direction = direction / np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), TINY)
    # The hidden drive is linear along a line, so the search needs no further matrix product.
    drive, slope = hidden_drive(weights, inputs), hidden_drive(direction, inputs)

    def error(steps: np.ndarray, networks: np.ndarray) -> np.ndarray:
        """The summed squared error of those networks whose search has not ended, each after its step."""
        at = networks.ravel().astype(int)
        step = steps.ravel().astype(weights.dtype)
        moved = slope[at]
        moved *= step[:, None, None, None]
        moved += drive[at]
        misses = read_out(weights[at] + step[:, None] * direction[at], logistic(moved)) - targets[at]
        return np.square(misses, dtype=float).sum(1).reshape(steps.shape)

    everyone = (np.arange(len(weights)),)
    bracket = elementwise.bracket_minimum(
        error, FIRST_STEP, xl0=0, xr0=SECOND_STEP, factor=STEP_GROWTH, args=everyone, maxiter=MAX_GROWTHS
    )
    found = elementwise.find_minimum(
        error, bracket.bracket, args=everyone, tolerances={"xrtol": LINE_TOLERANCE}, maxiter=MAX_NARROWINGS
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
        direction = carry[:, None] * direction - slope
        before = slope
        weights = line_minimum(weights, direction, inputs, targets)
        yield weights
