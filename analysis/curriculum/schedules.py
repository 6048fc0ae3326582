"""Which inputs a model receives at each stage of its development."""

from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import NamedTuple, Self

import numpy as np

from capture import InputError

BANDS = "CMF"  # coarse, medium, fine
STAGE_ITERATIONS = (10, 10, 15)


class Curriculum(NamedTuple):
    """The bands that are on at each stage, numbered from the coarsest.

    If `scrambled`, each location and phase has the bands in a random order of its own.
    """

    stages: list[list[int]]
    scrambled: bool = False

    def masks(self, shape: tuple[int, ...], rng: np.random.Generator) -> list[np.ndarray]:
        """For each stage, which of the cells of this shape (location, band, phase) are switched on."""
        bands = np.broadcast_to(np.arange(shape[1])[:, None], shape)
        if self.scrambled:
            bands = rng.permuted(bands, axis=1)
        return [np.isin(bands, stage) for stage in self.stages]


def one_more_each_stage(order: list[int]) -> list[list[int]]:
    return [order[: stage + 1] for stage in range(len(order))]


def paper_curricula(bands: int) -> dict[str, Curriculum]:
    """The paper's four models, for any number of bands."""
    coarse_first = list(range(bands))
    return {
        "C2M": Curriculum(one_more_each_stage(coarse_first)),  # coarse to multiscale
        "F2M": Curriculum(one_more_each_stage(coarse_first[::-1])),  # fine to multiscale
        "RD": Curriculum(one_more_each_stage(coarse_first), scrambled=True),  # random development
        "ND": Curriculum([coarse_first]),  # no development
    }


@dataclass(frozen=True)
class Schedule:
    """A curriculum over the paper's three bands, and how long each stage lasts.

    Parameters
    ----------
    stages
        A word for each stage, of the bands that are on in it: C is coarse, M medium and F fine.
    iterations
        For each stage, the iterations of conjugate gradients.
    scrambled
        Give each location and phase the bands in a random order of its own.

    Examples
    --------
    >>> Schedule("M MF CMF").bands
    ['M', 'MF', 'CMF']
    """

    stages: str
    iterations: tuple[int, ...] = STAGE_ITERATIONS
    scrambled: bool = False

    def __post_init__(self) -> None:
        letters = set("".join(self.bands)) if isinstance(self.stages, str) else set()
        if not letters or not letters <= set(BANDS):
            raise InputError(
                f"A schedule's stages are words of C, M and F, such as 'C CM CMF', not {self.stages!r}."
            )
        if not are_counts(self.iterations) or len(self.iterations) != len(self.bands):
            raise InputError(
                f"{self.stages!r} has {len(self.bands)} stages, and needs a count of iterations for each."
            )

    @classmethod
    def of(cls, curriculum: Curriculum) -> Self:
        """A curriculum with the paper's iterations. One that has a single stage gets them all."""
        words = []
        for stage in curriculum.stages:
            words.append("".join(BANDS[band] for band in stage))
        iterations = (sum(STAGE_ITERATIONS),) if len(words) == 1 else STAGE_ITERATIONS
        return cls(" ".join(words), iterations, curriculum.scrambled)

    @property
    def bands(self) -> list[str]:
        """Each stage's word."""
        return self.stages.upper().replace("-", " ").split()

    def masks(self, shape: tuple[int, ...], rng: np.random.Generator) -> list[np.ndarray]:
        """For each stage, which of the cells of this shape (location, band, phase) are switched on."""
        stages = []
        for word in self.bands:
            stages.append([BANDS.index(letter) for letter in word])
        return Curriculum(stages, self.scrambled).masks(shape, rng)


def are_counts(given: object) -> bool:
    """Whether this is a sequence of whole numbers, each 1 or more."""
    if not isinstance(given, Sequence | np.ndarray):
        return False
    return all(isinstance(count, Integral) and int(count) >= 1 for count in given)


# The paper's order experiment adds the medium band last.
OUT_OF_ORDER = {"C-CF-CMF": Schedule("C CF CMF"), "F-CF-CMF": Schedule("F CF CMF")}

SCHEDULES = {name: Schedule.of(each) for name, each in paper_curricula(len(BANDS)).items()} | OUT_OF_ORDER
"""The paper's six models, by name."""
