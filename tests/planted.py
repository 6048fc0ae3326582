"""Cells with known answers, written from the definitions and sharing no code with the package."""

import numpy as np


def field(wave_rad, frequency_cpp, phase_rad, x_px=0, y_px=0, sd_px=5, size_px=40):
    """A Gabor (y, x) centred at (x, y) from the middle, whose wave runs at `wave_rad` with y down."""
    rows, columns = np.mgrid[:size_px, :size_px] - (size_px - 1) / 2
    x, y = columns - x_px, rows - y_px
    u = x * np.cos(wave_rad) + y * np.sin(wave_rad)
    return np.exp(-(x**2 + y**2) / (2 * sd_px**2)) * np.cos(2 * np.pi * frequency_cpp * u - phase_rad)


def cell(
    wave_rad=0,
    frequency_cpp=0.1,
    phase_rad=0,
    position_px=0,
    vertical_px=0,
    start_rad=0,
    gap_rad=np.pi / 2,
    **shape,
):
    """(subunit, eye, y, x), with the given disparities as left minus right."""
    fields = []
    for step_rad in (0, gap_rad):
        eyes = []
        for side in (0.5, -0.5):
            phase = start_rad + step_rad + side * phase_rad
            eyes.append(
                field(wave_rad, frequency_cpp, phase, side * position_px, side * vertical_px, **shape)
            )
        fields.append(eyes)
    return np.array(fields)


def small(wave_rad=0, frequency_cpp=0.15, *disparities, **others):
    """The same in 24 px, with an SD of 3 px, which is quick to fit."""
    return cell(wave_rad, frequency_cpp, *disparities, **{"sd_px": 3, "size_px": 24} | others)


def with_eyes(fields, left, right):
    """Fields (..., eye, y, x) with each eye scaled."""
    return fields * np.array([left, right])[:, None, None]


def drives(cells, patches):
    """(patch, cell, subunit), for patches in grey levels."""
    contrast = np.asarray(patches).reshape(len(patches), -1) / 127.5 - 1
    weights = np.reshape(cells, (-1, contrast.shape[1])).astype(contrast.dtype)
    return (contrast @ weights.T).reshape(len(patches), *np.shape(cells)[:2])


def energy_model(cells, power=1):
    """A plain function: the cells' energies, raised to a power."""
    return lambda patches: (drives(cells, patches) ** 2).sum(2) ** power


def simple_model(cells):
    """A plain function: each cell's first subunit, half-wave rectified."""
    return lambda patches: drives(cells, patches)[..., 0].clip(0)
