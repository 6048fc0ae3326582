"""Follow the eyes' step through a recording, and pair its frames by what is found."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..footage.pairing import CLOSE_PERIODS, PAIRING_PERIODS, nearest
from ..footage.source import StereoSource
from .changes import Changes
from .delays import END_STEPS, Path, best_path
from .likeness import TINY, Comparison, around, widened

# Mean likenesses
UNRELATED, PLAUSIBLE, CONVINCING = 0.35, 0.5, 0.9
FAR_BETTER_FACTOR = 3
SOME_EVIDENCE, MUCH_EVIDENCE = 14, 30  # summed likenesses

JUDGED_STEPS = 41  # over which the eyes are seen to be unrelated
FEWEST_TO_JUDGE = 20  # steps in which both eyes move
GUARDED_STEPS = 4  # about an instant, which must all be sure of one delay


@dataclass(frozen=True, eq=False)
class Following:
    """The delay between two eyes at every step.

    Attributes
    ----------
    changes
        Each eye's record.
    clocks_s
        The times of each track's frames. The delays are to be added to the right one's.
    stretch
        The factor by which the right eye's stated times have been stretched to give its clock.
    """

    changes: Sequence[Changes]
    clocks_s: Sequence[np.ndarray]
    stretch: float = 1.0

    @cached_property
    def comparison(self) -> Comparison:
        return Comparison.of(self.changes, self.clocks_s, snapped=self.stretch != 1)

    @cached_property
    def path(self) -> Path:
        """The best path. A slip in its first few steps, if they are in doubt, counts as a late start."""
        likeness = self.comparison.likeness
        path = best_path(lambda steps, delays: likeness(steps[:, None], delays), len(self.comparison))
        first_sure = path.sure.argmax()
        if first_sure <= END_STEPS:
            path.delays[:first_sure] = path.delays[first_sure]
        return path

    @property
    def first_delay_s(self) -> float:
        return float(self.path.delays[0] * self.comparison.step_s)

    @cached_property
    def weights(self) -> np.ndarray:
        """(step,): how much each counts along the path."""
        return self.comparison.weights(np.arange(len(self.comparison)), self.path.delays)

    @cached_property
    def likeness(self) -> np.ndarray:
        """(step,): along the path."""
        return self.comparison.likeness(np.arange(len(self.comparison)), self.path.delays)

    def mean_likeness(self, steps: np.ndarray | slice = np.s_[:]) -> float:
        """Of these steps, as far as both eyes move in them."""
        return float(self.likeness[steps].sum() / (self.weights[steps].sum() + TINY))

    @property
    def is_crisp(self) -> bool:
        """Whether the eyes are so alike that neither noise nor compression can have garbled the motion."""
        return self.mean_likeness() > CONVINCING

    @property
    def merit(self) -> float:
        """The mean likeness, where steps that are in doubt earn none."""
        return float(self.likeness[self.sure].sum() / (self.weights.sum() + TINY))

    @cached_property
    def sure(self) -> np.ndarray:
        """(step,): whether its delay is sure, and not merely the best in a stretch where none is good."""
        weights = around(self.weights, JUDGED_STEPS).sum(-1)
        likeness = around(self.likeness, JUDGED_STEPS).sum(-1)
        is_amid_unrelated = (weights > FEWEST_TO_JUDGE) & (likeness < UNRELATED * weights)
        is_moot = (self.weights == 0) & self.is_steady
        return (self.path.sure | is_moot) & ~widened(is_amid_unrelated, JUDGED_STEPS)

    @cached_property
    def slips(self) -> np.ndarray:
        """(step,): whether the delay changes after it."""
        return np.diff(self.path.delays, append=self.path.delays[-1]) != 0

    @property
    def is_steady(self) -> bool:
        """Whether one delay serves from start to end."""
        return self.stretch == 1 and not self.slips.any()

    @property
    def is_in_step(self) -> bool:
        """Whether the files' own times are borne out everywhere."""
        return self.is_steady and not self.first_delay_s and bool(self.sure.all())

    @property
    def ends_well(self) -> bool:
        """Whether the eyes are alike in the last steps, or still. If not, their partners may lie beyond."""
        last = np.s_[-END_STEPS:]
        return self.likeness[last].sum() >= PLAUSIBLE * self.weights[last].sum()

    @property
    def is_convincing(self) -> bool:
        """Whether the pairing is to change, and the motion alone makes the case for it."""
        if self.stretch != 1:  # it is made only on good evidence
            return True
        changed = np.flatnonzero(self.path.delays)
        likeness = self.mean_likeness(changed)
        if likeness > (PLAUSIBLE if self.is_crisp else CONVINCING):
            return self.likeness[changed].sum() > SOME_EVIDENCE
        undelayed = self.comparison.likeness(changed, np.zeros_like(changed)).sum()
        enough = max(FAR_BETTER_FACTOR * undelayed, MUCH_EVIDENCE)
        return likeness > PLAUSIBLE and self.likeness[changed].sum() > enough

    @cached_property
    def instants(self) -> np.ndarray:
        """The steps that begin at an instant whose delay is sure. The last step's end counts as one more."""
        sure = np.append(self.sure & ~self.slips, self.sure[-1])
        if self.slips.any():  # eyes that have slipped may do so again, too near an end to show
            sure[[0, -1]] = False
        return np.flatnonzero(~widened(~sure, GUARDED_STEPS))

    def steadied(self, source: StereoSource) -> StereoSource:
        """The source with the first delay applied throughout."""
        return source.retimed(self.clocks_s[1] + self.first_delay_s)

    def mended(self, source: StereoSource) -> StereoSource:
        """The source paired anew, less the frames whose delay is in doubt. No pair may be left."""
        left_s, right_s = self.clocks_s
        delays = self.path.delays.take(self.instants, mode="clip")
        left_frames, _ = self._frames_at(left_s, self.instants)
        right_frames, which = self._frames_at(right_s, self.instants - delays)
        if not len(right_frames):
            return source.only(np.zeros(len(source), bool))
        # A frame in doubt keeps the delay before it, as far as that leaves the frames in order.
        latest = np.searchsorted(right_frames, np.arange(len(right_s)), "right") - 1
        corrected_s = right_s + delays[which][latest.clip(0)] * self.comparison.step_s
        paired = source.retimed(np.minimum.accumulate(corrected_s[::-1])[::-1])
        is_sure = np.isin(paired.frames[:, 0], left_frames) & np.isin(paired.frames[:, 1], right_frames)
        if self.stretch != 1:  # the times are only estimates, so the nearer of two frames is not sure
            is_sure &= paired.skews_s < CLOSE_PERIODS * self.comparison.step_s
        return paired.only(is_sure)

    def _frames_at(self, clock_s: np.ndarray, steps: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The frames of a track that were taken as one of these steps began, and the index of that step."""
        if not len(steps):
            return steps, steps
        starts_s = self.comparison.times_s(steps)
        which = nearest(clock_s, starts_s)
        is_at_start = abs(clock_s - starts_s[which]) <= PAIRING_PERIODS * self.comparison.step_s
        return np.flatnonzero(is_at_start), which[is_at_start]

    def backwards(self) -> "Following":
        """The same, with the right eye played backwards."""
        left, right = self.changes
        return Following((left, right.backwards()), self.clocks_s)
