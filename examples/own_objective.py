"""Train with an objective of your own: here, the absolute change in place of the squared one."""

import torch

import capture
import stability


class RobustStability(stability.Objective):
    def loss(self, now: torch.Tensor, later: torch.Tensor) -> torch.Tensor:
        """Both are activities, shaped (sample, cell)."""
        change = ((now - later).abs().mean(0) / now.std(0)).mean()
        return change - 3 * stability.objective(now, later).decorrelation


footage = capture.World(capture.WorldSettings(frames=40, width_px=320, height_px=240, speed=2)).footage()
patches = capture.extract(footage, capture.PatchSettings(samples=10_000))
usual = stability.train(patches, stability.TrainSettings(cells=24))
robust = stability.train(patches, objective=RobustStability(), start=usual)
print(robust.run.held_out)
