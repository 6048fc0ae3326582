"""Cast each pixel's ray onto the scene, then look its colour up."""

from typing import NamedTuple

import cv2
import numpy as np

from .rig import Pose, Rig
from .scene import Scene
from .textures import BLUR_LEVELS, TEXTURE_PX

NEAR_M = 0.05  # a surface that comes nearer has no bounded image
EDGE_ON_M = 1e-4  # a plane that passes this near the camera is not seen
MIN_NEARNESS = 1e-3  # per metre; it stands in where a ray hits nothing
MARGIN_PX = 2
BOWING = 0.05  # the most that distortion bends an edge, as a share of the surface's size
LARGEST_FOOTPRINT = 2 ** (BLUR_LEVELS - 1) - 0.01  # texels; just short of the last level of blur
LENS_BLUR_PX = 0.55
STEPS = np.linspace(-1, 1, 5)
# Points round the edge of a surface, as columns (s, t, 1).
OUTLINE = np.array([(s, t, 1) for s in STEPS for t in STEPS if max(abs(s), abs(t)) == 1]).T

Box = tuple[slice, slice]


class Hits(NamedTuple):
    """What each pixel sees, as (y, x) arrays."""

    nearness: np.ndarray  # 1 / depth in metres
    across: np.ndarray  # the place on the surface, in texels
    down: np.ndarray
    footprint: np.ndarray  # texels a pixel, at a depth of 1 m
    texture: np.ndarray


def frames_seen_from(pose: Pose, scene: Scene) -> np.ndarray:
    """`Scene.frames_m` in a camera's axes."""
    frames_m = scene.frames_m.copy()
    frames_m[..., 2] -= pose.position_m
    return pose.axes.T @ frames_m


def is_out_of_view(outlines_m: np.ndarray, rig: Rig) -> np.ndarray:
    """Which outlines (surface, point, xyz) lie wholly behind the camera or beyond one edge of its view."""
    xy_m, depth_m = outlines_m[..., :2], outlines_m[..., 2:]
    edge_m = abs(rig.rays).max(axis=(1, 2)) * depth_m
    is_behind = (depth_m < NEAR_M).all(axis=(1, 2))
    is_left_or_above = (xy_m < -edge_m).all(axis=1).any(axis=1)
    is_right_or_below = (xy_m > edge_m).all(axis=1).any(axis=1)
    return is_behind | is_left_or_above | is_right_or_below


def bounding_boxes(frames_m: np.ndarray, rig: Rig) -> np.ndarray:
    """For each surface, pixels (x0, y0, x1, y1) that hold all that is seen of it."""
    outlines_m = (frames_m @ OUTLINE).transpose(0, 2, 1)
    xy_m, depth_m = outlines_m[..., :2], outlines_m[..., 2:]
    pixels = rig.project(np.concatenate([xy_m, np.maximum(depth_m, NEAR_M)], axis=-1))
    bowing = BOWING if rig.bend else 0
    margin_px = MARGIN_PX + bowing * np.ptp(pixels, axis=1)
    starts_px = (pixels.min(axis=1) - margin_px).clip(0, rig.size_px)
    ends_px = (pixels.max(axis=1) + margin_px).clip(0, rig.size_px)
    boxes = np.hstack([starts_px, ends_px])
    comes_near = (depth_m < NEAR_M).any(axis=(1, 2))
    boxes[comes_near] = 0, 0, *rig.size_px
    boxes[is_out_of_view(outlines_m, rig)] = 0
    return boxes.astype(int)


def meet_plane(frame_m: np.ndarray, rig: Rig, box: Box) -> list[np.ndarray]:
    """Where the rays of a box of pixels meet a surface's plane: s, t and 1, each over the depth."""
    x, y = rig.rays[0][box], rig.rays[1][box]
    # The inverse of the frame takes a ray (x, y, 1) to these. Each row gives a * x + b * y + c.
    return [cv2.addWeighted(x, a, y, b, c) for a, b, c in np.linalg.inv(frame_m)]


def cast(scene: Scene, rig: Rig, pose: Pose) -> Hits:
    """Find the nearest surface along each pixel's ray."""
    frames_m = frames_seen_from(pose, scene)
    half_sizes_m = np.linalg.norm(frames_m[..., :2], axis=1)
    half_sizes_texels = half_sizes_m * scene.texels_per_m[:, None]
    plane_distances_m = abs(np.linalg.det(frames_m)) / half_sizes_m.prod(axis=1)

    # Places on a surface are kept divided by the depth until the end, which saves a division for each.
    hits = Hits(*np.zeros((len(Hits._fields), *rig.rays.shape[1:]), np.float32))
    for surface, (x0, y0, x1, y1) in enumerate(bounding_boxes(frames_m, rig)):
        if x0 >= x1 or y0 >= y1 or plane_distances_m[surface] < EDGE_ON_M:
            continue
        box = np.s_[y0:y1, x0:x1]
        s, t, nearness = meet_plane(frames_m[surface], rig, box)
        from_centre = cv2.magnitude(s, t) if scene.is_round[surface] else np.maximum(abs(s), abs(t))
        is_seen = (from_centre <= nearness) & (nearness > hits.nearness[box])
        if not is_seen.any():
            continue
        texels, offset = half_sizes_texels[surface], scene.texel_offset[surface]
        across = cv2.addWeighted(s, texels[0], nearness, offset[0], 0)
        down = cv2.addWeighted(t, texels[1], nearness, offset[1], 0)
        footprint = scene.texels_per_m[surface] / rig.focal_px / np.sqrt(plane_distances_m[surface])
        texture = scene.texture[surface]
        values: list[np.ndarray | float] = [nearness, across, down, float(footprint), float(texture)]
        for layer, value in zip(hits, values):
            np.copyto(layer[box], value, where=is_seen)

    nearness = np.maximum(hits.nearness, MIN_NEARNESS)
    return hits._replace(nearness=nearness, across=hits.across / nearness, down=hits.down / nearness)


def mirrored(texels: np.ndarray) -> np.ndarray:
    """Wrap coordinates into one texture, back and forth, so that tiling leaves no seam."""
    period = 2 * (TEXTURE_PX - 1)
    return abs(texels - period * np.rint(texels / period))


def shade(scene: Scene, hits: Hits) -> np.ndarray:
    """An RGB image. Each pixel blends the two blur levels nearest to its footprint, so nothing aliases."""
    # A footprint grows with depth, and by the root of depth again as the view grazes the surface.
    footprint = hits.footprint / (hits.nearness * np.sqrt(hits.nearness))
    octave = np.log2(footprint.clip(1, LARGEST_FOOTPRINT))
    level = np.floor(octave)
    softness = octave - level

    atlas_x = mirrored(hits.across) + TEXTURE_PX * hits.texture
    atlas_y = mirrored(hits.down) + TEXTURE_PX * level
    sharp = cv2.remap(scene.atlas, atlas_x, atlas_y, cv2.INTER_LINEAR)
    soft = cv2.remap(scene.atlas, atlas_x, atlas_y + TEXTURE_PX, cv2.INTER_LINEAR)
    image = cv2.blendLinear(sharp, soft, 1 - softness, softness)
    return cv2.GaussianBlur(image, (3, 3), LENS_BLUR_PX)
