"""The pictures on the world's surfaces, packed into one atlas at every level of blur."""

import cv2
import numpy as np
from skimage import data

TEXTURE_PX = 512
BLUR_LEVELS = 6
OCTAVE_BLUR_PX = 0.87  # root 3 over 2: added to a blur of half a pixel, it doubles it
# All are in the public domain or CC0, and ship inside scikit-image.
PHOTOGRAPHS = ("gravel", "grass", "brick", "camera", "astronaut", "chelsea", "coffee", "rocket")
STRONGEST_SEPIA = (0.9, 0.85, 0.6)  # tints are factors for red, green and blue
LEAF_TINTS = ((0.7, 1, 0.55), (1, 0.8, 0.5), (1, 1, 0.7), (0.8, 0.95, 0.9))
TEXTURES = len(PHOTOGRAPHS) + len(LEAF_TINTS)

LEAVES = 9000
SMALLEST_LEAF_PX, LARGEST_LEAF_PX = 7, 140
LEAF_LENGTH, LEAF_WIDTHS = 1.4, (0.25, 1)  # in radii
LEAF_BRIGHTNESS = (25, 255)
LEAF_HUE_SCATTER = (0.85, 1)
SOIL_GREY = 100


def leaf_litter(tint: tuple[float, float, float], rng: np.random.Generator) -> np.ndarray:
    """Overlapping leaves whose sizes follow a power law, which gives a natural spectrum."""
    side = 2 * TEXTURE_PX  # drawn large and then shrunk, which smooths the edges
    canvas = np.full((side, side, 3), SOIL_GREY, np.uint8)
    radii_px = SMALLEST_LEAF_PX * rng.uniform(0, 1, LEAVES) ** -0.5
    for radius_px in np.minimum(radii_px, LARGEST_LEAF_PX):
        centre = rng.integers(0, side, 2).tolist()
        axes = int(radius_px * LEAF_LENGTH), int(radius_px * rng.uniform(*LEAF_WIDTHS))
        colour = rng.uniform(*LEAF_BRIGHTNESS) * np.array(tint) * rng.uniform(*LEAF_HUE_SCATTER, 3)
        angle_deg = rng.uniform(0, 180)
        cv2.ellipse(canvas, centre, axes, angle_deg, 0, 360, colour.tolist(), cv2.FILLED)
    return cv2.resize(canvas, (TEXTURE_PX, TEXTURE_PX), interpolation=cv2.INTER_AREA)


def photograph(name: str, rng: np.random.Generator) -> np.ndarray:
    """A square of one of scikit-image's photographs, as RGB. A grey one is tinted."""
    image = getattr(data, name)()
    if image.ndim == 2:
        tint = rng.uniform(STRONGEST_SEPIA, 1)
        image = (image[..., None] * tint).astype(np.uint8)
    side = min(image.shape[:2])
    return cv2.resize(image[:side, :side], (TEXTURE_PX, TEXTURE_PX), interpolation=cv2.INTER_CUBIC)


def build_atlas(rng: np.random.Generator) -> np.ndarray:
    """One RGB image with a column for each texture, and a row for each doubling of the blur."""
    textures = [photograph(name, rng) for name in PHOTOGRAPHS]
    textures += [leaf_litter(tint, rng) for tint in LEAF_TINTS]
    rows = [np.hstack(textures)]
    for octave in range(BLUR_LEVELS - 1):
        textures = [cv2.GaussianBlur(texture, (0, 0), OCTAVE_BLUR_PX * 2**octave) for texture in textures]
        rows.append(np.hstack(textures))
    return np.vstack(rows)
