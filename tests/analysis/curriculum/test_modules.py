import json
from pathlib import Path
from typing import get_args

import numpy as np
import pytest
import torch

import cyclopean
from analysis import CurriculumSettings
from analysis.curriculum import Schedule, load_model, run_curriculum
from analysis.curriculum.energy import complex_cells, pool
from analysis.curriculum.experiment import draw_trial
from analysis.curriculum.network import predict
from analysis.curriculum.settings import Reading
from analysis.curriculum.stimuli import TASKS
from capture import InputError

STORED = Path(__file__).parents[2] / "stored"
# The second never gets the fine band, and which cells it does get differs between runs.
SCHEDULES = {"whole": Schedule("CMF", (4,)), "part/ly": Schedule("C CM", (2, 2), scrambled=True)}
DOTS = TASKS["planar"](np.random.default_rng(5), True)


@pytest.fixture(scope="module")
def results():
    return run_curriculum(CurriculumSettings(runs=2), SCHEDULES, seed=3)


def assert_makes_the_scored_errors(module, results, run):
    test = draw_trial(module.task, run, results.settings.reading, results.seed).test
    scored_px = results.errors_px[module.task][module.name][run, -1]
    np.testing.assert_allclose(module(test.images).numpy() - test.disparity_px, scored_px, atol=2e-4)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("name", [*SCHEDULES, "improved"])
def test_a_module_is_the_model_that_was_scored(results, task, name):
    for run in range(2):
        assert_makes_the_scored_errors(results.model(task, name, run), results, run)


@pytest.mark.parametrize("reading", get_args(Reading)[1:])
def test_each_reading_survives_its_file_and_its_state(reading, tmp_path):
    settings = CurriculumSettings(runs=1, reading=reading)
    results = run_curriculum(settings, {"whole": SCHEDULES["whole"]}, with_improved=False)
    results.model("noisy", "whole").save(tmp_path / "one.npz")
    assert_makes_the_scored_errors(load_model(tmp_path / "one.npz"), results, 0)
    literal = load_model(STORED / "models-v1.npz", model="C2M")
    literal.load_state_dict(results.model("noisy", "whole").state_dict())
    assert_makes_the_scored_errors(literal, results, 0)


@pytest.mark.parametrize("name", ["part/ly", "improved"])
def test_every_copy_answers_alike(results, name, tmp_path):
    module = results.model("planar", name, run=1)
    results.save_models(tmp_path / "all.npz")
    load_model(tmp_path / "all.npz", "planar", name, run=1).save(tmp_path / "one.npz")
    loaded, restored = load_model(tmp_path / "one.npz"), results.model("solid", name)
    restored.load_state_dict(module.state_dict())
    for copy in (loaded, restored):
        assert torch.equal(copy(DOTS.images), module(DOTS.images))
    assert (loaded.task, loaded.name, loaded.provenance["run"], loaded.provenance["seed"]) == (
        "planar",
        name,
        1,
        3,
    )
    with pytest.raises(InputError, match="exists"):
        module.save(tmp_path / "one.npz")


@pytest.mark.parametrize("name", ["whole", "improved"])
def test_stimuli_may_have_any_leading_axes_and_get_gradients(results, name):
    module = results.model("noisy", name)
    images = torch.tensor(results.examples["noisy"].images[:6].reshape(2, 3, 2, 62), requires_grad=True)
    answers_px = module(images)
    assert answers_px.shape == (2, 3) and module(images[0, :0]).shape == (0,)
    torch.testing.assert_close(module(images[1, 2]), answers_px[1, 2])
    answers_px[1, 2].backward()
    assert images.grad[1, 2].abs().sum() > 0 and not images.grad[0].any()


def test_the_study_writes_its_models(tmp_path):
    summary = cyclopean.curriculum(tmp_path, CurriculumSettings(runs=1))
    test = draw_trial("solid", 0, "literal", 0).test
    for name, rmse_px in summary["rmse"]["solid"].items():
        errors_px = (
            load_model(tmp_path / "models.npz", "solid", name)(test.images).numpy() - test.disparity_px
        )
        assert np.sqrt(np.mean(errors_px**2)) == pytest.approx(rmse_px, abs=1e-4)


def test_the_released_version_opens_whole():
    path = STORED / "models-v1.npz"
    with np.load(path, allow_pickle=False) as stored:
        inputs = pool(complex_cells(DOTS.images), stored["planar/C2M/switched_on"][0])
        expected_px = predict(stored["planar/C2M/weights"], inputs[None])[0]
    np.testing.assert_allclose(load_model(path, model="C2M")(DOTS.images), expected_px, atol=1e-4)
    np.testing.assert_allclose(load_model(path, model="improved")(DOTS.images), DOTS.disparity_px, atol=0.02)


def test_mistakes_are_named(results, tmp_path):
    module, path = results.model("solid", "whole"), STORED / "models-v1.npz"
    with np.load(path) as stored:
        arrays = dict(stored)
    newer = json.dumps({"format": "cyclopean curriculum models", "format_version": 2})
    np.savez(tmp_path / "newer.npz", **arrays | {"provenance": newer})
    np.savez(tmp_path / "misshapen.npz", **arrays | {"planar/C2M/weights": np.ones((1, 100))})
    np.savez(tmp_path / "pickled.npz", **arrays | {"planar/C2M/weights": np.array([{}])})
    (tmp_path / "cut.npz").write_bytes(path.read_bytes()[:-30])
    mistakes = [
        (r"2, 62\)", lambda: module(np.zeros((5, 1, 62)))),
        (r"2, 62\)", lambda: module(np.zeros((5, 2, 40, 40)))),
        ("Divide them by 255", lambda: module(255 * DOTS.images)),
        ("solid, noisy, planar", lambda: results.model("flat", "whole")),
        ("whole, part/ly, improved", lambda: results.model("solid", "C2M")),
        ("from 0 to 1, not 2", lambda: results.model("solid", "whole", 2)),
        ("from 0 to 0, not -1", lambda: load_model(path, model="C2M", run=-1)),
        ("C2M, improved, not None", lambda: load_model(path)),
        ("not a file", lambda: load_model(tmp_path)),
        ("not in the cyclopean curriculum models format", lambda: load_model(STORED / "cells-v3.npz")),
        ("Upgrade", lambda: load_model(tmp_path / "newer.npz")),
        ("damaged", lambda: load_model(tmp_path / "misshapen.npz", model="C2M")),
        ("damaged", lambda: load_model(tmp_path / "pickled.npz", model="C2M")),
        ("damaged", lambda: load_model(tmp_path / "cut.npz", model="C2M")),
    ]
    for cause, mistake in mistakes:
        with pytest.raises(InputError, match=cause):
            mistake()
