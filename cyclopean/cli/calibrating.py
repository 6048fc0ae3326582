"""The command that calibrates a rig from a chessboard."""

import re
import sys
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

import analysis
import capture
from capture import CameraSettings, FootageSettings, InputError
from capture.support import NO_INPUTS, Address, Progress, output_file

from .framework import Force, OutputFile, Result, address_option
from .rig import choose_cameras, stopped_by_signals
from .wording import set_aside_warnings

CALIBRATION_S, SNAPSHOTS = 45, 90


def parse_board(text: str) -> tuple[int, int]:
    """The inner corners across and down, from text such as "9x6"."""
    corners = re.fullmatch(r"\s*(\d+)\s*[x,*\N{MULTIPLICATION SIGN}]\s*(\d+)\s*", text.lower())
    if not corners:
        raise InputError(f"--board takes the inner corners as in 9x6, not {text!r}.")
    return int(corners[1]), int(corners[2])


def live_snapshots(
    addresses: tuple[str, str | None], cameras: CameraSettings, progress: Progress
) -> "capture.StereoSource":
    every_s = (cameras.duration_s or CALIBRATION_S) / SNAPSHOTS
    with capture.LiveRig(*addresses, cameras, progress=progress) as rig, stopped_by_signals(rig):
        snapshots = rig.snapshots(SNAPSHOTS, every_s, progress)
    if rig.tally.fault:
        print(f"Warning: {rig.tally.fault} Going on with {len(snapshots)} snapshots.", file=sys.stderr)
    return snapshots


@contextmanager
def kept_on_failure(snapshots: "capture.StereoSource", path: Path) -> Iterator[None]:
    """Store the snapshots if the work on them fails, since they cannot be taken again."""
    try:
        yield
    except BaseException as error:
        earlier = capture.write_footage(snapshots, path, force=True, keep_synthetic=True)
        error.add_note(f"The snapshots are kept in {path}. Give it in place of the cameras to try again.")
        for warning in set_aside_warnings(earlier):
            error.add_note(warning)
        raise


def stored_boards(addresses: tuple[str, str | None], reading: FootageSettings) -> "capture.StereoSource":
    """Footage as the cameras are wired and paired. A calibration describes them, not a corrected view."""
    source = capture.open_footage(*addresses, reading, calibration=[], defer=True)
    return replace(source, pending=None)


def calibrate(
    output: OutputFile,
    board: Annotated[str, typer.Option(metavar="COLSxROWS", help="The board's inner corners, such as 9x6.")],
    reading: FootageSettings,
    cameras: CameraSettings,
    progress: Progress,
    footage: Annotated[
        str | None, typer.Argument(help="A recording or a camera that holds both eyes.", parser=Address)
    ] = None,
    left: Annotated[str | None, address_option("SOURCE", "The left eye's video, folder or camera.")] = None,
    right: Annotated[str | None, address_option("SOURCE", "The right eye's.")] = None,
    square: Annotated[float, typer.Option(help="Side of a square; the baseline takes its unit.")] = 1.0,
    force: Force = False,
) -> Result:
    """Calibrate a rig from chessboard footage, stored or live.

    Example: cyclopean calibrate boards.mkv --board 9x6 --square 0.025 -o rig.yaml
    """
    from capture.cameras import is_camera
    from capture.support import staged_folder

    corners = parse_board(board)
    output = output_file(output, [".yaml", ".yml"])
    addresses, figure_name = choose_cameras(footage, left, right), f"{output.stem}-coverage.png"
    source = None if is_camera(addresses[0]) else stored_boards(addresses, reading)
    # A calibration belongs in its footage's folder, as long as the figure is not taken for a frame there.
    inputs = source.inputs._replace(homes=()) if source else NO_INPUTS
    with (
        ExitStack() as rescue,
        staged_folder(output.parent, [figure_name, output.name], force, inputs) as scratch,
    ):
        if source is None:
            source = live_snapshots(addresses, cameras, progress)
            rescue.enter_context(kept_on_failure(source, output.with_name(f"{output.stem}-snapshots.mkv")))
        source = source.swapped() if reading.swap_eyes else source
        fit = capture.calibrate(source, corners, square, progress=progress)
        fit.calibration.save(scratch / output.name)
        analysis.save_figure(analysis.plot_coverage(fit), scratch / figure_name)
    summary = fit.summary()
    lines = [
        "{views} views used and {dropped_views} dropped; the board covered {coverage:.0%} of the view".format(
            **summary
        ),
        "Reprojection error {reprojection_error_px:.2f} px, row error {row_error_px:.2f} px".format(
            **summary
        ),
        f"Wrote {output} and {figure_name}",
    ]
    warnings = ("The right camera is on the left. Add --swap-eyes.",) if summary["swapped"] else ()
    return Result({"output": str(output), **summary}, lines, warnings)
