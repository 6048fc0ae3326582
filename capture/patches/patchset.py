"""A patch set: samples, and where each came from."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from ..support.arrays import as_numbers
from ..support.messages import InputError
from ..support.paths import AnyPath, as_path
from ..support.provenance import digest, files_revision, parse_provenance
from ..support.records import Record
from ..survey.recording import Recording
from ..survey.settings import Recipe
from .array_files import EYES, MANIFEST, PIXELS, RECORD, RECORDS, TIMES, from_version_1, pixel_shape
from .origin import FORMAT, FORMAT_VERSION, PatchOrigin
from .settings import PatchSettings

WHITE = 255


@dataclass(eq=False, repr=False)
class PatchSet:
    """Samples of both eyes at two times.

    Attributes
    ----------
    pixels
        Grey levels as uint8, shaped (sample, time, eye, y, x). The left eye comes first.
    records
        A row for each sample, which says where it was cut, how it drifts, and how well its eyes match.
    origin
        The settings, and what each recording was found to be.
    """

    pixels: np.ndarray
    records: np.ndarray
    origin: PatchOrigin
    _file: Path | None = field(default=None, init=False)

    def __len__(self) -> int:
        return len(self.pixels)

    def __repr__(self) -> str:
        names = ", ".join(recording.name for recording in self.recordings)
        return f"{len(self):,} samples of {self.size_px}x{self.size_px} from {names}"

    @property
    def size_px(self) -> int:
        """The side of a patch."""
        return self.pixels.shape[-1]

    @property
    def recordings(self) -> tuple[Recording, ...]:
        """The recordings, in the order of `records["recording"]`."""
        return self.origin.recordings

    @property
    def provenance(self) -> Record:
        """`origin`, as the manifest holds it."""
        return self.origin.record()

    @classmethod
    def from_arrays(
        cls,
        pixels: ArrayLike,
        frames: ArrayLike | None = None,
        *,
        lag: int = 1,
        recipe: Recipe = "default",
        name: str = "arrays",
    ) -> Self:
        """A patch set from patches that you have cut yourself.

        Parameters
        ----------
        pixels
            Grey levels from 0 to 255, shaped (sample, time, eye, y, x): two times, the left eye first,
            and square patches. They are rounded to whole levels.
        frames
            For each sample, the number of the frame of its first time. Training holds out whole blocks
            of frames. If unset, the samples are taken to be in order of time.
        lag
            The frames between a sample's two times.
        recipe
            The recipe that `train` uses unless it is given another.
        name
            What reports call these patches.

        Examples
        --------
        >>> PatchSet.from_arrays(np.zeros((500, 2, 2, 16, 16), np.uint8))
        500 samples of 16x16 from arrays
        """
        pixels = checked_pixels(pixels)
        records = np.zeros(len(pixels), RECORD)
        records["frame"] = np.arange(len(pixels)) if frames is None else checked_frames(frames, len(pixels))
        records["time_s"] = records["confidence"] = records["motion_px"] = np.nan
        settings = PatchSettings(
            recipe=recipe,
            eye_movements="none",
            condition="random",
            samples=len(pixels),
            size_px=pixels.shape[-1],
            lag=lag,
        )
        fingerprint = digest(sample.tobytes() for sample in pixels)
        recording = Recording(name=str(name), fingerprint=fingerprint, lag=settings.lag or 1)
        return cls(pixels, records, PatchOrigin(settings=settings, recordings=(recording,)))

    @classmethod
    def load(cls, folder: AnyPath) -> Self:
        """Open the patch set that `extract` wrote in `folder`. Its pixels are mapped, not read."""
        folder = as_path(folder)
        if not (folder / MANIFEST).is_file():
            raise InputError(f"{folder} is not a patch set: it has no {MANIFEST}. Make one with `extract`.")
        try:
            manifest = parse_provenance((folder / MANIFEST).read_bytes(), FORMAT, FORMAT_VERSION, folder)
            origin = PatchOrigin.from_record(manifest)
            pixels = np.load(folder / PIXELS, mmap_mode="r")
            records = from_version_1(np.load(folder / RECORDS, mmap_mode="r"))
        except InputError:
            raise
        except (OSError, ValueError, EOFError, KeyError, TypeError) as error:
            raise InputError(f"The patch set {folder} is damaged ({error}). Extract it again.") from error
        shape = pixel_shape(origin.settings)
        if (pixels.shape, pixels.dtype, records.shape, records.dtype) != (shape, np.uint8, shape[:1], RECORD):
            raise InputError(f"The arrays in {folder} do not fit its manifest. Extract it again.")
        patches = cls(pixels, records, origin)
        patches._file = (folder / PIXELS).absolute()
        return patches

    def revision(self) -> str:
        """A digest that changes whenever the samples may have, by which saved work is matched to them."""
        if self._file is None or not isinstance(self.pixels, np.memmap):
            return digest(sample.tobytes() for sample in (*self.pixels, self.records))
        return files_revision([self._file, self._file.with_name(RECORDS)])

    def take(self, samples: np.ndarray) -> np.ndarray:
        """The pixels (sample, time, eye, y, x) of the samples with these numbers.

        Stored ones are read past the map, whose pages would stay in memory.
        """
        if self._file is None or not isinstance(self.pixels, np.memmap):
            return self.pixels[samples]
        pixels = np.empty((len(samples), *self.pixels.shape[1:]), np.uint8)
        offsets = self.pixels.offset + samples * self.pixels.strides[0]
        with self._file.open("rb", buffering=0) as file:
            for offset, sample in zip(offsets.tolist(), pixels):
                file.seek(offset)
                file.readinto(sample)
        return pixels


def checked_pixels(given: ArrayLike) -> np.ndarray:
    """A user's patches as uint8, or an error that says what is wrong with them."""
    pixels = as_numbers(given, "The patches")
    is_shaped = pixels.ndim == 5 and pixels.shape[1:3] == (TIMES, EYES) and pixels.shape[3] == pixels.shape[4]
    if not is_shaped or not pixels.size:
        raise InputError(
            "The patches must be square, and shaped (sample, time, eye, y, x) with 2 times and 2 eyes; "
            f"they are shaped {pixels.shape}."
        )
    if pixels.dtype == np.uint8:
        return pixels
    darkest, brightest = pixels.min(), pixels.max()
    if not (darkest >= 0 and 1 < brightest <= WHITE):
        raise InputError(
            f"The patches must be grey levels from 0 to {WHITE}, and they run from {darkest:.3g} to "
            f"{brightest:.3g}. Rescale them."
        )
    return np.rint(pixels).astype(np.uint8)


def checked_frames(given: ArrayLike, samples: int) -> np.ndarray:
    """A user's frame numbers, or an error that says what is wrong with them."""
    frames = as_numbers(given, "frames")
    if frames.shape != (samples,) or frames.dtype.kind == "f" or frames.max() > np.iinfo(np.int32).max:
        raise InputError(
            f"frames must hold a whole number for each of the {samples} samples; "
            f"it is {frames.dtype}, shaped {frames.shape}."
        )
    return frames
