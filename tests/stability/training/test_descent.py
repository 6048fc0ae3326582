import numpy as np
import pytest
import torch
from tiny import chunks_of, normal

from capture import InputError
from stability import Objective, Stability
from stability.training.descent import Descent, joint_whitening

START = normal(2, 3, 4, dtype=torch.float32)


class Scripted(Objective):
    """Gives the losses that it is told to, and notes which chunks each step saw."""

    terms = ("other", "loss")

    def __init__(self, loss_at):
        self.loss_at, self.seen, self.regrouped = loss_at, [], []

    def loss(self, now, later):
        raise AssertionError

    def evaluate(self, weights, chunks):
        self.seen.append([chunk.shape[-1] for chunk in chunks])
        return torch.tensor([99.0, self.loss_at(len(self.seen))]), torch.ones_like(weights)

    def regroup(self, weights, chunk):
        self.regrouped.append((len(self.seen), chunk.shape[-1], weights.shape))


def numbered_chunks(count):
    """Chunk n holds 10 + n samples."""
    sizes = list(range(10, 10 + count))
    return chunks_of(normal(4, 2, sum(sizes), dtype=torch.float32), sizes)


def test_joint_whitening_on_paper():
    now = torch.tensor([[3.0, -3, 3, -3], [0.1, 0.1, -0.1, -0.1]])
    chunks = chunks_of(torch.stack([now, 5 * now], 1), 2)
    torch.testing.assert_close(joint_whitening(chunks, 0), torch.tensor([1 / 3, 10]).diag())
    torch.testing.assert_close(joint_whitening(chunks, 0.5), torch.tensor([1 / 3, 2.2525**-0.5]).diag())
    assert joint_whitening(chunks_of(torch.zeros(2, 2, 4)), 0.5).isfinite().all()


def test_steps_are_plain_adam_with_one_length_a_cell():
    chunks, objective = chunks_of(normal(4, 2, 60, dtype=torch.float32)), Stability(1)
    descent, whitening = Descent(START, chunks, objective, 0.01), joint_whitening(chunks, 0.6)
    position, mean, power = objective.constrain(START @ whitening.inverse()), 0, 0
    for step in (1, 2, 3):
        terms, gradient = objective.evaluate(position @ whitening, chunks)
        gradient = objective.along_constraint(position, gradient @ whitening)
        mean = 0.85 * mean + 0.15 * gradient
        power = 0.99 * power + 0.01 * gradient.square().sum((0, 2), keepdim=True)
        position = objective.constrain(
            position - 0.5 * mean / (1 - 0.85**step) / (power / (1 - 0.99**step)).sqrt()
        )
        descent.step()
        torch.testing.assert_close(descent.weights, position @ whitening, atol=1e-4, rtol=0)
    np.testing.assert_allclose(descent.curves()[-1], terms, rtol=1e-3)


def test_the_sample_grows_each_time_that_the_loss_stops_falling():
    objective = Scripted(lambda step: -10)
    assert list(Descent(START, numbered_chunks(5), objective, 0.01)) == list(range(1, 79))
    assert [len(seen) for seen in objective.seen] == [1] * 44 + [2] * 22 + [4] * 10 + [5] * 2
    assert objective.seen[:2] + objective.seen[44:46] == [[10], [11], [14, 10], [11, 12]]
    assert objective.regrouped == [(22, 10, START.shape), (44, 10, START.shape)]


@pytest.mark.parametrize(("tolerance", "steps"), [(0.25, 3), (0.24, 4)])
def test_the_tolerance_is_a_share_of_the_loss(tolerance, steps):
    losses = Scripted(lambda step: [-4, -12, -16, -16][step - 1])
    assert max(Descent(START, numbered_chunks(2), losses, tolerance, first_stage=3)) == steps


def test_a_check_takes_the_mean_since_the_last():
    losses = Scripted(lambda step: 8 if step <= 5 else [7, 7, 7, 7, 9][step % 5 - 1])
    assert max(Descent(START, numbered_chunks(2), losses, 0.01, first_stage=2)) == 15 + 2


def test_a_regrouping_moves_the_velocity_with_the_weights():
    objective = Scripted(lambda step: 1)
    objective.regroup = lambda weights, chunk: torch.eye(6).flip(0)
    descent = Descent(START, numbered_chunks(1), objective, 0.01)
    descent.step()
    position, velocity = descent.position, descent.velocity
    descent.check()
    assert torch.equal(descent.position, position.flip(0, 1)) and torch.equal(
        descent.velocity, velocity.flip(0, 1)
    )


def test_a_restored_descent_carries_on_exactly():
    whole, broken, resumed = (Descent(START, numbered_chunks(3), Stability(1), 0.3) for _ in range(3))
    assert broken.curves().shape == (0, 3)
    next(step for step in broken if step == 50)
    resumed.restore(broken.state())
    assert max(whole) == max(resumed) > 50
    assert torch.equal(whole.weights, resumed.weights) and np.array_equal(whole.curves(), resumed.curves())


def test_a_loss_that_is_no_number_is_named():
    with pytest.raises(InputError, match="nan by step 22"):
        list(Descent(START, numbered_chunks(1), Scripted(lambda step: np.nan), 0.01))


def test_a_step_never_waits_for_the_device():
    descent = Descent(torch.ones(2, 4, 6), chunks_of(torch.rand(6, 2, 50)), Stability(3), 0.01)
    # The meta device holds no values, so any attempt to read one raises.
    descent.chunks = chunks_of(torch.empty(6, 2, 50, device="meta"), 10)
    for name in ("whitening", "position", "velocity", "power"):
        setattr(descent, name, getattr(descent, name).to("meta"))
    descent.step()
    assert descent.position.is_meta
