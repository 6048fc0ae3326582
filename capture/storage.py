"""Results that appear whole or not at all, and say where they came from."""

import hashlib
import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import webencodings

from .messages import InputError

AnyPath = str | PathLike[str]
FIGURE_SUFFIXES = (".png", ".pdf", ".svg")


def check_output(path: Path, force: bool) -> Path:
    """Refuse a file that cannot or may not be written. Returns its nearest folder that exists."""
    if path.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file.")
    if path.exists() and not force:
        raise InputError(f"{path} exists. Choose another output, or replace it with --force.")
    folder = next(parent for parent in path.absolute().parents if parent.exists())
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: {folder} is a file. Choose another output.")
    return folder


def unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write in {folder}: {error.strerror}. Choose another output.")


def publish(scratch: Path, folder: Path, names: Sequence[str], force: bool) -> None:
    """Move finished results into `folder`, in order. Its other files are never touched."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in names:
        check_output(folder / name, force)  # another run may have finished meanwhile
    if len(names) > 1:
        (folder / names[-1]).unlink(missing_ok=True)  # the last file vouches for the others
    for name in names:
        if (scratch / name).exists():
            (scratch / name).replace(folder / name)
        else:  # a result that this run has no use for must not linger from another
            (folder / name).unlink(missing_ok=True)


@contextmanager
def staged_folder(folder: AnyPath, names: Sequence[str], force: bool) -> Iterator[Path]:
    """Yield a scratch folder, and on success publish `names` from it."""
    folder = Path(folder)
    for name in names:
        nearest = check_output(folder / name, force)
    try:
        scratch = TemporaryDirectory(prefix=".cyclopean-", dir=nearest)
    except OSError as error:
        raise unwritable(nearest, error) from error
    with scratch:
        yield Path(scratch.name)
        publish(Path(scratch.name), folder, names, force)


def check_suffix(path: Path, suffixes: Sequence[str]) -> None:
    if path.suffix.lower() not in suffixes:
        raise InputError(f"The output {path} must end in {' or '.join(suffixes)}.")


def check_file(path: Path, suffixes: Sequence[str], force: bool) -> None:
    check_suffix(path, suffixes)
    check_output(path, force)


@contextmanager
def staged_file(path: AnyPath, suffixes: Sequence[str], force: bool) -> Iterator[Path]:
    """Yield a scratch path that becomes `path` on success."""
    path = Path(path)
    check_suffix(path, suffixes)
    with staged_folder(path.parent, [path.name], force) as scratch:
        yield scratch / path.name


def digest(parts: Iterable[bytes]) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()[:16]


def library_versions(*names: str) -> dict[str, str]:
    return {name: version(name) for name in ("cyclopean", "numpy", *names)}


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


def read_text(path: Path) -> str:
    """A text file as any editor saves it."""
    return webencodings.decode(path.read_bytes(), "utf-8")[0]
