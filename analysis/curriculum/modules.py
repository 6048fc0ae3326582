"""The trained models as torch modules. They are tested against the numpy forms that train them."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from capture import InputError
from capture.support import AnyPath, Record, as_numbers

from . import energy, improved, network
from .archives import Arrays, open_archive
from .modelfile import FORMAT, find_model, one_run, write_models
from .settings import CurriculumSettings
from .stimuli import GREY, RETINA_PX

LARGEST_LEVEL = 3  # leaves room for noise on images from 0 to 1, but not for grey levels up to 255


def checked_images(given: object) -> Tensor:
    """Images (..., eye, x), or an error that says what is wrong with them."""
    images = given if isinstance(given, Tensor) else torch.tensor(as_numbers(given, "The images").copy())
    if images.shape[-2:] != (2, RETINA_PX):
        raise InputError(
            f"The images must be shaped (..., eye, x) = (..., 2, {RETINA_PX}); "
            f"they are shaped {tuple(images.shape)}."
        )
    if (images > LARGEST_LEVEL).any():
        raise InputError("The paper's images run from 0 to 1, and these go far beyond. Divide them by 255.")
    return images


def gabors_at(locations_px: np.ndarray, unit_peak: bool = False) -> Tensor:
    """(x, location, band, cosine and sine): the Gabors, which are the responses to single pixels."""
    responses = energy.simple_responses(np.eye(RETINA_PX), locations_px, unit_peak)
    return torch.view_as_real(torch.tensor(responses))


class CurriculumModel(nn.Module, ABC):
    """A trained model of the curriculum experiment, from stereo images to disparities.

    Call it on images (..., eye, x), 62 px wide and from 0 to 1, for disparities (...) in pixels. Its weights
    are fixed; gradients pass through to the images. It works in float64.

    Attributes
    ----------
    task, name, reading
        What it was trained on, its schedule's name or `improved`, and how the paper was read.
    provenance
        A record of its training. Nothing is decided by it.
    """

    gabors: Tensor

    def __init__(self, arrays: Arrays, reading: str, task: str, name: str, provenance: Record) -> None:
        super().__init__()
        self.task, self.name, self.provenance = task, name, provenance
        self.reading = CurriculumSettings(reading=reading).reading  # type: ignore[arg-type]
        self._stored = list(arrays)
        for key, array in arrays.items():
            values = torch.tensor(array)
            self.register_buffer(key, values.double() if values.is_floating_point() else values)
        self.register_buffer("gabors", self._gabors(), persistent=False)

    @abstractmethod
    def _gabors(self) -> Tensor:
        """Its filters, as `gabors_at` gives them."""

    def _responses(self, images: Tensor | np.ndarray, less: float) -> tuple[Tensor, ...]:
        """Each eye's complex responses (..., location, band), to the images less a grey level."""
        levels = checked_images(images).to(self.gabors) - less
        responses = torch.tensordot(levels, self.gabors, dims=1)
        return torch.view_as_complex(responses).unbind(-3)

    def get_extra_state(self) -> tuple[str, str, str]:
        """What `state_dict` carries beside the weights. The reading decides the responses too."""
        return self.task, self.name, self.reading

    def set_extra_state(self, state: Any) -> None:
        self.task, self.name, self.reading = state
        self.gabors = self._gabors().to(self.gabors)

    def extra_repr(self) -> str:
        return f"{self.name}, trained on the {self.task} task"

    def save(self, path: AnyPath, *, force: bool = False) -> None:
        """Write an `.npz` file that `load_model` opens. One that exists needs `force`."""
        arrays = {key: self.get_buffer(key).numpy(force=True)[None] for key in self._stored}
        write_models(path, {self.task: {self.name: arrays}}, self.reading, self.provenance, force)


