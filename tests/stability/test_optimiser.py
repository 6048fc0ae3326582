from dataclasses import replace

import numpy as np
import pytest
import torch
from scipy.stats import ortho_group

from capture import InputError
from stability import TrainSettings, objective, train
from stability.model.response import activity
from stability.objectives.base import Sparseness, Stability
from stability.training.chunks import Chunks
from stability.training.descent import Descent
from stability.training.trainer import prepare

QUICK = TrainSettings(cells=8, max_steps=30, precision="float32", device="cpu")


def chunks_of(inputs, size=2048):
    chunks = Chunks()
    for chunk in inputs.split(size, 2):
        chunks.append(chunk)
    return chunks


def test_descent_comes_close_to_lbfgs(patches):
    _, _, start, chunks, _ = prepare([patches], replace(QUICK, cells=16, components=30), 0)
    inputs, weights = torch.cat(list(chunks), 2), Stability(3).constrain(start).requires_grad_()

    def loss(weights):
        return objective(*activity(torch.einsum("sci,itn->tncs", weights, inputs), -1)).loss(3)

    def closure():
        weights.grad = None
        (value := loss(weights)).backward()
        return value

    torch.optim.LBFGS([weights], max_iter=60, line_search_fn="strong_wolfe").step(closure)
    descent = Descent(start, chunks, Stability(3), QUICK.tolerance)
    assert max(descent) < 1000
    assert loss(descent.weights) < 1.02 * loss(weights.detach())


@pytest.mark.parametrize("precision", ["float32", "bfloat16"])
def test_training_from_disk_is_exactly_training_from_memory(patches, monkeypatch, precision):
    settings = replace(QUICK, precision=precision, max_steps=400)
    resident = train(patches, settings)
    monkeypatch.setattr("stability.training.trainer.chunks.RESIDENT_BYTES", 3_000_000)
    assert torch.equal(train(patches, settings).filters, resident.filters)


def test_a_step_never_waits_for_the_device():
    descent = Descent(torch.ones(2, 4, 6), chunks_of(torch.rand(6, 2, 50)), Stability(3), 0.01)
    # The meta device holds no values, so any attempt to read one raises.
    descent.chunks = chunks_of(torch.empty(6, 2, 50, device="meta"), 10)
    for name in ("whitening", "position", "velocity", "power"):
        setattr(descent, name, getattr(descent, name).to("meta"))
    descent.step()
    assert descent.position.is_meta


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA card")
def test_a_gpu_gives_the_processors_result(patches):
    cpu, gpu = (train(patches, replace(QUICK, device=device, max_steps=10)) for device in ("cpu", "cuda"))
    torch.testing.assert_close(gpu.filters, cpu.filters, rtol=0, atol=0.02 * cpu.filters.abs().max())


def test_an_absent_device_is_named(patches):
    with pytest.raises(InputError, match="cuda:99"):
        train(patches, replace(QUICK, device="cuda:99"))


def test_a_loss_of_ones_own_follows_the_built_in_one(patches):
    settings = replace(QUICK, max_steps=8)
    own = train(patches, settings, loss=lambda now, later: objective(now, later).loss(3))
    torch.testing.assert_close(
        own.filters, train(patches, settings).filters, rtol=0, atol=1e-3 * own.filters.abs().max()
    )
    with pytest.raises(InputError, match="nan"):
        train(patches, QUICK, loss=lambda now, later: (-now).sqrt().mean())


def test_isa_recovers_planted_subspaces():
    rng = np.random.default_rng(0)
    sources = rng.normal(size=(2, 6, 2, 12_000)) * rng.exponential(size=(6, 2, 12_000))
    axes = ortho_group.rvs(12, random_state=1).reshape(2, 6, 12)
    inputs = torch.from_numpy(np.einsum("sci,sctn->itn", axes, sources)).float()
    descent = Descent(torch.from_numpy(rng.normal(size=(2, 6, 12))), chunks_of(inputs), Sparseness(), 1e-3)
    assert max(descent) < 1000
    overlap = (np.einsum("sci,tdi->cdst", descent.position.numpy(), axes) ** 2).sum((2, 3)) / 2
    assert overlap.max(0).min() > 0.98
