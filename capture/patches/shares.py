"""Divide the samples among several recordings, by their lengths."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..footage.source import StereoSource
from ..support.messages import InputError


class Share(NamedTuple):
    """One recording's part in a patch set."""

    number: int
    source: StereoSource
    samples: int


def divide_samples(sources: Sequence[StereoSource], samples: int) -> list[Share]:
    """Give each recording one sample, and the rest in proportion to its pairs."""
    spare = samples - len(sources)
    if spare < 0:
        raise InputError(f"{len(sources)} recordings need at least as many --samples.")
    # Rounding the running total, and not each share, makes the shares add up exactly.
    pairs_so_far = np.cumsum([len(source) for source in sources])
    spare_so_far = pairs_so_far * spare // pairs_so_far[-1]
    counts = 1 + np.diff(spare_so_far, prepend=0)
    return [Share(number, source, int(counts[number])) for number, source in enumerate(sources)]
