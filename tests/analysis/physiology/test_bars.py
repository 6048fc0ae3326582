import numpy as np
import planted
import pytest

from analysis.fields.cells import Waves
from analysis.physiology.bars import flashed_bars, position_invariance

VERTICAL = Waves(np.array([0.14]), np.zeros(1))


@pytest.mark.parametrize("strong_eye", [0, 1])
def test_responses_are_those_to_bars_shown_pixel_by_pixel(strong_eye):
    cell = np.random.default_rng(0).normal(size=(3, 2, 6, 8))
    cell[:, strong_eye] *= 3
    found = flashed_bars(cell[None], Waves(np.array([0.08]), np.array([0.06])))
    y, x = np.mgrid[-2.5:3, -3.5:4]

    def bar(position_px):
        return np.exp(-((0.8 * x + 0.6 * y - position_px) ** 2) / (2 * 0.6**2))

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
    (interaction,) = flashed_bars(planted.small(position_px=4)[None], VERTICAL).interaction
    left_px, right_px = np.array(np.unravel_index(interaction.argmax(), interaction.shape)) - 12
    assert (left_px, right_px) == (2, -2)


def test_position_invariance_looks_three_tenths_of_a_cycle_to_each_side_of_the_peak():
    positions_px = np.arange(-5, 5.1, 0.25)
    response = 10 - abs(positions_px - 1)
    assert position_invariance(response, positions_px, 0.15) == 0.8
    assert np.isnan(position_invariance(0 * response, positions_px, 0.15))


def test_a_complex_cell_falls_off_as_its_envelope_and_a_simple_cell_falls_silent():
    oblique = Waves(0.14 * np.cos([0.5]), 0.14 * np.sin([0.5]))  # the pixel grid ripples an upright bar
    complex_cell = flashed_bars(planted.small(0.5, 0.14)[None], oblique)
    simple_cell = flashed_bars(planted.small(0.5, 0.14, gap_rad=0)[None], oblique)
    envelope_at_2_px = np.exp(-(2**2) / (2 * (3**2 + 0.6**2)))
    assert complex_cell.columns["position_invariance"] == pytest.approx([envelope_at_2_px], abs=0.002)
    assert simple_cell.columns["position_invariance"] < 0.2
