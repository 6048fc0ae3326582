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

MAX_BYTES = 2**24
Document = dict[str, Any]


def numbers(node: Any) -> np.ndarray:
    """The numbers in a matrix, however it is written: flat, nested, as text or under `data`."""
    if isinstance(node, dict):
        return numbers(node["data"])
    if isinstance(node, str):
        return np.array(node.split(), float)
    return np.array(node, float).ravel()


def from_xml(element: ElementTree.Element) -> Any:
    return {child.tag: from_xml(child) for child in element} or (element.text or "").strip()


def from_lines(lines: list[str]) -> Document:
    """KITTI's `key: numbers`. Rows without a key are the projections, in order."""
    document: Document = {}
    for row, line in enumerate(lines):
        key, _, values = line.rpartition(":")
        document[key.strip() or f"P{row}"] = values
    return document


def read_document(path: Path) -> Document:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is too large to be a calibration file.")
    lines = [
        line.rstrip().expandtabs() for line in read_text(path).replace("\N{NO-BREAK SPACE}", " ").splitlines()
    ]
    lines = [line for line in lines if line and not line.lstrip().startswith(("#", "%YAML"))]
    text = "\n".join(lines)
    try:
        if text.lstrip().startswith("<"):
            document = from_xml(ElementTree.fromstring(text.lstrip()))
        elif re.search(r"^\s*\[STEREO\]", text, re.MULTILINE | re.IGNORECASE):
            parser = configparser.ConfigParser(
                interpolation=None, strict=False, inline_comment_prefixes=("#", ";")
            )
            parser.read_string("\n".join(line.strip() for line in lines))
            document = {name.upper(): dict(section) for name, section in parser.items()}
        elif (
            re.search(r"^\s*(P\w*:|K_\d\d:)?( *[-+.\deE]+(?= |$)){9,}$", text, re.MULTILINE)
            and "[" not in text
        ):
            document = from_lines(lines)
        else:
            # The base loader leaves every value as text and ignores OpenCV's tags.
            document = yaml.load(text, yaml.BaseLoader)
    except (yaml.YAMLError, ElementTree.ParseError, configparser.Error, RecursionError) as error:
        raise InputError(
            f"{path} cannot be read as a calibration: {' '.join(str(error).split())[:160]}"
        ) from error
    if not isinstance(document, dict):
        raise InputError(f"{path} is not a calibration file.")
    return document
