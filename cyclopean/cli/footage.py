"""Commands that make or read footage."""

from contextlib import nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

import analysis
import capture
from capture import FootageSettings, InputError, PatchSettings, WorldSettings
from capture.support import FIGURE_SUFFIXES, Progress

from .framework import Force, OutputFile, OutputFolder, Result, Scheduler, Seed
from .helping import CONTROLS
from .wording import inspection_lines, patch_lines, recording_warnings, set_aside_warnings

AllowFaults = Annotated[
    bool,
    typer.Option(
        "--allow-faults",
        help="Go on with footage that would be refused, as a control.",
        rich_help_panel=CONTROLS,
    ),
]


@dataclass(frozen=True)
class Footage:
    """The arguments that name recordings."""

    footage: Annotated[list[Path] | None, typer.Argument(help="Recordings that each hold both eyes.")] = None
    left: Annotated[
        list[Path] | None,
        typer.Option(metavar="PATH", help="The left eye's video or folder; may be repeated."),
    ] = None
    right: Annotated[
        list[Path] | None, typer.Option(metavar="PATH", help="The right eye's, one for each --left.")
    ] = None

    calibration: Annotated[
        list[str] | None,
        typer.Option(
            metavar="PATH", help="A calibration file or folder, twice for one file an eye; or `none`."
        ),
    ] = None

    def open(self, settings: FootageSettings) -> "list[capture.StereoSource]":
        left, right = self.left or [], self.right or []
        if len(left) != len(right):
            raise InputError(f"Each --left needs a --right; there are {len(left)} and {len(right)}.")
        recordings = [(path, None) for path in self.footage or []] + list(zip(left, right))
        if not recordings:
            raise InputError("No footage was given. Name a stereo recording, or give --left and --right.")
        calibration = [] if self.calibration == ["none"] else self.calibration or None
        return [
            capture.open_footage(path, other, settings, calibration=calibration, defer=True)
            for path, other in recordings
        ]


def synth(
    output: OutputFile, world: WorldSettings, progress: Progress, seed: Seed = 0, force: Force = False
) -> Result:
    """Film the synthetic world, as a lossless stereo .mkv file.

    Example: cyclopean synth -o clip.mkv --baseline 0.12 --vergence 4
    """
    footage = capture.World(world, seed).footage()
    earlier = capture.write_footage(footage, output, force=force, progress=progress)
    summary = {
        "output": str(output),
        "set_aside": earlier and str(earlier),
        "synthetic": True,
        "seed": seed,
        "settings": asdict(world),
    }
    line = f"Wrote {output}: {world.frames} pairs of {world.width_px}x{world.height_px}"
    return Result(summary, [line], set_aside_warnings(earlier))


def extract(
    output: OutputFolder,
    footage: Footage,
    reading: FootageSettings,
    settings: PatchSettings,
    progress: Progress,
    seed: Seed = 0,
    force: Force = False,
    allow_faults: AllowFaults = False,
    scheduler: Scheduler = None,
) -> Result:
    """Cut a patch set from footage.

    Example: cyclopean extract --left left.mp4 --right right.mp4 -o patches
    """
    patches = capture.extract(
        footage.open(reading),
        settings,
        seed=seed,
        output=output,
        force=force,
        allow_faults=allow_faults,
        scheduler=scheduler,
        progress=progress,
    )
    summary = {"output": str(output), "samples": len(patches), **patches.origin.record()}
    lines = [*patch_lines(patches.origin), f"Wrote {output}"]
    return Result(summary, lines, recording_warnings(patches.recordings))


def joint_summary(each: list[dict[str, Any]]) -> dict[str, Any]:
    """One summary for the inspections of several recordings. A side that differs among them is None."""

    def shared(side: str) -> int | None:
        lengths = {found[side] for found in each}
        return lengths.pop() if len(lengths) == 1 else None

    return {
        "pairs": sum(found["pairs"] for found in each),
        "width": shared("width"),
        "height": shared("height"),
        "usable": all(found["usable"] for found in each),
        "ready": all(found["ready"] for found in each),
        "findings": [
            {**finding, "recording": found["name"]} for found in each for finding in found["findings"]
        ],
        "recordings": each,
    }


def inspect(
    footage: Footage,
    reading: FootageSettings,
    settings: PatchSettings,
    progress: Progress,
    output: Annotated[
        Path | None, typer.Option("-o", "--output", help="Draw a sheet: PNG, PDF or SVG.")
    ] = None,
    seed: Seed = 0,
    force: Force = False,
) -> Result:
    """Say what footage is, and what is wrong with it.

    Example: cyclopean inspect --left left.mp4 --right right.mp4 -o sheet.png
    """
    from capture.support import staged_file
    from capture.survey import inputs_of

    sources = footage.open(reading)
    with (
        staged_file(output, FIGURE_SUFFIXES, force, inputs_of(sources)) if output else nullcontext() as sheet
    ):
        inspections = [capture.inspect(source, settings, seed=seed, progress=progress) for source in sources]
        if sheet:
            analysis.save_figure(analysis.plot_inspection(*inspections), sheet)
    each = [inspection.summary() for inspection in inspections]
    summary = each[0] if len(each) == 1 else joint_summary(each)
    lines = [line for found in each for line in inspection_lines(found)]
    return Result(summary, lines, tuple(warning for found in each for warning in found["warnings"]))
