"""The figure of one cell, and that of a population beside neurons."""

import numpy as np
import planted
import pytest

from analysis import compare_tuning, macaque_neurons, measure, plot_cell, plot_comparison
from capture import InputError


def test_a_cell_is_drawn_with_its_own_curves_and_its_nearest_neuron():
    measured = measure(np.array([0 * planted.small(), planted.small(0.3, 0.12, 0, 2)]))
    fields, orientation, _, _, dots, neuron = plot_cell(measured, 1).axes
    assert fields.images[0].get_array().shape == (48, 48)
    assert orientation.lines[0].get_ydata().tolist() == measured.gratings.by_orientation[1].tolist()
    assert dots.lines[1].get_ydata().tolist() == measured.stereograms.anticorrelated[1].tolist()
    curve = macaque_neurons().curve_of(measured["nearest_neuron"][1])
    assert neuron.lines[0].get_ydata().tolist() == curve.responses.tolist()
    assert plot_cell(measured, 0).axes[4].get_title("left") == "Dots: untuned"
    with pytest.raises(InputError, match="no cell 2"):
        plot_cell(measured, 2)


def test_the_histograms_are_shares_of_each_side():
    v1 = macaque_neurons()
    polarity, *_ = plot_comparison(compare_tuning(v1[v1.table["tuning_polarity"] > 0.85], v1)).axes
    theirs, ours = (patch.get_data().values for patch in polarity.patches)
    assert theirs.sum() == pytest.approx(100) == ours[-1] and theirs[-1] < 30
