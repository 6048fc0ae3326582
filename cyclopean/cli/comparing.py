"""Commands that set the cells beside other models."""

from pathlib import Path
from typing import Annotated

import typer

import cyclopean
from analysis import ContestSettings, CurriculumSettings
from capture import FootageSettings
from capture.support import Progress

from .cells import CellsFile
from .footage import Footage
from .framework import Force, OutputFile, OutputFolder, Result, Seed
from .wording import curriculum_lines, footage_warnings

Scenes = Annotated[
    list[Path] | None,
    typer.Option(
        metavar="PATH", help="Middlebury folders to take labels from. Unset: scikit-image's motorcycle."
    ),
]


def curriculum(
    output: OutputFolder,
    settings: CurriculumSettings,
    progress: Progress,
    all_readings: Annotated[
        bool, typer.Option("--all-readings", help="Also tabulate every reading.")
    ] = False,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Run the supervised experiment of Dominguez and Jacobs.

    Example: cyclopean curriculum -o curriculum --runs 100 --all-readings
    """
    summary = cyclopean.curriculum(
        output, settings, all_readings=all_readings, seed=seed, force=force, progress=progress
    )
    lines = [*curriculum_lines(summary), f"Wrote {output / 'report.html'} and models.npz"]
    return Result({"output": str(output), **summary}, lines)


def compare(
    output: OutputFolder,
    footage: Footage,
    reading: FootageSettings,
    settings: ContestSettings,
    progress: Progress,
    scenes: Scenes = None,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Benchmark stability and its rivals on one disparity task.

    This is a benchmark of methods: it trains each one afresh. To compare runs of your own, use `sweep`.

    Example: cyclopean compare clip.mkv -o contest --scenes middlebury
    """
    contest = cyclopean.compare(
        footage.open(reading),
        output,
        settings,
        scenes=scenes or (),
        seed=seed,
        force=force,
        progress=progress,
    )
    summary = contest.summary()
    lines = [repr(contest), f"Wrote {output / 'report.html'} and networks.npz"]
    return Result({"output": str(output), **summary}, lines, footage_warnings(summary))


def disparity(
    cells_file: CellsFile,
    left: Annotated[Path, typer.Argument(help="The left image.")],
    right: Annotated[Path, typer.Argument(help="The right image.")],
    output: OutputFile,
    truth: Annotated[
        Path | None, typer.Option(help="An image of the true disparity, to draw beside the map.")
    ] = None,
    search: Annotated[
        tuple[float, float] | None,
        typer.Option(
            metavar="LOW HIGH",
            help="Disparities to try, in px, on images whose rows are aligned. Unset: from matched features.",
        ),
    ] = None,
    scenes: Scenes = None,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Draw the disparity map that the cells read from a stereo pair.

    An output that ends in .npy gets the map as an array.

    Example: cyclopean disparity cells.npz left.png right.png -o map.png
    """
    from analysis.contest import write_disparity_map  # not at the top, so that --help stays instant

    found = write_disparity_map(
        cells_file, left, right, output, truth, search_px=search, scenes=scenes or (), seed=seed, force=force
    )
    summary = found.summary()
    line = f"Wrote {output}"
    if summary["within_1px"] is not None:
        line += f": {summary['within_1px']:.0%} within 1 px of the truth"
    return Result({"output": str(output), **summary}, [line])
