"""Every setting of this package, each defined once with its default, bounds and help."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any, Literal, get_args, get_origin

from .support.messages import InputError

Recipe = Literal["default", "poster"]


def setting(default: Any, help: str, bounds: tuple[float, float] | None = None) -> Any:
    """A field of a `Settings` class. The command line builds its options from these."""
    return field(default=default, metadata={"help": help, "bounds": bounds})


def choices(annotation: Any) -> tuple[str, ...]:
    """The values that a `Literal` annotation, optional or not, allows."""
    if get_origin(annotation) is Literal:
        return get_args(annotation)
    return tuple(choice for member in get_args(annotation) for choice in choices(member))


@dataclass(frozen=True, kw_only=True)
class Settings:
    """Frozen values that check themselves."""

    def __post_init__(self) -> None:
        for entry in fields(self):
            value, bounds, allowed = getattr(self, entry.name), entry.metadata["bounds"], choices(entry.type)
            if value is None and entry.default is None:
                continue
            plain = [kind for kind in (bool, str) if kind in (entry.type, *get_args(entry.type))]
            if plain and not isinstance(value, plain[0]):
                raise InputError(
                    f"{entry.name} must be {'text' if plain[0] is str else 'true or false'}, not {value!r}."
                )
            if allowed and value not in allowed:
                raise InputError(f"{entry.name} must be one of {', '.join(allowed)}, not {value!r}.")
            if bounds:
                whole = int in (entry.type, *get_args(entry.type))
                low, high = bounds
                if not isinstance(value, Integral if whole else Real) or not low <= value <= high:
                    kind = "a whole number" if whole else "a number"
                    raise InputError(f"{entry.name} must be {kind} from {low:,} to {high:,}, not {value!r}.")
                # numpy's scalars would not survive being stored as JSON.
                object.__setattr__(self, entry.name, (round if whole else float)(value))


def checked_seed(seed: object) -> int:
    """A seed as a plain `int`, which unlike numpy's integers can be stored as JSON."""
    if not isinstance(seed, Integral) or int(seed) < 0:
        raise InputError(f"The seed must be a whole number, 0 or more, not {seed!r}.")
    return int(seed)


def random_generator(seed: int, *purpose: int) -> Any:
    """An independent numpy generator for each purpose under one seed."""
    import numpy as np  # not at the top, so that --help stays instant

    return np.random.default_rng([checked_seed(seed), *purpose])


@dataclass(frozen=True, kw_only=True)
class PatchSettings(Settings):
    """What `extract` cuts from footage."""

    recipe: Recipe = setting(
        "default", "default adapts to the footage patch by patch; poster uses one fixed transform."
    )
    condition: Literal["confidence", "random"] = setting(
        "confidence", "confidence keeps patches only where the eyes match; random keeps any."
    )
    samples: int = setting(50_000, "Number of samples.", (1, 10_000_000))
    size_px: int = setting(40, "Side of a patch.", (8, 128))
    lag: int | None = setting(
        None, "Frames between a sample's two times. Unset: from the motion, or 1 for the poster.", (1, 1000)
    )
    threshold: float = setting(0.7, "Least correlation between the eyes, under confidence.", (-1, 1))
    min_contrast: float = setting(4.0, "Least SD of a patch in grey levels, under confidence.", (0, 128))
    jitter_px: float = setting(0.0, "Add a random vergence error of up to this, either way.", (0, 64))
    scale: float | None = setting(None, "Resize the footage by this. Unset: from the footage.", (0.02, 1))

    @property
    def search_px(self) -> int:
        """How far the confidence measure looks either way."""
        return self.size_px // 4

    @property
    def motion_band_px(self) -> tuple[float, float]:
        """Motion that teaches a cell something: enough to change its input, too little to replace it."""
        return self.size_px / 40, self.size_px * 0.3


@dataclass(frozen=True, kw_only=True)
class WorldSettings(Settings):
    """The rig that films the synthetic world. Baseline, size and rate default to the poster's."""

    frames: int = setting(200, "Length of the movie.", (2, 1_000_000))
    width_px: int = setting(752, "Width of each eye's frame.", (64, 4096))
    height_px: int = setting(583, "Height of each eye's frame.", (64, 4096))
    rate_hz: float = setting(25.0, "Frames a second.", (1, 240))
    baseline_m: float = setting(0.048, "Distance between the cameras.", (0, 1))
    vergence_deg: float = setting(0.0, "Angle between the cameras' axes; positive is toed in.", (-10, 30))
    field_of_view_deg: float = setting(60.0, "Horizontal field of view.", (20, 110))
    speed: float = setting(1.0, "Pace of the head; 1 is a cat's stroll and 0 is still.", (0, 20))
    distortion: float = setting(0.0, "Radial lens distortion; negative is barrel.", (-0.3, 0.3))
    tilt_deg: float = setting(0.0, "The right camera looks down by this.", (-10, 10))
    roll_deg: float = setting(0.0, "The right camera is turned about its axis by this.", (-10, 10))
    noise: float = setting(2.0, "SD of the sensor noise, in grey levels.", (0, 50))


@dataclass(frozen=True, kw_only=True)
class FootageSettings(Settings):
    """How a recording is read."""

    layout: Literal["auto", "side-by-side", "over-under", "half-side-by-side", "half-over-under"] = setting(
        "auto", "How one picture holds both eyes."
    )
    offset: int | None = setting(
        None,
        "Frames by which the right eye starts late; negative if early. Unset: from the motion.",
        (-(10**6), 10**6),
    )
    swap_eyes: bool = setting(False, "Exchange left and right.")
    start_s: float = setting(0.0, "Skip to this time.", (0, 10**7))
    end_s: float | None = setting(None, "Stop before this time.", (0, 10**7))


@dataclass(frozen=True, kw_only=True)
class CameraSettings(Settings):
    """What to ask of the cameras. Each grants the nearest that it can."""

    width_px: int | None = setting(
        None,
        "Width of each eye's frame. Unset: in proportion to the height. With neither, OpenCV chooses; "
        "on Linux it asks for 640x480.",
        (16, 16_384),
    )
    height_px: int | None = setting(
        None, "Height of each eye's frame. Unset: in proportion to the width.", (16, 16_384)
    )
    rate_hz: float | None = setting(None, "Frames a second. Unset: OpenCV chooses, usually 30.", (1, 240))
    pixel_format: str | None = setting(None, "A four-letter code; MJPG lets two cameras share a USB bus.")
    exposure: float | None = setting(
        None, "Lock the exposure at this, in the driver's own unit.", (-100, 10**6)
    )
    duration_s: float | None = setting(None, "Stop after this long. Unset: at Ctrl-C.", (0.1, 10**6))

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.pixel_format is not None and len(self.pixel_format) != 4:
            raise InputError(f"pixel_format must have four letters, such as MJPG, not {self.pixel_format!r}.")
