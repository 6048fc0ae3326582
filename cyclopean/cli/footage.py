"""Commands that make or read footage."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

import capture
from capture.messages import InputError, Progress
from capture.settings import PatchSettings, WorldSettings

from .framework import Force, OutputFile, OutputFolder, Result, Seed
from .wording import footage_warnings, patch_lines

AllowFaults = Annotated[
    bool,
    typer.Option("--allow-faults", help="Go on with still, identical or unsynchronised eyes, as a control."),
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

    def open(self) -> "list[capture.StereoSource]":
        left, right = self.left or [], self.right or []
        if len(left) != len(right):
            raise InputError(f"Each --left needs a --right; there are {len(left)} and {len(right)}.")
        recordings = [(path, None) for path in self.footage or []] + list(zip(left, right))
        if not recordings:
            raise InputError("No footage was given. Name a stereo recording, or give --left and --right.")
        return [capture.open_footage(*paths) for paths in recordings]


def synth(
    output: OutputFile, world: WorldSettings, progress: Progress, seed: Seed = 0, force: Force = False
) -> Result:
    """Film the synthetic world, as a lossless stereo .mkv file.

    Example: cyclopean synth -o clip.mkv --baseline 0.12 --vergence 4
    """
    capture.write_footage(capture.World(world, seed).footage(), output, force=force, progress=progress)
    summary = {"output": str(output), "synthetic": True, "seed": seed, "settings": asdict(world)}
    return Result(summary, [f"Wrote {output}: {world.frames} pairs of {world.width_px}x{world.height_px}"])


def extract(
    output: OutputFolder,
    footage: Footage,
    settings: PatchSettings,
    progress: Progress,
    seed: Seed = 0,
    force: Force = False,
    allow_faults: AllowFaults = False,
) -> Result:
    """Cut a patch set from footage.

    Example: cyclopean extract --left left.mp4 --right right.mp4 -o patches
    """
    found = capture.extract(
        footage.open(),
        settings,
        seed=seed,
        output=output,
        force=force,
        allow_faults=allow_faults,
        progress=progress,
    ).provenance
    summary = {"output": str(output), "samples": settings.samples, **found}
    return Result(summary, [*patch_lines(found), f"Wrote {output}"], footage_warnings(found))
