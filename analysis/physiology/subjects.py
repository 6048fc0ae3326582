"""The subject of an experiment: any model, or linear filters, which answer the same stimuli sooner.

Experiments draw each eye's images in contrast, from -1 (black) to 1 (white). A subject first `see`s them,
and then responds to pairs of what it has seen. Seeing is linear, so an experiment may add, negate and
reuse what was seen in place of the images. For a model it changes nothing. For linear filters it applies
them, which is the shortcut.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from capture.support import map_ahead
from stability.model import activity, gain_divisor

from ..fields.cells import without_mean
from ..stimuli.images import MID_GREY, grey_levels
from .models import CheckedModel

T = TypeVar("T")
U = TypeVar("U")

LEFT, RIGHT = 0, 1
ROUNDING = 1e-5  # of float32, as a share of a filter's size
MIN_CONTRAST = 1e-6  # filters that vary by less than this share of their size are blank


class Subject(ABC):
    """Some `units` that respond to patches of one `shape` (y, x)."""

    shape: tuple[int, ...]
    units: int

    @abstractmethod
    def see(self, images: np.ndarray, eye: int) -> np.ndarray:
        """What one eye makes of float32 images (..., y, x) in contrast, shaped (..., value)."""

    @abstractmethod
    def respond(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """Responses (..., unit) to what the eyes have seen. The two are broadcast against each other."""

    @abstractmethod
    def only(self, units: Sequence[int]) -> Self:
        """The subject with just these units."""

    def map(self, experiment: Callable[[T], U], stimuli: Iterable[T]) -> Iterator[U]:
        """Run an experiment on each of some stimuli. A user's model may not bear threads, so one by one."""
        return map(experiment, stimuli)

    @cached_property
    def spontaneous(self) -> np.ndarray:
        """Each unit's response (unit,) to a blank screen."""
        blank = np.zeros(self.shape, np.float32)
        return self.respond(self.see(blank, LEFT), self.see(blank, RIGHT))

    def evoked(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        """How far the responses rise above the `spontaneous` ones."""
        return np.maximum(self.respond(left, right) - self.spontaneous, 0)


class AnyModel(Subject):
    """A model that is known only by its responses."""

    def __init__(self, model: CheckedModel, chosen: Sequence[int] | None = None) -> None:
        self.model = model
        self.chosen = np.arange(model.units) if chosen is None else np.asarray(chosen)
        self.shape, self.units = model.shape, len(self.chosen)

    def see(self, images: np.ndarray, eye: int) -> np.ndarray:
        return images.reshape(*images.shape[:-2], -1)

    def respond(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        patches = grey_levels(left[..., None], right[..., None])
        responses = self.model(patches.reshape(-1, 2, *self.shape))
        return responses[:, self.chosen].reshape(*patches.shape[:-3], self.units)

    def only(self, units: Sequence[int]) -> Self:
        return type(self)(self.model, self.chosen[units].tolist())


def factors_of(rows: np.ndarray, learned_from: np.ndarray | None) -> list[np.ndarray]:
    """Matrices whose product is `rows.T`: two thin ones, if the rows (row, pixel) are mixtures of fewer."""
    if learned_from is None or len(learned_from) >= len(rows):
        return [rows.T]
    axes, _ = np.linalg.qr(learned_from.reshape(len(learned_from), -1).T.astype(np.float32))
    mixtures = rows @ axes
    left_over = np.linalg.norm(rows - mixtures @ axes.T, axis=1)
    is_exact = (left_over <= ROUNDING * np.linalg.norm(rows, axis=1)).all()
    return [axes, mixtures.T] if is_exact else [rows.T]


class LinearCells(Subject):
    """Energy cells with known filters (cell, subunit, eye, y, x), and the basis of their gain, if any.

    `learned_from` (component, y, x) may give a few filters that all of theirs are mixtures of.
    """

    def __init__(
        self, filters: np.ndarray, basis: np.ndarray | None, learned_from: np.ndarray | None = None
    ) -> None:
        self.filters, self.basis = filters, basis
        self.units, self.subunits = filters.shape[:2]
        self.shape = filters.shape[-2:]
        centred = without_mean(filters.astype(float))
        peaks = abs(centred).max((1, 2, 3, 4))
        is_blank = peaks <= MIN_CONTRAST * abs(filters).max((1, 2, 3, 4))
        # Each cell's size is kept apart from its weights, whose squares float32 could not always hold.
        self.sizes = np.where(is_blank, 0, MID_GREY * peaks)
        weights = centred / np.where(is_blank, 1, peaks)[:, None, None, None, None]
        by_eye = weights.swapaxes(0, 2).reshape(2, self.subunits * self.units, -1)
        components = [] if basis is None else [MID_GREY * basis.reshape(len(basis), -1)]
        rows = [np.concatenate([eye, *components], dtype=np.float32) for eye in by_eye]
        self.factors = [factors_of(eye, learned_from) for eye in rows]

    def see(self, images: np.ndarray, eye: int) -> np.ndarray:
        """The subunits' drives, and then the components that the gain measures."""
        seen = images.reshape(-1, math.prod(self.shape))
        for factor in self.factors[eye]:
            seen = seen @ factor
        return seen.reshape(*images.shape[:-2], seen.shape[1])

    def map(self, experiment: Callable[[T], U], stimuli: Iterable[T]) -> Iterator[U]:
        return map_ahead(experiment, stimuli)

    def respond(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        count = self.subunits * self.units
        drives = left[..., :count] + right[..., :count]
        responses = activity(drives.reshape(*drives.shape[:-1], self.subunits, self.units), -2, floor=0)
        if self.basis is not None:
            left, right = left[..., count:], right[..., count:]
            mean_energy = (np.vecdot(left, left) + np.vecdot(right, right)) / (2 * len(self.basis))
            responses /= gain_divisor(mean_energy)[..., None]
        return responses * self.sizes

    def only(self, units: Sequence[int]) -> Self:
        return type(self)(self.filters[units], self.basis)


class OnCells(Subject):
    """Units that see only the responses of some cells, which may take the shortcut."""

    def __init__(
        self, cells: Subject, layer: Callable[[np.ndarray], np.ndarray], chosen: Sequence[int]
    ) -> None:
        self.cells, self.layer, self.chosen = cells, layer, np.asarray(chosen)
        self.shape, self.units = cells.shape, len(self.chosen)

    def see(self, images: np.ndarray, eye: int) -> np.ndarray:
        return self.cells.see(images, eye)

    def map(self, experiment: Callable[[T], U], stimuli: Iterable[T]) -> Iterator[U]:
        return self.cells.map(experiment, stimuli)

    def respond(self, left: np.ndarray, right: np.ndarray) -> np.ndarray:
        return self.layer(self.cells.respond(left, right))[..., self.chosen]

    def only(self, units: Sequence[int]) -> Self:
        return type(self)(self.cells, self.layer, self.chosen[units].tolist())
