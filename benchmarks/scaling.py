"""Long footage against bare decoding, and many samples against few. It needs 6 GB of disk."""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import numpy as np
from processes import cyclopean, python

sys.path.append(str(Path(__file__).resolve().parents[1] / "tests"))
import clips

POSTER_PAIRS, CLIP = 27_556, 126
DECODE = """
import av, sys
from concurrent.futures import ThreadPoolExecutor
def decode(path):
    with av.open(path) as container:
        container.streams.video[0].thread_type = "AUTO"
        for frame in container.decode(video=0): pass
list(ThreadPoolExecutor(2).map(decode, sys.argv[1:]))
"""


def repeat(short: Path, long: Path) -> None:
    """Loop a clip without encoding it again."""
    with av.open(short) as source, av.open(long, "w") as target:
        stream = target.add_stream_from_template(source.streams[0])
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in source.demux() if p.size]
        span = source.streams[0].duration
        for index in range(POSTER_PAIRS):
            laps, place = divmod(index, len(packets))
            content, pts, dts, is_keyframe = packets[place]
            packet = av.Packet(content)
            packet.pts, packet.dts, packet.is_keyframe = pts + laps * span, dts + laps * span, is_keyframe
            packet.stream, packet.time_base = stream, source.streams[0].time_base
            target.mux(packet)


def usual_encoding(container: av.container.OutputContainer) -> None:
    container.streams[0].codec_context.options = {"crf": "23", "preset": "veryfast", "g": "250"}


with TemporaryDirectory() as name:
    folder = Path(name)
    there_and_back = clips.film(frames=CLIP, width_px=752, height_px=583, speed=1)[
        :, np.r_[:CLIP, CLIP - 2 : 0 : -1]
    ]
    # H.264 can hold an odd height only with full chroma.
    shorts = clips.write_pair(folder, there_and_back, pix_fmt="yuv444p", setup=usual_encoding)
    (folder / "long").mkdir()
    longs = [folder / "long" / short.name for short in shorts]
    for short, long in zip(shorts, longs):
        repeat(short, long)

    decoding = python("-c", DECODE, *longs)
    extracting = cyclopean("extract", folder / "long", "-o", folder / "poster")
    print(f"{'decode 27,556 pairs':<32}{decoding}")
    print(f"{'extract':<32}{extracting}   {extracting.seconds / decoding.seconds:.2f}x decoding")
    print(f"{'learn':<32}{cyclopean('learn', folder / 'long', '-o', folder / 'run')}")
    print(f"{'inspect':<32}{cyclopean('inspect', folder / 'long')}", flush=True)

    totals_s = []
    for label, cutting, training in [
        ("50,000 samples", [], []),
        ("500,000 samples", ["--samples", 500_000], []),
        ("400 cells of 64x64", ["--size", 64], ["--cells", 400]),
    ]:
        costs = (
            cyclopean("extract", folder, "-o", folder / "patches", "--force", *cutting),
            cyclopean("train", folder / "patches", "-o", folder / "cells.npz", "--force", *training),
        )
        totals_s.append(sum(cost.seconds for cost in costs))
        print(f"{label + ', extract':<32}{costs[0]}")
        print(f"{label + ', train':<32}{costs[1]}   {totals_s[-1] / totals_s[0]:.1f}x in all")
