"""The closed form against the formula under autograd, and the formula against answers on paper."""

import pytest
import torch

from capture import InputError
from stability import Objective, Stability, objective
from stability.model.response import activity
from stability.objectives.closed_form import terms_and_gradient


def problem(seed, subunits, dtype, samples=700, cells=9, inputs=24):
    generator = torch.Generator().manual_seed(seed)
    now, change = torch.randn(2, inputs, samples, generator=generator, dtype=dtype)
    contrast = torch.rand(samples, generator=generator, dtype=dtype) + 0.2
    weights = torch.randn(subunits, cells, inputs, generator=generator, dtype=dtype)
    return weights, torch.stack([now, 1.2 * now + 0.5 * change], 1) * contrast


def plain(weights, inputs, weight):
    weights = weights.clone().requires_grad_()
    terms = objective(*activity(torch.einsum("sci,itn->tncs", weights, inputs), -1))
    return torch.stack(terms).detach(), torch.autograd.grad(terms.loss(weight), weights)[0]


@pytest.mark.parametrize("subunits", [1, 2, 3])
@pytest.mark.parametrize(
    ("seed", "chunk", "kept_bytes"), [(0, 700, 2**27), (1, 64, 2**27), (2, 233, 0), (3, 1, 9000)]
)
def test_any_chunking_gives_the_exact_value_and_gradient(monkeypatch, subunits, seed, chunk, kept_bytes):
    monkeypatch.setattr("stability.objectives.closed_form.KEPT_BYTES", kept_bytes)
    weights, inputs = problem(seed, subunits, torch.float64)
    terms, gradient = terms_and_gradient(weights, inputs.split(chunk, 2), 3)
    torch.testing.assert_close(
        (torch.stack(terms), gradient), plain(weights, inputs, 3), rtol=1e-9, atol=1e-12
    )


@pytest.mark.parametrize(("dtype", "tolerance"), [(torch.float32, 1e-4), (torch.bfloat16, 0.03)])
def test_fast_precisions_stay_close(dtype, tolerance):
    weights, inputs = problem(0, 2, torch.float64, samples=3000)
    terms, gradient = terms_and_gradient(weights.float(), inputs.to(dtype).split(1000, 2), 3)
    true_terms, true_gradient = plain(weights, inputs, 3)
    assert torch.stack(terms).tolist() == pytest.approx(true_terms.tolist(), rel=tolerance / 5)
    assert (gradient - true_gradient).norm() < tolerance * true_gradient.norm()


def test_answers_on_paper():
    first, second = torch.tensor([[1.0, 1, 3, 3], [1, 3, 1, 3]])
    assert objective(*[torch.stack([first, second], 1)] * 2) == (0, 0)
    # Three copies that are unrelated over time: -2, and 6 pairs over (3 - 1)^2.
    terms = objective(first[:, None].repeat(1, 3), second[:, None].repeat(1, 3))
    assert [float(term) for term in terms] == pytest.approx([-2, -1.5])
    opposed = torch.stack([first, 4 - first], 1)
    assert float(objective(opposed, opposed).decorrelation) == pytest.approx(-2)


def test_silent_input_stays_finite():
    weights, inputs = problem(0, 2, torch.float32)
    terms, gradient = terms_and_gradient(weights, [0 * inputs], 3)
    assert torch.stack(terms).isfinite().all() and gradient.isfinite().all()


def test_the_change_is_weighed_by_both_times_spreads():
    now = torch.tensor([[0.0, 1], [2, 1], [0, 3], [2, 3]])
    # Doubling changes the cells by a mean square of 2 and 5, over standard deviations of 1 and 2.
    assert float(objective(now, 2 * now).stability) == pytest.approx(-(2 / 2 + 5 / 2) / 2)
    silent = objective(0 * now, 0 * now)
    assert (silent.stability, silent.decorrelation) == (0, 0)


def test_the_objective_is_its_own_loss_and_a_subclass_gets_its_own():
    class Halved(Stability):
        def loss(self, now, later):
            return super().loss(now, later) / 2

    weights, inputs = problem(0, 2, torch.float64)
    (stability, decorrelation, loss), gradient = Stability(3).evaluate(weights, [inputs])
    assert float(loss) == pytest.approx(-float(stability + 3 * decorrelation))
    torch.testing.assert_close(Objective.evaluate(Stability(3), weights, [inputs]), (loss[None], gradient))
    torch.testing.assert_close(
        Halved(3).evaluate(weights, inputs.split(99, 2)), (loss[None] / 2, gradient / 2)
    )
    assert type("Renamed", (Stability,), {}).evaluate is Stability.evaluate
    assert Halved.terms == ("loss",) and repr(Stability(3)) == "Stability(decorrelation=3)"


def test_a_large_mean_costs_no_digits():
    weights, inputs = problem(0, 2, torch.float64)
    inputs[0] = 3000
    terms, _ = terms_and_gradient(weights.float(), inputs.float().split(100, 2), 3)
    assert torch.stack(terms).tolist() == pytest.approx(plain(weights, inputs, 3)[0].tolist(), rel=1e-3)


@pytest.mark.parametrize("shapes", [((9, 3), (9, 4)), ((9,), (9,)), ((9, 1), (9, 1)), ((9, 2, 3), (9, 2, 3))])
def test_misshapen_activities_are_named(shapes):
    with pytest.raises(InputError, match="sample, cell"):
        objective(*map(torch.ones, shapes))
