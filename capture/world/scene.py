"""A walled garden of textured surfaces. Axes are x right, y down, z forward, in metres."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.spatial.transform import Rotation

from ..support.seeds import random_generator
from .textures import PHOTOGRAPHS, TEXTURE_PX, TEXTURES, build_atlas

SCENE_DRAWS, RIG_DRAWS, NOISE_DRAWS = range(3)  # the purposes that one seed serves

GARDEN_M = 16.0  # from its middle to a wall
PATH_RADIUS_M = 4.0
WALLS = 4
GROUND_TEXELS_PER_M, WALL_TEXELS_PER_M = 160, 45

# A scattered surface's clearance is its distance from the path. Farther ones are higher, larger and coarser.
SURFACES = 420
SIDES = (-1, 1, 1)  # a third lie inside the path, and the rest outside
MIN_CLEARANCE_M, MAX_CLEARANCE_M = 0.9, 8
CEILING_M, CEILING_SLOPE = 0.8, 0.7  # the greatest height at the path, and its rise with clearance
HEIGHT_EXPONENT = 1.5  # above 1, so that most lie low
MAX_TURNS_RAD = (np.pi, 0.6, np.pi)  # yaw, pitch and roll
HALF_SIZES_M, SIZE_EXPONENT = (0.08, 0.35), 0.8  # at a clearance of 1 m, and their growth with it
TEXELS_PER_M = (300, 600)  # at the path
ROUND_SHARE = 0.5


@dataclass(frozen=True)
class Scene:
    """Flat surfaces, each the points `centre + s * across + t * down` for s and t within +-1.

    Every array but the atlas has one entry a surface.
    """

    frames_m: np.ndarray  # (surface, xyz, [across, down, centre])
    is_round: np.ndarray  # an ellipse, or else a rectangle
    texture: np.ndarray  # its column of the atlas
    texels_per_m: np.ndarray
    texel_offset: np.ndarray  # (surface, [across, down])
    atlas: np.ndarray


def enclosure() -> np.ndarray:
    """The frames of the ground, and of four walls that lean in to meet overhead."""
    ground = np.column_stack([[GARDEN_M, 0, 0], [0, 0, GARDEN_M], [0, 0, 0]])
    wall = np.column_stack([[GARDEN_M, 0, 0], [0, GARDEN_M, GARDEN_M / 2], [0, -GARDEN_M, GARDEN_M / 2]])
    turns = Rotation.from_euler("y", [[0], [90], [180], [270]], degrees=True).as_matrix()
    return np.concatenate([[ground], turns @ wall])


def draw_places(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """The centres (surface, xyz) of the scattered surfaces, and their clearances."""
    side = rng.choice(SIDES, SURFACES)
    room_m = np.where(side > 0, MAX_CLEARANCE_M, PATH_RADIUS_M)
    clearance_m = np.exp(rng.uniform(np.log(MIN_CLEARANCE_M), np.log(room_m)))
    bearing_rad = rng.uniform(0, 2 * np.pi, SURFACES)
    radius_m = PATH_RADIUS_M + side * clearance_m
    ceiling_m = CEILING_M + CEILING_SLOPE * clearance_m
    height_m = rng.uniform(0, 1, SURFACES) ** HEIGHT_EXPONENT * ceiling_m
    centres_m = np.stack([radius_m * np.cos(bearing_rad), -height_m, radius_m * np.sin(bearing_rad)], axis=1)
    return centres_m, clearance_m


def draw_frames(centres_m: np.ndarray, clearance_m: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """A slant and a size for the surface at each centre, as in `Scene.frames_m`."""
    turns_rad = rng.uniform(-1, 1, (SURFACES, 3)) * MAX_TURNS_RAD
    directions = Rotation.from_euler("YXZ", turns_rad).as_matrix()[..., :2]
    growth = clearance_m[:, None, None] ** SIZE_EXPONENT
    half_sizes_m = rng.uniform(*HALF_SIZES_M, (SURFACES, 1, 2)) * growth
    return np.concatenate([directions * half_sizes_m, centres_m[..., None]], axis=2)


@lru_cache(maxsize=2)
def build_scene(seed: int) -> Scene:
    """The ground, the walls, and slanted surfaces scattered on both sides of a circular path."""
    rng = random_generator(seed, SCENE_DRAWS)
    centres_m, clearance_m = draw_places(rng)
    frames_m = draw_frames(centres_m, clearance_m, rng)
    is_round = rng.random(SURFACES) < ROUND_SHARE
    textures = rng.integers(TEXTURES, size=WALLS + SURFACES)
    texels_per_m = rng.uniform(*TEXELS_PER_M, SURFACES) / (1 + clearance_m)
    texel_offset = rng.uniform(0, 2 * TEXTURE_PX, (1 + WALLS + SURFACES, 2))
    return Scene(
        frames_m=np.concatenate([enclosure(), frames_m]),
        is_round=np.concatenate([np.zeros(1 + WALLS, bool), is_round]),
        texture=np.concatenate([[PHOTOGRAPHS.index("gravel")], textures]),
        texels_per_m=np.concatenate([[GROUND_TEXELS_PER_M], [WALL_TEXELS_PER_M] * WALLS, texels_per_m]),
        texel_offset=texel_offset,
        atlas=build_atlas(rng),
    )
