from pathlib import Path

import numpy as np
import pytest
import tiny
import torch
from clips import film, source_of

import cyclopean
from analysis import ContestSettings, load_scenes
from analysis.contest import load_network
from analysis.contest.contest import TESTING, draw_task
from analysis.contest.methods import methods
from analysis.physiology.models import CheckedModel
from capture import InputError

STORED = Path(__file__).parents[2] / "stored"
NETWORKS = ["RD", "supervised"]


@pytest.fixture(scope="module")
def held(tmp_path_factory):
    """A small contest, its folder, and its first seed's test."""

    def few_methods(*arguments):
        entrants = methods(*arguments)
        return {
            name: entrants[name]._replace(options=entrants[name].options[:1]) for name in [*NETWORKS, "sgbm"]
        }

    folder = tmp_path_factory.mktemp("contest")
    settings = ContestSettings(seeds=2, labels=200, cells=4, samples=400)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("analysis.contest.contest.methods", few_methods)
        patch.setattr("analysis.contest.contest.TEST_ITEMS", 100)
        contest = cyclopean.compare(source_of(film()[:, :11]), folder, settings, seed=4)
        _, test = draw_task(load_scenes(), TESTING, 200, 40, seed=4)
    return contest, folder, test


@pytest.mark.parametrize("name", NETWORKS)
def test_each_copy_of_a_network_is_the_one_that_was_scored(held, name, tmp_path):
    contest, folder, test = held
    assert list(contest.networks) == NETWORKS
    contest.networks[name].save(tmp_path / "one.npz")
    generator = torch.get_rng_state()
    copies = [
        contest.networks[name],
        load_network(folder / "networks.npz", name),
        load_network(tmp_path / "one.npz"),
    ]
    assert torch.equal(torch.get_rng_state(), generator)
    for network in copies:
        error_px = abs(network.disparity_px(test.patches) - test.disparity_px).mean()
        assert error_px == pytest.approx(contest.scores[name][0, -1, 1], abs=1e-4)
        assert (network.provenance["name"], network.provenance["seed"]) == (name, 4)


@pytest.mark.parametrize(("name", "units"), [("RD", 32), ("supervised", 4)])
def test_a_network_can_be_the_subject_of_an_experiment(held, name, units):
    network = held[0].networks[name]
    blank = np.full((1, 2, 40, 40), 127.5, np.float32)
    assert CheckedModel(network, (40, 40))(blank).shape == (1, 17)
    assert CheckedModel(network.hidden_units, (40, 40))(blank).shape == (1, units)
    mistakes = {"by 255": held[2].patches / 255, "eye": blank[:, :1], r"\(n, eye": blank[0]}
    for cause, patches in mistakes.items():
        with pytest.raises(InputError, match=cause):
            network(patches)


@pytest.mark.parametrize(
    ("name", "when_written"), [("C2M", [-0.3813, 1.455, 0.5646]), ("supervised", [-0.2738, 0.6972, 0.1677])]
)
def test_the_released_version_answers_as_it_did(name, when_written):
    scores = load_network(STORED / "networks-v1.npz", name)(tiny.pixels()[:1, 0])
    assert scores[0, [0, 8, 16]].tolist() == pytest.approx(when_written, abs=1e-3)


def test_a_network_must_be_named_and_the_file_be_of_networks():
    with pytest.raises(InputError, match="one of C2M, supervised"):
        load_network(STORED / "networks-v1.npz")
    with pytest.raises(InputError, match="not in the cyclopean contest networks format"):
        load_network(STORED / "models-v1.npz", "C2M")
