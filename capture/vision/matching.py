"""Correspondence between the eyes: sparse points, coarse maps, and whole patches."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import as_strided, sliding_window_view

FEATURES = 700
DETECTION_AREA_PX = 200_000
BLOCK = 7  # cells a side in the coarse matcher


class Matches(NamedTuple):
    """Points seen by both eyes."""

    points: np.ndarray  # (match, eye, xy)
    features: int  # how many were looked for

    @classmethod
    def join(cls, parts: list["Matches"]) -> "Matches":
        return cls(np.concatenate([part.points for part in parts]), sum(part.features for part in parts))


def resize(image: np.ndarray, scale: float) -> np.ndarray:
    if scale == 1:
        return image
    if scale < 0.5:  # OpenCV halves far faster than it averages other areas
        return resize(resize(image, 0.5), 2 * scale)
    return cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def local_contrast(image: np.ndarray) -> np.ndarray:
    """Detail at equal strength everywhere, so that neither shade nor exposure matters."""
    detail = cv2.subtract(image, cv2.blur(image, (13, 13)), dtype=cv2.CV_32F)
    strength = cv2.blur(abs(detail), (25, 25)) + 2
    return cv2.add(cv2.divide(detail, strength, scale=45), np.full(1, 128.0), dtype=cv2.CV_8U)


def match_points(left: np.ndarray, right: np.ndarray) -> Matches:
    """Pair features by their descriptors, wherever they lie, and refine each to a fraction of a pixel."""
    images = local_contrast(left), local_contrast(right)
    scale = 0.5 if left.size > DETECTION_AREA_PX else 1
    detector = cv2.ORB.create(FEATURES, nlevels=1, edgeThreshold=12, patchSize=21)
    (keys_l, codes_l), (keys_r, codes_r) = (detector.detectAndCompute(resize(i, scale), None) for i in images)
    features = min(len(keys_l), len(keys_r))
    candidates = cv2.BFMatcher(cv2.NORM_HAMMING).knnMatch(codes_l, codes_r, 2) if features > 1 else ()
    pairs = [
        (keys_l[best.queryIdx].pt, keys_r[best.trainIdx].pt)
        for best, second in candidates
        if best.distance < 0.75 * second.distance
    ]
    if not pairs:
        return Matches(np.empty((0, 2, 2)), features)
    start, guess = np.ascontiguousarray(np.array(pairs, np.float32).swapaxes(0, 1) / scale)
    end, found, error = cv2.calcOpticalFlowPyrLK(
        *images, start, guess.copy(), winSize=(15, 15), maxLevel=0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
    )
    good = (found.ravel() == 1) & (error.ravel() < 22) & (abs(end - guess).max(1) < 2.5 / scale)
    return Matches(np.stack([start, end], 1)[good].astype(float), features)


def disparity_map(
    left: np.ndarray, right: np.ndarray, low: float, high: float, smooth: bool = False
) -> np.ndarray:
    """Disparity at each left pixel of a row-aligned pair, or NaN where no match is clear.

    `smooth` takes semi-global matching, which fills blank surfaces and costs several times more.
    """
    first = int(np.floor(low)) - 1
    count = 16 * int(np.ceil((high + 2 - first) / 16))
    # The matcher leaves blank a margin as wide as its search, so give it one to spare.
    before, after, rim = max(first + count, 0) + BLOCK, max(-first, 0) + BLOCK, BLOCK // 2 + 1
    padded = [cv2.copyMakeBorder(i, rim, rim, before, after, cv2.BORDER_REPLICATE) for i in (left, right)]
    matcher: cv2.StereoMatcher = cv2.StereoBM.create(count, BLOCK)
    if smooth:
        matcher = cv2.StereoSGBM.create(
            first,
            count,
            5,
            200,
            800,
            1,
            uniquenessRatio=10,
            speckleWindowSize=60,
            speckleRange=1,
            mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY,
        )
    matcher.setMinDisparity(first)
    sixteenths = matcher.compute(*padded)[rim:-rim, before:-after]
    return np.where(sixteenths >= 16 * first, sixteenths * np.float32(1 / 16), np.nan)


def dense_disparity(left: np.ndarray, right: np.ndarray, low: float, high: float) -> np.ndarray:
    """A full-size disparity map. Wide ranges are matched at half size, where a pixel matters less."""
    scale = 0.5 if high - low > 48 else 1
    found = (
        disparity_map(resize(left, scale), resize(right, scale), low * scale, high * scale, smooth=True)
        / scale
    )
    found = cv2.resize(found, left.shape[::-1], interpolation=cv2.INTER_NEAREST)
    right_x = np.arange(left.shape[1]) - found
    return np.where((right_x >= 0) & (right_x < left.shape[1]), found, np.nan)


def match_patches(left: np.ndarray, right: np.ndarray, search_px: int) -> tuple[np.ndarray, ...]:
    """For (patch, y, x) pairs: the peak correlation over shifts, its disparity, and the left contrast.

    The middle of the left patch slides over the right one, so only a patch's own pixels count.
    """
    template = left[:, :, search_px:-search_px].astype(np.float32)
    count, height, width = template.shape
    template -= template.reshape(count, height * width).mean(1)[:, None, None]
    image = right.astype(np.float32)
    image -= image[:, height // 2, None, height // 2, None].copy()  # keeps float32 sums of squares exact

    # Products of every two columns; a shift's correlation is the sum along one diagonal.
    columns = template.transpose(0, 2, 1) @ image
    patch, row, column = columns.strides
    diagonals = as_strided(columns, (count, width, 2 * search_px + 1), (patch, row + column, column))
    windows = sliding_window_view(np.eye(right.shape[2], dtype=np.float32), width, 1).sum(2)
    sums = np.einsum("nyx->nx", image) @ windows
    squares = np.einsum("nyx,nyx->nx", image, image) @ windows
    own = np.einsum("nyx,nyx->n", template, template)
    energy = (squares - sums**2 / (height * width)) * own[:, None]
    correlation = np.einsum("nxs->ns", diagonals) / np.sqrt(np.maximum(energy, 1))
    return correlation.max(1), search_px - correlation.argmax(1), np.sqrt(own / (height * width))
