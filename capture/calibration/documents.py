"""Calibration files of any syntax, as plain dictionaries."""

import configparser
import re
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import cv2
import numpy as np
import yaml

from ..support.messages import InputError
from ..support.paths import read_text

Document = dict[str, Any]

MAX_BYTES = 2**28  # remap tables hold several numbers for each pixel
MAX_PARSED_CHARACTERS = 2**24
MANY_CHARACTERS = 2**16
QUOTED_CHARACTERS = 160
# OpenCV's "%YAML:1.0" is not valid YAML, and XML takes no "#" after its end.
SKIPPED_LINES = ("#", "%YAML")
ZED_SECTION = re.compile(r"^\s*\[STEREO\]", re.MULTILINE | re.IGNORECASE)
KITTI_ROW = re.compile(r"^\s*(P\w*:|K_\d\d:)?( *[-+.\deE]+(?= |$)){9,}$", re.MULTILINE)
OST_SECTION = re.compile(r"^\s*\[image\]$", re.MULTILINE)
OST_KEYS = {  # and what ROS calls each in YAML
    "width": "image_width",
    "height": "image_height",
    "camera matrix": "camera_matrix",
    "distortion": "distortion_coefficients",
    "rectification": "rectification_matrix",
    "projection": "projection_matrix",
}
TEXT_ERRORS = (yaml.YAMLError, ElementTree.ParseError, configparser.Error, RecursionError, cv2.error)
ARCHIVE_ERRORS = (zipfile.BadZipFile, zlib.error, EOFError, ValueError)
NO_PICKLES = "is a pickle, which could run any code. Save its arrays with `numpy.savez`"
UNREAD_SUFFIXES = {
    ".p": NO_PICKLES,
    ".pkl": NO_PICKLES,
    ".pickle": NO_PICKLES,
    ".mat": "is MATLAB's own format. Write the results of `stereoParametersToOpenCV` as YAML",
}


def numbers(node: Any) -> np.ndarray:
    """The numbers in a matrix, however it is written: flat, nested, as text or under `data`."""
    if isinstance(node, dict):
        return numbers(node["data"])
    if isinstance(node, str):
        return np.array(node.split(), float)
    return np.array(node, float).ravel()


def significant_lines(text: str) -> list[str]:
    """The lines that say something, with every blank a plain space."""
    lines = text.replace("\N{NO-BREAK SPACE}", " ").expandtabs().splitlines()
    return [line.rstrip() for line in lines if line.strip() and not line.lstrip().startswith(SKIPPED_LINES)]


def from_xml(element: ElementTree.Element) -> Any:
    """An element's children by their tags, or its text if it has none."""
    if len(element):
        return {child.tag: from_xml(child) for child in element}
    return (element.text or "").strip()


def from_sections(lines: list[str]) -> Document:
    """ZED's `[SECTION]` and `key=value`, with sections in upper case and keys in lower."""
    parser = configparser.ConfigParser(interpolation=None, strict=False, inline_comment_prefixes=("#", ";"))
    parser.read_string("\n".join(line.strip() for line in lines))
    return {name.upper(): dict(section) for name, section in parser.items()}


def from_rows(lines: list[str]) -> Document:
    """KITTI's `key: numbers`. Rows without a key are the projections, in order."""
    document: Document = {}
    bare_keys = (f"P{row}" for row in range(len(lines)))
    for line in lines:
        key, _, values = line.rpartition(":")
        document[key.strip() or next(bare_keys)] = values
    return document


def from_ost(section: str) -> Document:
    """One camera of ROS's `ost.txt`, where each key has a line to itself and its numbers follow."""
    document: Document = {}
    values: list[str] = []
    for line in map(str.strip, section.splitlines()):
        if line in OST_KEYS:
            values = document[OST_KEYS[line]] = []
        elif not line.startswith("["):
            values += line.split()
    return document


def from_node(node: cv2.FileNode) -> Any:
    """What one of `cv2.FileStorage`'s nodes holds, with its matrices as arrays."""
    if node.isMap():
        keys = node.keys()
        return node.mat() if "dt" in keys else {key: from_node(node.getNode(key)) for key in keys}
    if node.isSeq():
        return [from_node(node.at(index)) for index in range(node.size())]
    return node.string() if node.isString() else node.real()


def from_storage(text: str) -> Any:
    """A file just as OpenCV wrote it, read by OpenCV."""
    storage = cv2.FileStorage()
    storage.open(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
    return from_node(storage.root())


def from_archive(path: Path) -> Document:
    """The arrays in an `.npz` file. Pickled objects are never loaded."""
    document: Document = {}
    with zipfile.ZipFile(path) as archive:
        check_size(path, sum(member.file_size for member in archive.infolist()), MAX_BYTES)
        for name in archive.namelist():
            with archive.open(name) as member, suppress(ValueError):
                document[name.removesuffix(".npy")] = np.lib.format.read_array(member, allow_pickle=False)
    if not document:
        raise ValueError("it holds no plain arrays, and pickled objects are not loaded")
    return document


def parse(lines: list[str]) -> list[Any]:
    """The documents in the lines, in whichever syntax they have. A file's suffix does not tell which."""
    text = "\n".join(lines)
    if text.lstrip().startswith("<"):
        return [from_xml(ElementTree.fromstring(text.lstrip()))]
    if ZED_SECTION.search(text):
        return [from_sections(lines)]
    if OST_SECTION.search(text):
        return [from_ost(section) for section in OST_SECTION.split(text)[1:]]
    if KITTI_ROW.search(text) and "[" not in text:
        return [from_rows(lines)]
    # The base loader leaves every value as text and ignores OpenCV's tags.
    return [yaml.load(text, yaml.BaseLoader)]


def check_size(path: Path, size: int, limit: int) -> None:
    if size > limit:
        raise InputError(f"{path} is too large to be a calibration file.")


def contents(path: Path) -> list[Any]:
    """What a file holds, whether or not that is keys and values."""
    check_size(path, path.stat().st_size, MAX_BYTES)
    if path.suffix.lower() == ".npz":
        return [from_archive(path)]
    text = read_text(path)
    # OpenCV is strict with files that were edited by hand, but only it is quick enough for remap tables.
    if len(text) > MANY_CHARACTERS and "opencv-matrix" in text:
        return [from_storage(text)]
    check_size(path, len(text), MAX_PARSED_CHARACTERS)
    return parse(significant_lines(text))


def read_documents(path: Path) -> list[Document]:
    """The keys and values in a file: one set, or one for each camera. `numbers` reads the values."""
    if reason := UNREAD_SUFFIXES.get(path.suffix.lower()):
        raise InputError(f"{path} {reason}.")
    try:
        documents = contents(path)
    except InputError:
        raise
    except (*TEXT_ERRORS, *ARCHIVE_ERRORS) as error:
        cause = " ".join(str(error).split())[:QUOTED_CHARACTERS]
        raise InputError(f"{path} cannot be read as a calibration: {cause}") from error
    if not all(isinstance(document, dict) for document in documents):
        raise InputError(f"{path} is not a calibration file.")
    return documents
