"""Record two MJPEG servers on loopback, 752x583 in colour at 25 Hz, and check every stored frame.

Usage: python benchmarks/recording.py [SECONDS]
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from processes import cyclopean

import capture

sys.path.append(str(Path(__file__).parents[1] / "tests"))
import clips
import mjpeg

eyes = clips.film(colour=True, width_px=752, height_px=583, frames=10)
for duration_s in (10, float(sys.argv[1]) if sys.argv[1:] else 60):
    with TemporaryDirectory() as folder:
        with mjpeg.cameras(eyes) as (left, right, _):
            cost = cyclopean(
                "record", "--left", left, "--right", right, "--duration", duration_s, "-o", f"{folder}/a.mkv"
            )
        stored = clips.numbers(capture.open_footage(f"{folder}/a.mkv"))
        size_gb = Path(folder, "a.mkv").stat().st_size / 1e9
    dropped, mispaired = stored[-1][0] - stored[0][0] + 1 - len(stored), sum(a != b for a, b in stored)
    print(f"{cost}  {len(stored)} pairs, {dropped} dropped, {mispaired} mispaired, {size_gb:.2f} GB on disk")
