"""Which inputs a model receives at each stage of its development."""

from dataclasses import dataclass

import numpy as np

from capture import InputError

BANDS = "CMF"


@dataclass(frozen=True)
class Schedule:
    """Stages of bands, as in `Schedule("C CM CMF")`: C is coarse, M medium and F fine.

    With `scrambled`, each location and phase has the bands in a random order of its own.
    """

    stages: str
    iterations: tuple[int, ...] = (10, 10, 15)
    scrambled: bool = False

    def __post_init__(self) -> None:
        if not self.bands or set("".join(self.bands)) - set(BANDS):
            raise InputError(
                f"A schedule's stages are words of C, M and F, such as 'C CM CMF', not {self.stages!r}."
            )
        if len(self.bands) != len(self.iterations) or min(self.iterations) < 1:
            raise InputError(
                f"{self.stages!r} has {len(self.bands)} stages, and needs a count of iterations for each."
            )

    @property
    def bands(self) -> list[str]:
        return self.stages.upper().replace("-", " ").split()

    def masks(self, shape: tuple[int, ...], rng: np.random.Generator) -> list[np.ndarray]:
        """For each stage, which cells (location, band, phase) are switched on."""
        return stage_masks(
            [[BANDS.index(band) for band in stage] for stage in self.bands], self.scrambled, shape, rng
        )


def stage_masks(
    stages: list[list[int]], scrambled: bool, shape: tuple[int, ...], rng: np.random.Generator
) -> list[np.ndarray]:
    bands = np.broadcast_to(np.arange(shape[1])[:, None], shape)
    bands = rng.permuted(bands, axis=1) if scrambled else bands
    return [np.isin(bands, stage) for stage in stages]


SCHEDULES = {
    "C2M": Schedule("C CM CMF"),
    "F2M": Schedule("F FM FMC"),
    "RD": Schedule("C CM CMF", scrambled=True),
    "ND": Schedule("CMF", (35,)),
    "C-CF-CMF": Schedule("C CF CMF"),
    "F-CF-CMF": Schedule("F CF CMF"),
}
