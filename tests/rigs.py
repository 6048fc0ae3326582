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

SQUARE = 0.05  # in the unit of SHIFT
SQUARE_PX = 40  # in the board's own picture
OVERSAMPLING = 4


def board_picture():
    """10x7 squares, so 9x6 inner corners, in a white margin."""
    squares = np.indices((7, 10)).sum(0) % 2 * 200 + 30
    squares = np.pad(squares, 1, constant_values=230).astype(np.uint8)
    return np.kron(squares, np.ones((SQUARE_PX, SQUARE_PX), np.uint8))


def photographed(picture, pose):
    """The board as a camera sees it. The columns of `pose` are its two axes and its middle, in squares."""
    to_squares = np.array([[1 / SQUARE_PX, 0, -6], [0, 1 / SQUARE_PX, -4.5], [0, 0, 1]])
    size = OVERSAMPLING * WIDTH, OVERSAMPLING * HEIGHT
    camera = TRUE.for_frames(*size).lenses[0].matrix
    large = cv2.warpPerspective(picture, camera @ pose @ to_squares, size, borderValue=128)
    return cv2.resize(large, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)


def board_views(count):
    """(eye, view, y, x) of a 9x6 board with squares of side SQUARE, seen by the test rig."""
    picture, rng = board_picture(), np.random.default_rng(0)
    views = []
    for _ in range(count):
        turn = cv2.Rodrigues(rng.uniform(-0.45, 0.45, 3))[0]
        from_left = np.c_[turn[:, :2], rng.uniform([-1.5, -1, 17], [3, 2, 21])]
        from_right = TILT @ from_left
        from_right[:, 2] += SHIFT / SQUARE
        views.append([photographed(picture, from_left), photographed(picture, from_right)])
    return np.array(views).swapaxes(0, 1)
