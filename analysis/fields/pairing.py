"""Find the pairs of subunits in a cell that has more than two, so that each pair can have its own Gabor.

A cell responds the same however its subunits are rotated into each other, so training leaves them mixed.
The rotation that unmixes them is the one under which Gabors fit best. A first guess takes the pairs out
one by one, and then the rotation and all the Gabors are adjusted together.

Here a cell is shaped (subunit, eye, y, x), with a norm of 1. A *mixing* (pair, 2, subunit) gives each
pair's two fields as mixtures of the subunits. A subunit without a partner has a second field of zero.
"""

from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag
from scipy.ndimage import gaussian_filter

from .cells import pixel_positions
from .gabor import OFFSETS, SHARED, P, evaluate, parameter_count, row_bounds
from .gabor_solver import BLURS_IN_SIDE, Linearised, descend, solve

PAIR = 2
EYE_COUNT = 2
PARTNER_SHARE = 0.25  # of the first subunit's power, that a Gabor must explain in a second to pair the two
TIE_MARGIN = 1.0001  # eyes that tie to within rounding must not trade places when the subunits are rotated
TRIAL_ITERATIONS = 10
CLEAR_GAIN = 1e-6  # of the variance; where both starts fit alike, rounding must not choose
SILENT = 1e-3  # a field under this share of the norm around it is what rounding leaves of no field


class Pairs(NamedTuple):
    """A cell's pairs, and the Gabor of each in each eye."""

    mixing: np.ndarray  # (pair, 2, subunit)
    parameters: np.ndarray  # (pair, eye, parameter)


def paired_fields(mixing: np.ndarray, cell: np.ndarray) -> np.ndarray:
    """(pair, eye, 2, y, x): the fields that each Gabor is fitted to."""
    return np.einsum("pfs,seyx->pefyx", mixing, cell)


