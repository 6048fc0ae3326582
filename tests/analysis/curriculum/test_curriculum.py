import subprocess
import sys
from itertools import pairwise

import numpy as np
import pytest
import torch

from analysis import CurriculumSettings
from analysis.curriculum import SCHEDULES, Schedule, run_curriculum
from analysis.curriculum.energy import complex_cells, pool
from analysis.curriculum.network import WEIGHTS, conjugate_gradients, gradient, predict
from analysis.curriculum.schedules import paper_curricula
from analysis.curriculum.stimuli import TASKS, cover
from capture import InputError


def printed_cell(images, location, frequency, sd, offset):
    """Equations 2.1 and 2.2, and the sum of four half-squared simple cells."""
    x = (np.arange(62) - location * 62 / 35 + 31) % 62 - 31

    def gabor(phase):
        return (
            np.exp(-(x**2) / (2 * sd**2))
            * np.sin(2 * np.pi * frequency * x + phase)
            / (np.sqrt(2 * np.pi) * sd)
        )

    return sum(
        max(images[0] @ gabor(base) + images[1] @ gabor(base + offset), 0) ** 2
        for base in np.arange(4) * np.pi / 2
    )


@pytest.mark.parametrize("task", TASKS)
def test_the_filters_are_the_printed_equations(task):
    images = TASKS[task](np.random.default_rng(0), False).images[:1]
    bands = [(0.0625, 4), (0.125, 2), (0.25, 1)]
    raw = [
        [[printed_cell(images[0], at, *band, p) for p in np.linspace(0, np.pi / 2, 10)] for band in bands]
        for at in range(35)
    ]
    expected = np.exp(np.array(raw) / 0.25)
    assert complex_cells(images)[0] == pytest.approx(expected / expected.sum(-1, keepdims=True), abs=1e-6)


def test_the_offsets_prefer_the_disparities_that_occur():
    items = TASKS["planar"](np.random.default_rng(0), True)
    cells = complex_cells(items.images, "centred")
    assert [cells[items.disparity_px == d, :, 1].mean((0, 1)).argmax() for d in (0, 2)] == [0, 9]


@pytest.mark.parametrize("model", ["ND", "RD"])
def test_the_gradient_is_autograds_on_the_unpooled_network(model):
    rng = np.random.default_rng(1)
    items = TASKS["noisy"](rng, False)
    cells, weights = complex_cells(items.images).astype(float), rng.uniform(-0.5, 0.5, WEIGHTS)
    mask = SCHEDULES[model].masks(cells.shape[1:], rng)[0]

    free = torch.tensor(weights, requires_grad=True)
    incoming, hidden_bias, outgoing, bias = free.split([120, 4, 4, 1])
    reaches = torch.tensor([[4 * group <= at < 4 * group + 7 for at in range(35)] for group in range(8)])
    full = (reaches[:, None, :, None] * incoming.view(1, 4, 1, 30)).reshape(32, 1050)
    hidden = torch.sigmoid(torch.tensor(cells * mask).flatten(1) @ full.T + hidden_bias.repeat(8))
    ((hidden @ outgoing.repeat(8) + bias - torch.tensor(items.disparity_px)) ** 2 / 2).sum().backward()
    assert gradient(weights[None], pool(cells, mask)[None], items.disparity_px[None])[0] == pytest.approx(
        free.grad.numpy()
    )


def test_each_iteration_minimises_along_its_line():
    rng = np.random.default_rng(2)
    inputs, targets = rng.normal(size=(3, 30, 8, 50)), rng.normal(size=(3, 50))
    start = rng.uniform(-0.1, 0.1, (3, WEIGHTS))
    path = [start, *conjugate_gradients(start, inputs, targets, 5)]
    for before, after in pairwise(path):
        errors = [
            ((predict(before + t * (after - before), inputs) - targets) ** 2).sum(1) for t in (0, 0.9, 1, 1.1)
        ]
        assert (np.argmin(errors, 0) == 2).all()


