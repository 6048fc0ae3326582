"""Cells with known answers, written from the definitions and sharing no code with the package."""

import numpy as np


def field(wave_rad, frequency_cpp, phase_rad, x_px=0, y_px=0, sd_px=5, size_px=40):
    y, x = np.mgrid[:size_px, :size_px] - (size_px - 1) / 2 - np.array([y_px, x_px])[:, None, None]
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
    return np.array(
        [
            [
                field(
                    wave_rad,
                    frequency_cpp,
                    start_rad + step + side * phase_rad,
                    side * position_px,
                    side * vertical_px,
                    **shape,
                )
                for side in (0.5, -0.5)
            ]
            for step in (0, gap_rad)
        ]
    )
