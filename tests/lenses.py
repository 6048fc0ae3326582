"""A rig with unequal, distorting lenses, and what it would see, worked out by OpenCV alone."""

import functools

import cv2
import numpy as np
from clips import HEIGHT, WIDTH, film
from rigs import FOCAL, MATRIX

SIZE = WIDTH, HEIGHT
BASELINE = 0.1
MATRICES = MATRIX + np.array([[[4, 0, 3], [0, 4, -4], [0, 0, 0]], [[-4, 0, -2], [0, -4, 3], [0, 0, 0]]])
COUNTED_FROM_ONE = MATRICES + np.array([[0, 0, 1], [0, 0, 1], [0, 0, 0]])  # as MATLAB counts pixels
DISTORTIONS = {
    "pinhole": np.array([[-0.2, 0.05, 0.002, -0.001, 0.01], [-0.15, 0.02, -0.001, 0.002, 0]]),
    "four terms": np.array([[-0.2, 0.05, 0.002, -0.001], [-0.15, 0.02, -0.001, 0.002]]),
    "rational": np.array(
        [[-1.4, 2.6, 3e-4, 0, 0.1, -1.3, 2.5, 0.3], [-1.5, 2.4, 0, 8e-4, 0.2, -1.4, 2.3, 0.4]]
    ),
    "fisheye": np.array([[-0.04, 0.03, -0.024, 0.017], [-0.02, -0.04, 0.06, -0.04]]),
    "plain fisheye": np.array([[-0.04, 0.01, 0.002, 0], [-0.02, 0.01, -0.001, 0]]),
}
# From the axes of a parallel rig to those of each camera.
TURNS = [cv2.Rodrigues(np.radians(angles))[0] for angles in ([-1.0, -1, 0.5], [1.0, 1.5, -1])]
R = TURNS[1] @ TURNS[0].T
T = TURNS[1] @ [-BASELINE, 0, 0]
POINTS = np.random.default_rng(0).uniform([-0.35, -0.25, 1], [0.45, 0.25, 3], (50, 3))


def library(model):
    return cv2.fisheye if "fisheye" in model else cv2


def projected(model):
    """(eye, point, xy): where each camera sees POINTS."""
    seen = []
    for eye in (0, 1):
        in_camera = (POINTS - [eye * BASELINE, 0, 0]) @ TURNS[eye].T
        lens = MATRICES[eye], DISTORTIONS[model][eye]
        seen.append(library(model).projectPoints(in_camera[None], np.zeros(3), np.zeros(3), *lens)[0])
    return np.reshape(seen, (2, -1, 2))


def check_rectifies(rig, model="pinhole"):
    """Rows must agree, and each disparity be the focal length times the baseline over the depth."""
    left, right = (rig.rectify_points(points, eye) for eye, points in enumerate(projected(model)))
    across, down = (left - right).T
    assert abs(down).max() < 0.1
    assert abs(across - FOCAL * BASELINE / POINTS[:, 2]).max() < 0.15


def tables(form=cv2.CV_16SC2):
    """The four remap tables, left first."""
    lenses = zip(MATRICES, DISTORTIONS["pinhole"], TURNS)
    pairs = [cv2.initUndistortRectifyMap(m, d, turn.T, MATRIX, SIZE, form) for m, d, turn in lenses]
    return [*pairs[0], *pairs[1]]


def parallel():
    """(eye, frame, y, x) from a parallel rig with the lens MATRIX."""
    return film(frames=10)[:, ::4]


@functools.cache
def filmed(model="pinhole"):
    """(eye, frame, y, x): the same scene through this rig."""
    pixels = np.indices(SIZE, float).T.reshape(-1, 1, 2)
    eyes = []
    for frames, matrix, distortion, turn in zip(parallel(), MATRICES, DISTORTIONS[model], TURNS):
        places = library(model).undistortPoints(pixels, matrix, distortion, R=turn.T, P=MATRIX)
        table = places.reshape(HEIGHT, WIDTH, 2).astype(np.float32)
        eyes.append([cv2.remap(frame, table, None, cv2.INTER_LINEAR) for frame in frames])
    return np.array(eyes)


def matrices(model="pinhole", names="M1 M2 D1 D2 R T"):
    return dict(zip(names.split(), [*MATRICES, *DISTORTIONS[model], R, T.reshape(3, 1)], strict=True))


def store(path, entries):
    """Write a file as tutorials do: with numpy or with OpenCV."""
    if path.suffix == ".npz":
        np.savez(path, **entries)
        return path
    storage = cv2.FileStorage(str(path), cv2.FILE_STORAGE_WRITE)
    for key, value in entries.items():
        storage.write(key, value)
    storage.release()
    return path