def test_stimuli():
    assert cover(np.array([60.25]), np.array([10.5]))[0, [59, 60, 61, 0, 8, 9]].tolist() == [
        0,
        0.75,
        1,
        1,
        0.75,
        0,
    ]
    for make in TASKS.values():
        training, test = (make(np.random.default_rng(0), test) for test in (False, True))
        assert (training.images.shape, test.images.shape) == ((250, 2, 62), (122, 2, 62))
        assert training.images.min() >= 0 and training.images.max() <= 1 and test.disparity_px.max() == 3
    solid = TASKS["solid"](np.random.default_rng(0), True)
    centres = np.angle(abs(solid.images - 0.5) @ np.exp(2j * np.pi * np.arange(62) / 62)) * 62 / (2 * np.pi)
    assert (centres[:, 0] - centres[:, 1] + 1) % 62 - 1 == pytest.approx(solid.disparity_px, abs=0.02)


def test_schedules():
    masks = SCHEDULES["RD"].masks((35, 3, 10), np.random.default_rng(0))
    assert [np.unique(mask.sum(1)).tolist() for mask in masks] == [[1], [2], [3]]
    assert masks[0].any((0, 2)).all() and (masks[1] >= masks[0]).all()
    assert [mask[0, :, 0].tolist() for mask in Schedule("m mf", (5, 5)).masks((35, 3, 10), None)] == [
        [0, 1, 0],
        [0, 1, 1],
    ]


def test_the_curricula_are_the_papers_for_any_number_of_bands():
    assert [SCHEDULES[model] for model in ("C2M", "F2M", "RD", "ND")] == [
        Schedule("C CM CMF", (10, 10, 15)),
        Schedule("F FM FMC", (10, 10, 15)),
        Schedule("C CM CMF", (10, 10, 15), scrambled=True),
        Schedule("CMF", (35,)),
    ]
    assert paper_curricula(4)["F2M"].stages == [[3], [3, 2], [3, 2, 1], [3, 2, 1, 0]]


@pytest.mark.parametrize(
    ("mistake", "cause"),
    [
        (lambda: Schedule("C X CMF"), "C, M and F"),
        (lambda: Schedule(["C", "CM", "CMF"]), "C, M and F"),
        (lambda: Schedule("C CMF"), "2 stages"),
        (lambda: Schedule("CMF", 35), "count of iterations"),
        (lambda: Schedule("CMF", (2.5,)), "count of iterations"),
        (lambda: Schedule("CMF", (0,)), "count of iterations"),
        (lambda: run_curriculum(SCHEDULES), "CurriculumSettings"),
        (lambda: run_curriculum(None, SCHEDULES["ND"]), "dictionary"),
        (lambda: run_curriculum(None, {"mine": "C CM CMF"}), "needs a Schedule"),
        (lambda: run_curriculum(None, {"improved": SCHEDULES["ND"]}), "something else"),
        (lambda: run_curriculum(None, {}, with_improved=False), "nothing to train"),
        (lambda: run_curriculum(seed=-1), "seed"),
    ],
)
def test_mistakes_are_named(mistake, cause):
    with pytest.raises(InputError, match=cause):
        mistake()


def test_the_curriculum_and_the_features_are_at_hand_without_torch():
    program = """
import sys, analysis, cyclopean
analysis.curriculum.run_curriculum, cyclopean.curriculum
from analysis.features import rank_features
sys.exit("torch" in sys.modules)
"""
    subprocess.run([sys.executable, "-c", program], check=True)


def test_a_runs_models_share_their_data_and_starting_weights():
    twins = {name: Schedule("C CMF", (2, 3), scrambled=True) for name in "ab"}
    errors_px = run_curriculum(CurriculumSettings(runs=2), twins, with_improved=False).errors_px["solid"]
    assert errors_px["a"].shape == (2, 1 + 2 + 3, 122)
    assert np.array_equal(errors_px["a"], errors_px["b"])
    assert not np.array_equal(*errors_px["a"])


def test_the_network_beats_guessing_and_the_improved_model_solves_the_tasks():
    results = run_curriculum(CurriculumSettings(runs=15), {"ND": SCHEDULES["ND"]})
    rmse = results.summary()["rmse"]
    for task, share in {"solid": 0.97, "noisy": 0.93, "planar": 0.45}.items():
        guessing_px = results.examples[task].disparity_px.std()  # the error of the best constant answer
        assert rmse[task]["ND"] < share * guessing_px, task
    assert all(rmse[task]["improved"] < limit for task, limit in zip(TASKS, (0.02, 0.12, 0.02)))
    assert results.paired_test("planar", "improved", "ND")["verdict"] == "holds"
    assert results.paired_test("planar", "ND", "improved")["verdict"] == "fails"
