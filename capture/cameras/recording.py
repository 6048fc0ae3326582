"""Write a live rig to a file that is readable at every moment."""

from collections.abc import Callable
from pathlib import Path

from ..footage.writer import StereoWriter
from ..storage import AnyPath, check_file
from .live import LivePair, LiveRig, Tally


def record(
    rig: LiveRig,
    path: AnyPath,
    *,
    force: bool = False,
    watch: Callable[[LivePair, Tally], None] | None = None,
) -> Tally:
    """Record losslessly until the rig stops. If a camera or the disk fails, the tally's `fault` says so.

    `watch` is called after each pair is written.
    """
    path = Path(path)
    check_file(path, [".mkv"], force)
    path.parent.mkdir(parents=True, exist_ok=True)
    granted = rig.granted
    shape, rate_hz = (granted[0]["height"], granted[0]["width"], 3), min(each["rate_hz"] for each in granted)
    written = 0
    try:
        with StereoWriter(path, shape, rate_hz) as writer:
            for pair in rig:
                if any(image.shape != shape for image in pair.images):
                    rig.tally.fault = "A camera changed its frame size."
                    break
                writer.write(*pair)
                written += 1
                if watch:
                    watch(pair, rig.tally)
    except OSError as error:
        rig.tally.fault = f"Writing {path} failed: {error.strerror}."
    rig.tally.pairs = written
    return rig.tally
