"""Commands that work with live cameras."""

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import analysis
import capture
from capture import CameraSettings, InputError, WorldSettings
from capture.support import Address

from .framework import Result, Seed, address_option, stage_lines
from .wording import set_aside_warnings

if TYPE_CHECKING:
    from capture.cameras import LivePair, Tally

RATE_TOLERANCE = 0.05
TERMINAL_EVERY_S, LOG_EVERY_S = 0.2, 5.0
Left = Annotated[str | None, address_option("CAM", "The left camera: an index, a device path or a URL.")]
Right = Annotated[str | None, address_option("CAM", "The right camera.")]


def choose_cameras(both: str | None, left: str | None, right: str | None) -> tuple[str, str | None]:
    if both and not (left or right):
        return both, None
    if left and right and not both:
        return left, right
    raise InputError("Give --left and --right, or one source that holds both eyes.")


@contextmanager
def stopped_by_signals(rig: "capture.LiveRig") -> Iterator[None]:
    """Let Ctrl-C end the stream between two pairs, not in the middle of writing one."""
    previous = {
        number: signal.signal(number, lambda *_: rig.stop.set()) for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def status(tally: "Tally") -> str:
    return (
        f"{tally.duration_s:.1f} s, {tally.pairs:,} pairs at {tally.rate_hz:.1f} Hz, "
        f"skew {1000 * tally.skew_s:.1f} ms, dropped {tally.dropped[0]} left and {tally.dropped[1]} right"
    )


def refusals(granted: dict[str, Any], settings: CameraSettings) -> Iterator[str]:
    """What was asked of a camera and is not what it gives."""
    exact = {
        "width": settings.width_px,
        "height": settings.height_px,
        "pixel_format": settings.pixel_format,
        "exposure": settings.exposure,
    }
    for name, wish in exact.items():
        if wish is not None and wish != granted[name]:
            yield f"{name.replace('_', ' ')} {wish}"
    if settings.rate_hz and abs(granted["rate_hz"] / settings.rate_hz - 1) >= RATE_TOLERANCE:
        yield f"rate {settings.rate_hz}"


def grant_line(granted: dict[str, Any], settings: CameraSettings) -> str:
    line = "{camera} gives {width}x{height} at {rate_hz} Hz".format(**granted)
    if granted["pixel_format"]:
        line += f" in {granted['pixel_format']}"
    if refused := ", ".join(refusals(granted, settings)):
        line += f"; it did not grant {refused}"
    return line


def camera_list() -> Result:
    from capture.cameras import this_system

    found = capture.list_cameras()
    lines = [
        "{index}: {width}x{height} {pixel_format} ".format(**each) + (each["path"] or "") for each in found
    ]
    return Result({"cameras": found}, lines or [f"No cameras were found.{this_system().permission}"])


class Monitor:
    """Keeps the user told how a take is going, in a line of status and in the preview if there is one."""

    def __init__(self, rig: "capture.LiveRig", window: "analysis.Preview | None", is_recording: bool) -> None:
        self.rig, self.window, self.is_recording = rig, window, is_recording
        self.on_terminal = sys.stderr.isatty()
        self.due_s = 0.0

    def __call__(self, pair: "LivePair", tally: "Tally") -> None:
        if tally.pairs == 1:
            for warning in set_aside_warnings(tally.set_aside):
                print(warning, file=sys.stderr, flush=True)
        if tally.duration_s >= self.due_s:
            print(status(tally), end="  \r" if self.on_terminal else "\n", file=sys.stderr, flush=True)
            self.due_s = tally.duration_s + (TERMINAL_EVERY_S if self.on_terminal else LOG_EVERY_S)
        if self.window:
            self.window.show(*pair.images, status(tally))
            if self.window.closed and not self.is_recording:
                self.rig.stop.set()


def take_result(rig: "capture.LiveRig", output: Path | None) -> Result:
    """What there is to say once a rig has stopped. A fault does not hide what was recorded before it."""
    tally = rig.tally
    if output and not tally.pairs:
        raise InputError(
            " ".join([f"{tally.fault} Nothing was recorded.", *set_aside_warnings(tally.set_aside)])
        )
    if tally.fault:
        kept = " What was recorded until then is kept." if output else ""
        print(f"\nError: {tally.fault}{kept}", file=sys.stderr)
    summary = {"output": output and str(output), "synthetic": False, **asdict(tally), "cameras": rig.granted}
    line = f"Wrote {output}: {status(tally)}" if output else status(tally)
    return Result(summary, [line], status=1 if tally.fault else 0)


def record_synthetic(output: Path, settings: CameraSettings, seed: int, force: bool, reason: str) -> Result:
    asked = {
        name: value for name in ("width_px", "height_px", "rate_hz") if (value := getattr(settings, name))
    }
    world = WorldSettings(**asked)
    if settings.duration_s:
        world = replace(world, frames=max(2, round(settings.duration_s * world.rate_hz)))
    print(f"Warning: {reason}\nRecording the synthetic world instead...", file=sys.stderr)
    footage = capture.World(world, seed).footage()
    earlier = capture.write_footage(footage, output, force=force, keep_synthetic=True)
    summary = {
        "output": str(output),
        "set_aside": earlier and str(earlier),
        "synthetic": True,
        "pairs": world.frames,
        "dropped": [0, 0],
        "fault": None,
    }
    return Result(summary, [f"Wrote {output}: {world.frames} synthetic pairs"], set_aside_warnings(earlier))


def record(
    settings: CameraSettings,
    camera: Annotated[str | None, typer.Argument(help="One side-by-side camera.", parser=Address)] = None,
    left: Left = None,
    right: Right = None,
    output: Annotated[Path | None, typer.Option("-o", "--output", help="The .mkv file to write.")] = None,
    preview: Annotated[
        Literal["side-by-side", "anaglyph"] | None, typer.Option(help="Show the view; without -o, only that.")
    ] = None,
    fallback: Annotated[
        Literal["synthetic"] | None, typer.Option(help="If a camera is absent, record the synthetic world.")
    ] = None,
    list_cameras: Annotated[
        bool, typer.Option("--list", help="List the attached cameras, and stop.")
    ] = False,
    seed: Seed = 0,
    force: Annotated[bool, typer.Option("--force", help="Set aside a recording that is in the way.")] = False,
) -> Result:
    """Record a camera pair losslessly, with timestamps.

    Example: cyclopean record --left 0 --right 1 --pixel-format MJPG --duration 60 -o clip.mkv
    """
    from capture.cameras import check_take

    if list_cameras:
        return camera_list()
    addresses = choose_cameras(camera, left, right)
    if output:
        output = check_take(output, force)
    elif not preview:
        raise InputError("Give a file to record to with -o, or --preview to aim the rig.")
    window = analysis.Preview(preview) if preview else None
    try:
        rig = capture.LiveRig(*addresses, settings, progress=stage_lines())
    except capture.NoCameraError as error:
        if not (fallback and output):
            raise
        return record_synthetic(output, settings, seed, force, str(error))
    monitor = Monitor(rig, window, is_recording=bool(output))
    with rig, stopped_by_signals(rig):
        for granted in rig.granted:
            print(grant_line(granted, settings), file=sys.stderr)
        if output:
            capture.record(rig, output, force=force, watch=monitor)
        else:
            for pair in rig:
                monitor(pair, rig.tally)
    return take_result(rig, output)
