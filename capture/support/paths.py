"""Paths and text files as users give them."""

import os
from pathlib import Path

import webencodings

from .messages import InputError
from .urls import Address, is_url

AnyPath = str | os.PathLike[str]
IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff", ".bmp", ".pgm", ".ppm", ".webp", ".mpo", ".jps")
FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


def as_path(path: AnyPath) -> Path:
    """A user's path, with `~` expanded. A URL is refused before it can reach a message."""
    if not isinstance(path, str | os.PathLike) or not isinstance(os.fspath(path), str):
        raise InputError(f"A path is needed, as text or a `Path`, not {type(path).__name__}.")
    if is_url(path):
        raise InputError(
            f"{Address(path)} is a URL, where a file or folder is needed. "
            "To use a camera, first store its frames with `cyclopean record`."
        )
    return Path(os.path.expanduser(path))  # noqa: PTH111 - pathlib's raises on a file named "~draft.mp4"


def existing(path: AnyPath) -> Path:
    """A user's path, which must exist."""
    found = as_path(path)
    if not found.exists():
        raise InputError(f"{path} does not exist. Check the path.")
    return found


def printable(name: str) -> str:
    """A file's name as text that can be stored and drawn, even where its bytes are not UTF-8."""
    return name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def read_text(path: Path) -> str:
    """A text file as any editor saves it."""
    return webencodings.decode(path.read_bytes(), "utf-8")[0]
