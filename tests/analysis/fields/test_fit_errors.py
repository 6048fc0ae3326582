"""Standard errors: how often their intervals hold the planted truth."""

import numpy as np
import planted
import pytest
from scipy.ndimage import gaussian_filter

from analysis.fields.binocular import fit_cells
from analysis.fields.disparity import disparity_columns
from analysis.fields.fit_errors import noise_covariance, noise_profile, uncertainty
from analysis.fields.gabor import evaluate
from analysis.fields.gabor_fits import fit_gabors

SIZE_PX = 32


def blurred(white, sd_px):
    return gaussian_filter(white, sd_px, mode="wrap", axes=(-2, -1))


def as_if_learned(white):
    """Limited to a band of frequencies, and windowed."""
    return (blurred(white, 1) - blurred(white, 2)) * planted.field(0, 0, 0, sd_px=7, size_px=SIZE_PX)


NOISES = {
    "white": lambda white: white,
    "blurred by 1 px": lambda white: blurred(white, 1),
    "blurred by 2 px": lambda white: blurred(white, 2),
    "as if learned": as_if_learned,
    "mostly shared by the eyes": lambda white: as_if_learned(white + 2 * white[:, :, :1]),
}


@pytest.mark.parametrize(("noise", "subunits"), [*((name, 2) for name in NOISES), ("as if learned", 1)])
def test_95_percent_intervals_cover_as_stated(noise, subunits):
    rng, count = np.random.default_rng(0), 400
    # The same noise moves the eyes alike only if their fields are alike.
    reach = 0.2 if "shared" in noise else 1
    low, high = [-1.2, 0.08, -3 * reach, -3 * reach, -reach, 0], [1.2, 0.16, 3 * reach, 3 * reach, reach, 6.3]
    truth = rng.uniform(low, high, (count, 6))
    cells = np.array([planted.cell(*row, sd_px=4.5, size_px=SIZE_PX)[:subunits] for row in truth])
    misfit = NOISES[noise](rng.normal(size=cells.shape))
    found = disparity_columns(fit_cells(cells + 0.25 * misfit * cells.std() / misfit.std()))
    for name, unit, errors in [
        ("phase_disparity", "rad", np.angle(np.exp(1j * (found["phase_disparity_rad"] - truth[:, 2])))),
        ("position_disparity", "px", found["position_disparity_px"] - truth[:, 3]),
        ("vertical_position_disparity", "px", found["vertical_position_disparity_px"] - truth[:, 4]),
    ]:
        scores = abs(errors) / found[f"{name}_se_{unit}"]
        assert 0.91 < np.mean(scores < 1.96) < 0.985, name
        assert 0.6 < np.mean(scores < 1) < 0.8, name


@pytest.mark.parametrize("width", [8, 9])
def test_the_noises_covariance_is_that_of_the_full_matrix(width):
    rng = np.random.default_rng(0)
    misfit = blurred(rng.normal(size=(1, 2, 6, width)), 1) * np.arange(width)
    misfit /= np.linalg.norm(misfit)
    probes = rng.normal(size=(1, 3, misfit.size))
    power = gaussian_filter((abs(np.fft.fft2(misfit[0])) ** 2).sum(0), 2.5, mode="wrap")
    by_lag = np.fft.ifft2(power).real * power.size
    rows, columns = np.indices((6, width)).reshape(2, -1)
    profile = noise_profile(misfit).ravel()
    one_field = by_lag[rows[:, None] - rows, columns[:, None] - columns] * np.outer(profile, profile)
    expected = probes[0] @ np.kron(np.eye(2), one_field) @ probes[0].T
    assert noise_covariance(probes, misfit)[0] == pytest.approx(expected, rel=1e-3)


def test_a_fit_that_is_turned_round_has_the_errors_of_one_found_that_way():
    fields = planted.small(0.5)[None, :, 0] + np.random.default_rng(0).normal(0, 0.05, (1, 2, 24, 24))
    turned = fit_gabors(fields).pointing(np.pi)
    model, jacobian = evaluate(turned.parameters, (24, 24))
    scale = np.linalg.norm(turned.fitted) / np.linalg.norm(model)
    covariance, bends = uncertainty(turned.parameters, jacobian, (fields - turned.fitted) / scale)
    assert turned.bends == pytest.approx(bends, abs=1e-6)
    assert turned.covariance == pytest.approx(covariance, abs=1e-7)


@pytest.mark.parametrize("shape", [(1, 1), (2, 3), (6, 6)])
def test_tiny_fields_have_finite_errors(shape):
    fields = np.random.default_rng(0).normal(size=(40, 1, *shape))
    assert np.isfinite(fit_gabors(fields).covariance).all()