def strongest_pair(fields: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The one or two mixtures of some subunits that one Gabor explains best, and the mixtures left over.

    Both are shaped (mixture, subunit).
    """
    by_eye = fields.swapaxes(0, 1)
    parameters = solve(by_eye)
    model, _ = evaluate(parameters, fields.shape[2:])
    waves = model - parameters[:, OFFSETS, None]
    left_power, right_power = (waves**2).sum((1, 2))
    eye = int(right_power > TIE_MARGIN * left_power)

    powers, directions = np.linalg.eigh(waves[eye] @ waves[eye].T)  # the weakest first
    is_paired = len(powers) > 1 and powers[-2] >= PARTNER_SHARE * powers[-1]
    taken = PAIR if is_paired else 1
    return directions.T[-taken:], directions.T[:-taken]


def guess_mixing(cell: np.ndarray) -> np.ndarray:
    """Take out the strongest pair, then the strongest of what is left, and so on."""
    left_over = np.eye(len(cell))
    mixing = []
    while len(left_over):
        fields = np.tensordot(left_over, cell, 1)
        if np.linalg.norm(fields) > SILENT:
            pair, rest = strongest_pair(fields)
        else:
            pair, rest = np.split(np.eye(len(fields)), [PAIR])
        mixing.append(np.pad(pair @ left_over, [(0, PAIR - len(pair)), (0, 0)]))
        left_over = rest @ left_over
    return np.array(mixing)


def plane_turns(size: int) -> np.ndarray:
    """(plane, size, size): the skew-symmetric matrix that turns each two axes into each other."""
    first, second = np.triu_indices(size, 1)
    one_way = np.eye(size)[first, :, None] * np.eye(size)[second, None]
    return one_way - one_way.mT


def cayley_rotation(turns: np.ndarray, size: int) -> tuple[np.ndarray, np.ndarray]:
    """The rotation (I - A)^-1 (I + A), with A the sum of each plane's turn, and its slopes by the turns."""
    planes = plane_turns(size)
    identity = np.eye(size)
    skew = np.tensordot(turns, planes, 1)
    inverse = np.linalg.inv(identity - skew)
    rotation = inverse @ (identity + skew)
    return rotation, inverse @ planes @ (identity + rotation)


def unpacked(row: np.ndarray, guess: np.ndarray) -> tuple[Pairs, np.ndarray]:
    """The pairs that a row of unknowns stands for, and their mixing's slopes (turn, pair, 2, subunit).

    The row holds every Gabor's parameters, and then the turns away from the mixing `guess`.
    """
    pairs, _, subunits = guess.shape
    parameters, turns = np.split(row, [pairs * EYE_COUNT * parameter_count(PAIR)])
    rotation, slopes = cayley_rotation(turns, subunits)
    return Pairs(guess @ rotation, parameters.reshape(pairs, EYE_COUNT, -1)), guess @ slopes[:, None]


def linearise_pairs(cell: np.ndarray, guess: np.ndarray, rows: np.ndarray, _: object = None) -> Linearised:
    """The least-squares problem near one row of unknowns, as a batch of one.

    The subscripts are p for pair, e eye, f field, s and r subunit, k pixel, a parameter, t and u turn.
    """
    (mixing, parameters), by_turn = unpacked(rows[0], guess)
    pixels = cell.reshape(*cell.shape[:2], -1)
    model, jacobian = evaluate(np.concatenate(parameters), cell.shape[2:])
    residual = paired_fields(mixing, cell).reshape(model.shape) - model

    slopes = jacobian.reshape(*jacobian.shape[:2], -1)
    gabor_normal = block_diag(*(slopes @ slopes.mT))
    gabor_pull = np.vecdot(slopes, residual.reshape(len(slopes), 1, -1)).ravel()

    # A turn moves the fields and not the model, and so counts with the opposite sign.
    by_eye = pixels.transpose(1, 2, 0)  # eks
    subunit_overlaps = (by_eye.mT @ by_eye).sum(0)
    residual_overlaps = residual.reshape(len(mixing), EYE_COUNT, PAIR, -1) @ by_eye
    slope_overlaps = jacobian.reshape(*parameters.shape, PAIR, -1) @ by_eye[:, None]
    turn_normal = np.einsum("tpfs,upfs->tu", by_turn @ subunit_overlaps, by_turn)
    turn_pull = -np.einsum("tpfs,pefs->t", by_turn, residual_overlaps)
    coupling = -np.einsum("tpfs,peafs->tpea", by_turn, slope_overlaps).reshape(len(by_turn), -1)

    normal = np.block([[gabor_normal, coupling.T], [coupling, turn_normal]])
    pull = np.concatenate([gabor_pull, turn_pull])
    return Linearised((residual**2).sum()[None], normal[None], pull[None])


def side_by_side(parameters: np.ndarray, fields: np.ndarray) -> np.ndarray:
    """Starts that give every pair the first one's Gabor, moved to where it is strong.

    Pairs that overlap can be split by wave or by place. `first_guess` leans toward the wave.
    """
    shape = fields.shape[3:]
    power = (fields[1:] ** 2).sum((1, 2))  # of both eyes, lest each choose another of two equal places
    local_power = gaussian_filter(power, max(shape) / BLURS_IN_SIDE, axes=(1, 2))
    places = np.stack(pixel_positions(shape), -1).reshape(-1, 2)
    strongest = places[local_power.reshape(len(power), -1).argmax(1)]
    first_centre = parameters[0][:, [P.X, P.Y]].mean(0)

    starts = np.zeros_like(parameters)
    starts[..., SHARED] = parameters[0, :, SHARED]
    starts[1:, :, [P.X, P.Y]] += (strongest - first_centre)[:, None]
    # With amplitudes of zero, the first step solves for them alone.
    return solve(np.concatenate(fields), np.concatenate(starts), iterations=1)


def refine(cell: np.ndarray, guess: np.ndarray) -> Pairs:
    """The mixing and the Gabors of least squared error. Two starts are tried, and the better is finished."""
    fields = paired_fields(guess, cell)
    by_wave = solve(np.concatenate(fields)).reshape(len(guess), EYE_COUNT, -1)
    by_place = side_by_side(by_wave, fields)

    no_turns = np.zeros(len(plane_turns(len(cell))))
    low, high = np.tile(row_bounds(cell.shape[2:], PAIR), len(guess) * EYE_COUNT)
    limits = np.append(low, no_turns - np.inf), np.append(high, no_turns + np.inf)
    problem = partial(linearise_pairs, cell, guess)
    starts = [np.append(parameters, no_turns)[None] for parameters in (by_wave, by_place)]
    trials = [descend(problem, start, limits, TRIAL_ITERATIONS) for start in starts]
    wave_error, place_error = (problem(trial).error.item() for trial in trials)
    better = trials[place_error < wave_error - CLEAR_GAIN]
    (row,) = descend(problem, better, limits)
    return unpacked(row, guess)[0]


def find_pairs(cell: np.ndarray) -> Pairs:
    """The cell's pairs, whatever the rotation in which it was given."""
    guess = guess_mixing(cell)
    # The solver's path depends on its axes. It takes the guess's, which no rotation of the subunits changes.
    axes = guess[guess.any(2)]
    mixing, parameters = refine(np.tensordot(axes, cell, 1), guess @ axes.T)
    return Pairs(mixing @ axes, parameters)
