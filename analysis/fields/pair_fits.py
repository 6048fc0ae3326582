"""The fit of a cell with more than two subunits: a Gabor for each pair, led by the strongest pair's.

A cell is shaped (subunit, eye, y, x). `pairing.py` finds its pairs.
"""

from dataclasses import replace
from functools import cmp_to_key
from typing import NamedTuple

import numpy as np

from .cells import without_mean
from .columns import ratio
from .gabor import SHARED
from .gabor_fits import MIN_CONTRAST, GaborFits, fit_batch
from .pairing import SILENT, find_pairs, paired_fields

TIE = 1e-3  # pairs that differ by less must not trade places when the subunits are rotated


class PairFits(NamedTuple):
    """One cell's fits."""

    eyes: GaborFits  # left and right: the strongest pair's Gabor, with the picture and R^2 of all pairs
    unmixing: np.ndarray  # (subunit, subunit): turns the subunits into pairs, each even and then odd


def even_and_odd(amplitudes: np.ndarray) -> np.ndarray:
    """(..., 2, subunit): the two orthonormal mixtures of subunits that are as even and as odd as can be.

    They are the nearest to the complex amplitudes' two parts, as in the orthogonal Procrustes problem.
    """
    parts = np.stack([amplitudes.real, amplitudes.imag], -1)
    u, _, v_transposed = np.linalg.svd(parts, full_matrices=False)
    return (u @ v_transposed).mT


def without_silent(cells: np.ndarray) -> np.ndarray:
    """Fields (..., subunit, eye, y, x), with zeros for those that only rounding has left in their eye."""
    power = (without_mean(cells) ** 2).sum((-2, -1), keepdims=True)
    return cells * (power >= SILENT**2 * power.sum(-4, keepdims=True))


def strongest_first(pairs: list[GaborFits], eye: int) -> list[int]:
    """The order of pairs by the power that their Gabors have in one eye. Place and wave settle a tie."""
    keys = [np.append(-(pair.fitted[eye] ** 2).sum(), pair.parameters[:, SHARED]) for pair in pairs]

    def compare(first: int, second: int) -> int:
        differences = keys[first] - keys[second]
        clear = differences[abs(differences) > TIE]
        return int(np.sign(clear[0])) if len(clear) else 0

    return sorted(range(len(pairs)), key=cmp_to_key(compare))


def canonical_mixing(mixing: np.ndarray, pair: GaborFits, dominant_eye: int) -> np.ndarray:
    """A pair's mixing (2, subunit) turned to be even and odd, or one row for a subunit without a partner."""
    eye = dominant_eye if pair.good[dominant_eye] else 1 - dominant_eye
    amplitudes = pair.amplitudes[eye]
    if mixing[1].any():
        return even_and_odd(amplitudes) @ mixing
    # A lone subunit has only its sign to choose. An even one gets a phase of 0, and an odd one pi/2.
    return mixing[:1] * np.copysign(1, amplitudes[0].real + amplitudes[0].imag)


def fit_each_pair(cell: np.ndarray) -> tuple[np.ndarray, list[GaborFits]]:
    """The mixing (pair, 2, subunit) of a cell with a norm of 1, and each pair's fits of the two eyes."""
    mixing, parameters = find_pairs(cell)
    subunits = without_silent(np.concatenate(paired_fields(mixing, cell).swapaxes(1, 2)))
    by_pair = np.split(subunits, len(mixing))
    return mixing, [fit_batch(fields.swapaxes(0, 1), start) for fields, start in zip(by_pair, parameters)]


def fit_pairs(cell: np.ndarray, dominant_eye: int) -> PairFits:
    """Fit a cell whose subunits need not share an envelope or a wave."""
    cell = cell.astype(float)
    centred = without_mean(cell)
    norm = np.linalg.norm(centred) or 1.0
    mixing, pairs = fit_each_pair(centred / norm)
    order = strongest_first(pairs, dominant_eye)

    model = norm * np.einsum("pfs,pefyx->seyx", mixing, [pair.fitted for pair in pairs])
    power = (centred**2).sum((0, 2, 3))
    is_blank = power <= MIN_CONTRAST**2 * (cell**2).sum((0, 2, 3))
    unexplained = ratio(((centred - model) ** 2).sum((0, 2, 3)), np.where(is_blank, 0, power))
    fitted = model + (cell - centred)
    eyes = replace(pairs[order[0]], r_squared=1 - unexplained, fitted=fitted.swapaxes(0, 1))
    unmixing = [canonical_mixing(mixing[place], pairs[place], dominant_eye) for place in order]
    return PairFits(eyes, np.concatenate(unmixing))
