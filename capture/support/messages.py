"""How library code speaks to its caller: errors, findings and progress."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

Progress = Callable[[str, int, int | None], None]
"""Called with a stage's name, the steps done, and their total if it is known."""


def silent(stage: str, done: int, total: int | None) -> None:
    """Report no progress."""


class InputError(ValueError):
    """Something the user can mend. The message names the cause and the cure."""


def check_progress(progress: object) -> None:
    """Refuse a `progress` that cannot be called."""
    if not callable(progress):
        raise InputError(
            f"progress must be a function of (stage, done, total), not {type(progress).__name__}."
        )


class DiskError(InputError):
    """The disk is full or cannot be written. The same job may well succeed later."""


class Finding(NamedTuple):
    """A fault in footage.

    Attributes
    ----------
    code
        For programs, such as `gap` or `swapped`.
    message
        For people.
    """

    code: str
    message: str


def first_few(names: Sequence[str], count: int = 3) -> str:
    """Some names as a list for a message, with the number of those that are left off."""
    further = f" and {len(names) - count} more" if len(names) > count else ""
    return ", ".join(names[:count]) + further
