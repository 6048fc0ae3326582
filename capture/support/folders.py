"""Folders as users fill them."""

from pathlib import Path


def visible(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if not path.name.startswith("."))
