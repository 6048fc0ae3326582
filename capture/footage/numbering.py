"""The order and the times of images, from the numbers in their names."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from ..support.messages import InputError
from .track import ASSUMED_RATE_HZ

PATTERNS: dict[type, str] = {int: r"\d+", float: r"\d+(?:\.\d+)?"}
TICKS_PER_S = (1e9, 1e6, 1e3)
EARLIEST_UNIX_S, LATEST_UNIX_S = 1e9, 1e10  # the years 2001 and 2286


def numbers_in(path: Path, kind: type) -> list[float]:
    """The numbers in a file's name, read as `int` or as `float`."""
    found = re.findall(PATTERNS[kind], path.stem)
    if not found:
        raise InputError(f"{path} has no frame number. Number it or move it away.")
    return [kind(number) for number in found]


def named_alike(paths: Sequence[Path]) -> list[Path]:
    """The files whose names differ only in their numbers, one for each, if most are such; otherwise all."""
    groups: dict[str, dict[tuple[str, ...], Path]] = defaultdict(dict)
    for path in paths:
        pattern = re.sub(PATTERNS[float], "0", path.stem.lower())
        numbers = tuple(number.lstrip("0") for number in re.findall(PATTERNS[float], path.stem))
        groups[pattern].setdefault(numbers, path)
    largest = list(max(groups.values(), key=len).values())
    return largest if 2 * len(largest) > len(paths) else list(paths)


def check_for_strays(paths: Sequence[Path]) -> None:
    """Refuse a file among numbered frames that is named unlike them, or has the number of another."""
    series = named_alike(paths)
    strays = sorted(set(paths) - set(series))
    if strays:
        raise InputError(
            f"{strays[0]} does not fit the numbering of the frames beside it, such as {series[0].name}. "
            "Move it away, or add --stills if these are unrelated photographs."
        )


def varying_columns(paths: Sequence[Path], kind: type) -> list[tuple[float, ...]]:
    """The numbers at each place in the names, counted from the end, where they are not all the same."""
    rows = [numbers_in(path, kind)[::-1] for path in paths]
    return [column for column in zip(*rows) if len(set(column)) > 1]


def all_differ(numbers: Sequence[float]) -> bool:
    return len(set(numbers)) == len(numbers)


def frame_numbers(paths: Sequence[Path]) -> np.ndarray:
    """The number that tells each file from the others, such as 12 in `cam1_0012.png`."""
    if len(paths) == 1:
        return np.array(numbers_in(paths[0], int)[-1:])
    counters = varying_columns(paths, int)
    if len(counters) == 1 and all_differ(counters[0]):
        return np.array(counters[0])
    candidates = [column for column in varying_columns(paths, float) if all_differ(column)]
    if not candidates:
        raise InputError(f"The images in {paths[0].parent} do not each have a frame number of their own.")
    # Of a counter and a time stamp, the counter is what the two eyes share.
    return np.array(min(candidates, key=lambda column: max(column) - min(column)))


def numbered_times_s(numbers: np.ndarray) -> tuple[np.ndarray, bool]:
    """The times of frames with these ascending numbers, and whether they are real or only assumed."""
    if numbers.dtype.kind == "f":
        return numbers, True
    is_counter = len(numbers) == 1 or np.median(np.diff(numbers)) <= 1
    if not is_counter:
        for ticks_per_s in TICKS_PER_S:
            if EARLIEST_UNIX_S < numbers[0] / ticks_per_s < LATEST_UNIX_S:
                return numbers / ticks_per_s, True
    return numbers / ASSUMED_RATE_HZ, False
