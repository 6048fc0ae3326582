"""Recorded neurons' disparity tuning curves, and the macaque's that come with cyclopean."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import numpy as np

from capture import InputError

from ..fields.columns import Columns
from ..physiology.curve_shapes import SHAPE_COLUMNS, shape_columns

if TYPE_CHECKING:
    import pandas as pd

CURVES_FILE, SHAPES_FILE = (Path(__file__).parent / "macaque" / name for name in ("curves.csv", "shapes.csv"))
AREAS = ("V1", "V2")
MEASURES = ("tuning_r_squared", *SHAPE_COLUMNS)


class Curve(NamedTuple):
    """A mean response at each of some rising disparities, in any unit."""

    disparities: np.ndarray
    responses: np.ndarray


@dataclass(frozen=True, eq=False, repr=False)
class Neurons:
    """Some recorded neurons. Indexing, as in `neurons[::2]`, gives some of them.

    Attributes
    ----------
    name
        What figures call them.
    curves
        Each one's `disparities` and mean `responses`.
    table
        Each one's name, as `neuron`, and the `tuning_*` measures that cells have too.
    """

    name: str
    curves: tuple[Curve, ...]
    table: Columns

    @classmethod
    def from_curves(cls, name: str, curves: Mapping[str, Curve]) -> Self:
        """Fit and measure curves, which are given by each neuron's name."""
        each = [shape_columns(curve.disparities, curve.responses[None]) for curve in curves.values()]
        measures = {column: np.concatenate([found[column] for found in each]) for column in MEASURES}
        return cls(name, tuple(curves.values()), {"neuron": np.array(list(curves)), **measures})

    def __len__(self) -> int:
        return len(self.curves)

    def __repr__(self) -> str:
        return f"{len(self)} neurons of {self.name}"

    def __getitem__(self, chosen: int | slice | Sequence[int] | np.ndarray) -> Self:
        places = np.atleast_1d(np.arange(len(self))[chosen])
        table = {column: values[places] for column, values in self.table.items()}
        return type(self)(self.name, tuple(self.curves[place] for place in places), table)

    def curve_of(self, neuron: str) -> Curve:
        """The curve of the neuron with this name."""
        return dict(zip(self.table["neuron"], self.curves))[neuron]

    def to_frame(self) -> "pd.DataFrame":
        """The `table`, for pandas."""
        import pandas as pd  # not at the top: it is slow to load, and comparing does not need it

        return pd.DataFrame(self.table)


def rows_in(path: Path) -> list[list[str]]:
    """The rows of one of our own tables, without its header."""
    return list(csv.reader(path.read_text(encoding="utf-8").splitlines()))[1:]


def macaque_curves() -> dict[str, Curve]:
    """The curves of both areas, by each neuron's name."""
    points = defaultdict(list)
    for neuron, disparity_deg, spikes, _ in rows_in(CURVES_FILE):
        points[neuron].append((float(disparity_deg), float(spikes)))
    return {neuron: Curve(*np.transpose(each)) for neuron, each in points.items()}


@cache
def both_areas() -> Neurons:
    names, *measures = zip(*rows_in(SHAPES_FILE))
    table = {
        column: np.array([text or "nan" for text in texts], float)
        for column, texts in zip(MEASURES, measures)
    }
    return Neurons("macaque", tuple(macaque_curves().values()), {"neuron": np.array(names), **table})


def macaque_neurons(area: str = "V1") -> Neurons:
    """Disparity-tuned macaque neurons from Bruce Cumming's laboratory, published by Manning and others.

    Parameters
    ----------
    area
        "V1" or "V2".

    Returns
    -------
    Neurons
        Disparities are in degrees, with near positive, and responses are mean spike counts.

    Examples
    --------
    >>> macaque_neurons("V2")
    552 neurons of macaque V2
    """
    if area not in AREAS:
        raise InputError(
            f"The area must be {' or '.join(AREAS)}, not {area!r}. For a file, use read_neurons."
        )
    chosen = both_areas()[np.char.startswith(both_areas().table["neuron"], area)]
    return Neurons(f"macaque {area}", chosen.curves, chosen.table)
