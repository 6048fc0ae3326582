"""The job written the obvious way, as the baseline: dense matching, a loop over patches, autograd.

Usage: python benchmarks/plain.py LEFT RIGHT CELLS.npz
"""

import sys
from collections.abc import Callable

import cv2
import numpy as np
import torch

from stability import objective
from stability.model import activity

SIZE, SAMPLES, COMPONENTS, CELLS, RANGE_PX = 40, 50_000, 100, 100, 96


def load(path: str) -> list[np.ndarray]:
    capture, frames = cv2.VideoCapture(path), []
    while capture.grab():
        frames.append(cv2.cvtColor(capture.retrieve()[1], cv2.COLOR_BGR2GRAY))
    return frames


def align(lefts: list[np.ndarray], rights: list[np.ndarray]) -> list[np.ndarray]:
    """Warp the right eye so that matched features share a row and far ones have no disparity."""
    finder, pairs = cv2.SIFT.create(1500), []
    for frames in list(zip(lefts, rights))[:: len(lefts) // 12 + 1]:
        (keys_l, codes_l), (keys_r, codes_r) = (finder.detectAndCompute(frame, None) for frame in frames)
        for best, runner_up in cv2.BFMatcher().knnMatch(codes_l, codes_r, 2):
            if best.distance < 0.7 * runner_up.distance:
                pairs.append([keys_l[best.queryIdx].pt, keys_r[best.trainIdx].pt])
    left, right = np.array(pairs).swapaxes(0, 1)
    design = np.polynomial.polynomial.polyvander2d(right[:, 0] / 1000, left[:, 1] / 1000, [2, 2])
    drop = right[:, 1] - left[:, 1]
    error = drop - np.median(drop)
    for limit_px in (16, 8, 4, 2, 1):
        near = abs(error) < limit_px
        coefficients = np.linalg.lstsq(design[near], drop[near])[0]
        error = drop - design @ coefficients
    rows, columns = np.indices(lefts[0].shape)
    columns = columns + 4 - np.quantile((left - right)[near, 0], 0.01)
    rows = rows + np.polynomial.polynomial.polyval2d(columns / 1000, rows / 1000, coefficients.reshape(3, 3))
    positions = np.dstack([columns, rows]).astype(np.float32)
    return [cv2.remap(frame, positions, None, cv2.INTER_LINEAR) for frame in rights]


def cut(lefts: list[np.ndarray], rights: list[np.ndarray]) -> np.ndarray:
    matcher = cv2.StereoSGBM.create(
        0, RANGE_PX, 7, 400, 1600, uniquenessRatio=10, mode=cv2.STEREO_SGBM_MODE_SGBM_3WAY
    )
    maps = [matcher.compute(left, right) for left, right in zip(lefts, rights)]
    rng, (height, width), samples = np.random.default_rng(0), lefts[0].shape, []
    while len(samples) < SAMPLES:
        frame, y, x = rng.integers([0, 0, RANGE_PX + 8], [len(lefts) - 1, height - SIZE, width - SIZE - 8])
        disparity = maps[frame][y + SIZE // 2, x + SIZE // 2] // 16
        if disparity < 0:
            continue
        views = (lefts, x), (rights, x - disparity + rng.integers(-8, 9))
        sample = np.array(
            [[eye[t][y : y + SIZE, at : at + SIZE] for eye, at in views] for t in (frame, frame + 1)]
        )
        left, right = sample[0]
        if left.std() > 4 and cv2.matchTemplate(right, left[:, 10:30], cv2.TM_CCOEFF_NORMED).max() > 0.7:
            flips = [(), (1, 3), (2,), (1, 2, 3)][len(samples) % 4]
            samples.append(np.flip(sample, flips))
    return np.array(samples)


def loss(inputs: torch.Tensor, weights: torch.Tensor, decorrelation: float) -> torch.Tensor:
    """For inputs (time, sample, input) and weights (subunit, cell, input)."""
    drive = (inputs @ weights.flatten(0, 1).T).unflatten(-1, weights.shape[:2])
    return objective(*activity(drive, -2)).loss(decorrelation)


def lbfgs(
    inputs: torch.Tensor, start: torch.Tensor, decorrelation: float, report: Callable[[float], None] = float
) -> torch.Tensor:
    """A hundred iterations over all samples. `report` sees every loss."""
    weights = start.clone().requires_grad_()
    optimiser = torch.optim.LBFGS([weights], max_iter=100, history_size=20, line_search_fn="strong_wolfe")

    def evaluate() -> torch.Tensor:
        weights.grad = None
        value = loss(inputs, weights, decorrelation)
        value.backward()
        report(value.item())
        return value

    optimiser.step(evaluate)
    return weights.detach()


def learn(samples: np.ndarray) -> np.ndarray:
    profile = torch.signal.windows.gaussian(SIZE, std=10)
    window = (profile[:, None] * profile).flatten()
    pixels = torch.tensor(samples).flatten(3).transpose(0, 1).float()
    pixels -= (pixels @ window / window.sum())[..., None]
    some = pixels[0, :10_000].flatten(0, 1) * window
    powers, directions = torch.linalg.eigh(some.T @ some / len(some))
    basis = (directions / powers.sqrt())[:, -COMPONENTS:] * window[:, None]
    inputs = (pixels @ basis).flatten(2)
    inputs /= (inputs.square().mean(2, keepdim=True) + 0.3).sqrt()
    start = torch.randn(2, CELLS, 2 * COMPONENTS, generator=torch.Generator().manual_seed(0)) / 14
    weights = lbfgs(inputs, start, 3).unflatten(2, (2, COMPONENTS))
    basis -= torch.outer(window / window.sum(), basis.sum(0))
    return (weights @ basis.T).transpose(0, 1).unflatten(3, (SIZE, SIZE)).numpy()


if __name__ == "__main__":
    left_frames, right_frames = load(sys.argv[1]), load(sys.argv[2])
    np.savez(sys.argv[3], filters=learn(cut(left_frames, align(left_frames, right_frames))))
