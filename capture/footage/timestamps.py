"""Lists of frame times that lie beside a folder of images."""

import re
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.paths import read_text
from .image_tracks import ImageTrack
from .numbering import EARLIEST_UNIX_S, LATEST_UNIX_S

NAMES = ("timestamps.txt", "times.txt")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
PADDING = ' \t\N{NO-BREAK SPACE}"\x1a'  # blanks, a spreadsheet's quotes, and the end mark that `copy` adds
UNITS = {"seconds": 1, "milliseconds": 1e3, "microseconds": 1e6, "nanoseconds": 1e9}  # in a second
LONGEST_PERIOD_S = 2  # of a movie, so that each unit serves for rates of 0.5 to 500 Hz
LONGEST_UNIX_PERIOD_S = 3600  # with longer steps, the numbers only happen to look like Unix times
QUOTED_CHARACTERS = 40


class Times(NamedTuple):
    """Times from a list, with a warning if their unit had to be guessed."""

    times_s: np.ndarray
    warnings: tuple[str, ...]


def parse_time(text: str) -> float:
    """Unix seconds from a date as in KITTI raw, or a number in any unit as in KITTI odometry."""
    if DATE.match(text):
        time = datetime.fromisoformat(" ".join(text.split()))
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    return float(text.replace(",", "."))


def in_seconds(times: np.ndarray, path: Path) -> Times:
    """Times in the unit that makes them Unix times, or else in the longest that makes them a movie's."""
    step = np.median(np.diff(times)) if len(times) > 1 else 0
    for per_s in UNITS.values():
        is_unix = ((times > EARLIEST_UNIX_S * per_s) & (times < LATEST_UNIX_S * per_s)).all()
        if is_unix and step <= LONGEST_UNIX_PERIOD_S * per_s:
            return Times(times / per_s, ())
    unit = next((unit for unit, per_s in UNITS.items() if step <= LONGEST_PERIOD_S * per_s), "seconds")
    if unit == "seconds":
        return Times(times, ())
    warning = f"The times in {path.name} are read as {unit}, which gives {UNITS[unit] / step:.4g} Hz."
    return Times(times / UNITS[unit], (warning,))


def read_times(path: Path) -> Times:
    """The time on each line of a file. Empty lines and `#` comments are passed over."""
    times = []
    has_dates = False
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.partition("#")[0].strip(PADDING)
        if not text:
            continue
        has_dates = has_dates or bool(DATE.match(text))
        try:
            times.append(parse_time(text))
        except ValueError:
            raise InputError(
                f"Line {number} of {path} is not a time: {text[:QUOTED_CHARACTERS]!r}. Mend or remove it."
            ) from None
    return Times(np.array(times), ()) if has_dates else in_seconds(np.array(times), path)


def find_list(folder: Path) -> Path | None:
    """The list of times in a folder or in the one above."""
    for place in (folder, folder.absolute().parent):
        for path in visible(place):
            if path.name.lower() in NAMES:
                return path
    return None


def lines_of_frames(numbers: np.ndarray, line_count: int, path: Path) -> np.ndarray:
    """Each frame's line, from 0, in a list that also has lines for frames that are absent."""
    counts_from_one = numbers[0] > 0 and numbers[-1] == line_count
    lines = numbers - 1 if counts_from_one else numbers
    if lines[-1] >= line_count:
        raise InputError(
            f"{path} lists {line_count} times, but the frames run to number {numbers[-1]}. "
            "Complete the list or move it away."
        )
    return lines


def listed_times(track: ImageTrack) -> Times | None:
    """The images' times, from a list in their folder or the one above. Names that are times need none."""
    path = find_list(track.paths[0].parent)
    if path is None or track.timed:
        return None
    times_s, warnings = read_times(path)
    if len(times_s) != len(track):
        times_s = times_s[lines_of_frames(track.numbers, len(times_s), path)]
    if not (np.diff(times_s) > 0).all():
        raise InputError(f"The times in {path} do not rise from line to line. Mend the list or move it away.")
    return Times(times_s, warnings)
