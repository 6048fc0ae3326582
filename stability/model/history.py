"""How a population was trained."""

from dataclasses import dataclass
from typing import Literal, Self

from capture import PatchOrigin, Recording
from capture.support import Record, as_record, from_record

from ..settings import TrainSettings, UnitSettings

Scores = dict[str, float]


@dataclass(frozen=True, kw_only=True)
class TrainingRun:
    """All that it takes to train the same cells again, and how the training went.

    Attributes
    ----------
    settings, seed
        The arguments of `train`, with nothing left unset.
    objective, own_objective
        `stability`, `isa` or `sfa`; or `custom`, and then the name of the user's own.
    start
        A digest of the cells that training continued from, or None if it began at random.
    patches
        How each patch set was made.
    versions, device, precision
        Of the libraries, and where and in what type the matrix products ran.
    components
        The whitened components an eye, over all scales. Patches of low rank give fewer than are asked.
    steps, converged
        How many steps were taken, and whether the loss had stopped falling.
    training, held_out
        The number of `samples` and each of the objective's terms, on the samples that were trained on
        and on held-out blocks of time or photographs. `held_out` is None where there were none to spare.
    curves
        Each term at every step, on that step's share of the samples.
    """

    settings: TrainSettings
    seed: int
    objective: Literal["stability", "isa", "sfa", "custom"]
    own_objective: str | None = None
    start: str | None = None
    patches: tuple[PatchOrigin, ...]
    versions: dict[str, str]
    device: str
    precision: str
    components: int
    steps: int
    converged: bool
    training: Scores
    held_out: Scores | None
    curves: dict[str, list[float]]

    @property
    def recordings(self) -> tuple[Recording, ...]:
        """The recordings of all the patch sets."""
        return tuple(recording for patches in self.patches for recording in patches.recordings)

    @property
    def synthetic(self) -> bool:
        """Whether any of the footage was rendered."""
        return any(patches.synthetic for patches in self.patches)

    @property
    def simulated_share(self) -> float:
        """The share of all the samples whose motion is a simulated drift."""
        simulated = sum(patches.simulated_share * patches.settings.samples for patches in self.patches)
        return round(simulated / max(sum(patches.settings.samples for patches in self.patches), 1), 3)

    def record(self) -> Record:
        """The provenance that is stored with the cells."""
        record = as_record(self)
        record["settings"]["objective"] = record.pop("objective")
        record["patches"] = [patches.record() for patches in self.patches]
        return record | {"synthetic": self.synthetic, "simulated_share": self.simulated_share}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """The inverse of `record`."""
        settings = {"scales": 1, "noise": 0.0} | record["settings"]  # which versions 1 and 2 had no word for
        objective = settings["objective"]
        if objective == "custom":
            del settings["objective"]
        return from_record(
            cls,
            record,
            settings=from_record(TrainSettings, settings),
            objective=objective,
            patches=tuple(map(PatchOrigin.from_record, record["patches"])),
        )


@dataclass(frozen=True, kw_only=True)
class UnitRun:
    """How a second layer was trained. The fields are as in `TrainingRun`."""

    settings: UnitSettings
    seed: int
    patches: PatchOrigin
    versions: dict[str, str]
    steps: int
    converged: bool
    training: Scores
    held_out: Scores | None

    def record(self) -> Record:
        """The provenance that is stored with the units."""
        return as_record(self) | {"patches": self.patches.record(), "synthetic": self.patches.synthetic}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        """The inverse of `record`."""
        settings = from_record(UnitSettings, record["settings"])
        return from_record(cls, record, settings=settings, patches=PatchOrigin.from_record(record["patches"]))
