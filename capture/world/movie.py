"""The synthetic world as footage, with its true disparity."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import cv2
import numpy as np

from ..footage.source import StereoSource
from ..footage.track import Track
from ..support.provenance import digest
from ..support.seeds import checked_seed, random_generator
from ..vision.colour import convert
from .render import cast, shade
from .rig import Rig
from .scene import build_scene
from .settings import WorldSettings


class World:
    """A seeded 3-D scene, filmed by a stereo rig that moves like a head."""

    def __init__(self, settings: WorldSettings | None = None, seed: int = 0) -> None:
        self.settings, self.seed = settings or WorldSettings(), checked_seed(seed)
        self.scene = build_scene(self.seed)
        self.rig = Rig(self.settings, random_generator(seed, 1))

    def __repr__(self) -> str:
        return f"World({self.settings}, seed={self.seed})"

    def footage(self) -> StereoSource:
        """The movie. Frames are rendered as they are read."""
        return StereoSource.from_tracks(WorldTrack(self, 0), WorldTrack(self, 1), "synthetic world", (0, 0))

    def image(self, frame: int, eye: int) -> np.ndarray:
        """One eye's view, as uint8 (y, x, RGB). The left eye is 0."""
        image = shade(self.scene, cast(self.scene, self.rig, self.rig.pose(frame, eye)))
        if not self.settings.noise:
            return image
        noise = np.empty((len(image), image[0].size), np.int16)
        # OpenCV's generator is several times quicker than numpy's, and belongs to this thread.
        cv2.setRNGSeed(int(random_generator(self.seed, 2, frame, eye).integers(2**31)))
        cv2.randn(noise, np.zeros(1), np.full(1, self.settings.noise))
        return cv2.add(image, noise.reshape(image.shape), dtype=cv2.CV_8U)

    def disparity_px(self, frame: int) -> np.ndarray:
        """Exact left minus right image position, (xy, y, x), of what each left pixel sees.

        The first plane is the horizontal disparity. Points hidden from the right eye have one too.
        """
        left, right = (self.rig.pose(frame, eye) for eye in (0, 1))
        nearness = cast(self.scene, self.rig, left).nearness
        points = np.stack([*self.rig.rays, np.ones_like(nearness)], -1) / nearness[..., None]
        from_right = (points @ left.axes.T + left.position_m - right.position_m) @ right.axes
        return np.moveaxis(self.rig.project(points) - self.rig.project(from_right), -1, 0).astype(np.float32)

    def description(self) -> str:
        return json.dumps({"seed": self.seed, **asdict(self.settings)})


class WorldTrack(Track):
    colour = True

    def __init__(self, world: World, eye: int) -> None:
        self.world, self.eye, self.name = world, eye, "synthetic world"
        self.width, self.height = world.settings.width_px, world.settings.height_px
        self.synthetic = world.description()
        self.times_s = np.arange(world.settings.frames) / world.settings.rate_hz

    def read(self, frames: Sequence[int], colour: bool) -> Iterator[np.ndarray]:
        return (convert(self.world.image(frame, self.eye), colour) for frame in frames)

    def fingerprint(self) -> str:
        return digest([self.world.description().encode(), bytes([self.eye])])
