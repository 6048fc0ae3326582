"""Lists of frame times that lie beside a folder of images."""

import re
from datetime import UTC, datetime
from pathlib import Path

import numpy as np

from ..support.folders import visible
from ..support.messages import InputError
from ..support.paths import read_text
from .stills import ImageTrack

NAMES = ("timestamps.txt", "times.txt")


def parse_time_s(line: str) -> float:
    """Seconds from a date as in KITTI raw, or from a number as in KITTI odometry."""
    if re.match(r"\d{4}-\d\d-\d\d", line):
        time = datetime.fromisoformat(" ".join(line.split()))
        return time.replace(tzinfo=time.tzinfo or UTC).timestamp()
    value = float(line.replace(",", "."))
    return value / 1e9 if value > 1e15 else value


def read_times_s(path: Path) -> np.ndarray:
    times_s = []
    for number, line in enumerate(read_text(path).splitlines(), 1):
        if text := line.partition("#")[0].strip(' \t"\N{NO-BREAK SPACE}\x1a'):
            try:
                times_s.append(parse_time_s(text))
            except ValueError:
                raise InputError(
                    f"Line {number} of {path} is not a time: {text[:40]!r}. Mend or remove it."
                ) from None
    return np.array(times_s)


def listed_times_s(track: ImageTrack) -> np.ndarray | None:
    """The images' times, from a list in their folder or the one above. Names that are times need none."""
    folder = track.paths[0].parent
    places = (folder, folder.absolute().parent)
    path = next((path for place in places for path in visible(place) if path.name.lower() in NAMES), None)
    if path is None or track.timed:
        return None
    times_s = read_times_s(path)
    if len(times_s) != len(track):
        lines = track.numbers - (track.numbers[0] > 0 and track.numbers[-1] == len(times_s))  # counted from 1
        if lines[-1] >= len(times_s):
            raise InputError(
                f"{path} lists {len(times_s)} times, but the frames run to number {track.numbers[-1]}. "
                "Complete the list or move it away."
            )
        times_s = times_s[lines]
    if not (np.diff(times_s) > 0).all():
        raise InputError(f"The times in {path} do not rise from line to line. Mend the list or move it away.")
    return times_s
