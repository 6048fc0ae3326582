"""Independent subspace analysis and slow feature analysis."""

from dataclasses import replace

import numpy as np
import pytest
import tiny
import torch
from scipy.stats import ortho_group
from sksfa import SFA
from tiny import chunks_of, normal

from capture import InputError
from stability import Objective, QuadraticFeatures, Slowness, Sparseness, Stability, train_quadratic_features
from stability.model import activity
from stability.objectives.isa import (
    best_trades,
    orthonormal_by_products,
    sparsest_turn,
    trade_costs,
)
from stability.objectives.sfa import expand, slowest_mixtures
from stability.training.descent import Descent


def test_isa_in_closed_form_is_the_mean_activity():
    weights, chunks = normal(2, 3, 7), normal(7, 2, 50, seed=1).split(20, 2)
    torch.testing.assert_close(
        Sparseness().evaluate(weights, chunks), Objective.evaluate(Sparseness(), weights, chunks)
    )
    coarse = [chunk.bfloat16() for chunk in chunks]
    fast, plain = Sparseness().evaluate(weights, coarse), Objective.evaluate(Sparseness(), weights, coarse)
    torch.testing.assert_close(fast, plain, atol=0.01, rtol=0.01)
    assert Sparseness().regroup(weights.float(), coarse[0]).shape == (6, 6)
    assert Sparseness().loss(torch.ones(4, 2), 2 * torch.ones(4, 2)) == 1.5


@pytest.mark.parametrize(("objective", "inputs"), [(Sparseness(), 9), (Sparseness(), 4), (Stability(1), 9)])
def test_a_step_along_the_constraint_is_the_constrained_step(objective, inputs):
    weights, gradient = objective.constrain(normal(2, 3, inputs)), normal(2, 3, inputs, seed=1)
    rows = weights.flatten(0, 1)
    if isinstance(objective, Sparseness):
        torch.testing.assert_close(torch.linalg.svdvals(rows), torch.ones(min(rows.shape), dtype=rows.dtype))
        left, _, right = torch.linalg.svd(rows + 1e-7 * gradient.flatten(0, 1), full_matrices=False)
        moved = (left @ right).view_as(weights)
    else:
        assert weights.square().sum((0, 2)).tolist() == pytest.approx([1] * 3)
        moved = objective.constrain(weights + 1e-7 * gradient)
    torch.testing.assert_close(
        objective.along_constraint(weights, gradient), (moved - weights) / 1e-7, atol=1e-5, rtol=0
    )


def test_a_turn_finds_the_sparse_axes():
    sources = torch.tensor([[[1.0, -1, 0, 0]], [[0, 0, 1, -1]]])
    cos, sin = np.cos(0.3), np.sin(0.3)
    mixed = torch.tensor([[cos, -sin], [sin, cos]]).float() @ sources[:, 0]
    torch.testing.assert_close(sparsest_turn(mixed[:, None]) @ mixed, sources[:, 0])
    assert torch.equal(sparsest_turn(torch.ones(1, 3, 4)), torch.eye(3))
    assert torch.equal(sparsest_turn(normal(3, 2, 9).float())[4:], torch.eye(6)[4:])


def test_trade_costs_are_what_the_trades_would_cost():
    drive = normal(2, 3, 40)
    costs, before = trade_costs(drive), activity(drive, 0).mean(1).sum()
    for first, second in np.ndindex(6, 6):
        traded = drive.flatten(0, 1).clone()
        traded[[first, second]] = traded[[second, first]]
        change = activity(traded.view_as(drive), 0).mean(1).sum() - before
        assert float(costs[first, second]) == pytest.approx(float(change), abs=1e-6)


def test_each_cell_makes_only_its_best_trade():
    costs = torch.zeros(8, 8)
    for (first, second), cost in {(0, 5): -3, (4, 2): -2, (6, 3): -0.5}.items():
        costs[first, second] = costs[second, first] = cost
    assert best_trades(costs, cells=4).tolist() == [5, 1, 2, 6, 4, 0, 3, 7]
    costs[7, 4] = costs[4, 7] = -0.2  # cells 3 and 0 have both traded by then
    costs[1, 2] = costs[2, 1] = -2.5  # and so has cell 1
    assert best_trades(costs, cells=4).tolist() == [5, 1, 2, 6, 4, 0, 3, 7]
    assert best_trades(torch.eye(4), cells=2).tolist() == [0, 1, 2, 3]