class PaperNetwork(CurriculumModel):
    """The paper's network: binocular energies, groups of logistic units that share weights, and their sum."""

    weights: Tensor
    switched_on: Tensor  # (location, band, phase offset), as in the last stage of its schedule

    def _gabors(self) -> Tensor:
        return gabors_at(energy.LOCATIONS_PX, unit_peak=self.reading == "unit-peak")

    def complex_cells(self, images: Tensor | np.ndarray) -> Tensor:
        """Normalised energies (..., location, band, phase offset): the paper's equations 2.1 to 2.3."""
        left, right = self._responses(images, less=GREY if self.reading == "centred" else 0)
        sign = -1 if self.reading == "reversed" else 1
        offsets_rad = sign * self.gabors.new_tensor(energy.PHASE_OFFSETS_RAD)
        binocular = left[..., None] + right[..., None] * torch.exp(1j * offsets_rad)
        return torch.softmax(binocular.abs().square() / energy.TEMPERATURE, dim=-1)

    def hidden_units(self, images: Tensor | np.ndarray) -> Tensor:
        """Activities (..., group, unit), for 8 groups of locations that each have the same 4 units."""
        cells = self.complex_cells(images) * self.switched_on
        inputs = self.gabors.new_tensor(energy.GROUPS) @ cells.flatten(-2)
        if self.reading == "mean-pooled":
            inputs = inputs / energy.GROUP_SIZE
        incoming = self.weights[network.INCOMING].reshape(network.HIDDEN, network.INPUTS)
        return torch.sigmoid(inputs @ incoming.T + self.weights[network.HIDDEN_BIAS])

    def forward(self, images: Tensor | np.ndarray) -> Tensor:
        """Disparities (...) in pixels, for images (..., eye, x) from 0 to 1."""
        summed = self.hidden_units(images).sum(-2)
        return summed @ self.weights[network.OUTGOING] + self.weights[network.OUTPUT_BIAS].squeeze()


class KernelRegression(CurriculumModel):
    """The model `improved`. `improved.py` gives the reason for each step."""

    known: Tensor
    item_weights: Tensor
    width: Tensor
    mean_px: Tensor

    def _gabors(self) -> Tensor:
        return gabors_at(np.arange(RETINA_PX))

    def features(self, images: Tensor | np.ndarray) -> Tensor:
        """(..., feature): the eyes' difference energy at each shift, pooled over space in three ways."""
        left, right = self._responses(images, less=GREY)
        differences = [left - right.roll(int(shift_px), -2) for shift_px in improved.SHIFTS_PX]
        energies = torch.stack(differences, -3).abs().square()  # (..., shift, x, band)
        overall = energies.mean(-2) / (energies.mean((-3, -2))[..., None, :] + improved.TINY)
        floored = energies + improved.ENERGY_FLOOR
        share = floored / floored.mean(-3, keepdim=True)
        reach_px = improved.NULL_WIDTH_PX // 2
        lasting = torch.stack([share.roll(step, -2) for step in range(-reach_px, reach_px + 1)]).mean(0)
        deepest_null = torch.log(lasting.amin(-2) + improved.NULL_FLOOR)
        return torch.cat([overall, share.mean(-2), deepest_null], -2).flatten(-2)

    def forward(self, images: Tensor | np.ndarray) -> Tensor:
        """Disparities (...) in pixels, for images (..., eye, x) from 0 to 1."""
        features = self.features(images)
        spread = torch.sqrt(self.known.var(0, correction=0) + improved.TINY)
        distances = torch.cdist(features.reshape(-1, len(spread)) / spread, self.known / spread)
        estimates_px = torch.exp(-distances.square() / self.width) @ self.item_weights + self.mean_px
        return estimates_px.reshape(features.shape[:-1])


def as_module(arrays: Arrays, reading: str, task: str, name: str, provenance: Record) -> CurriculumModel:
    """The module for one run's arrays."""
    kind = KernelRegression if "item_weights" in arrays else PaperNetwork
    return kind(arrays, reading, task, name, provenance)


def load_model(
    path: AnyPath, task: str | None = None, model: str | None = None, run: int = 0
) -> CurriculumModel:
    """Open one trained model of the curriculum experiment.

    Parameters
    ----------
    path
        The `models.npz` that `curriculum` wrote, or a file from a model's `save`.
    task, model
        What it was trained on (`solid`, `noisy` or `planar`), and its schedule's name or `improved`.
        Either may be left out if the file holds only one.
    run
        Which run, from 0.

    Returns
    -------
    CurriculumModel
        A torch module from images (..., eye, x), 62 px wide and from 0 to 1, to disparities (...) in pixels.

    Examples
    --------
    >>> network = load_model("curriculum/models.npz", "planar", "C2M")
    >>> network(np.full((5, 2, 62), 0.5)).shape
    torch.Size([5])
    """
    with open_archive(path, FORMAT) as (archive, record):
        task, model, runs = find_model(archive, task, model)
        module = as_module(
            one_run(runs, run), str(archive["reading"]), task, model, {"run": int(run)} | record
        )
        module(np.full((2, RETINA_PX), GREY))  # an array that is missing or misshapen fails here
    return module
