"""A walled garden of textured surfaces. Axes are x right, y down, z forward, in metres."""

from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
from scipy.spatial.transform import Rotation
from skimage import data

from ..support.seeds import random_generator

TEXTURE_PX = 512
BLUR_LEVELS = 6
PATH_RADIUS_M = 4.0
GARDEN_M = 16.0
SURFACES = 420
# All are in the public domain or CC0, and ship inside scikit-image.
PHOTOGRAPHS = ("gravel", "grass", "brick", "camera", "astronaut", "chelsea", "coffee", "rocket")
LEAF_TINTS = ((0.7, 1, 0.55), (1, 0.8, 0.5), (1, 1, 0.7), (0.8, 0.95, 0.9))


@dataclass(frozen=True)
class Scene:
    """Flat surfaces, each the points `centre + s * across + t * down` for s and t within +-1."""

    frames_m: np.ndarray  # (surface, xyz, [across, down, centre])
    is_round: np.ndarray
    texture: np.ndarray
    texels_per_m: np.ndarray
    texel_offset: np.ndarray  # (surface, 2)
    atlas: np.ndarray  # a row of textures for each level of blur


def leaf_litter(tint: tuple[float, float, float], rng: np.random.Generator) -> np.ndarray:
    """Overlapping leaves whose sizes follow a power law, which gives a natural spectrum."""
    side = 2 * TEXTURE_PX
    canvas = np.full((side, side, 3), 100, np.uint8)
    for radius in np.minimum(7 * rng.uniform(0, 1, 9000) ** -0.5, 140):
        centre = rng.integers(0, side, 2).tolist()
        axes = int(radius * 1.4), int(radius * rng.uniform(0.25, 1))
        colour = rng.uniform(25, 255) * np.array(tint) * rng.uniform(0.85, 1, 3)
        cv2.ellipse(canvas, centre, axes, rng.uniform(0, 180), 0, 360, colour.tolist(), -1)
    return cv2.resize(canvas, (TEXTURE_PX, TEXTURE_PX), interpolation=cv2.INTER_AREA)


def photograph(name: str, rng: np.random.Generator) -> np.ndarray:
    image = getattr(data, name)()
    if image.ndim == 2:
        image = (image[..., None] * rng.uniform([0.9, 0.85, 0.6], 1)).astype(np.uint8)
    side = min(image.shape[:2])
    return cv2.resize(image[:side, :side], (TEXTURE_PX, TEXTURE_PX), interpolation=cv2.INTER_CUBIC)


def build_atlas(rng: np.random.Generator) -> np.ndarray:
    level = [photograph(name, rng) for name in PHOTOGRAPHS] + [leaf_litter(tint, rng) for tint in LEAF_TINTS]
    rows = [np.hstack(level)]
    for octave in range(BLUR_LEVELS - 1):
        level = [cv2.GaussianBlur(texture, (0, 0), 0.87 * 2**octave) for texture in level]
        rows.append(np.hstack(level))
    return np.vstack(rows)


def enclosure() -> np.ndarray:
    """The ground, and four walls that lean in to meet overhead."""
    ground = np.array([[GARDEN_M, 0, 0], [0, 0, GARDEN_M], [0, 0, 0]]).T
    wall = np.array([[GARDEN_M, 0, 0], [0, GARDEN_M, GARDEN_M / 2], [0, -GARDEN_M, GARDEN_M / 2]]).T
    turns = Rotation.from_euler("y", [[0], [90], [180], [270]], degrees=True).as_matrix()
    return np.concatenate([[ground], turns @ wall])


@lru_cache(maxsize=2)
def build_scene(seed: int) -> Scene:
    """Scatter slanted surfaces on both sides of a circular path, larger where they are farther."""
    rng = random_generator(seed, 0)
    side = rng.choice([-1, 1, 1], SURFACES)
    clearance_m = np.exp(rng.uniform(np.log(0.9), np.log(np.where(side > 0, 8, PATH_RADIUS_M))))
    bearing = rng.uniform(0, 2 * np.pi, SURFACES)
    radius_m = PATH_RADIUS_M + side * clearance_m
    height_m = rng.uniform(0, 1, SURFACES) ** 1.5 * (0.8 + 0.7 * clearance_m)
    centres = np.stack([radius_m * np.cos(bearing), -height_m, radius_m * np.sin(bearing)], 1)
    yaw_pitch_roll = rng.uniform(-1, 1, (SURFACES, 3)) * [np.pi, 0.6, np.pi]
    axes = Rotation.from_euler("YXZ", yaw_pitch_roll).as_matrix()[..., :2]
    half_sizes_m = rng.uniform(0.08, 0.35, (SURFACES, 1, 2)) * clearance_m[:, None, None] ** 0.8
    scattered = np.concatenate([axes * half_sizes_m, centres[..., None]], 2)

    fixed = enclosure()
    count, textures = len(fixed) + SURFACES, len(PHOTOGRAPHS) + len(LEAF_TINTS)
    return Scene(
        frames_m=np.concatenate([fixed, scattered]),
        is_round=np.r_[np.zeros(len(fixed), bool), rng.random(SURFACES) < 0.5],
        texture=np.r_[PHOTOGRAPHS.index("gravel"), rng.integers(textures, size=count - 1)],
        texels_per_m=np.r_[160, [45] * 4, rng.uniform(300, 600, SURFACES) / (1 + clearance_m)],
        texel_offset=rng.uniform(0, 2 * TEXTURE_PX, (count, 2)),
        atlas=build_atlas(rng),
    )
