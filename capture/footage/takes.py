"""A recording cannot be made again, so one that is in the way is set aside and never deleted."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from ..support.messages import InputError
from .containers import SYNTHETIC_TAG, open_video


def is_synthetic(path: Path) -> bool:
    """Whether a file is a movie of the synthetic world, which its own tag says how to make again."""
    with suppress(InputError), open_video(path) as container:
        return SYNTHETIC_TAG in container.metadata
    return False


def set_aside(path: Path) -> Path | None:
    """Rename `clip.mkv`, if it exists, to the first free one of `clip.earlier-1.mkv` and so on."""
    if not os.path.lexists(path):
        return None
    names = (path.with_stem(f"{path.stem}.earlier-{number}") for number in count(1))
    free = next(name for name in names if not os.path.lexists(name))
    return path.rename(free)
