"""A known rig, with its right camera tilted by 2 degrees, and a chessboard as it sees one."""

import cv2
import numpy as np
from clips import HEIGHT, WIDTH

from capture import Calibration
from capture.calibration.model import Lens

FOCAL = WIDTH / 2 / np.tan(np.radians(30))
MATRIX = np.array([[FOCAL, 0, (WIDTH - 1) / 2], [0, FOCAL, (HEIGHT - 1) / 2], [0, 0, 1]])
TILT = cv2.Rodrigues(np.radians([2.0, 0, 0]))[0]
SHIFT = np.array([-0.1, 0, 0])
POSE = np.vstack([np.c_[TILT, SHIFT], [0, 0, 0, 1]])
TRUE = Calibration((Lens(MATRIX), Lens(MATRIX)), TILT, SHIFT, (WIDTH, HEIGHT))


def board_views(count):
    """A 9x6 board of unit squares, seen by the test rig."""
    squares = np.pad(np.indices((7, 10)).sum(0) % 2 * 200 + 30, 1, constant_values=230).astype(np.uint8)
    picture, rng = np.kron(squares, np.ones((40, 40), np.uint8)), np.random.default_rng(0)
    to_board = np.array([[1 / 40, 0, -6], [0, 1 / 40, -4.5], [0, 0, 1]])
    large = TRUE.for_frames(4 * WIDTH, 4 * HEIGHT).lenses[0].matrix
    views = []
    for _ in range(count):
        turn = cv2.Rodrigues(rng.uniform(-0.45, 0.45, 3))[0]
        pose = np.c_[turn[:, :2], rng.uniform([-1.5, -1, 17], [3, 2, 21])]
        poses = pose, TILT @ pose + np.outer([-2, 0, 0], [0, 0, 1])
        images = (
            cv2.warpPerspective(picture, large @ p @ to_board, (4 * WIDTH, 4 * HEIGHT), borderValue=128)
            for p in poses
        )
        views.append([cv2.resize(image, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA) for image in images])
    return np.array(views).swapaxes(0, 1)
