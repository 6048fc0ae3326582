"""Calibration files of any syntax, as plain dictionaries."""

import configparser
import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import yaml

from ..support.messages import InputError
from ..support.paths import read_text

Document = dict[str, Any]

MAX_BYTES = 2**24
QUOTED_CHARACTERS = 160
# OpenCV's "%YAML:1.0" is not valid YAML, and XML takes no "#" after its end.
SKIPPED_LINES = ("#", "%YAML")
ZED_SECTION = re.compile(r"^\s*\[STEREO\]", re.MULTILINE | re.IGNORECASE)
KITTI_ROW = re.compile(r"^\s*(P\w*:|K_\d\d:)?( *[-+.\deE]+(?= |$)){9,}$", re.MULTILINE)
SYNTAX_ERRORS = (yaml.YAMLError, ElementTree.ParseError, configparser.Error, RecursionError)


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
    for row, line in enumerate(lines):
        key, _, values = line.rpartition(":")
        document[key.strip() or f"P{row}"] = values
    return document


def parse(lines: list[str]) -> Any:
    """What the lines hold, in whichever syntax they have. A file's suffix does not tell which."""
    text = "\n".join(lines)
    if text.lstrip().startswith("<"):
        return from_xml(ElementTree.fromstring(text.lstrip()))
    if ZED_SECTION.search(text):
        return from_sections(lines)
    if KITTI_ROW.search(text) and "[" not in text:
        return from_rows(lines)
    # The base loader leaves every value as text and ignores OpenCV's tags.
    return yaml.load(text, yaml.BaseLoader)


def read_document(path: Path) -> Document:
    """The keys and values in a file. Numbers are left as text, for `numbers` to read."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large to be a calibration file.")
    try:
        document = parse(significant_lines(read_text(path)))
    except SYNTAX_ERRORS as error:
        cause = " ".join(str(error).split())[:QUOTED_CHARACTERS]
        raise InputError(f"{path} cannot be read as a calibration: {cause}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a calibration file.")
    return document
