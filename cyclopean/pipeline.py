"""The whole job in one call."""

from collections.abc import Sequence
from tempfile import TemporaryDirectory

import analysis
import capture
import stability
from capture.messages import Progress, silent
from capture.storage import AnyPath, staged_folder

RESULTS = ("gallery.png", "cells.npz")


def learn(
    footage: capture.StereoSource | Sequence[capture.StereoSource],
    output: AnyPath,
    patch_settings: capture.PatchSettings | None = None,
    train_settings: stability.TrainSettings | None = None,
    *,
    seed: int = 0,
    force: bool = False,
    allow_faults: bool = False,
    progress: Progress = silent,
) -> "stability.Population":
    """Extract patches, train cells on them, and write `cells.npz` and `gallery.png` in `output`."""
    with staged_folder(output, RESULTS, force) as scratch:
        with TemporaryDirectory(dir=scratch) as folder:
            patches = capture.extract(
                footage,
                patch_settings,
                seed=seed,
                output=folder,
                allow_faults=allow_faults,
                progress=progress,
            )
            population = stability.train(patches, train_settings, seed=seed, progress=progress)
            del patches  # Windows cannot remove a file that is still mapped
        population.save(scratch / "cells.npz")
        analysis.save_figure(analysis.plot_gallery(population), scratch / "gallery.png")
    return population
