"""Check the arguments of `train`, and fill in what they leave open."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from typing import NamedTuple, Self

from capture import InputError, PatchSet
from capture.support import AnyPath, checked_settings, digest

from ..model.population import Population
from ..model.preprocessing import Preprocessing
from ..objectives.base import FromFunction, Loss, Objective
from ..objectives.formula import Stability
from ..objectives.isa import Sparseness
from ..objectives.sfa import Slowness
from ..settings import TrainSettings

MIN_SAMPLES = 100
Patches = PatchSet | AnyPath | Sequence[PatchSet | AnyPath]


def as_patch_sets(patches: Patches) -> list[PatchSet]:
    """One or more patch sets or their folders, as patch sets that can be trained on together."""
    given = patches if isinstance(patches, Sequence) and not isinstance(patches, str) else [patches]
    for each in given:
        if not isinstance(each, PatchSet | str | PathLike):
            raise InputError(
                f"Training takes patch sets or their folders, not {type(each).__name__}. "
                "Make one with `capture.extract` or `capture.PatchSet.from_arrays`."
            )
    patch_sets = [each if isinstance(each, PatchSet) else PatchSet.load(each) for each in given]
    if (count := sum(map(len, patch_sets))) < MIN_SAMPLES:
        raise InputError(f"Training needs at least {MIN_SAMPLES} samples, not {count}. Extract more.")
    if len(sizes := {patches.size_px for patches in patch_sets}) > 1:
        raise InputError(
            f"The patch sets have different sizes, {sorted(sizes)} px. Extract them at one --size."
        )
    return patch_sets


def resolve(patch_sets: Sequence[PatchSet], given: TrainSettings | None) -> TrainSettings:
    """The settings with nothing left unset, by the recipe that the patches were cut with."""
    settings = checked_settings(given, TrainSettings)
    recipes = {patches.origin.settings.recipe for patches in patch_sets}
    if len(recipes) > 1 and settings.recipe is None:
        raise InputError("The patch sets were cut with different recipes. Choose one with --recipe.")
    return settings.resolved(recipes.pop())


def own_objective(objective: Objective | None, loss: Loss | None) -> Objective | None:
    """The objective that the caller has brought, in either form, if any."""
    if objective is not None and loss is not None:
        raise InputError("Give either an objective or a loss, not both.")
    if objective is not None and not isinstance(objective, Objective):
        raise InputError(
            f"objective must be an instance of a subclass of `stability.Objective`, not {objective!r}. "
            "Give a function as `loss`, and a name in the settings."
        )
    if loss is not None and not callable(loss):
        raise InputError(f"loss must be a function of the activities at two times, not {loss!r}.")
    return objective if loss is None else FromFunction(loss)


def named_objective(settings: TrainSettings) -> Objective:
    """The objective that resolved settings name."""
    if settings.objective == "isa":
        return Sparseness()
    if settings.objective == "sfa":
        return Slowness()
    return Stability(settings.decorrelation or 0)


class Start(NamedTuple):
    """Cells to continue from."""

    cells: Population

    @classmethod
    def checked(cls, given: Population | AnyPath, size_px: int) -> Self:
        if not isinstance(given, Population | str | PathLike):
            raise InputError(f"start must be a Population or a cells.npz, not {type(given).__name__}.")
        cells = (
            Population.from_cell_file(given.as_cell_file())
            if isinstance(given, Population)
            else Population.load(given)
        )
        height, width = cells.filters.shape[-2:]
        if (height, width) != (size_px, size_px):
            raise InputError(
                f"The cells to start from are {width}x{height} px, and the patches {size_px}x{size_px}."
            )
        if not cells.filters.flatten(1).any(1).all():
            raise InputError("Some of the cells to start from are all zeros. Remove those cells.")
        return cls(cells)

    @property
    def preprocessing(self) -> Preprocessing | None:
        """The cells' own, which training keeps. Filters from other tools have none."""
        return self.cells.preprocessing if len(self.cells.preprocessing.basis) else None

    @property
    def digest(self) -> str:
        return digest(tensor.numpy().tobytes() for tensor in self.cells.state_dict().values())

    def settings_for(self, settings: TrainSettings) -> TrainSettings:
        """The settings, with those that the cells have already decided put right."""
        cells, subunits = self.cells.filters.shape[:2]
        settings = replace(settings, cells=cells, subunits=subunits)
        if self.preprocessing is None:
            return settings
        scales = (self.cells.run.settings.scales or 1) if self.cells.run else 1
        settings = replace(
            settings,
            scales=scales,
            components=len(self.preprocessing.basis) // scales,
            contrast_gain=bool(self.preprocessing.contrast_gain),
        )
        if earlier := self.cells.run:
            return replace(settings, window=earlier.settings.window, dropped=earlier.settings.dropped)
        return settings
