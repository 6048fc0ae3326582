"""The macaque's neurons, and the distance from them."""

import importlib.util

import numpy as np
import planted
import pytest
from clips import SHARED, needs_shared
from scipy.io import loadmat
from scipy.stats import ks_2samp

from analysis import Neurons, compare_tuning, macaque_neurons, measure
from analysis.neurons.distance import Shapes, distances, nearest
from analysis.neurons.recorded import MEASURES
from analysis.physiology.curve_shapes import SHAPE_COLUMNS
from capture import InputError

V1 = macaque_neurons("V1")


def table(values, orientations_deg=None):
    columns = dict(zip(SHAPE_COLUMNS, np.transpose(values)))
    return (
        columns
        if orientations_deg is None
        else columns | {"grating_orientation_deg": np.array(orientations_deg)}
    )


@pytest.mark.parametrize("area", ["V1", "V2"])
def test_the_kept_shapes_are_those_of_the_kept_curves(area):
    some = macaque_neurons(area)[::9]
    again = Neurons.from_curves("", dict(zip(some.table["neuron"], some.curves)))
    for column in MEASURES:
        assert np.isclose(again.table[column], some.table[column], atol=1e-3, equal_nan=True).mean() > 0.95


@needs_shared
def test_the_curves_are_the_published_ones_with_near_positive():
    records = loadmat(SHARED / "neurons/V1V2/AllDTData.mat", squeeze_me=True, struct_as_record=False)[
        "DTdata"
    ]
    for name, (disparities_deg, spikes) in zip(V1.table["neuron"], V1.curves):
        record = records[int(name.removeprefix("V1-"))]
        sign = 1 if getattr(record, "or") == -90 else -1
        places = abs(sign * record.dx - disparities_deg[:, None]).argmin(1)
        assert record.visualarea == 1 and spikes == pytest.approx(record.resp[places], abs=1e-3)


def test_the_distance_is_scipys_even_with_ties():
    rng = np.random.default_rng(0)
    first, second = rng.normal(0.4, size=(40, 3)).round(1), rng.normal(size=(90, 3)).round(1)
    expected = [ks_2samp(*pair).statistic for pair in zip(first.T, second.T)]
    assert distances(Shapes.of(table(first)), Shapes.of(table(second))) == pytest.approx(expected)


def test_orientations_weigh_evenly_but_a_lone_cell_does_not_stand_for_one():
    shapes = Shapes.of(table(np.zeros((36, 3)), [178] * 10 + [3] * 10 + [45] * 10 + [90] * 5 + [135]))
    assert np.bincount(shapes.bins, shapes.weights) == pytest.approx(np.array([1, 1, 1, 0.2]) / 3.2)
    assert shapes.lacks_orientations and not Shapes.of(V1.table).lacks_orientations


def test_random_halves_of_v1_are_alike_and_its_peaks_are_unlike_its_troughs():
    orders = (np.random.default_rng(seed).permutation(len(V1)) for seed in range(10))
    halves = [compare_tuning(V1[order[::2]], V1[order[1::2]]) for order in orders]
    assert sum(each.alike for each in halves) >= 9 and np.mean([each.distance.value for each in halves]) < 0.1
    polarity = V1.table["tuning_polarity"]
    apart = compare_tuning(V1[polarity > 0.2], V1[polarity < -0.2])
    summary = apart.summary()
    assert not apart.alike and apart.by_measure["tuning_polarity"] == pytest.approx(1)
    assert (summary["cells"]["peaks"], summary["neurons"]["troughs"]) == (1, 1)


def test_the_interval_covers_the_distance_of_the_whole_populations():
    rng = np.random.default_rng(0)

    def sample(shift, count):
        return Neurons("", (), table(rng.normal(shift, size=(count, 3))))

    # Unit Gaussians that lie two quartiles apart have a distance of a half.
    bounds = [compare_tuning(sample(1.349, 100), sample(0, 300)).distance.bounds for _ in range(40)]
    assert np.mean([low < 0.5 < high for low, high in bounds]) >= 0.85


def test_the_nearest_neuron_is_nearest_in_sds():
    neurons = table([[0, 0, 0], [10, 1, 1], [-10, 0, 0], [np.nan] * 3]) | {"neuron": np.array(list("abcd"))}
    assert nearest(table([[2, 0.9, 0.9], [-9, 0, 0], [np.nan] * 3]), neurons).tolist() == ["b", "c", ""]


def test_too_few_curves_give_no_distance_and_mistakes_are_named():
    found = compare_tuning(V1[:5])
    assert found.summary()["distance"] is None and not found.alike and "it takes 10" in repr(found)
    for call in (lambda: macaque_neurons("MT"), lambda: compare_tuning([1]), lambda: compare_tuning(V1, 1)):
        with pytest.raises(InputError):
            call()


@needs_shared
def test_the_distance_agrees_with_the_yardstick():
    spec = importlib.util.spec_from_file_location("score_tuning", SHARED / "tools/score_tuning.py")
    spec.loader.exec_module(yardstick := importlib.util.module_from_spec(spec))
    rng = np.random.default_rng(0)
    rows = rng.uniform([-1.57, 0.04, -3, -3], [1.57, 0.12, 3, 3], (80, 4))
    cells = np.array([planted.cell(*row, sd_px=3.5) for row in rows])
    expected = yardstick.describe(yardstick.modelled(cells), yardstick.recorded())["distance"]
    assert 0.1 < expected < 0.9 and compare_tuning(measure(cells)).distance.value == pytest.approx(
        expected, abs=0.05
    )
