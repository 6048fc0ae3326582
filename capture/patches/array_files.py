"""The arrays of a patch set, and how they are streamed to their files."""

import io
import math
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from .settings import PatchSettings

PIXELS, RECORDS, MANIFEST = FILES = ("pixels.npy", "records.npy", "manifest.json")
TIMES, EYES = 2, 2
RECORD = np.dtype(
    [
        ("recording", "<i4"),
        ("frame", "<i4"),
        ("time_s", "<f8"),
        ("x_px", "<i4"),
        ("y_px", "<i4"),
        ("vergence_px", "<i4"),
        ("disparity_px", "<i4"),
        ("confidence", "<f4"),
        ("motion_px", "<f4"),
        ("drift_x_px", "<i2"),
        ("drift_y_px", "<i2"),
    ]
)
VERSION_1_FIELDS = 9  # it had no drift
COPY_BATCH = 4096  # samples

Batch = tuple[np.ndarray, np.ndarray]  # pixels and their records


def drifts_of(records: np.ndarray) -> np.ndarray:
    """(sample, xy): how far each sample's patches drift. It is (0, 0) where the motion is the movie's own."""
    return np.stack([records["drift_x_px"], records["drift_y_px"]], axis=1)


def from_version_1(records: np.ndarray) -> np.ndarray:
    """Stored records, with the drift of zero that those of format version 1 do not state."""
    old_fields = list(RECORD.names or ())[:VERSION_1_FIELDS]
    if records.dtype.descr != RECORD.descr[:VERSION_1_FIELDS]:
        return records
    whole = np.zeros(records.shape, RECORD)
    whole[old_fields] = records
    return whole


def pixel_shape(settings: PatchSettings) -> tuple[int, ...]:
    """(sample, time, eye, y, x) of the patch set that these settings give."""
    return settings.samples, TIMES, EYES, settings.size_px, settings.size_px


def gather(batches: Iterable[Batch], shape: tuple[int, ...]) -> Batch:
    """Collect batches in memory."""
    pixels = np.empty(shape, np.uint8)
    records = np.empty(shape[0], RECORD)
    done = 0
    for batch_pixels, batch_records in batches:
        place = slice(done, done + len(batch_records))
        pixels[place] = batch_pixels
        records[place] = batch_records
        done = place.stop
    return pixels, records


def array_starts(shape: tuple[int, ...], done: int) -> dict[str, tuple[bytes, int]]:
    """For each array's file: its header, and the byte at which the sample after the first `done` starts."""
    starts = {}
    for name, dtype, dimensions in ((PIXELS, np.dtype(np.uint8), shape), (RECORDS, RECORD, shape[:1])):
        header = io.BytesIO()
        description = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False}
        np.lib.format.write_array_header_1_0(header, description | {"shape": dimensions})
        sample_bytes = dtype.itemsize * math.prod(dimensions[1:])
        starts[name] = header.getvalue(), header.tell() + done * sample_bytes
    return starts


def holds_samples(folder: Path, shape: tuple[int, ...], count: int) -> bool:
    """Whether the unfinished arrays in `folder` are long enough to hold their first `count` samples."""
    return all(
        (folder / name).exists() and (folder / name).stat().st_size >= end
        for name, (_, end) in array_starts(shape, count).items()
    )


def write_arrays(batches: Iterable[Batch], shape: tuple[int, ...], folder: Path, done: int = 0) -> None:
    """Stream batches to disk after the first `done` samples. Unlike a map, this reports a full disk."""
    with ExitStack() as stack:
        files = []
        for name, (header, start) in array_starts(shape, done).items():
            file = stack.enter_context((folder / name).open("r+b" if done else "wb"))
            file.write(header)
            file.seek(start)
            files.append(file)
        for batch in batches:
            for file, array in zip(files, batch):
                file.write(array.ravel().view(np.uint8).data)
                file.flush()  # a checkpoint may count these samples next


def read_arrays(folder: Path, shape: tuple[int, ...], count: int) -> Iterator[Batch]:
    """The first `count` samples that `write_arrays` wrote, without holding many at once."""
    for first in range(0, count, COPY_BATCH):
        size = min(COPY_BATCH, count - first)
        starts = {name: start for name, (_, start) in array_starts(shape, first).items()}
        pixels = np.fromfile(folder / PIXELS, np.dtype((np.uint8, shape[1:])), size, offset=starts[PIXELS])
        yield pixels, np.fromfile(folder / RECORDS, RECORD, size, offset=starts[RECORDS])
