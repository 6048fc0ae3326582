"""A patch set: samples, where each came from, and their stored form."""

import io
import json
import math
from collections.abc import Iterable
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import numpy as np

from .support.messages import InputError
from .support.paths import AnyPath, as_path
from .support.provenance import digest, files_revision, parse_provenance

FORMAT, FORMAT_VERSION = "cyclopean patches", 1
PIXELS, RECORDS, MANIFEST = FILES = ("pixels.npy", "records.npy", "manifest.json")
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
    ]
)

Batch = tuple[np.ndarray, np.ndarray]  # pixels and their records


@dataclass(eq=False, repr=False)
class PatchSet:
    """Samples of both eyes at two times.

    `pixels` is uint8 (sample, time, eye, y, x). `records` has a row for each sample, and
    `provenance` holds the settings and what was found in each recording.
    """

    pixels: np.ndarray
    records: np.ndarray
    provenance: dict[str, Any]
    _file: Path | None = field(default=None, init=False)

    def __len__(self) -> int:
        return len(self.pixels)

    def __repr__(self) -> str:
        names = ", ".join(recording["name"] for recording in self.provenance["recordings"])
        return f"{len(self):,} samples of {self.size_px}x{self.size_px} from {names}"

    @property
    def size_px(self) -> int:
        return self.pixels.shape[-1]

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open a stored patch set. Its pixels are mapped, not read."""
        folder = as_path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a patch set: it has no {MANIFEST}. Make one with `extract`.")
        try:
            provenance = parse_provenance((folder / MANIFEST).read_bytes(), FORMAT, FORMAT_VERSION, folder)
            pixels, records = (np.load(folder / name, mmap_mode="r") for name in (PIXELS, RECORDS))
            shape = pixel_shape(provenance)
        except InputError:
            raise
        except (OSError, ValueError, EOFError, KeyError) as error:
            raise InputError(f"The patch set {folder} is damaged ({error}). Extract it again.") from error
        if (pixels.shape, pixels.dtype, records.shape, records.dtype) != (shape, np.uint8, shape[:1], RECORD):
            raise InputError(f"The arrays in {folder} do not fit its manifest. Extract it again.")
        patches = cls(pixels, records, provenance)
        patches._file = (folder / PIXELS).absolute()
        return patches

    def revision(self) -> str:
        """A digest that changes whenever the samples may have, by which saved work is matched to them."""
        if self._file is None or not isinstance(self.pixels, np.memmap):
            return digest(sample.tobytes() for sample in (*self.pixels, self.records))
        return files_revision([self._file, self._file.with_name(RECORDS)])

    def take(self, samples: np.ndarray) -> np.ndarray:
        """Some samples' pixels. Stored ones are read past the map, whose pages would stay resident."""
        if self._file is None or not isinstance(self.pixels, np.memmap):
            return self.pixels[samples]
        pixels = np.empty((len(samples), *self.pixels.shape[1:]), np.uint8)
        with self._file.open("rb", buffering=0) as file:
            for offset, sample in zip(
                (self.pixels.offset + samples * self.pixels.strides[0]).tolist(), pixels
            ):
                file.seek(offset)
                file.readinto(sample)
        return pixels


def pixel_shape(provenance: dict[str, Any]) -> tuple[int, ...]:
    settings = provenance["settings"]
    return settings["samples"], 2, 2, settings["size_px"], settings["size_px"]


def gather(batches: Iterable[Batch], shape: tuple[int, ...]) -> Batch:
    """Collect batches in memory."""
    pixels, records, done = np.empty(shape, np.uint8), np.empty(shape[0], RECORD), 0
    for batch in batches:
        place = np.s_[done : done + len(batch[0])]
        pixels[place], records[place] = batch
        done = place.stop
    return pixels, records


def array_starts(shape: tuple[int, ...], done: int) -> dict[str, tuple[bytes, int]]:
    """For each array's file: its header, and the byte at which the sample after the first `done` starts."""
    starts = {}
    for name, dtype, dimensions in ((PIXELS, np.dtype(np.uint8), shape), (RECORDS, RECORD, shape[:1])):
        header = io.BytesIO()
        description = {"descr": np.lib.format.dtype_to_descr(dtype), "fortran_order": False}
        np.lib.format.write_array_header_1_0(header, description | {"shape": dimensions})
        starts[name] = header.getvalue(), header.tell() + done * dtype.itemsize * math.prod(dimensions[1:])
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


def write_manifest(provenance: dict[str, Any], folder: Path) -> None:
    (folder / MANIFEST).write_text(json.dumps(provenance, indent=1))
