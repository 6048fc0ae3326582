"""Name the mistakes in a call of `extract` or `inspect`, before any work starts."""

from ..footage.source import StereoSource
from ..support.messages import InputError
from ..survey.opening import Footage, as_sources


def check_scheduler(scheduler: object) -> None:
    """Refuse a `scheduler` that is neither unset nor an address."""
    if scheduler is not None and not isinstance(scheduler, str):
        raise InputError(f"scheduler must be a Dask scheduler's address, not {type(scheduler).__name__}.")


def only_recording(footage: Footage) -> StereoSource:
    """The recording that `inspect` was given, which must be a single one."""
    sources = as_sources(footage)
    if len(sources) > 1:
        raise InputError(f"inspect takes one recording, not {len(sources)}. Inspect each in turn.")
    return sources[0]
