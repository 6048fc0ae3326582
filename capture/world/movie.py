"""The synthetic world as footage, with its true disparity."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict, replace
from numbers import Integral

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.track import Track
from ..support.messages import InputError
from ..support.provenance import digest
from ..support.seeds import checked_seed, random_generator
from ..support.settings import checked_settings
from ..vision.colour import convert
from .render import cast, shade
from .rig import Rig
from .scene import NOISE_DRAWS, RIG_DRAWS, build_scene
from .settings import WorldSettings

NAME = "synthetic world"
OPENCV_SEEDS = 2**31


def checked_index(given: object, name: str, count: int) -> int:
    """One of `count` things, counted from 0, as a plain `int`."""
    if not isinstance(given, Integral) or not 0 <= int(given) < count:
        raise InputError(f"The {name} must be a whole number from 0 to {count - 1}, not {given!r}.")
    return int(given)


def with_noise(image: np.ndarray, sd: float, rng: np.random.Generator) -> np.ndarray:
    """A uint8 image with Gaussian noise of this SD, in grey levels, in each channel."""
    noise = np.empty((len(image), image[0].size), np.int16)
    # OpenCV's generator is several times quicker than numpy's, and belongs to this thread.
    cv2.setRNGSeed(int(rng.integers(OPENCV_SEEDS)))
    cv2.randn(noise, np.zeros(1), np.full(1, sd))
    return cv2.add(image, noise.reshape(image.shape), dtype=cv2.CV_8U)


class World:
    """A seeded 3-D scene, filmed by a stereo rig that moves like a head.

    Parameters
    ----------
    settings
        The rig and the length of the movie. Unset, the poster's rig.
    seed
        Decides the scene, the head's path and the sensor noise.
    """

    def __init__(self, settings: WorldSettings | None = None, seed: int = 0) -> None:
        self.settings = checked_settings(settings, WorldSettings)
        self.seed = checked_seed(seed)
        self.scene = build_scene(self.seed)
        self.rig = Rig(self.settings, random_generator(self.seed, RIG_DRAWS))

    def __repr__(self) -> str:
        return f"World({self.settings}, seed={self.seed})"

    def footage(self) -> StereoSource:
        """The movie. Frames are rendered as they are read."""
        source = StereoSource.from_tracks(WorldTrack(self, 0), WorldTrack(self, 1), NAME, origins_s=(0, 0))
        return replace(source, sign_verified=True)

    def image(self, frame: int, eye: int) -> np.ndarray:
        """Render one eye's view.

        Parameters
        ----------
        frame
            A frame of the movie, from 0.
        eye
            0 for the left and 1 for the right.

        Returns
        -------
        ndarray
            uint8, shaped (y, x, RGB).
        """
        frame = checked_index(frame, "frame", self.settings.frames)
        eye = checked_index(eye, "eye", 2)
        hits = cast(self.scene, self.rig, self.rig.pose(frame, eye))
        image = shade(self.scene, hits)
        if not self.settings.noise:
            return image
        return with_noise(image, self.settings.noise, random_generator(self.seed, NOISE_DRAWS, frame, eye))

    def disparity_px(self, frame: int) -> np.ndarray:
        """The exact disparity of what each left pixel sees, even where the right eye cannot see it.

        Parameters
        ----------
        frame
            A frame of the movie, from 0.

        Returns
        -------
        ndarray
            Left minus right image position in pixels, as float32 shaped (xy, y, x). The first plane
            is the horizontal disparity, which is positive for near points.
        """
        frame = checked_index(frame, "frame", self.settings.frames)
        left, right = self.rig.pose(frame, 0), self.rig.pose(frame, 1)
        nearness = cast(self.scene, self.rig, left).nearness
        rays = np.stack([*self.rig.rays, np.ones_like(nearness)], axis=-1)
        from_left_m = rays / nearness[..., None]
        in_world_m = from_left_m @ left.axes.T + left.position_m
        from_right_m = (in_world_m - right.position_m) @ right.axes
        disparity_px = self.rig.project(from_left_m) - self.rig.project(from_right_m)
        return np.moveaxis(disparity_px, -1, 0).astype(np.float32)

    def description(self) -> str:
        """The seed and the settings as JSON, which is enough to make this world again."""
        return json.dumps({"seed": self.seed, **asdict(self.settings)})


class WorldTrack(Track):
    """One eye's view of a world."""

    name = NAME
    colour = True

    def __init__(self, world: World, eye: int) -> None:
        self.world = world
        self.eye = eye
        self.width, self.height = world.settings.width_px, world.settings.height_px
        self.synthetic = world.description()
        self.times_s = np.arange(world.settings.frames) / world.settings.rate_hz

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (convert(self.world.image(frame, self.eye), colour) for frame in frames)

    def fingerprint(self) -> str:
        return digest([self.world.description().encode(), bytes([self.eye])])
