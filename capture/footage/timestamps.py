"""Lists of frame times that lie beside a folder of images."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.paths import read_text
from .image_tracks import ImageTrack

NAMES = ("timestamps.txt", "times.txt")
DATE = re.compile(r"\d{4}-\d\d-\d\d")
PADDING = ' \t\N{NO-BREAK SPACE}"\x1a'  # blanks, a spreadsheet's quotes, and the end mark that `copy` adds
NANOSECONDS_ABOVE = 1e15
QUOTED_CHARACTERS = 40


def parse_time_s(text: str) -> float:
    """Seconds from a date as in KITTI raw, or from a number as in KITTI odometry."""
    if DATE.match(text):
        time = datetime.fromisoformat(" ".join(text.split()))
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    value = float(text.replace(",", "."))
    return value / 1e9 if value > NANOSECONDS_ABOVE else value


def read_times_s(path: Path) -> np.ndarray:
    """The time on each line of a file. Empty lines and `#` comments are passed over."""
    times_s = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        text = line.partition("#")[0].strip(PADDING)
        if not text:
            continue
        try:
            times_s.append(parse_time_s(text))
        except ValueError:
            raise InputError(
                f"Line {number} of {path} is not a time: {text[:QUOTED_CHARACTERS]!r}. Mend or remove it."
            ) from None
    return np.array(times_s)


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


def listed_times_s(track: ImageTrack) -> np.ndarray | None:
    """The images' times, from a list in their folder or the one above. Names that are times need none."""
    path = find_list(track.paths[0].parent)
    if path is None or track.timed:
        return None
    times_s = read_times_s(path)
    if len(times_s) != len(track):
        times_s = times_s[lines_of_frames(track.numbers, len(times_s), path)]
    if not (np.diff(times_s) > 0).all():
        raise InputError(f"The times in {path} do not rise from line to line. Mend the list or move it away.")
    return times_s
