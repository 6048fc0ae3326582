import numpy as np
import planted
import pytest
from subjects import linear, mean_free

from analysis.physiology.bars import bar_positions_px, flashed_bars, position_invariance


def shown(cell, orientation_deg, dominance=0):
    best = {"orientation_deg": orientation_deg, "frequency_cpp": 0.14, "ocular_dominance": dominance}
    columns = {f"grating_{name}": np.array([value], float) for name, value in best.items()}
    return flashed_bars(linear(cell), columns, np.array([2]), contrast=1)


@pytest.mark.parametrize("strong_eye", [0, 1])
def test_responses_are_those_to_bars_shown_pixel_by_pixel(strong_eye):
    cell = mean_free(3, 2, 6, 8)
    found = shown(cell, 60, dominance=0.5 - strong_eye)
    y, x = np.mgrid[-2.5:3, -3.5:4]

    def bar(position_px):
        return np.exp(-((0.75**0.5 * x + 0.5 * y - position_px) ** 2) / (2 * 0.6**2))

    def energy(left, right):
        return ((cell * np.array([left, right])).sum((1, 2, 3)) ** 2).sum()

    assert found.positions_px.tolist() == np.linspace(-4, 4, 17).tolist()
    is_open = np.eye(2)[strong_eye]
    monocular = [energy(is_open[0] * bar(at), is_open[1] * bar(at)) ** 0.5 for at in found.positions_px]
    assert found.by_position[0] == pytest.approx(monocular, rel=1e-4)

    bars = [bar(at) for at in range(-4, 5)]
    like_minus_opposite = [[energy(left, right) - energy(left, -right) for right in bars] for left in bars]
    assert found.interaction[0] == pytest.approx(np.array(like_minus_opposite), abs=1e-2)


def test_like_bars_excite_most_where_the_two_fields_lie():
    (interaction,) = shown(planted.small(position_px=4), 90).interaction
    left_px, right_px = np.array(np.unravel_index(interaction.argmax(), interaction.shape)) - 12
    assert (left_px, right_px) == (2, -2)


def test_a_large_patch_has_no_more_positions():
    assert bar_positions_px((30, 160)).tolist() == np.arange(-80, 81, 2).tolist()


@pytest.mark.parametrize("frequency_cpp", [0.149, 0.151, 0.17])
def test_position_invariance_looks_three_tenths_of_a_cycle_to_each_side_of_the_peak(frequency_cpp):
    positions_px = np.arange(-5, 5.1, 0.5)
    response = 10 - abs(positions_px - 1)
    assert position_invariance(response, positions_px, frequency_cpp) == pytest.approx(
        1 - 0.03 / frequency_cpp
    )
    assert np.isnan(position_invariance(0 * response, positions_px, frequency_cpp))


def test_a_complex_cell_falls_off_as_its_envelope_and_a_simple_cell_falls_silent():
    oblique_deg = 90 - np.degrees(0.5)  # the pixel grid ripples an upright bar
    complex_cell = shown(planted.small(0.5, 0.14), oblique_deg)
    simple_cell = shown(planted.small(0.5, 0.14, gap_rad=0), oblique_deg)
    envelope = np.exp(-((0.3 / 0.14) ** 2) / (2 * (3**2 + 0.6**2)))
    assert complex_cell.columns["position_invariance"] == pytest.approx([envelope], abs=0.015)
    assert simple_cell.columns["position_invariance"] < 0.2