def test_isa_recovers_planted_subspaces():
    rng = np.random.default_rng(0)
    sources = rng.normal(size=(2, 6, 2, 4000)) * rng.exponential(size=(6, 2, 4000))
    axes = ortho_group.rvs(12, random_state=1).reshape(2, 6, 12)
    inputs = torch.from_numpy(np.einsum("sci,sctn->itn", axes, sources)).float()
    descent = Descent(torch.from_numpy(rng.normal(size=(2, 6, 12))), chunks_of(inputs), Sparseness(), 1e-3)
    assert max(descent) < 1000
    overlap = (np.einsum("sci,tdi->cdst", descent.position.numpy(), axes) ** 2).sum((2, 3)) / 2
    assert overlap.max(0).min() > 0.97


def test_slowness_on_paper_and_under_any_mixing():
    first, second = torch.tensor([[1.0, 1, 3, 3], [1, 3, 1, 3]]).double()
    now, later = torch.stack([first, second], 1), torch.stack([first, 4 - second], 1)
    # One cell stays, and the other flips by two standard deviations.
    assert float(Slowness().loss(now, later)) == pytest.approx((0 + 4) / 2 / (1 + 1e-4), rel=1e-7)
    assert float(Slowness().loss(now / 1000, later / 1000)) == pytest.approx(2, rel=1e-3)
    mixing = torch.tensor([[20.0, 10], [-10, 30]]).double()
    assert float(Slowness().loss(now @ mixing, later @ mixing)) == pytest.approx(2, rel=1e-3)
    assert Slowness().loss(now[:, [1, 1]], later[:, [1, 1]]).isfinite()


def test_quadratic_features_agree_with_sklearn_sfa_on_a_sequence():
    time = np.linspace(0, 6 * np.pi, 3000)
    signal = [np.sin(time) + np.cos(11 * time) ** 2, np.cos(11 * time), np.sin(3.3 * time) * np.cos(5 * time)]
    signal = torch.tensor(signal + np.random.default_rng(0).normal(0, 0.01, (3, 3000))).float()
    chunks = torch.stack([signal[:, :-1], signal[:, 1:]], 1).split(1000, 2)
    ours = QuadraticFeatures(None, chunks, 4).of_inputs(signal.T).numpy()
    theirs = SFA(4).fit_transform(expand(signal).T.double().numpy())
    assert abs(np.corrcoef(ours.T, theirs.T)[:4, 4:].diagonal()) == pytest.approx(1, abs=1e-3)
    assert abs(np.corrcoef(ours[:, 0], np.sin(time))[0, 1]) > 0.95
    assert ours.mean(0) == pytest.approx(0, abs=0.01) and ours.std(0) == pytest.approx(1, abs=0.01)
    assert expand(torch.tensor([2.0, 3])).tolist() == [2, 3, 4, 6, 9]


def test_directions_without_variance_give_no_feature():
    covariance = torch.tensor([1e-3, 1, 1e4]).double().diag()
    assert slowest_mixtures(covariance, torch.eye(3).double(), 3).abs().tolist() == [
        [0, 0],
        [0, 1],
        [0.01, 0],
    ]


def test_quadratic_features_of_patches():
    settings = replace(tiny.QUICK, components=3, mirror=False, precision="bfloat16", device="cuda:99")
    features, again, other = (
        train_quadratic_features(tiny.patches(), settings, seed=seed) for seed in (0, 0, 1)
    )
    now, later = features(tiny.pixels()).unbind(1)
    change = (now - later).square().mean(0)
    assert now.shape == (300, 3) and change[0] < change[-1] < 2
    assert torch.equal(features.weights, again.weights) and not torch.equal(features.weights, other.weights)
    with pytest.raises(InputError, match="up to 50 components"):
        train_quadratic_features(tiny.patches(), replace(settings, components=51))


@pytest.mark.parametrize("shape", [(6, 20), (20, 6), (12, 12)])
def test_products_alone_find_the_nearest_orthonormal_rows(shape):
    rows = 37 * tiny.normal(*shape)
    left, _, right = torch.linalg.svd(rows, full_matrices=False)
    assert torch.allclose(orthonormal_by_products(rows), left @ right, atol=1e-8)


def test_a_step_of_isa_never_waits_for_the_host():
    """Tensors on torch's meta device have no values, so reading one raises."""
    weights, chunk = torch.empty(3, 2, 12, device="meta"), torch.empty(12, 2, 50, device="meta")
    loss, gradient = Sparseness().evaluate(weights, [chunk])
    assert loss.is_meta and Sparseness().constrain(weights - gradient).shape == weights.shape
