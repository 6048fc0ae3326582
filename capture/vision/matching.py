"""Correspondence between the eyes: of whole patches, which gives the confidence, and of sparse points."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

from .remembering import remembered
from .sizes import resize

# Local contrast
BACKGROUND_WINDOW, STRENGTH_WINDOW = (13, 13), (25, 25)
NOISE_LEVELS = 2  # of grey; keeps blank areas from being raised in full
MID_GREY, DETAIL_LEVELS = 128.0, 45

# Finding features
FEATURES, MANY_FEATURES = 700, 2800
DETECTION_AREA_PX = 200_000  # larger frames are searched at half size
FEATURE_SIZE_PX, FEATURE_MARGIN_PX = 21, 12
CLEARLY_NEAREST = 0.75  # of the distance to the second nearest descriptor

COINCIDENT_PX = 0.3

# Refining matches
REFINING_WINDOW = (15, 15)
MAX_RESIDUAL_LEVELS = 22  # the mean difference between the eyes over that window
MAX_REFINEMENT_PX = 2.5  # at the size at which features were found


class PatchMatch(NamedTuple):
    """How well the eyes agree, for each of some patches."""

    confidence: np.ndarray  # the peak correlation over shifts, from -1 to 1
    disparity_px: np.ndarray  # x_left - x_right at that peak
    contrast: np.ndarray  # the SD of the left patch's middle, in grey levels


def match_patches(left: np.ndarray, right: np.ndarray, search_px: int) -> PatchMatch:
    """Correlate square patches (patch, y, x) at each horizontal shift up to `search_px` either way.

    The middle of the left patch slides over the right one, so only a patch's own pixels count.
    The measure is Pearson's correlation, as in OpenCV's `TM_CCOEFF_NORMED`.
    """
    template = left[:, :, search_px:-search_px].astype(np.float32)
    count, height, width = template.shape
    area = height * width
    template -= template.reshape(count, area).mean(1)[:, None, None]
    template_energy = np.einsum("nyx,nyx->n", template, template)

    image = right.astype(np.float32)
    central_pixel = image[:, height // 2, height // 2].copy()
    image -= central_pixel[:, None, None]  # keeps float32 sums of squares exact

    energy = energy_at_shifts(image, width) * template_energy[:, None]
    correlation = products_at_shifts(template, image) / np.sqrt(np.maximum(energy, 1))  # 0 if blank
    return PatchMatch(
        confidence=correlation.max(1),
        disparity_px=search_px - correlation.argmax(1),
        contrast=np.sqrt(template_energy / area),
    )


def products_at_shifts(template: np.ndarray, image: np.ndarray) -> np.ndarray:
    """(patch, shift): each template's dot product with its image, as it slides from left to right."""
    count, _, width = template.shape
    shifts = image.shape[2] - width + 1
    # Among the products of every two columns, those of one shift lie along one diagonal.
    columns = template.transpose(0, 2, 1) @ image
    patch_step, row_step, column_step = columns.strides
    diagonals = as_strided(columns, (count, width, shifts), (patch_step, row_step + column_step, column_step))
    return np.einsum("nxs->ns", diagonals)


def energy_at_shifts(image: np.ndarray, width: int) -> np.ndarray:
    """(patch, shift): the sum of squares about the mean, within each window of `width` columns."""
    _, height, columns = image.shape
    in_window = sliding_window_view(np.eye(columns, dtype=np.float32), width, 1).sum(2)  # (column, shift)
    sums = np.einsum("nyx->nx", image) @ in_window
    squares = np.einsum("nyx,nyx->nx", image, image) @ in_window
    return squares - sums**2 / (height * width)


class Matches(NamedTuple):
    """Points seen by both eyes."""

    points: np.ndarray  # (match, eye, xy), in pixels
    features: int  # how many were looked for

    @classmethod
    def join(cls, parts: list["Matches"]) -> "Matches":
        """The matches of several pairs as one set."""
        points = np.concatenate([part.points for part in parts])
        return cls(points, sum(part.features for part in parts))

    @property
    def displacements_px(self) -> np.ndarray:
        """(match, xy): each point's place in the right eye, less its place in the left."""
        return self.points[:, 1] - self.points[:, 0]

    @property
    def coincident(self) -> np.ndarray:
        """Whether each point lies at the same place in both eyes, as the points of a caption do."""
        return abs(self.displacements_px).max(axis=1) < COINCIDENT_PX


@remembered
def match_points(left: np.ndarray, right: np.ndarray, sought: int = FEATURES) -> Matches:
    """Pair features by their descriptors, wherever they lie, and refine each to a fraction of a pixel."""
    left, right = local_contrast(left), local_contrast(right)
    scale = 0.5 if left.size > DETECTION_AREA_PX else 1
    rough = pair_features(resize(left, scale), resize(right, scale), sought)
    if not len(rough.points):
        return Matches(np.empty((0, 2, 2)), rough.features)
    points = refine(left, right, rough.points / scale, MAX_REFINEMENT_PX / scale)
    return Matches(points, rough.features)


def local_contrast(image: np.ndarray) -> np.ndarray:
    """Detail at equal strength everywhere, as uint8, so that neither shade nor exposure matters."""
    detail = cv2.subtract(image, cv2.blur(image, BACKGROUND_WINDOW), dtype=cv2.CV_32F)
    strength = cv2.blur(abs(detail), STRENGTH_WINDOW) + NOISE_LEVELS
    evened = cv2.divide(detail, strength, scale=DETAIL_LEVELS)
    return cv2.add(evened, np.full(1, MID_GREY), dtype=cv2.CV_8U)


def pair_features(left: np.ndarray, right: np.ndarray, sought: int) -> Matches:
    """The ORB features of the left image that have one clear partner in the right, to a whole pixel."""
    detector = cv2.ORB.create(sought, nlevels=1, edgeThreshold=FEATURE_MARGIN_PX, patchSize=FEATURE_SIZE_PX)
    left_features, left_codes = detector.detectAndCompute(left, None)
    right_features, right_codes = detector.detectAndCompute(right, None)
    features = min(len(left_features), len(right_features))
    points = []
    if features > 1:
        for nearest, second in cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(left_codes, right_codes, 2):
            if nearest.distance < CLEARLY_NEAREST * second.distance:
                points.append((left_features[nearest.queryIdx].pt, right_features[nearest.trainIdx].pt))
    return Matches(np.array(points, np.float32), features)


def refine(left: np.ndarray, right: np.ndarray, points: np.ndarray, reach_px: float) -> np.ndarray:
    """Move the right eye's points (match, eye, xy) to their best fit; drop those with none in reach."""
    start, guess = np.ascontiguousarray(points.swapaxes(0, 1))
    end, found, residual = cv2.calcOpticalFlowPyrLK(
        left,
        right,
        start,
        guess.copy(),
        winSize=REFINING_WINDOW,
        maxLevel=0,
        flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
    )
    fits = (found.ravel() == 1) & (residual.ravel() < MAX_RESIDUAL_LEVELS)
    in_reach = abs(end - guess).max(1) < reach_px
    return np.stack([start, end], 1)[fits & in_reach].astype(float)
