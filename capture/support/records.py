"""Typed values as the JSON that is stored with results, and back."""

import json
from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any, TypeVar

T = TypeVar("T")
Record = dict[str, Any]


def as_record(value: Any) -> Record:
    """A dataclass as it will read after it has been stored: dictionaries, lists and plain values."""
    return json.loads(json.dumps(asdict(value)))


def from_record(kind: type[T], record: Mapping[str, Any], **parsed: Any) -> T:
    """A dataclass from those keys of a record that are its fields. `parsed` takes the place of some."""
    known = {entry.name for entry in fields(kind)}  # type: ignore[arg-type]
    return kind(**{key: value for key, value in record.items() if key in known} | parsed)
