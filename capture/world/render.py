"""Cast each pixel's ray onto the scene, then look its colour up."""

from typing import NamedTuple

import cv2
import numpy as np

from .rig import Pose, Rig
from .scene import BLUR_LEVELS, TEXTURE_PX, Scene

NEAR_M = 0.05
LENS_BLUR_PX = 0.55
_EDGE = np.linspace(-1, 1, 5)
OUTLINE = np.array([(s, t, 1) for s in _EDGE for t in _EDGE if max(abs(s), abs(t)) == 1]).T


class Hits(NamedTuple):
    """What each pixel sees, as (y, x) arrays."""

    nearness: np.ndarray  # 1 / depth in metres
    across: np.ndarray  # the place on the surface, in texels
    down: np.ndarray
    footprint: np.ndarray  # texels a pixel, at a depth of 1 m
    texture: np.ndarray


def bounding_boxes(frames: np.ndarray, rig: Rig) -> np.ndarray:
    """For each surface, pixels (x0, y0, x1, y1) that hold all that is seen of it."""
    outline = (frames @ OUTLINE).transpose(0, 2, 1)
    depth = outline[..., 2:]
    reach = abs(rig.rays).max((1, 2))
    beyond = [(sign * outline[..., :2] > reach * depth).all(1).any(1) for sign in (-1, 1)]
    size = np.array(rig.rays.shape[:0:-1])
    pixels = rig.project(np.concatenate([outline[..., :2], np.maximum(depth, NEAR_M)], -1))
    margin = 2 + 0.05 * np.ptp(pixels, axis=1) * (rig.bend != 0)  # distortion bows the edges
    boxes = np.hstack([pixels.min(1) - margin, pixels.max(1) + margin]).clip(0, np.tile(size, 2))
    boxes[(depth < NEAR_M).any((1, 2))] = 0, 0, *size
    boxes[beyond[0] | beyond[1] | (depth < NEAR_M).all((1, 2))] = 0
    return boxes.astype(int)


def cast(scene: Scene, rig: Rig, pose: Pose) -> Hits:
    frames = scene.frames_m.copy()
    frames[..., 2] -= pose.position_m
    frames = pose.axes.T @ frames
    half_sizes_m = np.linalg.norm(frames[..., :2], axis=1)
    plane_distance_m = abs(np.linalg.det(frames)) / half_sizes_m.prod(1)
    hits = Hits(*np.zeros((5, *rig.rays.shape[1:]), np.float32))
    for index, (x0, y0, x1, y1) in enumerate(bounding_boxes(frames, rig)):
        if x0 >= x1 or y0 >= y1 or plane_distance_m[index] < 1e-4:
            continue
        box = np.s_[y0:y1, x0:x1]
        # The inverse maps a ray to (s, t, 1) / depth.
        s, t, nearness = (
            cv2.addWeighted(rig.rays[0][box], a, rig.rays[1][box], b, c)
            for a, b, c in np.linalg.inv(frames[index])
        )
        extent = cv2.magnitude(s, t) if scene.is_round[index] else np.maximum(abs(s), abs(t))
        seen = (extent <= nearness) & (nearness > hits.nearness[box])
        if not seen.any():
            continue
        texels, offset = half_sizes_m[index] * scene.texels_per_m[index], scene.texel_offset[index]
        values = (
            nearness,
            cv2.addWeighted(s, texels[0], nearness, offset[0], 0),
            cv2.addWeighted(t, texels[1], nearness, offset[1], 0),
            float(scene.texels_per_m[index] / rig.focal_px / np.sqrt(plane_distance_m[index])),
            float(scene.texture[index]),
        )
        for layer, value in zip(hits, values):
            np.copyto(layer[box], value, where=seen)
    nearness = np.maximum(hits.nearness, 1e-3)
    return hits._replace(nearness=nearness, across=hits.across / nearness, down=hits.down / nearness)


def mirrored(texels: np.ndarray) -> np.ndarray:
    """Wrap coordinates into one texture, back and forth, so that tiling leaves no seam."""
    period = 2 * (TEXTURE_PX - 1)
    return abs(texels - period * np.rint(texels / period))


def shade(scene: Scene, hits: Hits) -> np.ndarray:
    """An RGB image. Each pixel blends the two blur levels nearest to its footprint, so nothing aliases."""
    # A footprint grows with depth, and by the root of depth again as the view grazes the surface.
    footprint = hits.footprint / (hits.nearness * np.sqrt(hits.nearness))
    octave = np.log2(footprint.clip(1, 2 ** (BLUR_LEVELS - 1) - 0.01))
    level = np.floor(octave)
    x, y = mirrored(hits.across) + TEXTURE_PX * hits.texture, mirrored(hits.down) + TEXTURE_PX * level
    sharp, soft = (cv2.remap(scene.atlas, x, rows, cv2.INTER_LINEAR) for rows in (y, y + TEXTURE_PX))
    image = cv2.blendLinear(sharp, soft, 1 - (octave - level), octave - level)
    return cv2.GaussianBlur(image, (3, 3), LENS_BLUR_PX)
