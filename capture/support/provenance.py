"""Say where a result came from, and tell whether its input has changed."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

from .messages import InputError

DIGEST_LENGTH = 16
READ_WHOLE_BYTES = 2**27


def digest(parts: Iterable[bytes]) -> str:
    """A short hash of some bytes."""
    hashed = hashlib.sha256()
    for part in parts:
        hashed.update(part)
    return hashed.hexdigest()[:DIGEST_LENGTH]


def signature(description: object) -> str:
    """A digest of anything that JSON can hold."""
    return digest([json.dumps(description, sort_keys=True).encode()])


def files_revision(paths: Sequence[Path]) -> str:
    """A digest that changes when any of these files does.

    Files that are quick to read are known by their contents, and larger sets by their sizes and times.
    """
    stats = [path.stat() for path in paths]
    if sum(stat.st_size for stat in stats) <= READ_WHOLE_BYTES:
        return digest(path.read_bytes() for path in paths)
    return signature([(stat.st_size, stat.st_mtime_ns) for stat in stats])


def library_versions(*names: str) -> dict[str, str]:
    """The installed versions of cyclopean, numpy and these distributions."""
    return {name: version(name) for name in ("cyclopean", "numpy", *names)}


def opencv_version() -> dict[str, str]:
    """OpenCV's version by its own account, since it is distributed under many names."""
    return {"opencv": import_module("cv2").__version__}


def parse_provenance(text: str | bytes, kind: str, newest: int, path: Path) -> dict[str, Any]:
    """Read the JSON that describes a stored file, refusing other kinds and newer versions."""
    provenance = json.loads(text)
    if not isinstance(provenance, dict) or provenance.get("format") != kind:
        raise InputError(f"{path} is not in the {kind} format.")
    if provenance["format_version"] > newest:
        raise InputError(
            f"{path} has format version {provenance['format_version']}, and this cyclopean reads up to "
            f"{newest}. Upgrade cyclopean."
        )
    return provenance
