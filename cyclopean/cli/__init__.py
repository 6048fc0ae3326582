"""The command line. Commands parse arguments, call the public API and describe the result."""

import gc
import logging
import os
import re
import sys
from collections.abc import Iterator

import typer

from capture.support import Address, is_url

from . import calibrating, cells, comparing, footage, measuring, rig
from .framework import register
from .stopping import describe, report_failure, stop_promptly_on_signals

LIBRARY_SETTINGS = {
    # Failures are reported in our own words, so the libraries' logs would only bury them.
    "OPENCV_LOG_LEVEL": "SILENT",
    "OPENCV_FFMPEG_LOGLEVEL": "-8",
    # These pools would spin while they wait, BLAS's as soon as it is loaded.
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_WAIT_POLICY": "passive",
    # Loading these is what makes Media Foundation slow to open a camera.
    "OPENCV_VIDEOIO_MSMF_ENABLE_HW_TRANSFORMS": "0",
}

app = typer.Typer(
    help="Learn binocular receptive fields from stereo movies.",
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
)
for command in (
    cells.learn,
    cells.demo,
    rig.record,
    calibrating.calibrate,
    footage.synth,
    footage.inspect,
    footage.extract,
    cells.train,
    cells.gallery,
    measuring.analyze,
    measuring.features,
    measuring.replicate,
    comparing.curriculum,
    comparing.compare,
    comparing.disparity,
    cells.sweep,
):
    register(app, command)


def concealed(arguments: list[str]) -> Iterator[str]:
    """The arguments with each URL wrapped, before the parser or anything else can quote it."""
    for argument in arguments:
        if not is_url(argument):
            yield argument
            continue
        if joined := re.fullmatch(r"(--[\w-]+)=(.*)", argument):
            flag, argument = joined.groups()
            yield flag
        yield Address(argument)


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. A user's mistake costs a line or two."""
    try:
        return (
            app(list(concealed(arguments)) or ["--help"], prog_name="cyclopean", standalone_mode=False) or 0
        )
    except typer.TyperException as error:
        report_failure(f"Error: {error.format_message()} See --help.", error)
        return 2
    except Exception as error:
        if (cause := describe(error)) is None:
            raise
        report_failure(f"Error: {cause}", error)
        return 1


def main() -> None:
    stop_promptly_on_signals()
    for name, value in LIBRARY_SETTINGS.items():
        os.environ.setdefault(name, value)
    for name in ("distributed.client", "distributed.batched"):
        logging.getLogger(name).disabled = True
    sys.stdout.reconfigure(errors="backslashreplace")  # type: ignore[union-attr]
    # Importing torch makes so many objects that sweeping them for cycles is a good part of a short run.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
