"""The command line. Commands parse arguments, call the public API and describe the result."""

import gc
import os
import signal
import sys

import typer

from capture.messages import InputError

from . import cells, comparing, footage, measuring, rig
from .framework import register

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
    rig.calibrate,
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


def run(arguments: list[str]) -> int:
    """Run one command and return its exit status. A user's mistake costs a line or two."""
    try:
        return app(arguments or ["--help"], prog_name="cyclopean", standalone_mode=False) or 0
    except typer.TyperException as error:
        message, status = f"{error.format_message()} See --help.", 2
    except InputError as error:
        message, status = str(error), 1
    except OSError as error:
        message, status = f"{error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1
    except MemoryError:
        message, status = "Out of memory. Ask for fewer samples or cells.", 1
    print(f"Error: {message}", file=sys.stderr)
    return status


def main() -> None:
    # Unwind on a polite kill too, so that scratch files go and a recording is closed.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    # Failures are reported in our own words, so the libraries' logs would only bury them.
    os.environ.setdefault("OPENCV_LOG_LEVEL", "SILENT")
    os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")
    # Importing torch makes so many objects that sweeping them for cycles is a good part of a short run.
    gc.set_threshold(200_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
